import { expect, test } from "@jest/globals";
import { action, onStandIn, POSITIVE } from "./support.js";

const DAY_MS = 86_400_000;
const KEYED = 'uniqueKey: ["id"], primaryKey: ["id"]';

test("a clone that BigQuery will not copy after DROP COLUMN is published all the same, with all that the table had", async () => {
  const layout = 'bigquery: { partitionBy: "day", clusterBy: ["n"], requirePartitionFilter: true }';
  const columns = 'columns: { n: { bigqueryPolicyTags: ["projects/shop/locations/eu/taxonomies/1/policyTags/2"] } }';
  const config = `onSchemaChange: "SYNCHRONIZE", ${layout}, ${columns}, ${POSITIVE}`;
  const shop = await onStandIn({ t: action("incremental", "SELECT 1 AS n, CURRENT_DATE() AS day, 0 AS old", config) });
  await shop.run();
  shop.write({ t: action("incremental", "SELECT 2 AS n, CURRENT_DATE() AS day", config) });
  expect((await shop.run({ allowDataLoss: ["t"] })).ok).toBe(true);
  expect(shop.standIn.jobList.filter(({ status }) => /dropped column/.test(status.errorResult?.message))).toHaveLength(
    1,
  );
  expect([await shop.numbers(), shop.stages(), shop.resource("t").expirationTime]).toEqual([[1, 2], [], undefined]);
  expect(shop.resource("t")).toMatchObject({
    schema: { fields: [{ name: "n", policyTags: { names: [expect.any(String)] } }, { name: "day" }] },
    clustering: { fields: ["n"] },
    requirePartitionFilter: true,
  });
});

test("a table with a primary key is renamed, and then the key's column, and both times it keeps its rows and its key", async () => {
  const shop = await onStandIn({ t: action("incremental", "SELECT 1 AS id, 1 AS n", `name: "old", ${KEYED}`) });
  await shop.run();
  shop.write({ t: action("incremental", "SELECT 1 AS id, 1 AS n", `renamedFrom: "old", ${KEYED}`) });
  expect([await shop.problems(), shop.resource("t").tableConstraints]).toMatchObject([
    [{ code: "renamed" }],
    { primaryKey: { columns: ["id"] } },
  ]);
  const renamed = 'uniqueKey: ["code"], primaryKey: ["code"], columns: { code: { renamedFrom: "id" } }';
  shop.write({ t: action("incremental", "SELECT 2 AS code, 2 AS n", renamed) });
  expect([(await shop.run()).ok, await shop.numbers()]).toEqual([true, [1, 2]]);
  expect(shop.resource("t").tableConstraints).toMatchObject({ primaryKey: { columns: ["code"] } });
});

test("a table whose renaming fails has its key again", async () => {
  const shop = await onStandIn({ t: action("incremental", "SELECT 1 AS id", `name: "old", ${KEYED}`) });
  await shop.run();
  shop.write({ t: action("incremental", "SELECT 1 AS id", `renamedFrom: "old", ${KEYED}`) });
  shop.standIn.faultFor = ({ body }) => (/RENAME TO/.test(body?.configuration?.query?.query) ? "denied" : undefined);
  expect((await shop.run()).ok).toBe(false);
  expect(shop.resource("old").tableConstraints).toMatchObject({ primaryKey: { columns: ["id"] } });
});

test("renaming never hands a table to its dataset's default expiry", async () => {
  const shop = await onStandIn({ t: action("incremental", "SELECT 1 AS n", 'name: "old"') });
  await shop.run();
  shop.details("old").settings.creationTime = String(Date.now() - 10 * DAY_MS);
  const dataset = shop.catalog.dataset({ project: "shop", dataset: "analytics" });
  shop.write({ t: action("incremental", "SELECT 1 AS n FROM UNNEST([1]) WHERE FALSE", 'renamedFrom: "old"') });
  dataset.defaultTableExpirationMs = String(7 * DAY_MS);
  expect(await shop.problems()).toMatchObject([{ code: "cannot-rename" }]);
  dataset.defaultTableExpirationMs = String(30 * DAY_MS);
  expect([(await shop.run()).ok, await shop.numbers()]).toEqual([true, [1]]);
  expect(shop.resource("t").expirationTime).toBeUndefined();
});

test("what reads another's table with a primary key is never skipped, as change data capture may fill it", async () => {
  const shop = await onStandIn({
    t: action("table", "SELECT n FROM analytics.feed"),
    v: action("view", "SELECT 1 AS n"),
  });
  await shop.run({ actions: ["v"] });
  await shop.rows("CREATE TABLE analytics.feed AS SELECT 1 AS n");
  shop.details("feed").settings.tableConstraints = { primaryKey: { columns: ["n"] } };
  await shop.run();
  expect(await shop.statuses()).toEqual({ t: "built", v: "unchanged" });
});

test("the lock of a table that is skipped is made and deleted, and never read", async () => {
  const shop = await onStandIn({ t: action("table", "SELECT 1 AS n") });
  await shop.run();
  shop.standIn.requests.length = 0;
  await shop.run();
  const ofLock = shop.standIn.requests.filter((request) => JSON.stringify(request).includes("sqlxc_lock_"));
  expect(ofLock.map(({ method }) => method)).toEqual(["POST", "DELETE"]);
});

test("a run says so if a script billed more than the limit", async () => {
  const shop = await onStandIn({ t: action("operations", "SELECT 1; SELECT 2") });
  shop.standIn.intercept = async (_, answer) => {
    const reply = await answer();
    if (reply?.statistics?.numChildJobs) reply.statistics.query.totalBytesBilled = String(2 ** 31);
    return reply;
  };
  expect((await shop.run({ maxBytesBilled: 2 ** 30 })).notices).toEqual([
    expect.stringMatching(/analytics.t billed more/),
  ]);
});
