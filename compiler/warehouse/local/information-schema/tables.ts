import { quoteString, quoteTable } from "../../../base/table-name.js";
import type { Field } from "../../../base/types.js";
import type { CatalogColumn } from "../../../googlesql/analysis/catalog.js";
import { isPseudoColumn } from "../../../googlesql/analysis/pseudo-columns.js";
import { declaredType } from "../../../googlesql/statements/column-rules.js";
import type { ColumnRules } from "../../../googlesql/statements/definitions.js";
import { CASE_INSENSITIVE } from "../../../googlesql/typed/collation.js";
import { OPTION_COLUMNS, optionRows, optionValue, withKnownValues } from "./options.js";
import {
  constantRows,
  perTable,
  textOrNull,
  yesOrNo,
  type Contents,
  type Listed,
  type Row,
  type SchemaView,
} from "./view.js";

const BASE_COLUMNS = "base_table_catalog STRING, base_table_schema STRING, base_table_name STRING";

const createdAt = ({ createdMs }: Listed): string =>
  createdMs === undefined ? "NULL" : quoteString(new Date(createdMs).toISOString());

/** The table that it was cloned from, and when. */
function baseCells(table: Listed, { namesOf }: Contents): Row {
  const { base } = table.details ?? {};
  return base ? [...namesOf(base), createdAt(table)] : ["NULL", "NULL", "NULL", "NULL"];
}

function tableType({ kind, details }: Listed): string {
  if (kind === "view") return details?.materialized ? "MATERIALIZED VIEW" : "VIEW";
  if (details?.snapshot) return "SNAPSHOT";
  return details?.base ? "CLONE" : "BASE TABLE";
}

function tableRow(table: Listed, contents: Contents): Row {
  const isInsertable = table.kind === "table" && !table.details?.snapshot;
  return [
    quoteString(tableType(table)),
    yesOrNo(isInsertable),
    "'NO'",
    yesOrNo(optionValue(table.details?.options?.enable_change_history) === true),
    createdAt(table),
    ...baseCells(table, contents),
  ];
}

function columnRows({ columns, details }: Listed): Row[] {
  let position = 0;
  return columns.map(({ name, type, collation }: CatalogColumn, index) => {
    const isPseudo = isPseudoColumn(name);
    const rules = isPseudo ? undefined : details?.columns?.[index];
    const clusterPosition = (details?.clusterBy?.indexOf(name) ?? -1) + 1;
    return [
      quoteString(name),
      isPseudo ? "NULL" : String(++position),
      yesOrNo(!rules?.required && type.kind !== "ARRAY"),
      quoteString(declaredType(type, rules)),
      "'NEVER'",
      yesOrNo(isPseudo),
      yesOrNo(isPseudo),
      yesOrNo(details?.partition?.column === name),
      clusterPosition > 0 ? String(clusterPosition) : "NULL",
      // BigQuery gives the word, not a NULL, for a column with no default.
      quoteString(rules?.default ?? "NULL"),
      textOrNull(collation === true ? CASE_INSENSITIVE : undefined),
    ];
  });
}

function fieldRows(
  table: Listed,
  parents: readonly string[],
  { name, type }: Field,
  rules: ColumnRules | undefined,
): Row[] {
  const path = [...parents, name];
  const declared = optionValue(rules?.options?.description);
  const note = table.notes?.find(
    (candidate) => candidate.path.join(".").toLowerCase() === path.join(".").toLowerCase(),
  );
  const description = note?.description ?? (typeof declared === "string" ? declared : undefined);
  const inner = type.kind === "ARRAY" ? type.element : type;
  const fields = inner.kind === "STRUCT" ? inner.fields : [];
  return [
    [path[0], path.join("."), declaredType(type, rules), description].map(textOrNull),
    ...fields.flatMap((field, index) => fieldRows(table, path, field, rules?.fields?.[index])),
  ];
}

function rowCountOf({ kind, table, rowCount }: Listed): string {
  if (kind === "view") return "0";
  return rowCount === undefined ? `(SELECT COUNT(*) FROM ${quoteTable(table)})` : String(rowCount);
}

/** `__TABLES__`, in which a time is in milliseconds, a table has the type 1 and a view has the type 2. */
export const metaTable: SchemaView = ({ tables, namesOf }) =>
  constantRows(
    `project_id STRING, dataset_id STRING, table_id STRING, creation_time INT64, last_modified_time INT64,
      row_count INT64, type INT64`,
    tables.map((listed) => {
      const { table, kind, createdMs, modifiedMs = createdMs } = listed;
      const times = [createdMs, modifiedMs].map((time) => String(time ?? "NULL"));
      return [...namesOf(table), ...times, rowCountOf(listed), kind === "view" ? "2" : "1"];
    }),
  );

const tableOptions = perTable(OPTION_COLUMNS, ({ details, description }) =>
  optionRows(details?.options ?? {}, description),
);

export const TABLE_VIEWS: Readonly<Record<string, SchemaView>> = {
  TABLES: perTable(
    `table_type STRING, is_insertable_into STRING, is_typed STRING, is_change_history_enabled STRING, creation_time TIMESTAMP, ${BASE_COLUMNS},
      snapshot_time_ms TIMESTAMP`,
    (table, contents) => [tableRow(table, contents)],
  ),
  TABLE_OPTIONS: (contents) => withKnownValues(tableOptions(contents)),
  TABLE_SNAPSHOTS: perTable(`${BASE_COLUMNS}, snapshot_time TIMESTAMP`, (table, contents) =>
    table.details?.snapshot ? [baseCells(table, contents)] : [],
  ),
  COLUMNS: perTable(
    `column_name STRING, ordinal_position INT64, is_nullable STRING, data_type STRING, is_generated STRING,
      is_hidden STRING, is_system_defined STRING, is_partitioning_column STRING, clustering_ordinal_position INT64,
      column_default STRING, collation_name STRING`,
    columnRows,
  ),
  COLUMN_FIELD_PATHS: perTable("column_name STRING, field_path STRING, data_type STRING, description STRING", (table) =>
    table.columns.flatMap((column, index) =>
      isPseudoColumn(column.name) ? [] : fieldRows(table, [], column, table.details?.columns?.[index]),
    ),
  ),
  VIEWS: perTable("view_definition STRING, check_option STRING, use_standard_sql STRING", (table) =>
    tableType(table) === "VIEW" ? [[textOrNull(table.query), "NULL", "'YES'"]] : [],
  ),
  // A local materialized view is never refreshed, as it is always current.
  MATERIALIZED_VIEWS: ({ tables, namesOf }) =>
    constantRows(
      "table_catalog STRING, table_schema STRING, table_name STRING",
      tables.filter(({ details }) => details?.materialized).map(({ table }) => namesOf(table)),
    ),
};
