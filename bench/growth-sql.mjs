import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { JOBS } from "./growth-sql-job.mjs";
import { generatedProject, inSeconds, measure, report, scratchFolder, SQLXC } from "./measure.mjs";

const JOB = fileURLToPath(new URL("growth-sql-job.mjs", import.meta.url));
const TARGET = { atMost: 12 };

const GREEDY = `CREATE TEMP FUNCTION f() RETURNS FLOAT64 LANGUAGE js
  AS 'const kept = []; for (;;) kept.push(new Array(1e6).fill(1));'; SELECT f()`;

function run(name, size) {
  const { stdout, mebibytes } = measure([JOB, name, String(size), scratchFolder()]);
  return { seconds: Number(stdout), mebibytes };
}

export default function growthSql() {
  for (const [name, { size }] of Object.entries(JOBS)) {
    const [large, small] = [run(name, 10 * size), run(name, size)];
    const title = `${name}, ${10 * size} over ${size}`;
    const memory = [large, small].map(({ mebibytes }) => `${mebibytes.toFixed(0)} MiB`).join(" against ");
    report(`${title}: time`, large.seconds / small.seconds, { ...TARGET, detail: inSeconds(large, small) });
    report(`${title}: memory`, large.mebibytes / small.mebibytes, { ...TARGET, detail: memory });
  }
  const { status, stderr } = spawnSync(process.execPath, [SQLXC, "query", GREEDY], {
    cwd: generatedProject(20),
    encoding: "utf8",
  });
  const isClear = status === 1 && stderr.includes("A JavaScript function needs more than");
  report("Clear errors from a JavaScript function that fills memory", Number(isClear), { atLeast: 1 });
}
