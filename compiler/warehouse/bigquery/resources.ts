import type bigquery from "@google-cloud/bigquery/build/src/types.js";
import { quoteName, type TableName } from "../../base/table-name.js";
import { arrayOf, rangeOf, SCALAR_KINDS, STRING, structOf, type Field, type SqlType } from "../../base/types.js";

// The REST API's resources, as its client describes them.
export type DataType = bigquery.IStandardSqlDataType;
export type Dataset = bigquery.IDataset;
export type ErrorReason = bigquery.IErrorProto;
export type FieldSchema = bigquery.ITableFieldSchema;
export type IamPolicy = bigquery.IPolicy;
export type Job = bigquery.IJob;
export type JobReference = bigquery.IJobReference;
export type Grants = NonNullable<IamPolicy["bindings"]>;
export type JobList = bigquery.IJobList;
export type JobConfiguration = bigquery.IJobConfiguration;
export type QueryResults = bigquery.IGetQueryResultsResponse;
export type Routine = bigquery.IRoutine;
export type Table = bigquery.ITable;
export type TableList = bigquery.ITableList;
export type TableReference = bigquery.ITableReference;
export type TableRows = bigquery.ITableDataList;

/** In a patch, null takes a setting away. */
export type TablePatch = { readonly [Key in Exclude<keyof Table, "labels">]?: Table[Key] | null } & {
  readonly labels?: Readonly<Record<string, string | null>>;
};

/** A table whose project is known. */
export type FullName = Required<TableName>;

export type FullDatasetName = Omit<FullName, "name">;

export function referenceTo({ project, dataset, name }: FullName): TableReference {
  return { projectId: project, datasetId: dataset, tableId: name };
}

/** A job that loads JSON Lines into a table which exists. */
export function loadJob(table: FullName, writeDisposition: string, kmsKeyName?: string): JobConfiguration {
  const source = { sourceFormat: "NEWLINE_DELIMITED_JSON", createDisposition: "CREATE_NEVER", writeDisposition };
  const encryption = kmsKeyName && { destinationEncryptionConfiguration: { kmsKeyName } };
  return { load: { destinationTable: referenceTo(table), ...source, ...encryption } };
}

export function datasetPath({ project, dataset }: FullDatasetName): string {
  return `projects/${encodeURIComponent(project)}/datasets/${encodeURIComponent(dataset)}`;
}

export function tablePath(table: FullName): string {
  return `${datasetPath(table)}/tables/${encodeURIComponent(table.name)}`;
}

export function partitionColumnOf({ timePartitioning, rangePartitioning }: Table): string | undefined {
  if (timePartitioning && !timePartitioning.field) return "_PARTITIONTIME";
  const field = (timePartitioning ?? rangePartitioning)?.field;
  return field && quoteName(field);
}

const MODERN_NAMES: Readonly<Record<string, string>> = { INTEGER: "INT64", FLOAT: "FLOAT64", BOOLEAN: "BOOL" };

export function columnsOf(schema: readonly FieldSchema[] = []): Field[] {
  return schema.map((field) => {
    const type = singleType(field);
    return { name: field.name ?? "", type: field.mode === "REPEATED" ? arrayOf(type) : type };
  });
}

function singleType({ type = "", fields, rangeElementType }: FieldSchema): SqlType {
  if (type === "RECORD" || type === "STRUCT") return structOf(columnsOf(fields));
  if (type === "RANGE") return rangeOf(singleType({ type: rangeElementType?.type }));
  const kind = SCALAR_KINDS.find((name) => name === (MODERN_NAMES[type] ?? type));
  // A type that is newer than we are still arrives as text.
  return kind ? { kind } : STRING;
}

export function schemaOf(columns: readonly Field[]): FieldSchema[] {
  return columns.map(({ name, type }) => {
    const single = type.kind === "ARRAY" ? type.element : type;
    const field = { name, type: single.kind, mode: type.kind === "ARRAY" ? "REPEATED" : "NULLABLE" };
    if (single.kind === "STRUCT") return { ...field, type: "RECORD", fields: schemaOf(single.fields) };
    return single.kind === "RANGE" ? { ...field, rangeElementType: { type: single.element.kind } } : field;
  });
}
