// Picks the actions that `--actions` and `--tags` name, with their dependencies or dependents if those are asked for.

import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { fullName, shortName, type TableName } from "../base/table-name.js";
import { didYouMean } from "../base/validate.js";
import type { Action } from "./action.js";
import { downstreamOf, upstreamOf, type Graph } from "./graph.js";

export interface Selection {
  /** Each `name`, `dataset.name` or `project.dataset.name`, in which `*` stands for anything. */
  readonly actions?: readonly string[];
  readonly tags?: readonly string[];
  readonly includeDeps?: boolean;
  /** Applies after `includeDeps`, so it takes in the dependencies' dependents too. */
  readonly includeDependents?: boolean;
}

const MAX_LISTED = 20;

/** The selected actions in run order; with no names or tags, all. Throws a `UserError` for one that matches nothing. */
export function selectActions(graph: Graph, selection: Selection): readonly Action[] {
  const { actions: names = [], tags = [] } = selection;
  if (names.length === 0 && tags.length === 0) return graph.actions;
  const problems: Diagnostic[] = [];
  let selected = new Set([
    ...names.flatMap((name) => named(graph.actions, name, problems)),
    ...tags.flatMap((tag) => tagged(graph.actions, tag, problems)),
  ]);
  if (problems.length > 0) throw new UserError(problems);
  if (selection.includeDeps) selected = upstreamOf(graph, selected);
  if (selection.includeDependents) selected = downstreamOf(graph, selected);
  return graph.actions.filter((action) => selected.has(action));
}

function tagged(actions: readonly Action[], tag: string, problems: Diagnostic[]): Action[] {
  const found = actions.filter(({ tags }) => tags.includes(tag));
  if (found.length === 0) {
    const known = [...new Set(actions.flatMap(({ tags }) => tags))].sort();
    const listed = known.length > 0 && known.length <= MAX_LISTED ? `The tags are ${known.join(", ")}.` : undefined;
    problems.push({
      code: "unknown-tag",
      severity: "error",
      message: `No action has the tag "${tag}".`,
      hint: didYouMean(tag, known) ?? listed,
    });
  }
  return found;
}

const formatsOf = (table: TableName): string[] => [table.name, shortName(table), fullName(table)];

/** A name from before suffixes and prefix were applied will do too. */
function named(actions: readonly Action[], name: string, problems: Diagnostic[]): Action[] {
  const pattern = new RegExp(`^${name.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*")}$`);
  const matchingBy = (key: "target" | "canonicalTarget"): Action[] =>
    actions.filter((action) => formatsOf(action[key]).some((spelling) => pattern.test(spelling)));
  const renamed = matchingBy("target");
  const found = renamed.length > 0 ? renamed : matchingBy("canonicalTarget");
  if (found.length === 0) {
    const hint = didYouMean(
      name,
      actions.flatMap(({ target }) => formatsOf(target)),
    );
    problems.push({ code: "unknown-action", severity: "error", message: `There is no action named "${name}".`, hint });
  } else if (found.length > 1 && !name.includes("*")) {
    const message = `"${name}" could mean ${found
      .slice(0, MAX_LISTED)
      .map(({ target }) => fullName(target))
      .join(" or ")}.`;
    problems.push({ code: "ambiguous-action", severity: "error", message, hint: "Give more of the name." });
  }
  return found;
}
