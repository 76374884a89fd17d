// One load may name sample files in one run and real ones in the next, by a var that is easy to forget. Sample rows
// never replace real ones, and real rows are never added to sample ones.

import type { Diagnostic } from "../base/diagnostic.js";
import { fullName, shortName } from "../base/table-name.js";
import type { Action } from "../model/action.js";
import type { Provenance } from "../warehouse/provenance.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { keepsEarlierRows } from "./history.js";
import type { Sources } from "./sources.js";

/** The sample loads among the actions whose tables hold rows of real files, each with its table's provenance. */
export async function findRealRows(actions: Iterable<Action>, warehouse: Warehouse): Promise<Map<Action, Provenance>> {
  const found = new Map<Action, Provenance>();
  for (const action of actions) {
    if (action.kind !== "load" || action.disabled || !action.source.sample) continue;
    const provenance = (await warehouse.describe(action.target))?.provenance;
    if (provenance?.files?.[fullName(action.target)] && !provenance.sample) found.set(action, provenance);
  }
  return found;
}

export function realRowsNotice({ target }: Action): string {
  return (
    `${shortName(target)} keeps its real rows, as its load now names sample data. ` +
    "To update it, name the real files again; to work on the sample, use another --warehouse."
  );
}

/** What a run is about to build, and from which files. */
export interface Loading {
  readonly actions: readonly Action[];
  readonly sources: Sources;
  readonly refreshed: ReadonlySet<string>;
}

/** An error for each table that would keep its sample rows, add real ones, and then pass for real. */
export async function mixingProblems(loading: Loading, warehouse: Warehouse): Promise<Diagnostic[]> {
  const { actions, sources, refreshed } = loading;
  const problems: Diagnostic[] = [];
  for (const action of actions.filter(keepsEarlierRows)) {
    const isProtected = "protected" in action && action.protected;
    if (sources.behind(action).sample || (refreshed.has(fullName(action.target)) && !isProtected)) continue;
    const provenance = (await warehouse.describe(action.target))?.provenance;
    if (!provenance?.sample || !sources.comesFromOtherFiles(action, provenance)) continue;
    problems.push({
      code: "sample-data",
      severity: "error",
      message: `${shortName(action.target)} holds rows of sample data, to which this run would add real ones.`,
      hint: isProtected
        ? "It is protected, so drop the table first, or use another --warehouse."
        : "To build it anew from the real files, run with --full-refresh.",
      place: action.place,
    });
  }
  return problems;
}
