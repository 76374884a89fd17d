// Picks the actions that `--actions` and `--tags` name, keeps those that `--changed-since` found, adds their dependencies or
// dependents if those are asked for, and lastly takes away what `--exclude` names.

import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { fullName, shortName, type TableName } from "../base/table-name.js";
import { didYouMean } from "../base/validate.js";
import { definingTableOf, type Action } from "./action.js";
import { findAudits } from "./audits.js";
import { downstreamOf, upstreamOf, type Graph } from "./graph.js";

export interface Selection {
  /**
   * Each a `name`, `dataset.name` or `project.dataset.name`, a file or a folder from the project's own, or `tag:NAME`.
   * In a name or a path, `*` stands for anything.
   */
  readonly actions?: readonly string[];
  /** Any one of them will do. `a+b` means actions that have both. */
  readonly tags?: readonly string[];
  /** Full names. Of what `actions` and `tags` pick, only these are kept. */
  readonly only?: readonly string[];
  readonly includeDeps?: boolean;
  /** Applies after `includeDeps`, so it takes in the dependencies' dependents too. */
  readonly includeDependents?: boolean;
  /** Written like `actions`. */
  readonly exclude?: readonly string[];
}

const MAX_LISTED = 20;
const TAG_MARK = "tag:";

/** False for a selection that leaves the project whole. */
export function isNarrowing({ actions, tags, only, exclude }: Selection): boolean {
  return only !== undefined || [actions, tags, exclude].some((list) => list?.length);
}

/** The selected actions in run order; with no names or tags, all. Throws a `UserError` for one that matches nothing. */
export function selectActions(graph: Graph, selection: Selection): readonly Action[] {
  if (!isNarrowing(selection)) return graph.actions;
  const { actions = [], tags = [], only } = selection;
  const terms = [...actions, ...tags.map((tag) => TAG_MARK + tag)];
  const picked = terms.length > 0 ? matching(graph, terms) : graph.actions;
  const kept = only && new Set(only);
  let selected = new Set(picked.filter(({ target }) => !kept || kept.has(fullName(target))));
  // A declaration has nothing to run but the assertions in its config.
  for (const action of graph.actions) {
    const table = definingTableOf(action);
    const parent = table && graph.find(table);
    if (parent?.kind === "declaration" && selected.has(parent)) selected.add(action);
  }
  if (selection.includeDeps) selected = upstreamOf(graph, selected);
  if (selection.includeDependents) selected = downstreamOf(graph, selected);
  for (const action of excludedActions(graph, selection)) selected.delete(action);
  return graph.actions.filter((action) => selected.has(action));
}

/** The one action that a name or a file stands for. A file's config may also define assertions and an error table. */
export function selectOne(graph: Graph, name: string): Action {
  const found = selectActions(graph, { actions: [name] });
  const own = found.filter((action) => !definingTableOf(action));
  const [action, another] = own.length > 0 ? own : found;
  if (action && !another) return action;
  throw new UserError({ code: "ambiguous-action", message: `"${name}" names several actions.`, hint: "Name one." });
}

/** What `exclude` names, with those tables' audits and error tables, which would otherwise run without them or for them. */
export function excludedActions(graph: Graph, { exclude = [] }: Selection): Action[] {
  if (exclude.length === 0) return [];
  const named = new Set<Action | undefined>(matching(graph, exclude));
  const audits: ReadonlyMap<Action, Action> = findAudits(graph);
  const ownerOf = (action: Action): Action | undefined => {
    const table = definingTableOf(action);
    return audits.get(action) ?? (table && graph.find(table));
  };
  return graph.actions.filter((action) => named.has(action) || named.has(ownerOf(action)));
}

function matching({ actions }: Graph, terms: readonly string[]): Action[] {
  const problems: Diagnostic[] = [];
  const found = terms.flatMap((term) =>
    term.startsWith(TAG_MARK) ? tagged(actions, term.slice(TAG_MARK.length), problems) : named(actions, term, problems),
  );
  if (problems.length > 0) throw new UserError(problems);
  return found;
}

function tagged(actions: readonly Action[], term: string, problems: Diagnostic[]): Action[] {
  const known = [...new Set(actions.flatMap(({ tags }) => tags))].sort();
  const wanted = known.includes(term) ? [term] : term.split("+");
  const found = actions.filter(({ tags }) => wanted.every((tag) => tags.includes(tag)));
  if (found.length > 0) return found;
  const unknown = wanted.find((tag) => !known.includes(tag));
  const listed = known.length > 0 && known.length <= MAX_LISTED ? `The tags are ${known.join(", ")}.` : undefined;
  problems.push({
    code: "unknown-tag",
    severity: "error",
    ...(unknown === undefined
      ? { message: `No action has all of the tags ${wanted.join(", ")}.` }
      : { message: `No action has the tag "${unknown}".`, hint: didYouMean(unknown, known) ?? listed }),
  });
  return found;
}

const patternOf = (text: string): string => text.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*");

/** The actions that a file defines, or the files below a folder. */
function definedIn(actions: readonly Action[], written: string): Action[] {
  const path = written.replaceAll("\\", "/").replace(/^\.\/|\/$/g, "");
  const pattern = new RegExp(`^${patternOf(path)}(/|$)`);
  return actions.filter(({ place, fileName = place.file }) => pattern.test(place.file) || pattern.test(fileName));
}

const formatsOf = (table: TableName): string[] => [table.name, shortName(table), fullName(table)];

/** A name from before suffixes and prefix were applied will do too. What is no action's name is taken for a path. */
function named(actions: readonly Action[], name: string, problems: Diagnostic[]): Action[] {
  const pattern = new RegExp(`^${patternOf(name)}$`);
  const matchingBy = (key: "target" | "canonicalTarget"): Action[] =>
    actions.filter((action) => formatsOf(action[key]).some((spelling) => pattern.test(spelling)));
  const renamed = matchingBy("target");
  const found = renamed.length > 0 ? renamed : matchingBy("canonicalTarget");
  const inFiles = found.length === 0 ? definedIn(actions, name) : [];
  if (inFiles.length > 0) return inFiles;
  if (/[/\\]|\.(sqlx|[jt]s)$/.test(name) && found.length === 0) {
    const paths = actions.flatMap(({ place: { file } }) => [file, file.slice(0, file.lastIndexOf("/"))]);
    const hint = didYouMean(name, paths) ?? "A path starts at the project's folder, as in definitions/marts.";
    problems.push({ code: "unknown-action", severity: "error", message: `No action is defined in "${name}".`, hint });
  } else if (found.length === 0) {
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
