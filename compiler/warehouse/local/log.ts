import { UserError } from "../../base/diagnostic.js";
import { shortName } from "../../base/table-name.js";
import { DAY_MS } from "../../base/temporal/calendar.js";
import { sameType, structOf } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import { duckName } from "../../translate/translation.js";
import type { Log } from "../warehouse.js";
import { STORE_NAME } from "./entries.js";
import { LocalSession } from "./session.js";
import type { Store } from "./store.js";

/** The log is written anew whenever a row is added, so a longer one would slow every run. */
const MOST_ELEMENTS = 20_000;

/** Adds the row, and removes the oldest, in one commit. Nothing else may be running. */
export async function appendToLog(store: Store, log: Log, row: readonly Value[]): Promise<void> {
  const { columns, description } = log;
  const table = store.qualify(log.table);
  const physical = store.names.of(table);
  // This ends an interrupt.
  await store.engine.disconnect();
  await store.prepareSchema(physical);
  await store.engine.using(async (connection) => {
    const session = new LocalSession(store, connection);
    const found = session.find(table);
    if (found && (found.kind !== "table" || !sameType(structOf(found.columns), structOf(columns)))) {
      const message = `${shortName(table)} does not have the columns that sqlxc gave it. Drop it, or rename it.`;
      throw new UserError({ code: "already-exists", message });
    }
    await session.state.atomically(async () => {
      if (!found) await session.createTable({ table, kind: "table", columns, description });
      await session.changeRows(table, async (sql) => {
        if (found) await session.run(withoutOldest(sql, log));
        const types = columns.map(({ type }) => type);
        await connection.appendRows({ ...physical, catalog: STORE_NAME }, types, [row]);
        return 1;
      });
    });
  });
}

/** To delete them would leave gaps, and closing those rewrites every large table that the run has made. */
function withoutOldest(table: string, { timeColumn, listColumn, keptDays }: Log): string {
  const [time, list] = [duckName(timeColumn), duckName(listColumn)];
  return `CREATE OR REPLACE TABLE ${table} AS FROM ${table} WHERE epoch_ms(${time}) >= ${Date.now() - keptDays * DAY_MS}
    QUALIFY coalesce(sum(len(${list})) OVER (ORDER BY ${time} DESC), 0) <= ${MOST_ELEMENTS} ORDER BY ${time}`;
}
