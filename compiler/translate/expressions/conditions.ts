import { FUNCTIONS } from "../../googlesql/functions/index.js";
import type { Call, Expression } from "../../googlesql/typed/expression.js";
import { fieldsOf, NAN } from "../functions/comparison.js";
import type { Operand } from "../functions/form.js";
import { extended, filtered, type Block } from "../relations/block.js";
import { canFailOnSomeRows, readsColumn, somewhere } from "../traits.js";
import type { Translator } from "../translator.js";
import { clauseSql, isRandom, isVolatile, placeSubqueries } from "./marks.js";

/** The terms of a condition, which DuckDB may move about freely, and those that must wait for the ones before them. */
interface Terms {
  readonly free: Expression[];
  readonly waiting: Expression[];
}

/** DuckDB would move such a term below an `unnest()`, and draw once for all of an array's elements. */
export const drawsRandomValues = somewhere(
  (node) => node.kind === "call" && FUNCTIONS.get(node.name)?.varies === "random",
);

/** If the condition `joins`, an equality of columns is free even if it can fail, to be the join's key. */
function sortedTerms(condition: Expression, joins: boolean): Terms {
  const terms: Terms = { free: [], waiting: [] };
  for (const term of termsOf(condition)) {
    const waits = (canFailOnSomeRows(term) || drawsRandomValues(term)) && !(joins && isEqualityOfColumns(term));
    terms[waits ? "waiting" : "free"].push(term);
  }
  return terms;
}

/**
 * The rows for which the condition is true. DuckDB would evaluate a term that can fail as early as it could, on rows
 * that a join or another term excludes, so such terms are evaluated in a SELECT of their own, above all the rest.
 */
export function rowsWhere(translator: Translator, block: Block, condition: Expression, joins: boolean): Block {
  if (translator.correlated) return filtered(block, joinConditionSql(translator, condition));
  const { free, waiting } = sortedTerms(condition, joins);
  const rows = free.length > 0 ? filtered(block, free.map((term) => termSql(translator, term)).join(" AND ")) : block;
  if (waiting.length === 0) return rows;
  const name = translator.fresh("k");
  const rest = clauseSql(translator, conjunctionOf(waiting, condition));
  return filtered(extended(rows, new Map([[name, pinned(rest)]])), name);
}

/** SQL for ON. The free terms stand apart, for DuckDB to join on; the others are evaluated only where those hold. */
export function joinConditionSql(translator: Translator, condition: Expression): string {
  const { free, waiting } = sortedTerms(condition, true);
  const terms = free.map((term) => termSql(translator, term));
  if (waiting.length === 0) return terms.join(" AND ");
  const guards = free.filter((_, index) => !isRandom(terms[index] ?? ""));
  const rest = clauseSql(translator, conjunctionOf([...guards, ...waiting], condition));
  return [...terms, translator.gate ? `CASE WHEN ${translator.gate} THEN ${rest} END` : rest].join(" AND ");
}

/** The same value, as a column that DuckDB will not compute earlier for the sake of a filter on it. */
export function pinned(sql: string): string {
  return isVolatile(sql) ? sql : `(CASE WHEN random() >= 0 THEN ${sql} END)`;
}

function conjunctionOf(args: readonly Expression[], { type, range }: Expression): Expression {
  return { kind: "call", name: "$and", args, safe: false, type, range };
}

export function termsOf(condition: Expression): Expression[] {
  return condition.kind === "call" && condition.name === "$and" ? condition.args.flatMap(termsOf) : [condition];
}

export function isEqualityOfColumns(term: Expression): term is Call {
  return term.kind === "call" && term.name === "$equal" && term.args.every(readsColumn);
}

function termSql(translator: Translator, term: Expression): string {
  const keys = nullSafeKeys(term);
  if (keys.length > 0) {
    // DuckDB has more values alike than BigQuery does, such as two NaNs, so the term itself still decides.
    const key = keys.map((side) => clauseSql(translator, side)).join(" IS NOT DISTINCT FROM ");
    return `(${key}) AND ${clauseSql(translator, term)}`;
  }
  const [left, right] = isEqualityOfColumns(term) ? term.args : [];
  if (!left || !right || !isHashable(left)) return clauseSql(translator, term);
  const side = (expression: Expression): Operand[] =>
    keysOf(translator, expression).map(({ sql, type }) => ({ sql: placeSubqueries(translator, sql), type }));
  return `(${keyEquality(side(left), side(right))})`;
}

/** Whether its equality can be spelled as that of plain keys. */
export function isHashable({ type }: Pick<Operand, "type">): boolean {
  if (type.kind === "STRUCT") return type.fields.length > 0 && type.fields.every(isHashable);
  return type.kind !== "ARRAY";
}

function keysOf(translator: Translator, expression: Expression): Operand[] {
  if (expression.kind === "struct") return expression.items.flatMap((item) => keysOf(translator, item));
  return leavesOf(translator.expression(expression));
}

/** The value itself or, for a struct, its fields at any depth. */
export function leavesOf(operand: Operand): Operand[] {
  return operand.type.kind === "STRUCT" ? fieldsOf(operand).flatMap(leavesOf) : [operand];
}

/** True exactly where BigQuery has each pair equal, in a form that DuckDB can hash. */
export function keyEquality(left: readonly Operand[], right: readonly Operand[]): string {
  const withoutNan = ({ sql, type }: Operand): string => (type.kind === "FLOAT64" ? `NULLIF(${sql}, ${NAN})` : sql);
  return left.map((key, index) => `${key.sql} = ${withoutNan(right[index] ?? key)}`).join(" AND ");
}

function argumentsOf(node: Expression | undefined, name: string): readonly Expression[] {
  return node?.kind === "call" && node.name === name ? node.args : [];
}

/** Says which column, or field of one, the expression is. A coercion keeps a NULL, so it is looked through. */
function pathOf(node: Expression | undefined): string | undefined {
  if (node?.kind === "cast" && !node.safe) return pathOf(node.operand);
  if (node?.kind !== "field") return node?.kind === "column" ? String(node.column.id) : undefined;
  const outer = pathOf(node.struct);
  return outer && `${outer}.${node.index}`;
}

/**
 * The two sides of `a IS NOT DISTINCT FROM b`, or of `a = b OR (a IS NULL AND b IS NULL)`; nothing for another term.
 * Left to itself, DuckDB would try every pair of rows for these in an outer join.
 */
function nullSafeKeys(term: Expression): readonly Expression[] {
  const negated = argumentsOf(argumentsOf(term, "$not")[0], "$is_distinct");
  const options = argumentsOf(term, "$or");
  if (options.length !== 2) return negated.every(pathOf) ? negated : [];
  const sides = options.flatMap((option) => argumentsOf(option, "$equal"));
  const tests = options.flatMap((option) => argumentsOf(option, "$and"));
  const nulls = tests.map((test) => pathOf(argumentsOf(test, "$is_null")[0]));
  const compared = sides.map(pathOf);
  const testsBoth = nulls.length === 2 && compared.toSorted().join() === nulls.toSorted().join();
  return testsBoth && !compared.includes(undefined) ? sides : [];
}
