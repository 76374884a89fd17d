// Tells the columns that a query spells out from those that reach it through `*`. Only the syntax is read. A `*` over
// a subquery, a WITH query or a temporary table passes on the names that those spell out; over a stored table, none.

import { fold } from "../googlesql/analysis/names.js";
import { parseScript } from "../googlesql/syntax/index.js";
import { implicitName, lastPartOf } from "../googlesql/syntax/nodes.js";
import { nodesIn } from "../googlesql/syntax/table-mentions.js";
import type * as syntax from "../googlesql/syntax/tree/index.js";
import type { Body } from "../model/action.js";
import { scriptOf } from "./script.js";

/** The names that each WITH query and temporary table spells out. */
type Scope = ReadonlyMap<string, readonly string[]>;

/** Gives a test of whether the SQL names a column of its result, or a field within one. */
export function namesColumn({ preOperations, query }: Body): (path: readonly string[]) => boolean {
  const { tree } = parseScript(scriptOf([...preOperations, query]));
  const scope = new Map<string, readonly string[]>();
  for (const node of tree) {
    if (node.kind !== "createTable" || !node.temporary) continue;
    const names = node.columns?.map(({ name }) => fold(name.name)) ?? (node.query ? ofQuery(node.query, scope) : []);
    scope.set(fold(lastPartOf(node.name)), names);
  }
  const result = tree.at(-1);
  const columns = new Set(result?.kind === "query" ? ofQuery(result, scope) : []);
  const fields = new Set(fieldsBuiltIn(tree));
  return (path) => (path.length > 1 ? fields : columns).has(fold(path.at(-1) ?? ""));
}

function ofQuery({ with: clause, body, pipes }: syntax.Query, outer: Scope): readonly string[] {
  let scope = withQueries(clause, outer);
  let names = ofBody(body, scope);
  for (const pipe of pipes) {
    if (pipe.kind === "with") scope = withQueries(pipe.with, scope);
    else names = afterPipe(pipe, names, scope);
  }
  return names;
}

function withQueries(clause: syntax.WithClause | undefined, outer: Scope): Scope {
  if (!clause) return outer;
  const scope = new Map(outer);
  for (const { name, query } of clause.queries) scope.set(fold(name.name), ofQuery(query, scope));
  return scope;
}

function ofBody(body: syntax.QueryBody, scope: Scope): readonly string[] {
  switch (body.kind) {
    case "query":
      return ofQuery(body, scope);
    case "select":
      return ofItems(body.items, (table) => (body.from ? ofFrom(body.from, scope, table) : []));
    case "from":
      return ofFrom(body.from, scope);
    case "set":
      // By position, the first input names the columns.
      return body.inputs.slice(0, body.operator.byName ? undefined : 1).flatMap((input) => ofBody(input, scope));
    case "invalid":
      return [];
  }
}

function ofItems(items: readonly syntax.SelectItem[], ofStar: (table?: string) => readonly string[]): string[] {
  return items.flatMap((item) => {
    if (item.kind === "expression") return nameOf(item);
    const { operand, except, replace } = item;
    const table = operand?.kind === "name" ? fold(lastPartOf(operand)) : undefined;
    const passed = operand && !table ? fieldsBuiltIn(operand) : ofStar(table);
    const kept = passed.filter((name) => !except.some((one) => fold(one.name) === name));
    return [...kept, ...replace.map(({ name }) => fold(name.name))];
  });
}

/** With `table`, only the item that has this alias counts. */
function ofFrom(item: syntax.FromItem, scope: Scope, table?: string): readonly string[] {
  if (item.kind === "invalid") return [];
  if (item.kind === "join")
    return [item.first, ...item.steps.map(({ right }) => right)].flatMap((one) => ofFrom(one, scope, table));
  if (item.kind === "operated") return [...ofFrom(item.input, scope, table), ...ofOperator(item.operator)];
  const alias = item.alias ? fold(item.alias.name) : item.kind === "table" ? fold(lastPartOf(item.path)) : "";
  if (table !== undefined && table !== alias) return [];
  switch (item.kind) {
    case "table":
      return (item.path.parts.length === 1 && scope.get(fold(lastPartOf(item.path)))) || [];
    case "subquery":
      return ofQuery(item.query, scope);
    case "unnest":
      return [alias, ...(item.offset ? [fold(item.offset.alias?.name ?? "offset")] : []), ...fieldsBuiltIn(item.array)];
    case "tableFunction":
      return [];
  }
}

function ofOperator(operator: syntax.TableOperator): string[] {
  if (operator.kind === "unpivot") return [...operator.valueColumns, operator.nameColumn].map(({ name }) => fold(name));
  if (operator.kind !== "pivot") return [];
  const values = operator.values.flatMap((one) =>
    !one.alias && one.value.kind === "literal" ? fold(String(one.value.value)) : nameOf(one),
  );
  return operator.aggregates.flatMap(({ alias }) =>
    values.map((value) => (alias ? `${fold(alias.name)}_${value}` : value)),
  );
}

function afterPipe(pipe: syntax.PipeOperator, names: readonly string[], scope: Scope): readonly string[] {
  switch (pipe.kind) {
    case "select":
      return ofItems(pipe.items, () => names);
    case "extend":
      return [...names, ...ofItems(pipe.items, () => [])];
    case "aggregate": {
      const keys = (pipe.groupBy?.items ?? []).flatMap((item) => (item.kind === "key" ? nameOf(item) : []));
      return [...keys, ...ofItems(pipe.items, () => [])];
    }
    case "assign":
      return [...names, ...pipe.assignments.map(({ name }) => fold(name.name))];
    case "rename":
      return [...names, ...pipe.renames.map(({ to }) => fold(to.name))];
    case "join":
      return [...names, ...ofFrom(pipe.step.right, scope)];
    case "pivot":
    case "unpivot":
      return [...names, ...ofOperator(pipe)];
    default:
      return names;
  }
}

/** The fields of every struct that is put together within `root`. */
function fieldsBuiltIn(root: syntax.Node | readonly syntax.Node[]): string[] {
  return (nodesIn(root) as (syntax.Expression | syntax.Select | syntax.TypeNode)[]).flatMap((node) => {
    if (node.kind === "select") return node.as === "struct" ? ofItems(node.items, () => []) : [];
    if (node.kind !== "struct") return [];
    return node.fields.flatMap((field) => ("value" in field ? nameOf(field) : fold(field.name?.name ?? "")));
  });
}

function nameOf({ value, alias }: Pick<syntax.Aliased, "value" | "alias">): string[] {
  const name = alias?.name ?? implicitName(value);
  return name ? [fold(name)] : [];
}
