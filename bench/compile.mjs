import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { CURRENT, dataformOn, FASTEST } from "./dataform.mjs";
import { generatedProject, inSeconds, inTurns, measure, median, report, SQLXC } from "./measure.mjs";

const WATCHED_EDITS = 11;
/** Longer than the watcher's second look at a changed file. */
const PAUSE_BETWEEN_EDITS_MS = 300;

const oursOn = (project) => () => measure([SQLXC, "compile", project, "--json"]);

/** The median time from saving a file to the summary that follows its new SQL. */
async function watchedEdit(project) {
  const child = spawn(process.execPath, [SQLXC, "compile", project, "--watch"], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const times = [];
  try {
    await once(child.stderr, "data");
    for (let edit = 0; edit < WATCHED_EDITS; edit++) {
      await new Promise((resolve) => setTimeout(resolve, PAUSE_BETWEEN_EDITS_MS));
      const savedAt = performance.now();
      appendFileSync(join(project, "definitions/layer_0/model_00000.sqlx"), `-- edit ${edit}\n`);
      const [summary] = await once(child.stderr, "data");
      if (!String(summary).includes(" 1 changed")) throw new Error(`The edit did not show: ${summary}`);
      times.push((performance.now() - savedAt) / 1000);
    }
  } finally {
    child.kill();
  }
  return { seconds: median(times) };
}

function reportSpeed(title, ours, theirs, atLeast) {
  report(title, theirs.seconds / ours.seconds, { atLeast, detail: inSeconds(ours, theirs) });
}

/** It is someone else's project, so it is not kept here. */
function compareOnSharedDescriptions() {
  const project = process.env.SHARED_DESCRIPTIONS_PROJECT;
  if (!project) {
    console.log(
      "  Skipped: set SHARED_DESCRIPTIONS_PROJECT to a checkout of AntoineGiraud/dataform_demo_compile_timeout.",
    );
    return;
  }
  const { ours } = inTurns(5, { ours: oursOn(project) });
  reportSpeed(
    `shared descriptions, times faster than Dataform ${CURRENT.cli}`,
    ours,
    dataformOn(project, CURRENT)(),
    50,
  );
}

export default async function compile() {
  const [small, medium, large] = [20, 2000, 20_000].map(generatedProject);
  const { ours, current, fastest, tenfold } = inTurns(3, {
    ours: oursOn(medium),
    current: dataformOn(medium, CURRENT),
    fastest: dataformOn(medium, FASTEST),
    tenfold: oursOn(large),
  });
  reportSpeed(`2,000 files, times faster than Dataform ${CURRENT.cli}`, ours, current, 60);
  reportSpeed(`2,000 files, times faster than Dataform ${FASTEST.cli}`, ours, fastest);
  report(`2,000 files, memory as a share of Dataform ${CURRENT.cli}'s`, ours.mebibytes / current.mebibytes, {
    atMost: 1,
    detail: `${ours.mebibytes.toFixed(0)} MiB against ${current.mebibytes.toFixed(0)} MiB`,
  });
  report("20,000 files, times as long as 2,000", tenfold.seconds / ours.seconds, {
    atMost: 12,
    detail: inSeconds(tenfold, ours),
  });

  const edit = await watchedEdit(medium);
  report("a watched edit, as a share of a cold compile", edit.seconds / ours.seconds, {
    atMost: 0.2,
    detail: inSeconds(edit, ours),
  });

  const few = inTurns(7, { ours: oursOn(small), current: dataformOn(small, CURRENT) });
  reportSpeed(`20 files, times faster than Dataform ${CURRENT.cli}`, few.ours, few.current, 10);
  compareOnSharedDescriptions();
}
