// A full run blocks whatever lies below a failed assertion. A selection leaves most assertions out, so it takes along
// those that stand between it and bad rows: its guards. Like any assertion, a guard is skipped while its last pass holds.

import { buildsTable, isHosted, type Action, type AssertionAction } from "../model/action.js";
import { upstreamOf, type Dependency, type Graph } from "../model/graph.js";
import type { Warehouse } from "../warehouse/warehouse.js";

export interface Guards {
  readonly assertions: readonly AssertionAction[];
  /** These make the readers of a table that has no step in the run wait for its audits. */
  readonly dependencies: readonly Dependency[];
}

interface GuardRequest {
  readonly graph: Graph;
  readonly chosen: ReadonlySet<Action>;
  /** The table that each audit belongs to. */
  readonly audits: ReadonlyMap<AssertionAction, Action>;
  /** In Dataform's order, an audit holds back only the actions that list it as a dependency. */
  readonly publishFirst?: boolean;
}

/**
 * An assertion upstream of the chosen actions guards them if it last failed on published rows, or if they read its
 * rows live. A stored table passed its audits when it was published; the rows of a view or a source change at any time.
 */
export async function findGuards(request: GuardRequest, warehouse: Warehouse): Promise<Guards> {
  const { graph, chosen, audits, publishFirst } = request;
  const writers = [...chosen].filter(({ kind }) => kind !== "assertion");
  const upstream = upstreamOf(graph, writers);
  const live = await readLiveBy(writers, request, warehouse);

  const assertions: AssertionAction[] = [];
  for (const action of graph.actions) {
    if (action.kind !== "assertion" || action.disabled || action.severity === "warn" || isHosted(action)) continue;
    const table = audits.get(action);
    if (table && chosen.has(table)) continue;
    const holdsBack = upstream.has(action) || (table && !publishFirst && upstream.has(table));
    if (holdsBack && (live.has(table ?? action) || (await warehouse.recall(action.target))?.hasFailed)) {
      assertions.push(action);
    }
  }
  const dependencies = (publishFirst ? [] : assertions).flatMap((guard) => {
    const table = audits.get(guard);
    const readers = table ? graph.dependentsOf(table).filter((reader) => upstream.has(reader)) : [];
    return readers.filter(({ kind }) => kind !== "assertion").map((action) => ({ action, on: guard }));
  });
  return { assertions, dependencies };
}

/** The ancestors that the actions reach without passing through a stored table. */
async function readLiveBy(
  actions: readonly Action[],
  { graph }: GuardRequest,
  warehouse: Warehouse,
): Promise<Set<Action>> {
  const live = new Set(actions);
  for (const action of live) {
    for (const parent of graph.dependenciesOf(action)) {
      if (!live.has(parent) && !(await storesRows(parent, warehouse))) live.add(parent);
    }
  }
  return live;
}

async function storesRows(action: Action, warehouse: Warehouse): Promise<boolean> {
  if (!buildsTable(action) || action.kind === "view" || action.kind === "source") return false;
  // An operation's output may be a view or a function.
  return action.kind !== "operations" || (await warehouse.describe(action.target))?.kind === "table";
}
