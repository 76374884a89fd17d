import { expect, test } from "@jest/globals";
import { action, onStandIn, POSITIVE } from "./support.js";

const GRANT = { role: "roles/bigquery.dataViewer", members: ["user:ann@example.com"] };
const BY_DAY = 'bigquery: { partitionBy: "day" }';
const row = (n) => `SELECT ${n} AS n, DATE '2024-01-01' AS day`;
const queryOf = ({ body }) => body?.configuration?.query?.query ?? "";

const runUntil = async (shop, isLast) => expect(await shop.standIn.killingAfter(isLast, shop.run)).toBe(true);
const addsRows = (request) => queryOf(request).includes("INSERT INTO `shop.analytics.t`");
const recordsAttempt = (request) => queryOf(request).includes("attempt");

test.each([
  ["after it added rows", "", addsRows],
  ["after it published audited rows", POSITIVE, addsRows],
  ["just before it added rows", "", recordsAttempt],
])("the run after one that was killed %s leaves each row there once", async (_, config, isLast) => {
  const shop = await onStandIn({ t: action("incremental", row(1), config) });
  await shop.run();
  shop.write({ t: action("incremental", row(2), `description: "New.", ${config}`) });
  await runUntil(shop, isLast);
  expect(await shop.problems()).toEqual([]);
  expect([await shop.numbers(), shop.resource("t").description]).toEqual([[1, 2], "New."]);
});

test("a change by someone else is not taken for that of a killed run", async () => {
  const shop = await onStandIn({ t: action("incremental", row(1)) });
  await shop.run();
  shop.write({ t: action("incremental", row(2)) });
  await runUntil(shop, recordsAttempt);
  await shop.rows(`INSERT analytics.t ${row(7)}`);
  await shop.run();
  expect(await shop.numbers()).toEqual([1, 2, 7]);
});

test.each(["", POSITIVE])("a grant that fails does not have the rows added again, with config {%s}", async (config) => {
  const grant = 'post_operations { GRANT `roles/viewer` ON TABLE ${self()} TO "user:a@example.com" }';
  const shop = await onStandIn({ t: action("incremental", row(1), config) });
  await shop.run();
  shop.write({ t: action("incremental", `${row(2)}\n${grant}`, config) });
  shop.standIn.faultFor = (request) => (queryOf(request).includes("GRANT") ? "denied" : undefined);
  expect([(await shop.run()).ok, await shop.numbers()]).toEqual([false, [1, 2]]);
  shop.standIn.faultFor = undefined;
  await shop.run();
  expect(await shop.numbers()).toEqual([1, 2]);
});

test("a table that was dropped to be partitioned anew is restored by the next run, however late", async () => {
  const shop = await onStandIn({ t: action("table", row(1)), other: action("table", row(1)) });
  await shop.run();
  shop.details("t").grants = [GRANT];
  shop.write({ t: action("table", row(2), BY_DAY) });
  await runUntil(shop, ({ method, path }) => method === "DELETE" && path.endsWith("/tables/t"));
  expect(() => shop.resource("t")).toThrow("Not found");
  await shop.standIn.expireWithin(Infinity);
  await shop.run({ actions: ["other"] });
  expect([await shop.numbers(), shop.details("t").grants, shop.stages()]).toEqual([[2], [GRANT], []]);
  expect(shop.resource("t")).toMatchObject({ timePartitioning: { field: "day" } });
});

test("a backfill goes on after the last batch that a killed run published", async () => {
  const days = "SELECT 1 AS n, day FROM UNNEST(GENERATE_DATE_ARRAY('2024-01-01', '2024-02-03')) AS day";
  const shop = await onStandIn({
    days: action("table", days),
    t: action("table", 'SELECT * FROM ${ref("days")}', `${BY_DAY}, partitionInputs: { days: "day" }`),
  });
  await runUntil(shop, (request) => queryOf(request).includes("CREATE OR REPLACE TABLE `shop.analytics.t`"));
  const { actions } = await shop.run();
  expect([actions.at(-1).partitions, await shop.numbers()]).toEqual([["2024-02-02", "2024-02-03"], Array(34).fill(1)]);
});

test("a script that cannot be staged, and fails after adding rows, does not add them again unasked", async () => {
  const ending = (sql) => action("incremental", `${row(2)}\npost_operations { EXECUTE IMMEDIATE "${sql}" }`);
  const shop = await onStandIn({ t: action("incremental", row(1)) });
  await shop.run();
  shop.write({ t: ending("SELECT ERROR('no')") });
  expect([(await shop.run()).ok, await shop.numbers()]).toEqual([false, [1, 2]]);
  shop.write({ t: ending("SELECT 1") });
  expect([await shop.problems(), await shop.numbers()]).toMatchObject([[{ code: "half-run" }], [1, 2]]);
  await shop.rows("DELETE analytics.t WHERE n = 2");
  expect([await shop.problems({ appendAgain: true }), await shop.numbers()]).toEqual([[], [1, 2]]);
});
