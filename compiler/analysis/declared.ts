// Holds the columns that an action's SQL makes against what its config says of them: its `fields` and its charts.

import type { Diagnostic } from "../base/diagnostic.js";
import { formatType, type Field } from "../base/types.js";
import { didYouMean } from "../base/validate.js";
import type { CatalogTable } from "../googlesql/analysis/index.js";
import { isNumber } from "../googlesql/analysis/type-rules.js";
import type { Action, Chart } from "../model/action.js";
import { columnBreaches, declaredColumns, hasContract, withoutRules } from "../model/contract.js";
import { findColumn, indexOfColumn } from "../model/schema.js";

/** The table as later actions see it, which is with the contract's columns, and how the SQL breaks the contract. */
export function underContract(
  action: Action,
  made: CatalogTable | undefined,
): { table: CatalogTable | undefined; breaches: readonly Diagnostic[] } {
  if (!made || !hasContract(action)) return { table: made, breaches: [] };
  const breaches = columnBreaches(action, made.columns ?? [], made.incomplete || !made.columns);
  const declared = declaredColumns(action).map(withoutRules);
  // Their order is the query's, where that is known.
  const position = (name: string): number => indexOfColumn(made.columns ?? [], name);
  const isWhole = !made.incomplete && breaches.length === 0;
  const columns = isWhole ? declared.toSorted((a, b) => position(a.name) - position(b.name)) : declared;
  return { table: { ...made, columns, incomplete: false }, breaches };
}

/** What keeps the action's charts from being drawn, if all of its table's columns are known. */
export function chartProblems({ charts = [] }: Action, table: CatalogTable | undefined): Diagnostic[] {
  const columns = table?.incomplete ? undefined : table?.columns;
  return columns ? charts.flatMap((chart) => problemsOfChart(chart, columns)) : [];
}

export function problemsOfChart({ type, values, by, orderBy, place }: Chart, columns: readonly Field[]): Diagnostic[] {
  const shown = values.map(({ column }) => column);
  const names = columns.map(({ name }) => name);
  const problem = { code: "bad-chart", severity: "error", place } as const;
  return [...new Set([...shown, ...by, ...orderBy])].flatMap((name): Diagnostic[] => {
    const column = findColumn(columns, name);
    if (!column) {
      return [{ ...problem, message: `The table has no column ${name} to chart.`, hint: didYouMean(name, names) }];
    }
    if (type === "figure" || !shown.includes(name) || isNumber(column.type) || column.type.kind === "UNKNOWN")
      return [];
    return [{ ...problem, message: `A ${type} chart needs numbers, and ${name} is ${formatType(column.type)}.` }];
  });
}
