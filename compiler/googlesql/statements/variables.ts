import { arrayOf, INT64, STRING, structOf, TIMESTAMP, UNKNOWN, type Field, type SqlType } from "../../base/types.js";
import { fieldsOf, literal, reference } from "../analysis/build.js";
import { fixed } from "../analysis/coercion.js";
import { firstRepeated, fold } from "../analysis/names.js";
import { projectUnnamed } from "../analysis/output.js";
import type { Scope } from "../analysis/scope.js";
import { resolveType } from "../analysis/type-names.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Expression } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { enforce, typeRules } from "./column-rules.js";
import type { Context } from "./context.js";
import type { ColumnRules } from "./definitions.js";
import type { Effect } from "./effect.js";

/** Its name is in lower case. A system variable's starts with `@@`, and a query parameter's with `@`. */
export interface Variable extends Field {
  readonly rules?: ColumnRules;
}

const STACK_FRAME = structOf([
  { name: "line", type: INT64 },
  { name: "column", type: INT64 },
  { name: "filename", type: STRING },
  { name: "location", type: STRING },
]);

export const SETTABLE_SYSTEM_VARIABLES: readonly string[] = [
  "@@dataset_id",
  "@@dataset_project_id",
  "@@location",
  "@@query_label",
  "@@reservation",
  "@@time_zone",
];

/** Those that have a meaning away from BigQuery. The others, such as bytes billed, are refused. */
export const SYSTEM_VARIABLES: ReadonlyMap<string, SqlType> = new Map<string, SqlType>([
  ...SETTABLE_SYSTEM_VARIABLES.map((name) => [name, STRING] as const),
  ["@@project_id", STRING],
  ["@@row_count", INT64],
  ["@@script.job_id", STRING],
  ["@@script.creation_time", TIMESTAMP],
  ["@@error.message", STRING],
  ["@@error.statement_text", STRING],
  ["@@error.formatted_stack_trace", STRING],
  ["@@error.stack_trace", arrayOf(STACK_FRAME)],
]);

/** One row of values made from `value`, which is evaluated once. */
export function rowFrom(value: Expression, scope: Scope, spread = (one: Expression): Expression[] => [one]): Relation {
  const { range } = value;
  const single = projectUnnamed({ kind: "singleRow", columns: [], range }, [value], scope);
  const values = single.columns.flatMap((column) => spread(reference(column, range)));
  return projectUnnamed(single, values, scope);
}

export function analyseDeclare(node: syntax.Declare, { scope }: Context): Effect {
  const subject = `The value of ${node.names[0]?.name}`;
  const given = node.value && scope.expression(node.value);
  const type = node.type ? resolveType(node.type, scope, { parameters: true }) : (given?.type ?? UNKNOWN);
  const rules = node.type && typeRules(node.type, type, scope);
  const value = given ? fixed(scope.coerce(given, type, subject)) : literal(null, type, node.range);
  const variables = node.names.map(({ name }) => ({ name: fold(name), type, rules }));
  const query = rowFrom(value, scope, (one) => variables.map(({ name }) => enforce(one, name, rules, scope)));
  return { kind: "assign", variables, query };
}

function findVariable(identifier: syntax.Identifier, { scope, catalog }: Context): Variable {
  const name = fold(identifier.name);
  const declared = catalog.variables.get(name);
  if (declared) return declared;
  const type = SYSTEM_VARIABLES.get(name);
  if (type && !SETTABLE_SYSTEM_VARIABLES.includes(name))
    scope.error("invalid-query", `${name} cannot be set.`, identifier);
  if (type) return { name, type };
  if (name.startsWith("@@")) scope.refuse(`The system variable ${name}`, identifier);
  else if (name !== "") {
    const hint = scope.suggest(name, catalog.variables.keys()) ?? "Add a DECLARE for it at the start of the script.";
    scope.error("unknown-variable", `The variable ${identifier.name} is not declared.`, identifier, hint);
  }
  return { name, type: UNKNOWN };
}

export function analyseSet(node: syntax.SetVariables, context: Context): Effect {
  const { scope } = context;
  const repeated = firstRepeated(node.names);
  if (repeated) scope.error("invalid-query", `${repeated.name} is set twice.`, repeated);
  const variables = node.names.map((name) => findVariable(name, context));
  const type = node.tuple
    ? structOf(variables.map(({ name, type: own }) => ({ name, type: own })))
    : variables[0]?.type;
  const subject = `The value of ${node.names.map(({ name }) => name).join(", ")}`;
  const value = scope.coerce(scope.expression(node.value), type ?? UNKNOWN, subject);
  const query = rowFrom(value, scope, (one) => {
    const values = node.tuple ? fieldsOf(one).map((field) => field.value) : [one];
    return values.map((each, index) => enforce(each, variables[index]?.name ?? "", variables[index]?.rules, scope));
  });
  return { kind: "assign", variables, query };
}
