import { getOrAdd } from "../../base/maps.js";
import type { Column, ColumnReference, Computed, Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { rewriteExpression, rewriteRelation, type Rewriter } from "../typed/rewrite.js";
import { extend, reference } from "./build.js";
import type { Scope } from "./scope.js";

export type Substitute = (expression: Expression) => Expression;

/** Columns that are gone, and what to do about a read of one. */
export interface Gone {
  readonly columns: readonly Column[];
  onRead(read: ColumnReference): void;
}

export const unchanged: Substitute = (expression) => expression;

/** Makes expressions read each of `computed` from its column instead of computing it, also inside subqueries. */
export function substitution(computed: readonly Computed[], scope: Scope, gone?: Gone): Substitute {
  if (computed.length === 0 && !gone) return unchanged;
  const { fingerprints } = scope.analysis;
  const columns = new Map(computed.toReversed().map(({ column, value }) => [fingerprints.of(value), column]));
  const goneColumns = new Set(gone?.columns);
  // The same node must give the same node, since a subquery or a random value is known by its identity.
  const results = new Map<Expression, Expression>();

  const substitute = (node: Expression): Expression => {
    if (node.kind === "literal" || node.kind === "unresolved") return node;
    const column = columns.get(fingerprints.of(node));
    if (column) return reference(column, node.range);
    if (node.kind === "column" && goneColumns.has(node.column)) gone?.onRead(node);
    return getOrAdd(results, node, () => rewriteExpression(node, rewriter));
  };
  const rewriter: Rewriter = { expression: substitute, relation: (node) => rewriteRelation(node, rewriter) };
  return substitute;
}

/** Computes the values once a row, for later expressions to share. */
export function precompute(input: Relation, values: readonly Expression[], scope: Scope): [Relation, Substitute] {
  const computed = values.map((value) => ({ column: scope.analysis.column("", value.type), value }));
  return [extend(input, computed), substitution(computed, scope)];
}
