import type { TableName } from "../../base/table-name.js";
import type { Dataset } from "../../googlesql/statements/definitions.js";
import { pathOf } from "../../googlesql/statements/names.js";
import { partitionKeyOf } from "../../model/partition-by.js";
import type { DatasetName, StoredDataset, StoredSchema } from "../../model/schema.js";
import { optionValue } from "./information-schema/options.js";
import type { LocalSession } from "./session.js";

export async function storedSchemaOf(session: LocalSession, table: TableName): Promise<StoredSchema | undefined> {
  const entry = session.find(table);
  if (!entry) return fixtureShape(session, table);
  const { columns: rules, partition, clusterBy = [], options } = entry.details ?? {};
  return {
    kind: entry.details?.materialized ? "materialized view" : entry.kind,
    columns: entry.columns
      .map((column, index) => ({ ...column, rules: rules?.[index] }))
      .filter((column) => !column.rules?.startOf),
    partitioning: partition && { ...partitionKeyOf(partition.expression), column: partition.column },
    clusterBy,
    partitionExpirationDays: Number(optionValue(options?.partition_expiration_days)) || undefined,
    requirePartitionFilter: optionValue(options?.require_partition_filter) === true,
    hasPolicyTags: entry.notes?.some(({ policyTags }) => policyTags?.length),
  };
}

async function fixtureShape(session: LocalSession, table: TableName): Promise<StoredSchema | undefined> {
  const found = await session.analyse((catalog) => catalog.table(pathOf(table)));
  if (found?.kind !== "table") return undefined;
  return { kind: "fixture", columns: found.columns ?? [], clusterBy: [], requirePartitionFilter: false };
}

export function datasetOf(session: LocalSession, dataset: DatasetName): StoredDataset | undefined {
  const name = session.qualify({ ...dataset, name: "" });
  const created = session.findObject<Dataset>("dataset", name);
  const tables = session
    .list()
    .filter(({ table }) => table.project === name.project && table.dataset === name.dataset)
    .map(({ table }) => table.name);
  if (!created && tables.length === 0) return undefined;
  const location = optionValue(created?.options.location);
  return { location: typeof location === "string" ? location : undefined, tables };
}
