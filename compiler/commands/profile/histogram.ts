// The SQL that sorts a column's values into bins of equal width, for numbers and times, and for the lengths of text.

import { toPlainValue } from "../../base/plain-value.js";
import { MICROS_PER_SECOND } from "../../base/temporal/calendar.js";
import type { SqlType } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import type { Bin } from "./profile.js";

const BINS = 10;
const EDGE_DIGITS = 12;
/** Sums of anything larger could overflow. It leaves out NaN and the infinities too. */
const LARGEST_MEASURED = "1e280";
/** Keeps 0.3 in the bin that starts at 0.3, though 0.3 / 0.1 falls just short of 3. */
const SLACK = "1e-12";

/** How the values of a type are laid along a line. */
export interface Scale {
  /** A FLOAT64 expression of `value`. */
  readonly position: string;
  readonly label: (position: number) => Bin["from"];
}

export const measurable = (float: string): string => `IF(ABS(${float}) < ${LARGEST_MEASURED}, ${float}, NULL)`;

export const numberLabel = (edge: number): number =>
  Number.isInteger(edge) ? edge : Number(edge.toPrecision(EDGE_DIGITS));

export function scaleOf(type: SqlType): Scale | undefined {
  const timeScale = (count: string, valueAt: (position: number) => Value): Scale => ({
    position: `CAST(${count} AS FLOAT64)`,
    label: (position) => String(toPlainValue(valueAt(position), type)),
  });
  const fromSeconds = (seconds: number): Value => BigInt(seconds) * MICROS_PER_SECOND;
  switch (type.kind) {
    case "INT64":
    case "NUMERIC":
    case "BIGNUMERIC":
      return { position: "CAST(value AS FLOAT64)", label: numberLabel };
    case "FLOAT64":
      return { position: measurable("value"), label: numberLabel };
    case "DATE":
      return timeScale("UNIX_DATE(value)", (days) => days);
    case "DATETIME":
    case "TIMESTAMP":
      return timeScale("UNIX_SECONDS(CAST(value AS TIMESTAMP))", fromSeconds);
    case "TIME":
      return timeScale("TIME_DIFF(value, TIME '00:00:00', SECOND)", fromSeconds);
    default:
      return undefined;
  }
}

/**
 * Named queries for the column `position` of `present`: its ends and mean in `<position>_span`, and its bins of equal
 * width in `<position>_bins`. Where all positions are whole, so are the bins.
 */
export function histogramQueries(position: string): string {
  const isWhole = `LOGICAL_AND(${position} = FLOOR(${position}))`;
  const [low, high] = [`MIN(${position})`, `MAX(${position})`];
  return `${position}_span AS (
  SELECT ${low} AS low, ${high} AS high, SUM(${position} * n) / SUM(n) AS mean, SUM(n) AS measured, ${isWhole} AS whole,
    IF(${isWhole}, CEIL((${high} - ${low} + 1) / ${BINS}), (${high} - ${low}) / ${BINS}) AS width
  FROM present WHERE ${position} IS NOT NULL
), ${position}_bins AS (
  SELECT LEAST(CAST(FLOOR(IFNULL((${position} - low) / NULLIF(width, 0), 0) + ${SLACK}) AS INT64), ${BINS - 1}) AS bin, SUM(n) AS n
  FROM present CROSS JOIN ${position}_span WHERE ${position} IS NOT NULL GROUP BY bin
)`;
}

/** The expression that gives a `Spread`. */
export function spreadSql(position: string): string {
  const bins = `ARRAY(SELECT AS STRUCT bin, n FROM ${position}_bins)`;
  return `STRUCT((SELECT AS STRUCT * FROM ${position}_span) AS span, ${bins} AS bins)`;
}

export interface Spread {
  readonly span: { low: number; high: number; mean: number; measured: string | null; whole: boolean; width: number };
  readonly bins: readonly { bin: string; n: string }[];
}

export function binsOf({ span, bins }: Spread, label: (position: number) => Bin["from"]): Bin[] {
  const { low, high, width, whole } = span;
  const counts = new Map(bins.map(({ bin, n }) => [Number(bin), Number(n)]));
  return Array.from({ length: Math.max(-1, ...counts.keys()) + 1 }, (_, bin) => ({
    from: label(low + bin * width),
    to: label(Math.min(high, low + (bin + 1) * width - (whole ? 1 : 0))),
    count: counts.get(bin) ?? 0,
  }));
}
