// An audit is an assertion that runs on a table's new rows before they are published, and can hold them back.

import { hasOutput, isErrorTable, type Action, type AssertionAction } from "./action.js";
import type { Graph } from "./graph.js";

/**
 * The table that each assertion audits: the one that it reads, if all else that it reads is that table's ancestor.
 * An assertion across sibling tables audits none. The map is in run order.
 */
export function findAudits(graph: Graph): Map<AssertionAction, Action> {
  const positions = new Map(graph.actions.map((action, index) => [action, index]));
  const positionOf = (action: Action): number => positions.get(action) ?? 0;
  const audits = new Map<AssertionAction, Action>();
  for (const assertion of graph.actions) {
    if (assertion.kind !== "assertion" || assertion.disabled) continue;
    const dependencies = graph.dependenciesOf(assertion);
    // Waiting for another audit is waiting for its table.
    const awaited = dependencies.map((action) => (action.kind === "assertion" && audits.get(action)) || action);
    const [last] = awaited.toSorted((a, b) => positionOf(b) - positionOf(a));
    if (!last || !dependencies.includes(last) || !hasOutput(last)) continue;
    // An error table is published with its table, whatever it holds.
    if (isErrorTable(last)) continue;
    if (descendsFromAll(last, awaited, graph, positionOf)) audits.set(assertion, last);
  }
  return audits;
}

function descendsFromAll(
  table: Action,
  wanted: readonly Action[],
  graph: Graph,
  positionOf: (action: Action) => number,
): boolean {
  const missing = new Set(wanted);
  const earliest = wanted.reduce((least, action) => Math.min(least, positionOf(action)), Infinity);
  const reached = new Set([table]);
  for (const action of reached) {
    missing.delete(action);
    if (missing.size === 0) return true;
    // What comes before all the wanted actions can't lead to one.
    for (const parent of graph.dependenciesOf(action)) if (positionOf(parent) >= earliest) reached.add(parent);
  }
  return false;
}

/** If the action is an error table, the table whose step writes it. */
export function writerOf(action: Action, graph: Graph): Action | undefined {
  return isErrorTable(action) ? graph.find(action.errorsOf) : undefined;
}
