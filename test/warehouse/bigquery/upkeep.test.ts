import { expect, test } from "@jest/globals";
import { actionIn } from "../../support/project.js";
import { action, onStandIn, POSITIVE } from "./support.js";

const COUNTING = "WITH RECURSIVE up AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM up WHERE n < 2)";
const DAYS = "SELECT 1 AS n, day FROM UNNEST([DATE '2024-01-01', '2099-01-01']) AS day";
const job = (query, storage = "") =>
  action("table", query, `bigquery: { partitionBy: "day", ${storage} }, partitionInputs: { days: "day" }`);

test("a recursive query stays at the top wherever it is wrapped", async () => {
  const files = (comment) => ({
    days: action("table", DAYS),
    t: action("incremental", `${COUNTING} SELECT n FROM up WHERE ${comment}`, POSITIVE),
    keyed: action("incremental", `(${COUNTING}, same AS (FROM up) FROM same |> WHERE ${comment})`, 'uniqueKey: ["n"]'),
    tagged: action("table", `${COUNTING} SELECT n FROM up`, 'columns: { n: { bigqueryPolicyTags: ["tag"] } }'),
    ruled: action(
      "table",
      `${COUNTING} SELECT n FROM up`,
      'rules: [{ name: "two", reason: "Too many.", owner: "sales", when: "n = 2", setAside: true }], errors: { tolerance: "50%" }',
    ),
    daily: job(`${COUNTING} SELECT up.n, day FROM up, \${ref("days")}`),
    check: action("assertion", `${COUNTING} SELECT n FROM up WHERE n > 2`),
  });
  const shop = await onStandIn(files("n = 1"));
  expect(await shop.problems()).toEqual([]);
  shop.write(files("n = 2"));
  expect([await shop.problems(), await shop.numbers()]).toEqual([[], [1, 2]]);
  const counts = ["keyed", "tagged", "ruled", "ruled_errors", "daily"].map((name) => shop.resource(name).numRows);
  expect(counts).toEqual(["2", "2", "1", "1", "4"]);
});

test.each([
  ["created again", "table", "", "built"],
  ["copied over", "table", POSITIVE, "built"],
  ["added to", "incremental", POSITIVE, "unchanged"],
])(
  "a materialized view is made again if need be after its table is %s, and never for a refresh",
  async (_, type, config, status) => {
    const shop = await onStandIn({
      t: action(type, "SELECT 1 AS n", config),
      m: action("view", 'SELECT SUM(n) AS n FROM ${ref("t")}', "materialized: true"),
    });
    await shop.run();
    shop.write({ t: action(type, "SELECT 2 AS n", config) });
    expect((await shop.statuses()).m).toBe(status);
    shop.catalog.touch(shop.details("m").table);
    expect((await shop.statuses()).m).toBe("unchanged");
  },
);

test("a label or an expired partition does not start a partitioned job over, but a change of its rows does", async () => {
  const shop = await onStandIn({
    days: action("table", DAYS),
    t: job('SELECT * FROM ${ref("days")}', "partitionExpirationDays: 30"),
    reader: action("table", 'SELECT * FROM ${ref("t")}'),
  });
  await shop.run();
  shop.catalog.patch(shop.details("t").table, { labels: { team: "sales" } });
  expect([await shop.statuses(), shop.resource("t").labels]).toMatchObject([
    { t: "unchanged", reader: "unchanged" },
    { team: "sales" },
  ]);
  // As with an expiry, these rows go without a trace in the table's time.
  await shop.catalog.sql("DELETE shop.analytics.t WHERE day < '2025-01-01'");
  expect(await shop.statuses()).toMatchObject({ t: "unchanged", reader: "built" });
  await shop.catalog.sql("DELETE shop.analytics.t WHERE TRUE");
  expect(actionIn(await shop.run(), "t").partitions).toHaveLength(2);
  await shop.rows("UPDATE analytics.t SET n = 9 WHERE TRUE");
  await shop.run();
  expect(await shop.numbers()).toEqual([1, 1]);
});

test("the filters that we write test a partition's own column for NULL", async () => {
  const stamps = "SELECT 1 AS n, TIMESTAMP '2024-01-01 12:00:00' AS ts";
  const byTime = 'bigquery: { partitionBy: "DATE(ts)" }';
  const shop = await onStandIn({
    events: action("table", stamps, byTime),
    daily: action(
      "table",
      'SELECT DATE(ts) AS day FROM ${ref("events")}',
      'bigquery: { partitionBy: "day" }, partitionInputs: { events: "DATE(ts)" }',
    ),
    t: action(
      "incremental",
      `${stamps} UNION ALL SELECT 2, NULL`,
      `${byTime}, incrementalStrategy: "INSERT_OVERWRITE"`,
    ),
  });
  await shop.run();
  expect([await shop.problems({ force: true }), await shop.numbers()]).toEqual([[], [1, 2]]);
  expect(JSON.stringify(shop.standIn.jobList)).not.toMatch(
    /DATE\(ts\)\)? IS NULL (OR|\)\) THEN)|AND DATE\(ts\) IS NULL/,
  );
});

test("sizes that BigQuery hides are not given as 0", async () => {
  const shop = await onStandIn({ t: action("table", "SELECT n FROM analytics.secret") });
  await shop.rows("CREATE SCHEMA analytics; CREATE TABLE analytics.secret AS SELECT 1 AS n");
  shop.details("secret").rowPolicies = [{ name: "few", members: [] }];
  expect((await shop.sqlxc(["run", "--dry-run"])).output).toMatch(/size hidden by BigQuery[^]*at least 0 bytes/);
  expect((await shop.run()).notices).toEqual([expect.stringContaining("leave out queries of tables with row access")]);
});
