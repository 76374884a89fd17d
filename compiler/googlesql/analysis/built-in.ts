import type { Range } from "../../base/source.js";
import { formatType, type SqlType } from "../../base/types.js";
import { parseValue } from "../../base/value-text.js";
import type { FunctionDefinition } from "../functions/definition.js";
import { FUNCTIONS } from "../functions/index.js";
import { signaturesOf } from "../functions/signature.js";
import { checkConstantArguments } from "../restrictions/functions.js";
import type { Expression } from "../typed/expression.js";
import { call, literal, unresolved } from "./build.js";
import { chooseOverload, type Argument, type Binding } from "./overload.js";
import type { Scope } from "./scope.js";
import { holdsUnknown } from "./type-rules.js";

/** How users know the operators. */
const OPERATOR_NAMES: Readonly<Record<string, string>> = {
  $add: "+",
  $subtract: "-",
  $negate: "-",
  $multiply: "*",
  $divide: "/",
  $concat: "||",
  $bit_not: "~",
  $bit_and: "&",
  $bit_or: "|",
  $bit_xor: "^",
  $shift_left: "<<",
  $shift_right: ">>",
  $equal: "=",
  $not_equal: "!=",
  $less: "<",
  $less_or_equal: "<=",
  $greater: ">",
  $greater_or_equal: ">=",
  $in_array: "IN UNNEST",
  $is_distinct: "IS DISTINCT FROM",
  $json_member: "[]",
  $json_element: "[]",
};

const MOST_TYPES_SHOWN = 8;

export interface Invocation {
  readonly name: string;
  readonly args: readonly Argument[];
  readonly range: Range;
}

/** Arguments in the order and of the types that the signature has. */
export interface Applied {
  readonly args: readonly Expression[];
  readonly type: SqlType;
}

/** Calls a scalar function or an operator with values already analysed. */
export function callBuiltIn(name: string, values: readonly Expression[], range: Range, scope: Scope): Expression {
  return callWith({ name, args: values.map((value) => ({ value })), range }, scope);
}

export function callWith(invocation: Invocation, scope: Scope): Expression {
  const { name, args, range } = invocation;
  const definition = FUNCTIONS.get(name);
  if (!definition) return scope.refuse(`The ${describe(name)}`, invocation);
  const applied = apply(definition, invocation, scope);
  return applied
    ? call(name, applied.args, applied.type, range)
    : unresolved(
        range,
        args.map(({ value }) => value),
      );
}

/** Chooses a signature and coerces the arguments to it, or else reports why none fits. */
export function apply(definition: FunctionDefinition, invocation: Invocation, scope: Scope): Applied | undefined {
  const { name, range } = invocation;
  if (definition.varies === "random") scope.analysis.calls.random++;
  const overload = chooseOverload(signaturesOf(definition), invocation.args);
  if (!overload) {
    reportMismatch(definition, invocation, scope);
    return undefined;
  }
  if (definition.requires && overload.template) {
    scope.require({ type: overload.template, range }, definition.requires, `The ${describe(name)}`);
  }
  if (invocation.args.some(({ value }) => holdsUnknown(value.type))) {
    return { args: invocation.args.map(({ value }) => value), type: overload.result };
  }

  const args: Expression[] = [];
  for (const binding of overload.bindings) args.push(...valuesFor(binding, range, scope));
  if (args.some(({ kind }) => kind === "unresolved")) return { args, type: overload.result };
  checkConstantArguments(name, args, scope);
  const problem = definition.check?.(args);
  if (problem !== undefined) {
    scope.error("invalid-call", problem, invocation);
    return undefined;
  }
  const type = definition.resultType?.(args) ?? overload.result;
  if (type.kind === "ARRAY" && type.element.kind === "ARRAY") {
    const hint = "Wrap the inner array in a STRUCT.";
    scope.error("type-mismatch", `The ${describe(name)} can't make an array of arrays.`, invocation, hint);
    return undefined;
  }
  return { args, type };
}

function valuesFor({ parameter, argument, type }: Binding, range: Range, scope: Scope): readonly Expression[] {
  if (argument) {
    return parameter.type.kind === "STEP" && argument.step ? argument.step : [scope.convert(argument.value, type)];
  }
  if (parameter.default === undefined) return [];
  return [literal(parameter.default === null ? null : parseValue(parameter.default, type), type, range)];
}

function reportMismatch(definition: FunctionDefinition, invocation: Invocation, scope: Scope): void {
  const { name, args } = invocation;
  const types = args.map(describeArgument);
  const shown = (types.length > MOST_TYPES_SHOWN ? [...new Set(types)] : types).join(", ");
  const given = args.length === 0 ? "with no arguments" : `for argument types: ${shown}`;
  const hint = name.startsWith("$")
    ? "Use CAST to give the operands types that go together."
    : `It takes ${definition.signatures.map((signature) => signature.replace(/ -> .*$/, "")).join(" or ")}.`;
  scope.error("type-mismatch", `No matching signature for ${describe(name)} ${given}.`, invocation, hint);
}

function describeArgument({ name, value, isKeyword }: Argument): string {
  const type = isKeyword && value.kind === "literal" ? String(value.value) : formatType(value.type);
  return name === undefined ? type : `${name} => ${type}`;
}

function describe(name: string): string {
  if (!name.startsWith("$")) return `function ${name}`;
  return `operator ${OPERATOR_NAMES[name] ?? name.slice(1).replaceAll("_", " ").toUpperCase()}`;
}
