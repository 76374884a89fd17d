import type { TableName } from "../../base/table-name.js";
import { DAY_MS } from "../../base/temporal/calendar.js";
import type { ColumnRules } from "../../googlesql/statements/definitions.js";
import type { PartitionKey } from "../../model/partition-by.js";
import type { StoredDataset, StoredSchema } from "../../model/schema.js";
import type { StoredTable } from "../warehouse.js";
import { STATUS, unless } from "./errors.js";
import { guardsIn } from "./properties.js";
import { columnsOf, datasetPath, type Dataset, type FieldSchema, type FullName, type Table } from "./resources.js";
import type { Service } from "./service.js";
import type { TableRecord } from "./state.js";
import { hasRowPolicies } from "./target.js";

/** Changes whenever a table's rows do, or a view's definition. Absent where rows can change without a trace. */
export function versionOf(table: Table): string | undefined {
  const { type, streamingBuffer, creationTime, lastModifiedTime, numRows, materializedView, maxStaleness } = table;
  if (streamingBuffer || type === "EXTERNAL") return undefined;
  // A refresh changes what a materialized view shows only if the view may be stale. Its query cannot be altered.
  if (materializedView) return [creationTime, maxStaleness && materializedView.lastRefreshTime].join("/");
  return [creationTime, lastModifiedTime, numRows].join("/");
}

/** BigQuery's version also changes with a description, for which no dependent need be built again. */
export function reportedVersion(table: Table, record: TableRecord | undefined): string | undefined {
  const stamp = versionOf(table);
  return stamp === record?.stamp ? (record?.knownAs ?? stamp) : stamp;
}

export function storedTableOf(name: TableName, table: Table, record: TableRecord | undefined): StoredTable {
  const isView = table.type === "VIEW" || table.type === "MATERIALIZED_VIEW";
  // A table that change data capture fills takes in its changes late, and nothing is promised of when that shows.
  // Nothing marks such a table, but it must have a primary key.
  const mayBeCaptured = table.maxStaleness !== undefined || table.tableConstraints?.primaryKey !== undefined;
  const mayLag = !isView && mayBeCaptured && !record?.provenance;
  return {
    table: name,
    kind: isView ? "view" : "table",
    columns: columnsOf(table.schema?.fields),
    ...(!isView && { rowCount: Number(table.numRows ?? 0) }),
    ...(isView && { query: (table.view ?? table.materializedView)?.query }),
    ...(!isView && { storageVersion: [table.creationTime, record?.copiedAt].join("/") }),
    version: mayLag ? undefined : reportedVersion(table, record),
    ...(record?.provenance && { provenance: record.provenance, publishedVersion: record.knownAs ?? record.stamp }),
  };
}

export async function storedSchemaOf(service: Service, name: FullName): Promise<StoredSchema | undefined> {
  const table = await service.tables.get(name);
  if (!table) return undefined;
  const { schema: { fields = [] } = {}, type, timePartitioning } = table;
  return {
    kind: type === "VIEW" ? "view" : type === "MATERIALIZED_VIEW" ? "materialized view" : "table",
    columns: columnsOf(fields).map((column, index) => ({ ...column, rules: rulesOf(fields[index] ?? {}) })),
    partitioning: partitioningIn(table),
    clusterBy: table.clustering?.fields ?? [],
    partitionExpirationDays: Number(timePartitioning?.expirationMs) / DAY_MS || undefined,
    requirePartitionFilter: table.requirePartitionFilter ?? false,
    hasRowPolicies: await hasRowPolicies(service, name, table),
    keyColumns: keyColumnsOf(table),
    hasPolicyTags: guardsIn(fields).length > 0,
  };
}

function keyColumnsOf({ tableConstraints: { primaryKey, foreignKeys = [] } = {} }: Table): string[] | undefined {
  const references = foreignKeys.flatMap(({ columnReferences = [] }) => columnReferences);
  const columns = [...(primaryKey?.columns ?? []), ...references.flatMap((one) => one.referencingColumn ?? [])];
  return columns.length > 0 ? columns : undefined;
}

function rulesOf({ mode, maxLength, precision, scale, fields }: FieldSchema): ColumnRules {
  const parameters = [maxLength, precision, scale].filter((written) => written !== undefined).map(Number);
  return {
    required: mode === "REQUIRED",
    parameters: parameters.length > 0 ? parameters : undefined,
    fields: fields?.map(rulesOf),
  };
}

export function partitioningIn(table: Table): PartitionKey | undefined {
  const { timePartitioning: time, rangePartitioning: integers } = table;
  if (time) return { column: time.field ?? "_PARTITIONTIME", unit: time.type ?? "DAY" };
  const { start, end, interval } = integers?.range ?? {};
  return integers && { column: integers.field ?? "", unit: [start, end, interval].join(", ") };
}

export async function datasetOf({ api, tables }: Service, name: FullName): Promise<StoredDataset | undefined> {
  const dataset = await api.send<Dataset>({ path: datasetPath(name) }).catch(unless(STATUS.notFound));
  return dataset && { location: dataset.location, tables: await tables.namesIn(name) };
}
