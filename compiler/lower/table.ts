// Tables and views that are made anew by each run, and the first run of those that grow.
import { joinSql, type Sql } from "../base/sql.js";
import { quoteName, quoteString, quoteTable } from "../base/table-name.js";
import type { Action, Body, Storage, ViewAction } from "../model/action.js";
import { planOf, type Replace, type UniqueKey, type WritePlan } from "./build-plan.js";
import type { LowerOptions } from "./index.js";
import { fromKeys, wholeTable } from "./script.js";

export type QueryAction = Extract<Action, { readonly body: Body }>;

export function lowerTable(action: Exclude<QueryAction, ViewAction>, options: LowerOptions): WritePlan<Replace> {
  const judged = options.withErrorRows && "errors" in action ? action.errors?.judged : undefined;
  return replacing(action, "TABLE", judged ?? action.body.query);
}

export function lowerView(action: ViewAction): WritePlan<Replace> {
  return replacing(action, action.materialized ? "MATERIALIZED VIEW" : "VIEW", action.body.query);
}

function replacing(action: QueryAction, object: Replace["object"], query: Sql): WritePlan<Replace> {
  const { target: table, storage, body } = action;
  const write = { kind: "replace", object, table, storage, query } as const;
  return { action, before: body.preOperations, write, after: body.postOperations };
}

/** A plan that only makes a table anew from a query. */
export function replaceTable(action: Action, rows: Pick<Replace, "table" | "storage" | "query">): WritePlan<Replace> {
  return planOf(action, { kind: "replace", object: "TABLE", ...rows });
}

export function replaceStatements(write: Replace, action: Action): Sql[] {
  const { key, table, storage } = write;
  const checks = [...(key ? [keyCheck(key, wholeTable(table, storage))] : []), ...(write.checks ?? [])];
  return [createStatement(write, action), ...checks.map((check) => fromKeys(action, check, { uniqueKey: check }))];
}

export function createStatement({ object, table, storage, query }: Omit<Replace, "kind">, action: Action): Sql {
  const lines = [`CREATE OR REPLACE ${object} ${quoteTable(table)}`, ...storageClauses(storage)];
  const clause = (start: string): string | undefined => lines.find((line) => line.startsWith(start));
  const copied = { partitionBy: clause("PARTITION BY"), clusterBy: clause("CLUSTER BY") };
  return joinSql([fromKeys(action, `${lines.join("\n")} AS\n`, copied), query]);
}

// As in Dataform, partitionBy, clusterBy and the values of additionalOptions are SQL, not text.
export function storageClauses(storage: Storage): string[] {
  const clauses: string[] = [];
  if (storage.partitionBy) clauses.push(`PARTITION BY ${storage.partitionBy}`);
  if (storage.clusterBy?.length) clauses.push(`CLUSTER BY ${storage.clusterBy.join(", ")}`);
  if (storage.iceberg) {
    const { connection } = storage.iceberg;
    clauses.push(`WITH CONNECTION ${connection.toUpperCase() === "DEFAULT" ? "DEFAULT" : quoteName(connection)}`);
  }
  const options = optionsOf(storage);
  if (options.length > 0) clauses.push(`OPTIONS (${options.join(", ")})`);
  return clauses;
}

function optionsOf({
  partitionExpirationDays,
  requirePartitionFilter,
  iceberg,
  labels = {},
  additionalOptions = {},
}: Storage): string[] {
  const options = Object.entries(additionalOptions).map(([name, value]) => `${name} = ${value}`);
  if (partitionExpirationDays) options.push(`partition_expiration_days = ${partitionExpirationDays}`);
  if (requirePartitionFilter) options.push("require_partition_filter = TRUE");
  if (iceberg) {
    options.push(
      "file_format = 'PARQUET'",
      "table_format = 'ICEBERG'",
      `storage_uri = ${quoteString(iceberg.storageUri)}`,
    );
  }
  const pairs = Object.entries(labels).map(([key, value]) => `(${quoteString(key)}, ${quoteString(value)})`);
  if (pairs.length > 0 && !("labels" in additionalOptions)) options.push(`labels = [${pairs.join(", ")}]`);
  return options;
}

/** Fails if two rows of `table` have the same key. */
export function keyCheck(key: UniqueKey, table: string): string {
  const fault = `Several new rows have the same uniqueKey (${key.columns.join(", ")})`;
  const remedy = ". Keep one row a key, such as with QUALIFY ROW_NUMBER() OVER (...) = 1.";
  const keys = keyColumns(key);
  const repeated = `FROM ${table} GROUP BY ${keys.join(", ")} HAVING COUNT(*) > 1`;
  if (!key.showsValues) return assertNone(`SELECT 1 ${repeated}`, fault + remedy);
  // An ASSERT's own message must be a literal.
  const value = `CONCAT(${keys.map((column) => `TO_JSON_STRING(${column})`).join(", ', ', ")})`;
  const error = `ERROR(CONCAT(${quoteString(`${fault}, such as (`)}, MIN(sqlxc_key), ${quoteString(`)${remedy}`)}))`;
  return `ASSERT (\n  SELECT IF(COUNT(*) = 0, TRUE, ${error})\n  FROM (SELECT ${value} AS sqlxc_key ${repeated})\n)`;
}

export function assertNone(query: string, message: string): string {
  return `ASSERT NOT EXISTS (\n  ${query}\n) AS ${quoteString(message)}`;
}

// Dataform puts keys in its SQL as they are, so people have quoted the reserved ones themselves.
export function keyColumns({ columns }: UniqueKey): string[] {
  return columns.map((name) => name.replaceAll("`", "").split(".").map(quoteName).join("."));
}
