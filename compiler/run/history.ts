// Some tables hold rows that building them again might not give: incremental tables, sources, loads that append, and
// the error tables of these. Their provenance says so, and outlasts their config. Only `--full-refresh` lets a run make
// such a table anew, and not while it is `protected`.

import type { Diagnostic } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import { isIncrement } from "../lower/build-plan.js";
import { growsByQuery, laterPlan } from "../lower/index.js";
import { fullRefreshHint } from "../lower/schema-change.js";
import type { Action, LoadAction } from "../model/action.js";
import type { Provenance } from "../warehouse/provenance.js";
import type { StoredTable } from "../warehouse/warehouse.js";
import { isRefreshed, type RunPlan } from "./plan.js";
import { fingerprintsOf, firstRunFingerprint } from "./skipping/fingerprint.js";
import { recordIn } from "./skipping/record.js";

export const appendsFiles = (action: Action): action is LoadAction =>
  action.kind === "load" && Boolean(action.source.append);

export const keepsEarlierRows = (action: Action): boolean => growsByQuery(action) || appendsFiles(action);

export const isProtected = (action: Action): boolean => "protected" in action && action.protected === true;

/** Whether the run may discard the rows that the action's table has gathered. */
export const startsAnew = (action: Action, plan: RunPlan): boolean => isRefreshed(action, plan) && !isProtected(action);

/** Whether the run adds the rows of the action's query to the stored table, rather than making it anew. */
export function addsRows(action: Action, stored: StoredTable | undefined, plan: RunPlan): stored is StoredTable {
  return growsByQuery(action) && stored?.kind === "table" && !startsAnew(action, plan);
}

type History = Pick<Provenance, "incremental" | "protected" | "hasOlderRows">;

/** What the table's provenance says of its rows once the action has run. */
export function historyOf(action: Action, stored: StoredTable | undefined, plan: RunPlan): History {
  if (keepsEarlierRows(action)) {
    const hasOlderRows = keepsOlderRows(action, stored, plan);
    return { incremental: true, protected: isProtected(action), ...(hasOlderRows && { hasOlderRows }) };
  }
  // An operation that took over such a table was let run only because it keeps the rows.
  const inherits = action.kind === "operations" && stored?.provenance?.incremental && !isRefreshed(action, plan);
  return inherits ? { incremental: true, protected: stored.provenance?.protected } : { incremental: false };
}

function keepsOlderRows(action: Action, stored: StoredTable | undefined, plan: RunPlan): boolean {
  if (!addsRows(action, stored, plan) || stored.rowCount === 0) return false;
  const { provenance } = stored;
  const record = recordIn(provenance);
  if (provenance?.hasOlderRows || !record) return provenance?.hasOlderRows === true;
  // A plain table that becomes incremental was built by what is now the first run's SQL.
  return record.sql !== (provenance?.incremental ? fingerprintsOf(action).sql : firstRunFingerprint(action));
}

/** What the user should know of the stored rows that the run keeps. */
export function keptRowsNotes(action: Action, stored: StoredTable | undefined, plan: RunPlan): Diagnostic[] {
  const name = shortName(action.target);
  const notes: Diagnostic[] = [];
  if (stored?.kind === "table" && isProtected(action) && isRefreshed(action, plan)) {
    const message = `${name} is protected, so --full-refresh keeps its rows and only adds new ones.`;
    notes.push({ code: "not-refreshed", severity: "note", message });
  }
  const later = laterPlan(action);
  if (isIncrement(later) && keepsOlderRows(action, stored, plan)) {
    const message = `${name} keeps rows that came from older SQL. The current SQL applies only to new rows.`;
    notes.push({ code: "older-sql", severity: "note", message, hint: fullRefreshHint(later.schemaPolicy) });
  }
  return notes;
}
