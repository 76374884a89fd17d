// Which of a config's keys BigQuery takes. The local engine records the same ones, so INFORMATION_SCHEMA agrees.
import type { TableName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import type { TableKey } from "../model/action.js";
import { columnKey, findColumn } from "../model/schema.js";

const KEY_TYPES = ["BIGNUMERIC", "BOOL", "BYTES", "DATE", "DATETIME", "INT64", "NUMERIC", "STRING", "TIMESTAMP"];
const MOST_KEY_COLUMNS = 16;
const MOST_FOREIGN_KEYS = 64;

export interface ForeignKey {
  readonly table: TableName;
  /** In the order of that table's primary key. */
  readonly pairs: readonly { readonly referencingColumn: string; readonly referencedColumn: string }[];
}

/** Columns are spelled as their tables have them. */
export interface DeclaredKeys {
  readonly primaryKey?: readonly string[];
  readonly foreignKeys: readonly ForeignKey[];
  /** The other keys, each with why it is not taken, as a clause. */
  readonly refused: readonly { readonly key: TableKey; readonly obstacle: string }[];
}

/** `primaryKeyOf` gives the declared primary key of another table, and nothing for the keys' own table. */
export async function declarableKeys(
  keys: readonly TableKey[],
  tableColumns: readonly Field[],
  primaryKeyOf: (table: TableName) => Promise<readonly string[] | undefined>,
): Promise<DeclaredKeys> {
  const usable = tableColumns.filter(({ type }) => KEY_TYPES.includes(type.kind));
  let primaryKey: string[] | undefined;
  const foreignKeys: ForeignKey[] = [];
  const refused: DeclaredKeys["refused"][number][] = [];
  for (const key of keys) {
    const columns = key.columns.flatMap((column) => findColumn(usable, column)?.name ?? []);
    let obstacle: string | undefined;
    if (columns.length < key.columns.length || columns.length > MOST_KEY_COLUMNS) {
      obstacle = `it takes at most ${MOST_KEY_COLUMNS} top-level columns, of the types ${KEY_TYPES.join(", ")}`;
    } else if (!key.references) primaryKey = columns;
    else if (foreignKeys.length === MOST_FOREIGN_KEYS) obstacle = `it takes ${MOST_FOREIGN_KEYS} foreign keys a table`;
    else {
      const pairs = pairsOf(columns, key.references.columns, (await primaryKeyOf(key.references.table)) ?? []);
      if (pairs) foreignKeys.push({ table: key.references.table, pairs });
      else obstacle = "a foreign key must lead to the declared primary key of another table";
    }
    if (obstacle) refused.push({ key, obstacle });
  }
  return { primaryKey, foreignKeys, refused };
}

/** Undefined unless the referenced columns are just those of the primary key. */
function pairsOf(
  columns: readonly string[],
  referenced: readonly string[],
  primary: readonly string[],
): ForeignKey["pairs"] | undefined {
  const pairs = primary.flatMap((referencedColumn) => {
    const at = referenced.findIndex((name) => columnKey({ name }) === columnKey({ name: referencedColumn }));
    const referencingColumn = columns[at];
    return referencingColumn === undefined ? [] : { referencingColumn, referencedColumn };
  });
  return pairs.length === primary.length && pairs.length === columns.length ? pairs : undefined;
}
