import { quoteName, quoteString, quoteTable } from "../../../compiler/base/table-name.js";
import { partsOf } from "../../../compiler/googlesql/statements/names.js";
import { tableMentions } from "../../../compiler/googlesql/syntax/table-mentions.js";
import { everyPartition } from "../../../compiler/lower/script.js";

const ID_FORMATS = { HOUR: "%Y%m%d%H", DAY: "%Y%m%d", MONTH: "%Y%m", YEAR: "%Y" };
const ROW = "STRUCT<table_name STRING, partition_id STRING, total_rows INT64, last_modified_time TIMESTAMP>";

/** The query with INFORMATION_SCHEMA.PARTITIONS, which the local engine lacks, written out for time partitions. */
export async function withPartitionsView(text, statements, { catalog, project }) {
  const isView = ({ path }) => partsOf(path).slice(-2).join(".").toUpperCase() === "INFORMATION_SCHEMA.PARTITIONS";
  let result = text;
  for (const { path } of tableMentions(statements).filter(isView).toReversed()) {
    const [dataset, owner = project] = partsOf(path).slice(0, -2).toReversed();
    const rows = [];
    for (const { table } of catalog.entries()) {
      if (table.project === owner && table.dataset === dataset) rows.push(...(await partitionsOf(catalog, table)));
    }
    const view = `(SELECT * FROM UNNEST(ARRAY<${ROW}>[${rows.join(", ")}]))`;
    result = result.slice(0, path.range.start) + view + result.slice(path.range.end);
  }
  return result;
}

/** A partition counts as modified when it is next seen with other rows, and when its whole table was rewritten. */
async function partitionsOf(catalog, table) {
  const details = catalog.get(table);
  const { timePartitioning } = details.settings;
  if (!timePartitioning) return [];
  const id = `FORMAT_TIMESTAMP('${ID_FORMATS[timePartitioning.type]}', TIMESTAMP(${quoteName(timePartitioning.field)}))`;
  const digest = "SUM(CAST(FARM_FINGERPRINT(TO_JSON_STRING(each_row)) AS BIGNUMERIC))";
  const { rows } = await catalog.sql(
    `SELECT IFNULL(${id}, '__NULL__'), COUNT(*), ${digest} FROM ${quoteTable(table)} AS each_row WHERE ${everyPartition(quoteName(timePartitioning.field))} GROUP BY 1`,
  );
  const seen = (details.partitionTimes ??= {});
  return rows.map(([partition, count, contents]) => {
    const state = `${details.rewrittenAt} ${count} ${contents}`;
    if (seen[partition]?.state !== state) seen[partition] = { state, time: details.rowsChangedAt };
    return `(${quoteString(table.name)}, '${partition}', ${count}, TIMESTAMP_MILLIS(${seen[partition].time}))`;
  });
}
