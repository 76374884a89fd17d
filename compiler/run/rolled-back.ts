// A table that was rolled back stays as it is until a run selects it. A run that needs it only as an ancestor would
// otherwise build it again from the very files or SQL that gave the wrong rows. A keyless incremental table below it
// stays too, as it would append the restored rows a second time.

import { suggest } from "../base/suggest.js";
import { shortName } from "../base/table-name.js";
import { hasOutput, isRoutine, type Action } from "../model/action.js";
import { writerOf } from "../model/audits.js";
import { downstreamOf, reachable, upstreamOf, type Graph } from "../model/graph.js";
import type { StoredTable, Warehouse } from "../warehouse/warehouse.js";
import { isKeyless } from "./skipping/keyless.js";

/** The ancestors of a selection that a rollback keeps as they are, each as it is stored. */
export type RolledBack = ReadonlyMap<Action, StoredTable>;

/** A table and its error table are built together, so to roll back or to select either counts for both. */
export async function findRolledBack(
  selected: ReadonlySet<Action>,
  graph: Graph,
  warehouse: Warehouse,
): Promise<RolledBack> {
  const ownerOf = (action: Action): Action => writerOf(action, graph) ?? action;
  const unselected = upstreamOf(graph, selected);
  for (const action of selected) unselected.delete(ownerOf(action));

  const found = new Map<Action, StoredTable>();
  for (const action of graph.actions) {
    const owner = ownerOf(action);
    if (!unselected.has(owner) || owner.disabled || !hasOutput(action) || isRoutine(action)) continue;
    const stored = (await warehouse.recall(action.target))?.isRolledBack && (await warehouse.describe(owner.target));
    if (stored) found.set(owner, stored);
  }
  for (const action of downstreamOf(graph, found.keys())) {
    const stored = unselected.has(action) && isKeyless(action) && (await warehouse.describe(action.target));
    if (stored) found.set(action, stored);
  }
  return found;
}

/** The selection, and the ancestors whose rows can reach it. None pass through a table that stays as it is. */
export function feeding(selected: ReadonlySet<Action>, graph: Graph, rolledBack: RolledBack): Set<Action> {
  return reachable(selected, (action) =>
    rolledBack.get(action)?.kind === "table" ? [] : graph.dependenciesOf(action),
  );
}

export function rolledBackNotice([{ target }, { provenance }]: [Action, StoredTable]): string {
  const command = suggest("run", "--actions", target.name);
  const why = provenance?.isRolledBack ? "was rolled back" : "depends on a table that was rolled back";
  return `${shortName(target)} ${why}, and stays as it is until a run selects it, as in ${command}.`;
}
