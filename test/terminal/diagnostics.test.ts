import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { Checker } from "../../compiler/analysis/index.js";
import { CATALOGUE } from "../../compiler/base/catalogue.js";
import { formatDiagnostics } from "../../compiler/terminal/diagnostics.js";
import { compileFiles } from "../support/compile.js";
import { project } from "../support/project.js";
import { REPOSITORY } from "../support/shared.js";

// The snapshots are the messages exactly as users read them, so read every change to one as they would.

const table = (sql, config = "") => `config { type: "table"${config} }\n${sql}`;
const incremental = (sql, config = "") => `config { type: "incremental"${config} }\n${sql}`;
const load = (config = "") => `config { type: "load", from: "t.csv"${config} }`;
const ORDERS = table("SELECT 1 AS id, 'tea' AS item");
const FROM = 'FROM ${ref("orders")}';

function expectPrinted(code, diagnostics) {
  expect(diagnostics.map((diagnostic) => diagnostic.code)).toContain(code);
  expect(`\n${formatDiagnostics(diagnostics)}`).toMatchSnapshot();
}

test.each([
  ["malformed-file", { "/workflow_settings.yaml": "defaultProject: p\nvars: 1\nvars: 2" }],
  ["unclosed-brace", { "t.sqlx": 'config { type: "table"\nSELECT 1' }],
  ["javascript-syntax", { "t.sqlx": 'config { type: "table" name: "t" }\nSELECT 1 AS n' }],
  ["javascript-error", { "t.sqlx": table("SELECT ${rates.vat} AS vat") }],
  ["missing-module", { "t.js": 'require("left-pad");' }],
  ["withheld-module", { "t.js": 'require("fs");' }],
  ["unset-var", { "t.sqlx": table("SELECT '${dataform.projectConfig.vars.yaer}' AS y") }],
  ["unknown-key", { "t.sqlx": table("SELECT 1 AS n", ', descripton: "x"') }],
  ["misplaced-key", { "t.sqlx": table("SELECT 1 AS n", ', from: "t.csv"') }],
  ["wrong-value", { "t.sqlx": 'config { type: "tabel" }\nSELECT 1 AS n' }],
  ["trailing-semicolon", { "t.sqlx": table("SELECT 1 AS n;") }],
  ["unknown-ref", { "t.sqlx": table('SELECT * FROM ${ref("order")}') }],
  ["missing-ref", { "t.sqlx": table("SELECT * FROM d.orders") }],
  ["duplicate-name", { "t.sqlx": table("SELECT 1 AS n", ', name: "orders"') }],
  ["cycle", { "a.sqlx": table('FROM ${ref("b")}'), "b.sqlx": table('FROM ${ref("a")}') }],
  ["sql-syntax", { "t.sqlx": table(`SELECT id item name ${FROM}`) }],
  ["unknown-column", { "t.sqlx": table(`SELECT itme ${FROM}`) }],
  ["ambiguous-column", { "t.sqlx": table(`SELECT id ${FROM} AS a, \${ref("orders")} AS b`) }],
  ["ungrouped-column", { "t.sqlx": table(`SELECT item, SUM(id) AS total ${FROM}`) }],
  ["type-mismatch", { "t.sqlx": table(`SELECT UPPER(id) AS u ${FROM}`) }],
  ["invalid-literal", { "t.sqlx": table("SELECT DATE '2025-02-30' AS day") }],
  ["mismatched-union", { "t.sqlx": table(`SELECT * ${FROM} UNION ALL SELECT 2`) }],
  ["broken-contract", { "t.sqlx": table(`SELECT id ${FROM}`, ', fields: { id: "STRING" }') }],
])("check says: %s", (code, files) => {
  const compilation = compileFiles({ "orders.sqlx": ORDERS, ...files });
  const sources = { loads: new Map(), fixtures: new Map(), diagnostics: [] };
  expectPrinted(
    code,
    new Checker(compilation, sources).checkAll().diagnostics.filter(({ severity }) => severity !== "note"),
  );
});

const KEYED = ', uniqueKey: ["id"]';

test.each([
  ["query-failed", [{ t: table("SELECT n,\n  1 / n AS share\nFROM UNNEST([0]) AS n") }]],
  ["unknown-table", [{ t: table("SELECT * FROM raw.orders") }]],
  ["audit-failed", [{ t: table("SELECT -1 AS n", ', assertions: { rowConditions: ["n > 0"] }') }]],
  ["bad-row", [{ t: load(), "t.csv": "id,item\n1,tea\n2,milk,oat\n3,rye\n" }]],
  ["bad-value", [{ t: load(', fields: { id: "INT64" }'), "t.csv": "id\n1\ntwo\n3\n" }]],
  ["ambiguous-date", [{ t: load(), "t.csv": "day\n01/02/2025\n" }]],
  ["total-row", [{ t: load(), "t.csv": "item,n\ntea,1\nrye,2\nTotal,3\n" }]],
  ["column-added", [{ t: incremental("SELECT 1 AS id", KEYED) }, { t: incremental("SELECT 1 AS id, 2 AS n", KEYED) }]],
  [
    "schema-change",
    [{ t: incremental("SELECT 1 AS id, 2 AS a", KEYED) }, { t: incremental("SELECT 1 AS id, 2 AS b", KEYED) }],
  ],
  ["batch-withheld", [{ t: incremental("SELECT 1 AS id") }, { t: incremental("SELECT 0 + 1 AS id") }]],
  ["would-lose-rows", [{ t: incremental("SELECT 1 AS id") }, { t: table("SELECT 1 AS id") }]],
])("run says: %s", async (code, versions) => {
  const shop = project({});
  let report;
  for (const files of versions) {
    shop.write(files);
    report = await shop.run();
  }
  expectPrinted(
    code,
    report.actions.flatMap(({ diagnostics = [] }) => diagnostics),
  );
});

test("the catalogue lists no code that nothing gives", () => {
  const folder = join(REPOSITORY, "compiler");
  const source = readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith(".ts") && !path.endsWith("catalogue.ts"))
    .map((path) => readFileSync(join(folder, path), "utf8"))
    .join();
  // These are put together from a stem and a kind.
  const written = Object.values(CATALOGUE)
    .flatMap(Object.keys)
    .filter((code) => !/^sql-in-|REASON/.test(code));
  expect(written.filter((code) => !source.includes(`"${code}"`))).toEqual([]);
});

test("docs/errors.md is as `npm run docs` would write it", () => {
  const page = execFileSync(process.execPath, [join(REPOSITORY, "scripts/errors-page.mjs"), "--print"], {
    encoding: "utf8",
  });
  expect(readFileSync(join(REPOSITORY, "docs/errors.md"), "utf8")).toBe(page);
});
