import { arrayOf, rangeOf, SCALAR_KINDS, STRING, structOf, type Field, type SqlType } from "../../base/types.js";
import type { FieldSchema } from "./resources.js";

const MODERN_NAMES: Readonly<Record<string, string>> = { INTEGER: "INT64", FLOAT: "FLOAT64", BOOLEAN: "BOOL" };

export function columnsOf(schema: readonly FieldSchema[] = []): Field[] {
  return schema.map((field) => {
    const type = singleType(field);
    return { name: field.name ?? "", type: field.mode === "REPEATED" ? arrayOf(type) : type };
  });
}

function singleType({ type = "", fields, rangeElementType }: FieldSchema): SqlType {
  if (type === "RECORD" || type === "STRUCT") return structOf(columnsOf(fields));
  if (type === "RANGE") return rangeOf(singleType({ type: rangeElementType?.type }));
  const kind = SCALAR_KINDS.find((name) => name === (MODERN_NAMES[type] ?? type));
  // A type that is newer than we are still arrives as text.
  return kind ? { kind } : STRING;
}

export function schemaOf(columns: readonly Field[]): FieldSchema[] {
  return columns.map(({ name, type }) => {
    const single = type.kind === "ARRAY" ? type.element : type;
    const field = { name, type: single.kind, mode: type.kind === "ARRAY" ? "REPEATED" : "NULLABLE" };
    if (single.kind === "STRUCT") return { ...field, type: "RECORD", fields: schemaOf(single.fields) };
    return single.kind === "RANGE" ? { ...field, rangeElementType: { type: single.element.kind } } : field;
  });
}
