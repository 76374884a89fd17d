import { magnitudeOf } from "../../../base/decimal.js";
import { PART_DAYS, PART_MICROS, PART_MONTHS } from "../../../base/temporal/arithmetic.js";
import {
  intervalOf,
  justifyDays,
  justifyHours,
  justifyInterval,
  MAX_INTERVAL,
} from "../../../base/temporal/interval.js";
import type { Interval } from "../../../base/values.js";
import type { Form, FormTable } from "../form.js";
import { computed, plainRoutine } from "../routines.js";
import { keyword } from "./moments.js";

const DUCK_CONSTRUCTORS = { months: "to_months", days: "to_days", micros: "to_microseconds" };

/** The field of an interval that a part counts in, and how much of it one part is. */
export function unitOf(part: string): { field: keyof Interval; size: bigint } {
  const months = PART_MONTHS.get(part);
  if (months !== undefined) return { field: "months", size: BigInt(months) };
  const micros = PART_MICROS.get(part);
  return micros === undefined
    ? { field: "days", size: BigInt(PART_DAYS.get(part) ?? 1) }
    : { field: "micros", size: micros };
}

/** So many of a part, with no check against BigQuery's limits. */
export function intervalSql(count: string, part: string): string {
  const { field, size } = unitOf(part);
  return `${DUCK_CONSTRUCTORS[field]}(${count} * ${size})`;
}

const interval: Form = (context, count, partOperand) => {
  const part = keyword(partOperand);
  const { field, size } = unitOf(part);
  const limit = MAX_INTERVAL[field] / size;
  const sql = intervalSql(count.sql, part);
  if (typeof count.constant === "bigint" && magnitudeOf(count.constant) <= limit) return sql;
  const failure = context.fail("An interval of ", count, ` ${part} is out of range.`);
  return `CASE WHEN ${count.sql} NOT BETWEEN -${limit} AND ${limit} THEN ${failure} ELSE ${sql} END`;
};

const FIELD_ORDER = ["YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"];
const MAKE_INTERVAL = plainRoutine("make_interval", (...counts: bigint[]) =>
  intervalOf(FIELD_ORDER.map((part, index) => [part, counts[index] ?? 0n])),
);

export const INTERVAL_FORMS: FormTable = {
  $interval: interval,
  MAKE_INTERVAL: computed(MAKE_INTERVAL),
  JUSTIFY_DAYS: computed(plainRoutine("justify_days", justifyDays)),
  JUSTIFY_HOURS: computed(plainRoutine("justify_hours", justifyHours)),
  JUSTIFY_INTERVAL: computed(plainRoutine("justify_interval", justifyInterval)),
};
