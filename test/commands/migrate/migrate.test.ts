import { describe, expect, test } from "@jest/globals";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { ENGINES, projectOn } from "../../support/engines.js";
import { migrate, required, source, sqlx } from "./support.js";

const NOTHING = { ok: true, datasets: [], tables: [], drops: [] };
const CONSENT = { allowDataLoss: ["t"] };
const ALL = "SELECT TO_JSON_STRING(t) FROM analytics.t ORDER BY 1";

function helpersOn(engine) {
  async function filled(config, values, more = {}) {
    const shop = await projectOn(engine, { t: config, ...more });
    await migrate(shop);
    if (values) await shop.rows(`INSERT INTO analytics.t VALUES ${values}`);
    return shop;
  }

  /** Migrates `before`, holding `values`, to `after`. A loss must be refused first, and nothing be left to do after. */
  async function check({ before, values, after }, { rows, ...expected }) {
    const shop = await filled(before, values);
    const contents = async () => (await shop.rows(ALL)).map(([json]) => JSON.parse(json));
    const stored = await contents();
    shop.write({ t: after });
    if (expected.losses) {
      expect(await migrate(shop)).toMatchObject({
        ok: false,
        applied: false,
        diagnostics: [{ code: "would-lose-data" }],
      });
      expect(await contents()).toEqual(stored);
    }
    expect(await migrate(shop, expected.losses && CONSENT)).toMatchObject({
      applied: true,
      tables: [{ losses: [], ...expected }],
    });
    expect(await contents()).toEqual(rows);
    expect(await migrate(shop, { plan: true })).toMatchObject(NOTHING);
  }

  return { filled, check };
}

describe.each(ENGINES)("on %s", (engine) => {
  const { filled, check } = helpersOn(engine);

  test("creates datasets and sources, and leaves other tables to a run", async () => {
    const fields = {
      id: required("STRING(8)"),
      at: "TIMESTAMP",
      price: "NUMERIC(10, 0)",
      lines: { repeated: true, fields: { order: required("INTEGER"), tags: "ARRAY<STRING>" } },
    };
    const shop = await projectOn(engine, {
      t: source(fields, {
        location: "EU",
        partitionBy: "TIMESTAMP_TRUNC(`at`, DAY)",
        clusterBy: ["id"],
        partitionExpirationDays: 9,
      }),
      total: sqlx({ type: "table", schema: "marts" }, "SELECT COUNT(*) AS n FROM ${ref('t')}"),
    });
    const plan = await migrate(shop, { plan: true });
    expect(plan).toMatchObject({
      datasets: [{ location: "EU" }, { location: "EU" }],
      tables: [{ method: "create" }],
      unbuilt: [expect.stringMatching(/\.total$/)],
    });
    expect(plan.tables[0].changes).toEqual([
      "id STRING(8), required",
      "at TIMESTAMP",
      "price NUMERIC(10)",
      "lines ARRAY<STRUCT<order INT64 NOT NULL, tags ARRAY<STRING>>>",
      "partition by at (day)",
      "cluster by id",
      "keep partitions for 9 days",
    ]);
    expect(await migrate(shop)).toEqual({ ...plan, applied: true });
    expect(await migrate(shop)).toMatchObject({ ...NOTHING, leftovers: [] });
    await expect(shop.rows("INSERT INTO analytics.t (price) VALUES (1)")).rejects.toThrow(/id/);
  });

  test("adds, relaxes and widens columns in place", () =>
    check(
      {
        before: source({ a: required("INT64"), s: "STRING(2)" }),
        values: "(1, 'x')",
        after: source({ b: "BOOL", A: "NUMERIC", s: "STRING" }),
      },
      { method: "alter", rows: [{ a: 1, s: "x", b: null }] },
    ));

  test("matches nested fields by name, and keeps NULL records and the order of arrays", () =>
    check(
      {
        before: source({ r: "STRUCT<a INT64, b INT64, l ARRAY<STRUCT<x INT64, m ARRAY<INT64>, gone BOOL>>>" }),
        values: "((1, 2, [(9, [3, 1], TRUE), (8, [2], TRUE)])), (NULL)",
        after: source({ r: "STRUCT<b INT64, a INT64, l ARRAY<STRUCT<y DATE, x INT64, m ARRAY<NUMERIC>>>>" }),
      },
      {
        changes: [
          "add column r.l.y DATE",
          "change r.l.m from ARRAY<INT64> to ARRAY<NUMERIC>",
          "drop column r.l.gone",
          "reorder the fields of r",
        ],
        losses: ["the column r.l.gone"],
        rows: [
          { r: null },
          {
            r: {
              b: 2,
              a: 1,
              l: [
                { y: null, x: 9, m: [3, 1] },
                { y: null, x: 8, m: [2] },
              ],
            },
          },
        ],
      },
    ));

  test("partitions a table anew, with all of its rows", () =>
    check(
      {
        before: source({ d: "DATE", n: "INT64" }, { partitionBy: "d" }),
        values: "('2024-01-02', 1), (NULL, 2)",
        after: source(
          { d: "DATE", n: "INT64" },
          { partitionBy: "RANGE_BUCKET(n, GENERATE_ARRAY(0, 10))", clusterBy: "d" },
        ),
      },
      {
        method: "rewrite",
        rows: [
          { d: "2024-01-02", n: 1 },
          { d: null, n: 2 },
        ],
      },
    ));

  test("takes a shorter life of partitions for a loss", async () => {
    const config = (days) =>
      source({ d: "DATE" }, { partitionBy: "d", partitionExpirationDays: days, requirePartitionFilter: true });
    const shop = await filled(config(30), "(CURRENT_DATE())");
    shop.write({ t: config(7) });
    expect((await migrate(shop)).ok).toBe(false);
    shop.write({ t: config(60) });
    expect(await migrate(shop)).toMatchObject({
      applied: true,
      tables: [{ changes: ["keep partitions for 60 days"] }],
    });
    expect(await migrate(shop)).toMatchObject(NOTHING);
  });

  test("keeps the table if a value cannot be converted, or somebody writes to it meanwhile", async () => {
    const shop = await filled(source({ a: "STRING" }), "('x')");
    shop.write({ t: source({ a: "INT64" }) });
    await expect(migrate(shop, CONSENT)).rejects.toThrow(/x/);
    shop.write({ t: source({ a: required("STRING") }) });
    const [{ name }] = (await migrate(shop, { plan: true })).tables;
    const meanwhile = (warehouse) => warehouse.execute(sqlFromText(`INSERT INTO ${name} VALUES ('y')`));
    await expect(migrate(shop, { meanwhile })).rejects.toThrow("is being written to");
    expect(await shop.rows("SELECT a FROM analytics.t ORDER BY a")).toEqual([["x"], ["y"]]);
  });

  test("lists what the project does not define, and drops only what is named", async () => {
    const shop = await filled(source({ a: "INT64" }), "(1)", {
      off: sqlx({ type: "table", disabled: true }, "SELECT 1 AS a"),
    });
    await shop.rows(
      "CREATE TABLE analytics.old (a INT64); CREATE TABLE analytics.off (a INT64); CREATE VIEW analytics.older AS SELECT 1 AS a",
    );
    const names = ({ leftovers }) => leftovers.map((name) => name.split(".")[1]);
    expect(names(await migrate(shop))).toEqual(["old", "older"]);
    await expect(migrate(shop, { drop: ["t"] })).rejects.toThrow("does not define");
    await migrate(shop, { drop: ["older"] });
    expect(names(await migrate(shop))).toEqual(["old"]);
  });

  test("says that a dataset cannot move", async () => {
    const shop = await filled(source({ a: "INT64" }));
    shop.write({ t: source({ a: "INT64" }, { location: "US" }) });
    await expect(migrate(shop)).rejects.toThrow("in US, but it lies in EU");
  });
});

describe("on any engine", () => {
  const engine = "stand-in";
  const { filled, check } = helpersOn(engine);

  test("takes INT64 to FLOAT64 for a loss, as it rounds", () =>
    check(
      { before: source({ a: "INT64" }), values: "(1)", after: source({ a: "FLOAT64" }) },
      { method: "rewrite", losses: ["the exact values of a"], rows: [{ a: 1 }] },
    ));

  test("changes an empty table's types freely", () =>
    check(
      { before: source({ a: "BOOL" }), after: source({ a: "ARRAY<DATE>", b: required("INT64") }) },
      { method: "rewrite", rows: [] },
    ));

  test("makes a column required for nothing if every row has it", () =>
    check(
      { before: source({ a: "INT64" }), values: "(1)", after: source({ a: required("INT64") }) },
      { rows: [{ a: 1 }] },
    ));

  test("counts the rows that a required column would cost", () =>
    check(
      { before: source({ a: "INT64" }), values: "(1), (NULL), (NULL)", after: source({ a: required("INT64") }) },
      { losses: ["2 rows with no value for a required column"], rows: [{ a: 1 }] },
    ));

  test("changes nothing at all while one table's loss is refused", async () => {
    const shop = await filled(source({ a: "INT64", b: "INT64" }), "(1, 2)", { u: source({ a: "INT64", b: "INT64" }) });
    shop.write({ t: source({ a: "INT64" }), u: source({ a: "INT64" }) });
    expect(await migrate(shop, CONSENT)).toMatchObject({ applied: false });
    expect(await shop.rows("SELECT b FROM analytics.t")).toHaveLength(1);
    await expect(migrate(shop, { allowDataLoss: ["*"] })).rejects.toThrow('"*" is none');
  });

  test("drops a column only when the table is named", () =>
    check(
      { before: source({ a: "INT64", b: "INT64" }), values: "(1, 2)", after: source({ a: "INT64" }) },
      { method: "alter", losses: ["the column b"], rows: [{ a: 1 }] },
    ));

  test("gives an incremental table its new fields, and keeps its rows", async () => {
    const log = (fields, sql) => sqlx({ type: "incremental", fields }, sql);
    const shop = await projectOn(engine, { t: log({ a: "INT64" }, "SELECT 1 AS a") });
    await shop.run();
    shop.write({ t: log({ a: "STRING", b: "BOOL" }, "SELECT '2' AS a, TRUE AS b") });
    await migrate(shop, CONSENT);
    expect(await shop.statuses()).toEqual({ t: "built" });
    expect(await shop.rows("SELECT a, b FROM analytics.t ORDER BY a")).toEqual([
      ["1", null],
      ["2", true],
    ]);
  });
});

test("lists a published table whose whole dataset has left the project", async () => {
  const shop = await projectOn("local", { t: sqlx({ type: "table", schema: "before" }, "SELECT 1 AS a") });
  await shop.run();
  shop.write({ t: sqlx({ type: "table", schema: "after" }, "SELECT 1 AS a") });
  expect((await migrate(shop)).leftovers).toEqual(["before.t"]);
});

test("never rewrites a table that has row access policies", async () => {
  const shop = await projectOn("stand-in", { t: source({ a: "INT64" }) });
  await migrate(shop);
  shop.standIn.catalog.get({ project: "shop", dataset: "analytics", name: "t" }).rowPolicies.push({ name: "eu_only" });
  shop.write({ t: source({ a: required("INT64") }) });
  await expect(migrate(shop, CONSENT)).rejects.toThrow("row access policies");
});
