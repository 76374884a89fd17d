import type { PlainValue } from "../../base/plain-value.js";
import { quoteName } from "../../base/table-name.js";
import type { Field, SqlType } from "../../base/types.js";
import { flattenColumns, hasNamedFields, type FlatColumn } from "../../model/schema.js";
import type { ColumnProfile, Finding } from "./profile.js";

const TOP_VALUES = 5;

/** The parts of a column's query that depend on its type. */
export interface Measures {
  /** Which values are not missing. */
  readonly isPresent: string;
  /** Further columns of `present`, from `value`. */
  readonly columns: readonly string[];
  /** Further named queries, and columns of the result. */
  readonly queries: readonly string[];
  readonly results: readonly string[];
}

/** What every column's query gives. An INT64 comes as text. */
export interface Counts {
  readonly total: string | null;
  readonly present: string | null;
  readonly different: string;
  readonly top: readonly { value: PlainValue; n: string }[];
}

/** The parts of a column's profile that depend on its type. */
export type Description = Omit<ColumnProfile, "name" | "type" | "missing" | "distinct" | "topValues"> & {
  readonly findings: readonly Finding[];
};

/**
 * Gives one row. The column is read once, into `present`: each value that is not missing, and in `n` how often it
 * occurs. All else is worked out from that, which for most columns is far fewer rows than the table has.
 */
export function columnQuery(from: string, leaf: Leaf, measures: Measures, topValues = TOP_VALUES): string {
  const { isPresent, columns, queries, results } = measures;
  const named = [
    `counts AS (SELECT ${leaf.sql} AS value, COUNT(*) AS n FROM ${from} AS ${ROWS} GROUP BY 1)`,
    `present AS (SELECT ${["value", "n", ...columns].join(", ")} FROM counts WHERE ${isPresent})`,
    ...queries,
  ];
  const selected = [
    "(SELECT SUM(n) FROM counts) AS total",
    "SUM(n) AS present",
    "COUNT(*) AS different",
    `${mostFrequent("TRUE", topValues)} AS top`,
    ...results,
  ];
  return `WITH ${named.join(",\n")}\nSELECT ${selected.join(",\n  ")}\nFROM present AS summed`;
}

export function mostFrequent(condition: string, limit: number): string {
  return `ARRAY(SELECT AS STRUCT value, n FROM present WHERE ${condition} ORDER BY n DESC, value LIMIT ${limit})`;
}

/** The alias of the profiled table. */
export const ROWS = "profiled_rows";

/** A column, or a field of one, that is profiled on its own. Its `sql` can be grouped by. */
export type Leaf = FlatColumn;

export function leavesOf(columns: readonly Field[]): Leaf[] {
  return flattenColumns(columns, ROWS)
    .filter(({ type }) => !hasNamedFields(type))
    .map(groupable);
}

/** The column as one value, even if it is a struct. */
export const wholeColumn = (column: Field): Leaf => groupable({ ...column, sql: `${ROWS}.${quoteName(column.name)}` });

const groupable = (leaf: Leaf): Leaf => ({ ...leaf, sql: textOf(leaf.sql, leaf.type) ?? leaf.sql });

/** For the types that cannot be grouped by, and for strings, whose collation would hide how they are spelled. */
function textOf(sql: string, { kind }: SqlType): string | undefined {
  if (kind === "STRING") return `CAST(${sql} AS STRING)`;
  if (kind === "GEOGRAPHY") return `ST_ASTEXT(${sql})`;
  if (kind === "ARRAY") return `IF(ARRAY_LENGTH(${sql}) > 0, TO_JSON_STRING(${sql}), NULL)`;
  return kind === "JSON" || kind === "STRUCT" ? `IF(${sql} IS NULL, NULL, TO_JSON_STRING(${sql}))` : undefined;
}
