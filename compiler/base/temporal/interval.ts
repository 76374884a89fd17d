import { magnitudeOf } from "../decimal.js";
import { ValueError, type Interval } from "../values.js";
import { PART_DAYS, PART_MICROS, PART_MONTHS } from "./arithmetic.js";
import { MICROS_PER_DAY, MICROS_PER_HOUR, MONTHS_PER_YEAR } from "./calendar.js";

const MAX_YEARS = 10_000;
export const MAX_INTERVAL = {
  months: BigInt(MAX_YEARS * MONTHS_PER_YEAR),
  days: BigInt(MAX_YEARS * 366),
  micros: BigInt(MAX_YEARS * 366 * 24) * MICROS_PER_HOUR,
};

/** Where an interval's months must be turned into days. */
const DAYS_PER_MONTH = 30n;

/** An interval's fields before they are known to be in range. */
interface WideInterval {
  readonly months: bigint;
  readonly days: bigint;
  readonly micros: bigint;
}

const ZERO: WideInterval = { months: 0n, days: 0n, micros: 0n };

const widen = ({ months, days, micros }: Interval): WideInterval => ({
  months: BigInt(months),
  days: BigInt(days),
  micros,
});

function checkedInterval(fields: WideInterval): Interval {
  for (const name of ["months", "days", "micros"] as const) {
    if (magnitudeOf(fields[name]) > MAX_INTERVAL[name]) {
      throw new ValueError(`Interval field ${name} '${fields[name]}' is out of range.`);
    }
  }
  return { months: Number(fields.months), days: Number(fields.days), micros: fields.micros };
}

/** The sum of so many of each part, such as `[["YEAR", 1n], ["HOUR", 2n]]`. */
export function intervalOf(counts: Iterable<readonly [part: string, count: bigint]>): Interval {
  let { months, days, micros } = ZERO;
  for (const [part, count] of counts) {
    months += count * BigInt(PART_MONTHS.get(part) ?? 0);
    days += count * BigInt(PART_DAYS.get(part) ?? 0);
    micros += count * (PART_MICROS.get(part) ?? 0n);
  }
  return checkedInterval({ months, days, micros });
}

export function addIntervals(left: Interval, right: Interval): Interval {
  const [a, b] = [widen(left), widen(right)];
  return checkedInterval({ months: a.months + b.months, days: a.days + b.days, micros: a.micros + b.micros });
}

export function multiplyInterval(interval: Interval, factor: bigint): Interval {
  const { months, days, micros } = widen(interval);
  return checkedInterval({ months: months * factor, days: days * factor, micros: micros * factor });
}

/** What each field leaves over is carried into the next. */
export function divideInterval(interval: Interval | WideInterval, divisor: bigint): Interval {
  if (divisor === 0n) throw new ValueError("Interval division by zero");
  const months = BigInt(interval.months);
  const days = BigInt(interval.days) + (months % divisor) * DAYS_PER_MONTH;
  const micros = interval.micros + (days % divisor) * MICROS_PER_DAY;
  return checkedInterval({ months: months / divisor, days: days / divisor, micros: micros / divisor });
}

export function justifyHours(interval: Interval): Interval {
  const { months, days, micros } = widen(interval);
  const total = days * MICROS_PER_DAY + micros;
  return checkedInterval({ months, days: total / MICROS_PER_DAY, micros: total % MICROS_PER_DAY });
}

export function justifyDays(interval: Interval): Interval {
  const { months, days, micros } = widen(interval);
  const total = months * DAYS_PER_MONTH + days;
  return checkedInterval({ months: total / DAYS_PER_MONTH, days: total % DAYS_PER_MONTH, micros });
}

export function justifyInterval({ months, days, micros }: Interval): Interval {
  const total = (BigInt(months) * DAYS_PER_MONTH + BigInt(days)) * MICROS_PER_DAY + micros;
  return justifyDays({ months: 0, days: Number(total / MICROS_PER_DAY), micros: total % MICROS_PER_DAY });
}
