import { INT64 } from "../../../base/types.js";
import { wrap } from "../../../duckdb/connection.js";
import type { ChangeEffect, InsertEffect } from "../../../googlesql/statements/effect.js";
import * as changes from "../../../translate/statements/changes.js";
import type { Translation } from "../../../translate/translation.js";
import { storedRows } from "../stored-values.js";
import { failure } from "./errors.js";
import { placingFailure, translate, type Frame } from "./run.js";

/** Gives the number of rows added. */
export function insertRows(frame: Frame, { table, columns, query }: InsertEffect): Promise<number> {
  const { session } = frame.run;
  return session.changeRows(table, (stored) =>
    placingFailure(
      frame,
      (within) => translate(within, query),
      (rows) => session.run(wrap(rows, (sql) => `INSERT INTO ${stored} ${storedRows(sql, columns)}`)),
    ),
  );
}

/** Works out the changes, and gives the number of rows that they add, update or delete. */
async function stage(frame: Frame, effect: ChangeEffect, table: changes.StoredTable): Promise<number> {
  const { session } = frame.run;
  const rowNumber = effect.scan.columns.at(-1);
  const translated = (within: Frame): Translation =>
    translate(within, effect.query, ({ columns }) =>
      columns.some(({ id }) => id === rowNumber?.id) ? changes.numberedRows(table) : undefined,
    );
  await placingFailure(frame, translated, (query) =>
    session.run(wrap(query, (sql) => changes.stageChanges(storedRows(sql, changes.changeColumns(effect.columns))))),
  );
  const counts = ["all", "repeated"].map((name) => ({ name, type: INT64 }));
  const [all = 0, repeated = 0] = (await session.query(changes.COUNT_CHANGES, counts)).rows.flat().map(Number);
  if (repeated > 0 && effect.matchesOnce) {
    const hint = "Keep one source row for each key, such as with QUALIFY ROW_NUMBER() OVER (PARTITION BY ...) = 1.";
    throw failure("UPDATE/MERGE must match at most one source row for each target row", hint);
  }
  return all - repeated;
}

/** Gives the number of rows affected, as BigQuery counts them: also those that were updated to what they were. */
export async function changeRows(frame: Frame, effect: ChangeEffect): Promise<number> {
  const { session } = frame.run;
  const storesRows = effect.columns.length > 0;
  let affected = 0;
  await session.changeRows(effect.table, async (sql) => {
    const table = { sql, columns: effect.scan.columns.slice(0, -1) };
    affected = await stage(frame, effect, table);
    const changed = affected - (storesRows && affected > 0 ? await session.run(changes.dropIdleChanges(table)) : 0);
    if (changed > 0) await session.run(changes.removeChangedRows(table));
    if (changed > 0 && storesRows) await session.run(changes.addChangedRows(table));
    await session.run(changes.DROP_CHANGES);
    return changed;
  });
  return affected;
}
