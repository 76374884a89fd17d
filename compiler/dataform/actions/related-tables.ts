import { fullName, type TableName } from "../../base/table-name.js";
import type { Action } from "../../model/action.js";

/**
 * Makes each table wait for those that its config's assertions compare it with, so that these assertions audit it.
 * Where the other table is built from this one, it is the other that they audit.
 */
export function linkRelatedTables(actions: Action[]): Action[] {
  const comparisons = actions.filter((action) => action.kind === "assertion").filter(({ related }) => related);
  if (comparisons.length === 0) return actions;
  // A unit test may bear the name of a table.
  const graphed = actions.filter(({ kind }) => kind !== "test");
  const dependencies = new Map(graphed.map((action) => [fullName(action.target), action.dependencies]));
  const depend = (dependent: TableName, on: TableName): void => {
    const known = dependencies.get(fullName(dependent)) ?? [];
    if (known.some((dependency) => fullName(dependency) === fullName(on))) return;
    dependencies.set(fullName(dependent), [...known, on]);
  };
  for (const { target, parent, related, disabled } of comparisons) {
    if (!parent || !related) continue;
    depend(target, related);
    if (!disabled && !leadsTo(related, fullName(parent), dependencies)) depend(parent, related);
  }
  return actions.map((action) =>
    action.kind === "test" ? action : { ...action, dependencies: dependencies.get(fullName(action.target)) ?? [] },
  );
}

function leadsTo(start: TableName, goal: string, dependencies: ReadonlyMap<string, readonly TableName[]>): boolean {
  const reached = new Set([fullName(start)]);
  for (const name of reached) {
    if (name === goal) return true;
    for (const dependency of dependencies.get(name) ?? []) reached.add(fullName(dependency));
  }
  return false;
}
