import type { ChartData, PageCell, PageSeries } from "../../page-data.js";
import { compact } from "../format.js";

const MOST_DECIMALS = 2;
const SMALL_NUMBER_DIGITS = 3;
const YEARS_END = 3000;
const WANTED_STEPS = 4;
const ROUND_STEPS = [1, 2, 2.5, 5, 10];

/** Undefined for what has no place on a scale: NULL, NaN and the infinities. */
export function numberIn(cell: PageCell | undefined): number | undefined {
  return typeof cell === "string" && Number.isFinite(Number(cell)) ? Number(cell) : undefined;
}

function withUnit(numeral: string, { prefix = "", suffix = "" }: PageSeries): string {
  // Fifty cents are $0.50.
  const padded = /\p{Sc}/u.test(prefix + suffix) ? numeral.replace(/\.\d$/, "$&0") : numeral;
  return padded.replace(/^-?/, (sign) => `${sign && "−"}${prefix}`) + suffix;
}

/** Writes the numbers of one series in full and alike. It works from their text, so that a large one loses no digit. */
export function numberWriter(series: PageSeries, { rows }: ChartData, index: number): (cell?: PageCell) => string {
  const values = rows.map(({ cells }) => numberIn(cells[index]) ?? 0);
  const decimals = values.every(Number.isInteger) ? 0 : MOST_DECIMALS;
  const digits = values.every((value) => Math.abs(value) < 1)
    ? { maximumSignificantDigits: SMALL_NUMBER_DIGITS }
    : { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const areYears = series.isYear && decimals === 0 && values.every((value) => value < YEARS_END);
  const format = new Intl.NumberFormat("en-US", { ...digits, useGrouping: !areYears });
  return (cell) =>
    numberIn(cell) === undefined
      ? (cell ?? "NULL")
      : withUnit(format.format(cell as Intl.StringNumericLiteral), series);
}

export const briefly = (value: number, series: PageSeries): string => withUnit(compact(value), series);

export interface Scale {
  /** Round values, from the lowest. */
  readonly ticks: readonly number[];
  /** Where a value lies between the first tick, 0, and the last, 1. */
  readonly shareOf: (value: number) => number;
}

/** It always holds zero, so that lengths can be compared. */
function extentOf(cells: readonly PageCell[]): [least: number, most: number] {
  const values = cells.map((cell) => numberIn(cell) ?? 0);
  return [Math.min(0, ...values), Math.max(0, ...values)];
}

/** For bars that have their numbers beside them, and so need no ticks. */
export function tightScaleOf(cells: readonly PageCell[]): Scale {
  const [least, most] = extentOf(cells);
  return { ticks: [], shareOf: (value) => (value - least) / (most - least || 1) };
}

export function scaleOf(cells: readonly PageCell[]): Scale {
  const [least, most] = extentOf(cells);
  const rough = (most - least || 1) / WANTED_STEPS;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = ROUND_STEPS.map((round) => round * magnitude).find((round) => round >= rough) ?? rough;
  const first = Math.floor(least / step);
  const steps = Math.max(1, Math.ceil(most / step) - first);
  const ticks = Array.from({ length: steps + 1 }, (_, index) => (first + index) * step);
  return { ticks, shareOf: (value) => (value / step - first) / steps };
}

/** The CSS variables of a bar from zero to the cell's value. */
export function barOf(cell: PageCell | undefined, { shareOf }: Scale): Record<string, number> {
  const [zero, end] = [shareOf(0), shareOf(numberIn(cell) ?? 0)];
  return { "--from": Math.min(zero, end), "--share": Math.abs(end - zero) };
}
