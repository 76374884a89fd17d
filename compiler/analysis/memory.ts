import { fullName } from "../base/table-name.js";
import type { Catalog } from "../googlesql/analysis/index.js";
import type { Action } from "../model/action.js";
import { checkAction, type ActionCheck, type CheckContext } from "./action.js";

/** A name that a check looked up in the catalog, and what it found. */
interface Lookup {
  readonly kind: "table" | "function";
  readonly path: readonly string[];
  answer: unknown;
}

interface CachedCheck {
  result: ActionCheck;
  readonly load: unknown;
  readonly lookups: readonly Lookup[];
}

/**
 * Carries checks from one compilation to the next. A check depends only on its action and on what it looked up, so
 * while those are the same its result stands. Every check that goes through one memory must have the same options.
 */
export class CheckMemory {
  private readonly byAction = new Map<string, CachedCheck>();

  check(action: Action, context: CheckContext): ActionCheck {
    const key = keyOf(action);
    const known = this.byAction.get(key);
    const load = action.kind === "load" && context.loads.get(fullName(action.target));
    if (
      known &&
      isSame(known.result.action, action) &&
      isSame(known.load, load) &&
      isStillValid(known, context.catalog)
    ) {
      // An old action would keep its whole compilation alive.
      if (known.result.action !== action) known.result = { ...known.result, action };
      return known.result;
    }
    const lookups = new Map<string, Lookup>();
    const result = checkAction(action, { ...context, catalog: recordingLookups(context.catalog, lookups) });
    this.byAction.set(key, { result, load, lookups: [...lookups.values()] });
    return result;
  }

  /** Forgets every action but these. */
  keepOnly(actions: readonly Action[]): void {
    if (this.byAction.size === 0 || this.byAction.size === actions.length) return;
    const kept = new Set(actions.map(keyOf));
    for (const key of this.byAction.keys()) if (!kept.has(key)) this.byAction.delete(key);
  }
}

/** A unit test may bear the name of a table. */
const keyOf = ({ kind, target }: Action): string => `${kind} ${fullName(target)}`;

function recordingLookups(catalog: Catalog, lookups: Map<string, Lookup>): Catalog {
  const note = <T>(kind: Lookup["kind"], path: readonly string[], answer: T): T => {
    lookups.set(JSON.stringify([kind, path]), { kind, path, answer });
    return answer;
  };
  return {
    table: (path) => note("table", path, catalog.table(path)),
    function: (path) => note("function", path, catalog.function?.(path)),
  };
}

function isStillValid({ lookups }: CachedCheck, catalog: Catalog): boolean {
  return lookups.every((lookup) => {
    const answer = catalog[lookup.kind]?.(lookup.path);
    if (!isSame(answer, lookup.answer)) return false;
    // Keeping the newer object lets the next comparison end at `===`.
    lookup.answer = answer;
    return true;
  });
}

/** Compares plain data. Node's own comparison would tell apart lists that were made in different sandboxes. */
function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  const these = a as Record<string, unknown>;
  const those = b as Record<string, unknown>;
  // Most of an action's objects are the origins of its SQL, and those in an unchanged file share their parts.
  if (these.verbatim !== undefined && these.range && these.range === those.range && these.file === those.file)
    return these.offset === those.offset && these.verbatim === those.verbatim;
  // Metadata is whatever project code gave, perhaps with a cycle in it, and no check reads it.
  for (const key in these) if (key !== "metadata" && !isSame(these[key], those[key])) return false;
  for (const key in those) if (!(key in these)) return false;
  return true;
}
