import { expect, test } from "@jest/globals";
import { runWithFaults } from "../../support/bigquery/fault-sweep.js";
import { scratchFolder } from "../../support/command.js";

const ALL_BUILT = ["audited", "batch", "past", "plain"];

/** Each request meets one of the faults when it is first sent. bench/faults.mjs tries each at each, one at a time. */
function onFirstSend(faults) {
  const seen = new Set();
  let turn = 0;
  return (request) => {
    const key = JSON.stringify([request.method, request.path, request.query, request.body]);
    if (seen.delete(key)) return undefined;
    seen.add(key);
    return faults[turn++ % faults.length];
  };
}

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
