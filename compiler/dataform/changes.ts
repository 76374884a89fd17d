import { fullName } from "../base/table-name.js";
import type { Action } from "../model/action.js";
import { isSameName } from "../model/graph.js";
import type { Compilation } from "./compile.js";

type Fields = Readonly<Record<string, unknown>>;

const NOT_IN_SQL = new Set(["place", "canonicalTarget", "plainTarget", "dependencies", "tags", "metadata"]);

/** The actions that are new, or whose SQL may differ from before. Comparing is much quicker than rendering. */
export function changedActions(actions: readonly Action[], earlier: readonly Action[]): Action[] {
  let byName: Map<string, Action> | undefined;
  return actions.filter((action, index) => {
    // Most edits leave the order as it was.
    let before = earlier[index];
    if (!before || !isSameName(before.target, action.target)) {
      byName ??= new Map(earlier.map((other) => [fullName(other.target), other]));
      before = byName.get(fullName(action.target));
    }
    return !before || !isSameAction(action, before);
  });
}

export function isSameCompilation(a: Compilation, b: Compilation): boolean {
  return isAlike([a.defined, a.settings, a.jitData, a.diagnostics], [b.defined, b.settings, b.jitData, b.diagnostics]);
}

function isSameAction(action: object, before: object): boolean {
  for (const key in action) {
    if (!NOT_IN_SQL.has(key) && !isAlike((action as Fields)[key], (before as Fields)[key])) return false;
  }
  return true;
}

function isAlike(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isAlike(item, b[at]));
  const [these, those] = [a as Fields, b as Fields];
  if (Array.isArray(these.origins)) return these.text === those.text;
  for (const key in these) if (!isAlike(these[key], those[key])) return false;
  for (const key in those) if (!(key in these)) return false;
  return true;
}
