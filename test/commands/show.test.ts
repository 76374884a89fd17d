import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { describe, expect, test } from "@jest/globals";
import { sqlFromText } from "../../compiler/base/sql.js";
import { exportTables } from "../../compiler/commands/export/index.js";
import { compileQuery, hasPlaceholder, runQuery } from "../../compiler/commands/query.js";
import { show } from "../../compiler/commands/show/index.js";
import { selectOne } from "../../compiler/model/select.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { rowObjects } from "../../compiler/terminal/rows.js";
import { betweenRuns } from "../../compiler/warehouse/index.js";
import { ENGINES, projectOn } from "../support/engines.js";

const table = (sql, config = "") => `config { type: "table"${config} }\n${sql}`;
const sales = (...rows) =>
  table(`SELECT * FROM UNNEST(ARRAY<STRUCT<id INT64, day DATE, n INT64>>[${rows.map((row) => `(${row})`).join()}])`);
const [FIRST, SECOND] = ["1, '2024-03-01', 10", "2, '2024-03-03', 20"];
const SALES = '${ref("sales")}';

async function shopOn(engine, files) {
  const shop = await projectOn(engine, { sales: sales(FIRST, SECOND), ...files });
  const compile = () => compileProject(diskFiles(shop.folder), shop.options);
  const request = () => ({ ...shop.options, settings: compile().settings, projectFolder: shop.folder });
  async function shown(name, options = {}) {
    const { graph, diagnostics } = compile();
    expect(diagnostics).toEqual([]);
    const preview = await show({ graph, action: selectOne(graph, name) }, options, request());
    const rows = rowObjects(preview).map((row) => Object.values(row).join(" "));
    return { ...preview, rows, sorted: rows.toSorted() };
  }
  const isBuilt = async (name) =>
    Boolean(await shop.open((one) => one.describe(selectOne(compile().graph, name).target)));
  return { ...shop, compile, request, shown, isBuilt };
}

test("a fixture stands in for an ancestor only if that cannot run here", async () => {
  const shop = await shopOn("local", {
    scores: table(`SELECT * FROM ML.PREDICT(MODEL analytics.model, TABLE ${SALES})`),
    best: table('SELECT MAX(score) AS score FROM ${ref("scores")}'),
    "fixtures/analytics/scores.csv": "score\n4\n9\n",
  });
  const preview = await shop.shown("best");
  expect(preview.rows).toEqual(["9"]);
  expect(preview.remarks).toContain("analytics.scores cannot run here, so a fixture stands in for it.");
  shop.write({ scores: table(`SELECT n AS score FROM ${SALES}`) });
  expect((await shop.shown("best")).rows).toEqual(["20"]);
});

describe.each(ENGINES)("on the %s engine", (engine) => {
  test("a table that is yet to be renamed is read with the rows that it has gathered", async () => {
    const log = (config, column) => `config { type: "incremental", ${config} }
      SELECT id, n AS ${column} FROM ${SALES} \${when(incremental(), \`WHERE id > (SELECT MAX(id) FROM \${self()})\`)}`;
    const shop = await shopOn(engine, { log: log('name: "log"', "n") });
    await shop.run();
    shop.write({ sales: sales(SECOND, "3, '2024-03-04', 30") });
    await shop.run({ actions: ["sales"] });
    shop.write({
      log: log('name: "book", renamedFrom: "log", columns: { units: { renamedFrom: "n" } }', "units"),
      all: table('SELECT book.id, units FROM ${ref("book")}'),
    });
    expect((await shop.shown("all")).sorted).toEqual(["1 10", "2 20"]);
    expect((await shop.shown("book")).rows).toEqual(["3 30"]);
  });

  test("missing tables, views and functions are computed, each with its own variables, and nothing is stored", async () => {
    const operations = (factor) => `pre_operations {
      DECLARE factor INT64 DEFAULT ${factor};
      CREATE TEMP FUNCTION step(x INT64) AS (x + ${factor});
      CREATE TABLE IF NOT EXISTS analytics.trace AS SELECT 1 AS n
    }\n`;
    const shop = await shopOn(engine, {
      half: 'config { type: "operations", hasOutput: true }\nCREATE OR REPLACE FUNCTION ${self()}(x INT64) AS (DIV(x, 2))',
      halved: `config { type: "view" }\nSELECT sales.id, \${ref("half")}(n) AS n FROM ${SALES}`,
      doubled: table(
        `${operations(2)}SELECT id, step(n * factor) AS n FROM \${ref("halved")}
        post_operations { UPDATE \${self()} SET n = 0 WHERE id = 1 }`,
      ),
      tripled: table(`${operations(3)}SELECT id, step(n * factor) AS n FROM \${ref("doubled")} ORDER BY id DESC`),
    });
    const preview = await shop.shown("tripled");
    expect(preview.rows).toEqual(["2 69", "1 3"]);
    expect(preview.remarks).toEqual([expect.stringMatching(/on the fly: .*sales.*half.*halved.*doubled/)]);
    expect(preview.notes.map(({ message }) => message)).toEqual(
      Array(2).fill("This statement was left out, as it would change analytics.trace."),
    );
    expect(await shop.shown("tripled", { limit: 1 })).toMatchObject({ rows: ["2 69"], hasMore: true });
    expect(await shop.shown("tripled", { where: "n < 5 -- small" })).toMatchObject({ rows: ["1 3"], hasMore: false });
    await expect(shop.shown("tripled", { where: "TRUE; DROP TABLE analytics.sales" })).rejects.toThrow(/Expected/i);
    expect([await shop.isBuilt("sales"), await shop.isBuilt("tripled")]).toEqual([false, false]);
    await expect(shop.rows("FROM analytics.trace")).rejects.toThrow(/not found/i);
  });

  test("a CTE is shown under those that it can see, whatever is wrong after it", async () => {
    const { shown } = await shopOn(engine, {
      steps: table(`WITH a AS (SELECT n FROM ${SALES}),
        b AS (WITH inner_one AS (SELECT n + 1 AS n FROM a) SELECT SUM(n) AS n FROM inner_one),
        c AS (SELECT missing FROM b)
        SELECT * FROM c`),
      counting: table(`WITH RECURSIVE up AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM up WHERE n < 3) SELECT 0 AS n`),
    });
    expect((await shown("steps", { cte: "B" })).rows).toEqual(["32"]);
    expect((await shown("steps", { cte: "inner_one" })).sorted).toEqual(["11", "21"]);
    expect((await shown("counting", { cte: "up" })).sorted).toEqual(["1", "2", "3"]);
    await expect(shown("steps", { cte: "d" })).rejects.toThrow('has no CTE named "d"');
  });

  test("an incremental table shows its next rows, and its audits see them merged with the stored ones", async () => {
    const shop = await shopOn(engine, {
      log: `config { type: "incremental", assertions: { uniqueKey: ["n"], rowConditions: ["n > 0"], rowCount: { max: 4 } } }
        SELECT id, n FROM ${SALES} \${when(incremental(), \`WHERE id > (SELECT MAX(id) FROM \${self()})\`)}`,
    });
    expect((await shop.shown("log", { rejected: true })).rows).toEqual([]);
    await shop.run();
    shop.write({ sales: sales(FIRST, "3, '2024-03-04', 20", "4, '2024-03-04', -1", "5, '2024-03-04', 7") });
    expect(JSON.stringify(await shop.run())).toContain("sqlxc show analytics.log --rejected");
    expect((await shop.shown("log")).sorted).toEqual(["3 20", "4 -1", "5 7"]);
    expect((await shop.shown("log", { fullRefresh: true })).rows).toHaveLength(4);
    const rejected = await shop.shown("log", { rejected: true });
    expect(rejected.sorted).toEqual(["2 20", "3 20", "4 -1"]);
    expect(rejected.remarks).toHaveLength(3);
    expect((await shop.shown("*_rowCount", { rejected: true })).rows).toEqual(["5"]);
    expect(await shop.rows("SELECT COUNT(*) FROM analytics.log")).toEqual([["2"]]);
  });

  test("a job, a snapshot and an error table show the rows that a run then writes", async () => {
    const shop = await shopOn(engine, {
      weekly: table(
        `SELECT @partition_start AS day, SUM(n) AS n FROM ${SALES}`,
        ', bigquery: { partitionBy: "day" }, partitionInputs: { sales: { column: "day", before: 2 } }',
      ),
      small: table(
        `SELECT id, n FROM ${SALES}`,
        ', errors: { tolerance: 5 }, rules: [{ name: "big", reason: "A typo.", owner: "sales", when: "n > 10", setAside: true }]',
      ),
      versions: `config { type: "snapshot", uniqueKey: ["id"], checkColumns: "all" }\nSELECT id FROM ${SALES}`,
    });
    const days = ["2024-03-01 10", "2024-03-02 10", "2024-03-03 30"];
    expect((await shop.shown("weekly")).sorted).toEqual(days);
    expect((await shop.shown("weekly", { from: "2024-03-03" })).rows).toEqual(days.slice(2));
    expect((await shop.shown("small")).rows).toEqual(["1 10"]);
    expect((await shop.shown("small_errors")).rows).toEqual([expect.stringMatching(/^big .* 2 20$/)]);
    expect((await shop.shown("versions", { where: "valid_to IS NULL" })).rows).toHaveLength(2);
    await shop.run();
    expect((await shop.rows("SELECT * FROM analytics.weekly ORDER BY day")).map((row) => row.join(" "))).toEqual(days);
  });

  test("a load's files are read, though no run has loaded them", async () => {
    const shop = await shopOn(engine, {
      "data/prices.csv": "id,price\n1,5\n2,x\n",
      "data/prices_again.csv": "id,price\n1,5\n2,x\n",
      prices: `config { type: "load", from: "data/*.csv", append: true, fields: { id: "INT64", price: "INT64" }, errors: { tolerance: 5 } }`,
      dear: table(`SELECT id, n * price AS total FROM ${SALES} JOIN \${ref("prices")} USING (id)`),
    });
    expect((await shop.shown("dear")).rows).toEqual(["1 50"]);
    await shop.run({ actions: ["sales"] });
    expect((await shop.shown("dear")).rows).toEqual(["1 50"]);
    expect(await shop.isBuilt("prices")).toBe(false);
  });

  test("query takes refs, and --read-only refuses a script before any of it runs", async () => {
    const shop = await shopOn(engine, {});
    await shop.run();
    const query = (text) =>
      runQuery(compileQuery(text, diskFiles(shop.folder), shop.options), { ...shop.request(), readOnly: true });
    const sum = await query(`CREATE TEMP TABLE t AS FROM ${SALES}; SELECT SUM(n) FROM t -- all`);
    expect(sum.rows).toEqual([[30n]]);
    for (const write of [`DELETE ${SALES} WHERE TRUE`, "EXECUTE IMMEDIATE 'DROP TABLE analytics.sales'"]) {
      await expect(query(`SELECT 1; ${write}`)).rejects.toThrow("With --read-only this is not run");
    }
    expect([`FROM ${SALES}`, "FROM `${x}.t`", "SELECT '${x}' -- ${y}"].map(hasPlaceholder)).toEqual([
      true,
      true,
      false,
    ]);
  });

  test("export writes one DuckDB file, with views as tables", async () => {
    const shop = await shopOn(engine, { total: `config { type: "view" }\nSELECT SUM(n) AS n FROM ${SALES}` });
    await shop.run();
    const exportTo = (out) =>
      shop.open((warehouse) => exportTables(shop.compile().graph, warehouse, { out, format: "duckdb" }), {
        readOnly: true,
      });
    const out = join(shop.folder, "out");
    await exportTo(out);
    await exportTo(out);
    expect(readdirSync(out)).toEqual(["export.duckdb"]);
    const database = await DuckDBInstance.create(join(out, "export.duckdb"), { access_mode: "READ_ONLY" });
    const read = await (
      await database.connect()
    ).runAndReadAll("SELECT n, (SELECT count(*) FROM duckdb_tables()) FROM analytics.total");
    expect(read.getRows()).toEqual([[30n, 2n]]);
    database.closeSync();
    const other = join(shop.folder, engine === "local" ? ".sqlxc/warehouse.duckdb" : "notes.duckdb");
    if (!existsSync(other)) writeFileSync(other, "some notes");
    const before = readFileSync(other);
    await expect(exportTo(other)).rejects.toThrow("was left as it is");
    expect(readFileSync(other).equals(before)).toBe(true);
  });
});

test("on BigQuery a preview has a limit on bytes, unless the user gives another", async () => {
  const shop = await shopOn("stand-in", {});
  await shop.shown("sales");
  expect(JSON.stringify(shop.standIn.requests)).toContain(`"maximumBytesBilled":"${2 ** 30}"`);
});

test("a reader in the middle of a query gives way to a run, and then reads what the run wrote", async () => {
  const shop = await shopOn("local", {});
  await shop.run();
  shop.write({ sales: sales(FIRST) });
  let run;
  const { rows } = await betweenRuns(shop.request(), async (warehouse) => {
    if (run) return warehouse.execute(sqlFromText("SELECT COUNT(*) FROM analytics.sales"));
    run = shop.sqlxc(["run"]);
    return warehouse.execute(sqlFromText("LOOP SELECT 1; END LOOP"));
  });
  expect([(await run).status, rows]).toEqual([0, [[1n]]]);
  expect(readdirSync(join(shop.folder, ".sqlxc")).filter((name) => name.endsWith(".wanted"))).toEqual([]);
});
