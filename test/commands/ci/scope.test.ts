import { describe, expect, test } from "@jest/globals";
import { ENGINES, folderOn } from "../../support/engines.js";
import { branch, byName, changesOf, countsOf, namesOf, reportOf, table } from "./support.js";

const statusesOf = ({ actions }) => byName(actions, ({ status }) => status);
const SAME = { added: 0, removed: 0, changed: 0 };

test("only what is changed, downstream or needed is built, with ref or without", async () => {
  const files = {
    z_source: table("SELECT 1 AS n"),
    y_changed: table("SELECT n FROM analytics.z_source"),
    a_reader: table("SELECT n + 1 AS n FROM `shop.analytics.y_changed`"),
    apart: table("SELECT ERROR('built') AS n"),
    noted: table("SELECT ERROR('built') AS n"),
  };
  const report = await reportOf(
    branch(files, {
      y_changed: table("SELECT n * 5 AS n FROM analytics.z_source"),
      noted: table("SELECT ERROR('built') AS n", 'description: "New."'),
    }),
  );
  expect(changesOf(report)).toEqual({ y_changed: "sql", noted: "notes" });
  expect(statusesOf(report)).toEqual({ z_source: "built", y_changed: "built", a_reader: "built" });
  expect(byName(report.tables).a_reader.totals).toEqual([{ column: "n", before: "2", after: "6", change: "4" }]);
});

test("an unchanged ancestor is built once, and an operation changes only its own side's copy", async () => {
  const tidy = (limit) => `config { type: "operations" }\nDELETE FROM \${ref("ids")} WHERE n > ${limit}`;
  const files = { ids: table("SELECT n, GENERATE_UUID() AS id FROM UNNEST([1, 2, 3]) AS n"), tidy: tidy(1) };
  const { tables } = await reportOf(branch(files, { tidy: tidy(2) }));
  expect(tables).toMatchObject([
    { name: "analytics.ids", rowsBefore: 1, rowsAfter: 2, rows: { added: 1, removed: 0 } },
  ]);
});

test("a removed column is listed with its readers, even those that then fail", async () => {
  const files = {
    a: table("SELECT 1 AS id, 2 AS gone, 3 AS n"),
    star: table('SELECT * FROM ${ref("a")}'),
    filters: table('SELECT id FROM ${ref("a")} WHERE gone > 0'),
    other: table('SELECT id AS gone FROM ${ref("a")}'),
  };
  const report = await reportOf(branch(files, { a: table("SELECT 1 AS id, 3.0 AS n, 'x' AS fresh") }));
  expect(report.ok).toBe(false);
  expect(byName(report.tables).a.columns).toEqual([
    { column: "gone", change: "removed", before: "INT64", readers: ["analytics.filters", "analytics.star"] },
    { column: "n", change: "retyped", before: "INT64", after: "FLOAT64", readers: ["analytics.star"] },
    { column: "fresh", change: "added", after: "STRING", readers: ["analytics.star"] },
  ]);
  expect(countsOf(byName(report.tables).a)).toEqual(SAME);
});

test("a failed unit test fails a branch that changes no table", async () => {
  const files = { a: table("SELECT 1 AS n") };
  const report = await reportOf(branch(files, { a_test: 'config { type: "test", dataset: "a" }\nSELECT 2 AS n' }));
  expect(report).toMatchObject({ ok: false, tests: [{ status: "failed" }], actions: [] });
});

test("a branch that does not compile builds nothing", async () => {
  const report = await reportOf(branch({}, { a: table('SELECT * FROM ${ref("nowhere")}') }));
  expect(report).toMatchObject({ ok: false, diagnostics: [{ code: "unknown-ref" }], actions: [] });
});

test("a failed ancestor blocks the change, and a base that fails only goes uncompared", async () => {
  const files = { broken: table("SELECT 1 / 0 AS n"), a: table('SELECT n FROM ${ref("broken")}') };
  const blocked = await reportOf(branch(files, { a: table('SELECT -n AS n FROM ${ref("broken")}') }));
  expect([blocked.ok, statusesOf(blocked)]).toEqual([false, { broken: "failed", a: "blocked" }]);
  const mended = await reportOf(branch(files, { a: table("SELECT 1.0 AS n") }));
  expect(mended).toMatchObject({
    ok: true,
    tables: [{ rowsAfter: 1, notCompared: expect.stringContaining("broken failed") }],
  });
});

describe.each(ENGINES.filter((engine) => engine !== "real BigQuery"))("on %s", (engine) => {
  async function check(files, changes) {
    const folder = branch(files, changes);
    return reportOf(folder, { ...(await folderOn(engine, folder)).options, showRows: true });
  }

  test("the clock stands still, and random columns and rows are set aside", async () => {
    const numbers = (last) => `FROM UNNEST(GENERATE_ARRAY(1, ${last})) AS n`;
    const clock = "CURRENT_TIMESTAMP() AS at_time, CURRENT_DATE('Asia/Tokyo') AS on_day, CURRENT_TIME() AS time_of_day";
    const files = (last) => ({
      timed: table(`SELECT n, ${clock} ${numbers(last)}`),
      declared: table(`pre_operations { DECLARE t DEFAULT CURRENT_TIMESTAMP() }\nSELECT n, t ${numbers(last)}`),
      marked: table(`SELECT n, GENERATE_UUID() AS id, RAND() AS chance ${numbers(last)}`),
      copied: 'config { type: "view" }\nSELECT * FROM ${ref("marked")}',
      sampled: table(`SELECT n ${numbers(last * 50)} WHERE RAND() < 0.5`),
    });
    const tables = byName((await check(files(3), files(4))).tables);
    const oneMore = { rows: { added: 1, removed: 0 }, totals: [{ column: "n", change: "4" }] };
    expect(tables).toMatchObject({
      timed: { ...oneMore, varyingColumns: [] },
      declared: { ...oneMore, varyingColumns: [] },
      marked: { ...oneMore, varyingColumns: ["id", "chance"] },
      copied: { ...oneMore, varyingColumns: ["id", "chance"] },
      sampled: { hasVaryingRows: true, differs: false },
    });
  });

  test("an incremental table's later runs are tried too", async () => {
    const events = (later) => ({
      events: `config { type: "incremental" }\nSELECT 1 AS n FROM UNNEST([1]) \${when(incremental(), \`${later}\`)}`,
    });
    const sound = events("WHERE 1 > (SELECT MAX(n) FROM ${self()})");
    const repeating = await check(sound, events("WHERE 1 >= (SELECT MAX(n) FROM ${self()})"));
    expect(repeating).toMatchObject({
      ok: true,
      notes: [expect.stringContaining("from 1 to 2 rows")],
      tables: [{ differs: true, rowsAfter: 1, increment: { rowsBefore: 1, rowsAfter: 2 } }],
    });
    expect(statusesOf(await check(sound, events("WHERE ERROR('later')")))).toEqual({ events: "failed" });
  });

  test("a table's error table is compared with it", async () => {
    const sales = (limit) => ({
      sales: table(
        "SELECT n FROM UNNEST([1, 2, 3]) AS n",
        `errors: { tolerance: 3 }, rules: [{ name: "Too many", reason: "None", owner: "Sales", when: "n > ${limit}", setAside: true }]`,
      ),
    });
    const { ok, tables } = await check(sales(2), sales(1));
    expect([ok, byName(tables, countsOf)]).toEqual([
      true,
      { sales: { ...SAME, removed: 1 }, sales_errors: { ...SAME, added: 1 } },
    ]);
  });

  test("a partitioned job is built whole, and compared even if it demands a filter", async () => {
    const files = (factor) => ({
      days: table(`SELECT DATE(2024, 1, n) AS day, n * ${factor} AS n FROM UNNEST([1, 2]) AS n`),
      daily: table(
        'SELECT day, SUM(n) AS n FROM ${ref("days")} GROUP BY day',
        'partitionInputs: { days: "day" }, bigquery: { partitionBy: "day", requirePartitionFilter: true }',
      ),
    });
    expect(byName((await check(files(1), files(2))).tables).daily).toMatchObject({
      totals: [{ change: "3" }],
      rows: { changed: 2 },
    });
  });

  test("a changed function reaches the tables that call it", async () => {
    const files = (factor) => ({
      scale: `config { type: "operations", hasOutput: true }\nCREATE OR REPLACE FUNCTION \${self()}(n INT64) AS (n * ${factor})`,
      a: table('SELECT ${ref("scale")}(3) AS n'),
    });
    const report = await check(files(2), files(5));
    expect([report.ok, namesOf(report.tables)]).toEqual([true, ["a"]]);
    expect(report.tables[0].totals).toEqual([{ column: "n", before: "6", after: "15", change: "9" }]);
  });

  test("a table that still reads a removed one fails", async () => {
    const folder = branch({ old: table("SELECT 1 AS n"), a: table("SELECT n FROM analytics.old") }, { old: null });
    const shop = await folderOn(engine, folder);
    await shop.rows("CREATE SCHEMA IF NOT EXISTS analytics; CREATE TABLE analytics.old AS SELECT 1 AS n");
    expect(statusesOf(await reportOf(folder, shop.options))).toEqual({ a: "failed" });
  });
});
