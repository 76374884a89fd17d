import { quoteString, type TableName } from "../../../base/table-name.js";
import type { ObjectEntry, ObjectKind, TableDefinition } from "../entries.js";

export interface Listed extends TableDefinition {
  /** A fixture has none of these. */
  readonly createdMs?: number;
  readonly modifiedMs?: number;
  readonly rowCount?: number;
}

/** What lies in the dataset or the region that a query asks about. */
export interface Contents {
  /** In lower case. Absent if the query names a dataset. */
  readonly region?: string;
  readonly tables: readonly Listed[];
  /** A name in each dataset that exists, perhaps several times over. */
  readonly datasets: readonly TableName[];
  objects<T extends object>(kind: ObjectKind): readonly ObjectEntry<T>[];
  /** The project, the dataset and the name, as GoogleSQL. */
  namesOf(name: TableName): string[];
}

/** Gives the view's query. */
export type SchemaView = (contents: Contents) => string;

/** Each cell is GoogleSQL. */
export type Row = readonly string[];

export const yesOrNo = (fact: boolean): string => (fact ? "'YES'" : "'NO'");
export const textOrNull = (text: string | undefined): string => (text === undefined ? "NULL" : quoteString(text));

export function constantRows(columns: string, rows: readonly Row[]): string {
  return `SELECT * FROM UNNEST(ARRAY<STRUCT<${columns}>>[${rows.map((row) => `(${row.join(", ")})`).join(", ")}])`;
}

/** A view with rows for each table. `columns` are those after the three that name it. */
export function perTable(columns: string, rowsOf: (table: Listed, contents: Contents) => readonly Row[]): SchemaView {
  return (contents) =>
    constantRows(
      `table_catalog STRING, table_schema STRING, table_name STRING, ${columns}`,
      contents.tables.flatMap((listed) =>
        rowsOf(listed, contents).map((row) => [...contents.namesOf(listed.table), ...row]),
      ),
    );
}
