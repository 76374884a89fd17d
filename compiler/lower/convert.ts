import { quoteName } from "../base/quote.js";
import { formatType, sameType, type Field, type SqlType } from "../base/types.js";
import { areBothRecords, elementOf, findColumn, nestedColumns } from "../model/schema.js";

/** The type as SQL takes it. A nested field may have a reserved word for its name. */
export function typeSql(type: SqlType): string {
  if (type.kind === "ARRAY") return `ARRAY<${typeSql(type.element)}>`;
  if (type.kind !== "STRUCT") return formatType(type);
  const fields = type.fields.map((field) => (field.name ? `${quoteName(field.name)} ` : "") + typeSql(field.type));
  return `STRUCT<${fields.join(", ")}>`;
}

/** A select list that makes the wanted columns from those that `record` has, matching them by name at every depth. */
export function convertColumns(present: readonly Field[], wanted: readonly Field[], record: string): string {
  const items = wanted.map((column) => {
    const origin = findColumn(present, column.name);
    const value = origin
      ? convert(origin, column, `${record}.${quoteName(origin.name)}`)
      : `CAST(NULL AS ${typeSql(column.type)})`;
    return `${value} AS ${quoteName(column.name)}`;
  });
  return items.join(", ");
}

/** An expression that gives `value` the wanted type. */
export function convert(present: Field, wanted: Field, value: string): string {
  if (sameType(present.type, wanted.type)) return value;
  if (present.type.kind === "ARRAY" && wanted.type.kind === "ARRAY") {
    const element = convert(elementOf(present), elementOf(wanted), "sqlxc_element");
    return `ARRAY(SELECT ${element} FROM UNNEST(${value}) AS sqlxc_element WITH OFFSET AS sqlxc_offset ORDER BY sqlxc_offset)`;
  }
  // A CAST would match a struct's fields by position.
  if (!areBothRecords(present, wanted)) return `CAST(${value} AS ${typeSql(wanted.type)})`;
  return `IF(${value} IS NULL, NULL, STRUCT(${convertColumns(nestedColumns(present), nestedColumns(wanted), value)}))`;
}
