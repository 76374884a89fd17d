import { describe, expect, test } from "@jest/globals";
import { Checker, readSources } from "../../compiler/analysis/index.js";
import { readRegister } from "../../compiler/commands/rules.js";
import { compile } from "../../compiler/index.js";
import { actionsOf, problemsOf } from "../support/compile.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { actionIn, project } from "../support/project.js";

const table = (config, query) => `config { type: "table", ${config} }\n${query}`;

// BigQuery refuses to read such a table with no filter on its partition.
const FILTERED = 'partitionBy: "day", requirePartitionFilter: true';

// A hundred rows: n is 1 to 100, and every tenth row has no code.
const HUNDRED = `SELECT n, IF(MOD(n, 10) = 0, NULL, IF(n <= 3, "it's", 'ab')) AS code, DATE '2020-01-01' + n AS day,
  TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 2 + n HOUR) AS seen, STRUCT(n AS \`order\`) AS nested, n AS sales
FROM UNNEST(GENERATE_ARRAY(1, 100)) AS n`;

/** Each case is a key of `assertions`, its check, and then its status and number of failing rows on HUNDRED. */
async function check(engine, cases) {
  const keys = [...new Set(cases.map(([key]) => key))];
  const checksOf = (key) => cases.flatMap(([own, written]) => (own === key ? `{ ${written} }` : []));
  const shop = await projectOn(engine, {
    known: table(
      FILTERED,
      "SELECT n AS id, 'ab' AS code, DATE '2020-01-01' AS day FROM UNNEST(GENERATE_ARRAY(1, 98)) n",
    ),
    sales: table(`${FILTERED}, assertions: { ${keys.map((key) => `${key}: [${checksOf(key)}]`)} }`, HUNDRED),
  });
  const audits = (await shop.run()).actions.filter(({ audited }) => audited === "analytics.sales");
  const outcomes = audits.map(({ status, failingRows, diagnostics }) => [
    diagnostics[0]?.message ?? status,
    failingRows?.count ?? 0,
  ]);
  expect(cases.map(([key, written], index) => [key, written, ...(outcomes[index] ?? [])])).toEqual(cases);
  return shop;
}

describe.each(ENGINES)("on %s", (engine) => {
  test("each kind of check finds its rows, which can be queried though the table is held back", async () => {
    const shop = await check(engine, [
      ["acceptedValues", `column: "code", values: ["ab"]`, "failed", 3],
      ["range", `column: "n", min: 2, max: 99.5, tolerance: "2%"`, "passed", 2],
      ["pattern", `column: "code", matches: /[A-Z]{2}/i, severity: "warn"`, "warned", 3],
      ["relationship", `column: "n", to: "known", toColumn: "id"`, "failed", 2],
      ["rowCount", `sameAs: "known"`, "failed", 1],
      ["nullShare", `column: "code", max: "9.9%"`, "failed", 10],
      ["freshness", `column: "seen", within: "2h"`, "failed", 1],
    ]);
    const kept = "checks.analytics_sales_assertions";
    expect(await shop.rows(`SELECT n FROM ${kept}_relationship_n ORDER BY n`)).toEqual([["99"], ["100"]]);
    expect(await shop.rows(`SELECT n FROM ${kept}_range_n ORDER BY n`)).toEqual([["1"], ["100"]]);
    await expect(shop.rows("SELECT * FROM analytics.sales")).rejects.toThrow(/not found/i);
  });

  test("rules are counted as a table is built, and a count goes with the rule that it was of", async () => {
    const shared = '{ name: "Even", reason: "Why", owner: "Sales", when: "MOD(n, 2) = 0" }';
    const small = (limit) =>
      table(
        `rules: [${shared}, { name: "Plain", reason: "Why", owner: "Ops" },
          { name: "Large", reason: "Why", owner: "Ops", input: "sales", when: "n > ${limit}" },
          { name: "Seen", reason: "Why", owner: "Ops", when: (ctx) => "n IN (SELECT id FROM " + ctx.ref("known") + ")" }]`,
        'SELECT n FROM ${ref("sales")} WHERE n <= 5',
      );
    const shop = await projectOn(engine, {
      known: table("", "SELECT 1 AS id"),
      sales: table(`rules: ${shared}`, "SELECT n FROM UNNEST(GENERATE_ARRAY(1, 100)) AS n"),
      small: small(5),
    });
    const touched = async () => {
      const { graph } = compile(shop.folder, shop.options);
      const rules = await shop.open((warehouse) => readRegister(graph.actions, warehouse));
      const countsOf = (uses) => uses.map(({ touched }) => touched && `${touched.rows}/${touched.outOf}`);
      return Object.fromEntries(rules.map(({ name, appliedIn }) => [name, countsOf(appliedIn)]));
    };
    await shop.run();
    await shop.run();
    const counted = { Even: ["50/100", "2/5"], Plain: [undefined], Large: ["95/100"], Seen: ["1/5"] };
    expect(await touched()).toEqual(counted);
    shop.write({ small: small(50) });
    expect(await touched()).toEqual({ ...counted, Large: [undefined] });
  });
});

test("bounds and tolerances are exact, and NULL passes", () =>
  check("local", [
    ["acceptedValues", `column: "code", values: ["ab", "it's"]`, "passed", 0],
    ["acceptedValues", `column: "code", values: "ab", tolerance: 3`, "passed", 3],
    ["acceptedValues", `column: "code", values: "ab", tolerance: 2`, "failed", 3],
    ["range", `column: "sales", min: 30, tolerance: "29%"`, "passed", 29],
    ["range", `column: "nested.order", min: 31, tolerance: "29%"`, "failed", 30],
    ["range", `column: "day", max: "2020-01-03"`, "failed", 98],
    ["pattern", `column: "code", matches: "a|it's"`, "failed", 87],
    ["pattern", String.raw`column: "n", matches: "\\d{1,2}"`, "failed", 1],
    ["relationship", `column: ["n", "code"], to: "known", toColumn: ["id", "code"]`, "failed", 4],
    ["relationship", `column: "nested.order", to: "sales", toColumn: "n"`, "passed", 0],
    ["rowCount", `min: 100, max: 100`, "passed", 0],
    ["rowCount", `min: 101`, "failed", 1],
    ["rowCount", `max: 80, tolerance: "25%"`, "passed", 0],
    ["rowCount", `sameAs: "known", tolerance: 2`, "passed", 0],
    ["nullShare", `column: "code", max: "10%"`, "passed", 10],
    ["nullShare", `column: "code", max: "5%", tolerance: 5`, "passed", 10],
    ["freshness", `column: "seen", within: "2h", tolerance: "90m"`, "passed", 0],
    ["freshness", `column: "day", within: "7d"`, "failed", 1],
  ]));

test("a relationship guards its table, unless the other table is built from it", () => {
  const related = (to) => `assertions: { relationship: { column: "id", to: "${to}" } }`;
  const actions = actionsOf({
    "stores.sqlx": table("", "SELECT 1 AS id"),
    "sales.sqlx": table(related("stores"), "SELECT 1 AS id"),
    "waits.sqlx": table(`${related("stores")}, dependOnDependencyAssertions: true`, 'SELECT id FROM ${ref("stores")}'),
    "lines.sqlx": table(related("products"), "SELECT 1 AS id"),
    "products.sqlx": table("", 'SELECT id FROM ${ref("lines")}'),
  });
  const dependencies = (name) => (actions[name].dependencyTargets ?? []).map((target) => target.name);
  expect(["sales", "waits", "lines", "d_lines_assertions_relationship_id"].map(dependencies)).toEqual([
    ["stores"],
    ["stores"],
    [],
    ["lines", "products"],
  ]);
});

test("a rule whose condition is wrong is found by check, and keeps the old table", async () => {
  const ruled = (when, n) =>
    table(`rules: { name: "Odd", reason: "Why", owner: "Ops", when: "${when}" }`, `SELECT ${n} n`);
  const shop = project({ sales: ruled("n > 0", 1) });
  await shop.run();
  shop.write({ sales: ruled("m > 0", 2) });
  const compilation = compile(shop.folder);
  const checked = new Checker(compilation, await readSources(compilation.graph, shop.folder)).checkAll();
  const problem = { message: expect.stringContaining("Unrecognized name: m"), place: { line: 1, column: 41 } };
  expect(checked.diagnostics).toMatchObject([problem]);
  expect(actionIn(await shop.run(), "sales")).toMatchObject({ status: "failed", diagnostics: [problem] });
  expect(await shop.rows("SELECT n FROM analytics.sales")).toEqual([["1"]]);
});

test.each([
  ['assertions: { range: { column: "n" } }', "missing-key"],
  ['assertions: { acceptedValues: { column: "n", values: [] } }', "missing-key"],
  ['assertions: { acceptedValues: { column: "n", values: [1], tolerance: 0.5 } }', "wrong-value"],
  ['assertions: { nullShare: { column: "n", max: 5 } }', "wrong-value"],
  ['assertions: { freshness: { column: "n", within: 24 } }', "wrong-value"],
  ['assertions: { relationship: { column: "n", to: "nothing" } }', "unknown-ref"],
  ['assertions: { relationship: { column: "n", to: "t", toColumn: ["a", "b"] } }', "wrong-value"],
  ['rules: { name: "A", owner: "B" }', "bad-rule"],
  ['rules: { name: "A", reason: "B", owner: "C", when: "TRUE", input: "nothing" }', "unknown-ref"],
  ['rules: [1, 2].map(() => ({ name: "A", reason: "B", owner: "C" }))', "bad-rule"],
])("%s is refused", (config, code) => {
  expect(problemsOf({ "t.sqlx": table(config, "SELECT 1 AS n") })).toEqual([expect.stringMatching(` ${code}$`)]);
});
