import { toPlainValue, type PlainValue } from "../base/plain-value.js";
import { sqlFromText } from "../base/sql.js";
import { quoteName } from "../base/table-name.js";
import type { SqlType } from "../base/types.js";
import type { Value } from "../base/values.js";
import { grouped } from "../base/wording.js";
import { profileTable, type ColumnProfile } from "../commands/profile/index.js";
import { isNumber } from "../googlesql/analysis/type-rules.js";
import type { Chart } from "../model/action.js";
import type { Session } from "../warehouse/warehouse.js";
import type { ChartData, PageCell, PageColumnProfile, PageProfile, Reading } from "./page-data.js";

const LONGEST_CELL = 200;

function plainText(value: PlainValue): string {
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text;
}

export function cellOf(value: Value | undefined, type: SqlType): PageCell {
  return value === null || value === undefined ? null : plainText(toPlainValue(value, type));
}

export const isRanked = ({ type, orderBy }: Chart): boolean => type === "bar" && orderBy.length === 0;

/** Reads the cells that the chart shows, and no others. `from` is what follows FROM to read its table. */
export async function readChart(session: Session, from: string, chart: Chart): Promise<Reading<ChartData>> {
  const { columns, rows } = await session.execute(sqlFromText(chartQuery(from, chart)));
  const total = Number(rows[0]?.at(-1) ?? 0);
  if (total === 0) return { absence: "The table has no rows." };
  if (chart.type === "figure" && total > 1) {
    return { absence: `A figure needs a table of one row, and this one has ${grouped(total)}.` };
  }
  const shown = columns.slice(0, -1);
  const named = chart.by.length;
  const points = rows.map((row) => {
    const cells = shown.map(({ type }, index) => cellOf(row[index], type));
    const names = cells.slice(0, named).map((cell) => cell ?? "NULL");
    return { label: names.join(" "), cells: cells.slice(named) };
  });
  const numeric = shown.slice(named).map(({ type }) => isNumber(type));
  return { found: { rows: chart.type === "line" ? points.toReversed() : points, total, numeric } };
}

function chartQuery(from: string, chart: Chart): string {
  const inTable = (name: string): string => `_charted.${quoteName(name)}`;
  const names = chart.by.map(inTable);
  const values = chart.values.map(({ column }) => inTable(column));
  const selected = [...names, ...values, "COUNT(*) OVER ()"].map((sql, index) => `${sql} AS _cell_${index}`);
  // A line that is too long keeps its end.
  const direction = chart.type === "line" ? "DESC" : "ASC";
  const order = [...chart.orderBy.map(inTable), ...names].map((sql) => `${sql} ${direction}`);
  if (isRanked(chart)) order.unshift(`${values[0]} DESC`);
  const ordering = order.length > 0 ? ` ORDER BY ${order.join(", ")}` : "";
  return `SELECT ${selected.join(", ")} FROM ${from} AS _charted${ordering} LIMIT ${chart.limit}`;
}

/** Each field is copied by name, so that nothing that a profile gains later reaches a page unseen. */
export async function readProfile(session: Session, from: string, showValues: boolean): Promise<PageProfile> {
  const { rows, columns, findings } = await profileTable(session, from);
  return {
    rows,
    columns: columns.map(showValues ? withValues : countsOf),
    findings: findings.map(({ message, examples }) => ({
      message,
      examples: showValues ? examples.flat().map(plainText) : undefined,
    })),
  };
}

function countsOf({ name, missing, distinct, histogram }: ColumnProfile): PageColumnProfile {
  const shape = histogram && { of: histogram.of, bins: histogram.bins.map(({ count }) => ({ count })) };
  return { name, missing, distinct, histogram: shape };
}

function withValues(column: ColumnProfile): PageColumnProfile {
  const { histogram, minimum, maximum, topValues } = column;
  return {
    ...countsOf(column),
    histogram: histogram && {
      of: histogram.of,
      bins: histogram.bins.map(({ from, to, count }) => ({ count, bounds: [plainText(from), plainText(to)] })),
    },
    range: minimum === undefined || maximum === undefined ? undefined : [plainText(minimum), plainText(maximum)],
    topValues: topValues.map(({ value, count }) => ({ value: plainText(value), count })),
  };
}
