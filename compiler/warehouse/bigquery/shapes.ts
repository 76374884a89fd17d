import type { ColumnRules } from "../../googlesql/statements/definitions.js";
import type { PartitionKey } from "../../model/partition-by.js";
import type { StoredDataset, StoredSchema } from "../../model/schema.js";
import { STATUS, unless } from "./errors.js";
import { guardsIn } from "./properties.js";
import { datasetPath, type Dataset, type FieldSchema, type FullName, type Table } from "./resources.js";
import { hasRowPolicies } from "./row-policies.js";
import { columnsOf } from "./schema.js";
import type { Service } from "./service.js";

const MILLISECONDS_A_DAY = 86_400_000;

export async function shapeOf(service: Service, name: FullName): Promise<StoredSchema | undefined> {
  const table = await service.tables.get(name);
  if (!table) return undefined;
  const { schema: { fields = [] } = {}, type, timePartitioning } = table;
  return {
    kind: type === "VIEW" ? "view" : type === "MATERIALIZED_VIEW" ? "materialized view" : "table",
    columns: columnsOf(fields).map((column, index) => ({ ...column, rules: rulesOf(fields[index] ?? {}) })),
    partitioning: partitioningIn(table),
    clusterBy: table.clustering?.fields ?? [],
    partitionExpirationDays: Number(timePartitioning?.expirationMs) / MILLISECONDS_A_DAY || undefined,
    requirePartitionFilter: table.requirePartitionFilter ?? false,
    hasRowPolicies: await hasRowPolicies(service, name, table),
    hasPolicyTags: guardsIn(fields).length > 0,
  };
}

function rulesOf({ mode, maxLength, precision, scale, fields }: FieldSchema): ColumnRules {
  const parameters = [maxLength, precision, scale].filter((written) => written !== undefined).map(Number);
  return {
    required: mode === "REQUIRED",
    parameters: parameters.length > 0 ? parameters : undefined,
    fields: fields?.map(rulesOf),
  };
}

function partitioningIn({ timePartitioning: time, rangePartitioning: integers }: Table): PartitionKey | undefined {
  if (time) return { column: time.field ?? "_PARTITIONTIME", unit: time.type ?? "DAY" };
  const { start, end, interval } = integers?.range ?? {};
  return integers && { column: integers.field ?? "", unit: [start, end, interval].join(", ") };
}

export async function datasetOf({ api, tables }: Service, name: FullName): Promise<StoredDataset | undefined> {
  const dataset = await api.send<Dataset>({ path: datasetPath(name) }).catch(unless(STATUS.notFound));
  return dataset && { location: dataset.location, tables: await tables.namesIn(name) };
}
