import { execFileSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CURRENT, dataformOn } from "./dataform.mjs";
import { generatedProject, inSeconds, inTurns, measure, report, REPOSITORY, scratchFolder, SQLXC } from "./measure.mjs";
import { treeOfTables } from "./skipping.mjs";

const FILES = 2000;
const FEW_FILES = 200;

/** Runs the project, and checks whether it built anything. */
function run(project, { builds }) {
  const result = measure([SQLXC, "run", project, "--json"]);
  const built = JSON.parse(result.stdout).actions.filter(({ status }) => status === "built").length;
  if (built > 0 !== builds) throw new Error(`The run built ${built} actions.`);
  return result;
}

function inPlainDuckDb(project) {
  const [graph, warehouse] = ["graph.json", "warehouse.duckdb"].map((name) => join(scratchFolder(), name));
  writeFileSync(graph, measure([SQLXC, "compile", project, "--json"]).stdout);
  return measure([join(REPOSITORY, "bench/plain-duckdb.mjs"), graph, warehouse]);
}

/** A review of a change to the table that all the others are built from. */
function reviewOfTree(size) {
  const cwd = treeOfTables(size);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...args], { cwd });
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("commit", "--quiet", "--message=Base");
  writeFileSync(join(cwd, "definitions/t0.sqlx"), 'config { type: "table" }\nSELECT 2 AS n');
  return measure([SQLXC, "ci", "--base", "main"], { cwd });
}

export default async function check() {
  const project = generatedProject(FILES);
  const { ours, theirs } = inTurns(3, {
    ours: () => measure([SQLXC, "check", project]),
    theirs: dataformOn(project, CURRENT),
  });
  const reportShare = (title, measured, atMost) =>
    report(`${title}, over Dataform ${CURRENT.cli}'s compile`, measured.seconds / theirs.seconds, {
      atMost,
      detail: inSeconds(measured, theirs),
    });
  reportShare("check of 2,000 files", ours, 0.25);

  const first = run(project, { builds: true });
  reportShare("a first local run", first, 0.5);
  reportShare("the same SQL in DuckDB alone", inPlainDuckDb(project));
  const { size } = statSync(join(project, ".sqlxc/warehouse.duckdb"));
  report("its warehouse, in MB", size / 1e6, { atMost: 100 });
  // Each incremental table has yet to run its incremental SQL, which finds no new rows.
  reportShare("the second run", run(project, { builds: false }));
  reportShare("a run with nothing new", inTurns(3, { idle: () => run(project, { builds: false }) }).idle, 0.1);

  const few = run(generatedProject(FEW_FILES), { builds: true });
  report("a local run of 2,000 files, times as long as 200", first.seconds / few.seconds, {
    atMost: 12,
    detail: inSeconds(first, few),
  });

  const [large, small] = [FILES, FEW_FILES].map(reviewOfTree);
  report("ci on 2,000 changed tables, times as long as 200", large.seconds / small.seconds, {
    atMost: 12,
    detail: inSeconds(large, small),
  });
}
