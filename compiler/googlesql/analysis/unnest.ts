import { arrayOf, formatType, INT64, UNKNOWN } from "../../base/types.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression, SortKey } from "../typed/expression.js";
import type { Relation, Unnest } from "../typed/relation.js";
import { reference, sort } from "./build.js";
import { fixed, isUntyped } from "./coercion.js";
import { accessFields, find, resolveName } from "./lookup.js";
import { aliased, entriesOf, valueNames, type Table } from "./names.js";
import { subscript } from "./operators.js";
import { project } from "./output.js";
import type { Scope } from "./scope.js";
import { sortKey } from "./sorting.js";

const KINDS_WITH_FIELDS = ["STRUCT", "ARRAY", "UNKNOWN"];

/** A path that starts at something in scope, as in `FROM t, t.items`, is an array and not a table. */
export function asUnnest(node: syntax.FromItem, scope: Scope): syntax.UnnestItem | undefined {
  if (node.kind !== "table") return node.kind === "unnest" ? node : undefined;
  const { parts, range } = node.path;
  const [first, second] = parts;
  if (!first || !second || second.sharesQuotes) return undefined;
  const found = find(first.name, scope);
  const hasFields =
    found?.kind === "entries" && found.entries.some(({ value }) => KINDS_WITH_FIELDS.includes(value.type.kind));
  if (found?.kind !== "variable" && !hasFields) return undefined;
  return { ...node, kind: "unnest", array: { kind: "name", parts, range }, alias: node.alias ?? parts.at(-1) };
}

export function resolveUnnest(node: syntax.UnnestItem, scope: Scope): Table & { relation: Unnest } {
  const { analysis } = scope;
  const { alias, range } = node;
  const given = resolveArrayPath(node.array, scope.with({ clause: { name: "UNNEST" } }));
  const array = isUntyped(given) ? scope.convert(given, { kind: "ARRAY", element: INT64 }) : fixed(given);
  if (array.type.kind !== "ARRAY" && array.type.kind !== "UNKNOWN") {
    scope.error("type-mismatch", `UNNEST needs an array, but has ${formatType(array.type)}.`, array);
  }
  const element = analysis.column(alias?.name ?? "", array.type.kind === "ARRAY" ? array.type.element : UNKNOWN);
  const names = aliased(valueNames(reference(element, alias?.range ?? range)), alias);
  if (!node.offset) {
    return { relation: { kind: "unnest", array, element, outer: false, columns: [element], range }, names };
  }

  const offset = analysis.column(node.offset.alias?.name ?? "offset", INT64);
  const entries = [...names.entries, ...entriesOf([offset], node.offset.range)];
  return {
    relation: { kind: "unnest", array, element, offset, outer: false, columns: [element, offset], range },
    names: { ...names, entries, value: undefined },
  };
}

/** What UNNEST is given. Only here may a path lead through arrays, as `items.tags` does: it gives all that it reaches. */
export function resolveArrayPath(node: syntax.Expression, scope: Scope): Expression {
  const { range } = node;
  let rows: Relation | undefined;
  const order: SortKey[] = [];

  const elementOf = (array: Expression): Expression => {
    if (array.type.kind !== "ARRAY") return array;
    const [element, offset] = [scope.analysis.column("", array.type.element), scope.analysis.column("", INT64)];
    const columns = [...(rows?.columns ?? []), element, offset];
    rows = { kind: "unnest", input: rows, array, element, offset, outer: false, columns, range };
    order.push(sortKey(reference(offset, range), {}));
    return reference(element, range);
  };
  const follow = (step: syntax.Expression): Expression => {
    if (step.kind === "field") return accessFields(follow(step.operand), [step.field], scope, elementOf);
    if (step.kind === "subscript") return subscript(follow(step.operand), step, scope);
    if (step.kind !== "name") return scope.expression(step);
    scope.analysis.listener?.expression?.(step, scope);
    return resolveName(step, scope, elementOf);
  };

  const reached = follow(node);
  const value = rows ? elementOf(reached) : reached;
  if (!rows) return value;
  const query = project(sort(rows, order), [{ name: "", value }], scope);
  return { kind: "subquery", form: "array", query, type: arrayOf(value.type), range };
}
