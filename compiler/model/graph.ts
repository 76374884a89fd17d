import type { Diagnostic } from "../base/diagnostic.js";
import { formatPlace } from "../base/source.js";
import { fullName, shortName, type TableName } from "../base/table-name.js";
import type { Action, TestAction } from "./action.js";
import { runOrder } from "./order.js";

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
export function linkGraph(parts: Omit<Graph, "dependentsOf">, diagnostics: Diagnostic[]): Graph {
  const { dependenciesOf } = parts;
  const actions = runOrder(parts.actions, dependenciesOf, diagnostics);
  let dependents: Map<Action, Action[]> | undefined;
  const dependentsOf = (action: Action): readonly Action[] =>
    (dependents ??= reverse(actions, dependenciesOf)).get(action) ?? [];
  return { ...parts, actions, dependentsOf };
}

export const isSameName = (a: TableName, b: TableName): boolean =>
  a.name === b.name && a.dataset === b.dataset && a.project === b.project;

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

function reachable(start: Iterable<Action>, next: (action: Action) => readonly Action[]): Set<Action> {
  const found = new Set(start);
  // A set's iterator goes on to what is added meanwhile.
  for (const action of found) for (const neighbour of next(action)) found.add(neighbour);
  return found;
}

/** The actions, and all that they depend on. */
export const upstreamOf = (graph: Graph, actions: Iterable<Action>): Set<Action> =>
  reachable(actions, graph.dependenciesOf);

/** The actions, and all that depends on them. */
export const downstreamOf = (graph: Graph, actions: Iterable<Action>): Set<Action> =>
  reachable(actions, graph.dependentsOf);
