import { grouped } from "../base/counts.js";
import { quoteName } from "../base/quote.js";
import { sqlFromText } from "../base/sql.js";
import type { Chart } from "../model/action.js";
import type { Session } from "../warehouse/warehouse.js";
import { cellOf } from "./cells.js";
import type { ChartData, Reading } from "./page-data.js";

const NUMBER_KINDS: ReadonlySet<string> = new Set(["INT64", "FLOAT64", "NUMERIC", "BIGNUMERIC"]);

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
  const numeric = shown.slice(named).map(({ type }) => NUMBER_KINDS.has(type.kind));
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
