import type { TableName } from "../../base/table-name.js";
import type { StoredTable } from "../warehouse.js";
import type { Table } from "./resources.js";
import { columnsOf } from "./schema.js";
import type { TableRecord } from "./state.js";

/** Changes whenever a table's rows do, or a view's definition. Absent where rows can change without a trace. */
export function stampOf(table: Table): string | undefined {
  const { type, streamingBuffer, creationTime, lastModifiedTime, numRows, materializedView, maxStaleness } = table;
  if (streamingBuffer || type === "EXTERNAL") return undefined;
  // A refresh changes what a materialized view shows only if the view may be stale. Its query cannot be altered.
  if (materializedView) return [creationTime, maxStaleness && materializedView.lastRefreshTime].join("/");
  return [creationTime, lastModifiedTime, numRows].join("/");
}

/** BigQuery's stamp also changes with a description, for which no dependent need be built again. */
export function reportedStamp(table: Table, record: TableRecord | undefined): string | undefined {
  const stamp = stampOf(table);
  return stamp === record?.stamp ? (record?.knownAs ?? stamp) : stamp;
}

export function storedTableOf(name: TableName, table: Table, record: TableRecord | undefined): StoredTable {
  const isView = table.type === "VIEW" || table.type === "MATERIALIZED_VIEW";
  // A table that change data capture fills takes in its changes late, and nothing is promised of when that shows.
  const mayLag = !isView && table.maxStaleness !== undefined && !record?.provenance;
  return {
    table: name,
    kind: isView ? "view" : "table",
    columns: columnsOf(table.schema?.fields),
    ...(!isView && { rowCount: Number(table.numRows ?? 0) }),
    ...(isView && { query: (table.view ?? table.materializedView)?.query }),
    ...(!isView && { storageStamp: [table.creationTime, record?.copiedAt].join("/") }),
    stamp: mayLag ? undefined : reportedStamp(table, record),
    ...(record?.provenance && { provenance: record.provenance, publishedStamp: record.knownAs ?? record.stamp }),
  };
}
