import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { writeInferredFixtures } from "../../compiler/commands/fixtures.js";
import { runUnitTests } from "../../compiler/commands/test/index.js";
import { compile } from "../../compiler/index.js";
import { branch, reportOf, table } from "../commands/ci/support.js";
import { pageOf } from "../page/support.js";
import { sqlxc } from "../support/command.js";
import { actionIn, project, rowsIn } from "../support/project.js";

const synthetic = { synthetic: true };
const SPEND = table("SELECT customer_id, SUM(cents) AS cents FROM raw.payments GROUP BY 1");
const syntheticRows = (folder: string, sql: string) =>
  rowsIn(folder, sql, join(folder, ".sqlxc/synthetic/warehouse.duckdb"));

describe("run --synthetic", () => {
  test("builds apart from the real warehouse, says so, and skips the second time", async () => {
    const shop = project({ spend: SPEND });
    const report = await shop.run(synthetic);
    expect(report).toMatchObject({ ok: true, synthetic: { madeUp: ["raw.payments"] } });
    expect(report.notices).toEqual([expect.stringContaining("raw.payments is made up")]);
    expect(await shop.statuses(synthetic)).toEqual({ spend: "unchanged" });
    expect(existsSync(join(shop.folder, "fixtures"))).toBe(false);

    const [missing] = actionIn(await shop.run(), "spend").diagnostics;
    expect(missing).toMatchObject({ code: "unknown-table", hint: expect.stringContaining("--synthetic") });
  });

  test("plan and profile read that warehouse, and say so", async () => {
    const shop = project({ spend: SPEND });
    await shop.run(synthetic);
    expect(JSON.parse(sqlxc(shop.folder, ["plan", "--synthetic", "--json"]).stdout)).toMatchObject({
      synthetic: { madeUp: ["raw.payments"] },
      actions: [{ outlook: "skip" }],
    });
    expect(sqlxc(shop.folder, ["profile", "spend", "--synthetic"]).stdout).toContain(
      "analytics.spend (synthetic data)",
    );
  });

  test("the page does not take what ran on made-up rows for edited since", async () => {
    const shop = project({ spend: table("SELECT cents FROM raw.payments", 'assertions: { nonNull: ["cents"] }') });
    await shop.run(synthetic);
    const { data } = await pageOf(shop.folder, synthetic);
    expect(data.actions.map(({ outcome }) => [outcome?.status, outcome?.isEdited])).toEqual([
      ["built", undefined],
      ["passed", undefined],
    ]);
  });

  test("is refused on BigQuery, and with another warehouse", async () => {
    const shop = project({ spend: SPEND });
    await expect(shop.run({ ...synthetic, engine: "bigquery" })).rejects.toThrow("only on the local engine");
    await expect(shop.run({ ...synthetic, warehouse: join(shop.folder, "real.duckdb") })).rejects.toThrow("of its own");
    expect(readdirSync(shop.folder)).not.toContain(".sqlxc");
  });

  test("a check that fails on made-up rows warns, and one that they don't reach still fails", async () => {
    const shop = project({
      spend: table("SELECT MOD(cents, 1) AS rest FROM raw.payments", 'assertions: { uniqueKey: ["rest"] }'),
      guard: 'config { type: "operations" }\nASSERT (SELECT COUNT(*) FROM ${ref("spend")}) > 1000000',
      after: table('SELECT * FROM ${ref("spend")}', 'dependencies: ["guard"]'),
      real: 'config { type: "assertion" }\nSELECT * FROM raw.shops',
      real_guard: 'config { type: "operations" }\nASSERT (SELECT COUNT(*) FROM raw.shops) = 0',
      "fixtures/raw/shops.csv": "id\n1\n",
    });
    expect(await shop.statuses(synthetic)).toEqual({
      spend: "built",
      analytics_spend_assertions_uniqueKey_0: "warned",
      guard: "warned",
      after: "built",
      real: "failed",
      real_guard: "failed",
    });
  });

  test("keeps the user's rows, joins to their keys, and fills a fixture that has only a schema", async () => {
    const shop = project({
      sales: table("SELECT town, day FROM raw.sales JOIN raw.shops USING (shop)"),
      "fixtures/raw/shops.csv": "shop,town\nX7,Leeds\nX9,York\n",
      "fixtures/raw/sales.schema.json": '[{"name":"shop","type":"STRING"},{"name":"day","type":"TIME"}]',
    });
    expect((await shop.run(synthetic)).synthetic).toEqual({ madeUp: ["raw.sales"] });
    const towns = "SELECT DISTINCT town FROM analytics.sales WHERE day > TIME '00:00:00' ORDER BY 1";
    expect(await syntheticRows(shop.folder, towns)).toEqual([["Leeds"], ["York"]]);
  });

  test("points every made-up foreign key at one of the user's own keys, however few those are", async () => {
    const shop = project({
      shops: table("SELECT * FROM raw.shops", 'primaryKey: ["id"]'),
      sales: table("SELECT shop_id FROM raw.sales", 'foreignKeys: [{ column: "shop_id", to: "shops" }]'),
      "fixtures/raw/shops.csv": "id\n701\n902\n",
    });
    expect(await shop.statuses(synthetic)).toMatchObject({ analytics_sales_assertions_foreignKey_shop_id: "passed" });
    const shops = await syntheticRows(shop.folder, "SELECT DISTINCT shop_id FROM analytics.sales ORDER BY 1");
    expect(shops).toEqual([["701"], ["902"]]);
  });

  test("gives an empty table to a pre-operation that names it, and starts afresh when the guess changes", async () => {
    const ledger = (columns: string): string =>
      `config { type: "incremental" }\npre_operations { DELETE FROM \${self()} WHERE id < 0 }\nSELECT ${columns} FROM raw.entries`;
    const shop = project({ ledger: ledger("id") });
    const { rows } = actionIn(await shop.run(synthetic), "ledger");
    expect(rows).toBeGreaterThan(0);
    shop.write({ ledger: ledger("id, note") });
    expect(actionIn(await shop.run(synthetic), "ledger")).toMatchObject({ status: "built", rows });
  });

  test("fills a table that the project only creates, and makes up an outside function", async () => {
    const shop = project({
      inbox: 'config { type: "operations", hasOutput: true }\nCREATE TABLE IF NOT EXISTS ${self()} (id INT64 NOT NULL)',
      scored: table('SELECT id, tools.score(id) + 1 AS score FROM ${ref("inbox")}'),
    });
    const report = await shop.run(synthetic);
    expect(report).toMatchObject({ ok: true, synthetic: { madeUp: ["analytics.inbox", "tools.score"] } });
    expect(actionIn(report, "scored").rows).toBeGreaterThan(0);
  });

  test("lets a transaction change a source, and leaves a table that creates itself to its first run", async () => {
    const shop = project({
      moved:
        'config { type: "operations" }\nBEGIN TRANSACTION; INSERT attic.old SELECT * FROM raw.young; DELETE raw.young WHERE id > 0; COMMIT',
      own: `config { type: "incremental" }\npre_operations { CREATE TABLE IF NOT EXISTS \${self()} (n INT64) }
        SELECT 1 AS n \${when(incremental(), "FROM UNNEST([1]) WHERE FALSE")}`,
    });
    const report = await shop.run(synthetic);
    expect([report.ok, actionIn(report, "own").rows]).toEqual([true, 1]);
  });

  test("goes on past models, external tables, libraries and exports, and names what it made up", async () => {
    const operation = (sql: string): string => `config { type: "operations", hasOutput: true }\n${sql}`;
    const located = (library: string): string => `config { type: "table" }
      pre_operations { CREATE TEMP FUNCTION ${library}(x INT64) RETURNS INT64 LANGUAGE js OPTIONS (library = "gs://b/${library}.js") AS "return twice(x);" }
      SELECT ${library}(4) AS n`;
    const shop = project({
      model: operation(
        "CREATE MODEL ${self()} OPTIONS (model_type = 'linear_reg') AS SELECT size AS label FROM raw.flats",
      ),
      forecast: table('SELECT size, predicted_label FROM ML.PREDICT(MODEL ${ref("model")}, TABLE raw.flats)'),
      unread: table('SELECT * FROM ML.WEIGHTS(MODEL ${ref("model")})'),
      prices: operation(
        "CREATE EXTERNAL TABLE ${self()} (since TIME) OPTIONS (uris = ['gs://b/p.csv'], format = 'CSV')",
      ),
      dear: table('SELECT since FROM ${ref("forecast")}, ${ref("prices")} WHERE predicted_label > 900'),
      sent: 'config { type: "operations" }\nEXPORT DATA OPTIONS (uri = "gs://b/*.csv", format = "CSV") AS SELECT * FROM ${ref("dear")}',
      listed: table("SELECT table_name FROM crm.INFORMATION_SCHEMA.TABLES"),
      lacking: located("absent"),
      supplied: located("present"),
      "fixtures/b/present.js": "function twice(x) { return 2 * x; }",
    });
    const report = await shop.run(synthetic);
    const substituted = report.actions
      .filter(({ status }) => status === "substituted")
      .map(({ name }) => name.split(".")[1]);
    expect([report.ok, substituted.sort()]).toEqual([true, ["forecast", "model", "unread"]]);
    expect(report.synthetic.madeUp).toEqual(
      expect.arrayContaining(["absent", "analytics.forecast", "crm.INFORMATION_SCHEMA"]),
    );
    expect(report.synthetic.madeUp).not.toContain("present");
    expect(actionIn(report, "dear").rows).toBeGreaterThan(0);
    expect(await syntheticRows(shop.folder, "SELECT n FROM analytics.supplied")).toEqual([["8"]]);
  });

  test("writes no file for a name that would leave its folder", async () => {
    const shop = project({ odd: table("SELECT x FROM `raw./tmp/x`") });
    expect(await shop.run(synthetic)).toMatchObject({ ok: false, synthetic: { madeUp: [] } });
  });

  test("query reads made-up sources before any run, and labels them apart from its rows", () => {
    const { folder } = project({ spend: SPEND });
    const { stdout, stderr } = sqlxc(folder, [
      "query",
      "--synthetic",
      "--csv",
      "SELECT MIN(customer_id) AS id FROM raw.payments",
    ]);
    expect(stdout.split(/\s+/)).toEqual(["id", "1", ""]);
    expect(stderr).toContain("made-up rows");
  });
});

describe("sqlxc fixtures", () => {
  const write = (folder: string, rows?: number) =>
    writeInferredFixtures({ graph: compile(folder).graph, folder }, rows);

  test("writes a schema, then marked rows, and replaces neither", async () => {
    const shop = project({ spend: SPEND });
    const schema = "fixtures/raw/payments.schema.json";
    expect(await write(shop.folder)).toMatchObject([{ name: "raw.payments", status: "written", files: [schema] }]);
    const corrected = readFileSync(join(shop.folder, schema), "utf8").replace("INTEGER", "STRING");
    shop.write({ [schema]: corrected });

    expect(await write(shop.folder, 5)).toMatchObject([{ files: ["fixtures/raw/payments.synthetic.jsonl"], rows: 5 }]);
    expect(await write(shop.folder, 9)).toMatchObject([{ status: "kept" }]);
    expect(readFileSync(join(shop.folder, schema), "utf8")).toBe(corrected);
    await shop.run();
    expect(await shop.rows("SELECT MIN(customer_id) FROM analytics.spend")).toEqual([["customer-1"]]);

    shop.write({ "fixtures/raw/payments.csv": "customer_id,cents\nreal,5\n" });
    await shop.run();
    expect(await shop.rows("SELECT customer_id FROM analytics.spend")).toEqual([["real"]]);
  });

  test("its rows count as a sample, to which an incremental table adds no real ones", async () => {
    const shop = project({ log: 'config { type: "incremental" }\nSELECT id FROM raw.events' });
    await write(shop.folder, 3);
    expect(await shop.statuses()).toEqual({ log: "built" });
    shop.write({ "fixtures/raw/events.csv": "id\n70\n" });
    await expect(shop.run()).rejects.toThrow("holds rows of sample data");
    await shop.run({ fullRefresh: true });
    rmSync(join(shop.folder, "fixtures/raw/events.csv"));
    await expect(shop.run()).rejects.toThrow("holds real rows, to which this run would add made-up ones");
    expect(await shop.rows("SELECT id FROM analytics.log")).toEqual([["70"]]);
  });

  test("gives a wildcard's tables one schema, and keys other than those of a table that is read by name", async () => {
    const shop = project({
      all_days: table("SELECT id FROM `raw.log_*`", 'assertions: { uniqueKey: ["id"] }'),
      one_day: table("SELECT id FROM raw.log_20200101"),
    });
    const [wildcard] = await write(shop.folder, 20);
    expect(wildcard.files.map((file) => file.replace(/\d+/, "N").split("/").at(-1))).toEqual([
      "log_N.schema.json",
      ...Array(3).fill("log_N.synthetic.jsonl"),
    ]);
    const report = await shop.run();
    expect([report.ok, actionIn(report, "all_days").rows]).toEqual([true, 40]);
  });

  test("copies no value of the user's rows", async () => {
    const shop = project({
      sales: table("SELECT 1 AS n FROM raw.sales JOIN raw.shops USING (shop)"),
      "fixtures/raw/shops.csv": "shop\nconfidential\n",
    });
    await write(shop.folder, 5);
    expect(readFileSync(join(shop.folder, "fixtures/raw/sales.synthetic.jsonl"), "utf8")).not.toContain("confidential");
  });
});

test("ci gives both sides the same made-up rows, with the columns of either, and says which", async () => {
  const orders = (sql: string): string => table(sql, 'assertions: { uniqueKey: ["id"] }');
  const folder = branch(
    {
      orders: orders("SELECT id, cents FROM raw.orders WHERE old_flag IS NOT NULL OR TRUE"),
      other: table("SELECT x FROM raw.unread"),
    },
    { orders: orders("SELECT id, cents FROM raw.orders WHERE state != 'cancelled'") },
  );
  const { ok, madeUp, notes, tables } = await reportOf(folder);
  expect({ ok, madeUp }).toEqual({ ok: true, madeUp: ["raw.orders"] });
  expect(notes).toEqual([expect.stringContaining("the same made-up rows for raw.orders")]);
  expect(tables[0].rows).toMatchObject({ added: 0, changed: 0 });
  expect(tables[0].rows.removed).toBeGreaterThan(0);
});

test("a unit test's input may leave out the inferred columns of a declared table", async () => {
  const { folder } = project({
    orders: 'config { type: "declaration", schema: "raw" }',
    open: table('SELECT id FROM ${ref("orders")} WHERE closed_at IS NULL'),
    all_open: 'config { type: "test", dataset: "open" }\ninput "orders" { SELECT 4 AS id }\nSELECT 4 AS id',
  });
  expect(await runUnitTests(compile(folder), { projectFolder: folder })).toMatchObject([{ status: "passed" }]);
});
