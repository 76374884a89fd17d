// Runs the bundle of `compile` as compiler/cli/main.ts does, and then saves the bytecode of the functions that were called.
const { readFileSync, writeFileSync } = require("node:fs");
const { dirname, resolve } = require("node:path");
const { Script } = require("node:vm");

const BUNDLE = resolve("dist/cli/compile-bundle.js");

const script = new Script(readFileSync(BUNDLE, "latin1"), { filename: "bundle.js" });
process.on("exit", () => {
  writeFileSync(`${BUNDLE}.cache`, script.createCachedData());
  // Errors in the project that was compiled must not stop the build.
  process.exitCode = 0;
});
script.runInThisContext()(require, dirname(BUNDLE), BUNDLE);
