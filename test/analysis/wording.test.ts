import { expect, test } from "@jest/globals";
import { Checker } from "../../compiler/analysis/index.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { memoryFiles } from "../../compiler/dataform/project/files.js";
import { SETTINGS } from "../support/command.js";

const NO_SOURCES = { loads: new Map(), fixtures: new Map(), diagnostics: [] };
const INCLUDE = "module.exports = { columns: 'x', sum: (name) => `SUM(${name})`, all: {} };";

function errorsOf(text, include = INCLUDE) {
  const files = { "workflow_settings.yaml": SETTINGS, "includes/revenue.js": include, "definitions/a.sqlx": text };
  const { diagnostics } = new Checker(compileProject(memoryFiles(files)), NO_SOURCES).checkAll();
  return diagnostics.map(({ place, message }) => `${place.file}:${place.line} ${message}`);
}

const VIEW = 'config { type: "view" }\n';

test("a broken include is reported once, and not in the files that use it", () => {
  expect(errorsOf(`${VIEW}SELECT \${revenue.columns}`, "const = 1;")).toEqual([
    expect.stringMatching(/^includes.revenue.js:1 /),
  ]);
  expect(errorsOf(`${VIEW}SELECT \${revenue.sum()}`, "exports.sum = () => gone;")).toHaveLength(1);
});

test.each([
  ["SELECT ${revenue.colums}", "${revenue.colums} has no value."],
  ["SELECT ${revenue.sum()} AS x FROM UNNEST([1])", "${revenue.sum()} uses something that has no value."],
  ["SELECT ${revenue.sum}", "${revenue.sum} gives a function, which must be called."],
  ["SELECT ${revenue.all}", "${revenue.all} gives an object, not text."],
  ["SELECT undefined", "Unrecognized name: undefined."],
  ["SELECT 1 +", "Expected an expression, but the SQL ends here."],
])("the error in %j shows only what was typed", (sql, message) => {
  expect(errorsOf(VIEW + sql)).toEqual([`definitions/a.sqlx:2 ${message}`]);
});

test.each([
  ['bigquery: { partitionBy: "dya" }', "Unrecognized name: dya."],
  ['clusterBy: ["id", "dya"]', "Unrecognized name: dya."],
  ['uniqueKey: ["dya"]', "Unrecognized name: dya."],
  ['updatePartitionFilter: "dya > CURRENT_DATE()", uniqueKey: ["id"]', "Unrecognized name: dya."],
  [
    'incrementalPredicates: ["DATAFORM_DEST.dya IS NULL"], uniqueKey: ["id"]',
    "There is no column dya in DATAFORM_DEST.",
  ],
  ['assertions: { range: { column: "dya", min: 1 } }', "There is no column dya in analytics.a."],
])("a bad column in %j is reported on that line", (key, message) => {
  const text = `config {\n  type: "incremental",\n  ${key},\n}\nSELECT 1 AS id, CURRENT_DATE() AS day`;
  expect(errorsOf(text)).toEqual([`definitions/a.sqlx:3 ${message}`]);
});
