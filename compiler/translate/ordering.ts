import type { SqlType } from "../base/types.js";
import type { SortKey } from "../googlesql/typed/expression.js";
import { duckField } from "./types.js";

/** A sort key whose value is already SQL that is cheap to repeat. */
export interface OrderKey extends Omit<SortKey, "value"> {
  readonly sql: string;
  readonly type: SqlType;
}

/** A stand-in that DuckDB orders as BigQuery orders the value: NULL, then NaN, then the rest. */
export function orderable(sql: string, type: SqlType, depth = 0): string {
  const withNullFirst = (value: string, valueType: SqlType): string =>
    `${value} IS NOT NULL, ${orderable(value, valueType, depth + 1)}`;
  const unlessNull = (parts: string): string => `(CASE WHEN ${sql} IS NOT NULL THEN row(${parts}) END)`;
  switch (type.kind) {
    case "FLOAT64":
      return unlessNull(`NOT isnan(${sql}), ${sql}`);
    case "RANGE": {
      const end = duckField(sql, 1);
      return unlessNull(`${withNullFirst(duckField(sql, 0), type.element)}, ${end} IS NULL, ${end}`);
    }
    case "ARRAY":
      return `list_transform(${sql}, lambda item${depth}: row(${withNullFirst(`item${depth}`, type.element)}))`;
    case "STRUCT":
      return unlessNull(type.fields.map((field, index) => withNullFirst(duckField(sql, index), field.type)).join(", "));
    default:
      return sql;
  }
}

const PLAINLY_ORDERED = new Set(["BOOL", "INT64", "NUMERIC", "STRING", "DATE", "TIME", "DATETIME", "TIMESTAMP"]);

/** Whether DuckDB orders the type as BigQuery does, and takes two of its values for equal only if they are the same. */
export const isPlainlyOrdered = ({ kind }: SqlType): boolean => PLAINLY_ORDERED.has(kind);

/** What to sort on, and how: `["c1", "ASC NULLS FIRST"]`. */
function sortTerm({ sql, type, descending, nullsFirst }: OrderKey): [value: string, direction: string] {
  // DuckDB puts NaN last. Sorting the negation the other way puts it first, and leaves one key, as RANGE frames need.
  const negated = type.kind === "FLOAT64";
  const direction = `${descending === negated ? "ASC" : "DESC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`;
  return [negated ? `-${sql}` : orderable(sql, type), direction];
}

/** ` ORDER BY ...`, or nothing if there are no keys. */
export function orderBySql(keys: readonly OrderKey[]): string {
  return keys.length === 0 ? "" : ` ORDER BY ${keys.map((key) => sortTerm(key).join(" ")).join(", ")}`;
}

/** One value whose ascending order is that of the keys. */
export function sortKeySql(keys: readonly OrderKey[]): string {
  // Unlike ORDER BY, create_sort_key would put 721 hours before 29 days.
  const normal = keys.map((key) =>
    key.type.kind === "INTERVAL" ? { ...key, sql: `normalized_interval(${key.sql})` } : key,
  );
  const terms = normal.map(sortTerm).map(([value, direction]) => `${value}, '${direction}'`);
  return `create_sort_key(${terms.join(", ")})`;
}
