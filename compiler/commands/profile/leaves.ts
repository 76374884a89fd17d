import type { Field, SqlType } from "../../base/types.js";
import { flattenColumns, isRecord, type FlatColumn } from "../../model/schema-diff.js";

/** The alias of the profiled table. */
export const ROWS = "profiled_rows";

/** A column, or a field of one, that is profiled on its own. Its `sql` can be grouped by. */
export type Leaf = FlatColumn;

export function leavesOf(columns: readonly Field[]): Leaf[] {
  return flattenColumns(columns, ROWS)
    .filter(({ type }) => !isRecord(type))
    .map((leaf) => ({ ...leaf, sql: textOf(leaf.sql, leaf.type) ?? leaf.sql }));
}

/** For the types that cannot be grouped by. */
function textOf(sql: string, { kind }: SqlType): string | undefined {
  if (kind === "GEOGRAPHY") return `ST_ASTEXT(${sql})`;
  if (kind === "ARRAY") return `IF(ARRAY_LENGTH(${sql}) > 0, TO_JSON_STRING(${sql}), NULL)`;
  return kind === "JSON" || kind === "STRUCT" ? `IF(${sql} IS NULL, NULL, TO_JSON_STRING(${sql}))` : undefined;
}
