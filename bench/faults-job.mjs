// Usage: node faults-job.mjs TRIALS. Runs a share of the trials of faults.mjs, and prints their outcomes as JSON.
import { scratchFolder } from "./measure.mjs";
import { loadStandIn } from "./stand-in.mjs";

const { ALL_BUILT, isJob, mayChange, onFirstSend, rollBackWithFaults, runKilledAfter, runWithFaults } =
  loadStandIn("fault-sweep.js");
const folder = scratchFolder();

function nth(at, isCounted) {
  let seen = 0;
  return (request) => isCounted(request) && ++seen === at;
}

async function problemsOfKill({ at, runs, rollsBack }) {
  if (!rollsBack) return runKilledAfter(folder, nth(at, mayChange), { runs });
  return (await rollBackWithFaults(folder, { killAfter: nth(at, mayChange) })).problems;
}

async function outcomeOf(trial) {
  const { fault, at, runs, rollsBack } = trial;
  if (fault === "kill") return { trial, met: 0, problems: await problemsOfKill(trial) };
  const isDue = at ? nth(at, isJob) : onFirstSend([fault]);
  let met = 0;
  const faultFor = (request) => {
    if ((fault === "slow job" && !isJob(request)) || !isDue(request)) return undefined;
    met++;
    return fault;
  };
  const { built, problems } = await (rollsBack
    ? rollBackWithFaults(folder, { faultFor })
    : runWithFaults(folder, faultFor, { runs }));
  // A script that fails is not run again, as it may be half done.
  const unbuilt = rollsBack || fault === "failed job" ? [] : ALL_BUILT.filter((name) => !built.includes(name));
  return { trial, met, problems: [...problems, ...unbuilt.map((name) => `${name} was not built`)] };
}

const outcomes = [];
for (const trial of JSON.parse(process.argv[2])) outcomes.push(await outcomeOf(trial));
console.log(JSON.stringify(outcomes));
