import { UNKNOWN } from "../../base/types.js";
import { parseExpression } from "../syntax/index.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Computed, Expression } from "../typed/expression.js";
import { usedClauses } from "./aggregate-calls.js";
import { call, reference, unresolved } from "./build.js";
import type { CatalogFunction, RoutineParameter } from "./catalog.js";
import { fixed } from "./coercion.js";
import { expand, parseAt } from "./expansion.js";
import { fold, type Entry } from "./names.js";
import type { Scope } from "./scope.js";

/** BigQuery's own limit on functions that call functions. */
const DEEPEST_NESTING = 50;
/** Each call is spelled out, so functions that each call the next twice would never end. */
const MOST_EXPANSIONS = 20_000;

interface RoutineCall extends syntax.Node {
  readonly name: syntax.Path;
  readonly args: readonly syntax.Argument[];
}

export interface Passed {
  readonly parameter: RoutineParameter;
  readonly node: syntax.Expression;
}

export const dotted = ({ parts }: syntax.Path): string => parts.map(({ name }) => name).join(".");

/** Pairs each parameter with its argument, by position or by name. Undefined, after a report, if they don't pair. */
export function passArguments({ parameters }: CatalogFunction, node: RoutineCall, scope: Scope): Passed[] | undefined {
  const passed = parameters.flatMap((parameter, position) => {
    const positional = node.args[position];
    const argument =
      positional && !positional.name
        ? positional
        : node.args.find(({ name }) => name && fold(name.name) === fold(parameter.name));
    return argument ? [{ parameter, node: argument.value }] : [];
  });
  if (passed.length === parameters.length && passed.length === node.args.length) return passed;
  const expected = parameters.map(({ name }) => name).join(", ");
  scope.error("invalid-call", `The function ${dotted(node.name)} takes the arguments (${expected}).`, node);
  return undefined;
}

export function resolvePassed({ parameter: { name, type }, node }: Passed, scope: Scope): Entry {
  const value = scope.expression(node);
  return { name, value: type ? scope.coerce(value, type, `The argument ${name}`) : fixed(value) };
}

/** False, after a report, where spelling out one more call would pass a limit. */
export function mayExpand(node: RoutineCall, scope: Scope): boolean {
  const { expanding, calls } = scope.analysis;
  if (expanding.includes(`the function ${dotted(node.name)}`)) {
    scope.error("invalid-call", `The function ${dotted(node.name)} calls itself.`, node);
  } else if (expanding.length >= DEEPEST_NESTING) {
    scope.refuse(`Nesting functions more than ${DEEPEST_NESTING} deep`, node);
  } else if (++calls.expanded > MOST_EXPANSIONS) {
    scope.refuse(`A statement with more than ${MOST_EXPANSIONS} calls of SQL functions`, node);
  } else {
    return true;
  }
  return false;
}

/** The namespaces of BigQuery's own functions that call on its other services. */
const SERVICE_NAMESPACES = /^(?:ML|AI|OBJ|BQ|KEYS|AEAD|NET|HLL_COUNT|KLL_QUANTILES|VECTOR_INDEX)$/i;

/** How the user can supply a function whose code is not at hand, if they can. */
export function supplyHint({ parts }: syntax.Path, routine?: CatalogFunction): string | undefined {
  const files = routine?.libraries?.map((address) => address.replace(/^(?:gs:\/\/)?/, "fixtures/"));
  if (files) return `A local run can call it if a copy of its library is in ${files.join(" and ")}.`;
  const [dataset, name] = parts.slice(-2).map((part) => part.name);
  if (!dataset || !name || (parts.length === 2 && SERVICE_NAMESPACES.test(dataset))) return undefined;
  return `A local run can call it if fixtures/${dataset}/${name}.sql defines it with CREATE FUNCTION.`;
}

export function callUserFunction(routine: CatalogFunction, node: syntax.Call, scope: Scope): Expression {
  const { range } = node;
  const name = dotted(node.name);
  const { aggregates, name: place } = scope.layer.clause;
  if (routine.kind === "table") return scope.error("invalid-call", `The table function ${name} belongs in FROM.`, node);
  if (node.over || usedClauses(node).length > 0) {
    return scope.error("invalid-call", `The function ${name} takes nothing but arguments.`, node);
  }
  if (routine.kind === "aggregate" && !aggregates) {
    return scope.error("invalid-query", `The aggregate function ${name} is not allowed in ${place}.`, node);
  }

  const caller = routine.kind === "aggregate" ? scope.with({ clause: { name: "another aggregate function" } }) : scope;
  const entries = passArguments(routine, node, scope)?.map((passed) => resolvePassed(passed, caller));
  const args = entries?.map(({ value }) => value) ?? [];
  const type = routine.returns ?? UNKNOWN;
  if (!entries) return unresolved(range, args, type);
  if (routine.kind === "javascript") {
    return {
      kind: "javascript",
      parameters: entries.map((entry) => entry.name),
      body: routine.body,
      libraryCode: routine.libraryCode,
      args,
      safe: node.safe,
      type,
      range,
    };
  }
  if (routine.kind === "external") scope.refuse(`The external function ${name}`, node, supplyHint(node.name, routine));
  if (routine.kind === "external" || !mayExpand(node, scope)) return unresolved(range, args, type);

  const randomCalls = scope.analysis.calls.random;
  const body = spellOut(routine, entries, node, scope);
  const result = node.safe ? call("NULLIFERROR", [body], body.type, range) : body;
  const isOwnNode = !args.includes(result) && result.kind !== "column" && result.kind !== "literal";
  if (isOwnNode && randomCalls === scope.analysis.calls.random) {
    scope.analysis.fingerprints.declareCall(result, name, args);
  }
  return result;
}

/** The function's body, with each argument evaluated once. An aggregate's arguments are values of each row instead. */
function spellOut(routine: CatalogFunction, args: readonly Entry[], node: syntax.Call, scope: Scope): Expression {
  const { range } = node;
  const isAggregate = routine.kind === "aggregate";
  const bindings: Computed[] = [];
  const entries = args.map(({ name, value }) => {
    if (isAggregate || value.kind === "literal" || value.kind === "column") return { name, value };
    const column = scope.analysis.parameter(name, value.type);
    bindings.push({ column, value });
    return { name, value: reference(column, range) };
  });

  const clause = { name: "a function's body", aggregates: isAggregate ? scope.layer.clause.aggregates : undefined };
  const body = expand(`the function ${dotted(node.name)}`, scope, (isolated) => {
    const { tree, problem } = parseAt(routine.body, parseExpression, range);
    if (problem) return isolated.error("invalid-query", problem.message, node);
    const value = isolated.inner({ entries, variables: [] }, clause).expression(tree);
    return routine.returns ? isolated.coerce(value, routine.returns, "The result") : fixed(value);
  });
  return bindings.length === 0 ? body : { kind: "let", bindings, body, type: body.type, range };
}
