import { ValueError, type Interval } from "../values.js";
import {
  abbreviate,
  calendarDateOf,
  checkedMicros,
  dayOf,
  DAYS_PER_WEEK,
  daysInMonth,
  daysIntoWeek,
  daysOf,
  floorRemainder,
  MAX_YEAR,
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  MICROS_PER_MILLISECOND,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  midnightOf,
  MONDAY,
  MONTHS_PER_YEAR,
  outOfRangeMessage,
  SUNDAY,
  WEEKDAY_NAMES,
} from "./calendar.js";

// The length of each date or time part, in the unit that it is exact in.

export const PART_MICROS: ReadonlyMap<string, bigint> = new Map([
  ["MICROSECOND", 1n],
  ["MILLISECOND", MICROS_PER_MILLISECOND],
  ["SECOND", MICROS_PER_SECOND],
  ["MINUTE", MICROS_PER_MINUTE],
  ["HOUR", MICROS_PER_HOUR],
]);

export const PART_DAYS: ReadonlyMap<string, number> = new Map([
  ["DAY", 1],
  ["WEEK", DAYS_PER_WEEK],
]);

export const PART_MONTHS: ReadonlyMap<string, number> = new Map([
  ["MONTH", 1],
  ["QUARTER", 3],
  ["YEAR", MONTHS_PER_YEAR],
]);

/** The weekday that each kind of week starts on. */
export const WEEK_STARTS: ReadonlyMap<string, number> = new Map([
  ["WEEK", SUNDAY],
  ...WEEKDAY_NAMES.map((name, weekday) => [`WEEK(${name.toUpperCase()})`, weekday] as const),
  ["ISOWEEK", MONDAY],
]);

// Everything here works on datetimes; a date is its midnight.

const LONGEST_MONTH = 31;
/** Beyond any date plus any interval, and well within what `daysOf` can count. */
const YEARS_IN_REACH = 10 * MAX_YEAR;

/** A datetime as a count of months and a place in the month. */
interface MonthPosition {
  /** Since the start of year 0. */
  readonly months: number;
  readonly day: number;
  readonly time: bigint;
  readonly isLastDay: boolean;
}

function monthPositionOf(datetime: bigint): MonthPosition {
  const { year, month, day } = calendarDateOf(dayOf(datetime));
  return {
    months: year * MONTHS_PER_YEAR + month - 1,
    day,
    time: floorRemainder(datetime, MICROS_PER_DAY),
    isLastDay: day === daysInMonth(year, month),
  };
}

/** A day that the month lacks becomes its last. */
function datetimeAt({ months, day, time }: Omit<MonthPosition, "isLastDay">): bigint {
  const year = Math.floor(months / MONTHS_PER_YEAR);
  if (Math.abs(year) > YEARS_IN_REACH) throw new ValueError(outOfRangeMessage("date"));
  const month = months - year * MONTHS_PER_YEAR + 1;
  return midnightOf(daysOf({ year, month, day: Math.min(day, daysInMonth(year, month)) })) + time;
}

/** ADD_MONTHS: the last day of a month stays a last day. */
export function addMonths(datetime: bigint, count: bigint): bigint {
  const { months, day, time, isLastDay } = monthPositionOf(datetime);
  return checkedMicros(
    datetimeAt({ months: months + Number(count), day: isLastDay ? LONGEST_MONTH : day, time }),
    "date",
  );
}

export function monthsBetween(endDatetime: bigint, startDatetime: bigint): number {
  const end = monthPositionOf(endDatetime);
  const start = monthPositionOf(startDatetime);
  const months = end.months - start.months;
  if (end.day === start.day || (end.isLastDay && start.isLastDay)) return months;
  const days = end.day - start.day + Number(end.time - start.time) / Number(MICROS_PER_DAY);
  return months + days / LONGEST_MONTH;
}

export function nextDay(datetime: bigint, weekdayName: string): bigint {
  const weekday = WEEKDAY_NAMES.findIndex((name) =>
    [name, abbreviate(name)].some((spelling) => spelling.toLowerCase() === weekdayName.toLowerCase()),
  );
  if (weekday < 0) throw new ValueError(`Invalid day of the week: '${weekdayName}'`);
  const day = dayOf(datetime);
  return checkedMicros(midnightOf(day + DAYS_PER_WEEK - daysIntoWeek(day, weekday)), "date");
}

/** What is wrong with an interval as the width of buckets or pieces of this type, if anything. */
export function widthProblem({ months, days, micros }: Interval, kind: string): string | undefined {
  const fields = [months, days, Number(micros)];
  if (fields.some((field) => field < 0)) return "The interval must not be negative.";
  if (fields.filter((field) => field > 0).length !== 1)
    return "The interval must have exactly one of months, days and a time.";
  if (kind === "DATE" && micros > 0) return "The interval for a DATE must be in days or months.";
  if (kind === "TIMESTAMP" && months > 0) return "The interval for a TIMESTAMP must not be in months or years.";
  return undefined;
}

function checkWidth(width: Interval, kind: string): void {
  const problem = widthProblem(width, kind);
  if (problem !== undefined) throw new ValueError(problem);
}

/** The length of an interval that has no months. */
export const lengthOf = ({ days, micros }: Interval): bigint => midnightOf(days) + micros;

function monthBucket(datetime: bigint, width: number, originDatetime: bigint): bigint {
  const value = monthPositionOf(datetime);
  const origin = monthPositionOf(originDatetime);
  const day = value.isLastDay && origin.isLastDay ? origin.day : value.day;
  const isEarlierInMonth = midnightOf(day) + value.time < midnightOf(origin.day) + origin.time;
  const wholeMonths = value.months - origin.months - (isEarlierInMonth ? 1 : 0);
  return datetimeAt({ ...origin, months: origin.months + Math.floor(wholeMonths / width) * width });
}

export function bucketStart(value: bigint, buckets: { width: Interval; origin: bigint; kind: string }): bigint {
  const { width, origin, kind } = buckets;
  checkWidth(width, kind);
  const start =
    width.months > 0
      ? monthBucket(value, width.months, origin)
      : value - floorRemainder(value - origin, lengthOf(width));
  return checkedMicros(start, "bucket's start");
}

/** `start`, and without end each whole number of steps after it. */
export function* stepsFrom(start: bigint, step: Interval, kind: string): Generator<bigint, never> {
  checkWidth(step, kind);
  const position = monthPositionOf(start);
  for (let count = 0; ; count++) {
    yield datetimeAt({ ...position, months: position.months + count * step.months }) + BigInt(count) * lengthOf(step);
  }
}
