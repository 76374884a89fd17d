// Bundles the command into dist/cli/bundle.js, and `compile` alone into compile-bundle.js, each with a source map and
// V8's bytecode. compiler/cli/main.ts starts one of them.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild-wasm";

const OUT = "dist/cli/bundle.js";

/** The libraries that most commands load. Any other stays in node_modules, and is loaded when it is first needed. */
const BUNDLED = ["commander", "csv-parse", "fastest-levenshtein", "p-limit", "picocolors", "string-width", "yaml"];

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

async function bundle(entry, outfile, leftOut = []) {
  const { metafile } = await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: "node",
    target: "node20",
    external: [...Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)), ...leftOut],
    supported: { "dynamic-import": false },
    banner: { js: '(function (require, __dirname, __filename) { "use strict";' },
    footer: { js: "})" },
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: "none",
    sourcemap: "external",
    sourcesContent: false,
    metafile: true,
    logLevel: "warning",
  });
  // Latin-1 is read with no decoding, which saves a short command a twentieth of its time. esbuild escapes the other
  // characters itself, except in a regular expression or a raw template.
  const source = readFileSync(outfile, "utf8");
  const wide = source.split("\n").find((line) => /[\u0100-\uffff]/.test(line));
  if (wide) throw new Error(`Write each character beyond U+00FF as an escape, in: ${wide}`);
  writeFileSync(outfile, source, "latin1");
  return metafile;
}

const metafile = await bundle("compiler/cli/program.ts", OUT);
// The engines are left out. Only `--changed-since` needs them, and main.ts starts the whole bundle for that.
await bundle("compiler/cli/compile-program.ts", "dist/cli/compile-bundle.js", [
  "../warehouse/index.js",
  "../commands/changed-since.js",
]);

const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
const licences = [...libraries].map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
});
writeFileSync(`${OUT}.LICENSES.txt`, licences.join("\n\n"));

// V8 would otherwise compile each function only when it is first called, and so leave it out of the cache.
setFlagsFromString("--no-lazy");
const script = new Script(readFileSync(OUT, "latin1"), { filename: "bundle.js" });
setFlagsFromString("--lazy");
writeFileSync(`${OUT}.cache`, script.createCachedData());

// Loading bytecode takes time too, so `compile` gets only that of the functions it calls.
execFileSync(process.execPath, ["scripts/cache-compile.cjs", "compile", "--json"], {
  stdio: ["ignore", "ignore", "inherit"],
});
