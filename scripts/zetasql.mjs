// A second opinion on the SQL that sqlxc sends to BigQuery. The stand-in runs on our own engine, so it accepts whatever
// mistakes we make twice. This has Google's ZetaSQL parse and analyse each statement that the stand-in has logged.
//
//   SQLXC_STATEMENT_LOG=/tmp/statements npm test
//   npm run zetasql -- /tmp/statements
//
// It fails if ZetaSQL rejects a statement that the stand-in took, for a cause that zetasql/limits.mjs does not list.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { judgeScript } from "./zetasql/judge.mjs";
import { withZetaSql } from "./zetasql/server.mjs";

const SCRIPTS_AT_ONCE = 4;
const LONGEST_EXCERPT = 600;

/** ZetaSQL must reject each of these, or its silence on the rest means nothing. */
const PLANTED = [
  "SELECT n FROM `p.d.t` WHERE",
  "SELECT missing FROM `p.d.t`",
  "BEGIN DECLARE word DEFAULT 'a'; IF TRUE THEN UPDATE d.t SET n = word WHERE TRUE; END IF; END",
  "CREATE TEMP TABLE copy AS SELECT n FROM d.t; SELECT LENGTH(n) FROM copy",
].map((sql) => ({
  sql,
  project: "p",
  tables: [{ name: "p.d.t", columns: [{ name: "n", type: { kind: "INT64" } }] }],
  functions: [],
}));

/** The logged jobs, without those that differ only in the names of stages, in clock times or in our records' text. */
function distinctJobs(folder) {
  const jobs = new Map();
  let total = 0;
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".jsonl"))) {
    for (const line of readFileSync(join(folder, file), "utf8").split("\n").filter(Boolean)) {
      const job = JSON.parse(line);
      const text = JSON.stringify({ ...job, sql: withoutRecords(job.sql), refusal: Boolean(job.refusal) })
        .replace(/\d{13}(_[\da-f]{8})?/g, "0")
        .replace(/\d\d:\d\d:\d\d\.\d+/g, "0");
      jobs.set(createHash("sha256").update(text).digest("hex"), job);
      total++;
    }
  }
  return { total, jobs: [...jobs.values()] };
}

const withoutRecords = (sql) => sql.replace(/(micros INT64>>\[)[^]*(\]\)\) AS built)/, "$1$2");

const folder = process.argv[2] ?? process.env.SQLXC_STATEMENT_LOG;
const { total, jobs } = folder && existsSync(folder) ? distinctJobs(folder) : { jobs: [] };
if (jobs.length === 0) {
  console.error("No statements are logged. Run the tests with SQLXC_STATEMENT_LOG set to a folder, and name it here.");
  process.exit(2);
}

const verdicts = await withZetaSql(async (zetaSql) => {
  for (const job of PLANTED) {
    const found = await judgeScript(job, zetaSql);
    if (!found.some(({ outcome }) => outcome === "rejected")) throw new Error(`ZetaSQL let this pass: ${job.sql}`);
  }
  const [all, waiting] = [[], jobs.values()];
  const work = async () => {
    for (const job of waiting) all.push(...(await judgeScript(job, zetaSql)));
  };
  await Promise.all(Array.from({ length: SCRIPTS_AT_ONCE }, work));
  return all;
});

const having = (wanted) => verdicts.filter(({ outcome }) => outcome === wanted);
for (const { message, sql } of having("rejected")) console.log(`${message}\n${sql.slice(0, LONGEST_EXCERPT)}\n`);
console.log(`${total} jobs were logged. ${jobs.length} differ, and hold ${verdicts.length} statements and conditions.`);
const line = (count, words) => console.log(`${String(count).padStart(6)} ${words}`);
line(having("accepted").length, "accepted");
line(having("refused by both").length, "rejected, as they were by the stand-in");
const causes = having("not judged").map(({ cause }) => cause);
for (const cause of new Set(causes.toSorted()))
  line(causes.filter((one) => one === cause).length, `not judged: ${cause}`);
line(having("rejected").length, "rejected, though the stand-in took them");
if (having("rejected").length > 0) process.exitCode = 1;
