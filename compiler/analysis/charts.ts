import type { Diagnostic } from "../base/diagnostic.js";
import { formatType, type Field } from "../base/types.js";
import { didYouMean } from "../base/validate.js";
import type { CatalogTable } from "../googlesql/analysis/index.js";
import { fold } from "../googlesql/analysis/names.js";
import type { Action, Chart } from "../model/action.js";

const PLOTTED_KINDS: ReadonlySet<string> = new Set(["INT64", "FLOAT64", "NUMERIC", "BIGNUMERIC", "UNKNOWN"]);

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
    const column = columns.find((candidate) => fold(candidate.name) === fold(name));
    if (!column) {
      return [{ ...problem, message: `The table has no column ${name} to chart.`, hint: didYouMean(name, names) }];
    }
    if (type === "figure" || !shown.includes(name) || PLOTTED_KINDS.has(column.type.kind)) return [];
    return [{ ...problem, message: `A ${type} chart needs numbers, and ${name} is ${formatType(column.type)}.` }];
  });
}
