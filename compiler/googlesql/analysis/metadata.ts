// The tables in which BigQuery describes a dataset, with the columns that its reference gives them, in its order.

import type { TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import { typeFromText } from "./index.js";

export const INFORMATION_SCHEMA = "INFORMATION_SCHEMA";

const strings = (names: string): string =>
  names
    .split(/\s+/)
    .map((name) => `${name} STRING`)
    .join(", ");

const TABLE = strings("table_catalog table_schema table_name");
const BASE_TABLE = strings("base_table_catalog base_table_schema base_table_name");
const CONSTRAINT = strings("constraint_catalog constraint_schema constraint_name");
const OPTION = strings("option_name option_type option_value");
const POLICIES = "data_policies ARRAY<STRUCT<name STRING>>, policy_tags ARRAY<STRING>";

/** The views of INFORMATION_SCHEMA that sqlxc knows. */
export const SCHEMA_VIEWS = {
  SCHEMATA: `${strings("catalog_name schema_name schema_owner")}, creation_time TIMESTAMP, last_modified_time TIMESTAMP,
    ${strings("location ddl default_collation_name")}, sync_status JSON`,
  SCHEMATA_OPTIONS: `${strings("catalog_name schema_name")}, ${OPTION}`,
  TABLES: `${TABLE}, ${strings(`table_type managed_table_type is_insertable_into is_fine_grained_mutations_enabled is_typed
    is_change_history_enabled`)}, creation_time TIMESTAMP, ${BASE_TABLE}, snapshot_time_ms TIMESTAMP,
    ${strings(`replica_source_catalog replica_source_schema replica_source_name replication_status replication_error ddl
    default_collation_name`)}, sync_status JSON, upsert_stream_apply_watermark TIMESTAMP`,
  TABLE_OPTIONS: `${TABLE}, ${OPTION}`,
  TABLE_SNAPSHOTS: `${TABLE}, ${BASE_TABLE}, snapshot_time TIMESTAMP`,
  COLUMNS: `${TABLE}, column_name STRING, ordinal_position INT64,
    ${strings("is_nullable data_type is_generated generation_expression is_stored")},
    async_generation_status STRUCT<blocking_error STRUCT<${strings("reason location message")}, write_time TIMESTAMP>>,
    ${strings("is_hidden is_updatable is_system_defined is_partitioning_column")}, clustering_ordinal_position INT64,
    ${strings("collation_name column_default rounding_mode")}, ${POLICIES}`,
  COLUMN_FIELD_PATHS: `${TABLE}, ${strings("column_name field_path data_type description collation_name rounding_mode")},
    ${POLICIES}`,
  PARTITIONS: `${TABLE}, partition_id STRING, total_rows INT64, total_logical_bytes INT64, total_billable_bytes INT64,
    last_modified_time TIMESTAMP, storage_tier STRING`,
  TABLE_CONSTRAINTS: `${CONSTRAINT}, ${TABLE}, ${strings("constraint_type is_deferrable initially_deferred enforced")}`,
  KEY_COLUMN_USAGE: `${CONSTRAINT}, ${TABLE}, column_name STRING, ordinal_position INT64,
    position_in_unique_constraint INT64`,
  CONSTRAINT_COLUMN_USAGE: `${TABLE}, column_name STRING, ${CONSTRAINT}`,
  VIEWS: `${TABLE}, ${strings("view_definition check_option use_standard_sql")}`,
  MATERIALIZED_VIEWS: `${TABLE}, last_refresh_time TIMESTAMP, refresh_watermark TIMESTAMP,
    last_refresh_status STRUCT<${strings("reason location debug_info message")}>`,
  ROUTINES: `${strings(`specific_catalog specific_schema specific_name routine_catalog routine_schema routine_name
    routine_type data_type routine_body routine_definition external_language is_deterministic security_type`)},
    created TIMESTAMP, last_altered TIMESTAMP, ${strings("ddl connection")}`,
} as const;

/** These are older than INFORMATION_SCHEMA, and lie in the dataset itself. */
export const META_TABLES = {
  __TABLES__: `${strings("project_id dataset_id table_id")}, creation_time INT64, last_modified_time INT64,
    row_count INT64, size_bytes INT64, type INT64`,
  __TABLES_SUMMARY__: `${strings("project_id dataset_id table_id")}, creation_time INT64, type INT64`,
} as const;

export const isSchemaView = ({ dataset }: TableName): boolean => /\bINFORMATION_SCHEMA$/i.test(dataset);

/** True also for the views that sqlxc does not know. */
export const isMetadata = (table: TableName): boolean => isSchemaView(table) || Object.hasOwn(META_TABLES, table.name);

/** As they would stand in a STRUCT type. Undefined for any other table. */
export function metadataColumnsText(table: TableName): string | undefined {
  const known: Readonly<Record<string, string>> = isSchemaView(table) ? SCHEMA_VIEWS : META_TABLES;
  return Object.hasOwn(known, table.name) ? known[table.name] : undefined;
}

export function metadataColumns(table: TableName): readonly Field[] | undefined {
  const text = metadataColumnsText(table);
  const type = text === undefined ? undefined : typeFromText(`STRUCT<${text}>`);
  return type?.kind === "STRUCT" ? type.fields : undefined;
}
