// Each fault at each request of a run and of a rollback on the stand-in for BigQuery, and a kill after each request that
// changes something. A trial takes two seconds of CPU, so faults that a client must get over are not tried one at a
// time: in one trial, every request meets the fault when it is first sent. A failed job or a kill ends the work, so each
// of those has a trial of its own. Several processes share the trials (faults-job.mjs).
import { execFile } from "node:child_process";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { report, scratchFolder } from "./measure.mjs";
import { loadStandIn } from "./stand-in.mjs";

const JOB = fileURLToPath(new URL("faults-job.mjs", import.meta.url));

const SUBJECTS = [
  { title: "a run", runs: 1 },
  { title: "two runs at once", runs: 2 },
  { title: "a rollback", rollsBack: true },
];

export default async function benchmark() {
  const outcomes = await inProcesses(await listTrials());
  for (const { title } of SUBJECTS) {
    const own = outcomes.filter(({ trial }) => trial.title === title);
    for (const { trial, problems } of own) {
      for (const problem of problems) console.log(`  ${JSON.stringify(trial)}: ${problem}`);
    }
    const kills = own.filter(({ trial }) => trial.fault === "kill").length;
    const faults = own.reduce((sum, { met }) => sum + met, 0);
    const detail = `of ${own.length}, with ${faults} faults and ${kills} kills`;
    const wrong = own.filter(({ problems }) => problems.length > 0).length;
    report(`trials of ${title} that left a table wrong or unbuilt`, wrong, { atMost: 0, detail });
  }
}

/** `at` counts jobs, or for a kill the requests that may change something, from 1. */
async function listTrials() {
  const { isJob, mayChange, PASSING_FAULTS, rollBackWithFaults, runWithFaults } = loadStandIn("fault-sweep.js");
  const folder = scratchFolder();
  const trials = [];
  const { requests: ofOneRun } = await runWithFaults(folder);
  for (const subject of SUBJECTS) {
    const { runs, rollsBack } = subject;
    const { requests } = await (rollsBack
      ? rollBackWithFaults(folder, {})
      : runWithFaults(folder, undefined, { runs }));
    const atEach = (fault, among) => among.map((_, index) => ({ ...subject, fault, at: index + 1 }));
    trials.push(
      ...PASSING_FAULTS.map((fault) => ({ ...subject, fault })),
      ...atEach("failed job", requests.filter(isJob)),
      // One run is killed, and the others come after it.
      ...atEach("kill", (rollsBack ? requests : ofOneRun).filter(mayChange)),
    );
  }
  return trials;
}

async function inProcesses(trials) {
  // A trial waits for part of its time, so one more process keeps the cores busy.
  const count = Math.min(availableParallelism() + 1, trials.length);
  const shares = Array.from({ length: count }, (_, share) => trials.filter((_, index) => index % count === share));
  const ended = shares.map((share) => promisify(execFile)(process.execPath, [JOB, JSON.stringify(share)]));
  return (await Promise.all(ended)).flatMap(({ stdout }) => JSON.parse(stdout));
}
