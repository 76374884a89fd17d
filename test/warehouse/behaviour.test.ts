import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { exportTables } from "../../compiler/commands/export/index.js";
import { compile } from "../../compiler/index.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { actionIn } from "../support/project.js";

const table = (query, config = "") => `config { type: "table", ${config} }\n${query}`;
const incremental = (query, config = "") => `config { type: "incremental", ${config} }\n${query}`;
const POSITIVE = 'assertions: { rowConditions: ["n > 0"] }';
const AUDIT = "analytics_t_assertions_rowConditions";
const numbers = (shop) => shop.rows("SELECT n FROM analytics.t ORDER BY n").then((rows) => rows.flat().map(Number));

describe.each(ENGINES)("on %s", (engine) => {
  test("every type of action runs, in order", async () => {
    const shop = await projectOn(engine, {
      "data/orders.csv": "id,price,day\n1,2.50,2024-01-01\n2,4.25,2024-01-02\n",
      orders: 'config { type: "load", from: "data/orders.csv", fields: { price: "NUMERIC" } }',
      priced: 'config { type: "view", assertions: { uniqueKey: ["id"] } }\nSELECT id, price FROM ${ref("orders")}',
      history: incremental('SELECT * FROM ${ref("priced")}', 'uniqueKey: ["id"]'),
      total:
        'config { type: "operations", hasOutput: true }\nCREATE OR REPLACE TABLE ${self()} AS SELECT SUM(price) AS sum FROM ${ref("history")}',
      sound: 'config { type: "assertion" }\nSELECT * FROM ${ref("total")} WHERE sum <= 0',
    });
    const report = await shop.run();
    expect(report.actions.flatMap(({ diagnostics }) => diagnostics)).toEqual([]);
    expect(report.notices).toEqual([]);
    expect(actionIn(report, "history").rows).toBe(2);
    expect(await shop.rows("SELECT sum, (SELECT COUNT(*) FROM checks.sound) FROM analytics.total")).toEqual([
      ["6.75", "0"],
    ]);
  });

  test("values come back exact, over many pages", async () => {
    const shop = await projectOn(engine, {});
    const values =
      await shop.rows(`SELECT 9007199254740993, NUMERIC '0.000000001', BIGNUMERIC '1e-38', TIMESTAMP_MICROS(-1),
      DATETIME '0001-01-01 00:00:00.000001', TIME '23:59:59.5', CAST('-inf' AS FLOAT64), b'\\xff', JSON '{"a":[1]}', INTERVAL 3 DAY,
      [STRUCT(1 AS a, [DATE '2024-02-29'] AS b)], RANGE<DATE> '[2024-01-01, UNBOUNDED)', CAST(NULL AS BOOL), '{{projectId}}'`);
    expect(values).toEqual([
      [
        "9007199254740993",
        "0.000000001",
        `0.${"0".repeat(37)}1`,
        "1969-12-31T23:59:59.999999Z",
        "0001-01-01T00:00:00.000001",
        "23:59:59.500",
        "-Infinity",
        "/w==",
        '{"a":[1]}',
        "P3D",
        [{ a: "1", b: ["2024-02-29"] }],
        { start: "2024-01-01", end: null },
        null,
        "{{projectId}}",
      ],
    ]);
    expect(await shop.rows("SELECT n FROM UNNEST(GENERATE_ARRAY(1, 175)) n")).toHaveLength(175);
  });

  test("a load stores typed rows, and an export writes them out", async () => {
    const rows = [
      '{"id":9007199254740993,"at":"1969-12-31 23:59:59.999999","x":1.5,"tags":["é","=1"],"who":{"name":"a\\nb"},"blob":"/w=="}',
      '{"id":2,"at":null,"x":null,"tags":[],"who":null,"none":null}',
    ];
    const shop = await projectOn(engine, {
      "data/t.jsonl": rows.join("\n"),
      t: 'config { type: "load", from: "data/t.jsonl", fields: { at: "TIMESTAMP", blob: "BYTES", none: "DATE" }, bigquery: { partitionBy: "DATE(`at`)" } }',
    });
    expect(await shop.statuses()).toEqual({ t: "built" });
    const { graph } = await compile(shop.folder, shop.options);
    await shop.open((warehouse) => exportTables(graph, warehouse, { out: shop.folder, format: "csv" }));
    const lines = readFileSync(join(shop.folder, "t.csv"), "utf8").split("\n");
    expect(lines.toSorted()).toEqual([
      "",
      "2,,,[],,,",
      '9007199254740993,1969-12-31 23:59:59.999999,1.5,"[""é"",""=1""]","{""name"":""a\\nb""}",/w==,',
      "\uFEFFid,at,x,tags,who,blob,none",
    ]);
  });

  test("a failed audit keeps the old rows, blocks dependents, and leaves the failing rows to look at", async () => {
    const shop = await projectOn(engine, {
      t: table("SELECT 1 AS n", POSITIVE),
      after: table('SELECT * FROM ${ref("t")}'),
    });
    await shop.run();
    shop.write({ t: table("SELECT n FROM UNNEST([2, -3]) n", POSITIVE) });
    const report = await shop.run();
    expect(report.actions.map(({ status }) => status)).toEqual(["failed", "failed", "blocked"]);
    expect(actionIn(report, AUDIT).failingRows).toEqual({
      count: 1,
      first: [{ failing_row_condition: "n > 0", n: "-3" }],
    });
    expect(await numbers(shop)).toEqual([1]);
    expect(await shop.rows(`SELECT n FROM checks.${AUDIT}`)).toEqual([["-3"]]);

    shop.write({ t: table("SELECT 4 AS n", POSITIVE) });
    expect((await shop.run()).ok).toBe(true);
    expect([await numbers(shop), await shop.rows(`SELECT n FROM checks.${AUDIT}`)]).toEqual([[4], []]);
  });

  test("pre- and post-operations share the build's variables, and a failed audit undoes them", async () => {
    const adding = (n) =>
      incremental(
        `pre_operations { DECLARE added DEFAULT ${n}; \${when(incremental(), \`DELETE FROM \${self()} WHERE n < 15\`)} }
      SELECT added AS n
      post_operations { UPDATE \${self()} SET n = n * 10 WHERE n = added }`,
        POSITIVE,
      );
    const shop = await projectOn(engine, { t: adding(1) });
    await shop.run();
    shop.write({ t: adding(-1) });
    expect([(await shop.statuses()).t, await numbers(shop)]).toEqual(["failed", [10]]);
    shop.write({ t: adding(2) });
    expect([(await shop.statuses()).t, await numbers(shop)]).toEqual(["built", [20]]);
  });

  test("with no audit, a script that fails halfway still changes nothing", async () => {
    const shop = await projectOn(engine, { t: incremental("SELECT 1 AS n") });
    await shop.run();
    shop.write({
      t: incremental("pre_operations { DELETE FROM ${self()} WHERE TRUE }\nSELECT DIV(1, n) AS n FROM UNNEST([0]) n"),
    });
    expect([(await shop.statuses()).t, await numbers(shop)]).toEqual(["failed", [1]]);
  });

  test("keys merge, NULL included, columns are added, and duplicate keys change nothing", async () => {
    const keyed = (rows) =>
      incremental(`SELECT * FROM UNNEST([${rows}])`, 'uniqueKey: ["id"], onSchemaChange: "EXTEND"');
    const shop = await projectOn(engine, { t: keyed("STRUCT(1 AS id, 1 AS n), (NULL, 2)") });
    await shop.run();
    shop.write({ t: keyed("STRUCT(2 AS id, 3 AS n, 'x' AS more), (NULL, 4, 'y')") });
    await shop.run();
    expect(await shop.rows("SELECT n, more FROM analytics.t ORDER BY n")).toEqual([
      ["1", null],
      ["3", "x"],
      ["4", "y"],
    ]);
    shop.write({ t: keyed("STRUCT(5 AS id, 5 AS n, 'x' AS more), (5, 6, 'y')") });
    expect([(await shop.statuses()).t, await numbers(shop)]).toEqual(["failed", [1, 3, 4]]);
  });

  test("our own checks work on a table that requires a partition filter", async () => {
    const config = `uniqueKey: ["n"], assertions: { uniqueKey: ["n"], nonNull: ["n"] }, bigquery: { partitionBy: "DATE(made)", requirePartitionFilter: true }`;
    const adding = (n) => ({ t: incremental(`SELECT ${n} AS n, TIMESTAMP '2024-01-01' AS made`, config) });
    const shop = await projectOn(engine, adding(1));
    expect((await shop.run()).ok).toBe(true);
    shop.write(adding(2));
    expect((await shop.run({ publishFirst: true })).ok).toBe(true);
    expect(await shop.rows("SELECT COUNT(*) FROM analytics.t WHERE made > '2000-01-01'")).toEqual([["2"]]);
  });

  test("a table may become a view and back, and change its partitioning, but incremental rows are not dropped unasked", async () => {
    const query = (n) => `SELECT ${n} AS n, DATE '2024-01-01' AS day`;
    const shop = await projectOn(engine, {});
    const forms = [
      'type: "table"',
      'type: "view"',
      'type: "table", bigquery: { partitionBy: "day" }',
      'type: "table", bigquery: { partitionBy: "day", clusterBy: ["n"] }',
      'type: "incremental"',
    ];
    for (const [n, form] of forms.entries()) {
      shop.write({ t: `config { ${form} }\n${query(n)}` });
      await shop.run({ fullRefresh: true });
      expect(await numbers(shop)).toEqual([n]);
    }
    shop.write({ t: `config { type: "view" }\n${query(9)}` });
    expect(actionIn(await shop.run(), "t").diagnostics[0].code).toBe("would-lose-rows");
    expect(await numbers(shop)).toEqual([4]);
  });

  test.each(["", POSITIVE])(
    "an increment of no rows, or a new description, rebuilds no dependent (%s)",
    async (config) => {
      const query = "SELECT n FROM UNNEST([1]) n ${when(incremental(), `WHERE n > (SELECT MAX(n) FROM ${self()})`)}";
      const shop = await projectOn(engine, {
        t: incremental(query, config),
        after: table('SELECT n FROM ${ref("t")}'),
      });
      await shop.run();
      expect((await shop.statuses()).after).toBe("unchanged");
      shop.write({ t: incremental(query, `description: "New.", ${config}`) });
      expect(await shop.statuses()).toMatchObject({ t: "built", after: "unchanged" });
      expect(await shop.statuses()).toMatchObject({ t: "unchanged", after: "unchanged" });
    },
  );

  test("a late row rebuilds only its day, through an audit", async () => {
    const config = `${POSITIVE}, bigquery: { partitionBy: "day" }, partitionInputs: { raw: "day" }`;
    const shop = await projectOn(engine, {
      raw: 'config { type: "source", fields: { day: "DATE" }, bigquery: { partitionBy: "day" } }',
      t: table('SELECT day, COUNT(*) AS n FROM ${ref("raw")} GROUP BY day', config),
    });
    await shop.run();
    await shop.rows("INSERT analytics.raw VALUES ('2024-01-01'), ('2024-01-02')");
    await shop.run();
    await shop.rows("INSERT analytics.raw VALUES ('2024-01-02')");
    expect(actionIn(await shop.run(), "t").partitions).toEqual(["2024-01-02"]);
    expect([await numbers(shop), (await shop.statuses()).t]).toEqual([[1, 2], "unchanged"]);
  });

  test("an error points at the line of the .sqlx file", async () => {
    const shop = await projectOn(engine, {
      t: table("pre_operations { DECLARE x INT64 }\nSELECT 1 AS n,\n  nothing_here AS m", POSITIVE),
    });
    const [{ place }] = actionIn(await shop.run(), "t").diagnostics;
    expect(place).toMatchObject({ file: "definitions/t.sqlx", line: 4, column: 3 });
  });
});
