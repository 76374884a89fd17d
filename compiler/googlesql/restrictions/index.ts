// BigQuery is stricter than GoogleSQL, and what passes here must not fail there. This folder holds the difference.
// What BigQuery has been seen to reject, or its reference forbids, is an error (`scope.reject`); where the sources
// disagree or are silent, it is a warning (`scope.doubt`). Each says what to write instead. The rules only report: the
// typed tree is the same with them as without. The analyser calls those on queries where it meets their construct, and
// this file has those on whole statements.
import type { TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import type { Output } from "../analysis/names.js";
import type { Scope } from "../analysis/scope.js";
import { dotted } from "../analysis/user-functions.js";
import type { Context } from "../statements/context.js";
import type { Effect } from "../statements/effect.js";
import { isTemporary } from "../statements/names.js";
import { wordSet } from "../syntax/lexer.js";
import { lastPartOf } from "../syntax/nodes.js";
import { nodesIn } from "../syntax/table-mentions.js";
import type * as syntax from "../syntax/tree/index.js";
import { isDocumented } from "./functions.js";
import { checkFullJoins } from "./joins.js";
import { columnProblems, lengthProblems, nameProblems, structProblems, widthProblems } from "./limits.js";
import { checkMaterializedView } from "./materialized-view.js";
import { checkOptions, optionValue, type OptionOwner } from "./options.js";
import { checkPartitioning } from "./partitioning.js";

const LONGEST_STATEMENT = 1024 * 1024;
const LONGEST_VIEW = 256 * 1024;
const MOST_PARAMETERS = 256;
const LONGEST_PARAMETER = 128;

const DEFAULT_FUNCTIONS = wordSet(
  "CURRENT_DATE CURRENT_DATETIME CURRENT_TIME CURRENT_TIMESTAMP GENERATE_UUID RAND SESSION_USER ST_GEOGPOINT",
);

const OWNERS: Partial<Record<syntax.ObjectKind, OptionOwner>> = {
  SCHEMA: "dataset",
  TABLE: "table",
  VIEW: "view",
  "MATERIALIZED VIEW": "materialized view",
};

const lengthOf = ({ range }: syntax.Node): number => range.end - range.start;

function checkLength(statement: syntax.Node, scope: Scope): void {
  const { start } = statement.range;
  scope.rejectAll(lengthProblems("This statement", lengthOf(statement), LONGEST_STATEMENT), {
    range: { start, end: start + 1 },
  });
}

/** BigQuery stores even a query's result as a table. `placeOf` says where the column at an index comes from. */
function checkColumns(columns: readonly Field[], placeOf: (index: number) => syntax.Node, scope: Scope): void {
  columns.forEach((column, index) => scope.rejectAll(columnProblems(column), placeOf(index)));
  scope.rejectAll(widthProblems(columns), placeOf(columns.length - 1));
}

export function checkStoredColumns(
  columns: readonly Field[],
  placeOf: (index: number) => syntax.Node,
  scope: Scope,
): void {
  checkColumns(columns, placeOf, scope);
  columns.forEach((column, index) => scope.rejectAll(structProblems(column), placeOf(index)));
}

function checkName(kind: "table" | "routine", name: TableName, at: syntax.Node, scope: Scope): void {
  scope.rejectAll([...nameProblems("dataset", name.dataset), ...nameProblems(kind, name.name)], at);
}

function checkDefault(value: syntax.Expression | undefined, scope: Scope): void {
  const culprit = nodesIn(value ?? []).find((node) =>
    node.kind === "call" && "safe" in node
      ? !DEFAULT_FUNCTIONS.has(dotted(node.name).toUpperCase())
      : node.kind === "subquery",
  );
  if (!culprit) return;
  const hint = `Use a literal, or one of ${[...DEFAULT_FUNCTIONS].join(", ")}.`;
  scope.reject("BigQuery does not allow this in a column's default.", culprit, hint);
}

function checkField({ name, type, options = [], default: value }: syntax.FieldNode, scope: Scope): void {
  checkOptions(options, { kind: "column", name: name?.name ?? "a field" }, scope);
  checkDefault(value, scope);
  const row = type.kind === "array" ? type.element : type;
  if (row.kind === "struct") for (const field of row.fields) checkField(field, scope);
}

function checkTable(node: syntax.CreateTable, columns: readonly Field[], scope: Scope): void {
  checkOptions(node.options, { kind: "table", name: dotted(node.name) }, scope);
  for (const column of node.columns ?? []) checkField(column, scope);
  if (node.partitionBy) checkPartitioning(node.partitionBy, columns, scope);
  if (node.partitionBy || node.model) return;
  for (const name of ["partition_expiration_days", "require_partition_filter"]) {
    const value = optionValue(node.options, name);
    if (value?.kind !== "literal" || !value.value) continue;
    scope.doubt(
      `BigQuery may reject ${name} on a table that is not partitioned.`,
      value,
      "Partition the table, or leave the option out.",
    );
  }
}

function checkView(
  node: syntax.CreateView,
  { shape, query }: Effect & { kind: "createTable" },
  context: Context,
): void {
  const { scope } = context;
  checkOptions(
    node.options,
    { kind: node.materialized ? "materialized view" : "view", name: dotted(node.name) },
    scope,
  );
  for (const { name, options } of node.columns ?? []) checkOptions(options, { kind: "column", name: name.name }, scope);
  scope.rejectAll(lengthProblems("The query of this view", lengthOf(node.query), LONGEST_VIEW), node.name);
  if (node.partitionBy) checkPartitioning(node.partitionBy, shape.columns, scope);
  if (node.materialized && query) checkMaterializedView(node, query, context);
}

function checkRoutine(node: syntax.CreateFunction | syntax.CreateProcedure, name: TableName, scope: Scope): void {
  checkName("routine", name, node.name, scope);
  if (node.kind === "createProcedure") return;
  if (isTemporary(name) && isDocumented(name.name.toUpperCase())) {
    scope.reject(
      `BigQuery has a function of its own called ${name.name.toUpperCase()}.`,
      node.name,
      "Give this one another name.",
    );
  }
  scope.rejectAll(lengthProblems("This function", node.parameters.length, MOST_PARAMETERS, "parameters"), node.name);
  for (const { name: own } of node.parameters) {
    scope.rejectAll(lengthProblems("The name of this parameter", own.name.length, LONGEST_PARAMETER), own);
  }
}

function checkAlteration(action: syntax.AlterAction, { object, name }: syntax.Alter, scope: Scope): void {
  const kind = OWNERS[object];
  if (action.kind === "setOptions" && kind) checkOptions(action.options, { kind, name: dotted(name) }, scope);
  if (action.kind === "rename") scope.rejectAll(nameProblems("table", lastPartOf(action.to)), action.to);
  if (action.kind === "addColumn") checkField(action.column, scope);
  if (action.kind !== "column") return;
  const { change } = action;
  if (change.kind === "setOptions") checkOptions(change.options, { kind: "column", name: action.name.name }, scope);
  if (change.kind === "setDefault") checkDefault(change.value, scope);
}

/** For a query that is a whole statement. */
export function checkResult(node: syntax.Query, { relation, written }: Output, scope: Scope): void {
  checkLength(node, scope);
  checkFullJoins(relation, scope);
  checkColumns(relation.columns, (index) => written?.[index] ?? node, scope);
}

/** For any other statement, once its effect is known. */
export function checkStatement(node: syntax.Statement, effect: Effect, context: Context): void {
  const { scope } = context;
  checkLength(node, scope);
  checkFullJoins("query" in effect ? effect.query : undefined, scope);
  if (node.kind === "alter") for (const action of node.actions) checkAlteration(action, node, scope);
  if (effect.kind === "createTable" && (node.kind === "createTable" || node.kind === "createView")) {
    checkName("table", effect.table, node.name, scope);
    if (node.kind === "createTable") checkTable(node, effect.shape.columns, scope);
    else checkView(node, effect, context);
  }
  if (effect.kind !== "createObject") return;
  if (node.kind === "createFunction" || node.kind === "createProcedure") checkRoutine(node, effect.name, scope);
  if (node.kind === "createSchema") {
    scope.rejectAll(nameProblems("dataset", effect.name.dataset), node.name);
    checkOptions(node.options, { kind: "dataset", name: effect.name.dataset }, scope);
  }
}
