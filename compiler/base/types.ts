import { quoteName } from "./table-name.js";

export const SCALAR_KINDS = [
  "BOOL",
  "INT64",
  "FLOAT64",
  "NUMERIC",
  "BIGNUMERIC",
  "STRING",
  "BYTES",
  "DATE",
  "TIME",
  "DATETIME",
  "TIMESTAMP",
  "INTERVAL",
  "JSON",
  "GEOGRAPHY",
] as const;

export type ScalarKind = (typeof SCALAR_KINDS)[number];

export interface ScalarType {
  readonly kind: ScalarKind;
}

export interface ArrayType {
  readonly kind: "ARRAY";
  readonly element: SqlType;
}

export interface RangeType {
  readonly kind: "RANGE";
  readonly element: SqlType;
}

export interface StructType {
  readonly kind: "STRUCT";
  readonly fields: readonly Field[];
}

/** The type of what could not be analysed, such as a column of a table that nobody described. It fits anywhere. */
export interface UnknownType {
  readonly kind: "UNKNOWN";
}

/** A BigQuery type. */
export type SqlType = ScalarType | ArrayType | RangeType | StructType | UnknownType;

/** A struct's field or a table's column. An anonymous one has the empty name. */
export interface Field {
  readonly name: string;
  readonly type: SqlType;
}

export const BOOL: ScalarType = { kind: "BOOL" };
export const INT64: ScalarType = { kind: "INT64" };
export const FLOAT64: ScalarType = { kind: "FLOAT64" };
export const NUMERIC: ScalarType = { kind: "NUMERIC" };
export const BIGNUMERIC: ScalarType = { kind: "BIGNUMERIC" };
export const STRING: ScalarType = { kind: "STRING" };
export const BYTES: ScalarType = { kind: "BYTES" };
export const DATE: ScalarType = { kind: "DATE" };
export const TIME: ScalarType = { kind: "TIME" };
export const DATETIME: ScalarType = { kind: "DATETIME" };
export const TIMESTAMP: ScalarType = { kind: "TIMESTAMP" };
export const INTERVAL: ScalarType = { kind: "INTERVAL" };
export const JSON_TYPE: ScalarType = { kind: "JSON" };
export const UNKNOWN: UnknownType = { kind: "UNKNOWN" };

export const arrayOf = (element: SqlType): ArrayType => ({ kind: "ARRAY", element });
export const rangeOf = (element: SqlType): RangeType => ({ kind: "RANGE", element });
export const structOf = (fields: readonly Field[]): StructType => ({ kind: "STRUCT", fields });

/** The type as BigQuery shows it to people: `ARRAY<STRUCT<a INT64>>`. */
export function formatType(type: SqlType): string {
  switch (type.kind) {
    case "ARRAY":
    case "RANGE":
      return `${type.kind}<${formatType(type.element)}>`;
    case "STRUCT":
      return `STRUCT<${type.fields.map(formatField).join(", ")}>`;
    default:
      return type.kind;
  }
}

function formatField({ name, type }: Field): string {
  if (name === "") return formatType(type);
  return `${/^[a-z_]\w*$/i.test(name) ? name : quoteName(name)} ${formatType(type)}`;
}

/** The type for use in SQL. Unlike `formatType` it quotes every field, as one may be called `from` or `order`. */
export function typeSql(type: SqlType): string {
  if (type.kind === "ARRAY") return `ARRAY<${typeSql(type.element)}>`;
  if (type.kind !== "STRUCT") return formatType(type);
  const fields = type.fields.map((field) => (field.name ? `${quoteName(field.name)} ` : "") + typeSql(field.type));
  return `STRUCT<${fields.join(", ")}>`;
}

/** True when the types are the same down to the names of their fields. */
export function sameType(a: SqlType, b: SqlType): boolean {
  return a === b || (a.kind === b.kind && formatType(a) === formatType(b));
}
