import { toPlainValue, type PlainValue } from "../base/plain-value.js";
import { sqlFromText } from "../base/sql.js";
import { formatType } from "../base/types.js";

export interface QueryResult {
  /** Each type is a BigQuery one, such as `ARRAY<STRUCT<a INT64>>`. */
  readonly columns: { readonly name: string; readonly type: string }[];
  readonly rows: PlainValue[][];
}

export interface OpenWarehouse {
  /** Runs a GoogleSQL statement or script, and gives the rows of its last statement. */
  query(sql: string): Promise<QueryResult>;
  /** Frees the file for other processes. */
  close(): Promise<void>;
}

export interface OpenOptions {
  /** What `dataset.table` means. Without it, the one project that has such a table. */
  readonly defaultProject?: string;
  /** Holds `<dataset>/<table>.csv` and the like, for tables that the warehouse lacks. */
  readonly fixturesFolder?: string;
  /** Shares the file with other readers, and refuses to change it. */
  readonly readOnly?: boolean;
}

/** Opens or creates a local warehouse. The path ":memory:" gives one that lasts until it is closed. */
export async function openLocalWarehouse(path: string, options: OpenOptions = {}): Promise<OpenWarehouse> {
  // Loaded here, so that programs that only compile never load DuckDB.
  const { LocalWarehouse } = await import("./local/index.js");
  const warehouse = await LocalWarehouse.open({ ...options, path });
  return {
    async query(sql) {
      const { columns, rows } = await warehouse.execute(sqlFromText(sql));
      return {
        columns: columns.map(({ name, type }) => ({ name, type: formatType(type) })),
        rows: rows.map((row) => columns.map(({ type }, index) => toPlainValue(row[index] ?? null, type))),
      };
    },
    close: () => warehouse.close(),
  };
}
