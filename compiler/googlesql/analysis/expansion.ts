import type { Diagnostic } from "../../base/diagnostic.js";
import type { Range } from "../../base/source.js";
import { sqlFromText, type Sql } from "../../base/sql.js";
import type * as syntax from "../syntax/tree/index.js";
import { Scope } from "./scope.js";

// Views and users' functions are text from the catalog, which is analysed where a statement uses it.

/** The text's own places mean nothing in the statement, so all of its tree is placed at `range`. */
export function parseAt<T>(
  text: string,
  parse: (sql: Sql) => { tree: T; diagnostics: readonly Diagnostic[] },
  range: Range,
): { tree: T; problem?: Diagnostic } {
  const { tree, diagnostics } = parse(sqlFromText(text));
  forEachNode(tree, (node) => {
    if ("range" in node) node.range = range;
  });
  return { tree, problem: diagnostics[0] };
}

/** Analyses the text of `subject` ("the view d.v") in a scope that sees nothing of the statement. */
export function expand<T>(subject: string, { analysis }: Scope, analyse: (isolated: Scope) => T): T {
  analysis.expanding.push(subject);
  const result = analyse(new Scope(analysis));
  analysis.expanding.pop();
  return result;
}

/** The path of every table that is read anywhere in the query. */
export function tablePaths(query: syntax.Query): syntax.Path[] {
  const paths: syntax.Path[] = [];
  forEachNode(query, (node) => {
    if ("kind" in node && node.kind === "table" && "path" in node) paths.push(node.path as syntax.Path);
  });
  return paths;
}

function forEachNode(root: unknown, visit: (node: object) => void): void {
  const pending = [root];
  while (pending.length > 0) {
    const node = pending.pop();
    if (typeof node !== "object" || node === null || node instanceof Uint8Array) continue;
    visit(node);
    for (const child of Object.values(node)) if (typeof child === "object") pending.push(child);
  }
}

/** Each item after all that it needs, unless they need each other. It uses no recursion, so chains may be long. */
export function inDependencyOrder<T>(roots: readonly T[], needsOf: (item: T) => readonly T[]): T[] {
  const ordered: T[] = [];
  const seen = new Set<T>();
  const pending = roots.toReversed().map((item) => ({ item, isReady: false }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { item, isReady } = next;
    if (isReady) ordered.push(item);
    if (isReady || seen.has(item)) continue;
    seen.add(item);
    pending.push({ item, isReady: true });
    for (const need of needsOf(item)) pending.push({ item: need, isReady: false });
  }
  return ordered;
}
