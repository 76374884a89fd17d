// Each fault at each request of a run on the stand-in for BigQuery, one at a time. It takes some minutes.
import { report, scratchFolder } from "./measure.mjs";
import { loadStandIn } from "./stand-in.mjs";

export default async function benchmark() {
  for (const runs of [1, 2]) await sweep(runs);
  await sweepRollback();
}

async function sweepRollback() {
  const { faultsAt, mayChange, rollBackWithFaults } = loadStandIn("fault-sweep.js");
  const folder = scratchFolder();
  const { requests } = await rollBackWithFaults(folder, {});
  const faults = requests.flatMap((request, number) =>
    faultsAt(request).map((fault) => ({ faultFor: (_, seen) => (seen === number ? fault : undefined) })),
  );
  const kills = requests.filter(mayChange).map((_, number) => {
    let seen = 0;
    return { killAfter: (request) => mayChange(request) && seen++ === number };
  });
  let harmful = 0;
  for (const trial of [...faults, ...kills]) {
    const { problems } = await rollBackWithFaults(folder, trial);
    if (problems.length > 0) harmful++;
    for (const problem of problems) console.log(`  in a rollback: ${problem}`);
  }
  const detail = `of ${faults.length} faults and ${kills.length} kills`;
  report("faults and kills of a rollback that left a table wrong", harmful, { atMost: 0, detail });
}

async function sweep(runs) {
  const company = runs === 1 ? "" : `, with ${runs} runs at once`;
  const { faultsAt, mayChange, runKilledAfter, runWithFaults } = loadStandIn("fault-sweep.js");
  const folder = scratchFolder();
  const undisturbed = await runWithFaults(folder, undefined, { runs });
  let [tried, harmful, unfinished] = [0, 0, 0];
  for (const [number, request] of undisturbed.requests.entries()) {
    for (const fault of faultsAt(request)) {
      const { built, problems } = await runWithFaults(
        folder,
        (_, seen) => {
          if (seen !== number) return undefined;
          tried++;
          return fault;
        },
        { runs },
      );
      if (problems.length > 0) harmful++;
      // A script that fails is not run again, as it may be half done.
      if (built.length < undisturbed.built.length && fault !== "failed job") unfinished++;
      for (const problem of problems) console.log(`  ${fault} at ${request.method} ${request.path}: ${problem}`);
    }
  }
  const detail = `of ${tried} faults at ${undisturbed.requests.length} requests`;
  report(`faults that lost, doubled or leaked a row${company}`, harmful, { atMost: 0, detail });
  report(`faults of requests that kept a table from being built${company}`, unfinished, { atMost: 0 });

  const changing = (await runWithFaults(folder, undefined)).requests.filter(mayChange);
  let harmfulKills = 0;
  for (const [number, request] of changing.entries()) {
    const problems = await runKilledAfter(folder, number + 1, { runs });
    if (problems.length > 0) harmfulKills++;
    for (const problem of problems) console.log(`  killed after ${request.method} ${request.path}: ${problem}`);
  }
  report(`kills after which the next run left a table wrong${company}`, harmfulKills, {
    atMost: 0,
    detail: `of ${changing.length}`,
  });
}
