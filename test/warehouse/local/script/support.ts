import { afterAll, expect } from "@jest/globals";
import { toPlainValue } from "../../../../compiler/base/plain-value.js";
import { sqlFromText } from "../../../../compiler/base/sql.js";
import { LocalWarehouse } from "../../../../compiler/warehouse/local/index.js";

let opening;
let datasets = 0;
afterAll(async () => (await opening)?.close());

/** A way to run scripts in which the dataset `d` is a new one. */
export function freshDataset() {
  const dataset = `d${++datasets}`;
  return async (script) => {
    opening ??= LocalWarehouse.open({ path: ":memory:", defaultProject: "p" });
    return (await opening).execute(sqlFromText(script.replace(/\bd\b/g, dataset)));
  };
}

const cellText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));

/** Each row as its cells with commas between. */
export function rowTexts({ columns, rows }) {
  return rows.map((row) => columns.map(({ type }, index) => cellText(toPlainValue(row[index], type))).join(","));
}

/** Expects the rows of the script's last statement, or, given a pattern, an error whose `line: message` matches it. */
export async function check(script, expected, run = freshDataset()) {
  const outcome = await run(script).then(rowTexts, (error) => {
    if (!error.diagnostics) throw error;
    return `${error.diagnostics[0].place?.line}: ${error.diagnostics[0].message}`;
  });
  expect(outcome).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected);
}
