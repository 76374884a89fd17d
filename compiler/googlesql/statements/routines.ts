import { UNKNOWN } from "../../base/types.js";
import { UNSUPPORTED } from "../analysis/analysis.js";
import type { CatalogFunction, RoutineParameter } from "../analysis/catalog.js";
import { startAnalysis } from "../analysis/index.js";
import { entriesOf, firstRepeated, fold } from "../analysis/names.js";
import { Aggregates, type Scope } from "../analysis/scope.js";
import { resolveType } from "../analysis/type-names.js";
import type * as syntax from "../syntax/tree/index.js";
import { newName, textOf, type Context } from "./context.js";
import { NO_EFFECT, type Effect } from "./effect.js";

function readParameters(nodes: readonly syntax.RoutineParameter[], scope: Scope): RoutineParameter[] {
  const repeated = firstRepeated(nodes.map(({ name }) => name));
  if (repeated) scope.error("invalid-query", `There are two parameters called ${repeated.name}.`, repeated);
  return nodes.map(({ name, type, isTable, notAggregate }) => ({
    name: name.name,
    type: type && resolveType(type, scope),
    isTable,
    notAggregate,
  }));
}

/** Reports what is wrong with a body now, as BigQuery does. What we can't run is refused only where it is called. */
function checkBody(node: syntax.CreateFunction, { parameters, returns }: CatalogFunction, { analysis }: Scope): void {
  if (parameters.some(({ type, isTable }) => !type || isTable)) return;
  const scope = startAnalysis(analysis.sql, analysis.catalog, analysis.listener);
  const columns = parameters.map(({ name, type }) => scope.analysis.parameter(name, type ?? UNKNOWN));
  const clause = { name: "a function's body", aggregates: node.aggregate ? new Aggregates() : undefined };
  const inner = scope.inner({ entries: entriesOf(columns, node.name.range), variables: [] }, clause);
  if (node.body.kind === "table") inner.query(node.body.query);
  if (node.body.kind === "expression")
    inner.coerce(inner.expression(node.body.value), returns ?? UNKNOWN, "The result");
  analysis.diagnostics.push(...scope.analysis.diagnostics.filter(({ code }) => code !== UNSUPPORTED));
}

/** Undefined unless the option is a string, or an array of strings. */
function addressesIn(option: syntax.Expression): string[] | undefined {
  const items = option.kind === "array" ? option.items : [option];
  const addresses = items.flatMap((item) =>
    item.kind === "literal" && typeof item.value === "string" ? item.value : [],
  );
  return addresses.length === items.length ? addresses : undefined;
}

function bodyOf(node: syntax.CreateFunction, scope: Scope): Pick<CatalogFunction, "kind" | "body" | "libraries"> {
  const { body } = node;
  switch (body.kind) {
    case "expression":
      return { kind: node.aggregate ? "aggregate" : "sql", body: textOf(body.value, scope) };
    case "table":
      return { kind: "table", body: textOf(body.query, scope) };
    case "external":
      return { kind: "external", body: "" };
    case "javascript": {
      if (!node.returns) scope.error("invalid-query", "A JavaScript function needs RETURNS and a type.", node.name);
      const library = node.options.find(({ name }) => fold(name.name) === "library")?.value;
      if (node.aggregate || !library) return { kind: node.aggregate ? "external" : "javascript", body: body.code };
      return { kind: "external", body: body.code, libraries: addressesIn(library) };
    }
  }
}

export function analyseCreateFunction(node: syntax.CreateFunction, context: Context): Effect {
  const { scope } = context;
  const definition: CatalogFunction = {
    ...bodyOf(node, scope),
    parameters: readParameters(node.parameters, scope),
    returns: node.returns && resolveType(node.returns, scope),
  };
  checkBody(node, definition, scope);
  const written = newName(node, context);
  const name = node.temporary ? { ...written, name: fold(written.name) } : written;
  return {
    kind: "createObject",
    object: "function",
    name,
    ifExists: node.ifExists,
    definition,
  };
}

export function analyseCreateProcedure(node: syntax.CreateProcedure, context: Context): Effect {
  const { scope } = context;
  if (node.body.kind === "external") {
    scope.refuse(`A procedure in ${node.body.language}`, node.name);
    return NO_EFFECT;
  }
  const parameters = readParameters(node.parameters, scope).map(({ name, type }, index) => {
    if (!type) scope.refuse("A procedure's parameter of ANY TYPE", node.name);
    return { name, type: type ?? UNKNOWN, mode: node.parameters[index]?.mode ?? "IN" };
  });
  const definition = { parameters, body: textOf(node.body, scope) };
  return {
    kind: "createObject",
    object: "procedure",
    name: newName(node, context),
    ifExists: node.ifExists,
    definition,
  };
}
