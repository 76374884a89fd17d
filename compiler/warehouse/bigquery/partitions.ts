import { quoteName, quoteString } from "../../base/quote.js";
import { failedFor } from "./errors.js";
import type { FullName, Table } from "./resources.js";
import { allRows } from "./rows.js";
import type { Service } from "./service.js";
import { BigQuerySession } from "./session.js";

/** Holds streamed rows, and those whose dates are out of range, whichever days they are of. */
const MIXED_PARTITIONS = ["__UNPARTITIONED__", "__STREAMING_UNPARTITIONED__"];

/** A stamp for each partition that has rows, by its id, if the table is partitioned by time on that column. */
export async function stampPartitions(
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
  const result = await new BigQuerySession(service).query({ text, origins: [] }).catch((error: unknown) => {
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
