import { cpSync, existsSync } from "node:fs";
import { afterEach, describe, expect, jest, test } from "@jest/globals";
import { DuckDBInstance } from "@duckdb/node-api";
import fc from "fast-check";
import { compileProject } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { runPlan } from "../../compiler/run/index.js";
import { planRun } from "../../compiler/run/plan.js";
import { actionIn } from "../support/project.js";
import { ENGINES, projectOn } from "../support/engines.js";

const DAY_MS = 86_400_000;
const SOURCE = 'config { type: "declaration" }';
const FROM_SOURCE = 'SELECT * FROM ${ref("source")}';
const action = (type, query, config = "") => `config { type: "${type}", ${config} }\n${query}`;
const codeOf = (work) => work.then(String, ({ diagnostics }) => diagnostics[0].code);
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

afterEach(() => jest.restoreAllMocks());

/** The DuckDB tables that hold rows for a rollback, and how many each has. */
async function keptRows({ folder }) {
  const instance = await DuckDBInstance.create(`${folder}/.sqlxc/warehouse.duckdb`, { access_mode: "READ_ONLY" });
  const connection = await instance.connect();
  const query = "SELECT table_name, estimated_size FROM duckdb_tables() WHERE table_name LIKE '%$previous'";
  const rows = (await connection.runAndReadAll(query)).getRows();
  connection.closeSync();
  instance.closeSync();
  return Object.fromEntries(rows.map(([name, size]) => [name, Number(size)]));
}

const KINDS = {
  replaced: action("table", FROM_SOURCE),
  appended: action("incremental", FROM_SOURCE),
  merged: action("incremental", FROM_SOURCE, 'uniqueKey: ["id"], assertions: { nonNull: ["id"] }'),
  // It removes stored rows, and then some of those that it has just added.
  pruned: `${action("incremental", FROM_SOURCE)}
    pre_operations { \${when(incremental(), \`DELETE \${self()} WHERE id < 2\`)} }
    post_operations { DELETE \${self()} WHERE x > 1 }`,
  shadowed: action("incremental", 'SELECT id, x AS rowid FROM ${ref("source")}', 'uniqueKey: ["id"]'),
  daily: action("table", FROM_SOURCE, 'bigquery: { partitionBy: "day" }, partitionInputs: { source: "day" }'),
  versions: action("snapshot", FROM_SOURCE, 'uniqueKey: ["id"], checkColumns: ["x"]'),
};

const sourceRows = fc.uniqueArray(fc.tuple(fc.nat(5), fc.constantFrom("0.0", "-0.0", "1.5", "2.5", "NULL")), {
  selector: ([id]) => id,
  minLength: 1,
});

describe.each(ENGINES)("on %s", (engine) => {
  test("a rollback after any one publishing restores the exact rows, and the next run makes the same ones again", async () => {
    const names = Object.keys(KINDS);
    const shop = await projectOn(engine, { source: SOURCE, ...KINDS });
    await shop.rows("CREATE SCHEMA IF NOT EXISTS analytics");
    const everyRow = names.map((name) => `SELECT '${name}', FORMAT('%T', t) FROM analytics.${name} AS t`);
    const contents = async () => sorted(await shop.rows(everyRow.join(" UNION ALL ")));
    const timeless = (rows) => rows.filter((row) => !row.includes("versions"));
    const fill = (rows) =>
      shop.rows(`CREATE OR REPLACE TABLE analytics.source AS SELECT *, DATE '2024-01-01' + MOD(id, 3) AS day
        FROM UNNEST(ARRAY<STRUCT<id INT64, x FLOAT64>>[${rows.map((row) => `(${row})`)}])`);
    await fill([[0, "1.5"]]);
    await shop.run();
    for (const [round, rows] of fc.sample(sourceRows, engine === "local" ? 4 : 1).entries()) {
      const before = await contents();
      await fill(rows);
      const { ok, actions } = await shop.run();
      const after = await contents();
      for (const { name, status } of actions) if (status === "built") await shop.rollBack(name);
      expect({ round, ok, rows: await contents() }).toEqual({ round, ok: true, rows: before });
      await shop.run();
      expect(timeless(await contents())).toEqual(timeless(after));
    }
  });

  test("it names what is stale, and once the SQL is reverted only that is built", async () => {
    const good = action("table", "SELECT 1 AS n");
    const shop = await projectOn(engine, {
      t: good,
      total: action("table", 'SELECT SUM(n) AS n FROM ${ref("t")}'),
      ledger: action("incremental", 'SELECT n FROM ${ref("t")}', 'uniqueKey: ["n"]'),
      spared: action("table", 'SELECT n FROM ${ref("t")}'),
    });
    await shop.run();
    shop.write({ t: action("table", "SELECT 100 AS n, 'new' AS note") });
    await shop.run({ actions: ["t", "total", "ledger"] });
    expect(await shop.rollBack("t")).toMatchObject({
      stale: expect.arrayContaining([
        { name: "analytics.ledger", keepsRows: true },
        { name: "analytics.total", keepsRows: false },
      ]),
      diagnostics: [{ message: expect.stringContaining("still has the SQL") }],
    });
    expect(await shop.rows("FROM analytics.t")).toEqual([["1"]]);
    expect(await codeOf(shop.rollBack("t"))).toBe("cannot-roll-back");
    shop.write({ t: good });
    expect((await shop.rollBack("ledger")).nextRun).toEqual([{ name: "analytics.ledger", outlook: "skip" }]);
    expect(await shop.statuses()).toEqual({ t: "unchanged", total: "built", ledger: "unchanged", spared: "unchanged" });
  });

  test("a run that selects only a dependent reads the restored rows, whether a file or the SQL was wrong", async () => {
    const load = 'config { type: "load", from: "sales.csv" }';
    const scaled = (factor) => action("table", `SELECT n * ${factor} AS n FROM \${ref("sales")}`);
    const total = action("table", 'SELECT SUM(n) AS n FROM ${ref("t")}');
    const shop = await projectOn(engine, { "sales.csv": "n\n1\n", sales: load, t: scaled(1), total });
    const onlyTotal = async () => [
      await shop.statuses({ actions: ["total"] }),
      await shop.rows("FROM analytics.total"),
    ];
    await shop.run();
    shop.write({ "sales.csv": "n\n-50\n" });
    await shop.run();
    expect((await shop.rollBack("t")).diagnostics).toMatchObject([{ message: expect.stringContaining("data files") }]);
    expect(await onlyTotal()).toEqual([{ total: "built" }, [["1"]]]);

    shop.write({ "sales.csv": "n\n2\n", t: scaled(100) });
    await shop.run();
    await shop.rollBack("t");
    shop.write({ "sales.csv": "n\n3\n" });
    expect(await onlyTotal()).toEqual([{ total: "built" }, [["1"]]]);
    expect((await shop.run({ actions: ["total"] })).notices).toEqual([expect.stringContaining("t was rolled back")]);

    shop.write({ t: scaled(1) });
    await shop.run({ actions: ["sales", "t"] });
    expect((await shop.run({ actions: ["total"] })).notices).toEqual([]);
    expect(await shop.rows("FROM analytics.total")).toEqual([["3"]]);
  });

  test("it names the range of a restatement, and warns only if that came from new SQL", async () => {
    const daily = (n) =>
      action(
        "incremental",
        `SELECT DATE '2024-01-02' AS day, ${n} AS n`,
        'uniqueKey: ["day"], bigquery: { partitionBy: "day" }',
      );
    const range = { from: "2024-01-01", to: "2024-01-31" };
    const shop = await projectOn(engine, { t: daily(1) });
    const restateAndUndo = () => shop.run({ actions: ["t"], ...range }).then(() => shop.rollBack("t"));
    await shop.run();
    expect(await restateAndUndo()).toMatchObject({ range, diagnostics: [] });
    shop.write({ t: daily(100) });
    expect((await restateAndUndo()).diagnostics).toMatchObject([{ message: expect.stringContaining("that restated") }]);
    const logged = "SELECT DISTINCT range_from, range_to FROM analytics.sqlxc_history WHERE command = 'rollback'";
    expect(await shop.rows(logged)).toEqual([[range.from, range.to]]);
    await shop.run();
    expect((await shop.rollBack("t")).range).toBeUndefined();
  });

  test("it refuses a first publishing, one that others have written after, and one over a week old", async () => {
    const shop = await projectOn(engine, { t: action("table", "SELECT 1 AS n") });
    await shop.run();
    expect(await codeOf(shop.rollBack("t"))).toBe("cannot-roll-back");
    await shop.run({ force: true });
    const now = Date.now;
    jest.spyOn(Date, "now").mockImplementation(() => now() + 7.01 * DAY_MS);
    await expect(shop.rollBack("t")).rejects.toThrow(/kept for only 7 days/);
    jest.restoreAllMocks();
    if (engine === "local") expect(await keptRows(shop)).toEqual({});
    await shop.run({ force: true });
    await shop.rows("UPDATE analytics.t SET n = 2 WHERE TRUE");
    expect([await codeOf(shop.rollBack("t")), await shop.rows("FROM analytics.t")]).toEqual(["written-since", [["2"]]]);
    if (engine === "local") expect(await keptRows(shop)).toEqual({});
  });

  test("it undoes a change of type or of partitioning, and looks past new descriptions", async () => {
    const query = (n) => `SELECT ${n} AS n, DATE '2024-01-01' AS day`;
    const forms = [["table"], ["view"], ["view"], ["table"], ["table", 'bigquery: { partitionBy: "day" },']];
    const shop = await projectOn(engine, {});
    for (const [n, [type, config = ""]] of forms.entries()) {
      shop.write({ t: action(type, query(n), config) });
      await shop.run();
      if (n === 0) continue;
      shop.write({ t: action(type, query(n), `${config} description: "Numbers"`) });
      await shop.run();
      await shop.rollBack("t");
      expect(await shop.rows("SELECT n FROM analytics.t")).toEqual([[String(n - 1)]]);
      await shop.run();
    }
  });

  test("it takes the error table along, and leaves a table protected", async () => {
    const config =
      'errors: { tolerance: "100%" }, rules: [{ name: "Odd", when: "MOD(n, 2) = 1", reason: "Test", owner: "Sales", setAside: true }],';
    const shop = await projectOn(engine, { t: action("incremental", "SELECT n FROM UNNEST([1, 2]) AS n", config) });
    await shop.run();
    shop.write({ t: action("incremental", "SELECT n FROM UNNEST([3, 4]) AS n", `${config} protected: true`) });
    await shop.run();
    await shop.rollBack("t");
    expect(await shop.rows("SELECT t.n, e.n FROM analytics.t, analytics.t_errors AS e")).toEqual([["2", "1"]]);
    const provenance = await shop.open((warehouse) => warehouse.recall({ dataset: "analytics", name: "t" }));
    expect(provenance).toMatchObject({ incremental: true, protected: true });
  });

  test("it undoes all the batches of a backfill", async () => {
    const job = (n) =>
      action(
        "table",
        `SELECT day, ${n} AS n FROM \${ref("source")}`,
        'bigquery: { partitionBy: "day" }, partitionInputs: { source: "day" }',
      );
    const shop = await projectOn(engine, { source: SOURCE, t: job(1) });
    await shop.rows(`CREATE SCHEMA IF NOT EXISTS analytics;
      CREATE TABLE analytics.source AS SELECT day FROM UNNEST(GENERATE_DATE_ARRAY('2024-01-01', '2024-02-03')) AS day`);
    await shop.run();
    shop.write({ t: job(2) });
    expect(actionIn(await shop.run(), "t").partitions).toHaveLength(34);
    await shop.rollBack("t");
    expect(await shop.rows("SELECT n, COUNT(DISTINCT day), COUNT(*) FROM analytics.t GROUP BY n")).toEqual([
      ["1", "34", "34"],
    ]);
  });
});

describe("locally, a table that was rolled back", () => {
  const copyOf = (name, type = "table") => action(type, `SELECT * FROM \${ref("${name}")}`);

  test("is not built for the sake of its error table, nor of a new name", async () => {
    const load = (more = "") =>
      `config { type: "load", from: "sales.csv", fields: { n: "INT64" }, errors: { tolerance: "100%" }, ${more} }`;
    const shop = await projectOn("local", { "sales.csv": "n\n1\n", sales: load(), reader: copyOf("sales_errors") });
    await shop.run();
    shop.write({ "sales.csv": "n\n-50\nx\n" });
    await shop.run();
    await shop.rollBack("sales");
    expect(await shop.statuses({ actions: ["reader"] })).toEqual({ reader: "built" });
    shop.write({ sales: load('name: "sold", renamedFrom: "sales"'), reader: copyOf("sold") });
    await shop.run({ actions: ["reader"] });
    expect(await shop.rows("SELECT n FROM analytics.reader")).toEqual([["1"]]);
  });

  test("does not have its restored rows appended again by an ancestor of the selection", async () => {
    const files = { sales: 'config { type: "load", from: "sales.csv" }', log: copyOf("sales", "incremental") };
    const shop = await projectOn("local", { "sales.csv": "n\n1\n", ...files, reader: copyOf("log") });
    await shop.run();
    shop.write({ "sales.csv": "n\n-50\n" });
    await shop.run();
    await shop.rollBack("sales");
    expect(await shop.statuses({ actions: ["reader"] })).toEqual({ reader: "unchanged" });
  });

  test("to its sample passes that on, but never to where there are real rows", async () => {
    const load = (folder) => `config { type: "load", from: "${folder}/sales.csv", sample: ${folder === "toy"} }`;
    const shop = await projectOn("local", {
      "toy/sales.csv": "n\n1\n",
      "real/sales.csv": "n\n70\n",
      sales: load("toy"),
      t: copyOf("sales"),
      copy: copyOf("t"),
      log: copyOf("t", "incremental"),
      both: action("table", 'SELECT n FROM ${ref("t")} UNION ALL SELECT n FROM ${ref("sales")}'),
    });
    await shop.run();
    shop.write({ sales: load("real") });
    await shop.run({ fullRefresh: true });
    await shop.rollBack("t");
    for (const name of ["log", "both"]) expect(await codeOf(shop.run({ actions: [name] }))).toBe("sample-data");
    await shop.run({ actions: ["copy"] });
    const provenance = await shop.open((warehouse) => warehouse.recall({ dataset: "analytics", name: "copy" }));
    expect([await shop.rows("FROM analytics.copy"), provenance.sample]).toEqual([[["1"]], true]);
    expect((await shop.run()).ok).toBe(true);
    expect(await shop.rows("FROM analytics.copy")).toEqual([["70"]]);
  });
});

test("locally, what a killed run had published can be rolled back", async () => {
  const files = (n) => ({
    replaced: action("table", `SELECT 1 AS id, ${n} AS n`),
    merged: action("incremental", `SELECT id, ${n} AS n FROM UNNEST([1, ${n} * 10]) AS id`, 'uniqueKey: ["id"]'),
  });
  const [shop, killed] = [await projectOn("local", files(1)), await projectOn("local", files(2))];
  await shop.run();
  shop.write(files(2));
  await shop.open(async (warehouse) => {
    const { graph } = compileProject(diskFiles(shop.folder));
    await runPlan(await planRun(graph, warehouse, { projectFolder: shop.folder }), warehouse, {});
    // A kill would leave just this: the changes in the log, and not yet in the file.
    cpSync(`${shop.folder}/.sqlxc`, `${killed.folder}/.sqlxc`, { recursive: true });
  });
  expect(existsSync(`${killed.folder}/.sqlxc/warehouse.duckdb.wal`)).toBe(true);
  for (const name of ["replaced", "merged"]) await killed.rollBack(name);
  const rows = await killed.rows("FROM analytics.replaced |> UNION ALL (FROM analytics.merged) |> ORDER BY id");
  expect(rows.map(String)).toEqual(["1,1", "1,1", "10,1"]);
});

test("locally only the rows that were replaced are kept, and the others are found though their gaps have closed", async () => {
  const numbers = (from, to, x) => `SELECT id, ${x} AS x FROM UNNEST(GENERATE_ARRAY(${from}, ${to})) AS id`;
  const merging = (query) => action("incremental", query, 'uniqueKey: ["id"]');
  const shop = await projectOn("local", { t: merging(numbers(1, 300_000, 0)) });
  const summary = () => shop.rows("SELECT COUNT(*), SUM(id), SUM(x) FROM analytics.t");
  await shop.run();
  shop.write({ t: merging(numbers(300_001, 300_005, 1)) });
  await shop.run();
  expect(await keptRows(shop)).toEqual({});
  const before = await summary();
  shop.write({ t: merging(`${numbers(50_001, 200_000, 2)} UNION ALL SELECT 0, 2`) });
  await shop.run();
  expect(await keptRows(shop)).toEqual({ t$previous: 150_000 });
  await shop.rollBack("t");
  expect([await summary(), await keptRows(shop)]).toEqual([before, {}]);
});
