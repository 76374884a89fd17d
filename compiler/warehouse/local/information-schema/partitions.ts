// Local tables are not stored in partitions, so this view counts the rows that each partition would have.
import { quoteName, quoteTable } from "../../../base/table-name.js";
import { partitionKeyOf } from "../../../model/partition-by.js";
import { constantRows, type Contents, type Listed } from "./view.js";

const COLUMNS =
  "table_catalog STRING, table_schema STRING, table_name STRING, partition_id STRING, total_rows INT64, storage_tier STRING";

const ID_FORMATS: Readonly<Record<string, string>> = { HOUR: "%Y%m%d%H", DAY: "%Y%m%d", MONTH: "%Y%m", YEAR: "%Y" };

/** GoogleSQL for the id of a row's partition, which is NULL if the value lies outside all partitions. */
function idOf(column: string, unit: string): string {
  const format = ID_FORMATS[unit];
  if (format) {
    const moment = `CAST(${column} AS DATETIME)`;
    return `IF(${moment} >= '1960-01-01' AND ${moment} < '2160-01-01', FORMAT_DATETIME('${format}', ${moment}), NULL)`;
  }
  const [start, end, step] = unit.split(", ");
  return `IF(${column} >= ${start} AND ${column} < ${end}, CAST(${column} - MOD(${column} - (${start}), ${step}) AS STRING), NULL)`;
}

function partitionsOf({ table, details }: Listed, { namesOf }: Contents): string {
  const select = (id: string): string =>
    `SELECT ${namesOf(table).join(", ")}, ${id} AS id, COUNT(*), 'ACTIVE' FROM ${quoteTable(table)} AS partitioned_table_`;
  if (!details?.partition) return select("NULL");
  const column = `partitioned_table_.${quoteName(details.partition.column)}`;
  const id = idOf(column, partitionKeyOf(details.partition.expression).unit);
  // The condition is there for a table that requires one.
  return `${select(`IF(${column} IS NULL, '__NULL__', COALESCE(${id}, '__UNPARTITIONED__'))`)}
    WHERE ${column} IS NULL OR ${column} IS NOT NULL GROUP BY 4`;
}

export function partitionsView(contents: Contents): string {
  const tables = contents.tables.filter(({ kind }) => kind === "table");
  return [constantRows(COLUMNS, []), ...tables.map((table) => partitionsOf(table, contents))].join(" UNION ALL ");
}
