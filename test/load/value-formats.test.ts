import { afterAll, expect, test } from "@jest/globals";
import fc from "fast-check";
import { Engine } from "../../compiler/duckdb/index.js";
import { convertText } from "../../compiler/load/value-format/convert.js";
import { readInFormat } from "../../compiler/load/value-format/index.js";
import { duckString } from "../../compiler/translate/translation.js";

const starting = Engine.start();
afterAll(async () => (await starting).close());

const numerals = fc.string({ unit: fc.constantFrom(..."0112599..,-+e_x ", "inf", "999999999"), maxLength: 6 });
const dates = fc
  .tuple(
    fc.constantFrom("2024-02-29", "2023-02-29", "0000-01-01", "9999-12-31", "2024-1-2", "infinity"),
    fc.constantFrom("", " 00:00:00", "T23:59:59.999999", " 24:00:00", " 10:00:00.1234567"),
    fc.constantFrom("", "Z", "+00", " UTC", "+02:00"),
  )
  .map((parts) => parts.join(""));

test.each([
  ["INT64", ".", numerals],
  ["INT64", ",", numerals],
  ["FLOAT64", "plain", numerals],
  ["FLOAT64", ",", numerals],
  ["NUMERIC", ".", numerals],
  ["NUMERIC", ",", numerals],
  ["DATE", "plain", dates],
  ["DATETIME", "plain", dates],
  ["TIMESTAMP", "plain", dates],
])("DuckDB's shortcut for %s (%s) agrees with our reading", async (kind, form, texts) => {
  const cells = fc.sample(texts, 1000);
  for (const isInferred of [false, kind !== "NUMERIC"])
    await checkShortcut(cells, { type: { kind }, form, isInferred });
});

async function checkShortcut(cells, format) {
  const { sql, routines } = convertText("cell", format);
  const query = `SELECT TRY(${sql}) FROM unnest([${cells.map(duckString).join(", ")}]) AS cells(cell)`;
  const rows = await (await starting).using((connection) => connection.read({ sql: query, routines }, [format.type]));
  const differing = cells.filter((cell, row) => !Object.is(rows[row][0], readInFormat(cell, format) ?? null));
  expect(differing).toEqual([]);
}
