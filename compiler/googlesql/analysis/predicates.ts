import type { Range } from "../../base/source.js";
import { arrayOf, BOOL, formatType, INT64, UNKNOWN, type SqlType } from "../../base/types.js";
import type * as syntax from "../syntax/tree/index.js";
import type { AggregateCall, Column, Computed, Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { call, connect, literal, not, reference, unresolved } from "./build.js";
import { callBuiltIn } from "./built-in.js";
import { isUntyped, isUntypedArray } from "./coercion.js";
import { commonType } from "./constructors.js";
import { coerceColumns, columnValues, project } from "./output.js";
import type { Scope } from "./scope.js";
import { checked, singleColumn } from "./subqueries.js";
import { resolveArrayPath } from "./unnest.js";

export const COMPARISONS: Readonly<Record<syntax.ComparisonOperator | "LIKE", string>> = {
  "=": "$equal",
  "!=": "$not_equal",
  "<": "$less",
  "<=": "$less_or_equal",
  ">": "$greater",
  ">=": "$greater_or_equal",
  LIKE: "$like",
};

type Predicate = syntax.Is | syntax.IsDistinct | syntax.Between | syntax.In | syntax.Like;

export function resolvePredicate(node: Predicate, scope: Scope): Expression {
  const positive = positiveForm(node, scope.expression(node.operand), scope);
  return node.negated ? not(positive) : positive;
}

function positiveForm(node: Predicate, operand: Expression, scope: Scope): Expression {
  const test = (name: string, others: readonly syntax.Expression[]): Expression =>
    callBuiltIn(name, [operand, ...others.map((other) => scope.expression(other))], node.range, scope);
  switch (node.kind) {
    case "is":
      if (node.test !== "UNKNOWN") return test(`$is_${node.test.toLowerCase()}`, []);
      return call("$is_null", [scope.coerce(operand, BOOL, "The operand of IS UNKNOWN")], BOOL, node.range);
    case "isDistinct":
      return test("$is_distinct", [node.other]);
    case "between":
      return test("$between", [node.low, node.high]);
    case "like":
      return test("$like", [node.pattern]);
    case "in": {
      const { candidates } = node;
      if (candidates.kind === "query") return inSubquery(operand, candidates.query, node.range, scope);
      if (candidates.kind === "list") return test("$in", candidates.items);
      return callBuiltIn("$in_array", [operand, resolveArrayPath(candidates.array, scope)], node.range, scope);
    }
  }
}

function inSubquery(operand: Expression, node: syntax.Query, range: Range, scope: Scope): Expression {
  const output = singleColumn(node, "The subquery of IN", scope);
  if (!output) return unresolved(range, [operand], BOOL);
  const type = commonType([operand, ...columnValues(output)], "The two sides of IN", { range }, scope);
  scope.require({ type, range }, "equality", "IN");
  const query = coerceColumns(output, [type], scope);
  return checked(
    { kind: "subquery", form: "in", operand: scope.convert(operand, type), query, type: BOOL, range },
    scope,
  );
}

/** Spells `x LIKE ANY (...)` and its kin out as the OR or the AND of one comparison for each candidate. */
export function resolveQuantified(node: syntax.Quantified, scope: Scope): Expression {
  const { candidates, range } = node;
  const value = scope.expression(node.operand);
  const isSimple = value.kind === "literal" || value.kind === "column";
  const column = scope.analysis.column("", value.type);
  const operand = isSimple ? value : reference(column, value.range);
  const compare = (candidate: Expression): Expression => {
    const result = callBuiltIn(COMPARISONS[node.operator], [operand, candidate], range, scope);
    return node.negated ? not(result) : result;
  };

  let body: Expression;
  if (candidates.kind === "list") {
    const results = candidates.items.map((item) => compare(scope.expression(item)));
    body = connect(node.quantifier === "ANY" ? "$or" : "$and", results, range);
  } else {
    const rows = candidateRows(candidates, value.type, scope);
    const [candidate] = rows?.columns ?? [];
    if (!rows || !candidate) return unresolved(range, [value], BOOL);
    const results = project(rows, [{ name: "", value: compare(reference(candidate, range)) }], scope);
    body = quantify(results, node, scope);
  }
  return isSimple ? body : { kind: "let", bindings: [{ column, value }], body, type: BOOL, range };
}

function candidateRows(
  candidates: Exclude<syntax.Candidates, { kind: "list" }>,
  expected: SqlType,
  scope: Scope,
): Relation | undefined {
  if (candidates.kind === "query") return singleColumn(candidates.query, "This subquery", scope)?.relation;
  const given = resolveArrayPath(candidates.array, scope);
  const array = isUntyped(given) || isUntypedArray(given) ? scope.convert(given, arrayOf(expected)) : given;
  const { type, range } = array;
  if (type.kind !== "ARRAY" && type.kind !== "UNKNOWN") {
    scope.error("type-mismatch", `UNNEST needs an array, but has ${formatType(type)}.`, array);
  }
  const element = scope.analysis.column("", type.kind === "ARRAY" ? type.element : UNKNOWN);
  return { kind: "unnest", array, element, outer: false, columns: [element], range };
}

/** The three-valued OR or AND of a relation's single column. */
function quantify(results: Relation, { quantifier, range }: syntax.Quantified, scope: Scope): Expression {
  const result = reference(results.columns[0] as Column, range);
  const decisive = quantifier === "ANY";
  const aggregates: Computed<AggregateCall>[] = [];
  const anyRow = (condition: Expression): Expression => {
    const column = scope.analysis.column("", INT64);
    const value = { name: "COUNTIF", args: [condition], safe: false, distinct: false, orderBy: [], type: INT64, range };
    aggregates.push({ column, value });
    return call("$greater", [reference(column, range), literal(0n, INT64, range)], BOOL, range);
  };
  const branches = [
    ...[anyRow(decisive ? result : not(result)), literal(decisive, BOOL, range)],
    ...[anyRow(call("$is_null", [result], BOOL, range)), literal(null, BOOL, range)],
    literal(!decisive, BOOL, range),
  ];
  const columns = aggregates.map(({ column }) => column);
  const counts: Relation = { kind: "aggregate", input: results, keys: [], aggregates, groupings: [], columns, range };
  const query = project(counts, [{ name: "", value: call("$case", branches, BOOL, range) }], scope);
  return { kind: "subquery", form: "scalar", query, type: BOOL, range };
}
