import { INT64_MAX, INT64_MIN } from "../../base/decimal.js";
import type { Range } from "../../base/source.js";
import { parseIntervalFields } from "../../base/temporal/interval-text.js";
import {
  arrayOf,
  BOOL,
  FLOAT64,
  formatType,
  INT64,
  INTERVAL,
  STRING,
  UNKNOWN,
  type SqlType,
} from "../../base/types.js";
import { parseValue } from "../../base/value-text.js";
import { ValueError, type Value } from "../../base/values.js";
import { implicitName } from "../syntax/nodes.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import { literal, struct, unresolved } from "./build.js";
import { callWith } from "./built-in.js";
import { isLoose, supertype } from "./coercion.js";
import type { Argument } from "./overload.js";
import type { Scope } from "./scope.js";
import { resolveType } from "./type-names.js";
import { holdsUnknown, zip } from "./type-rules.js";

const LITERAL_TYPES = { NULL: INT64, BOOL, INT64, FLOAT64, STRING, BYTES: { kind: "BYTES" } } as const;

export function resolveLiteral(node: syntax.Literal, scope: Scope): Expression {
  const { value, range } = node;
  if (node.type === "INT64" && (node.value < INT64_MIN || node.value > INT64_MAX)) {
    return scope.error("invalid-literal", `The integer ${node.value} is out of the range of INT64.`, node);
  }
  // BigQuery reads a number that is too large as infinite, which no other type can hold.
  if (node.type === "FLOAT64" && !Number.isFinite(node.value)) return literal(value, FLOAT64, range);
  const numeral = node.type === "FLOAT64" ? node.text : undefined;
  return { kind: "literal", value, type: LITERAL_TYPES[node.type], range, loose: true, numeral };
}

export function resolveTypedLiteral(node: syntax.TypedLiteral, scope: Scope): Expression {
  return readLiteral(node.text, resolveType(node.type, scope), node.range, scope);
}

function readLiteral(
  text: string,
  type: SqlType,
  range: Range,
  scope: Scope,
  parse = (): Value => parseValue(text, type),
): Expression {
  if (holdsUnknown(type)) return unresolved(range);
  try {
    return literal(parse(), type, range);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    scope.error("invalid-literal", `${JSON.stringify(text)} is not a valid ${formatType(type)} literal.`, { range });
    return unresolved(range, [], type);
  }
}

export function keyword(word: string, range: Range): Argument {
  return { value: literal(word, STRING, range), isKeyword: true };
}

/** `INTERVAL n PART`, which some functions take as a count and a part, and all else as a value. */
export function resolveInterval(node: syntax.Interval, scope: Scope, mayBeStep = false): Argument {
  const { range } = node;
  const amount = scope.expression(node.value);
  const part = keyword(node.part, range);
  const text = isLoose(amount) && typeof amount.value === "string" ? amount.value : undefined;
  if (node.toPart !== undefined || (text !== undefined && !mayBeStep)) {
    if (text === undefined) {
      return { value: scope.error("invalid-literal", "INTERVAL ... TO takes a string literal.", node) };
    }
    return {
      value: readLiteral(text, INTERVAL, range, scope, () => parseIntervalFields(text, node.part, node.toPart)),
    };
  }
  const count =
    text === undefined
      ? scope.coerce(amount, INT64, "The count of an INTERVAL")
      : readLiteral(text, INT64, amount.range, scope);
  if (!mayBeStep) return { value: callWith({ name: "$interval", args: [{ value: count }, part], range }, scope) };
  const step = [count, part.value] as const;
  return { value: { kind: "call", name: "$interval", args: step, safe: false, type: INTERVAL, range }, step };
}

export function resolveArray(node: syntax.ArrayConstructor, scope: Scope): Expression {
  const { range } = node;
  const values = node.items.map((item) => scope.expression(item));
  if (!node.elementType && values.length === 0) return { ...literal([], arrayOf(INT64), range), loose: true };

  const element = node.elementType
    ? resolveType(node.elementType, scope)
    : commonType(values, "The elements of an array", node, scope);
  if (element.kind === "ARRAY") {
    return scope.error("type-mismatch", "An array can't hold arrays.", node, "Wrap the inner arrays in a STRUCT.");
  }
  const items = values.map((value) => scope.coerce(value, element, "An element of this array"));
  return { kind: "array", items, type: arrayOf(element), range };
}

/** The values' supertype; UNKNOWN, after reporting `subject`, if they have none. */
export function commonType(values: readonly Expression[], subject: string, node: syntax.Node, scope: Scope): SqlType {
  const type = supertype(values);
  if (!type) scope.error("type-mismatch", `${subject} have no common type: ${listTypes(values)}.`, node);
  return type ?? UNKNOWN;
}

export function listTypes(values: readonly Expression[]): string {
  const typed = values.filter((value) => !isLoose(value) || value.value !== null);
  return [...new Set(typed.map(({ type }) => formatType(type)))].join(", ");
}

export function resolveStruct(node: syntax.StructConstructor, scope: Scope): Expression {
  const fields = node.fields.map(({ value, alias }) => ({
    name: alias?.name ?? (node.tuple ? "" : implicitName(value)),
    value: scope.expression(value),
  }));
  if (!node.type) return struct(fields, node.range);

  const type = resolveType(node.type, scope);
  if (type.kind !== "STRUCT") return unresolved(node.range);
  if (type.fields.length !== fields.length) {
    return scope.error(
      "type-mismatch",
      `${formatType(type)} needs ${type.fields.length} values, but has ${fields.length}.`,
      node,
    );
  }
  const alias = node.fields.find((field) => field.alias)?.alias;
  if (alias) {
    scope.error("invalid-query", "A STRUCT with a type takes its field names from the type, not from AS.", alias);
  }
  const items = zip(fields, type.fields).map(([{ value }, field]) => scope.coerce(value, field.type, "This field"));
  return { kind: "struct", items, type, range: node.range };
}
