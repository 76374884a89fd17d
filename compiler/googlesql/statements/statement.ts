import type { Diagnostic } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import type { TableName } from "../../base/table-name.js";
import type { SqlType } from "../../base/types.js";
import { fixed } from "../analysis/coercion.js";
import { analyseQuery, startAnalysis, type CatalogTable, type Listener, type Scope } from "../analysis/index.js";
import { fold } from "../analysis/names.js";
import { PSEUDO_COLUMNS } from "../analysis/pseudo-columns.js";
import { within } from "../analysis/with.js";
import { checkStatement } from "../restrictions/index.js";
import { outermostWith } from "../restrictions/syntax.js";
import type * as syntax from "../syntax/tree/index.js";
import { analyseAlter } from "./alter.js";
import { collationOption } from "./collation.js";
import { defineColumn } from "./columns.js";
import { datasetName, readOptions, type Context } from "./context.js";
import { analyseCreateTable, analyseCreateView, withoutRules } from "./create-table.js";
import { NO_EFFECT, type Effect, type QueryEffect } from "./effect.js";
import { analyseInsert } from "./insert.js";
import { analyseMerge } from "./merge.js";
import { partsOf, tableNameOf } from "./names.js";
import { analyseCreateFunction, analyseCreateProcedure } from "./routines.js";
import type { ScriptCatalog } from "./script-catalog.js";
import { analyseCreateSnapshot, analyseDropSnapshot } from "./snapshots.js";
import { resolveTarget } from "./target.js";
import { analyseUpdateOrDelete } from "./update.js";
import { analyseDeclare, analyseSet, rowFrom } from "./variables.js";

/** A statement that does one thing, rather than steer the script. */
export type SimpleStatement =
  syntax.Query | syntax.DataChange | syntax.Definition | syntax.ServiceStatement | syntax.Declare | syntax.SetVariables;

/** Where a statement stands. */
export interface Setting {
  readonly sql: Sql;
  readonly catalog: ScriptCatalog;
  readonly listener?: Listener;
}

export interface Analysed<T extends Effect = Effect> {
  /** It can be carried out only if its diagnostics are all warnings. */
  readonly effect: T;
  readonly diagnostics: readonly Diagnostic[];
  /** Every table and view that is read, also through views and functions. */
  readonly reads: readonly TableName[];
}

/** Leaving these out would leave out rows or files that the user counts on. */
const REFUSED_SERVICES = /^(?:EXPORT|LOAD|UNDROP) |^CREATE (?:MODEL|REPLICA|PROPERTY GRAPH)$/;

/** The table of a CREATE EXTERNAL TABLE that lists its columns. */
function externalTable(node: syntax.ServiceStatement, { scope, catalog }: Context): CatalogTable | undefined {
  if (!node.target || !node.columns) return undefined;
  return {
    kind: "table",
    table: tableNameOf(catalog.complete(partsOf(node.target))),
    columns: withoutRules(node.columns.map((column) => defineColumn(column, {}, scope))),
    incomplete: node.hasMoreColumns,
    pseudoColumns: PSEUDO_COLUMNS,
  };
}

function analyseService(node: syntax.ServiceStatement, context: Context): Effect {
  const { scope } = context;
  if (node.construct === "CREATE SNAPSHOT TABLE") return analyseCreateSnapshot(node, context);
  if (node.construct === "DROP SNAPSHOT TABLE") return analyseDropSnapshot(node, context);
  if (!REFUSED_SERVICES.test(node.construct))
    return { kind: "notApplied", construct: node.construct, external: externalTable(node, context) };
  const lacksAddress = node.construct === "EXPORT DATA" && !node.options?.some(({ name }) => fold(name.name) === "uri");
  if (lacksAddress) scope.error("invalid-query", "EXPORT DATA needs the option uri.", node);
  else scope.refuse(node.construct, node);
  if (node.query) scope.query(node.query);
  return NO_EFFECT;
}

function analyseDrop(node: syntax.Drop, context: Context): Effect {
  const { object, ifExists, cascade } = node;
  const { catalog } = context;
  const parts = partsOf(node.name);
  const isTemporaryFunction = parts.length === 1 && object === "FUNCTION";
  const path = isTemporaryFunction ? parts.map(fold) : catalog.pathOfTable(parts);
  const name = object === "SCHEMA" ? datasetName(node.name, context) : tableNameOf(path);
  return { kind: "drop", object, name, ifExists, cascade };
}

function effectOf(node: Exclude<SimpleStatement, syntax.Query>, context: Context): Effect {
  switch (node.kind) {
    case "insert":
      return analyseInsert(node, context);
    case "update":
    case "delete":
      return analyseUpdateOrDelete(node, context);
    case "merge":
      return analyseMerge(node, context);
    case "truncate": {
      const target = resolveTarget(node.target, context);
      return target ? { kind: "truncate", table: target.table } : NO_EFFECT;
    }
    case "createTable":
      return analyseCreateTable(node, context);
    case "createView":
      return analyseCreateView(node, context);
    case "createSchema": {
      const { scope } = context;
      const options = { ...collationOption(node.collation, node.name, scope), ...readOptions(node.options, scope) };
      const definition = { options };
      return {
        kind: "createObject",
        object: "dataset",
        name: datasetName(node.name, context),
        ifExists: node.ifExists,
        definition,
      };
    }
    case "createFunction":
      return analyseCreateFunction(node, context);
    case "createProcedure":
      return analyseCreateProcedure(node, context);
    case "alter":
      return analyseAlter(node, context);
    case "drop":
      return analyseDrop(node, context);
    case "service":
      return analyseService(node, context);
    case "declare":
      return analyseDeclare(node, context);
    case "set":
      return analyseSet(node, context);
  }
}

function finish<T extends Effect>(effect: T, { analysis }: Scope): Analysed<T> {
  const { views, diagnostics, tables } = analysis;
  return {
    effect: "query" in effect && effect.query ? { ...effect, query: within(views, effect.query) } : effect,
    diagnostics,
    reads: [...tables.values()],
  };
}

export function analyseQueryStatement(node: syntax.Query, { sql, catalog, listener }: Setting): Analysed<QueryEffect> {
  const { query, columns, undescribed, diagnostics, tables } = analyseQuery(node, sql, catalog, listener);
  return { effect: { kind: "query", query, columns, undescribed }, diagnostics, reads: tables };
}

/** Works out what a statement would do. It goes on after an error, and never throws. */
export function analyseStatement(node: SimpleStatement, setting: Setting): Analysed {
  if (node.kind === "query") return analyseQueryStatement(node, setting);
  const { sql, catalog, listener } = setting;
  const outlivesScript = node.kind === "createView" || (node.kind === "createFunction" && !node.temporary);
  const scope = startAnalysis(sql, outlivesScript ? catalog.lasting() : catalog, listener);
  scope.analysis.outermostWith = outermostWith(node);
  const context = { scope, catalog };
  const effect = effectOf(node, context);
  checkStatement(node, effect, context);
  return finish(effect, scope);
}

/** An expression that a script needs the value of. With a `type`, `subject` ("The condition") must fit it. */
export interface WantedValue {
  readonly node: syntax.Expression;
  readonly type?: SqlType;
  readonly subject?: string;
}

/** As a query of one row and one column. */
export function analyseValue(
  { node, type, subject = "The value" }: WantedValue,
  setting: Setting,
): Analysed<QueryEffect> {
  const scope = startAnalysis(setting.sql, setting.catalog, setting.listener);
  const given = scope.expression(node);
  const value = type ? scope.coerce(given, type, subject) : fixed(given);
  return finish({ kind: "query", query: rowFrom(value, scope), columns: [{ name: "", type: value.type }] }, scope);
}
