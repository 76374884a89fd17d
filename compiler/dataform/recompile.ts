import { isError, sortDiagnostics, type Diagnostic } from "../base/diagnostic.js";
import { fullName, isSameName } from "../base/table-name.js";
import { writtenName, type Action } from "../model/action.js";
import { buildGraph } from "../model/graph.js";
import type { Compilation } from "./compile.js";
import { sourceIn, type ProjectFiles } from "./project/files.js";
import { isSqlx } from "./project/layout.js";

/** One .sqlx file that has changed, and the project as it now is. */
export interface Edit {
  readonly path: string;
  readonly files: ProjectFiles;
}

/**
 * `before` with one file compiled anew, or undefined if the edit may reach other files' actions. Code that carries
 * state from file to file goes unseen here, so the result holds only until the next whole compile.
 */
export function patchCompilation(
  before: Compilation,
  { path, files }: Edit,
  compile: (files: ProjectFiles) => Compilation | undefined,
): Compilation | undefined {
  const isOwn = ({ place }: Action | Diagnostic): boolean => place?.file === path;
  const earlier = before.defined.filter(isOwn);
  if (before.defined.length === 0 || isUnderTest(earlier, before)) return undefined;

  const near = compile(filesAround(path, files, before));
  if (!near) return undefined;
  const [actions, diagnostics] = [near.defined.filter(isOwn), near.diagnostics.filter(isOwn)];
  // Only all of the project's names can tell what an unknown one was meant to be.
  if (diagnostics.some(({ code }) => code === "unknown-ref")) return undefined;
  if (outlineOf(actions) !== outlineOf(earlier)) return undefined;
  if ([...before.diagnostics, ...near.diagnostics].some(isInSharedCode)) return undefined;

  const defined = before.defined.map((action) => (isOwn(action) && actions[earlier.indexOf(action)]) || action);
  const { graph, diagnostics: conflicts } = buildGraph(defined);
  if (conflicts.length > 0) return undefined;
  const others = before.diagnostics.filter((diagnostic) => !isOwn(diagnostic));
  const interrupted = new Set([...(before.interrupted ?? [])].filter((other) => other !== path));
  return { ...before, defined, graph, interrupted, diagnostics: sortDiagnostics([...others, ...diagnostics]) };
}

/** The project without the .sqlx files that `path` neither names nor depended on. */
export function filesAround(path: string, files: ProjectFiles, { defined, graph }: Compilation): ProjectFiles {
  const own = defined.filter(({ place }) => place.file === path);
  const names = new Set(sourceIn(files, path)?.text.match(/[\p{L}\p{M}\p{N}_-]+/gu));
  for (const dependency of own.flatMap((action) => graph.dependenciesOf(action))) names.add(writtenName(dependency));
  const kept = new Set([path]);
  for (const action of defined) if (names.has(writtenName(action))) kept.add(action.place.file);
  return { ...files, list: (folder) => files.list(folder).filter((listed) => kept.has(listed) || !isSqlx(listed)) };
}

/** All that other files' actions can see of these, and what places them in the graph. */
function outlineOf(actions: readonly Action[]): string {
  return JSON.stringify(
    actions.map((action) => [
      action.kind,
      action.target,
      action.disabled,
      action.dependencies.map(fullName),
      action.kind === "operations" && action.hasOutput,
      "storage" in action && action.storage.partitionBy,
    ]),
  );
}

function isUnderTest(actions: readonly Action[], { graph }: Compilation): boolean {
  const names = new Set(actions.map(({ target }) => fullName(target)));
  return graph.tests.some((test) => actions.includes(test) || (test.tested && names.has(fullName(test.tested))));
}

/** Such an error may have been reached from any file. */
function isInSharedCode(diagnostic: Diagnostic): boolean {
  return isError(diagnostic) && !isSqlx(diagnostic.place?.file ?? "");
}

type Fields = Readonly<Record<string, unknown>>;

const NOT_IN_SQL = new Set(["place", "canonicalTarget", "plainTarget", "dependencies", "tags", "metadata"]);

/** The actions that are new, or whose SQL may differ from before. Comparing is much quicker than rendering. */
export function changedActions(actions: readonly Action[], earlier: readonly Action[]): Action[] {
  let byName: Map<string, Action> | undefined;
  return actions.filter((action, index) => {
    // Most edits leave the order as it was.
    let before = earlier[index];
    if (!before || !isSameName(before.target, action.target)) {
      byName ??= new Map(earlier.map((other) => [fullName(other.target), other]));
      before = byName.get(fullName(action.target));
    }
    return !before || !isSameAction(action, before);
  });
}

export function isSameCompilation(a: Compilation, b: Compilation): boolean {
  // An environment holds a function, which is new in each compile.
  const partsOf = ({ defined, settings, jitData, diagnostics }: Compilation): unknown[] => [
    defined,
    JSON.stringify(settings),
    jitData,
    diagnostics,
  ];
  return isAlike(partsOf(a), partsOf(b));
}

function isSameAction(action: object, before: object): boolean {
  for (const key in action) {
    if (!NOT_IN_SQL.has(key) && !isAlike((action as Fields)[key], (before as Fields)[key])) return false;
  }
  return true;
}

function isAlike(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isAlike(item, b[at]));
  const [these, those] = [a as Fields, b as Fields];
  if (Array.isArray(these.origins)) return these.text === those.text;
  for (const key in these) if (!isAlike(these[key], those[key])) return false;
  for (const key in those) if (!(key in these)) return false;
  return true;
}
