// The actions in run order, with their dependencies. A graph is never changed: `withDependencies` gives a new one over
// the very same actions, so an action can be a key in a map across both.

import type { Diagnostic } from "../base/diagnostic.js";
import { formatPlace, type Place } from "../base/source.js";
import { placeInSql } from "../base/sql.js";
import { fullName, isSameName, quoteTable, shortName, type TableName } from "../base/table-name.js";
import type { Action, TestAction } from "./action.js";
import { findAudits } from "./audits.js";

export interface Graph {
  /** In run order: each after its dependencies. Declarations are among them, and unit tests are not. */
  readonly actions: readonly Action[];
  readonly tests: readonly TestAction[];
  /** The action with this target, after any renaming. */
  find(target: TableName): Action | undefined;
  dependenciesOf(action: Action): readonly Action[];
  dependentsOf(action: Action): readonly Action[];
}

/** Even with errors there is a graph: a repeated name keeps its first action, and a cycle is cut in the order. */
export function buildGraph(defined: readonly Action[]): { graph: Graph; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const tests = defined.filter((action) => action.kind === "test");
  const others = defined.filter((action) => action.kind !== "test");
  const byName = indexByName(others, ({ target }) => fullName(target), diagnostics);
  const unique = [...byName.values()];
  if (unique.some(({ target, canonicalTarget }) => !isSameName(target, canonicalTarget))) {
    indexByName(unique, ({ canonicalTarget }) => fullName(canonicalTarget), diagnostics);
  }
  indexByName(tests, ({ canonicalTarget }) => canonicalTarget.name, diagnostics);

  // A dependency is nearly always the very object that is its action's target, which spares spelling out the name.
  const byTarget = new Map<TableName, Action>();
  for (const action of unique) byTarget.set(action.target, action);
  const find = (target: TableName): Action | undefined => byTarget.get(target) ?? byName.get(fullName(target));
  const dependencies = new Map<Action, Action[]>();
  for (const action of unique)
    dependencies.set(
      action,
      action.dependencies.map(find).filter((found) => found !== undefined),
    );
  const dependenciesOf = (action: Action): readonly Action[] => dependencies.get(action) ?? [];
  return { graph: linkGraph({ actions: unique, tests, find, dependenciesOf }, diagnostics), diagnostics };
}

/** Puts the actions in run order, and adds an error for each cycle. */
function linkGraph(parts: Omit<Graph, "dependentsOf">, diagnostics: Diagnostic[]): Graph {
  const { dependenciesOf } = parts;
  const actions = runOrder(parts.actions, dependenciesOf, diagnostics);
  let dependents: Map<Action, Action[]> | undefined;
  const dependentsOf = (action: Action): readonly Action[] =>
    (dependents ??= reverse(actions, dependenciesOf)).get(action) ?? [];
  return { ...parts, actions, dependentsOf };
}

function indexByName(
  actions: readonly Action[],
  nameOf: (action: Action) => string,
  diagnostics: Diagnostic[],
): Map<string, Action> {
  const byName = new Map<string, Action>();
  for (const action of actions) {
    const name = nameOf(action);
    const first = byName.get(name);
    if (!first) {
      byName.set(name, action);
      continue;
    }
    const shown =
      action.kind === "test"
        ? `The test "${name}"`
        : shortName(name === fullName(action.target) ? action.target : action.canonicalTarget);
    diagnostics.push({
      code: "duplicate-name",
      severity: "error",
      message: `${shown} is already defined at ${formatPlace(first.place)}.`,
      hint: "Rename or remove one of the two.",
      place: action.place,
    });
  }
  return byName;
}

function reverse(actions: readonly Action[], dependenciesOf: Graph["dependenciesOf"]): Map<Action, Action[]> {
  const dependents = new Map<Action, Action[]>(actions.map((action) => [action, []]));
  for (const action of actions)
    for (const dependency of dependenciesOf(action)) dependents.get(dependency)?.push(action);
  return dependents;
}

export function reachable<T>(start: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const found = new Set(start);
  // A set's iterator goes on to what is added meanwhile.
  for (const item of found) for (const neighbour of next(item)) found.add(neighbour);
  return found;
}

/** The actions, and all that they depend on. */
export const upstreamOf = (graph: Graph, actions: Iterable<Action>): Set<Action> =>
  reachable(actions, graph.dependenciesOf);

/** The actions, and all that depends on them. */
export const downstreamOf = (graph: Graph, actions: Iterable<Action>): Set<Action> =>
  reachable(actions, graph.dependentsOf);

const MAX_CYCLES = 100;
const MAX_NAMES_SHOWN = 20;

/** Each action after its dependencies, and otherwise as given. It keeps its own stack, since chains can be long. */
function runOrder(
  actions: readonly Action[],
  dependenciesOf: Graph["dependenciesOf"],
  diagnostics: Diagnostic[],
): Action[] {
  const ordered = new Set<Action>();
  const path: { readonly action: Action; next: number }[] = [];
  const depthOnPath = new Map<Action, number>();
  let cycles = 0;
  const enter = (action: Action): void => {
    const depth = depthOnPath.get(action);
    if (depth === undefined) depthOnPath.set(action, path.push({ action, next: 0 }) - 1);
    else if (cycles++ < MAX_CYCLES) diagnostics.push(cycleError(action, path.slice(depth + 1)));
  };
  for (const root of actions) {
    if (!ordered.has(root)) enter(root);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const dependency = dependenciesOf(step.action)[step.next++];
      if (!dependency) {
        ordered.add(step.action);
        path.pop();
      } else if (!ordered.has(dependency)) {
        enter(dependency);
      }
    }
  }
  return [...ordered];
}

function cycleError(first: Action, steps: readonly { readonly action: Action }[]): Diagnostic {
  const others = steps.map(({ action }) => action);
  const names = [first, ...others].map(({ target }) => shortName(target));
  const hidden = names.length - MAX_NAMES_SHOWN;
  const shown = hidden > 0 ? [...names.slice(0, MAX_NAMES_SHOWN), `(${hidden} more)`] : names;
  return {
    code: "cycle",
    severity: "error",
    message: `These actions depend on each other in a cycle: ${[...shown, names[0]].join(" -> ")}.`,
    hint:
      others.length === 0
        ? "To name its own table, an action uses self()."
        : "Remove one of these refs or dependencies.",
    place: placeOfMention(first, others[0] ?? first) ?? first.place,
  };
}

function placeOfMention(action: Action, dependency: Action): Place | undefined {
  const query = "body" in action ? action.body.query : "query" in action ? action.query : undefined;
  const start = query?.text.indexOf(quoteTable(dependency.target)) ?? -1;
  return query && start >= 0 ? placeInSql(query, { start, end: start }) : undefined;
}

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
