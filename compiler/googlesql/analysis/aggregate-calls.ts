import { BOOL, INT64, UNKNOWN } from "../../base/types.js";
import type { FunctionDefinition } from "../functions/definition.js";
import { checkAggregate, checkWindowCall } from "../restrictions/aggregates.js";
import type * as syntax from "../syntax/tree/index.js";
import type { AggregateCall, Expression } from "../typed/expression.js";
import { resolveArguments } from "./arguments.js";
import { call, literal, reference, unresolved } from "./build.js";
import { apply } from "./built-in.js";
import type { Clause, Scope } from "./scope.js";
import { isConstant, resolveCount, resolveSortKeys } from "./sorting.js";
import { resolveWindow } from "./windows.js";

export interface BuiltInCall {
  readonly name: string;
  readonly definition: FunctionDefinition;
  readonly node: syntax.Call;
}

interface UsedClause {
  readonly key: string;
  readonly words: string;
}

/** What a call holds besides its arguments. */
export function usedClauses(node: syntax.Call): UsedClause[] {
  const used: UsedClause[] = [];
  if (node.star) used.push({ key: "star", words: "*" });
  if (node.distinct) used.push({ key: "distinct", words: "DISTINCT" });
  if (node.nulls) used.push({ key: "nulls", words: `${node.nulls.toUpperCase()} NULLS` });
  if (node.where) used.push({ key: "where", words: "WHERE" });
  if (node.groupBy) used.push({ key: "groupBy", words: "GROUP BY" });
  if (node.having) used.push({ key: "having", words: `HAVING ${node.having.extreme.toUpperCase()}` });
  if (node.orderBy.length > 0) used.push({ key: "orderBy", words: "ORDER BY" });
  if (node.limit) used.push({ key: "limit", words: "LIMIT" });
  return used;
}

export function resolveAggregate(builtIn: BuiltInCall, scope: Scope): Expression {
  const { name, definition, node } = builtIn;
  const { aggregates, name: place } = scope.layer.clause;
  if (definition.kind === "window") return scope.error("invalid-call", `The window function ${name} needs OVER.`, node);
  if (!aggregates) {
    return scope.error("invalid-query", `The aggregate function ${name} is not allowed in ${place}.`, node);
  }

  aggregates.uses++;
  if (node.groupBy) return scope.refuse("GROUP BY inside an aggregate function", node);
  const value = resolveAggregateCall(builtIn, argumentScope(scope, { name: "another aggregate function" }));
  if (!value) return unresolved(node.range);
  const fingerprint = scope.analysis.fingerprints.ofAggregate(value);
  // Assumed columns of one name may belong to different tables, so calls on them are kept apart.
  const key = value.args.some(({ kind }) => kind === "unresolved") ? -scope.analysis.newId() : fingerprint;
  const computed = aggregates.calls.get(key) ?? { column: scope.analysis.column("", value.type), value };
  aggregates.calls.set(key, computed);
  return reference(computed.column, node.range);
}

export function resolveGrouping(node: syntax.Call, scope: Scope): Expression {
  const { aggregates, name: place } = scope.layer.clause;
  const [argument, ...others] = node.args;
  if (!aggregates) return scope.error("invalid-query", `GROUPING is not allowed in ${place}.`, node);
  if (!argument || others.length > 0 || node.over || usedClauses(node).length > 0) {
    return scope.error("invalid-call", "GROUPING takes just one argument, a key of GROUP BY.", node);
  }
  aggregates.uses++;
  const column = scope.analysis.column("", INT64);
  aggregates.groupings.push({ column, value: argumentScope(scope, { name: "GROUPING" }).expression(argument.value) });
  return reference(column, node.range);
}

export function resolveWindowCall(builtIn: BuiltInCall, over: syntax.WindowSpecification, scope: Scope): Expression {
  const { name, definition, node } = builtIn;
  const { aggregates, windows, name: place } = scope.layer.clause;
  if (definition.kind === "scalar") return scope.error("invalid-call", `The function ${name} can't take OVER.`, node);
  if (!windows) {
    const hint = place === "WHERE" || place === "HAVING" ? "Filter on it with QUALIFY." : undefined;
    return scope.error("invalid-query", `The window function ${name} is not allowed in ${place}.`, node, hint);
  }
  const banned = usedClauses(node).find(({ key }) => ["having", "orderBy", "limit", "groupBy"].includes(key));
  if (banned) return scope.error("invalid-call", `${name} can't take both ${banned.words} and OVER.`, node);

  const inner = argumentScope(scope, { name: "another window function", aggregates });
  const value = resolveAggregateCall(builtIn, inner);
  const window = resolveWindow({ name, definition, distinct: node.distinct, over }, windows.definitions, inner);
  checkWindowCall(builtIn, window, scope);
  const failed = { name, args: [], safe: false, distinct: false, orderBy: [], type: UNKNOWN, range: node.range };
  const column = scope.analysis.column("", (value ?? failed).type);
  windows.calls.push({ column, value: { ...(value ?? failed), window } });
  return reference(column, node.range);
}

/** The variables of a WITH expression are bound after aggregation, so the arguments can't see them. */
function argumentScope(scope: Scope, clause: Clause): Scope {
  let outside = scope;
  while (outside.layer.isBinding && outside.layer.outer) outside = outside.layer.outer;
  return outside.with({ clause });
}

function resolveAggregateCall({ name, definition, node }: BuiltInCall, scope: Scope): AggregateCall | undefined {
  const { range, safe, distinct, nulls } = node;
  const allowed: readonly string[] = [
    ...(definition.clauses ?? []),
    "where",
    ...(name === "COUNT" && !distinct ? ["star"] : []),
  ];
  for (const { key, words } of usedClauses(node)) {
    if (!allowed.includes(key)) scope.error("invalid-call", `The function ${name} can't take ${words}.`, node);
  }
  if (name === "COUNT" && !node.star && node.args.length === 0) {
    scope.error("invalid-call", "COUNT needs an argument, or *.", node);
  }

  const given = resolveArguments(definition, node.args, scope);
  const applied = apply(definition, { name, args: given, range }, scope);
  const orderBy = resolveSortKeys(node.orderBy, scope);
  const having = node.having && { extreme: node.having.extreme, value: scope.expression(node.having.value) };
  const limit = node.limit && resolveCount(node.limit, "LIMIT", scope);
  if (having) scope.require(having.value, "ordering", `HAVING ${having.extreme.toUpperCase()}`);
  if (!applied) return undefined;

  if (distinct) {
    const { fingerprints } = scope.analysis;
    const values = [...given.map(({ value }) => value), ...applied.args];
    const known = new Set(values.map((value) => fingerprints.of(value)));
    const stray = orderBy.find(({ value }) => !known.has(fingerprints.of(value)));
    if (stray) {
      scope.error("invalid-call", `With DISTINCT, ${name} can only be ordered by its own argument.`, stray.value);
    }
    if (applied.args[0]) scope.require(applied.args[0], "grouping", `${name} with DISTINCT`);
  }
  const value: AggregateCall = { name, ...applied, safe, distinct, nulls, having, orderBy, limit, range };
  checkAggregate(value, scope);
  return node.where ? restrict(value, scope.with({ clause: { name: "WHERE" } }).condition(node.where), scope) : value;
}

/** Makes an aggregate pass over the rows where `condition` does not hold, by giving it NULL for them. */
export function restrict(aggregate: AggregateCall, condition: Expression, scope: Scope): AggregateCall {
  const { name, args, having, range } = aggregate;
  const countsNulls =
    name === "ARRAY_AGG"
      ? aggregate.nulls !== "ignore"
      : name.startsWith("APPROX_TOP_") || aggregate.nulls === "respect";
  if (countsNulls) {
    scope.refuse(`${name} that keeps NULLs, over only some rows,`, aggregate, "Add IGNORE NULLS if it has it.");
  }

  const masked = (value: Expression): Expression =>
    call("IF", [condition, value, literal(null, value.type, range)], value.type, range);
  // A later constant is a setting, such as the delimiter of STRING_AGG, and not a value of the row.
  const isRowValue = (value: Expression, index: number): boolean => index === 0 || !isConstant(value);
  const values = args.length > 0 ? args : [literal(true, BOOL, range)];
  const [first] = args;
  const { fingerprints } = scope.analysis;
  return {
    ...aggregate,
    args: values.map((value, index) => (isRowValue(value, index) ? masked(value) : value)),
    having: having && { ...having, value: masked(having.value) },
    orderBy: aggregate.orderBy.map((key) =>
      first && fingerprints.of(key.value) === fingerprints.of(first) ? { ...key, value: masked(key.value) } : key,
    ),
  };
}
