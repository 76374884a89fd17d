import { sqlFromText } from "../../base/sql.js";
import type { TableName } from "../../base/table-name.js";
import type { Dataset } from "../../googlesql/statements/definitions.js";
import { pathOf } from "../../googlesql/statements/names.js";
import { parseExpression } from "../../googlesql/syntax/index.js";
import { partitionKeyOf } from "../../model/partition-by.js";
import type { DatasetName, StoredDataset, StoredSchema } from "../../model/schema.js";
import type { LocalSession } from "./session.js";

export async function storedSchemaOf(session: LocalSession, table: TableName): Promise<StoredSchema | undefined> {
  const entry = session.find(table);
  if (!entry) return fixtureShape(session, table);
  const { columns: rules, partition, clusterBy = [], options } = entry.details ?? {};
  return {
    kind: entry.details?.materialized ? "materialized view" : entry.kind,
    columns: entry.columns.map((column, index) => ({ ...column, rules: rules?.[index] })),
    partitioning: partition && partitionKeyOf(partition.expression),
    clusterBy,
    partitionExpirationDays: Number(valueOf(options?.partition_expiration_days)) || undefined,
    requirePartitionFilter: valueOf(options?.require_partition_filter) === true,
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
  const location = valueOf(created?.options.location);
  return { location: typeof location === "string" ? location : undefined, tables };
}

/** Options are stored as their GoogleSQL. */
function valueOf(option: string | undefined): unknown {
  const tree = option === undefined ? undefined : parseExpression(sqlFromText(option)).tree;
  return tree?.kind === "literal" ? tree.value : undefined;
}
