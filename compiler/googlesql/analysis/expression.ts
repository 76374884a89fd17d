import { checkExpression } from "../restrictions/syntax.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Computed, Expression } from "../typed/expression.js";
import { reference, unresolved } from "./build.js";
import { callBuiltIn } from "./built-in.js";
import { resolveCall, resolveExtract } from "./calls.js";
import { resolveCast } from "./casts.js";
import { fixed } from "./coercion.js";
import { resolveArray, resolveInterval, resolveLiteral, resolveStruct, resolveTypedLiteral } from "./constructors.js";
import { accessFields, resolveName } from "./lookup.js";
import { firstRepeated, fold } from "./names.js";
import { resolveCase, resolveChain, resolveUnary, subscript } from "./operators.js";
import { COMPARISONS, resolvePredicate, resolveQuantified } from "./predicates.js";
import type { Scope } from "./scope.js";
import { resolveSubquery } from "./subqueries.js";

export function resolveExpression(node: syntax.Expression, scope: Scope): Expression {
  checkExpression(node, scope);
  switch (node.kind) {
    case "literal":
      return resolveLiteral(node, scope);
    case "typedLiteral":
      return resolveTypedLiteral(node, scope);
    case "name":
      return resolveName(node, scope);
    case "parameter":
      return resolveVariable(`@${fold(node.name)}`, node, scope);
    case "systemVariable":
      return resolveVariable(node.name, node, scope);
    case "field":
      return accessFields(scope.expression(node.operand), [node.field], scope);
    case "subscript":
      return subscript(scope.expression(node.operand), node, scope);
    case "unary":
      return resolveUnary(node, scope);
    case "chain":
      return resolveChain(node, scope);
    case "logical":
      return operate(node.operator === "AND" ? "$and" : "$or", node.operands, node, scope);
    case "comparison":
      return operate(COMPARISONS[node.operator], [node.left, node.right], node, scope);
    case "is":
    case "isDistinct":
    case "between":
    case "in":
    case "like":
      return resolvePredicate(node, scope);
    case "quantified":
      return resolveQuantified(node, scope);
    case "case":
      return resolveCase(node, scope);
    case "cast":
      return resolveCast(node, scope);
    case "extract":
      return resolveExtract(node, scope);
    case "interval":
      return resolveInterval(node, scope).value;
    case "array":
      return resolveArray(node, scope);
    case "struct":
      return resolveStruct(node, scope);
    case "subquery":
      return resolveSubquery(node, scope);
    case "with":
      return resolveWith(node, scope);
    case "call":
      return resolveCall(node, scope);
    case "lambda":
      return scope.refuse("A lambda", node);
    case "object":
      return scope.refuse(`A ${node.object} argument`, node);
    case "default":
      return scope.error("invalid-query", "DEFAULT can only be a whole value in INSERT or UPDATE.", node);
    case "invalid":
      return unresolved(node.range);
  }
}

function operate(name: string, operands: readonly syntax.Expression[], node: syntax.Node, scope: Scope): Expression {
  return callBuiltIn(
    name,
    operands.map((operand) => scope.expression(operand)),
    node.range,
    scope,
  );
}

function resolveVariable(name: string, node: syntax.Node, scope: Scope): Expression {
  const type = scope.analysis.catalog.variable?.(name);
  if (type) return { kind: "variable", name, type, range: node.range };
  if (name.startsWith("@@")) return scope.refuse(`The system variable ${name}`, node);
  return scope.error("unknown-variable", `The query parameter ${name === "@" ? "?" : name} has no value.`, node);
}

function resolveWith(node: syntax.WithExpression, scope: Scope): Expression {
  const repeated = firstRepeated(node.bindings.map(({ name }) => name));
  if (repeated) scope.error("invalid-query", `WITH defines ${repeated.name} twice.`, repeated);

  const bindings: Computed[] = [];
  let inner = scope;
  for (const { name, value: valueNode } of node.bindings) {
    const value = fixed(inner.expression(valueNode));
    const column = scope.analysis.parameter(name.name, value.type);
    bindings.push({ column, value });
    const entries = [{ name: name.name, value: reference(column, name.range) }];
    inner = inner.inner({ entries, variables: [] }, scope.layer.clause).with({ isBinding: true });
  }
  const body = fixed(inner.expression(node.body));
  return { kind: "let", bindings, body, type: body.type, range: node.range };
}
