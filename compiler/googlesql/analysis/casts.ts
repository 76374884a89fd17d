import { modelProblem } from "../../base/temporal/formats/model.js";
import { formatType, STRING, type SqlType } from "../../base/types.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import { unresolved } from "./build.js";
import { cast, coercionCost, convert } from "./coercion.js";
import type { Scope } from "./scope.js";
import { resolveType } from "./type-names.js";
import { castable, isNumber, pairwise, zip } from "./type-rules.js";

const FORMATTED_KINDS = ["BYTES", "DATE", "DATETIME", "TIME", "TIMESTAMP", "UNKNOWN"];

export function resolveCast(node: syntax.Cast, scope: Scope): Expression {
  const { range, safe } = node;
  const operand = scope.expression(node.operand);
  const type = resolveType(node.type, scope);
  if (!canCast(operand, type)) {
    scope.error("type-mismatch", `Invalid cast from ${formatType(operand.type)} to ${formatType(type)}.`, node);
    return unresolved(range, [operand], type);
  }
  if (node.format) return formattedCast(node, { operand, type, format: node.format }, scope);

  // A literal that does not fit is left to fail only if it is evaluated.
  const converted = convert(operand, type, cast);
  // A cast to the same type does nothing but remove a collation.
  const mayRemoveCollation = scope.analysis.hasCollation && type.kind === "STRING" && operand.kind !== "literal";
  if (converted === operand) return mayRemoveCollation ? { kind: "cast", operand, safe: false, type, range } : operand;
  if (!safe || converted.kind === "literal") return { ...converted, range };
  return { ...cast(withTypedNulls(operand, type), type), safe, range };
}

function canCast(value: Expression, type: SqlType): boolean {
  if (value.kind === "struct" && type.kind === "STRUCT") {
    return pairwise(value.items, type.fields, (item, field) => canCast(item, field.type));
  }
  return castable(value.type, type) || coercionCost(value, type) !== undefined;
}

/** Types what has no type yet, and leaves all that could fail to one cast of the whole. */
function withTypedNulls(value: Expression, type: SqlType): Expression {
  if (value.kind !== "struct" || type.kind !== "STRUCT") {
    return castable(value.type, type) ? value : convert(value, type, cast);
  }
  const pairs = zip(value.items, type.fields).map(([item, field]) => ({
    field,
    item: withTypedNulls(item, field.type),
  }));
  const fields = pairs.map(({ field, item }) => ({ name: field.name, type: item.type }));
  return { ...value, items: pairs.map(({ item }) => item), type: { kind: "STRUCT", fields } };
}

function formattedCast(
  node: syntax.Cast,
  { operand, type, format }: { operand: Expression; type: SqlType; format: syntax.Expression },
  scope: Scope,
): Expression {
  const isNull = operand.kind === "literal" && operand.loose && operand.value === null;
  const source = isNull && type.kind !== "STRING" ? scope.convert(operand, STRING) : operand;
  const from = source.type;
  const prints = type.kind === "STRING" && (isNumber(from) || FORMATTED_KINDS.includes(from.kind));
  const reads = (from.kind === "STRING" || from.kind === "UNKNOWN") && FORMATTED_KINDS.includes(type.kind);
  if (!prints && !reads) {
    scope.error("type-mismatch", `A cast from ${formatType(from)} to ${formatType(type)} takes no FORMAT.`, format);
  }
  if (node.timeZone && ![from.kind, type.kind].some((kind) => kind === "TIMESTAMP" || kind === "UNKNOWN")) {
    scope.error("type-mismatch", "AT TIME ZONE needs a cast from or to TIMESTAMP.", node.timeZone);
  }
  const model = scope.coerce(scope.expression(format), STRING, "A FORMAT");
  const problem =
    !node.safe && model.kind === "literal" && typeof model.value === "string"
      ? modelProblem(model.value, from, type)
      : undefined;
  // BigQuery looks at a format only when it evaluates the cast, which a branch that is never taken does not.
  if (problem) scope.doubt(problem, format, "Mend the format: the cast fails on any row that reaches it.");
  return {
    ...cast(source, type),
    safe: node.safe,
    format: model,
    timeZone: node.timeZone && scope.coerce(scope.expression(node.timeZone), STRING, "A time zone"),
    range: node.range,
  };
}
