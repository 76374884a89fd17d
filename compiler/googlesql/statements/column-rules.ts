import { BOOL, formatType, INT64, type Field, type SqlType } from "../../base/types.js";
import { BIGNUMERIC_SCALE, NUMERIC_SCALE } from "../../base/values.js";
import { call, failure, fieldsOf, literal, reference } from "../analysis/build.js";
import { callBuiltIn } from "../analysis/built-in.js";
import { mapElements } from "../analysis/output.js";
import type { Scope } from "../analysis/scope.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import { readOptions, textOf } from "./context.js";
import type { ColumnRules } from "./definitions.js";

/** The most digits that a type holds before and after its point. */
const DIGITS: Partial<Record<string, { whole: number; scale: number }>> = {
  NUMERIC: { whole: 29, scale: NUMERIC_SCALE },
  BIGNUMERIC: { whole: 38, scale: BIGNUMERIC_SCALE },
};

function fits([size = 0, scale = 0]: readonly number[], type: SqlType): boolean {
  const most = DIGITS[type.kind];
  return size >= 1 && (!most || (scale <= most.scale && scale <= size && size - scale <= most.whole));
}

/** The rules of `node`, whose type is `type`. */
export function typeRules(node: syntax.TypeNode, type: SqlType, scope: Scope): ColumnRules {
  if (node.kind === "array" && type.kind === "ARRAY") return typeRules(node.element, type.element, scope);
  if (node.kind === "struct" && type.kind === "STRUCT") {
    const fields = node.fields.map((field, index) => {
      if (field.default) scope.refuse("A default for a struct's field", field.default);
      return fieldRules(field, type.fields[index]?.type ?? type, scope);
    });
    return { fields };
  }
  if (node.kind !== "named") return {};
  if (node.parameters.length === 0) return {};
  if (fits(node.parameters, type)) return { parameters: node.parameters };
  scope.error("unknown-type", `These parameters are out of range for ${type.kind}.`, node);
  return {};
}

export function fieldRules(node: syntax.FieldNode, type: SqlType, scope: Scope): ColumnRules {
  if (node.notNull && type.kind === "ARRAY") scope.error("invalid-query", "An array cannot be NOT NULL.", node);
  return {
    ...typeRules(node.type, type, scope),
    required: node.notNull,
    default: node.default && textOf(node.default, scope),
    options: node.options && readOptions(node.options, scope),
  };
}

function limitsValues({ required, parameters, fields = [] }: ColumnRules): boolean {
  return required === true || parameters !== undefined || fields.some(limitsValues);
}

/** Evaluates `value` once, for `body` to use often. */
function using(value: Expression, scope: Scope, body: (bound: Expression) => Expression): Expression {
  const column = scope.analysis.column("", value.type);
  const result = body(reference(column, value.range));
  return { kind: "let", bindings: [{ column, value }], body: result, type: result.type, range: value.range };
}

export function isNull(value: Expression): Expression {
  return call("$is_null", [value], BOOL, value.range);
}

export function unless(condition: Expression, value: Expression, message: string): Expression {
  const { type, range } = value;
  return call("IF", [condition, failure(message, type, range), value], type, range);
}

function rounded(value: Expression, [, scale = 0]: readonly number[], scope: Scope): Expression {
  const { type, range } = value;
  return DIGITS[type.kind] ? callBuiltIn("ROUND", [value, literal(BigInt(scale), INT64, range)], range, scope) : value;
}

/** Whether a value is too large or too long for its type's parameters. */
export function exceeds(value: Expression, parameters: readonly number[], scope: Scope): Expression {
  const { type, range } = value;
  const [size = 0, scale = 0] = parameters;
  const builtIn = (key: string, ...args: Expression[]): Expression => callBuiltIn(key, args, range, scope);
  const digits = DIGITS[type.kind];
  if (!digits) return builtIn("$greater", builtIn("LENGTH", value), literal(BigInt(size), INT64, range));
  const largest = literal(10n ** BigInt(size - scale + digits.scale) - 1n, type, range);
  return builtIn("$greater", builtIn("ABS", rounded(value, parameters, scope)), largest);
}

function withinParameters(value: Expression, name: string, parameters: readonly number[], scope: Scope): Expression {
  const message = `A value is too large for ${name}, which is ${formatType(value.type)}(${parameters.join(", ")})`;
  return unless(exceeds(value, parameters, scope), rounded(value, parameters, scope), message);
}

function limited(value: Expression, name: string, rules: ColumnRules, scope: Scope): Expression {
  const { type, range } = value;
  if (type.kind === "ARRAY") {
    return mapElements(value, scope, (element) => enforce(element, name, rules, scope));
  }
  if (rules.parameters) return withinParameters(value, name, rules.parameters, scope);
  if (!rules.fields?.some(limitsValues)) return value;
  const items = fieldsOf(value).map((field, index) =>
    enforce(field.value, `${name}.${field.name}`, rules.fields?.[index], scope),
  );
  return call("IF", [isNull(value), value, { kind: "struct", items, type, range }], type, range);
}

/** `value` as a column or variable with these rules holds it: rounded, or an error where it breaks one. */
export function enforce(value: Expression, name: string, rules: ColumnRules | undefined, scope: Scope): Expression {
  if (!rules || !limitsValues(rules) || value.type.kind === "UNKNOWN") return value;
  return using(value, scope, (bound) => {
    const checked = limited(bound, name, rules, scope);
    return rules.required ? unless(isNull(bound), checked, `Required field ${name} cannot be null`) : checked;
  });
}

/** The type with its parameters, as INFORMATION_SCHEMA shows it. */
export function declaredType(type: SqlType, rules: ColumnRules = {}): string {
  if (type.kind === "ARRAY") return `ARRAY<${declaredType(type.element, rules)}>`;
  if (type.kind !== "STRUCT") return formatType(type) + (rules.parameters ? `(${rules.parameters.join(", ")})` : "");
  const describe = ({ name, type: own }: Field, index: number): string => {
    const field = rules.fields?.[index];
    return `${name} ${declaredType(own, field)}${field?.required ? " NOT NULL" : ""}`;
  };
  return `STRUCT<${type.fields.map(describe).join(", ")}>`;
}
