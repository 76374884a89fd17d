import { formatType, STRING } from "../../base/types.js";
import type { FunctionDefinition } from "../functions/definition.js";
import { FUNCTIONS } from "../functions/index.js";
import { checkAvailable, reportUnknownFunction } from "../restrictions/functions.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import { resolveAggregate, resolveGrouping, resolveWindowCall, usedClauses } from "./aggregate-calls.js";
import { resolveArguments } from "./arguments.js";
import { literal, unresolved } from "./build.js";
import { callWith } from "./built-in.js";
import { find } from "./lookup.js";
import { FROM_ANYWHERE } from "./names.js";
import type { Scope } from "./scope.js";
import { holdsUnknown } from "./type-rules.js";
import { callUserFunction, dotted } from "./user-functions.js";

/** These are syntax to BigQuery, though they look like functions. */
const NEVER_SAFE = new Set(["IF", "IFNULL", "NULLIF", "COALESCE", "IFERROR", "ISERROR", "NULLIFERROR"]);

export function resolveCall(node: syntax.Call, scope: Scope): Expression {
  const path = node.name.parts.map(({ name }) => name);
  const name = path.join(".").toUpperCase();
  const definition = name.startsWith("$") ? undefined : FUNCTIONS.get(name);
  // A temporary function may bear the name of a built-in one that BigQuery lacks.
  const routine = scope.analysis.catalog.function?.(path);
  if (routine) return callUserFunction(routine, node, scope);
  if (definition) {
    scope.analysis.hasCollation ||= name === "COLLATE";
    scope.analysis.listener?.name?.(node.name.range, { kind: "function", name });
    checkAvailable(name, node.name, scope);
    if (node.over) return resolveWindowCall({ name, definition, node }, node.over, scope);
    return definition.kind === "scalar"
      ? callScalar(name, definition, node, scope)
      : resolveAggregate({ name, definition, node }, scope);
  }
  if (name === "GROUPING") return resolveGrouping(node, scope);
  if (name === "TYPEOF" && node.args.length === 1 && node.args[0]) return typeOf(node.args[0].value, scope);
  const chained = asChainedCall(node, scope);
  return chained ? resolveCall(chained, scope) : callUnknown(node, scope);
}

function callScalar(name: string, definition: FunctionDefinition, node: syntax.Call, scope: Scope): Expression {
  const [clause] = usedClauses(node);
  if (clause) {
    scope.error("invalid-call", `${name} is not an aggregate function, so it can't take ${clause.words}.`, node);
  }
  if (node.safe && NEVER_SAFE.has(name)) scope.error("invalid-call", `${name} can't take the SAFE. prefix.`, node);
  const result = callWith({ name, args: resolveArguments(definition, node.args, scope), range: node.range }, scope);
  return node.safe && result.kind === "call" ? { ...result, safe: true } : result;
}

export function resolveExtract({ part, operand, timeZone, range }: syntax.Extract, scope: Scope): Expression {
  const definition = FUNCTIONS.get("$extract");
  const nodes = [part, operand, ...(timeZone ? [timeZone] : [])].map((value) => ({ value }));
  return callWith(
    { name: "$extract", args: definition ? resolveArguments(definition, nodes, scope) : [], range },
    scope,
  );
}

function typeOf(node: syntax.Expression, scope: Scope): Expression {
  const { type } = scope.expression(node);
  return holdsUnknown(type) ? unresolved(node.range, [], STRING) : literal(formatType(type), STRING, node.range);
}

/** `x.f(y)`, where `x` is a value, as `f(x, y)`. */
function asChainedCall(node: syntax.Call, scope: Scope): syntax.Call | undefined {
  const parts = node.name.parts.slice(0, -1);
  const [first] = parts;
  const last = node.name.parts.at(-1);
  const found = first && find(first.name, scope);
  if (!found || found.kind === "assumed" || !last || !FUNCTIONS.has(last.name.toUpperCase())) return undefined;
  const { range } = first;
  const receiver: syntax.Argument = { value: { kind: "name", parts, range }, range };
  return { ...node, name: { parts: [last], range: last.range }, args: [receiver, ...node.args] };
}

/** Nothing is known of such a function: it may be an aggregate, and a built-in one may take bare words. */
function callUnknown(node: syntax.Call, scope: Scope): Expression {
  const name = dotted(node.name);
  const mayBeBuiltIn = node.name.parts.length === 1;
  scope.analysis.calls.unknown++;
  reportUnknownFunction(name, node.name, scope);

  const { names } = scope.layer;
  const lenient = scope.with({ names: { ...names, undescribed: names.undescribed ?? FROM_ANYWHERE } });
  const args = node.args.map(({ value }) =>
    (mayBeBuiltIn && value.kind === "name" ? lenient : scope).expression(value),
  );
  return unresolved(node.range, args);
}
