import { describe, expect, test } from "@jest/globals";
import { sqlFromText } from "../../compiler/base/sql.js";
import { namesColumn } from "../../compiler/lower/named-columns.js";
import { sqlxc } from "../support/command.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { planned, wordsOf } from "../support/plan.js";
import { actionIn, project } from "../support/project.js";

const log = (config, query) => `config { type: "incremental", uniqueKey: ["id"], ${config} }\n${query}`;
const table = (query) => `config { type: "table" }\n${query}`;

describe.each(ENGINES)("on %s", (engine) => {
  /** Builds `log` from the first files, and then plans and runs the second. */
  async function change(first, second, meanwhile?) {
    const shop = await projectOn(engine, first);
    expect((await shop.run()).ok).toBe(true);
    await meanwhile?.(shop);
    shop.write(second);
    const plan = actionIn(await planned(shop), "log");
    const run = actionIn(await shop.run(), "log");
    const rows = await shop.rows("SELECT TO_JSON_STRING(t) FROM analytics.log AS t ORDER BY id");
    return { shop, plan, run, said: wordsOf(run.diagnostics), rows: rows.map(([row]) => JSON.parse(row)) };
  }

  test("a column that the SQL names is added, and one that comes through * is left out and named", async () => {
    const { plan, said, rows } = await change(
      { people: table("SELECT 1 AS id"), log: log("", 'SELECT * FROM ${ref("people")}') },
      {
        people: table("SELECT 2 AS id, 'x' AS passport"),
        log: log("", 'SELECT *, 5 AS score FROM ${ref("people")} WHERE passport IS NOT NULL'),
      },
    );
    expect(rows).toEqual([
      { id: 1, score: null },
      { id: 2, score: 5 },
    ]);
    expect(plan.columnChanges).toEqual([{ name: "score", after: "INT64" }]);
    for (const words of [said, wordsOf(plan.warnings)])
      expect(words).toMatch(/gains the column score.*column passport/s);
  });

  test.each([
    ['onSchemaChange: "IGNORE"', '"IGNORE"'],
    ['columns: { id: { bigqueryPolicyTags: ["projects/p/locations/eu/taxonomies/1/policyTags/2"] } }', "policy tags"],
  ])("with %s a new column is left out and named", async (config, cause) => {
    const { said, rows } = await change(
      { log: log(config, "SELECT 1 AS id") },
      { log: log(config, "SELECT 2 AS id, 'x' AS email") },
    );
    expect(rows).toEqual([{ id: 1 }, { id: 2 }]);
    expect(said).toMatch(new RegExp(`column email, as .*${cause}`));
  });

  test("a renamed field is refused, in the plan too, and never stored under its old name", async () => {
    const { shop, run, said, rows } = await change(
      { log: log('onSchemaChange: "FAIL"', "SELECT 1 AS id, [STRUCT(3 AS width)] AS boxes") },
      { log: log('onSchemaChange: "FAIL"', "SELECT 2 AS id, [STRUCT(9 AS weight)] AS boxes") },
    );
    expect([run.status, rows]).toEqual(["failed", [{ id: 1, boxes: [{ width: 3 }] }]]);
    expect(said).toContain("adds boxes.weight and drops boxes.width");
    expect((await planned(shop)).diagnostics).toEqual(run.diagnostics);
  });

  test("fields in another order or case keep their values, and an ignored one is left out", async () => {
    const { said, rows } = await change(
      { log: log('onSchemaChange: "IGNORE"', "SELECT 1 AS id, STRUCT(1 AS w, 2 AS h) AS size") },
      { log: log('onSchemaChange: "IGNORE"', "SELECT 2 AS id, STRUCT(20 AS H, 0 AS d, 10 AS w) AS size") },
    );
    expect(rows[1]).toEqual({ id: 2, size: { w: 10, h: 20 } });
    expect(said).toContain("column size.d");
  });

  test("EXTEND adds a field deep within an array, and keeps the partitioning and a NULL struct", async () => {
    const config = 'onSchemaChange: "EXTEND", bigquery: { partitionBy: "day" }, assertions: { nonNull: ["id"] }';
    const row = (id, box) =>
      `SELECT ${id} AS id, DATE '2025-01-01' AS day, IF(${id} = 1, NULL, STRUCT(${box})) AS s, [STRUCT(STRUCT(${box}) AS box)] AS items`;
    const { shop, rows } = await change(
      { log: log(config, row(1, "1 AS w")) },
      { log: log(config, row(2, "'a' AS `order`, 2 AS w")) },
    );
    expect(rows.map(({ s, items }) => [s, items])).toEqual([
      [null, [{ box: { w: 1, order: null } }]],
      [{ w: 2, order: "a" }, [{ box: { w: 2, order: "a" } }]],
    ]);
    const shape = await shop.open((warehouse) => warehouse.describeSchema({ dataset: "analytics", name: "log" }));
    expect(shape.partitioning).toEqual({ column: "day", unit: "DAY" });
  });

  test("SYNCHRONIZE names the columns and fields that it drops", async () => {
    const { plan, said, rows } = await change(
      { log: log('onSchemaChange: "SYNCHRONIZE"', "SELECT 1 AS id, 7 AS fee, STRUCT(1 AS a, 2 AS b) AS s") },
      { log: log('onSchemaChange: "SYNCHRONIZE"', "SELECT 2 AS id, STRUCT(4 AS b) AS s") },
    );
    expect(rows).toEqual([
      { id: 1, s: { b: 2 } },
      { id: 2, s: { b: 4 } },
    ]);
    for (const words of [said, wordsOf(plan.warnings)]) expect(words).toContain("loses the columns s.a, fee");
  });

  test("a renamed column fails with a way forward that works", async () => {
    const { shop, said } = await change(
      { log: log("", "SELECT 1 AS id, 10 AS qty") },
      { log: log("", "SELECT 2 AS id, 20 AS quantity") },
    );
    shop.write({ log: log(/columns: [^.]+/.exec(said)[0], "SELECT 2 AS id, 20 AS quantity") });
    await shop.run();
    expect(await shop.rows("SELECT quantity FROM analytics.log ORDER BY id")).toEqual([["10"], ["20"]]);
  });

  test("stored rows are said to come from older SQL until the table is rebuilt", async () => {
    const { shop, plan, said } = await change(
      { log: log("", "SELECT 1 AS id, 1 AS v") },
      { log: log("", "SELECT 2 AS id, 100 AS v") },
    );
    const isSaid = async () => wordsOf(actionIn(await planned(shop), "log").warnings).includes("older SQL");
    for (const words of [said, wordsOf(plan.warnings)]) expect(words).toContain("older SQL");
    expect(await isSaid()).toBe(true);
    await shop.run({ fullRefresh: true });
    expect(await isSaid()).toBe(false);
  });

  test("a repeated key is named, unless failing rows are private", async () => {
    const shop = await projectOn(engine, { log: log("", "SELECT id FROM UNNEST([1, 4242, 4242]) AS id") });
    const says = async (options) => wordsOf(actionIn(await shop.run(options), "log").diagnostics);
    expect(await says({})).toContain("(id), such as (4242)");
    expect((await says({ showFailingRows: false })).includes("4242")).toBe(engine === "local");
  });

  if (engine !== "stand-in") return;
  test("adding a field keeps the table's policy tags", async () => {
    const tag = "projects/p/locations/eu/taxonomies/1/policyTags/2";
    const config = `onSchemaChange: "EXTEND", columns: { email: { bigqueryPolicyTags: ["${tag}"] } }`;
    const { shop, rows } = await change(
      { log: log(config, "SELECT 1 AS id, 'a' AS email, STRUCT(1 AS w) AS s") },
      { log: log(config, "SELECT 2 AS id, 'b' AS email, STRUCT(2 AS w, 3 AS h) AS s") },
    );
    expect(rows.map(({ s }) => s.h)).toEqual([null, 3]);
    const { schema } = shop.standIn.catalog.resource({ project: "shop", dataset: "analytics", name: "log" });
    expect(schema.fields[1].policyTags).toEqual({ names: [tag] });
  });

  test("row access policies that the config does not show keep a new column out", async () => {
    const { said, rows } = await change(
      { log: log("", "SELECT 1 AS id") },
      { log: log("", "SELECT 2 AS id, 'x' AS email") },
      ({ standIn }) =>
        standIn.catalog.get({ project: "shop", dataset: "analytics", name: "log" }).rowPolicies.push({ name: "eu" }),
    );
    expect([rows, said]).toEqual([[{ id: 1 }, { id: 2 }], expect.stringContaining("row access policies")]);
  });
});

test("a wider stored type takes the value, and any other change of type is explained", async () => {
  const shop = project({ log: log("", "SELECT 1 AS id, STRUCT(1.5 AS n) AS s") });
  await shop.run();
  shop.write({ log: log("", "SELECT 2 AS id, STRUCT(2 AS n) AS s") });
  expect((await shop.run()).ok).toBe(true);
  shop.write({ log: log("", "SELECT 3 AS id, STRUCT('3' AS n) AS s") });
  expect(wordsOf(actionIn(await shop.run(), "log").diagnostics)).toContain("s.n is FLOAT64 in analytics.log");
});

test("a query may read a table that its pre-operation makes", async () => {
  const query = (columns) =>
    `pre_operations { CREATE OR REPLACE TABLE analytics.today AS SELECT ${columns} }\nSELECT id${columns.includes("v") ? ", v" : ""} FROM analytics.today`;
  const shop = project({ log: log("", query("1 AS id")) });
  await shop.run();
  shop.write({ log: log("", query("2 AS id, 5 AS v")) });
  await shop.run();
  expect(await shop.rows("SELECT v FROM analytics.log ORDER BY id")).toEqual([[null], ["5"]]);
});

test("a keyless table does not double when a struct in an array gains a field", async () => {
  const keyless = (fields) => `config { type: "incremental" }\nSELECT 1 AS id, [STRUCT(${fields})] AS items`;
  const shop = project({ log: keyless("1 AS a") });
  await shop.run();
  shop.write({ log: keyless("2 AS b, 1 AS a") });
  await shop.run();
  await shop.run({ force: true });
  expect(await shop.rows("SELECT COUNT(*) FROM analytics.log")).toEqual([["1"]]);
});

test("check foresees what a second run, and what the local table, would refuse", async () => {
  const shop = project({ log: log("", 'SELECT 1 AS id, STRUCT(1 AS ${when(incremental(), "b", "a")}) AS s') });
  expect(sqlxc(shop.folder, ["check"])).toMatchObject({ status: 1, output: expect.stringContaining("drops s.a") });
  shop.write({ log: log("", "SELECT 1 AS id, 1 AS v") });
  await shop.run();
  shop.write({
    log: log("", "SELECT 1 AS id, 1 AS v, 2 AS seen ${when(incremental(), `FROM ${self()} WHERE seen > 1`)}"),
  });
  expect(sqlxc(shop.folder, ["check"])).toMatchObject({
    status: 1,
    output: expect.stringContaining("as it is stored"),
  });
  expect(wordsOf(actionIn(await shop.run(), "log").diagnostics)).toContain("as it is stored");
});

test.each([
  ["WITH a AS (SELECT t.x FROM d.t) SELECT * FROM a", true],
  ["SELECT b.* FROM (SELECT 1 AS x) AS a, d.t AS b", false],
  ["SELECT * FROM d.t WHERE id IN (SELECT x FROM d.u)", false],
  ["SELECT * FROM d.t UNION ALL SELECT 1 AS x", false],
  ["SELECT * REPLACE (1 AS X) FROM d.t", true],
  ["SELECT * FROM UNNEST([STRUCT(1 AS x)])", true],
  ["FROM d.t |> EXTEND 1 AS x |> WHERE TRUE", true],
  ["SELECT * FROM d.t PIVOT (SUM(n) FOR k IN ('x'))", true],
])("whether %s names x", (query, isNamed) => {
  expect(namesColumn({ preOperations: [], query: sqlFromText(query), postOperations: [] })(["x"])).toBe(isNamed);
});

test("a unit test's second run matches fields by name too", () => {
  const shop = project({
    log: log("", 'SELECT 2 AS id, STRUCT(${when(incremental(), "20 AS h, 10 AS w", "10 AS w, 20 AS h")}) AS size'),
    second: `config { type: "test", dataset: "log" }
input "log" { SELECT 2 AS id, STRUCT(1 AS w, 2 AS h) AS size }
SELECT 2 AS id, STRUCT(10 AS w, 20 AS h) AS size`,
  });
  expect(sqlxc(shop.folder, ["test"])).toMatchObject({ status: 0, output: expect.stringContaining("1 of 1") });
});
