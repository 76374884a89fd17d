import { rewriteAction } from "../../analysis/order/action-sql.js";
import type { Edit } from "../../base/edit-sql.js";
import type { Sql } from "../../base/sql.js";
import { tokenize } from "../../googlesql/syntax/index.js";
import { clockEdits } from "../../lower/clock.js";
import type { Action } from "../../model/action.js";

/** A loop may be waiting for time to pass. */
const LOOPS = ["LOOP", "WHILE", "UNTIL"];

/** Stops the clock for an action, so that a table built a moment later is no different for it. */
export function withClockAt(action: Action, now: Date): Action {
  // An assertion may judge live tables, in which rows newer than `now` are no fault.
  return action.kind === "assertion" ? action : rewriteAction(action, { edits: (sql) => editsFor(sql, now) });
}

function editsFor({ text }: Sql, now: Date): Edit[] {
  const tokens = tokenize(text);
  const has = (word: string): boolean => tokens.some(({ key }) => key === word);
  // A column's default must stay a call. A variable's need not.
  const hasColumnDefault = has("DEFAULT") && has("TABLE");
  return LOOPS.some(has) || hasColumnDefault ? [] : clockEdits(tokens, now);
}
