// Usage: npm run bench [-- NAME...]. Each benchmark is a file of that name in this folder.
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { SHARED } from "./measure.mjs";

const BENCHMARKS = [
  "compile",
  "check",
  "retail",
  "queries",
  "growth-sql",
  "bigquery",
  "faults",
  "profile",
  "loading",
  "explore",
  "skipping",
  "history",
  "crashes",
  "editor",
];

const wanted = process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS;
const unknown = wanted.find((name) => !BENCHMARKS.includes(name));
if (unknown || !existsSync(SHARED)) {
  console.error(unknown ? `The benchmarks are ${BENCHMARKS.join(", ")}.` : "The benchmarks need the ../shared folder.");
  process.exit(2);
}

console.log(`Node ${process.version}, ${process.platform} ${process.arch}, ${availableParallelism()} cores`);
for (const name of wanted) {
  console.log(`\n${name}`);
  await (await import(`./${name}.mjs`)).default();
}
