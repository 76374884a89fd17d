import type { Diagnostic } from "../../base/diagnostic.js";
import { sqlFromText, type Sql } from "../../base/sql.js";
import type { TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import { checkResult } from "../restrictions/index.js";
import { outermostWith } from "../restrictions/syntax.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Column } from "../typed/expression.js";
import type { Relation } from "../typed/relation.js";
import { Analysis, type Listener, type Rules } from "./analysis.js";
import type { Catalog, CatalogView } from "./catalog.js";
import { resolveExpression } from "./expression.js";
import { resolveFrom } from "./from.js";
import { fold, type Undescribed } from "./names.js";
import { resolveQuery } from "./query.js";
import { Scope } from "./scope.js";
import { asTable, readView } from "./views.js";
import { within } from "./with.js";

// The analyser resolves each name and type of a syntax tree (syntax/), against a catalog and the signatures in
// functions/, and gives a typed tree (typed/). statements/ does the same for DML, DDL and scripts. An error never stops
// it: what cannot be resolved gets an unknown type that causes no further error, so half-written SQL still has a tree.

export { obstaclesIn, UNDESCRIBED_TABLE, UNSUPPORTED, type Listener, type Meaning } from "./analysis.js";
export type * from "./catalog.js";
export type { Scope } from "./scope.js";
export { resolveType, typeFromText } from "./type-names.js";

const RULES: Rules = { expression: resolveExpression, query: resolveQuery, from: resolveFrom };

export interface QueryAnalysis {
  /** It can be run only if its diagnostics are all warnings. */
  readonly query: Relation;
  /** The query's columns, named as in BigQuery's results. */
  readonly columns: readonly Field[];
  /** Present when the query has further columns, which come from tables that nobody described. */
  readonly undescribed?: Undescribed;
  readonly diagnostics: readonly Diagnostic[];
  /** Every stored table and view that the query reads, also through views and functions. */
  readonly tables: readonly TableName[];
}

/** Resolves every name and type in a query that was parsed from `sql`. It goes on after an error, and never throws. */
export function analyseQuery(tree: syntax.Query, sql: Sql, catalog: Catalog, listener?: Listener): QueryAnalysis {
  const scope = startAnalysis(sql, catalog, listener);
  scope.analysis.outermostWith = outermostWith(tree);
  const output = asTable(scope.query(tree), scope);
  checkResult(tree, output, scope);
  const { relation, undescribed } = output;
  const { views, diagnostics, tables } = scope.analysis;
  return {
    query: within(views, relation),
    columns: resultColumns(relation.columns),
    undescribed,
    diagnostics,
    tables: [...tables.values()],
  };
}

export interface ViewAnalysis extends Pick<QueryAnalysis, "query" | "columns" | "diagnostics"> {
  readonly hasCollation: boolean;
}

/** Analyses a stored view as a statement that reads it would. The places in the result mean nothing. */
export function analyseView(view: CatalogView, catalog: Catalog): ViewAnalysis {
  const scope = startAnalysis(sqlFromText(""), catalog);
  const { relation } = readView(view, { start: 0, end: 0 }, scope);
  const { views, diagnostics, hasCollation } = scope.analysis;
  const query = views.pop()?.query ?? relation;
  return {
    query: within(views, query),
    columns: query.columns.map(({ name, type }) => ({ name, type })),
    diagnostics,
    hasCollation,
  };
}

/** The outermost scope of one statement. What is analysed in it may read `scope.analysis.views`. */
export function startAnalysis(sql: Sql, catalog: Catalog, listener?: Listener): Scope {
  return new Scope(new Analysis(sql, catalog, RULES, listener));
}

/** BigQuery calls anonymous columns f0_, f1_ and so on, and a repeated name a, a_1, a_2. */
function resultColumns(columns: readonly Column[]): Field[] {
  const repeats = new Map<string, number>();
  return columns.map(({ name, type }) => {
    const count = repeats.get(fold(name)) ?? 0;
    repeats.set(fold(name), count + 1);
    if (name === "") return { name: `f${count}_`, type };
    return { name: count === 0 ? name : `${name}_${count}`, type };
  });
}
