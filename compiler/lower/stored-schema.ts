import { sqlFromText } from "../base/sql.js";
import type { TableName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import type { ColumnRules } from "../googlesql/statements/definitions.js";
import { parseExpression } from "../googlesql/syntax/index.js";
import type { Expression } from "../googlesql/syntax/tree/index.js";

/** A column or a nested field, with what a table's schema says of it beyond its type. */
export interface Column extends Field {
  readonly rules?: ColumnRules;
}

export interface Partitioning {
  readonly column: string;
  /** HOUR, DAY, MONTH or YEAR; for a range of integers, its start, end and step, as in "0, 100, 10". */
  readonly unit: string;
}

/** How a table is defined, whatever its rows. */
export interface Shape {
  readonly columns: readonly Column[];
  readonly partitioning?: Partitioning;
  readonly clusterBy: readonly string[];
  readonly partitionExpirationDays?: number;
  readonly requirePartitionFilter: boolean;
}

export interface StoredShape extends Shape {
  /** A fixture stands in for the table, and has only columns. */
  readonly kind: "table" | "view" | "materialized view" | "fixture";
  /** We may not see all of its rows, and replacing it would lift the policies. */
  readonly hasRowPolicies?: boolean;
  readonly hasPolicyTags?: boolean;
}

export type DatasetName = Omit<TableName, "name">;

export interface StoredDataset {
  /** Absent if the engine was never told. */
  readonly location?: string;
  /** The names of its tables and views. */
  readonly tables: readonly string[];
}

/** What the expression of a PARTITION BY means, so that two ways to write one partitioning compare equal. */
export function partitioningOf(expression: string): Partitioning {
  const { tree } = parseExpression(sqlFromText(expression));
  const [column, unit] = tree.kind === "call" ? tree.args.map(({ value }) => value) : [tree];
  // GENERATE_ARRAY steps by 1 unless it is told otherwise.
  const step = unit?.kind === "call" && unit.args.length === 2 ? ", 1" : "";
  return { column: column ? textOf(column) : expression, unit: unit ? textOf(unit).toUpperCase() + step : "DAY" };
}

function textOf(node: Expression): string {
  if (node.kind === "name") return node.parts.map(({ name }) => name).join(".");
  if (node.kind === "call") return node.args.map(({ value }) => textOf(value)).join(", ");
  return node.kind === "literal" ? String(node.value) : "";
}
