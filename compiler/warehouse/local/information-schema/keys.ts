// The views of primary and foreign keys. BigQuery records these and enforces none, and so does the local engine.
import { isSameTable, quoteString, type TableName } from "../../../base/table-name.js";
import type { TableKey } from "../../../googlesql/statements/definitions.js";
import { freeName, PRIMARY } from "../../../googlesql/statements/keys.js";
import type { TableKey as ConfigKey } from "../../../model/action.js";
import { declarableKeys } from "../../keys.js";
import type { TableDefinition } from "../entries.js";
import { constantRows, type Contents, type Listed, type Row, type SchemaView } from "./view.js";

const NAMES = `constraint_catalog STRING, constraint_schema STRING, constraint_name STRING,
  table_catalog STRING, table_schema STRING, table_name STRING`;

/** A view with rows for each key. `rowsOf` gives the cells after the three that name the key. */
function perKey(columns: string, rowsOf: (key: TableKey, owner: Listed, contents: Contents) => Row[]): SchemaView {
  return (contents) =>
    constantRows(
      `${NAMES}, ${columns}`,
      contents.tables.flatMap((owner) =>
        (owner.details?.keys ?? []).flatMap((key) => {
          const names = contents.namesOf({ ...owner.table, name: `${owner.table.name}.${key.name}` });
          return rowsOf(key, owner, contents).map((row) => [...names, ...row]);
        }),
      ),
    );
}

export const KEY_VIEWS: Readonly<Record<string, SchemaView>> = {
  TABLE_CONSTRAINTS: perKey(
    "constraint_type STRING, is_deferrable STRING, initially_deferred STRING, enforced STRING",
    ({ references }, { table }, { namesOf }) => [
      [...namesOf(table), ...[references ? "FOREIGN KEY" : "PRIMARY KEY", "NO", "NO", "NO"].map(quoteString)],
    ],
  ),
  KEY_COLUMN_USAGE: perKey(
    "column_name STRING, ordinal_position INT64, position_in_unique_constraint INT64",
    ({ columns, references }, { table }, { namesOf }) =>
      columns.map((name, index) => {
        const position = references?.positions?.[index] ?? "NULL";
        return [...namesOf(table), quoteString(name), String(index + 1), String(position)];
      }),
  ),
  // For a foreign key, this view is about the table that the key refers to.
  CONSTRAINT_COLUMN_USAGE: perKey("column_name STRING", (key, owner, { namesOf }) => {
    const { table, columns } = key.references ?? { table: owner.table, columns: key.columns };
    return columns.map((name) => [...namesOf(table), quoteString(name)]);
  }),
};

/** The keys of a config, as the views are to list them for this table. */
export async function recordedKeys(
  keys: readonly ConfigKey[],
  { table, columns }: TableDefinition,
  find: (table: TableName) => TableDefinition | undefined,
): Promise<TableKey[]> {
  const { primaryKey, foreignKeys } = await declarableKeys(keys, columns, async (other) =>
    isSameTable(other, table) ? undefined : find(other)?.details?.keys?.find(({ name }) => name === PRIMARY)?.columns,
  );
  const recorded: TableKey[] = primaryKey ? [{ name: PRIMARY, columns: primaryKey }] : [];
  for (const { table: other, pairs } of foreignKeys) {
    const positions = pairs.map((_, index) => index + 1);
    const references = { table: other, columns: pairs.map((pair) => pair.referencedColumn), positions };
    recorded.push({ name: freeName(recorded), columns: pairs.map((pair) => pair.referencingColumn), references });
  }
  return recorded;
}
