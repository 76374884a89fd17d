import { quoteName } from "../../base/quote.js";
import { joinSql } from "../../base/sql.js";
import { quoteTable } from "../../base/table-name.js";
import { STRING, TIMESTAMP, type Field } from "../../base/types.js";
import { hasErrorTable } from "../../dataform/actions/error-table.js";
import { renderAppend } from "../../lower/append.js";
import { wholeTable } from "../../lower/partition-filter.js";
import { fromConfig } from "../../lower/script.js";
import type { Action, ScreenedAction } from "../../model/action.js";
import { CAUGHT_COLUMN, errorTableOf, originalOf, REASON_COLUMN, setAsideRows } from "../../model/quarantine.js";
import { usingDraft } from "../../warehouse/using-draft.js";
import type { StoredTable } from "../../warehouse/warehouse.js";
import type { Build } from "../build.js";
import { addsRows, historyOf, keepsEarlierRows } from "../history.js";
import type { Inquiry } from "../inquiry.js";
import type { Batch } from "./batch.js";
import type { Incoming } from "./incoming.js";

const OWN_COLUMNS: readonly Field[] = [
  { name: REASON_COLUMN, type: STRING },
  { name: CAUGHT_COLUMN, type: TIMESTAMP },
];

/** The error table grows when its table does, and is otherwise replaced. */
export async function publishErrors(
  action: ScreenedAction,
  { incoming, batch }: { readonly incoming: Incoming; readonly batch: Batch | undefined },
  build: Build,
): Promise<StoredTable> {
  const { warehouse, plan, step, snapshot } = build;
  const errors: Action = step.errors ?? action;
  const table = errorTableOf(action.target);
  const stored = await warehouse.describe(table);
  if (stored && incoming.isEmpty) return stored;
  const grows = batch?.joins !== undefined || (action.kind === "incremental" && addsRows(action, build.stored, plan));
  const values = valuesOf(incoming.isEmpty ? (build.stored?.columns ?? []) : incoming.dataColumns, action, incoming);
  const rows = incoming.isEmpty
    ? `SELECT *, '' AS ${REASON_COLUMN} FROM ${wholeTable(action.target, action.storage)} LIMIT 0`
    : incoming.rows;
  const query = setAsideRows(rows, values.map(({ sql, name }) => `${sql} AS ${quoteName(name)}`).join(", "));
  const columns = [...OWN_COLUMNS, ...values];
  const script =
    stored && grows
      ? renderAppend(errors, {
          query,
          columns,
          stored: stored.columns,
          replaced: batch?.replaced ?? [],
          onceBut: CAUGHT_COLUMN,
        })
      : joinSql([fromConfig(errors, `CREATE OR REPLACE TABLE ${quoteTable(table)} AS\n`), query]);

  return usingDraft(
    warehouse.draft(table, { action: errors, audited: true, guardedLike: action.target }),
    async (draft) => {
      await draft.execute(script);
      const provenance = { ...plan.sources.behind(action), ...historyOf(action, undefined, plan) };
      const published = await draft.publish({ provenance, description: errors.description, columns: errors.columns });
      snapshot.update(table, published);
      return published;
    },
  );
}

/** A load's values are given as the file's text. A nested one keeps its column too, whose fields may be protected apart. */
function valuesOf(columns: readonly Field[], action: Action, incoming: Incoming): (Field & { sql: string })[] {
  return columns.flatMap((column) => {
    const { name, type } = column;
    const typed = { ...column, sql: quoteName(name) };
    if (action.kind !== "load" || type.kind === "STRING") return [typed];
    const text = { type: STRING, sql: incoming.isEmpty ? "CAST(NULL AS STRING)" : quoteName(originalOf(name)) };
    const isNested = type.kind === "STRUCT" || type.kind === "ARRAY";
    return isNested ? [typed, { ...text, name: originalOf(name) }] : [{ ...text, name }];
  });
}

/** Whether the action's error table, if it has one, is other than it was published with the stored table. */
export async function lacksItsErrors(action: Action, stored: StoredTable, { snapshot }: Inquiry): Promise<boolean> {
  if (!hasErrorTable(action) || !stored.provenance?.tally) return false;
  const errors = await snapshot.describe(errorTableOf(action.target));
  // Running again would not restore what someone cleared from one that grows.
  return !errors || (!keepsEarlierRows(action) && errors.stamp !== stored.provenance.tally.errorsStamp);
}
