// BigQuery enforces no key, but its optimiser trusts those that are declared. A key that BigQuery would refuse is left
// out with a notice, since the table has its new rows by then, and the key was audited all the same.

import { fullName, shortName } from "../../base/table-name.js";
import type { TableKey } from "../../model/action.js";
import { columnsOf, referenceTo, type FullName, type Table, type TablePatch } from "./resources.js";
import type { Service } from "./service.js";

const KEY_TYPES = ["BIGNUMERIC", "BOOL", "BYTES", "DATE", "DATETIME", "INT64", "NUMERIC", "STRING", "TIMESTAMP"];
const MOST_KEY_COLUMNS = 16;
const MOST_FOREIGN_KEYS = 64;

type ForeignKey = NonNullable<NonNullable<Table["tableConstraints"]>["foreignKeys"]>[number];

interface Keyed {
  readonly service: Service;
  readonly name: FullName;
  readonly table: Table;
}

const isSameColumn = (a = "", b = ""): boolean => a.toLowerCase() === b.toLowerCase();

/** The patch that leaves the table with just these keys. */
export async function constraintsPatch(keys: readonly TableKey[], keyed: Keyed): Promise<TablePatch> {
  const { service, name, table } = keyed;
  let primaryKey: { columns: string[] } | undefined;
  const foreignKeys: ForeignKey[] = [];
  for (const key of keys) {
    const stored = columnsOf(table.schema?.fields).filter(({ type }) => KEY_TYPES.includes(type.kind));
    const columns = key.columns.flatMap((column) => stored.find((one) => isSameColumn(one.name, column))?.name ?? []);
    let obstacle: string | undefined;
    if (columns.length < key.columns.length || columns.length > MOST_KEY_COLUMNS) {
      obstacle = `it takes at most ${MOST_KEY_COLUMNS} top-level columns, of the types ${KEY_TYPES.join(", ")}`;
    } else if (!key.references) primaryKey = { columns };
    else if (foreignKeys.length === MOST_FOREIGN_KEYS) obstacle = `it takes ${MOST_FOREIGN_KEYS} foreign keys a table`;
    else {
      const foreignKey = await foreignKeyOf(columns, key.references, keyed);
      if (foreignKey) foreignKeys.push(foreignKey);
      else obstacle = "a foreign key must lead to the declared primary key of another table";
    }
    const subject = `The key (${key.columns.join(", ")}) of ${shortName(name)}`;
    if (obstacle) service.notices.add(`${subject} is audited, but not declared to BigQuery: ${obstacle}.`);
  }
  if (!primaryKey && foreignKeys.length === 0) return { tableConstraints: null };
  const constraints = { primaryKey: primaryKey ?? null, foreignKeys: foreignKeys.length > 0 ? foreignKeys : null };
  return { tableConstraints: constraints as Table["tableConstraints"] };
}

async function foreignKeyOf(
  columns: readonly string[],
  references: NonNullable<TableKey["references"]>,
  { service, name }: Keyed,
): Promise<ForeignKey | undefined> {
  const other = service.qualify(references.table);
  if (fullName(other) === fullName(name)) return undefined;
  const primary = (await service.tables.get(other))?.tableConstraints?.primaryKey?.columns ?? [];
  const columnReferences = primary.map((referencedColumn) => ({
    referencingColumn: columns[references.columns.findIndex((column) => isSameColumn(column, referencedColumn))],
    referencedColumn,
  }));
  const isWhole = primary.length === columns.length && columnReferences.every((one) => one.referencingColumn);
  return isWhole ? { referencedTable: referenceTo(other), columnReferences } : undefined;
}
