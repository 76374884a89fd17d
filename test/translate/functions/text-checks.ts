import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { quoteString } from "../../../compiler/base/table-name.js";
import { errorOf, rowsOf } from "../../support/sql.js";

// A query's result could not hold a NULL element, nor tell a NULL array from an empty one.
const printed = (expression: string) => `FORMAT('%T', ${expression})`;

/** Each expression must give the value of the literal beside it. */
export function expectValues(cases: [expression: string, literal: string][]) {
  test.each(cases)("%s is %s", async (expression, literal) => {
    const [[actual, expected]] = await rowsOf(`SELECT ${printed(expression)}, ${printed(literal)}`);
    expect(actual).toEqual(expected);
  });
}

export function expectFailures(cases: [expression: string, message: string | RegExp][]) {
  test.each(cases)("%s fails", async (expression, message) => {
    expect((await errorOf(`SELECT ${expression}`)).message).toMatch(message);
  });
}

/** Two expressions must give the same on every row. */
export async function agreeOn(rows: Record<string, string | number | null>[], first: string, second: string) {
  const literal = (value: string | number | null) => (typeof value === "string" ? quoteString(value) : `${value}`);
  const structs = rows.map(
    (row) => `STRUCT(${Object.entries(row).map(([name, value]) => `${literal(value)} AS ${name}`)})`,
  );
  const results = await rowsOf(
    `SELECT input, ${printed(first)}, ${printed(second)} FROM UNNEST([${structs}]) AS input`,
  );
  expect(results).toHaveLength(rows.length);
  for (const [input, actual, expected] of results) expect([input, actual]).toEqual([input, expected]);
}

/** The rows have strings `a`, `b` and `c` made of the given pieces, and a small integer `n`. */
export async function agreeOnRandomRows(pieces: string[], first: string, second: string) {
  const text = (maxLength: number) =>
    fc.option(fc.string({ unit: fc.constantFrom(...pieces), maxLength }), { freq: 20 });
  const row = fc.record({ a: text(5), b: text(3), c: text(2), n: fc.option(fc.integer({ min: -1, max: 6 })) });
  await agreeOn(fc.sample(row, { numRuns: 150 }), first, second);
}
