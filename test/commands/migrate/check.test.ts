import { expect, test } from "@jest/globals";
import { Checker } from "../../../compiler/analysis/index.js";
import { compileFiles } from "../../support/compile.js";
import { required, source, sqlx } from "./support.js";

const NO_FILES = { loads: new Map(), fixtures: new Map(), diagnostics: [] };

function check(files, expected) {
  const { diagnostics } = new Checker(compileFiles(files), NO_FILES).checkAll();
  expect(diagnostics.map(({ message }) => message)).toEqual(expected.map((part) => expect.stringContaining(part)));
}

test("a source's readers are checked against its fields", () =>
  check(
    {
      "s.sqlx": source({ r: { fields: { x: "INT64" } } }),
      "v.sqlx": sqlx({ type: "view" }, "SELECT r.x, r.y FROM ${ref('s')}"),
    },
    ["y"],
  ));

test("a source's partitioning is checked against its fields", () =>
  check({ "s.sqlx": source({ a: "STRING" }, { partitionBy: "a" }) }, ["cannot be partitioned"]));

test("a query is held against its contract, and its readers see the contract", () =>
  check(
    {
      "t.sqlx": sqlx(
        { type: "table", fields: { total: "NUMERIC", day: "DATE" } },
        "SELECT 1.5 AS total, CURRENT_DATE AS dya",
      ),
      "v.sqlx": sqlx({ type: "view" }, "SELECT day FROM ${ref('t')}"),
    },
    ["total is FLOAT64, not NUMERIC", "no column day", "dya is not among them"],
  ));

test("a contract types what nothing else does", () =>
  check(
    {
      "t.sqlx": sqlx({ type: "view", fields: { a: "STRING" } }, "SELECT * FROM elsewhere.t"),
      "v.sqlx": sqlx({ type: "view" }, "SELECT b FROM ${ref('t')}"),
    },
    ["elsewhere.t are not known", "Unrecognized name: b"],
  ));

test.each([
  [source({}), "A source needs fields"],
  [source({ a: "INT64" }) + "SELECT 1", "has no SQL"],
  [source({ a: "TEXT" }), "There is no type TEXT"],
  [source({ a: "INT64", A: "INT64" }), "two fields called A"],
  [source({ a: required("ARRAY<INT64>") }), "An array cannot be required"],
  [source({ a: "STRUCT<INT64>" }), "needs a name"],
  [source({ a: { type: "INT64", headers: "b" } }), "Only the fields of a load"],
  [sqlx({ type: "table", fields: { a: { required: true } } }, "SELECT 1 AS a"), "either type or fields"],
  [sqlx({ type: "operations", fields: { a: "INT64" } }), "does not apply"],
])("refuses %s", (text, message) => check({ "t.sqlx": text }, [message]));

test("refuses fields that hold themselves", () =>
  check(
    {
      "t.js":
        "const fields = {}; fields.a = fields.b = { fields }; publish('t', { type: 'table', fields }).query('SELECT 1 AS a');",
    },
    ["nested more than 15"],
  ));

test("a source's location is not its dataset", () => {
  const { graph } = compileFiles({
    "t.ts": "publish('t', { type: 'source', location: 'EU' }).fields({ a: 'INT64' as string });",
  });
  expect(graph.actions).toMatchObject([{ kind: "source", location: "EU", target: { dataset: "d" } }]);
});
