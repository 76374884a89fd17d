import { formatReader } from "../../base/temporal/formats/read.js";
import { parseTimestamp } from "../../base/temporal/text.js";
import { UTC } from "../../base/temporal/zone.js";
import { ValueError } from "../../base/values.js";
import type { Constant } from "./facts.js";

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

export const ISO_DATE = "%F";
export const ISO_DATETIME = "%F %T";
export const COMPACT_DATE = "%Y%m%d";

const MILLISECONDS: Readonly<Record<string, number>> = {
  MICROSECOND: 0.001,
  MILLISECOND: 1,
  SECOND: 1000,
  MINUTE: 60_000,
  HOUR,
  DAY,
  WEEK: 7 * DAY,
};
const MONTHS: Readonly<Record<string, number>> = { MONTH: 1, QUARTER: 3, YEAR: 12 };

/** Undefined for what BigQuery would reject. */
export function unlessInvalid<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}

/** The format of a text that looks like a date. */
export function formatOfText(text: string): string | undefined {
  if (/^\d{4}-\d\d?-\d\d?$/.test(text)) return ISO_DATE;
  if (/^\d{4}-\d\d?-\d\d?[ T]\d/.test(text)) return ISO_DATETIME;
  return /^(19|20)\d\d[01]\d[0-3]\d$/.test(text) ? COMPACT_DATE : undefined;
}

export function toMoment(value: Constant, format?: string): Date | undefined {
  if (value instanceof Date) return value;
  const text = String(value);
  const read = (own: string | undefined): bigint | undefined =>
    unlessInvalid(() => (own ? formatReader(own, "TIMESTAMP")(text, UTC) : parseTimestamp(text)));
  const micros =
    (format ? read(format) : undefined) ?? read(formatOfText(text) === COMPACT_DATE ? COMPACT_DATE : undefined);
  return micros === undefined ? undefined : new Date(Number(micros / 1000n));
}

export function addToMoment(moment: Date, count: number, part: string): Date {
  const moved = new Date(moment.getTime() + count * (MILLISECONDS[part] ?? 0));
  moved.setUTCMonth(moved.getUTCMonth() + count * (MONTHS[part] ?? 0));
  return moved;
}

export function truncateMoment(moment: Date, part: string): Date {
  const months = MONTHS[part];
  if (months)
    return new Date(Date.UTC(moment.getUTCFullYear(), moment.getUTCMonth() - (moment.getUTCMonth() % months)));
  const unit = Math.min(MILLISECONDS[part] ?? DAY, DAY);
  const start = Math.floor(moment.getTime() / unit) * unit;
  return new Date(part === "WEEK" ? start - moment.getUTCDay() * DAY : start);
}

export const isSameConstant = (a: Constant, b: Constant): boolean => a.valueOf() === b.valueOf();
