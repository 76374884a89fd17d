import { getOrAdd } from "../../base/maps.js";
import type { Range } from "../../base/source.js";
import { fullName, shortName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import { parseQuery } from "../syntax/index.js";
import type * as syntax from "../syntax/tree/index.js";
import type { CatalogView } from "./catalog.js";
import { expand, inDependencyOrder, parseAt, tablePaths } from "./expansion.js";
import { tableOf, visible, type Output } from "./names.js";
import { project, read, readableOf, unknownOutput } from "./output.js";
import type { Scope } from "./scope.js";

type ParsedView = { readonly view: CatalogView } & (
  | { readonly tree: syntax.Query; readonly problem?: { readonly message: string } }
  | { readonly tree?: undefined; readonly standIn: readonly Field[] }
);

/** Each view is expanded once a statement, into a named query. */
export function readView(view: CatalogView, range: Range, scope: Scope): Output {
  const { expandedViews } = scope.analysis;
  if (!expandedViews.has(fullName(view.table))) {
    for (const parsed of viewsBehind(view, range, scope)) expandView(parsed, range, scope);
  }
  const readable = expandedViews.get(fullName(view.table));
  if (readable) return read(readable, range, scope);
  scope.error("invalid-query", `The view ${shortName(view.table)} reads itself.`, { range });
  return unknownOutput(range);
}

/** The view and all that it reads, innermost first, so that a long chain of them needs no deep recursion. */
function viewsBehind(root: CatalogView, range: Range, { analysis }: Scope): ParsedView[] {
  const parsedViews = new Map<string, ParsedView>();
  const parse = (view: CatalogView): ParsedView =>
    getOrAdd(parsedViews, fullName(view.table), () => {
      const standIn = view.standIn?.();
      return standIn ? { view, standIn } : { view, ...parseAt(view.query, parseQuery, range) };
    });
  return inDependencyOrder([parse(root)], ({ tree }) =>
    (tree ? tablePaths(tree) : []).flatMap(({ parts }) => {
      // A single name may be one of the view's own named queries, and a view can't leave a dataset out.
      const found = parts.length > 1 ? analysis.catalog.table(parts.map(({ name }) => name)) : undefined;
      return found?.kind === "view" && !analysis.expandedViews.has(fullName(found.table)) ? parse(found) : [];
    }),
  );
}

function expandView(parsed: ParsedView, range: Range, scope: Scope): void {
  const { view } = parsed;
  const { analysis } = scope;
  const key = fullName(view.table);
  if (analysis.expandedViews.has(key)) return;
  analysis.expandedViews.set(key, undefined);
  const { isInView } = analysis;
  analysis.isInView = true;
  const output = expand(`the view ${shortName(view.table)}`, scope, (isolated): Output => {
    if (!parsed.tree) {
      const columns = parsed.standIn.map(({ name, type }) => analysis.column(name, type));
      return { relation: { kind: "table", table: view.table, columns, range }, isValue: false };
    }
    const { tree, problem } = parsed;
    if (problem) isolated.error("invalid-query", problem.message, { range });
    return problem ? unknownOutput(range) : asTable(isolated.query(tree), isolated, view.columnNames);
  });
  analysis.isInView = isInView;
  const id = analysis.newId();
  analysis.views.push({ id, name: view.table.name, query: output.relation, recursive: false });
  analysis.expandedViews.set(key, readableOf(id, output));
}

/** A result as BigQuery stores and shows it: the fields of a value table of structs become columns. */
export function asTable(output: Output, scope: Scope, columnNames?: readonly string[]): Output {
  if (!output.isValue && !columnNames) return output;
  const { names } = tableOf(output);
  const ownName = names.value?.type.kind === "STRUCT" ? undefined : output.relation.columns[0]?.name;
  const entries = visible(names).map(({ name, value }, index) => ({
    name: columnNames?.[index] ?? (output.isValue ? (ownName ?? name) : name),
    value,
  }));
  return { relation: project(output.relation, entries, scope), isValue: false, undescribed: names.undescribed };
}
