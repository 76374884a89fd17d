// GoogleSQL syntax that BigQuery has switched off. The parser reads it all the same, so that each can be told what to
// write instead, and the rest of the query is still checked.
import { formatType, type SqlType } from "../../base/types.js";
import type { Scope } from "../analysis/scope.js";
import { isBareNull } from "../syntax/nodes.js";
import { nodesIn } from "../syntax/table-mentions.js";
import type * as syntax from "../syntax/tree/index.js";

export function checkExpression(node: syntax.Expression, scope: Scope): void {
  switch (node.kind) {
    case "quantified":
      if (node.operator !== "LIKE") {
        const hint = "Use IN or NOT IN, or compare with the MIN or MAX of the values.";
        scope.reject(`BigQuery has no ${node.operator} ${node.quantifier}.`, node, hint);
      } else if (node.candidates.kind === "query") {
        const hint = `Write LIKE ${node.quantifier} UNNEST(ARRAY(SELECT ...)).`;
        scope.reject(`BigQuery does not allow a subquery after LIKE ${node.quantifier}.`, node, hint);
      }
      return;
    case "like":
    case "unary": {
      const [operator, operands] =
        node.kind === "like" ? ["LIKE", [node.operand, node.pattern]] : [node.operator, [node.operand]];
      if ((operator === "LIKE" || operator === "NOT") && operands.some(isBareNull)) {
        const hint = `Write CAST(NULL AS ${operator === "NOT" ? "BOOL" : "STRING"}).`;
        scope.reject(`BigQuery does not allow a bare NULL as an operand of ${operator}.`, node, hint);
      }
      return;
    }
    case "comparison":
      if (isBareNull(node.left) || isBareNull(node.right)) {
        const message = `A comparison with NULL by ${node.operator} is never true, and BigQuery may reject it.`;
        scope.doubt(message, node, "Write IS NULL or IS NOT NULL.");
      }
  }
}

export function checkFromItem(node: syntax.FromItem, scope: Scope): void {
  if (node.kind === "subquery" && node.lateral) {
    const hint = "Write UNNEST(ARRAY(SELECT AS STRUCT ...)), which may read the tables before it.";
    scope.reject("BigQuery has no LATERAL.", node, hint);
  }
  if (node.kind === "operated" && "offset" in node.input && node.input.offset && node.operator.kind.endsWith("pivot")) {
    const message = `BigQuery does not allow ${node.operator.kind.toUpperCase()} straight after WITH OFFSET.`;
    scope.reject(message, node.input.offset, "Put the UNNEST in a subquery.");
  }
  if (node.kind === "unnest" && node.isImplicit) {
    scope.reject("BigQuery does not allow a subscript in FROM without UNNEST.", node.array, "Put UNNEST( ) around it.");
  }
}

export function checkSetOperator(
  { operator, distinct, range }: syntax.SetOperator,
  types: readonly SqlType[],
  scope: Scope,
): void {
  const word = operator.toUpperCase();
  if (!distinct && operator !== "union") {
    const hint = `Write ${word} DISTINCT. To keep repeats, first number them on each side with ROW_NUMBER.`;
    scope.reject(`BigQuery has no ${word} ALL.`, { range }, hint);
  }
  const array = distinct ? types.find(({ kind }) => kind === "ARRAY") : undefined;
  if (array) {
    const message = `BigQuery may reject ${word} DISTINCT on a column of type ${formatType(array)}.`;
    scope.doubt(message, { range }, "Compare TO_JSON_STRING of the column instead.");
  }
}

export function checkGroupBy({ items }: syntax.GroupBy, scope: Scope): void {
  const sets = items.length > 1 ? items.find(({ kind }) => kind !== "key") : undefined;
  if (!sets) return;
  const name = sets.kind === "sets" ? "GROUPING SETS" : sets.kind.toUpperCase();
  const hint = "List every set in one GROUPING SETS, as in GROUPING SETS ((a, b), (a)).";
  scope.reject(`BigQuery does not allow ${name} beside other items of GROUP BY.`, sets, hint);
}

/** `uses` says whether the select list calls an aggregate or a window function. */
export function checkSelectWithoutFrom(
  node: syntax.Select,
  uses: { calls: boolean; order: boolean },
  scope: Scope,
): void {
  const used = [
    uses.calls && "an aggregate or a window function",
    node.distinct && "DISTINCT",
    uses.order && "ORDER BY",
  ].find(Boolean);
  if (used) scope.reject(`BigQuery does not allow ${used} in a query without FROM.`, node, "Add FROM UNNEST([1]).");
}

/** The WITH clause that a statement's query starts with, inside any brackets, if that query may be recursive. */
export function outermostWith(node: syntax.Statement): syntax.WithClause | undefined {
  if (node.kind === "query") return node.with ?? (node.body.kind === "query" ? outermostWith(node.body) : undefined);
  if (node.kind === "insert") return node.source.kind === "query" ? outermostWith(node.source) : undefined;
  const mayRecur =
    node.kind === "createTable" || node.kind === "service" || (node.kind === "createView" && !node.materialized);
  return mayRecur && node.query ? outermostWith(node.query) : undefined;
}

export function checkWith(clause: syntax.WithClause, scope: Scope): void {
  if (!clause.recursive) return;
  if (clause === scope.analysis.outermostWith) {
    // The reference forbids this in one place, and in another implies that it works.
    for (const node of nodesIn(clause.queries)) {
      if (node.kind !== "query" || !node.with || node.with.recursive) continue;
      const hint = "Move its entries to the outer WITH RECURSIVE.";
      scope.doubt("BigQuery may reject a WITH inside a WITH RECURSIVE.", node.with.queries[0]?.name ?? node, hint);
    }
    return;
  }
  const message =
    "BigQuery allows WITH RECURSIVE only at the start of a whole query, and not in a function or a materialized view.";
  const hint = "Move its entries to the start of the query, or store its result in a table or a view and read that.";
  scope.reject(message, clause.queries[0]?.name ?? clause, hint);
}

/** `term` is the last input of the union, which reads the recursive query. */
export function checkRecursiveUnion(operator: syntax.SetOperator, term: syntax.QueryBody, scope: Scope): void {
  if (operator.distinct) {
    const hint = "Write UNION ALL, with a condition that ends the recursion, and SELECT DISTINCT from the result.";
    scope.reject("BigQuery does not allow UNION DISTINCT in a recursive query.", operator, hint);
  }
  if (term.kind !== "select") return;
  const hint = "Test an array instead, as in value IN UNNEST(array), or join the table.";
  for (const node of nodesIn(term.items)) {
    const isTest = node.kind === "in" ? node.candidates.kind === "query" : "form" in node && node.form === "exists";
    if (isTest) scope.doubt("BigQuery may reject an IN or EXISTS subquery in a recursive term's SELECT.", node, hint);
  }
  for (const node of nodesIn(term.where ?? [])) {
    if (node.kind !== "in" || !node.negated || node.candidates.kind !== "query") continue;
    scope.reject(
      "BigQuery does not allow NOT IN with a subquery in a recursive term's WHERE.",
      node,
      "Write NOT EXISTS.",
    );
  }
}
