// BigQuery enforces no key, but its optimiser trusts those that are declared. A key that BigQuery would refuse is left
// out with a notice, since the table has its new rows by then, and the key was audited all the same.

import { fullName, shortName } from "../../base/table-name.js";
import type { TableKey } from "../../model/action.js";
import { declarableKeys } from "../keys.js";
import { columnsOf, referenceTo, type FullName, type Table, type TablePatch } from "./resources.js";
import type { Service } from "./service.js";

interface Keyed {
  readonly service: Service;
  readonly name: FullName;
  readonly table: Table;
}

/** The patch that leaves the table with just these keys. */
export async function constraintsPatch(
  keys: readonly TableKey[],
  { service, name, table }: Keyed,
): Promise<TablePatch> {
  const { primaryKey, foreignKeys, refused } = await declarableKeys(
    keys,
    columnsOf(table.schema?.fields),
    async (to) => {
      const other = service.qualify(to);
      if (fullName(other) === fullName(name)) return undefined;
      return (await service.tables.get(other))?.tableConstraints?.primaryKey?.columns;
    },
  );
  for (const { key, obstacle } of refused) {
    const subject = `The key (${key.columns.join(", ")}) of ${shortName(name)}`;
    service.notices.add(`${subject} is audited, but not declared to BigQuery: ${obstacle}.`);
  }
  if (!primaryKey && foreignKeys.length === 0) return { tableConstraints: null };
  const foreign = foreignKeys.map((key) => ({
    referencedTable: referenceTo(service.qualify(key.table)),
    columnReferences: [...key.pairs],
  }));
  const constraints = {
    primaryKey: primaryKey ? { columns: primaryKey } : null,
    foreignKeys: foreign.length > 0 ? foreign : null,
  };
  return { tableConstraints: constraints as Table["tableConstraints"] };
}
