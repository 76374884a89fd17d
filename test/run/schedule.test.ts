import { setImmediate } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { schedule } from "../../compiler/run/schedule.js";

const graphOf = (tasks) => ({
  actions: tasks.map(({ item }) => item),
  dependenciesOf: (action) => tasks.find(({ item }) => item === action).after,
  dependentsOf: (action) => tasks.filter(({ after }) => after.includes(action)).map(({ item }) => item),
});

const graphs = fc
  .array(fc.array(fc.nat(), { maxLength: 3 }), { maxLength: 30 })
  .map((picks) =>
    picks.map((pick, item) => ({ item, after: item === 0 ? [] : [...new Set(pick.map((n) => n % item))] })),
  );

test("each task runs once, after those before it, and within the limit", () =>
  fc.assert(
    fc.asyncProperty(graphs, fc.integer({ min: 1, max: 4 }), async (tasks, limit) => {
      const done = [];
      let running = 0;
      await schedule(graphOf(tasks), limit, async (item) => {
        expect(++running).toBeLessThanOrEqual(limit);
        expect(done).toEqual(expect.arrayContaining(tasks[item].after));
        for (let turn = 0; turn < item % 3; turn++) await setImmediate();
        running--;
        done.push(item);
      });
      expect(done.toSorted((a, b) => a - b)).toEqual(tasks.map(({ item }) => item));
    }),
  ));

test("independent tasks overlap, and the longest chain starts first", async () => {
  const events = [];
  const tasks = [
    { item: "a", after: [] },
    { item: "b", after: [] },
    { item: "c", after: [] },
    { item: "d", after: ["c"] },
  ];
  await schedule(graphOf(tasks), 2, async (item) => {
    events.push(`start ${item}`);
    await setImmediate();
    events.push(`end ${item}`);
  });
  expect(events.slice(0, 3)).toEqual(["start c", "start a", "end c"]);
});

test("an exception is passed on once the work under way has ended", async () => {
  const ended = [];
  const work = async (item) => {
    if (item === "bad") throw new Error("a bug");
    await setImmediate();
    ended.push(item);
  };
  const tasks = [
    { item: "bad", after: [] },
    { item: "slow", after: [] },
    { item: "later", after: ["slow"] },
  ];
  await expect(schedule(graphOf(tasks), 2, work)).rejects.toThrow("a bug");
  expect(ended).toEqual(["slow"]);
});
