import { createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { UserError } from "../../base/diagnostic.js";
import { withTemporaryFolder } from "../../base/files.js";
import { unplacedSql } from "../../base/sql.js";
import { shortName } from "../../base/table-name.js";
import { typeSql, type Field } from "../../base/types.js";
import { failedFor } from "./errors.js";
import { jsonLines } from "./json-lines.js";
import { columnsOf, type FullName } from "./resources.js";
import { allRows, rowsOfTable, type RowSource } from "./rows.js";
import type { Service } from "./service.js";
import { BigQuerySession } from "./session.js";
import { allRowsOf, hasRowPolicies } from "./target.js";

export interface Downloaded {
  readonly columns: readonly Field[];
  readonly rowCount: number;
}

/** Writes a table's rows, or the first `limit` of them, as JSON Lines. */
export async function download(
  service: Service,
  table: FullName,
  to: { path: string; limit?: number },
): Promise<Downloaded> {
  const { columns, pages } = await rowsOf(service, table, to.limit);
  let rowCount = 0;
  await pipeline(async function* () {
    for await (const rows of pages) {
      service.jobs.stopIfInterrupted();
      rowCount += rows.length;
      yield jsonLines(rows, columns, "sqlxc");
    }
  }, createWriteStream(to.path));
  return { columns, rowCount };
}

/** A plain table is listed for free. Anything else takes a query, which is billed. */
async function rowsOf(service: Service, name: FullName, limit: number | undefined): Promise<RowSource> {
  const table = await service.tables.get(name);
  if (!table) throw new UserError({ code: "unknown-table", message: `Table ${shortName(name)} was not found.` });
  if (table.type === "TABLE" && !(await hasRowPolicies(service, name, table))) {
    const columns = columnsOf(table.schema?.fields);
    if (await isListable(rowsOfTable(service.api, name, columns, 1)))
      return rowsOfTable(service.api, name, columns, limit);
  }
  const text = `SELECT * FROM ${allRowsOf(name, table)}${limit === undefined ? "" : ` LIMIT ${limit}`}`;
  return new BigQuerySession(service).query(unplacedSql(text));
}

/** BigQuery lists no rows of an Iceberg table or of one with fine-grained DML, and none to a reader of masked values. */
async function isListable(firstRow: RowSource): Promise<boolean> {
  try {
    await allRows(firstRow);
    return true;
  } catch (error) {
    if (failedFor(error, "invalid", "invalidQuery", "accessDenied", "notImplemented")) return false;
    throw error;
  }
}

/** The local engine writes the file, so that it is the same whichever engine holds the rows. */
export function exportTable(
  service: Service,
  table: FullName,
  to: { path: string; format: "csv" | "parquet" },
): Promise<number> {
  return withTemporaryFolder("rows", async (folder) => {
    const path = join(folder, "rows.jsonl");
    const { columns } = await download(service, table, { path });
    const { size, mtimeMs } = await stat(path);
    const fields = columns.map(({ name, type }) => ({ name, type: typeSql(type) }));
    const { LocalWarehouse } = await import("../local/index.js");
    const local = await LocalWarehouse.open({ path: join(folder, "rows.duckdb") });
    try {
      const draft = await local.draft(table);
      await draft.load([{ path, bytes: size, modifiedMs: mtimeMs }], { from: path, fields, encoding: "utf-8" });
      await draft.publish({ provenance: {}, columns: [] });
      return await local.export(table, to.path, to.format);
    } finally {
      await local.close();
    }
  });
}
