import { expect, test } from "@jest/globals";
import { sqlxc } from "../support/command.js";
import { projectOn } from "../support/engines.js";
import { actionIn, project } from "../support/project.js";

/** Runs an incremental table on each query in turn. Gives the last run's report of it, and its rows. */
async function afterRuns(config, queries, lastOptions = {}) {
  const shop = project({});
  let report;
  for (const [index, query] of queries.entries()) {
    shop.write({ log: `config { type: "incremental", ${config} }\n${query}` });
    report = await shop.run(index === queries.length - 1 ? lastOptions : {});
  }
  const { status, diagnostics } = actionIn(report, "log");
  const rows = await shop.rows("SELECT * FROM analytics.log AS t ORDER BY TO_JSON_STRING(t)").catch(() => undefined);
  return { status, problem: diagnostics[0]?.message, rows: rows?.map((row) => row.map(String).join(" ")) };
}

const rows = (...pairs) => `SELECT * FROM UNNEST(ARRAY<STRUCT<id INT64, v STRING>>[${pairs.join(", ")}])`;
const days = (...pairs) => `SELECT * FROM UNNEST(ARRAY<STRUCT<day DATE, v STRING>>[${pairs.join(", ")}])`;

test("appends by column name", async () => {
  expect((await afterRuns("", [rows("(1, 'a')"), "SELECT 'b' AS v, 2 AS id"])).rows).toEqual(["1 a", "2 b"]);
});

test("merges on the key, where NULL matches NULL", async () => {
  const result = await afterRuns('uniqueKey: ["id"]', [
    rows("(1, 'a')", "(NULL, 'b')"),
    rows("(NULL, 'c')", "(2, 'd')"),
  ]);
  expect(result.rows).toEqual(["1 a", "2 d", "null c"]);
});

test("reserved words work as column names", async () => {
  const query = (value) => `SELECT 1 AS \`order\`, '${value}' AS \`group\``;
  expect((await afterRuns('uniqueKey: ["order"]', [query("a"), query("b")])).rows).toEqual(["1 b"]);
});

test("duplicate keys among the new rows change nothing, on the first run too", async () => {
  const twice = rows("(2, 'b')", "(2, 'c')");
  const problem = expect.stringContaining("same uniqueKey (id)");
  expect(await afterRuns('uniqueKey: ["id"]', [rows("(1, 'a')"), twice])).toEqual({
    status: "failed",
    problem,
    rows: ["1 a"],
  });
  expect(await afterRuns('uniqueKey: ["id"]', [twice])).toEqual({ status: "failed", problem, rows: undefined });
});

test("a key that matches several stored rows changes nothing", async () => {
  const doubled = `${rows("(1, 'a')")} post_operations { INSERT \${self()} VALUES (1, 'b') }`;
  expect(await afterRuns('uniqueKey: ["id"]', [doubled, rows("(1, 'c')")])).toEqual({
    status: "failed",
    problem: expect.stringContaining("matches several rows"),
    rows: ["1 a", "1 b"],
  });
});

test("audits see the merged rows, and a failed one undoes a pre-operation's DELETE", async () => {
  const second = `pre_operations { DELETE FROM \${self()} WHERE id = 1 }\n${rows("(2, 'c')")}`;
  const result = await afterRuns('assertions: { uniqueKey: ["id"] }', [rows("(1, 'a')", "(2, 'b')"), second]);
  expect(result).toMatchObject({ status: "failed", rows: ["1 a", "2 b"] });
});

test.each(["day >= '2025-01-02'", "DATE(day) >= DATE_SUB(DATE '2025-01-03', INTERVAL 1 DAY) OR day IS NULL -- recent"])(
  "a key whose stored row fails the updatePartitionFilter %s is refused, and others merge",
  async (filter) => {
    const config = `uniqueKey: ["v"], bigquery: { partitionBy: "day", updatePartitionFilter: ${JSON.stringify(filter)} }`;
    const batches = [
      days("('2025-01-01', 'a')", "('2025-01-02', 'b')"),
      days("('2025-01-03', 'a')", "('2025-01-03', 'b')"),
    ];
    expect(await afterRuns(config, batches)).toEqual({
      status: "failed",
      problem: expect.stringContaining("would be stored twice. Widen updatePartitionFilter"),
      rows: ["2025-01-01 a", "2025-01-02 b"],
    });
    const others = [batches[0], days("('2025-01-03', 'b')", "('2024-01-01', 'c')")];
    expect((await afterRuns(config, others)).rows).toEqual(["2024-01-01 c", "2025-01-01 a", "2025-01-03 b"]);
  },
);

test.each([
  ["a merge", `uniqueKey: ["v"]`],
  ["an overwrite", `incrementalStrategy: "INSERT_OVERWRITE"`],
])("on BigQuery, %s stores no late row twice", async (_, how) => {
  const config = `${how}, incrementalPredicates: ["DATAFORM_DEST.day >= '2025-01-02'"], bigquery: { partitionBy: "day" }`;
  const log = (...pairs) => ({ log: `config { type: "incremental", ${config} }\n${days(...pairs)}` });
  const shop = await projectOn("stand-in", log("('2025-01-01', 'a')"));
  await shop.run();
  shop.write(log("('2025-01-02', 'b')", "('2024-06-01', 'c')"));
  expect(await shop.statuses()).toEqual({ log: "built" });
  shop.write(log("('2025-01-01', 'a')", "('2025-01-03', 'd')"));
  expect(actionIn(await shop.run(), "log").diagnostics[0].message).toContain("would be stored twice");
  expect((await shop.rows("SELECT v FROM analytics.log ORDER BY v")).join()).toBe("a,b,c");
});

test("insert-overwrite replaces the partitions of the new rows, the NULL one too", async () => {
  const config = 'incrementalStrategy: "INSERT_OVERWRITE", bigquery: { partitionBy: "DATE_TRUNC(day, MONTH)" }';
  const batches = [
    days("('2025-01-01', 'a')", "('2025-02-01', 'b')", "(NULL, 'c')"),
    days("('2025-02-09', 'd')", "(NULL, 'e')"),
  ];
  expect((await afterRuns(config, batches)).rows).toEqual(["2025-01-01 a", "2025-02-09 d", "null e"]);
});

const WIDER = "pre_operations { DECLARE extra DEFAULT 7 }\nSELECT 2 AS id, 'b' AS v, extra AS w";
const NARROWER = "SELECT 2 AS id";

test.each([
  ["FAIL", WIDER, "failed", ["1 a"]],
  ["FAIL", rows("(2, 'b')"), "built", ["1 a", "2 b"]],
  ["EXTEND", WIDER, "built", ["1 a null", "2 b 7"]],
  ["EXTEND", NARROWER, "failed", ["1 a"]],
  ["SYNCHRONIZE", NARROWER, "built", ["1", "2"]],
  ["SYNCHRONIZE", "SELECT 'b' AS v", "failed", ["1 a"]],
])("onSchemaChange %s on %j", async (mode, query, status, expected) => {
  const result = await afterRuns(`uniqueKey: ["id"], onSchemaChange: "${mode}"`, [rows("(1, 'a')"), query]);
  expect(result).toMatchObject({ status, rows: expected });
});

test("a full refresh rebuilds the table, unless it is protected", async () => {
  const batches = [rows("(1, 'a')"), rows("(2, 'b')")];
  expect((await afterRuns("", batches, { fullRefresh: true })).rows).toEqual(["2 b"]);
  expect((await afterRuns("protected: true", batches, { fullRefresh: true })).rows).toEqual(["1 a", "2 b"]);
});

test("a full refresh discards no row of an ancestor that was not selected", async () => {
  const shop = project({
    "today.csv": "id\n1\n",
    raw: 'config { type: "load", from: "today.csv" }',
    log: 'config { type: "incremental" }\nSELECT id FROM ${ref("raw")}',
    total: 'config { type: "table" }\nSELECT SUM(id) AS n FROM ${ref("log")}',
  });
  await shop.run();
  shop.write({ "today.csv": "id\n20\n" });
  await shop.run({ actions: ["total"], fullRefresh: true });
  expect(await shop.rows("SELECT n FROM analytics.total")).toEqual([["21"]]);
});

test("an assertion does not take the place of an incremental table", async () => {
  const shop = project({ log: 'config { type: "incremental" }\nSELECT 1 AS id' });
  await shop.run();
  shop.write({ log: 'config { type: "assertion", schema: "analytics" }\nSELECT 2 AS id LIMIT 0' });
  expect(actionIn(await shop.run(), "log").diagnostics[0].code).toBe("would-lose-rows");
  expect(await shop.rows("SELECT id FROM analytics.log")).toEqual([["1"]]);
});

test("an incremental table becomes a view only on a full refresh", async () => {
  const shop = project({ log: 'config { type: "incremental" }\nSELECT 1 AS id' });
  await shop.run();
  shop.write({ log: 'config { type: "view" }\nSELECT 2 AS id' });
  expect(sqlxc(shop.folder, ["plan"])).toMatchObject({ status: 1, output: expect.stringContaining("may lose rows") });
  expect(actionIn(await shop.run(), "log").diagnostics[0].hint).toContain("--full-refresh");
  expect(await shop.rows("SELECT id FROM analytics.log")).toEqual([["1"]]);
  await shop.run({ fullRefresh: true });
  expect(await shop.rows("SELECT id FROM analytics.log")).toEqual([["2"]]);
});
