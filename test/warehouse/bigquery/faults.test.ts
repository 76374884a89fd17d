import { expect, test } from "@jest/globals";
import { ALL_BUILT, onFirstSend, runKilledAfter, runWithFaults } from "../../support/bigquery/fault-sweep.js";
import { scratchFolder } from "../../support/command.js";

test.each([[["lost reply"]], [["429", "500", "503", "rate limit", "reset", "slow job"]]])(
  "%j at every request loses, doubles and leaks no row",
  async (faults) => {
    const { built, problems } = await runWithFaults(scratchFolder(), onFirstSend(faults));
    expect({ built: built.sort(), problems }).toEqual({ built: ALL_BUILT, problems: [] });
  },
);

test("two runs at once build each table once, though replies are lost", async () => {
  const lose = (_, number) => (number % 7 === 3 ? "lost reply" : undefined);
  const { built, problems } = await runWithFaults(scratchFolder(), lose, { runs: 2 });
  expect({ built: built.sort(), problems }).toEqual({ built: ALL_BUILT, problems: [] });
});

test("a job that fails for a passing reason is run again, unless it is a script, which may be half done", async () => {
  const failed = new Set();
  const { built, problems } = await runWithFaults(scratchFolder(), ({ body }) => {
    const work = JSON.stringify(body?.configuration);
    if (!work || failed.has(work)) return undefined;
    failed.add(work);
    return "failed job";
  });
  expect({ built, problems }).toEqual({ built: ["batch"], problems: [] });
});

test.each([
  ["renames a table", /RENAME TO/],
  ["adds a snapshot's versions", /^CREATE TEMP TABLE.*`shop\.d\.past`/s],
])("a run that is killed after the job that %s is finished by the next", async (_, sql) => {
  expect(await runKilledAfter(scratchFolder(), ({ body }) => sql.test(body?.configuration?.query?.query))).toEqual([]);
});
