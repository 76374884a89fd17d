// What GoogleSQL allows in the call of an aggregate or a window function, and BigQuery does not.
import { formatType, type SqlType } from "../../base/types.js";
import type { Scope } from "../analysis/scope.js";
import type { FunctionDefinition } from "../functions/definition.js";
import type * as syntax from "../syntax/tree/index.js";
import type { AggregateCall, Expression, SortKey, Window } from "../typed/expression.js";

const isCompound = ({ kind }: SqlType): boolean => kind === "ARRAY" || kind === "STRUCT";

function holdsFloat(type: SqlType): boolean {
  if (type.kind === "STRUCT") return type.fields.some((field) => holdsFloat(field.type));
  return type.kind === "ARRAY" ? holdsFloat(type.element) : type.kind === "FLOAT64";
}

function checkNullOrder(keys: readonly SortKey[], place: string, hint: string, scope: Scope): void {
  for (const { value, descending, nullsFirst } of keys) {
    if (descending !== nullsFirst) continue;
    const order = descending ? "DESC NULLS FIRST" : "ASC NULLS LAST";
    const instead = `Write ORDER BY x IS NULL${descending ? " DESC, x DESC" : ", x"}${hint}.`;
    scope.reject(`BigQuery does not allow ${order} in ${place}.`, value, instead);
  }
}

export function checkAggregate({ name, args: [first], distinct, having, orderBy }: AggregateCall, scope: Scope): void {
  checkNullOrder(orderBy, "an aggregate function", "", scope);
  if (first && isCompound(first.type) && (distinct || name === "APPROX_COUNT_DISTINCT")) {
    const hint = name.includes("COUNT")
      ? "Count TO_JSON_STRING(value) instead."
      : "Remove the duplicates first, with SELECT DISTINCT in a subquery.";
    const call = distinct ? `${name} with DISTINCT` : name;
    scope.reject(`BigQuery does not allow ${call} on values of type ${formatType(first.type)}.`, first, hint);
  }
  if (having && name !== "ANY_VALUE") {
    const extreme = having.extreme.toUpperCase();
    const hint = `Keep those rows first, with QUALIFY key = ${extreme}(key) OVER (...) in a subquery.`;
    scope.reject(`BigQuery allows HAVING ${extreme} only in ANY_VALUE.`, having.value, hint);
  }
}

interface WindowUse {
  readonly name: string;
  readonly definition: FunctionDefinition;
  readonly node: syntax.Call;
}

export function checkWindowCall({ name, definition, node }: WindowUse, window: Window, scope: Scope): void {
  const hasFrame = definition.clauses?.includes("frame") === true;
  const reject = (clause: string, hint: string): void =>
    scope.reject(`BigQuery does not allow ${name} with both ${clause} and OVER.`, node, hint);
  if (definition.kind === "aggregate" && !hasFrame) {
    const hint = "Compute it with GROUP BY in a subquery, and join to that.";
    scope.reject(`BigQuery does not allow ${name} with OVER.`, node, hint);
  }
  if (name === "ARRAY_AGG" && node.nulls) {
    const hint =
      "Collect all the values, and then leave out the NULLs: ARRAY(SELECT x FROM UNNEST(all_values) AS x WHERE x IS NOT NULL).";
    reject(
      `${node.nulls.toUpperCase()} NULLS`,
      node.nulls === "ignore" ? hint : "Leave it out: NULLs are kept anyway.",
    );
  }
  if (node.distinct && (name === "ARRAY_AGG" || name === "STRING_AGG")) {
    reject(
      "DISTINCT",
      "Collect all the values with ARRAY_AGG, and then take the distinct ones from UNNEST of that array.",
    );
  }
  if (node.where) reject("WHERE", "Aggregate IF(condition, value, NULL) instead.");

  const { partitionBy, orderBy, frame } = window;
  // With ORDER BY, the frame that goes without saying is a RANGE.
  if (hasFrame && frame?.unit !== "rows")
    checkNullOrder(orderBy, "a window with a RANGE frame", ", or give the window a ROWS frame", scope);
  for (const key of partitionBy) checkPartitionKey(key, scope);
  for (const bound of frame ? [frame.start, frame.end] : []) {
    if ("offset" in bound && isComputed(bound.offset)) {
      const hint = "Write the number itself. In a .sqlx file, ${} can compute it.";
      scope.reject("BigQuery takes only a literal as the offset of a frame.", bound.offset, hint);
    }
  }
}

function checkPartitionKey(key: Expression, scope: Scope): void {
  if (!isCompound(key.type)) return;
  const [type, hint] = [formatType(key.type), "Partition by TO_JSON_STRING(value) instead."];
  if (holdsFloat(key.type)) scope.reject(`BigQuery can't partition a window by values of type ${type}.`, key, hint);
  else if (key.type.kind === "ARRAY")
    scope.doubt(`BigQuery may not partition a window by values of type ${type}.`, key, hint);
}

/** True unless the value is a literal or a query parameter, which may be cast. */
export function isComputed(value: Expression): boolean {
  if (value.kind === "cast") return isComputed(value.operand);
  if (value.kind === "variable") return !value.name.startsWith("@");
  return value.kind !== "literal" && value.kind !== "unresolved";
}
