import { hashOf } from "../../base/hash.js";
import { unplacedSql } from "../../base/sql.js";
import { quoteName, quoteString } from "../../base/table-name.js";
import { HOUR_MS } from "../../base/temporal/calendar.js";
import { labelOfPartitionId, periodsIn } from "../../lower/periods.js";
import { versionOf } from "./describe.js";
import { failedFor } from "./errors.js";
import { columnsOf, type FullName, type Table } from "./resources.js";
import { allRows } from "./rows.js";
import type { Service } from "./service.js";
import { BigQuerySession } from "./session.js";
import type { PartitionsRecord, TableRecord } from "./state.js";
import { partitionLifetime } from "./table-settings.js";

/** Holds streamed rows, and those whose dates are out of range, whichever days they are of. */
const MIXED_PARTITIONS = ["__UNPARTITIONED__", "__STREAMING_UNPARTITIONED__"];

/** A version for each partition that has rows, by its id, if the table is partitioned by time on that column. */
export async function partitionVersions(
  service: Service,
  name: FullName,
  column: string,
): Promise<Map<string, string> | undefined> {
  const table = await service.tables.getRecent(name);
  const isByColumn = table?.type === "TABLE" && table.timePartitioning?.field?.toLowerCase() === column.toLowerCase();
  const partitions = isByColumn ? await partitionsOf(service, name, table) : undefined;
  // A deletion may leave the time as it was, but not the count.
  return partitions && new Map(partitions.map(({ id, modifiedMicros, rows }) => [id, `${modifiedMicros}/${rows}`]));
}

export interface Partition {
  readonly id: string;
  readonly modifiedMicros: number;
  readonly rows: number;
}

/** The partitions that have rows. Undefined unless they account for all of the table's rows. */
export async function partitionsOf(service: Service, name: FullName, table: Table): Promise<Partition[] | undefined> {
  if (table.streamingBuffer) return undefined;
  const text = `SELECT partition_id, UNIX_MICROS(last_modified_time), total_rows
FROM ${quoteName(`${name.project}.${name.dataset}`)}.INFORMATION_SCHEMA.PARTITIONS
WHERE table_name = ${quoteString(name.name)} AND total_rows > 0`;
  const result = await new BigQuerySession(service).query(unplacedSql(text)).catch((error: unknown) => {
    // The view takes rights on the whole dataset, and a linked dataset may have none.
    if (failedFor(error, "accessDenied", "notFound", "invalid", "invalidQuery")) return undefined;
    throw error;
  });
  if (!result) return undefined;
  const partitions = (await allRows(result)).map(([id, time, rows]) => ({
    id: String(id),
    modifiedMicros: Number(time),
    rows: Number(rows),
  }));
  // The view may lag behind the table.
  const isWhole = partitions.reduce((sum, { rows }) => sum + rows, 0) === Number(table.numRows ?? 0);
  return isWhole && !partitions.some(({ id }) => MIXED_PARTITIONS.includes(id)) ? partitions : undefined;
}

// BigQuery marks a table as modified when someone gives it a label, and counts fewer rows when a partition expires.
// Neither is a reason to build every partition of a partitioned job again, so its partitions are asked what happened.

const MICROS_A_MILLISECOND = 1000;

/** What to record of a partitioned job's table as it is published. Only one whose partitions expire costs a query. */
export async function recordPartitions(service: Service, name: FullName, table: Table): Promise<PartitionsRecord> {
  let rows: PartitionsRecord["rows"];
  await service.tryTo("The rows of each partition were not counted.", async () => {
    const partitions = table.timePartitioning?.expirationMs ? await partitionsOf(service, name, table) : undefined;
    rows = partitions && Object.fromEntries(partitions.map(({ id, rows }) => [id, rows]));
  });
  return { columns: hashOf(columnsOf(table.schema?.fields)), rows };
}

/** The record as it would be had the table been published as it is now, if only its settings or its age have changed it. */
export async function allowingForUpkeep(
  service: Service,
  { name, table, record }: { name: FullName; table: Table; record: TableRecord },
): Promise<TableRecord> {
  const stamp = versionOf(table);
  if (!record.partitions || !record.stamp || !stamp || stamp === record.stamp) return record;
  const [created, modified, rowCount] = record.stamp.split("/");
  const isSameTable =
    created === table.creationTime && record.partitions.columns === hashOf(columnsOf(table.schema?.fields));
  const partitions = isSameTable ? await partitionsOf(service, name, table) : undefined;
  const isUnwritten = partitions?.every(
    ({ modifiedMicros }) => Math.floor(modifiedMicros / MICROS_A_MILLISECOND) <= Number(modified),
  );
  if (!partitions || !isUnwritten) return record;
  if (rowCount === table.numRows) return { ...record, stamp, knownAs: record.knownAs ?? record.stamp };

  // A deletion may leave a partition's time as it was, so each must have all of its rows, or be old enough to be gone.
  const counts = new Map(partitions.map(({ id, rows }) => [id, rows]));
  const isAccountedFor = ([id, rows]: [string, number]): boolean =>
    counts.has(id) ? counts.get(id) === rows : startOf(id) + partitionLifetime(table) <= Date.now();
  const { rows } = record.partitions;
  return rows && Object.entries(rows).every(isAccountedFor) ? { ...record, stamp, knownAs: undefined } : record;
}

const startOf = (id: string): number => (periodsIn(labelOfPartitionId(id), "hour")?.first ?? Number.NaN) * HOUR_MS;
