// A table's schema: its columns with their rules, and how it is partitioned and clustered. A config declares one, an
// engine describes one, and schema-diff.ts compares two. Names of columns match in any letter case, as on BigQuery.

import { quoteName, type TableName } from "../base/table-name.js";
import { arrayOf, formatType, structOf, type Field, type SqlType } from "../base/types.js";
import type { ColumnRules } from "../googlesql/statements/definitions.js";
import type { Storage } from "./action.js";
import { partitionKeyOf, type PartitionKey } from "./partition-by.js";

/** A column or a nested field, with what a table's schema says of it beyond its type. */
export interface Column extends Field {
  readonly rules?: ColumnRules;
}

/** How a table is defined, whatever its rows. */
export interface Schema {
  readonly columns: readonly Column[];
  readonly partitioning?: PartitionKey;
  readonly clusterBy: readonly string[];
  readonly partitionExpirationDays?: number;
  readonly requirePartitionFilter: boolean;
}

export interface StoredSchema extends Schema {
  /** A fixture stands in for the table, and has only columns. */
  readonly kind: "table" | "view" | "materialized view" | "fixture";
  /** We may not see all of its rows, and replacing it would lift the policies. */
  readonly hasRowPolicies?: boolean;
  readonly hasPolicyTags?: boolean;
  /** The columns of the primary and foreign keys that are declared to the engine, if there are any. */
  readonly keyColumns?: readonly string[];
}

export type DatasetName = Omit<TableName, "name">;

export interface StoredDataset {
  /** Absent if the engine was never told. */
  readonly location?: string;
  /** The names of its tables and views. */
  readonly tables: readonly string[];
}

/** The schema of a table that is created with these columns and this config. */
export function schemaFrom(columns: readonly Column[], storage: Storage): Schema {
  const { partitionBy, clusterBy = [], partitionExpirationDays, requirePartitionFilter, additionalOptions } = storage;
  return {
    columns,
    partitioning: partitionBy ? partitionKeyOf(partitionBy) : undefined,
    // These are SQL, so a reserved name comes in backticks.
    clusterBy: clusterBy.map((name) => name.replaceAll("`", "").trim()),
    partitionExpirationDays:
      partitionExpirationDays ?? (Number(additionalOptions?.partition_expiration_days) || undefined),
    requirePartitionFilter:
      requirePartitionFilter ?? additionalOptions?.require_partition_filter?.toUpperCase() === "TRUE",
  };
}

export const columnKey = ({ name }: { readonly name: string }): string => name.toLowerCase();

/** A scale of 0 is the default, and BigQuery leaves it out. */
export function parametersOf(rules: ColumnRules | undefined): number[] {
  return rules?.parameters?.filter((parameter, index) => index === 0 || parameter > 0) ?? [];
}

/** -1 if there is no such column. */
export function indexOfColumn(columns: readonly { readonly name: string }[], name: string): number {
  return columns.findIndex((column) => columnKey(column) === columnKey({ name }));
}

export function findColumn<T extends { readonly name: string }>(columns: readonly T[], name: string): T | undefined {
  return columns.find((column) => columnKey(column) === columnKey({ name }));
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

/** The struct, or the array of structs, with these fields in place of its own. */
export function withNestedColumns<C extends Column>(column: C, fields: readonly Field[]): C {
  const record = structOf(fields.map(({ name, type }) => ({ name, type })));
  return { ...column, type: column.type.kind === "ARRAY" ? arrayOf(record) : record };
}

/** Whether `=` and GROUP BY can be relied on for the type. Other values are compared as JSON text. */
export const isPlainlyComparable = ({ kind }: SqlType): boolean =>
  !["ARRAY", "STRUCT", "JSON", "GEOGRAPHY"].includes(kind);

/** True for a struct whose fields each have a name of their own. Any other struct is compared whole. */
export function hasNamedFields(type: SqlType): boolean {
  if (type.kind !== "STRUCT") return false;
  const names = new Set(type.fields.map(columnKey).filter(Boolean));
  return names.size > 0 && names.size === type.fields.length;
}

/** True for two structs, or two arrays of structs, which can be compared field by field. */
export function areBothRecords(a: Column, b: Column): boolean {
  return a.type.kind === b.type.kind && hasNamedFields(elementOf(a).type) && hasNamedFields(elementOf(b).type);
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
    return hasNamedFields(type) ? [own, ...flattenColumns(nestedColumns(own), own.sql, `${own.name}.`)] : [own];
  });
}

/** The type as a table's schema writes it, with its parameters and its required fields. */
export function schemaType(column: Column): string {
  const { type, rules } = column;
  if (type.kind === "ARRAY") return `ARRAY<${schemaType(elementOf(column))}>`;
  if (type.kind === "STRUCT") return `STRUCT<${nestedColumns(column).map(columnDefinition).join(", ")}>`;
  const parameters = parametersOf(rules);
  return formatType(type) + (parameters.length > 0 ? `(${parameters.join(", ")})` : "");
}

export function columnDefinition(column: Column): string {
  return `${quoteName(column.name)} ${schemaType(column)}${column.rules?.required ? " NOT NULL" : ""}`;
}

/** The type for people to read, who have no need of backticks. */
export function shownType(column: Column): string {
  return schemaType(column).replaceAll("`", "");
}
