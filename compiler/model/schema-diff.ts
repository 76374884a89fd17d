// The one comparison of two lists of columns, for migrations, incremental tables, plans and reviews. Columns are matched
// by name, in any letter case and any order, as BigQuery matches them. So are the fields of structs, however deep, and
// also within arrays. A difference is reported once, at the deepest place that both sides have: a new struct is one
// addition, and a new field of an old struct is another.

import { quoteName } from "../base/quote.js";
import { formatType, type Field, type SqlType } from "../base/types.js";

/** What a table's schema says of a column beyond its type. A query's columns have none of it. */
interface Rules {
  readonly required?: boolean;
  /** The numbers of `STRING(10)` or `NUMERIC(10, 2)`. */
  readonly parameters?: readonly number[];
  /** A struct's, by position. */
  readonly fields?: readonly Rules[];
}

interface Column extends Field {
  readonly rules?: Rules;
}

export type ColumnDifference = {
  /** The column's name, then those of the fields that lead to a nested one. */
  readonly path: readonly string[];
} & (
  | { readonly kind: "add"; readonly after: Column }
  | { readonly kind: "drop"; readonly before: Column }
  /** The order of a struct's fields is part of its type, so `reorder` is about the struct. */
  | { readonly kind: "retype" | "reorder" | "require" | "relax"; readonly before: Column; readonly after: Column }
);

/** What turns `before` into `after`. At each level, drops come last. */
export function diffColumns(
  before: readonly Column[],
  after: readonly Column[],
  parents: readonly string[] = [],
): ColumnDifference[] {
  const [earlier, later] = [byName(before), byName(after)];
  const changes = after.flatMap((column): ColumnDifference[] => {
    const path = [...parents, column.name];
    const old = earlier.get(keyOf(column));
    return old ? diffColumn(old, column, path) : [{ kind: "add", path, after: column }];
  });
  const drops = before
    .filter((column) => !later.has(keyOf(column)))
    .map((column): ColumnDifference => ({ kind: "drop", path: [...parents, column.name], before: column }));
  return [...changes, ...drops];
}

function diffColumn(before: Column, after: Column, path: readonly string[]): ColumnDifference[] {
  const differences: ColumnDifference[] = [];
  if (areBothRecords(before, after)) {
    const [earlier, later] = [nestedColumns(before), nestedColumns(after)];
    differences.push(...diffColumns(earlier, later, path));
    if (sharedOrder(earlier, later) !== sharedOrder(later, earlier))
      differences.push({ kind: "reorder", path, before, after });
  } else if (typeKey(before) !== typeKey(after)) {
    differences.push({ kind: "retype", path, before, after });
  }
  if (Boolean(before.rules?.required) !== Boolean(after.rules?.required))
    differences.push({ kind: after.rules?.required ? "require" : "relax", path, before, after });
  return differences;
}

const keyOf = ({ name }: { readonly name: string }): string => name.toLowerCase();

const byName = (columns: readonly Column[]): Map<string, Column> =>
  new Map(columns.map((column) => [keyOf(column), column]));

const typeKey = ({ type, rules }: Column): string => `${formatType(type).toLowerCase()} ${parametersOf(rules).join()}`;

function sharedOrder(fields: readonly Column[], others: readonly Column[]): string {
  const shared = byName(others);
  return JSON.stringify(fields.map(keyOf).filter((key) => shared.has(key)));
}

/** A scale of 0 is the default, and BigQuery leaves it out. */
export function parametersOf(rules: Rules | undefined): number[] {
  return rules?.parameters?.filter((parameter, index) => index === 0 || parameter > 0) ?? [];
}

export function findColumn<T extends { readonly name: string }>(columns: readonly T[], name: string): T | undefined {
  return columns.find((column) => keyOf(column) === keyOf({ name }));
}

/** An array's rules are those of its elements. */
export function elementOf(column: Column): Column {
  return column.type.kind === "ARRAY" ? { ...column, type: column.type.element } : column;
}

/** The fields of a struct, or of the structs in an array. */
export function nestedColumns(column: Column): Column[] {
  const { type, rules } = elementOf(column);
  return type.kind === "STRUCT" ? type.fields.map((field, index) => ({ ...field, rules: rules?.fields?.[index] })) : [];
}

/** True for a struct whose fields each have a name of their own. Any other struct is compared whole. */
export function isRecord(type: SqlType): boolean {
  if (type.kind !== "STRUCT") return false;
  const names = new Set(type.fields.map(keyOf).filter(Boolean));
  return names.size > 0 && names.size === type.fields.length;
}

/** True for two structs, or two arrays of structs, which can be compared field by field. */
export function areBothRecords(a: Column, b: Column): boolean {
  return a.type.kind === b.type.kind && isRecord(elementOf(a).type) && isRecord(elementOf(b).type);
}

/** A column, or a field of a struct however deep, under a name such as `address.city`. */
export interface FlatColumn extends Field {
  /** The GoogleSQL that reads it. */
  readonly sql: string;
}

/** The columns of the row called `row`, each struct followed by its fields. Arrays are not looked into. */
export function flattenColumns(columns: readonly Field[], row: string, prefix = ""): FlatColumn[] {
  return columns.flatMap(({ name, type }) => {
    const own = { name: prefix + name, type, sql: `${row}.${quoteName(name)}` };
    return isRecord(type) ? [own, ...flattenColumns(nestedColumns(own), own.sql, `${own.name}.`)] : [own];
  });
}
