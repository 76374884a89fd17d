import type { Diagnostic } from "../base/diagnostic.js";
import type { Action } from "./action.js";
import { findAudits } from "./audits.js";
import { linkGraph, upstreamOf, type Graph } from "./graph.js";

/** `action` comes after `on`. */
export interface Dependency {
  readonly action: Action;
  readonly on: Action;
}

/**
 * The graph of the same actions with more dependencies. One that would close a cycle is left out, so the most
 * important come first. An audit runs in its table's step, so it is the table that waits in its place.
 */
export function withDependencies(graph: Graph, wanted: readonly Dependency[]): Graph {
  if (wanted.length === 0) return graph;
  const audits: ReadonlyMap<Action, Action> = findAudits(graph);
  const adding = (isAllowed: (dependency: Dependency, soFar: Graph) => boolean, cycles: Diagnostic[]): Graph => {
    const parents = new Map(graph.actions.map((action) => [action, [...graph.dependenciesOf(action)]]));
    const soFar = { ...graph, dependenciesOf: (action: Action) => parents.get(action) ?? [] };
    for (const { action: named, on } of wanted) {
      const action = audits.get(named) ?? named;
      const own = soFar.dependenciesOf(action);
      if (on !== action && !own.includes(on) && isAllowed({ action, on }, soFar)) own.push(on);
    }
    return linkGraph(soFar, cycles);
  };
  // Cycles are rare, and looking for one behind each dependency is slow.
  const cycles: Diagnostic[] = [];
  const withAll = adding(() => true, cycles);
  return cycles.length === 0 ? withAll : adding(({ action, on }, soFar) => !upstreamOf(soFar, [on]).has(action), []);
}
