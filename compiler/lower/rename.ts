// The statements that give a stored table's columns their new names. A rename is due where the table has a former name
// of a column and lacks the present one, so carrying it out twice does nothing.
import { quoteName, quoteTable, type TableName } from "../base/table-name.js";
import { typeSql } from "../base/types.js";
import type { ColumnRename, Storage } from "../model/action.js";
import {
  findColumn,
  indexOfColumn,
  nestedColumns,
  withNestedColumns,
  type Column,
  type Schema,
  type StoredSchema,
} from "../model/schema.js";
import { everyPartition } from "./script.js";
import { tableDefinition } from "./source.js";

/** A column or a field at `path`, whose last name is to replace `from`. */
export interface DueRename {
  readonly path: readonly string[];
  readonly from: string;
}

/** The renames that the stored columns need, in an order in which they can be made. */
export function dueRenames(stored: readonly Column[], renames: readonly ColumnRename[]): DueRename[] {
  const due: DueRename[] = [];
  let [columns, left] = [stored, renames];
  // One rename may free the name that another needs.
  for (;;) {
    const [next] = left.flatMap((rename) => {
      const parents = rename.path.slice(0, -1);
      const siblings = parents.reduce((within, name) => fieldsOf(findColumn(within, name)), columns);
      const from = rename.renamedFrom.find((former) => findColumn(siblings, former));
      return from && !findColumn(siblings, rename.path.at(-1) ?? "") ? { rename, from } : [];
    });
    if (!next) return due;
    due.push({ path: next.rename.path, from: next.from });
    columns = renamedColumns(columns, due.slice(-1));
    left = left.filter((rename) => rename !== next.rename);
  }
}

const fieldsOf = (column: Column | undefined): readonly Column[] => (column ? nestedColumns(column) : []);

/** The same columns in the same order, under their new names. */
export function renamedColumns(columns: readonly Column[], renames: readonly DueRename[]): readonly Column[] {
  return renames.reduce((renamed, { path: [name = "", ...rest], from }) => {
    const found = findColumn(renamed, rest.length === 0 ? from : name);
    if (!found) return renamed;
    if (rest.length === 0) return renamed.with(renamed.indexOf(found), { ...found, name });
    const fields = renamedColumns(nestedColumns(found), [{ path: rest, from }]);
    return renamed.with(renamed.indexOf(found), withNestedColumns(found, fields));
  }, columns);
}

/** Given what follows FROM to read some rows, gives what reads them under their columns' new names. */
export function renamedRows(from: string, stored: readonly Column[], renames: readonly DueRename[]): string {
  if (renames.length === 0) return from;
  const values = renamedColumns(stored, renames).map((column, at) => {
    const { name, type } = stored[at] ?? column;
    const value = type === column.type ? quoteName(name) : `CAST(${quoteName(name)} AS ${typeSql(column.type)})`;
    return `${value} AS ${quoteName(column.name)}`;
  });
  return `(SELECT ${values.join(", ")} FROM ${from})`;
}

export function renamedSchema<S extends Schema>(schema: S, renames: readonly DueRename[]): S {
  const columns = renamedColumns(schema.columns, renames);
  const now = (name: string): string => columns[indexOfColumn(schema.columns, name)]?.name ?? name;
  const partitioning = schema.partitioning && { ...schema.partitioning, column: now(schema.partitioning.column) };
  return { ...schema, columns, partitioning, clusterBy: schema.clusterBy.map(now) };
}

/** Undefined where BigQuery's ALTER TABLE cannot do it: within a struct, or to a column of a key or of the layout. */
export function renameInPlace(
  table: TableName,
  stored: StoredSchema,
  renames: readonly DueRename[],
): string | undefined {
  const { partitioning, clusterBy, keyColumns = [] } = stored;
  const fixed = [partitioning?.column ?? "", ...clusterBy, ...keyColumns].map((name) => ({ name }));
  if (renames.some(({ path, from }) => path.length > 1 || findColumn(fixed, from))) return undefined;
  const clauses = renames.map(({ path, from }) => `RENAME COLUMN ${quoteName(from)} TO ${quoteName(path.join("."))}`);
  return `ALTER TABLE ${quoteTable(table)} ${clauses.join(", ")}`;
}

/** Copies the rows into the table's new definition, whose columns and fields take their values by position. */
export function renameByRewriting(table: TableName, stored: Schema, wanted: Schema, storage: Storage): string {
  const filter = stored.partitioning ? ` WHERE ${everyPartition(quoteName(stored.partitioning.column))}` : "";
  const name = quoteTable(table);
  return `CREATE OR REPLACE TABLE ${name} ${tableDefinition(wanted.columns, storage)} AS\nSELECT * FROM ${name}${filter}`;
}
