import { expect, test } from "@jest/globals";
import { compile } from "../../../compiler/index.js";
import { copyOfRetail } from "../../retail/copy.js";
import { folderOn } from "../../support/engines.js";
import { actionIn } from "../../support/project.js";
import { action, onStandIn, POSITIVE } from "./support.js";

const CHAIN = {
  a: action("table", "SELECT 1 AS n"),
  b: action("table", 'SELECT n FROM ${ref("a")}', 'reservation: "projects/shop/locations/EU/reservations/night"'),
};
const isJob = ({ body }) => body?.configuration !== undefined;

test("jobs carry labels, the cap and their reservation, and the bytes billed add up", async () => {
  const shop = await onStandIn(CHAIN);
  const report = await shop.run({ jobLabels: { team: "sales" }, maxBytesBilled: 2 ** 30 });
  const jobs = shop.standIn.jobList;
  expect(jobs.find(({ configuration }) => configuration.labels.sqlxc_action === "b").configuration).toMatchObject({
    labels: { team: "sales" },
    reservation: "projects/shop/locations/EU/reservations/night",
    query: { maximumBytesBilled: "1073741824" },
  });
  expect(report.bytesBilled).toBe(10 * 2 ** 20);
});

test("a job over the cap fails once, with a link", async () => {
  const shop = await onStandIn(CHAIN);
  const [problem] = await shop.problems({ maxBytesBilled: 1 });
  const jobs = shop.standIn.jobList.filter(({ configuration }) => configuration.labels.sqlxc_action === "b");
  expect(jobs).toHaveLength(1);
  expect(problem.hint).toMatch(new RegExp(`--max-bytes-billed.*project=shop&j=bq:EU:${jobs[0].jobReference.jobId}`));
});

test("a refusal is not resent, though the action may be retried on request", async () => {
  const shop = await onStandIn({ a: CHAIN.a });
  shop.standIn.faultFor = (request) => (isJob(request) ? "denied" : undefined);
  expect(await shop.problems()).toMatchObject([{ code: "bigquery-access-denied" }]);
  const queries = () => shop.standIn.requests.filter((request) => isJob(request) && request.body.configuration.query);
  expect(queries()).toHaveLength(1);
  await shop.run({ actionRetryLimit: 2 });
  expect(queries()).toHaveLength(4);
});

test("missing ancestors stop the run before any job", async () => {
  const shop = await onStandIn(CHAIN);
  const { diagnostics } = await shop.run({ actions: ["b"] }).catch((error) => error);
  expect(diagnostics).toMatchObject([
    { message: expect.stringContaining("analytics.a"), hint: expect.stringContaining("--include-deps") },
  ]);
  expect(shop.standIn.jobList).toEqual([]);
});

test("no more jobs run at once than are allowed", async () => {
  const shop = await onStandIn(Object.fromEntries([..."abcdefg"].map((name) => [name, CHAIN.a])));
  shop.standIn.jobMs = () => 100;
  await shop.run({ concurrency: 3 });
  expect(shop.standIn.jobs.mostAtOnce).toBeLessThanOrEqual(3);
});

test("the values of failing rows are fetched only when asked for", async () => {
  const shop = await onStandIn({ t: action("table", "SELECT -1 AS n", POSITIVE) });
  const report = await shop.run({ showFailingRows: false });
  expect(actionIn(report, "analytics_t_assertions_rowConditions").failingRows).toEqual({ count: 1, first: [] });
});

test("what a table was built from is read once a run, with no job, and a newer format is refused", async () => {
  const shop = await onStandIn(CHAIN);
  await shop.run();
  shop.standIn.requests = [];
  await shop.run();
  expect(shop.standIn.requests.filter(({ path }) => path.endsWith("/sqlxc_state/data"))).toHaveLength(1);
  await shop.rows("UPDATE analytics.sqlxc_state SET version = 2 WHERE TRUE");
  const problems = await shop.problems().catch(({ diagnostics }) => diagnostics);
  expect(problems[0].code).toBe("newer-state");
});

test("versions follow the rows of a table and of each partition, and a function's definition is known", async () => {
  const shop = await onStandIn({});
  await shop.rows(`CREATE SCHEMA analytics; CREATE TABLE analytics.t PARTITION BY day AS SELECT day FROM UNNEST([DATE '2024-01-01', '2024-01-02']) day;
    CREATE FUNCTION analytics.f(x ARRAY<INT64>) AS (x[0])`);
  const name = { dataset: "analytics", name: "t" };
  const versions = () =>
    shop.open(async (warehouse) => ({
      whole: (await warehouse.describe(name)).version,
      ...Object.fromEntries(await warehouse.partitionVersions(name, "day")),
    }));
  const before = await versions();
  await shop.rows("INSERT analytics.t VALUES ('2024-01-02')");
  const after = await versions();
  expect(Object.keys(before).map((key) => [key, before[key] === after[key]])).toEqual([
    ["20240101", true],
    ["20240102", false],
    ["whole", false],
  ]);
  expect(await shop.open((warehouse) => warehouse.describeFunction({ ...name, name: "f" }))).toMatchObject({
    kind: "sql",
    body: "x[0]",
    parameters: [{ name: "x", type: { kind: "ARRAY", element: { kind: "INT64" } } }],
  });
});

test("the retail sample reaches BigQuery only when it is named, and then gives the same tables as locally", async () => {
  const [local, remote] = [await folderOn("local", copyOfRetail()), await folderOn("stand-in", copyOfRetail())];
  await expect(remote.run()).rejects.toThrow(/would load sample data/);
  expect(remote.standIn.jobList).toEqual([]);
  remote.standIn.pageSize = 1000;
  expect([(await local.run()).ok, (await remote.run({ overrides: { vars: { dataDir: "data" } } })).ok]).toEqual([
    true,
    true,
  ]);
  const { graph } = await compile(local.folder);
  const tables = graph.actions
    .filter(({ kind }) => kind !== "assertion")
    .map(({ target }) => `${target.dataset}.${target.name}`);
  const everything = tables
    .map((table) => `SELECT '${table}', TO_JSON_STRING(t) FROM ${table} AS t`)
    .join(" UNION ALL ");
  const rows = await local.rows(`${everything} ORDER BY 1, 2`);
  expect(rows.length).toBeGreaterThan(4000);
  expect(await remote.rows(`${everything} ORDER BY 1, 2`)).toEqual(rows);
});
