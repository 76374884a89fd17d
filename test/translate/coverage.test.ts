import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { FUNCTIONS } from "../../compiler/googlesql/functions/index.js";
import { signaturesOf } from "../../compiler/googlesql/functions/signature.js";
import { hasForm } from "../../compiler/translate/functions/coverage.js";
import { namesOfForms } from "../../compiler/translate/functions/index.js";
import { REPOSITORY } from "../support/shared.js";
import { query } from "../support/sql.js";

const SAMPLES = {
  BOOL: "TRUE",
  INT64: "1",
  FLOAT64: "0.5",
  NUMERIC: "NUMERIC '0.5'",
  BIGNUMERIC: "BIGNUMERIC '0.5'",
  STRING: "'1'",
  BYTES: "b'1'",
  DATE: "DATE '2020-02-03'",
  TIME: "TIME '04:05:06'",
  DATETIME: "DATETIME '2020-02-03 04:05:06'",
  TIMESTAMP: "TIMESTAMP '2020-02-03 04:05:06'",
  INTERVAL: "INTERVAL 1 DAY",
  JSON: "JSON '[1]'",
  GEOGRAPHY: "ST_GEOGPOINT(1, 2)",
  T: "DATE '2020-02-03'",
  ANY: "1",
  KEYWORD: "DAY",
  STEP: "INTERVAL 1 DAY",
};

function sampleOf({ kind, element, fields }) {
  if (kind === "ARRAY") return `[${sampleOf(element)}]`;
  if (kind === "RANGE") return `RANGE(${sampleOf(element)}, NULL)`;
  return kind === "STRUCT" ? `STRUCT(${fields.map(({ type }) => sampleOf(type))})` : SAMPLES[kind];
}

/** A query that calls the signature on columns, so that no form can work its answer out beforehand. */
function callOf(name, { kind, windowOrder }, { parameters }) {
  const given = parameters.filter((parameter) => parameter.occurs !== "optional" && parameter.default === undefined);
  const isColumn = ({ type }, index) => !["KEYWORD", "STEP"].includes(type.kind) && (kind === "scalar" || index === 0);
  const args = given.map((parameter, index) => (isColumn(parameter, index) ? `a${index}` : sampleOf(parameter.type)));
  const columns = given.flatMap((parameter, index) =>
    isColumn(parameter, index) ? `${sampleOf(parameter.type)} AS a${index}` : [],
  );
  const over = kind === "window" ? ` OVER (${windowOrder === "forbidden" ? "" : "ORDER BY k"})` : "";
  return `SELECT ${name}(${args})${over} FROM (SELECT ${["0 AS k", ...columns]})`;
}

test("every function has a form, but for those whose results we cannot match", () => {
  expect([...FUNCTIONS.keys()].filter((name) => !hasForm(name))).toEqual([
    "S2_COVERINGCELLIDS",
    "ST_CLUSTERDBSCAN",
    "ST_SIMPLIFY",
  ]);
});

test("every form has a signature, but for CASE, which the analyser types itself, and those of collations", () => {
  const names = namesOfForms();
  expect(names.filter((name) => !FUNCTIONS.has(name) && !name.startsWith("$collat"))).toEqual(["$case", "$case_value"]);
  // Which of two forms applied would depend on what had been loaded.
  expect(new Set(names).size).toBe(names.length);
});

test("every signature becomes SQL that DuckDB can plan", async () => {
  const calls = [...FUNCTIONS]
    .filter(([name]) => hasForm(name) && !name.startsWith("$"))
    .flatMap(([name, definition]) => signaturesOf(definition).map((signature) => callOf(name, definition, signature)));
  const outcomes = [];
  for (const sql of calls)
    outcomes.push({
      sql,
      error: await query(sql).then(
        () => undefined,
        (error) => error,
      ),
    });
  // A sample may well be a bad argument, such as '1' for a time zone, but that is a plain error of the user's.
  const faults = outcomes.filter(({ error }) => error && (!error.diagnostics || /cannot run/.test(error.message)));
  expect(faults.map(({ sql, error }) => `${sql}: ${error.message}`)).toEqual([]);
  expect(outcomes.filter(({ error }) => !error).length).toBeGreaterThan(calls.length * 0.75);
}, 120_000);

test("docs/functions.md is as `npm run docs` would write it", () => {
  const script = join(REPOSITORY, "scripts/functions-page.mjs");
  const page = execFileSync(process.execPath, [script, "--print"], { encoding: "utf8" });
  expect(readFileSync(join(REPOSITORY, "docs/functions.md"), "utf8")).toBe(page);
});
