// BigQuery marks a table as modified when someone gives it a label, and counts fewer rows when a partition expires.
// Neither is a reason to build every partition of a partitioned job again, so its partitions are asked what happened.

import { hashOf } from "../../base/hash.js";
import { partitionLifetime } from "./expiry.js";
import { partitionsOf } from "./partitions.js";
import type { FullName, Table } from "./resources.js";
import { columnsOf } from "./schema.js";
import type { Service } from "./service.js";
import type { PartitionsRecord, TableRecord } from "./state.js";
import { stampOf } from "./stored-table.js";

const MICROS_A_MILLISECOND = 1000;
const PARTITION_ID = /^(\d{4})(\d\d)?(\d\d)?(\d\d)?$/;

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
  const stamp = stampOf(table);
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

function startOf(id: string): number {
  const [, year, month = "01", day = "01", hour = "00"] = PARTITION_ID.exec(id) ?? [];
  return Date.parse(`${year}-${month}-${day}T${hour}:00:00Z`);
}
