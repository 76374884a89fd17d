import { quoteName, quoteString } from "../base/quote.js";
import { joinSql, type Sql } from "../base/sql.js";
import { quoteTable } from "../base/table-name.js";
import type { IncrementalAction, Storage, TableAction, ViewAction } from "../model/action.js";
import { fromConfig } from "./script.js";

export type QueryAction = TableAction | ViewAction | IncrementalAction;

/** The statement that makes the action's table or view anew from its query. */
export function renderCreate(action: QueryAction): Sql {
  const lines = [
    `CREATE OR REPLACE ${objectKindOf(action)} ${quoteTable(action.target)}`,
    ...storageClauses(action.storage),
  ];
  return joinSql([fromConfig(action, `${lines.join("\n")} AS\n`), action.body.query]);
}

function objectKindOf(action: QueryAction): string {
  if (action.kind !== "view") return "TABLE";
  return action.materialized ? "MATERIALIZED VIEW" : "VIEW";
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
