import { ValueError } from "../values.js";

export const MICROS_PER_MILLISECOND = 1000n;
export const MICROS_PER_SECOND = 1_000_000n;
export const MICROS_PER_MINUTE = 60n * MICROS_PER_SECOND;
export const MICROS_PER_HOUR = 60n * MICROS_PER_MINUTE;
export const MICROS_PER_DAY = 24n * MICROS_PER_HOUR;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
export const FRACTION_DIGITS = 6;
export const DAYS_PER_WEEK = 7;
export const MONTHS_PER_YEAR = 12;

export const nowInMicros = (): bigint => BigInt(Date.now()) * MICROS_PER_MILLISECOND;

/** From Sunday, which is weekday 0. */
export const WEEKDAY_NAMES = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
export const SUNDAY = 0;
export const MONDAY = 1;
const THURSDAY = 4;

export const MONTH_NAMES = [
  "January",
  "February",
  "March",
  "April",
  "May",
  "June",
  "July",
  "August",
  "September",
  "October",
  "November",
  "December",
];

export const abbreviate = (name: string): string => name.slice(0, 3);

/** The Gregorian calendar repeats after this long. */
export const CYCLE = { years: 400, days: 146_097 };

export interface CalendarDate {
  readonly year: number;
  /** From 1. */
  readonly month: number;
  readonly day: number;
}

export interface ClockTime {
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly microsecond: number;
}

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  return (dividend - floorRemainder(dividend, divisor)) / divisor;
}

export function floorRemainder(dividend: bigint, divisor: bigint): bigint {
  return ((dividend % divisor) + divisor) % divisor;
}

/** Days since 1970-01-01. A month or day out of range carries over. */
export function daysOf({ year, month, day }: CalendarDate): number {
  // Date.UTC takes the years 0 to 99 for 1900 to 1999, so count from one cycle later.
  return Date.UTC(year + CYCLE.years, month - 1, day) / DAY_MS - CYCLE.days;
}

export function calendarDateOf(days: number): CalendarDate {
  const date = new Date(days * DAY_MS);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

export const startOfYear = (year: number): number => daysOf({ year, month: 1, day: 1 });
export const dayOf = (micros: bigint): number => Number(floorDivide(micros, MICROS_PER_DAY));
export const midnightOf = (days: number): bigint => BigInt(days) * MICROS_PER_DAY;

export function daysInMonth(year: number, month: number): number {
  return daysOf({ year, month: month + 1, day: 1 }) - daysOf({ year, month, day: 1 });
}

export function isCalendarDate({ year, month, day }: CalendarDate): boolean {
  return month >= 1 && month <= MONTHS_PER_YEAR && day >= 1 && day <= daysInMonth(year, month);
}

/** Second 60, a leap second, counts as a time. */
export function isClockTime({ hour, minute, second }: ClockTime): boolean {
  return hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60;
}

/** Microseconds since midnight. A leap second loses its fraction and becomes the start of the next minute. */
export function microsOf({ hour, minute, second, microsecond }: ClockTime): bigint {
  const seconds = (hour * 60 + minute) * 60 + second;
  return BigInt(seconds) * MICROS_PER_SECOND + BigInt(second === 60 ? 0 : microsecond);
}

export function clockTimeOf(micros: bigint): ClockTime {
  const sinceMidnight = Number(floorRemainder(micros, MICROS_PER_DAY));
  const microsecond = sinceMidnight % Number(MICROS_PER_SECOND);
  const seconds = (sinceMidnight - microsecond) / Number(MICROS_PER_SECOND);
  const minutes = Math.floor(seconds / 60);
  return { hour: Math.floor(minutes / 60), minute: minutes % 60, second: seconds % 60, microsecond };
}

/** How many days have passed since the last day that was `firstWeekday`. */
export function daysIntoWeek(days: number, firstWeekday: number): number {
  return (((days + THURSDAY - firstWeekday) % DAYS_PER_WEEK) + DAYS_PER_WEEK) % DAYS_PER_WEEK;
}

export const weekdayOf = (days: number): number => daysIntoWeek(days, SUNDAY);

/** From 1. */
export const dayOfYear = (days: number): number => days - startOfYear(calendarDateOf(days).year) + 1;

/** The days before the year's first `firstWeekday` are in week 0. */
export function weekOfYear(days: number, firstWeekday: number): number {
  return Math.floor((dayOfYear(days) - 1 - daysIntoWeek(days, firstWeekday)) / DAYS_PER_WEEK) + 1;
}

/** The calendar year of the Thursday of the same ISO week. */
export function isoYearOf(days: number): number {
  return calendarDateOf(days - daysIntoWeek(days, MONDAY) + (THURSDAY - MONDAY)).year;
}

export function startOfIsoYear(isoYear: number): number {
  const alwaysInFirstWeek = daysOf({ year: isoYear, month: 1, day: 4 });
  return alwaysInFirstWeek - daysIntoWeek(alwaysInFirstWeek, MONDAY);
}

/** From 1. */
export const dayOfIsoYear = (days: number): number => days - startOfIsoYear(isoYearOf(days)) + 1;

export const MAX_YEAR = 9999;
export const MIN_DAY = startOfYear(1);
export const MAX_DAY = startOfYear(MAX_YEAR + 1) - 1;
export const MIN_MICROS = midnightOf(MIN_DAY);
export const MAX_MICROS = midnightOf(MAX_DAY + 1) - 1n;

export const isDayInRange = (days: number): boolean => days >= MIN_DAY && days <= MAX_DAY;
export const isMicrosInRange = (micros: bigint): boolean => micros >= MIN_MICROS && micros <= MAX_MICROS;

export const outOfRangeMessage = (kind: string): string => `The ${kind} is outside the years 1 to ${MAX_YEAR}.`;

export function checkedMicros(micros: bigint, kind: string): bigint {
  if (!isMicrosInRange(micros)) throw new ValueError(outOfRangeMessage(kind));
  return micros;
}

export const padded = (value: number | bigint, width = 2): string => String(value).padStart(width, "0");

/** The microseconds that the digits after a decimal point stand for. Finer digits are dropped. */
export const microsOfFraction = (digits = ""): number =>
  Number(digits.padEnd(FRACTION_DIGITS, "0").slice(0, FRACTION_DIGITS));

/** The first `count` digits after the decimal point. */
export function fractionDigits(microsecond: number, count: number): string {
  return padded(microsecond, FRACTION_DIGITS).padEnd(count, "0").slice(0, count);
}

/** A second's fraction as BigQuery prints it: nothing, or a point and three or six digits. */
export function fractionText(microsecond: number): string {
  return microsecond === 0 ? "" : `.${padded(microsecond, FRACTION_DIGITS).replace(/000$/, "")}`;
}

/** A point and as few digits as will do, or nothing. */
export const shortestFractionText = (microsecond: number): string => fractionText(microsecond).replace(/0+$/, "");
