import { describe, expect, test } from "@jest/globals";
import { compileProject } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { memoryFiles } from "../../compiler/dataform/project/files.js";
import { invalidate } from "../../compiler/run/invalidate.js";
import { SETTINGS } from "../support/command.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { actionIn, project, statusesOf } from "../support/project.js";

const rule = (name, rest) => `{ name: "${name}", reason: "Because.", owner: "Finance", ${rest} }`;
const NEGATIVE = rule("Negative", 'when: "qty < 0", setAside: true');
const RESENT = rule("Resent", 'when: "ROW_NUMBER() OVER (PARTITION BY id ORDER BY qty) > 1", duplicates: true');
const UNKNOWN = rule(
  "Unknown shop",
  'when: (ctx) => `shop NOT IN (SELECT shop FROM ${ctx.ref("shops")})`, setAside: true',
);

const loadWith = (tolerance, more = "") => `config {
  type: "load", from: "sales.csv", fields: { qty: "INT64", day: "DATE" },
  errors: { tolerance: ${tolerance} }, rules: [${NEGATIVE}, ${UNKNOWN}, ${RESENT}], ${more}
}`;

const SALES = `id,shop,qty,day
1,A,2,13/01/2024
1,A,2,13/01/2024
2,A,two,31/02/2024
3,Z,-1.0,02/01/2024
3,A,5,02/01/2024
`;

const FILES = {
  "sales.csv": SALES,
  sales: loadWith('"40%"'),
  shops: `config { type: "table" } SELECT "A" AS shop`,
  todo: `config { type: "table" } SELECT COUNT(*) AS n FROM \${ref("sales_errors")}`,
};

const KEPT = "SELECT * FROM analytics.sales ORDER BY id";
const SET_ASIDE =
  "SELECT * REPLACE (error_caught_at IS NOT NULL AS error_caught_at) FROM analytics.sales_errors ORDER BY id";
const problemOf = (report, name) =>
  actionIn(report, name).diagnostics.map(({ message, hint }) => `${message} ${hint}`)[0];
const tablesIn = (shop, names) =>
  shop.open(async (warehouse) => {
    const found = await Promise.all(
      names.map((name) => warehouse.describe({ project: "shop", dataset: "analytics", name })),
    );
    return names.filter((_, index) => found[index]);
  });

describe.each(ENGINES)("on %s", (engine) => {
  test("a load sets aside what fails a conversion, a rule or a look-up, and accounts for every row", async () => {
    const shop = await projectOn(engine, FILES);
    const report = await shop.run();
    expect(statusesOf(report)).toEqual({ shops: "built", sales: "built", sales_errors: "built", todo: "built" });
    const { tally } = actionIn(report, "sales");
    expect(tally).toMatchObject({ rowsIn: 5, kept: 2, setAside: 2, duplicates: 1 });
    const setAside = [
      ["qty is not a valid INT64; day is not a valid DATE", true, "2", "A", "two", "31/02/2024"],
      ["Negative; Unknown shop", true, "3", "Z", "-1.0", "02/01/2024"],
    ];
    expect(await shop.rows(KEPT)).toEqual([
      ["1", "A", "2", "2024-01-13"],
      ["3", "A", "5", "2024-01-02"],
    ]);
    expect(await shop.rows("SELECT n FROM analytics.todo")).toEqual([["2"]]);
    expect(actionIn(await shop.run(), "sales")).toMatchObject({ status: "unchanged", tally });

    await shop.rows("DELETE FROM analytics.sales_errors WHERE TRUE");
    expect(await shop.statuses({ actions: ["sales_errors"] })).toEqual({ sales: "built", sales_errors: "built" });
    expect(await shop.rows(SET_ASIDE)).toEqual(setAside);
    expect(await tablesIn(shop, ["_sqlxc_incoming_sales"])).toEqual([]);
  });

  test("past the tolerance, or on a failed audit, both old tables stay", async () => {
    const shop = await projectOn(engine, FILES);
    await shop.run();
    const before = [await shop.rows(KEPT), await shop.rows(SET_ASIDE)];
    shop.write({ "sales.csv": `${SALES}4,Z,1,02/01/2024\n` });
    const report = await shop.run();
    expect(statusesOf(report)).toMatchObject({ sales: "failed", sales_errors: "blocked", todo: "blocked" });
    const problem = problemOf(report, "sales");
    expect(problem).toContain("would set aside 3 of 6 rows, and its tolerance is 40%");
    expect(await shop.rows(problem.split("To see them: ")[1])).toHaveLength(3);

    shop.write({ sales: loadWith(3, 'assertions: { rowConditions: ["qty < 5"] }') });
    expect(problemOf(await shop.run(), "sales")).toContain("as it failed");
    expect([await shop.rows(KEPT), await shop.rows(SET_ASIDE)]).toEqual(before);
  });

  test("an incremental table's errors grow with it, and a row that is read again is not doubled", async () => {
    const source = (quantities) =>
      `config { type: "table" } SELECT id, text FROM UNNEST(${quantities}) AS text WITH OFFSET AS id`;
    const shop = await projectOn(engine, {
      raw: source('["1", "x"]'),
      sales: `config {
        type: "incremental", errors: { tolerance: "50%", originals: ["text"] },
        rules: [${rule("Not a number", 'when: "qty IS NULL", setAside: true')}],
      }
      pre_operations { DECLARE latest DEFAULT \${when(incremental(), \`(SELECT MAX(id) FROM \${self()})\`, "-1")} }
      SELECT id, text, SAFE_CAST(text AS INT64) AS qty FROM \${ref("raw")} WHERE id > latest`,
    });
    await shop.run();
    shop.write({ raw: source('["1", "x", "3", "y"]') });
    await shop.run();
    // Only the row that was set aside comes again, and it has already been tolerated.
    expect(await shop.statuses({ force: true })).toMatchObject({ sales: "built" });
    expect(await shop.rows(KEPT)).toEqual([
      ["0", "1"],
      ["2", "3"],
    ]);
    expect(await shop.rows(SET_ASIDE)).toEqual([
      ["Not a number", true, "1", "x", null],
      ["Not a number", true, "3", "y", null],
    ]);
  });
});

test.each([
  ["a keyless table's next delivery", "", "[2, -1]"],
  ["more copies than were caught before", 'uniqueKey: ["qty"],', "[1, -1, -1]"],
])("a bad row that equals an earlier one is recorded and counted: %s", async (_, key, next) => {
  const raw = (quantities) => ({ raw: `config { type: "table" } SELECT qty FROM UNNEST(${quantities}) AS qty` });
  const sales = (tolerance) => ({
    sales: `config { type: "incremental", ${key} errors: { tolerance: ${tolerance} }, rules: [${NEGATIVE}] }
      SELECT qty FROM \${ref("raw")}`,
  });
  const shop = project({ ...raw("[1, -1]"), ...sales(1) });
  await shop.run();
  shop.write({ ...raw(next), ...sales(0) });
  expect(actionIn(await shop.run(), "sales").diagnostics).toMatchObject([{ code: "too-many-errors" }]);
  shop.write(sales(1));
  expect([(await shop.run()).ok, (await shop.run({ force: true })).ok]).toEqual([true, true]);
  expect(await shop.rows("SELECT qty FROM analytics.sales_errors")).toEqual([["-1"], ["-1"]]);
});

test("on BigQuery, no value of a protected column is left unprotected", async () => {
  const tag = "projects/p/locations/eu/taxonomies/1/policyTags/2";
  const columns = `columns: { qty: { bigqueryPolicyTags: ["${tag}"] } }`;
  const shop = await projectOn("stand-in", { ...FILES, sales: loadWith(2, columns) });
  const protectedIn = (name) =>
    shop.standIn.catalog
      .resource({ project: "shop", dataset: "analytics", name })
      .schema.fields.filter(({ policyTags }) => policyTags?.names[0] === tag)
      .map((field) => field.name);
  await shop.run();
  expect(protectedIn("sales_errors")).toEqual(["qty"]);
  shop.write({ sales: loadWith(0, columns) });
  await shop.run();
  expect(protectedIn("_sqlxc_incoming_sales")).toEqual(["qty", "sqlxc_text_qty"]);
});

test("JSON Lines keep their original values too", async () => {
  const shop = project({
    "sales.jsonl": '{"id":1,"qty":2,"tags":[1]}\n{"id":2,"qty":"two","tags":[1,"x"]}\n',
    sales: `config { type: "load", from: "sales.jsonl", fields: { qty: "INT64", tags: "ARRAY<INT64>" }, errors: { tolerance: 1 } }`,
  });
  await shop.run();
  expect(await shop.rows(KEPT)).toEqual([["1", "2", ["1"]]]);
  const reason = "qty is not a valid INT64; tags is not a valid ARRAY<INT64>";
  expect(await shop.rows(SET_ASIDE)).toEqual([[reason, true, "2", "two", [], '[1,"x"]']]);
});

test("dates that could be read in two ways are not guessed at", async () => {
  const shop = project({ ...FILES, "sales.csv": "id,shop,qty,day\n1,A,1,01/02/2024\n2,A,1,never\n" });
  expect(problemOf(await shop.run(), "sales")).toContain("whether the day or the month comes first");
});

test.each([
  ["WHERE TRUE", undefined],
  ["WHERE id > 1", /has 3, but 1 kept \+ 0 set aside \+ 1 removed as duplicates make 2. A WHERE or a JOIN/],
  ["CROSS JOIN UNNEST([1, 2]) AS qty", /make 5. A JOIN in the query multiplies/],
])("rows are reconciled with the input: %s", async (clause, problem) => {
  const counted = rule("Resent", 'input: "raw", when: "ROW_NUMBER() OVER (PARTITION BY id) > 1", duplicates: true');
  const shop = project({
    raw: `config { type: "table" } SELECT id FROM UNNEST([1, 2, 2]) AS id`,
    sales: `config { type: "table", errors: { tolerance: 0 }, rules: [${counted}] } SELECT DISTINCT * FROM \${ref("raw")} ${clause}`,
  });
  const report = await shop.run();
  if (problem) expect(problemOf(report, "sales")).toMatch(problem);
  else expect(actionIn(report, "sales").tally).toMatchObject({ rowsIn: 3, kept: 2, duplicates: 1 });
});

test("a pre-operation that the query may depend on is refused", async () => {
  const shop = project({
    sales: `config { type: "table", errors: { tolerance: 0 } }
      pre_operations { DECLARE n INT64; IF TRUE THEN SET n = 1; END IF }
      SELECT n`,
  });
  expect(problemOf(await shop.run(), "sales")).toContain("runs before this pre-operation");
});

test.each([
  [`rules: [${NEGATIVE}]`, /so its table needs errors/],
  ["errors: {}", /errors needs a tolerance/],
  [`errors: { tolerance: 1 }, rules: [${rule("Any", "setAside: true")}]`, /needs a condition in when/],
  [
    `errors: { tolerance: 1, originals: ["text"] }, columns: { qty: { bigqueryPolicyTags: "t" } }`,
    /would show text to everyone/,
  ],
])("%s does not compile", (config, message) => {
  const files = {
    "workflow_settings.yaml": SETTINGS,
    "definitions/a.sqlx": `config { type: "table", ${config} } SELECT 1`,
  };
  expect(compileProject(memoryFiles(files)).diagnostics.map((problem) => problem.message)).toEqual([
    expect.stringMatching(message),
  ]);
});

test("to invalidate an error table is to invalidate its table", async () => {
  const shop = await projectOn("local", FILES);
  await shop.run();
  const { graph } = compileProject(diskFiles(shop.folder));
  await shop.open((warehouse) => invalidate(graph, warehouse, { actions: ["sales_errors"] }));
  expect(await shop.statuses()).toMatchObject({ sales: "built", sales_errors: "built", shops: "unchanged" });
});
