// The tables in which sqlxc keeps its own records. They must work in the free sandbox, which has no DML.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { withTemporaryFolder } from "../../base/files.js";
import { shortName } from "../../base/table-name.js";
import { DAY_MS } from "../../base/temporal/calendar.js";
import type { Field } from "../../base/types.js";
import type { Log } from "../warehouse.js";
import { isScratch } from "./datasets.js";
import { unlessUnbilled } from "./errors.js";
import { jsonLines } from "./json-lines.js";
import { loadJob, schemaOf, type FullName, type Table } from "./resources.js";
import type { Row } from "./rows.js";
import type { Service } from "./service.js";

/**
 * Makes the table if it is missing. It must outlive its dataset's default expiry, unless that whole dataset is to go. The
 * sandbox forbids that. `loss` completes "The table will expire, and ...".
 */
export async function ensureLasting(service: Service, table: FullName, definition: Table, loss: string): Promise<void> {
  await service.datasets.ensure(table);
  const found =
    (await service.tables.get(table)) ??
    (await service.tables.create(table, definition)) ??
    (await service.tables.get(table));
  if (!found?.expirationTime || isScratch(table)) return;
  await service.tryTo(`${shortName(table)} will expire, and ${loss}.`, () =>
    service.tables.patch(table, { expirationTime: null }).catch(unlessUnbilled),
  );
}

/** A load is free, but a table takes only 1,500 of them a day. */
export function loadRows(service: Service, table: FullName, columns: readonly Field[], rows: Row[]): Promise<void> {
  return withTemporaryFolder("rows", async (folder) => {
    const upload = join(folder, "records.jsonl");
    await writeFile(upload, jsonLines(rows, columns, "bigquery"));
    await service.jobs.run({ configuration: loadJob(table, "WRITE_APPEND"), isAtomic: true, mustFinish: true, upload });
  });
}

/** Old rows go with their partitions, at no cost. A dataset that gives partitions a shorter life has its way. */
export async function appendToLog(service: Service, log: Log, row: Row): Promise<void> {
  const table = service.qualify(log.table);
  const { defaultPartitionExpirationMs = Infinity } = await service.datasets.ensure(table);
  const expirationMs = String(Math.min(log.keptDays * DAY_MS, Number(defaultPartitionExpirationMs)));
  const definition = {
    description: log.description,
    schema: { fields: schemaOf(log.columns) },
    timePartitioning: { type: "DAY", field: log.timeColumn, expirationMs },
  };
  await ensureLasting(service, table, definition, "its rows will then be lost");
  await loadRows(service, table, log.columns, [row]);
}
