import type { Diagnostic } from "../base/diagnostic.js";
import type { Place } from "../base/source.js";
import { placeInSql } from "../base/sql.js";
import { quoteTable, shortName } from "../base/table-name.js";
import type { Action } from "./action.js";

const MAX_CYCLES = 100;
const MAX_NAMES_SHOWN = 20;

type DependenciesOf = (action: Action) => readonly Action[];

/** Each action after its dependencies, and otherwise as given. It keeps its own stack, since chains can be long. */
export function runOrder(
  actions: readonly Action[],
  dependenciesOf: DependenciesOf,
  diagnostics: Diagnostic[],
): Action[] {
  const ordered = new Set<Action>();
  const path: { readonly action: Action; next: number }[] = [];
  const depthOnPath = new Map<Action, number>();
  let cycles = 0;
  const enter = (action: Action): void => {
    const depth = depthOnPath.get(action);
    if (depth === undefined) depthOnPath.set(action, path.push({ action, next: 0 }) - 1);
    else if (cycles++ < MAX_CYCLES)
      diagnostics.push(
        cycleError(
          action,
          path.slice(depth + 1).map((step) => step.action),
        ),
      );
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

function cycleError(first: Action, others: readonly Action[]): Diagnostic {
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
