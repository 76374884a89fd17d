import { describe, expect, test } from "@jest/globals";
import { findRunOrder, missingRefWarnings } from "../../compiler/analysis/order/index.js";
import { findAudits } from "../../compiler/model/audits.js";
import { compileFiles } from "../support/compile.js";
import { ENGINES, projectOn } from "../support/engines.js";

const table = (sql, config = "") => `config { type: "table", ${config} }\n${sql}`;
const ONE = table("SELECT 1 AS n");

const graphOf = (files) =>
  compileFiles(Object.fromEntries(Object.entries(files).map(([name, text]) => [`${name}.sqlx`, text])), {
    overrides: { defaultSchema: "analytics" },
  }).graph;
const parentsOf = (graph, name) =>
  graph.dependenciesOf(graph.actions.find(({ target }) => target.name === name)).map(({ target }) => target.name);

describe("an action waits for what it names without ref", () => {
  test.each([
    ["a query", table("SELECT n FROM analytics.zones")],
    ["quotes and a comment", table("SELECT n FROM `analytics` /* here */ . `zones`")],
    ["resolve", table('SELECT n FROM ${resolve("zones")}')],
    ["a wildcard", table("SELECT n FROM `analytics.zo*`")],
    ["a view", 'config { type: "view" }\nSELECT n FROM analytics.zones'],
    ["a pre-operation", table("pre_operations { DECLARE k DEFAULT (SELECT n FROM analytics.zones) }\nSELECT k")],
    ["a post-operation", table("SELECT 1 AS n\npost_operations { INSERT ${self()} SELECT n FROM analytics.zones }")],
    ["later runs", 'config { type: "incremental" }\nSELECT 1 AS n ${when(incremental(), "FROM analytics.zones")}'],
    ["an operation", "CREATE OR REPLACE TABLE analytics.copy AS SELECT n FROM analytics.zones"],
    ["a function's body", "CREATE FUNCTION analytics.top() AS ((SELECT MAX(n) FROM analytics.zones))"],
    ["an assertion", 'config { type: "assertion" }\nSELECT n FROM analytics.zones'],
  ])("in %s", (_, reader) => {
    expect(parentsOf(findRunOrder(graphOf({ reader, zones: ONE })).byReads, "reader")).toEqual(["zones"]);
  });

  test.each([
    ["a string", "SELECT 'analytics.zones' AS zones"],
    ["another dataset", "SELECT n FROM other.zones AS analytics"],
    ["another project", "SELECT n FROM elsewhere.analytics.zones"],
  ])("but not for the same words in %s", (_, sql) => {
    const graph = graphOf({ reader: table(sql), zones: ONE });
    expect(findRunOrder(graph).byEffects).toBe(graph);
    expect(missingRefWarnings(graph).size).toBe(0);
  });

  test("and for the operation that defines a function that it calls", () => {
    const graph = graphOf({
      reader: table("SELECT analytics.two() AS n"),
      setup: "CREATE FUNCTION analytics.two() AS (2)",
    });
    expect(parentsOf(findRunOrder(graph).byReads, "reader")).toEqual(["setup"]);
  });
});

test("a table is filled after it is made, and read after it is filled, which widens no selection", () => {
  const { byReads, byEffects } = findRunOrder(
    graphOf({
      reader: table('SELECT n FROM ${ref("zones")}'),
      refill: "INSERT analytics.zones VALUES (2)",
      trim: "DELETE analytics.zones WHERE n > 5",
      zones: ONE,
    }),
  );
  expect(["reader", "refill"].map((name) => parentsOf(byEffects, name))).toEqual([["zones", "refill"], ["zones"]]);
  expect(["reader", "refill"].map((name) => parentsOf(byReads, name))).toEqual([["zones"], []]);
});

test("a reader waits for the action that calls a procedure which fills its table", () => {
  const { byEffects } = findRunOrder(
    graphOf({
      reader: table("SELECT n FROM raw.zones"),
      refill: "CALL analytics.refill_zones()",
      setup: "CREATE PROCEDURE analytics.refill_zones() BEGIN INSERT raw.zones VALUES (1); END",
    }),
  );
  expect(byEffects.actions.map(({ target }) => target.name)).toEqual(["setup", "refill", "reader"]);
});

test("an audit that names another table stays an audit, and its table waits", () => {
  const { byReads } = findRunOrder(
    graphOf({
      known:
        'config { type: "assertion" }\nSELECT n FROM ${ref("trips")} WHERE n NOT IN (SELECT n FROM analytics.zones)',
      trips: ONE,
      zones: ONE,
    }),
  );
  expect([...findAudits(byReads).values()].map(({ target }) => target.name)).toEqual(["trips"]);
  expect(parentsOf(byReads, "trips")).toEqual(["zones"]);
});

test("a read that would close a cycle is not waited for, and its warning says so", () => {
  const graph = graphOf({
    early: table("SELECT n FROM analytics.late\nJOIN analytics.zones USING (n)"),
    late: table('SELECT n FROM ${ref("early")}'),
    zones: ONE,
  });
  expect(parentsOf(findRunOrder(graph).byEffects, "early")).toEqual(["zones"]);
  expect(parentsOf(graph, "early")).toEqual([]);
  expect([...missingRefWarnings(graph).values()].flat()).toMatchObject([
    { severity: "warning", message: expect.stringContaining("analytics.late is built after"), place: { line: 2 } },
    { hint: expect.stringContaining('${ref("zones")}'), place: { line: 3, column: 6 } },
  ]);
});

test.each(ENGINES.slice(0, 2))("one run brings a reader with no ref up to date, on %s", async (engine) => {
  const shop = await projectOn(engine, {
    a_total: table("SELECT n FROM analytics.b_view"),
    b_view: 'config { type: "view" }\nSELECT n FROM analytics.zones',
    zones: ONE,
  });
  expect((await shop.run()).ok).toBe(true);
  shop.write({ zones: table("SELECT 2 AS n") });
  await shop.run({ actions: ["zones"], includeDependents: true });
  expect(await shop.rows("SELECT n FROM analytics.a_total")).toEqual([["2"]]);
  shop.write({ zones: table("SELECT 1 / 0 AS n") });
  expect(await shop.statuses()).toEqual({ zones: "failed", b_view: "blocked", a_total: "blocked" });
});
