import { INT64 } from "../../base/types.js";
import { isComputed } from "../restrictions/aggregates.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression, SortKey } from "../typed/expression.js";
import { descendantsOf } from "../typed/rewrite.js";
import { unresolved } from "./build.js";
import { fixed } from "./coercion.js";
import type { Entry } from "./names.js";
import type { Scope } from "./scope.js";

/** The columns that `ORDER BY 2` or `GROUP BY 2` counts. */
export interface Positions<T extends Entry = Entry> {
  readonly entries: readonly T[];
  /** A `*` stood for columns that nobody described. */
  readonly isUncertain: boolean;
}

export function sortKey(
  value: Expression,
  { direction, nulls }: Pick<syntax.OrderItem, "direction" | "nulls">,
): SortKey {
  const descending = direction === "DESC";
  return { value, descending, nullsFirst: nulls ? nulls === "first" : !descending };
}

export function resolveSortKeys(items: readonly syntax.OrderItem[], scope: Scope, positions?: Positions): SortKey[] {
  return items.map((item) => {
    const { range } = item.value;
    if (item.collation) scope.refuse("COLLATE", item.collation);
    const value =
      positions && isOrdinal(item.value)
        ? (entryAt(item.value, positions, scope)?.value ?? unresolved(range))
        : scope.expression(item.value);
    scope.require({ type: value.type, range }, "ordering", "ORDER BY");
    return sortKey(fixed(value), item);
  });
}

export function isOrdinal(node: syntax.Expression): node is syntax.Literal & { type: "INT64" } {
  return node.kind === "literal" && node.type === "INT64";
}

export function entryAt<T extends Entry>(
  ordinal: syntax.Literal & { type: "INT64" },
  { entries, isUncertain }: Positions<T>,
  scope: Scope,
): T | undefined {
  if (isUncertain) return undefined;
  const entry = entries[Number(ordinal.value) - 1];
  if (!entry) {
    const message = `${scope.layer.clause.name} asks for column ${ordinal.value}, but the columns are 1 to ${entries.length}.`;
    scope.error("invalid-query", message, ordinal);
  }
  return entry;
}

/** True when the value is the same for every row. */
export function isConstant(value: Expression): boolean {
  if (value.kind === "literal") return true;
  const { expressions } = descendantsOf({ expressions: [value] });
  const bound = new Set(
    expressions.flatMap((node) => (node.kind === "let" ? node.bindings.map(({ column }) => column) : [])),
  );
  return expressions.every((node) => node.kind !== "subquery" && (node.kind !== "column" || bound.has(node.column)));
}

/** The count of LIMIT or OFFSET. */
export function resolveCount(node: syntax.Expression, clause: string, scope: Scope): Expression {
  const count = scope.coerce(
    scope.with({ clause: { name: clause } }).expression(node),
    INT64,
    `The count of ${clause}`,
  );
  if (!isConstant(count)) return scope.error("invalid-query", `The count of ${clause} must be a constant.`, node);
  if (count.kind === "literal" && (count.value === null || Number(count.value) < 0)) {
    return scope.error("invalid-query", `The count of ${clause} can't be negative or NULL.`, node);
  }
  if (isComputed(count)) {
    const hint = "Write the number itself, or keep the rows with QUALIFY ROW_NUMBER() OVER (...) <= n.";
    scope.doubt(`BigQuery may reject a count of ${clause} that is not a literal.`, node, hint);
  }
  return count;
}
