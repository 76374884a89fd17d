import { fullName } from "../../../base/table-name.js";
import type { Action } from "../../../model/action.js";
import { fingerprintsOf } from "../../../run/skipping/fingerprint.js";
import type { Versions } from "../version.js";
import { loadsSameData } from "./data-files.js";

/** How an action differs from the base's. A change to `notes` is one to descriptions alone. */
export type Cause = "added" | "removed" | "sql" | "config" | "data" | "notes";

export interface Change {
  /** The head's, unless it was removed. */
  readonly action: Action;
  readonly cause: Cause;
}

/** Comments, layout and the file that an action is in make no difference. */
export async function findChanges(versions: Versions): Promise<Change[]> {
  const [before, after] = [enabledIn(versions.base.graph.actions), enabledIn(versions.head.graph.actions)];
  const changes: Change[] = [];
  for (const [name, action] of after) {
    const old = before.get(name);
    const cause = old ? await causeOf(old, action, versions) : "added";
    if (cause) changes.push({ action, cause });
  }
  for (const [name, action] of before) if (!after.has(name)) changes.push({ action, cause: "removed" });
  return changes;
}

function enabledIn(actions: readonly Action[]): Map<string, Action> {
  return new Map(actions.filter(({ disabled }) => !disabled).map((action) => [fullName(action.target), action]));
}

async function causeOf(old: Action, action: Action, versions: Versions): Promise<Cause | undefined> {
  const [before, after] = [fingerprintsOf(withoutPath(old)), fingerprintsOf(withoutPath(action))];
  if (before.sql !== after.sql) return "sql";
  if (before.config !== after.config || severityOf(old) !== severityOf(action)) return "config";
  if (old.kind === "load" && action.kind === "load" && !(await loadsSameData(old, action, versions))) return "data";
  return before.notes === after.notes ? undefined : "notes";
}

/** A load is judged by the files that its path finds. */
function withoutPath(action: Action): Action {
  return action.kind === "load" ? { ...action, source: { ...action.source, from: "" } } : action;
}

const severityOf = (action: Action): string | undefined => (action.kind === "assertion" ? action.severity : undefined);
