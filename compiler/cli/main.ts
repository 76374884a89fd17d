#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { SourceMap, type SourceMapPayload } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";

// The command itself is program.ts. Loading its hundreds of modules would take half of a short run, so this file starts
// the bundle that scripts/bundle.mjs makes of them, with the bytecode that V8 compiled at build time. Another version
// of Node ignores that bytecode, and compiles the bundle as usual.

const onlyCompiles = process.argv[2] === "compile" && !process.argv.some((word) => word.startsWith("--changed-since"));
const BUNDLE = join(__dirname, onlyCompiles ? "compile-bundle.js" : "bundle.js");

/** Points a bug's stack trace at the source. Node's own support would parse the source map on every start. */
function mapStack(error: unknown): void {
  if (!(error instanceof Error) || !error.stack) return;
  const map = new SourceMap(JSON.parse(readFileSync(`${BUNDLE}.map`, "utf8")) as SourceMapPayload);
  error.stack = error.stack.replace(/[^\s(]*bundle\.js:(\d+):(\d+)/g, (place, line: string, column: string) => {
    const origin = map.findOrigin(Number(line), Number(column));
    if (!("fileName" in origin)) return place;
    return `${join(__dirname, origin.fileName)}:${origin.lineNumber}:${origin.columnNumber}`;
  });
}

process.on("uncaughtExceptionMonitor", mapStack);
const script = new Script(readFileSync(BUNDLE, "latin1"), {
  filename: "bundle.js",
  cachedData: readFileSync(`${BUNDLE}.cache`),
});
(script.runInThisContext() as (...surroundings: unknown[]) => void)(require, __dirname, BUNDLE);
