import { afterAll } from "@jest/globals";
import { openLocalWarehouse } from "../../compiler/warehouse/library.js";

let opening;
afterAll(async () => (await opening)?.close());

/** Runs GoogleSQL on an in-memory warehouse that the test file shares. Gives `{ columns, rows }`, as the library does. */
export async function query(sql) {
  opening ??= openLocalWarehouse(":memory:");
  return (await opening).query(sql);
}

export const rowsOf = async (sql) => (await query(sql)).rows;

/** The value of one expression. INT64 and NUMERIC are strings. */
export const valueOf = async (expression) => (await rowsOf(`SELECT ${expression}`))[0][0];

/** The first diagnostic of SQL that must fail. */
export async function errorOf(sql) {
  const outcome = await query(sql).catch((error) => {
    if (!error.diagnostics) throw error;
    return error;
  });
  if (!outcome.diagnostics) throw new Error(`Expected an error, but got ${JSON.stringify(outcome.rows)} from: ${sql}`);
  return outcome.diagnostics[0];
}
