import type { Field } from "../../base/types.js";
import { reportUnknownTableFunction } from "../restrictions/functions.js";
import { parseQuery } from "../syntax/index.js";
import type * as syntax from "../syntax/tree/index.js";
import type { NamedQuery } from "../typed/relation.js";
import type { CatalogFunction } from "./catalog.js";
import { expand, parseAt } from "./expansion.js";
import { columnOf } from "./lookup.js";
import { aliased, fold, tableOf, type Entry, type Output, type Table } from "./names.js";
import { outputOf, project, readableOf, unknownOutput } from "./output.js";
import type { QueryDefinition, Scope } from "./scope.js";
import { callSeriesFunction } from "./series/call.js";
import { GAP_FILL } from "./series/gap-fill.js";
import { RANGE_SESSIONIZE } from "./series/sessionize.js";
import { readPath } from "./tables.js";
import { dotted, mayExpand, passArguments, resolvePassed } from "./user-functions.js";
import { asTable } from "./views.js";
import { within } from "./with.js";

const BUILT_IN = new Map([GAP_FILL, RANGE_SESSIONIZE].map((definition) => [definition.name, definition]));

/** `piped` is the table that a pipe hands to the function's first table parameter. */
export function callTableFunction(node: syntax.TableFunctionItem, scope: Scope, piped?: Table): Table {
  const name = dotted(node.name);
  const routine = scope.analysis.catalog.function?.(node.name.parts.map((part) => part.name));
  const builtIn = BUILT_IN.get(name.toUpperCase());
  let output: Output | undefined;
  if (routine?.kind === "table") output = spellOut(routine, node, scope, piped);
  else if (routine) scope.error("invalid-call", `${name} is not a table function.`, node.name);
  else if (builtIn)
    output = callSeriesFunction(builtIn, { node, input: piped ?? firstTable(node, scope), isPiped: !!piped }, scope);
  else reportUnknownTableFunction(name, node.name, scope);
  const { relation, names } = tableOf(output ?? unknownOutput(node.range));
  return { relation, names: aliased(names, node.alias) };
}

function spellOut(
  routine: CatalogFunction,
  node: syntax.TableFunctionItem,
  scope: Scope,
  piped?: Table,
): Output | undefined {
  const { range } = node;
  const pipedParameter = piped && routine.parameters.find(({ isTable }) => isTable);
  if (piped && !pipedParameter) scope.error("invalid-call", `${dotted(node.name)} takes no table.`, node);
  const parameters = routine.parameters.filter((parameter) => parameter !== pipedParameter);
  const passed = passArguments({ ...routine, parameters }, node, scope);
  if (!passed || !mayExpand(node, scope)) return undefined;

  const caller = scope.with({ clause: { name: "the arguments of a table function" } });
  const randomCalls = scope.analysis.calls.random;
  const entries: Entry[] = passed
    .filter(({ parameter }) => !parameter.isTable)
    .map((argument) => resolvePassed(argument, caller));
  if (scope.analysis.calls.random > randomCalls) scope.refuse("A random argument of a table function", node);

  const tables = passed
    .filter(({ parameter }) => parameter.isTable)
    .map(({ parameter, node: value }) => ({ parameter, table: tableArgument(value, caller) }));
  if (piped && pipedParameter) tables.push({ parameter: pipedParameter, table: piped });
  const byName = new Map<string, QueryDefinition>();
  const queries = tables.map(({ parameter: { name, type }, table }): NamedQuery => {
    const output = type?.kind === "STRUCT" ? withColumns(table, type.fields, node, scope) : outputOf(table, scope);
    const id = scope.analysis.newId();
    byName.set(fold(name), { name: { name, range }, readable: readableOf(id, output), reads: 0 });
    return { id, name, query: output.relation, recursive: false };
  });

  return expand(`the function ${dotted(node.name)}`, scope, (isolated) => {
    const { tree, problem } = parseAt(routine.body, parseQuery, range);
    if (problem) isolated.error("invalid-query", problem.message, node);
    const inner = isolated.inner({ entries, variables: [] }, "a function's body").with({ queries: { byName } });
    const body = problem ? unknownOutput(range) : asTable(inner.query(tree), inner);
    const output =
      routine.returns?.kind === "STRUCT" ? withColumns(tableOf(body), routine.returns.fields, node, inner) : body;
    return { ...output, relation: within(queries, output.relation), written: undefined };
  });
}

function firstTable({ args: [first], range }: syntax.TableFunctionItem, scope: Scope): Table {
  if (first) return tableArgument(first.value, scope.with({ clause: { name: "the arguments of a table function" } }));
  scope.error("invalid-call", "The first argument must be a table.", { range });
  return tableOf(unknownOutput(range));
}

function tableArgument(node: syntax.Expression, scope: Scope): Table {
  if (node.kind === "object" && node.object === "TABLE") return readPath(node.path, scope);
  if (node.kind === "subquery" && node.form === "scalar") return tableOf(scope.query(node.query));
  scope.error("invalid-call", "This argument must be a table: TABLE name, or a query in brackets.", node);
  return tableOf(unknownOutput(node.range));
}

function withColumns(
  { relation, names }: Table,
  fields: readonly Field[],
  { range }: syntax.Node,
  scope: Scope,
): Output {
  const entries = fields.map(({ name, type }) => {
    const value = columnOf({ name: "the function's table", names }, { name, range }, scope);
    return { name, value: scope.coerce(value, type, `Column ${name}`) };
  });
  return { relation: project(relation, entries, scope), isValue: false };
}
