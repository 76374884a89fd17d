import type { OutsideFunction } from "../analysis/infer/index.js";
import { quoteName, quoteString, quoteTable } from "../base/table-name.js";
import { formatType, type SqlType } from "../base/types.js";
import type { MadeUpSources } from "./sources.js";

const SAMPLES: Partial<Record<SqlType["kind"], string>> = {
  BOOL: "TRUE",
  INT64: "1",
  FLOAT64: "1.5",
  NUMERIC: "NUMERIC '1.5'",
  BIGNUMERIC: "BIGNUMERIC '1.5'",
  STRING: quoteString("made up"),
  BYTES: "b'made up'",
  DATE: "DATE '2024-01-15'",
  DATETIME: "DATETIME '2024-01-15 12:00:00'",
  TIMESTAMP: "TIMESTAMP '2024-01-15 12:00:00'",
  TIME: "TIME '12:00:00'",
  INTERVAL: "INTERVAL 1 DAY",
  JSON: "JSON '{}'",
};

/** A GoogleSQL expression of this type. */
export function madeUpValue(type: SqlType): string {
  if (type.kind === "ARRAY") return `[${madeUpValue(type.element)}]`;
  if (type.kind !== "STRUCT") return SAMPLES[type.kind] ?? `CAST(NULL AS ${formatType(type)})`;
  const fields = type.fields.map(({ name, type }) => madeUpValue(type) + (name && ` AS ${quoteName(name)}`));
  return `STRUCT(${fields.join(", ")})`;
}

/** Defines the function as one that gives the same made-up value for any arguments. */
export function madeUpFunction({ name: { dataset, name }, parameterCount, returns }: OutsideFunction): string {
  const parameters = Array.from({ length: parameterCount }, (_, index) => `argument_${index + 1} ANY TYPE`);
  return `CREATE FUNCTION ${quoteTable({ dataset, name })}(${parameters.join(", ")}) AS (${madeUpValue(returns)})\n`;
}

/** Stores the tables that the project only creates, since an action's output has to be a stored table. */
export function setUpStatements({ tables }: MadeUpSources): string[] {
  const created = tables.filter(({ source }) => source.isCreatedEmpty).map(({ table }) => quoteTable(table));
  return created.map((table) => `CREATE OR REPLACE TABLE ${table} AS SELECT * FROM ${table}`);
}
