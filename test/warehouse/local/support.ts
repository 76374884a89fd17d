import { afterEach } from "@jest/globals";
import { toPlainValue } from "../../../compiler/base/plain-value.js";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { LocalWarehouse } from "../../../compiler/warehouse/local/index.js";

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((warehouse) => warehouse.close())));

export async function open(options = {}) {
  const warehouse = await LocalWarehouse.open({ path: ":memory:", defaultProject: "p", ...options });
  opened.push(warehouse);
  return warehouse;
}

export const named = (name, dataset = "d") => ({ project: "p", dataset, name });

export const PUBLICATION = { provenance: {}, columns: [] };

/** Runs a script on a warehouse or a draft, and gives its rows as plain values. */
export async function run(session, sql) {
  const { columns, rows } = await session.execute(sqlFromText(sql));
  return rows.map((row) => row.map((value, index) => toPlainValue(value, columns[index].type)));
}

/** The values of a table's column `n`, in order, as one string. */
export const numbersIn = async (session, table) => (await run(session, `SELECT n FROM ${table} ORDER BY n`)).join();

export async function diagnosticOf(work) {
  const error = await work.then(
    () => new Error("Expected a failure."),
    (failure) => failure,
  );
  if (!error.diagnostics) throw error;
  return error.diagnostics[0];
}
