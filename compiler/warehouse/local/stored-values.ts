import { UserError } from "../../base/diagnostic.js";
import { structOf, type Field, type SqlType } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import { duckName, duckString } from "../../translate/translation.js";
import { duckField, duckFieldNames, duckStruct, duckType } from "../../translate/types.js";
import type { Rows } from "../warehouse.js";

// BigQuery neither stores nor returns a NULL array, which becomes an empty one, or a NULL element, which is an error.

const nullElement = (field: string): string => `Array cannot have a null element; error in writing field ${field}`;

function holdsArray(type: SqlType): boolean {
  return type.kind === "ARRAY" || (type.kind === "STRUCT" && type.fields.some((field) => holdsArray(field.type)));
}

/** A field under its name in DuckDB, with the path that an error gives for it. */
interface Member extends Field {
  readonly path: string;
}

const MOST_MEMBERS_AT_ONCE = 8;

/** DuckDB sets memory aside for a whole struct each time that it is named, so a wide one is first cut into parts. */
function storedMembers(sql: string, members: readonly Member[], depth: number): string {
  if (members.length <= MOST_MEMBERS_AT_ONCE) {
    const values = members.map(({ path, type }, index) =>
      storedValue(duckField(sql, index), { name: path, type }, depth),
    );
    return duckStruct(structOf(members), values);
  }
  const size = Math.max(MOST_MEMBERS_AT_ONCE, Math.ceil(members.length / MOST_MEMBERS_AT_ONCE));
  const parts = Array.from({ length: Math.ceil(members.length / size) }, (_, index) => {
    const some = members.slice(index * size, (index + 1) * size);
    const [part, cut] = [`stored_part_${depth}`, `CAST(${sql} AS ${duckType(structOf(some))})`];
    return holdsArray(structOf(some)) ? `invoke(lambda ${part}: ${storedMembers(part, some, depth + 1)}, ${cut})` : cut;
  });
  return `struct_concat(${parts.join(", ")})`;
}

/** SQL for a value as a table holds it. `sql` may be repeated, so it should be a column. */
function storedValue(sql: string, { name, type }: Field, depth = 0): string {
  if (!holdsArray(type)) return sql;
  if (type.kind === "STRUCT") {
    const fields = type.fields.map((field) => ({ ...field, path: `${name}.${field.name}` }));
    const members = duckFieldNames(fields).map((unique, index) => ({ ...(fields[index] as Member), name: unique }));
    return `CASE WHEN ${sql} IS NOT NULL THEN ${storedMembers(sql, members, depth)} END`;
  }
  const element = `stored_element_${depth}`;
  const stored = type.kind === "ARRAY" ? storedValue(element, { name, type: type.element }, depth + 1) : element;
  const elements = stored === element ? sql : `list_transform(${sql}, lambda ${element}: ${stored})`;
  return `CASE WHEN ${sql} IS NULL THEN CAST([] AS ${duckType(type)})
    WHEN list_count(${sql}) < len(${sql}) THEN error(${duckString(nullElement(name))}) ELSE ${elements} END`;
}

/** A query's columns, by position, as those of a table. Temporary tables are no different. */
export function storedRows(query: string, columns: readonly Field[]): string {
  const aliases = columns.map((_, index) => `stored_${index}`);
  const casts = columns.map(({ type }, index) => `CAST(${aliases[index]} AS ${duckType(type)})`);
  const rows = `(${query}\n) AS stored(${aliases.join(", ")})`;
  const named = (values: readonly string[]): string =>
    columns.map(({ name }, index) => `${values[index]} AS ${duckName(name)}`).join(", ");
  if (!columns.some(({ type }) => holdsArray(type))) return `SELECT ${named(casts)} FROM ${rows}`;
  const values = columns.map((column, index) => storedValue(`stored_${index}`, column));
  return `SELECT ${named(values)} FROM (SELECT ${casts.join(", ")} FROM ${rows}) AS typed(${aliases.join(", ")})`;
}

export function noRows(columns: readonly Field[]): string {
  const nulls = columns.map(({ name, type }) => `CAST(NULL AS ${duckType(type)}) AS ${duckName(name)}`);
  return `SELECT ${nulls.join(", ")} WHERE false`;
}

/** A query's rows as BigQuery returns them. */
export function returnedRows({ columns, rows }: Rows): Rows["rows"] {
  if (!columns.some(({ type }) => holdsArray(type))) return rows;
  return rows.map((row) => columns.map((column, index) => returnedValue(row[index] ?? null, column)));
}

function returnedValue(value: Value, { name, type }: Field): Value {
  const items = value as readonly Value[] | null;
  if (type.kind === "ARRAY") {
    if (items?.includes(null)) throw new UserError({ code: "query-failed", message: nullElement(name) });
    return (items ?? []).map((item) => returnedValue(item, { name, type: type.element }));
  }
  if (type.kind !== "STRUCT" || items === null) return value;
  return type.fields.map((field, index) =>
    returnedValue(items[index] ?? null, { name: `${name}.${field.name}`, type: field.type }),
  );
}
