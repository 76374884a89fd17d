import { describe, expect, test } from "@jest/globals";
import { ENGINES, projectOn } from "../../support/engines.js";
import { actionIn } from "../../support/project.js";
import { migrate, required, source, sqlx } from "./support.js";

const TOTAL = sqlx({ type: "table" }, "SELECT SUM(a) AS total FROM ${ref('t')}");

const problemsIn = (report, name) => actionIn(report, name).diagnostics.map(({ message }) => message);

describe.each(ENGINES)("on %s", (engine) => {
  test("a run creates a missing source, and never empties it", async () => {
    const shop = await projectOn(engine, { t: source({ a: "INT64" }), total: TOTAL });
    expect(await shop.statuses()).toEqual({ t: "built", total: "built" });
    await shop.rows("INSERT INTO analytics.t VALUES (1), (2)");
    expect(await shop.statuses({ fullRefresh: true })).toEqual({ t: "unchanged", total: "built" });
    expect(await shop.statuses()).toEqual({ t: "unchanged", total: "unchanged" });
    shop.write({ t: sqlx({ type: "table" }, "SELECT 0 AS a") });
    expect(problemsIn(await shop.run(), "t")).toEqual([expect.stringContaining("may lose rows")]);
    expect(await shop.rows("SELECT SUM(a) = 3 FROM analytics.t")).toEqual([[true]]);
  });

  test("a source that lacks a declared column stops its readers, and one with a column more only warns", async () => {
    const shop = await projectOn(engine, { t: source({ a: "INT64" }), total: TOTAL });
    await migrate(shop);
    shop.write({ t: source({ a: "INT64", b: "BOOL" }) });
    expect((await shop.run()).actions).toMatchObject([
      { status: "failed", diagnostics: [{ code: "needs-migration", hint: expect.stringContaining("sqlxc migrate") }] },
      { status: "blocked" },
    ]);
    await migrate(shop);
    shop.write({ t: source({ a: "INT64" }) });
    expect((await shop.run()).actions).toMatchObject([{ diagnostics: [{ severity: "warning" }] }, { status: "built" }]);
  });

  test("a source's assertions guard its readers", async () => {
    const shop = await projectOn(engine, { t: source({ a: "INT64" }, { assertions: { nonNull: "a" } }), total: TOTAL });
    await migrate(shop);
    await shop.rows("INSERT INTO analytics.t VALUES (NULL)");
    expect(Object.values(await shop.statuses())).toEqual(["unchanged", "failed", "blocked"]);
  });

  test.each(["table", "view", "incremental"])("a broken contract keeps the old %s", async (type) => {
    const model = (value) => sqlx({ type, fields: { a: required("STRING") } }, `SELECT ${value} AS a`);
    const shop = await projectOn(engine, { t: model("'old'") });
    await shop.run();
    shop.write({ t: model("CAST(NULL AS STRING)") });
    expect(problemsIn(await shop.run({ publishFirst: true }), "t")).toEqual([
      expect.stringContaining("in 1 row, a is NULL"),
    ]);
    expect(await shop.rows("SELECT a FROM analytics.t")).toEqual([["old"]]);
  });
});

async function faultsOf(files) {
  const shop = await projectOn("local", files);
  return problemsIn(await shop.run(), "t").map((message) => message.replace(/.*its fields: /, ""));
}

test("a contract is about names and types, but not their order or letter case", async () => {
  const fields = { a: "INT64", b: "STRING", c: "BOOL", d: "DATE" };
  expect(await faultsOf({ t: sqlx({ type: "table", fields }, "SELECT 'x' AS B, 1 AS a, 1 AS c, 1 AS e") })).toEqual([
    "c is INT64, not BOOL.",
    "it has no column d.",
    "the column e is not among them.",
  ]);
});

test("a contract reaches nested fields and the parameters of types", async () => {
  const fields = {
    s: "STRING(2)",
    n: "NUMERIC(3, 1)",
    r: { fields: { x: required("INT64") } },
    l: { repeated: true, fields: { y: required("INT64") } },
  };
  const rows =
    "('ab', -99.9, NULL, []), ('abc', 100, STRUCT(NULL), [STRUCT(1)]), (NULL, 0.25, STRUCT(1), [STRUCT(1), STRUCT(NULL)])";
  const query = `SELECT * FROM UNNEST(ARRAY<STRUCT<s STRING, n NUMERIC, r STRUCT<x INT64>, l ARRAY<STRUCT<y INT64>>>>[${rows}])`;
  expect(await faultsOf({ t: sqlx({ type: "table", fields }, query) })).toEqual([
    "in 1 row, s does not fit STRING(2).",
    "in 2 rows, n does not fit NUMERIC(3, 1).",
    "in 1 row, r.x is NULL.",
    "in 1 row, l.y is NULL.",
  ]);
});

test("a load's field can be required too", async () => {
  const t = sqlx({ type: "load", from: "t.csv", fields: { a: required("INT64") } });
  expect(await faultsOf({ t, "t.csv": "a,b\n1,x\n,y\n" })).toEqual(["in 1 row, a is NULL."]);
});

test("a fixture stands in for a source, if it has its columns", async () => {
  const shop = await projectOn("local", {
    t: source({ a: "INT64" }),
    total: TOTAL,
    "fixtures/analytics/t.csv": "a\n4\n",
  });
  expect((await migrate(shop)).tables).toEqual([]);
  expect(await shop.statuses()).toEqual({ t: "unchanged", total: "built" });
  shop.write({ t: source({ a: "NUMERIC" }) });
  expect(problemsIn(await shop.run(), "t")).toEqual([expect.stringContaining("change a from INT64 to NUMERIC")]);
});

test("a partitioned job can take on a contract that its old partitions break", async () => {
  const job = (value, more) =>
    sqlx(
      { type: "table", partitionBy: "d", partitionInputs: { days: "d" }, ...more },
      `SELECT d, ${value} AS a FROM \${ref('days')}`,
    );
  const days = sqlx({ type: "table" }, "SELECT d FROM UNNEST(GENERATE_DATE_ARRAY('2024-01-01', '2024-02-05')) AS d");
  const fields = { d: "DATE", a: required("INT64") };
  const shop = await projectOn("local", { days, t: job("NULL") });
  await shop.run();
  shop.write({ t: job("NULL", { fields }) });
  expect((await shop.statuses()).t).toBe("failed");
  shop.write({ t: job("1", { fields }) });
  expect((await shop.statuses()).t).toBe("built");
});

test("a source gets its policy tags when it is created, and new descriptions later", async () => {
  const tagged = (description) =>
    source({ a: "INT64" }, { columns: { a: { description, bigqueryPolicyTags: "secret" } } });
  const shop = await projectOn("stand-in", { t: tagged("first") });
  const stored = () =>
    shop.standIn.catalog.resource({ project: "shop", dataset: "analytics", name: "t" }).schema.fields;
  await migrate(shop);
  expect(stored()).toMatchObject([{ description: "first", policyTags: { names: ["secret"] } }]);
  shop.write({ t: tagged("second") });
  await shop.run();
  expect(stored()).toMatchObject([{ description: "second" }]);
});
