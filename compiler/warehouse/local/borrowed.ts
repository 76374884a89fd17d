// Another environment's file, attached for reading only. Its tables, views and functions join the catalog under names
// of their own. The names within its views and functions change likewise, so those still read that file's tables.

import { existsSync } from "node:fs";
import { editSql, sqlFromText } from "../../base/sql.js";
import type { TableName } from "../../base/table-name.js";
import type { Deferral } from "../../environment/deferral.js";
import { redirectNames } from "../../environment/index.js";
import type { CatalogFunction } from "../../googlesql/analysis/catalog.js";
import { duckName, duckString } from "../../translate/translation.js";
import { keyOf, type CatalogChange } from "./catalog.js";
import { Store } from "./store.js";

const DATABASE = "sqlxc deferred warehouse";

/** Lets `store` read the other environment's file until it is closed. A file that does not exist has no tables. */
export async function borrowTables(store: Store, deferral: Deferral): Promise<void> {
  const { otherFile: path, other: environment } = deferral;
  if (path === undefined || !existsSync(path)) return;
  // Opening it as a warehouse checks its format, and keeps writers out.
  const other = await Store.open({ path, readOnly: true, defaultProject: environment.defaultProject });
  const entries = [...other.catalog.all()].flatMap(([, stored]) => borrowed(stored, other, deferral));
  store.borrow({ ...deferral, close: () => other.close() }, entries);
  if (entries.length === 0) return;
  const attach = `ATTACH ${duckString(path)} AS ${duckName(DATABASE)} (TYPE duckdb, READ_ONLY)`;
  await store.engine.using((connection) => connection.run(attach));
}

/** A procedure is left out, as it would be called to write. */
function borrowed({ kind, name: nameThere, entry }: CatalogChange, other: Store, deferral: Deferral): CatalogChange[] {
  const name = deferral.nameHere(nameThere);
  const renamedIn = (text: string): string => {
    const sql = sqlFromText(text);
    const homeOf = (mention: TableName): TableName | undefined => {
      const full = { ...mention, project: mention.project ?? nameThere.project };
      const isStored = other.catalog.table(full) ?? other.catalog.get(keyOf("function", full));
      return isStored || mention.name.endsWith("*") ? deferral.nameHere(full) : undefined;
    };
    return editSql(sql, redirectNames(sql, homeOf)).text;
  };
  if (kind === "table" && entry) {
    const physical = entry.physical && { ...entry.physical, database: DATABASE };
    return [{ kind, name, entry: { ...entry, table: name, physical, query: entry.query && renamedIn(entry.query) } }];
  }
  if (kind !== "function" || !entry) return [];
  const routine = entry.definition as CatalogFunction;
  const isSql = routine.kind !== "javascript" && routine.kind !== "external";
  const definition = isSql ? { ...routine, body: renamedIn(routine.body) } : routine;
  return [{ kind, name, entry: { ...entry, name, definition } }];
}
