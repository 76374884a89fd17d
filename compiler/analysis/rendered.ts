// Checking an action, inferring from it, and checking it again on the inferred columns all read one script. It is
// rendered and parsed once, and kept for as long as the action is, unless its check leaves nothing to infer.

import { getOrAdd } from "../base/maps.js";
import type { Sql } from "../base/sql.js";
import { readScript } from "../googlesql/statements/structure.js";
import { renderAction } from "../lower/index.js";
import type { Action } from "../model/action.js";

export interface RenderedScript {
  readonly sql: Sql;
  readonly parsed: ReturnType<typeof readScript>;
}

export const withTree = (sql: Sql): RenderedScript => ({ sql, parsed: readScript(sql) });

const scripts = new WeakMap<Action, RenderedScript | undefined>();

/** The script of the action's first run. Undefined if it has no SQL. */
export function firstScriptOf(action: Action): RenderedScript | undefined {
  return getOrAdd(scripts, action, () => {
    const sql = renderAction(action);
    return sql && withTree(sql);
  });
}

/** The trees of a whole project take twice the memory of all else, so those that few would read again are let go. */
export function forgetScriptOf(action: Action): void {
  scripts.delete(action);
}
