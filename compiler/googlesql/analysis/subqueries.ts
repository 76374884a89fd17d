import { arrayOf, BOOL, UNKNOWN } from "../../base/types.js";
import { checkSubquery } from "../restrictions/joins.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression, Subquery } from "../typed/expression.js";
import { unresolved } from "./build.js";
import type { Output } from "./names.js";
import type { Scope } from "./scope.js";

export function resolveSubquery({ form, query: node, range }: syntax.Subquery, scope: Scope): Expression {
  if (form === "exists") {
    return checked({ kind: "subquery", form, query: scope.query(node).relation, type: BOOL, range }, scope);
  }

  const query = singleColumn(node, form === "array" ? "An ARRAY subquery" : "A scalar subquery", scope)?.relation;
  const element = query?.columns[0]?.type ?? UNKNOWN;
  const type = form === "array" ? arrayOf(element) : element;
  if (form === "array" && element.kind === "ARRAY") {
    return scope.error(
      "type-mismatch",
      "An ARRAY subquery can't make an array of arrays.",
      node,
      "Use SELECT AS STRUCT.",
    );
  }
  return query ? checked({ kind: "subquery", form, query, type, range }, scope) : unresolved(range, [], type);
}

export function checked(subquery: Subquery, scope: Scope): Subquery {
  checkSubquery(subquery, scope);
  return subquery;
}

/** Undefined unless the query is known to have just one column. */
export function singleColumn(node: syntax.Query, subject: string, scope: Scope): Output | undefined {
  const output = scope.query(node);
  const count = output.relation.columns.length;
  if (count > 1) {
    const hint = "Use SELECT AS STRUCT to return several values as one.";
    scope.error("invalid-query", `${subject} must have one column, but has ${count}.`, node, hint);
  }
  return count === 1 && !output.undescribed ? output : undefined;
}
