// The one comparison of two schemas or two lists of columns, for migrations, incremental tables, plans and reviews.
// Columns are matched by name, in any letter case and any order, as BigQuery matches them. So are the fields of
// structs, however deep, and also within arrays. A difference is reported once, at the deepest place that both sides
// have: a new struct is one addition, and a new field of an old struct is another.

import { formatType, type SqlType } from "../base/types.js";
import { fold } from "../googlesql/analysis/names.js";
import type { PartitionKey } from "./partition-by.js";
import {
  areBothRecords,
  columnKey,
  elementOf,
  nestedColumns,
  parametersOf,
  shownType,
  type Column,
  type Schema,
} from "./schema.js";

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
    const old = earlier.get(columnKey(column));
    return old ? diffColumn(old, column, path) : [{ kind: "add", path, after: column }];
  });
  const drops = before
    .filter((column) => !later.has(columnKey(column)))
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

const byName = (columns: readonly Column[]): Map<string, Column> =>
  new Map(columns.map((column) => [columnKey(column), column]));

const typeKey = ({ type, rules }: Column): string => `${formatType(type).toLowerCase()} ${parametersOf(rules).join()}`;

function sharedOrder(fields: readonly Column[], others: readonly Column[]): string {
  const shared = byName(others);
  return JSON.stringify(fields.map(columnKey).filter((key) => shared.has(key)));
}

/** One way in which a stored table differs from its declaration. */
export type SchemaDifference =
  | ColumnDifference
  | {
      readonly kind: "partitioning" | "clustering" | "expiration" | "partitionFilter";
      readonly before: Schema;
      readonly after: Schema;
    };

export function diffSchemas(stored: Schema, wanted: Schema): SchemaDifference[] {
  const differs = {
    partitioning: fold(partitioningText(stored.partitioning)) !== fold(partitioningText(wanted.partitioning)),
    clustering: fold(stored.clusterBy.join()) !== fold(wanted.clusterBy.join()),
    expiration: stored.partitionExpirationDays !== wanted.partitionExpirationDays,
    partitionFilter: stored.requirePartitionFilter !== wanted.requirePartitionFilter,
  };
  const kinds = (Object.keys(differs) as (keyof typeof differs)[]).filter((kind) => differs[kind]);
  return [
    ...diffColumns(stored.columns, wanted.columns),
    ...kinds.map((kind) => ({ kind, before: stored, after: wanted })),
  ];
}

function partitioningText(partitioning: PartitionKey | undefined): string {
  return partitioning ? `${partitioning.column} (${partitioning.unit.toLowerCase()})` : "nothing";
}

/** The change that would end the difference, as a clause. */
export function describeDifference(difference: SchemaDifference): string {
  const name = "path" in difference ? difference.path.join(".") : "";
  switch (difference.kind) {
    case "add":
      return `add column ${describeColumn({ ...difference.after, name })}`;
    case "drop":
      return `drop column ${name}`;
    case "retype":
      return `change ${name} from ${shownType(difference.before)} to ${shownType(difference.after)}`;
    case "require":
      return `make ${name} required`;
    case "relax":
      return `make ${name} optional`;
    case "reorder":
      return `reorder the fields of ${name}`;
    case "partitioning": {
      const { partitioning } = difference.after;
      return partitioning ? `partition by ${partitioningText(partitioning)}` : "stop partitioning";
    }
    case "clustering": {
      const { clusterBy } = difference.after;
      return clusterBy.length > 0 ? `cluster by ${clusterBy.join(", ")}` : "stop clustering";
    }
    case "expiration": {
      const days = difference.after.partitionExpirationDays;
      return days ? `keep partitions for ${days} ${days === 1 ? "day" : "days"}` : "keep partitions for ever";
    }
    case "partitionFilter":
      return `${difference.after.requirePartitionFilter ? "require a" : "require no"} partition filter`;
  }
}

export function describeColumn(column: Column): string {
  return `${column.name} ${shownType(column)}${column.rules?.required ? ", required" : ""}`;
}

/** True for a change after which rows need a value that they may lack. */
export function demandsValue(difference: SchemaDifference): boolean {
  return difference.kind === "require" || (difference.kind === "add" && difference.after.rules?.required === true);
}

/** The most digits that each exact type holds before and after its point. */
const DIGITS: Partial<Record<SqlType["kind"], readonly [number, number]>> = {
  INT64: [19, 0],
  NUMERIC: [29, 9],
  BIGNUMERIC: [38, 38],
};

function digitsOf({ type, rules }: Column): readonly [number, number] | undefined {
  const [precision, scale = 0] = rules?.parameters ?? [];
  return DIGITS[type.kind] && precision !== undefined ? [precision - scale, scale] : DIGITS[type.kind];
}

/** True if every value of the stored type is the same value in the wanted one. INT64 to FLOAT64 is not so. */
export function isWidening(stored: Column, wanted: Column): boolean {
  if (stored.type.kind === "ARRAY" && wanted.type.kind === "ARRAY")
    return isWidening(elementOf(stored), elementOf(wanted));
  const [from, to] = [digitsOf(stored), digitsOf(wanted)];
  if (from && to) return wanted.type.kind !== "INT64" && to[0] >= from[0] && to[1] >= from[1];
  const lengthOf = ({ rules }: Column): number => rules?.parameters?.[0] ?? Infinity;
  const isText = stored.type.kind === "STRING" || stored.type.kind === "BYTES";
  return isText && stored.type.kind === wanted.type.kind && lengthOf(wanted) >= lengthOf(stored);
}
