import { UserError } from "../base/diagnostic.js";
import type { Field, ScalarKind, SqlType, StructType } from "../base/types.js";
import { duckName } from "./translation.js";

const SCALAR_TYPES: Readonly<Record<ScalarKind, string>> = {
  BOOL: "BOOLEAN",
  INT64: "BIGINT",
  FLOAT64: "DOUBLE",
  NUMERIC: "DECIMAL(38,9)",
  BIGNUMERIC: "BIGNUM",
  STRING: "VARCHAR",
  BYTES: "BLOB",
  DATE: "DATE",
  TIME: "TIME",
  DATETIME: "TIMESTAMP",
  TIMESTAMP: "TIMESTAMPTZ",
  INTERVAL: "INTERVAL",
  // DuckDB's own JSON type would parse the text on every cast.
  JSON: "VARCHAR",
  GEOGRAPHY: "VARCHAR",
};

/** DuckDB cannot spell a struct with no fields, so it gets this one, a BOOLEAN that is always NULL. */
export const EMPTY_STRUCT_FIELD = "_empty";

/** The DuckDB type that holds a BigQuery type. */
export function duckType(type: SqlType): string {
  switch (type.kind) {
    case "ARRAY":
      return `${duckType(type.element)}[]`;
    case "RANGE":
      return `STRUCT("start" ${duckType(type.element)}, "end" ${duckType(type.element)})`;
    case "STRUCT": {
      const names = duckFieldNames(type.fields);
      const fields = type.fields.map((field, index) => `${duckName(names[index] ?? "")} ${duckType(field.type)}`);
      return `STRUCT(${fields.join(", ") || `${EMPTY_STRUCT_FIELD} BOOLEAN`})`;
    }
    case "UNKNOWN":
      throw new UserError({ code: "unsupported", message: `The local engine does not support the type ${type.kind}.` });
    default:
      return SCALAR_TYPES[type.kind];
  }
}

/** The fields' own names, but `_field_2` for a second field whose name is missing or taken, whatever its case. */
export function duckFieldNames(fields: readonly Field[]): string[] {
  const given = new Set(fields.map(({ name }) => name.toLowerCase()));
  const used = new Set([""]);
  return fields.map(({ name }, index) => {
    let unique = name;
    if (used.has(name.toLowerCase())) {
      unique = `_field_${index + 1}`;
      while (given.has(unique)) unique += "_";
    }
    used.add(unique.toLowerCase());
    return unique;
  });
}

/** SQL that makes a struct of this type from SQL for each field. */
export function duckStruct(type: StructType, values: readonly string[]): string {
  const fields = duckFieldNames(type.fields).map((name, index) => `${duckName(name)} := ${values[index]}`);
  return `struct_pack(${fields.join(", ") || `${EMPTY_STRUCT_FIELD} := CAST(NULL AS BOOLEAN)`})`;
}

/** SQL for one field of a struct, counted from 0. */
export function duckField(struct: string, index: number): string {
  return `struct_extract_at(${struct}, ${index + 1})`;
}

/**
 * The same, for a value that may be cast. DuckDB moves a cast of a bare field out of any CASE and below any filter,
 * where it fails on rows that were never meant to reach it. `least` of one value is that value, and stays put.
 */
export function castableField(struct: string, index: number, { kind }: SqlType): string {
  const field = duckField(struct, index);
  return kind === "STRUCT" || kind === "ARRAY" || kind === "RANGE" ? field : `least(${field})`;
}
