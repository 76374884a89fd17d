// Usage: npm run bench [-- NAME...]. Each benchmark is a file of that name in this folder.
import { spawnSync } from "node:child_process";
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

if (wanted.length === 1) {
  const [name] = wanted;
  console.log(
    `\n${name}: Node ${process.version}, ${process.platform} ${process.arch}, ${availableParallelism()} cores`,
  );
  await (await import(`./${name}.mjs`)).default();
} else {
  // A child starts with its parent's peak memory, and more slowly from a large parent. So each benchmark has a process.
  for (const name of wanted) {
    if (spawnSync(process.execPath, [process.argv[1], name], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
  }
}
