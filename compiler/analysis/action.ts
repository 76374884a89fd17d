// Checks one action against a catalog, and says which tables and functions it leaves for later ones.

import { distinctDiagnostics, isError, type Diagnostic } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import { fullName, quoteTable, type TableName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import { UNSUPPORTED, type Catalog, type CatalogTable, type Listener } from "../googlesql/analysis/index.js";
import { fold } from "../googlesql/analysis/names.js";
import { holdsUnknown } from "../googlesql/analysis/type-rules.js";
import type { ColumnSource, RowSource } from "../googlesql/lineage/index.js";
import { pathOf } from "../googlesql/statements/names.js";
import { analyseScript } from "../googlesql/statements/script.js";
import { renderRuleCounts } from "../lower/assertion.js";
import { isIncrement } from "../lower/build-plan.js";
import { laterPlan, lower } from "../lower/index.js";
import { limitProblems } from "../lower/limits.js";
import { renderPlan } from "../lower/render.js";
import { scriptOf } from "../lower/script.js";
import { isHosted, type Action } from "../model/action.js";
import { fieldProblems } from "../model/contract.js";
import type { Products } from "./catalog.js";
import { chartProblems, underContract } from "./declared.js";
import { checkAgainstStored, checkIncrement } from "./increment.js";
import { scriptLineage } from "./lineage.js";
import { lintDescriptions, lintScript, type LintWarning } from "./lint/index.js";
import { firstScriptOf, forgetScriptOf, withTree, type RenderedScript } from "./rendered.js";
import type { Sources } from "./sources.js";
import { inUsersWords } from "./wording.js";

export interface CheckedColumn extends Field {
  /** Present when lineage was asked for. */
  readonly sources?: readonly ColumnSource[];
  /** The column, its type or its sources rest on a guess at an outside table's columns. */
  readonly isInferred?: boolean;
}

export interface ActionCheck {
  readonly action: Action;
  /** `partial` has no error, but holds something that could not be checked. */
  readonly status: "passed" | "partial" | "failed" | "skipped";
  /** Those of the table that the action makes, as far as they are known. */
  readonly columns: readonly CheckedColumn[];
  readonly hasMoreColumns: boolean;
  /** The columns that it filters, joins, groups or orders by. Present when lineage was asked for. */
  readonly rowSources?: readonly RowSource[];
  /** A note tells of something that could not be checked. */
  readonly diagnostics: readonly Diagnostic[];
  /** Present when `lint` was asked for. `Checker.diagnosticsWith` gives those that stand. */
  readonly lint?: readonly LintWarning[];
  /** The tables that it reads, and of which no column is known. */
  readonly undescribed: readonly TableName[];
  readonly products: Products;
}

export interface CheckOptions {
  readonly lineage?: boolean;
  /** Also looks for SQL that is valid and probably wrong. */
  readonly lint?: boolean;
  /** Checks disabled actions too, and lets their readers see their columns. */
  readonly includeDisabled?: boolean;
  /** The columns that incremental tables have now, by full name. */
  readonly stored?: ReadonlyMap<string, readonly Field[]>;
  /** Given each script of the action before it is analysed; the ranges that the listener hears are in that script. */
  readonly listenTo?: (script: Sql) => Listener | undefined;
}

export interface CheckContext extends CheckOptions {
  readonly catalog: Catalog;
  readonly loads: Sources["loads"];
}

const NOTHING = {
  columns: [],
  hasMoreColumns: true,
  diagnostics: [],
  undescribed: [],
  products: { tables: [], functions: [] },
};

/** Analyses the same scripts that a run would send. */
export function checkAction(action: Action, context: CheckContext): ActionCheck {
  const { catalog, loads } = context;
  if (action.kind === "declaration") {
    const found = catalog.table(pathOf(action.target));
    const declared = found?.kind === "wildcard" ? found.members.at(-1)?.table : tableIn(catalog, action.target);
    return { ...NOTHING, ...columnsOf(declared), action, status: "skipped" };
  }
  if ((action.disabled && !context.includeDisabled) || isHosted(action))
    return { ...NOTHING, action, status: "skipped" };
  const problems = fieldProblems(action);
  if (problems.length > 0) return { ...NOTHING, action, status: "failed", diagnostics: problems };
  const load = action.kind === "load" ? loads.get(fullName(action.target)) : undefined;
  if (!load) return checkScripts(action, context);
  const { table } = load;
  const diagnostics = [...load.diagnostics, ...limitProblems(action), ...chartProblems(action, table)];
  const products = { tables: [table], functions: [] };
  const lint = context.lint ? lintDescriptions(action, table) : undefined;
  return { ...NOTHING, ...columnsOf(table), action, status: statusOf(diagnostics, false), diagnostics, products, lint };
}

/** Adds what is wrong with the conditions of the action's rules. The catalog holds the table that it makes. */
export function withRulesChecked(checked: ActionCheck, catalog: Catalog): ActionCheck {
  const queries = checked.status === "skipped" ? [] : renderRuleCounts(checked.action, quoteTable);
  const found = queries.flatMap(({ query }) => analyseScript(query, catalog).diagnostics).filter(isError);
  if (checked.status === "failed" || found.length === 0) return checked;
  const diagnostics = [...checked.diagnostics, ...found.map(asFinding)];
  return { ...checked, diagnostics, status: statusOf(diagnostics, checked.status === "partial") };
}

function checkScripts(action: Action, context: CheckContext): ActionCheck {
  const { catalog } = context;
  const rendered = scriptFor(action);
  if (!rendered) return { ...NOTHING, action, status: "skipped" };
  const { sql: script, parsed } = rendered;
  const first = analyseScript(script, catalog, context.listenTo?.(script), parsed);
  const tables = first.tables.map(({ table, columns, incomplete, pseudoColumns }): CatalogTable => {
    // What a broken script would have made is not known, and must not set off errors further on.
    return {
      kind: "table",
      table,
      columns,
      pseudoColumns,
      incomplete: incomplete === true || first.diagnostics.some(isSyntaxError),
    };
  });
  const own = tables.find(({ table }) => fullName(table) === fullName(action.target));
  const increment = laterPlan(action);
  const later = isIncrement(increment)
    ? checkIncrement(increment, { built: own, isSound: !first.diagnostics.some(isError) }, context)
    : { scripts: [], problems: [] };

  const { table: promised, breaches } = underContract(action, own);
  const scripts = [first, ...later.scripts];
  const found = [...scripts.flatMap((analysed) => analysed.diagnostics), ...later.problems];
  const stored = found.some(isError) ? undefined : context.stored?.get(fullName(action.target));
  const diagnostics = distinctDiagnostics(
    [
      ...inUsersWords(found, action),
      ...(action.kind === "assertion" ? [] : limitProblems(action)),
      ...(stored && isIncrement(increment) ? checkAgainstStored(increment, stored, catalog) : []),
      ...(first.diagnostics.some(isError) ? [] : [...breaches, ...chartProblems(action, promised)]),
    ].map(asFinding),
  );
  const made = new Set([action.target, ...tables.map(({ table }) => table)].map(fullName));
  const reads = new Map(scripts.flatMap((analysed) => analysed.reads).map((table) => [fullName(table), table]));
  const inputs = [...reads].filter(([name]) => !made.has(name)).flatMap(([, table]) => tableIn(catalog, table) ?? []);
  const isKnown = inputs.every(isFullyKnown);
  if (isKnown) forgetScriptOf(action);
  const effects = first.steps.map(({ effect }) => effect);
  const lineage = context.lineage ? scriptLineage(effects, action.target) : undefined;
  const { columns, hasMoreColumns } = columnsOf(promised);
  // Errors come first, and a half-written query would set off warnings that mean nothing.
  const isLinted = context.lint && action.kind !== "test" && !diagnostics.some(isError);
  const statements = first.steps.map(({ node }) => node);
  return {
    action,
    status: statusOf(diagnostics, !isKnown),
    columns: lineage
      ? columns.map((column) => ({ ...column, sources: lineage.columns.get(fold(column.name)) ?? [] }))
      : columns,
    hasMoreColumns,
    rowSources: lineage?.rows,
    lint: isLinted
      ? [...lintScript(action, script, statements, first.catalog), ...lintDescriptions(action, promised)]
      : undefined,
    diagnostics,
    undescribed: inputs.filter((input) => !input.columns).map(({ table }) => table),
    products: { tables: tables.map((table) => (table === own && promised) || table), functions: first.functions },
  };
}

function scriptFor(action: Action): RenderedScript | undefined {
  // An input may leave out columns, so the tested query is checked only with its table, and by running the test.
  if (action.kind === "test")
    return withTree(scriptOf([...(action.subject?.inputs ?? [action]).map(({ query }) => query), action.expected]));
  return action.kind === "source" ? withTree(renderPlan(lower(action))) : firstScriptOf(action);
}

function tableIn(catalog: Catalog, table: TableName): CatalogTable | undefined {
  const found = catalog.table(pathOf(table));
  return found?.kind === "table" ? found : undefined;
}

function columnsOf(table: CatalogTable | undefined): Pick<ActionCheck, "columns" | "hasMoreColumns"> {
  return { columns: table?.columns ?? [], hasMoreColumns: !table?.columns || table.incomplete === true };
}

function isFullyKnown({ columns, incomplete }: CatalogTable): boolean {
  return columns !== undefined && !incomplete && !columns.some(({ type }) => holdsUnknown(type));
}

function isSyntaxError({ code }: Diagnostic): boolean {
  return code === "sql-syntax" || code === "sql-too-deep";
}

/** A construct that we don't support may be fine on BigQuery, so it is reported as unchecked and not as an error. */
function asFinding(diagnostic: Diagnostic): Diagnostic {
  return diagnostic.code === UNSUPPORTED ? { ...diagnostic, severity: "note" } : diagnostic;
}

function statusOf(diagnostics: readonly Diagnostic[], hasUnknownInput: boolean): ActionCheck["status"] {
  if (diagnostics.some(isError)) return "failed";
  return hasUnknownInput || diagnostics.some(({ severity }) => severity === "note") ? "partial" : "passed";
}
