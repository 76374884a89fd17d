import { wordSet } from "../googlesql/syntax/lexer.js";
import type { Call, Expression } from "../googlesql/typed/expression.js";
import type { Relation } from "../googlesql/typed/relation.js";
import { childrenOf, descendantsOf, rewriteExpression, rewriteRelation } from "../googlesql/typed/rewrite.js";

type Node = Expression | Relation;

/** Everyday functions that fail at most by overflow. Leaving one out costs a little speed, never a right answer. */
const INFALLIBLE = wordSet(
  `$equal $not_equal $less $less_or_equal $greater $greater_or_equal $between $is_distinct $is_null $is_true $is_false
  $not $and $or $in $in_array $case $case_value $concat $safe_offset $safe_ordinal $json_member $json_element $bit_not
  $add $subtract $multiply $negate $bit_and $bit_or $bit_xor $interval IF IFNULL NULLIF COALESCE GREATEST LEAST SIGN ABS
  ROUND TRUNC FLOOR CEIL CEILING SAFE_DIVIDE IEEE_DIVIDE IS_NAN IS_INF RAND CONCAT LOWER UPPER LENGTH CHAR_LENGTH TRIM
  LTRIM RTRIM REPLACE STRPOS STARTS_WITH ENDS_WITH SPLIT ARRAY_LENGTH ARRAY_TO_STRING TO_JSON_STRING TO_HEX MD5 SHA256
  FARM_FINGERPRINT CURRENT_DATE CURRENT_TIME CURRENT_DATETIME CURRENT_TIMESTAMP DATE_DIFF TIMESTAMP_DIFF DATETIME_DIFF
  DATE_ADD DATE_SUB DATETIME_ADD DATETIME_SUB TIMESTAMP_ADD TIMESTAMP_SUB DATE_TRUNC DATETIME_TRUNC TIMESTAMP_TRUNC
  LAST_DAY $extract FORMAT_DATE FORMAT_DATETIME FORMAT_TIMESTAMP UNIX_DATE UNIX_SECONDS UNIX_MILLIS UNIX_MICROS`,
);

/** Functions that can fail only for their arguments after the first, and so for every row or none if those are fixed. */
const INFALLIBLE_IN_FIRST_ARGUMENT = wordSet(
  "$like REGEXP_CONTAINS REGEXP_EXTRACT REGEXP_REPLACE SUBSTR SUBSTRING LEFT RIGHT JSON_VALUE JSON_QUERY",
);

/** Each is also the name of a function, which can fail on text and on numbers, but not on another of these. */
const TEMPORAL_KINDS = wordSet("DATE DATETIME TIMESTAMP TIME");

const DIVISIONS = wordSet("$divide DIV MOD");

/** A test of whether any node at or below the given one passes `test`. Each node is visited once. */
export function somewhere(test: (node: Node) => boolean): (node: Node) => boolean {
  const known = new WeakMap<Node, boolean>();
  return function holds(node: Node): boolean {
    const result = known.get(node) ?? (test(node) || partsOf(node).some(holds));
    known.set(node, result);
    return result;
  };
}

/** How deeply subqueries stand in each other, at or below the node. */
export function nestedSubqueries(node: Node): number {
  const below = partsOf(node).reduce((deepest, part) => Math.max(deepest, nestedSubqueries(part)), 0);
  return node.kind === "subquery" ? below + 1 : below;
}

export const readsColumn = somewhere(({ kind }) => kind === "column");
export const canFail = somewhere(failsItself);
export const canFailOnSomeRows = somewhere((node) => failsItself(node) && readsColumn(node));

function failsItself(node: Node): boolean {
  switch (node.kind) {
    case "call":
      return !node.safe && !isInfallible(node);
    case "cast":
      return !node.safe && !isWidening(node.operand.type.kind, node.type.kind);
    case "subquery":
      return node.form === "scalar" && !hasAtMostOneRow(node.query);
    default:
      return node.kind === "javascript";
  }
}

/** Those of the infallible functions that can overflow. */
const MAY_OVERFLOW =
  /^(?:\$(?:add|subtract|multiply|negate|interval)|ABS|ROUND|CEIL|CEILING|FLOOR|\w+_(?:ADD|SUB|TRUNC|DIFF))$/;

/** Whether a call can fail at all, counting overflow. */
export const mayRaise = (name: string): boolean => !INFALLIBLE.has(name) || MAY_OVERFLOW.test(name);

function isInfallible({ name, args }: Call): boolean {
  const [first, ...others] = args;
  if (DIVISIONS.has(name)) return others.every(isNonZeroLiteral);
  if (TEMPORAL_KINDS.has(name)) return TEMPORAL_KINDS.has(first?.type.kind ?? "");
  return (
    INFALLIBLE.has(name) || (INFALLIBLE_IN_FIRST_ARGUMENT.has(name) && others.every(({ kind }) => kind === "literal"))
  );
}

function isNonZeroLiteral(value: Expression): boolean {
  return value.kind === "cast"
    ? isNonZeroLiteral(value.operand)
    : value.kind === "literal" && Number(value.value) !== 0;
}

function isWidening(from: string, to: string): boolean {
  if (TEMPORAL_KINDS.has(from) && TEMPORAL_KINDS.has(to)) return true;
  if (to === "STRING") return from !== "BYTES";
  if (from === "INT64") return to !== "BYTES";
  return from === "NUMERIC" && (to === "FLOAT64" || to === "BIGNUMERIC");
}

/** Whether the array is the same for every row, and is not written out in full. */
export function mayBeLongAndFixed(array: Expression): boolean {
  if (array.kind === "cast") return mayBeLongAndFixed(array.operand);
  return array.kind !== "literal" && array.kind !== "array" && !isCorrelated(array);
}

/** Whether it may read a column that comes from outside it. */
export function isCorrelated(root: Node): boolean {
  const { expressions, relations } = descendantsOf("type" in root ? { expressions: [root] } : { relations: [root] });
  const own = new Set(relations.flatMap(({ columns }) => columns.map(({ id }) => id)));
  return expressions.some((node) => node.kind === "column" && !own.has(node.column.id));
}

/** Whether the condition is FALSE, NULL or `1 = 0`. */
export function isNeverTrue(condition: Expression): boolean {
  if (condition.kind === "literal") return condition.value !== true;
  const [left, right] = condition.kind === "call" && condition.name === "$equal" ? condition.args : [];
  return (
    left?.kind === "literal" && right?.kind === "literal" && left.type.kind === "INT64" && left.value !== right.value
  );
}

export function hasAtMostOneRow(relation: Relation): boolean {
  switch (relation.kind) {
    case "singleRow":
      return true;
    case "aggregate":
      return relation.keys.length === 0 && !relation.groupingSets;
    case "limit": {
      const { count } = relation;
      return (count.kind === "literal" && count.value === 1n) || hasAtMostOneRow(relation.input);
    }
    case "project":
    case "filter":
    case "sort":
    case "analytic":
      return hasAtMostOneRow(relation.input);
    case "with":
      return hasAtMostOneRow(relation.body);
    default:
      return false;
  }
}

function partsOf(node: Node): Node[] {
  const { expressions, relations } = childrenOf((rewriter) =>
    "type" in node ? rewriteExpression(node, rewriter) : rewriteRelation(node, rewriter),
  );
  return [...expressions, ...relations];
}
