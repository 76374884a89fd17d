import { ValueError } from "../../values.js";
import {
  calendarDateOf,
  checkedMicros,
  clockTimeOf,
  dayOf,
  daysOf,
  isCalendarDate,
  microsOf,
  midnightOf,
  type CalendarDate,
  type ClockTime,
} from "../calendar.js";
import { offsetMicros, printedOffsetAt, toInstant, type Zone } from "../zone.js";

// The formats treat all four types as instants: a DATETIME is in UTC, a DATE its midnight, a TIME on 1970-01-01.

export type MomentKind = "DATE" | "TIME" | "DATETIME" | "TIMESTAMP";

/** What a format element tells about. */
export type Aspect = "date" | "time" | "zone";

export const ASPECTS: Readonly<Record<MomentKind, readonly Aspect[]>> = {
  DATE: ["date"],
  TIME: ["time"],
  DATETIME: ["date", "time"],
  TIMESTAMP: ["date", "time", "zone"],
};

/** An instant as calendars and clocks show it in some zone. */
export interface Shown extends CalendarDate, ClockTime {
  readonly instant: bigint;
  /** The date, as days since 1970. */
  readonly days: number;
  readonly offset: number;
}

export type Writer = (shown: Shown) => string;

export function show(instant: bigint, zone: Zone): Shown {
  const offset = printedOffsetAt(instant, zone);
  const civil = instant + offsetMicros(offset);
  const days = dayOf(civil);
  const { year, month, day } = calendarDateOf(days);
  const { hour, minute, second, microsecond } = clockTimeOf(civil);
  return { instant, days, offset, year, month, day, hour, minute, second, microsecond };
}

export const HOURS_PER_HALF_DAY = 12;
export const twelveHour = ({ hour }: ClockTime): number => hour % HOURS_PER_HALF_DAY || HOURS_PER_HALF_DAY;
export const meridian = ({ hour }: ClockTime): string => (hour < HOURS_PER_HALF_DAY ? "AM" : "PM");

/** The instant for fields that were read from text. */
export function instantOfFields(date: CalendarDate, time: ClockTime, zone: Zone): bigint {
  if (!isCalendarDate(date))
    throw new ValueError(`There is no day ${date.day} in month ${date.month} of ${date.year}.`);
  return checkedMicros(toInstant(midnightOf(daysOf(date)) + microsOf(time), zone), "parsed value");
}

/** One `%` element of a FORMAT_ or PARSE_ function's format. */
export interface Element {
  /** As written. */
  readonly text: string;
  /** The C library's padding and case flags, as in `%-d`, and its least width. */
  readonly flags: string;
  readonly width?: number;
  /** The letter, with `E` before it where that changes its meaning: `Ez`, `ES`, `Ef`, and `EY` for `%E4Y`. */
  readonly name: string;
  /** The number or `*` in `%E3S`. */
  readonly precision: string;
}

const TOKEN = /%([-_0^#]*)(\d{1,3})?(?:E(\*|\d{1,2})(?=[Sf])|(E4(?=Y)|E(?=z))|[EO](?=[A-Za-z]))?(.?)|[^%]+/gsu;

/** The elements, and the literal text between them. */
export function splitFormat(format: string): (Element | string)[] {
  return [...format.matchAll(TOKEN)].map(([text, flags, width, precision = "", extension, letter]) => {
    if (flags === undefined) return text;
    const name = `${precision || extension ? "E" : ""}${letter}`;
    return { text, flags, width: width === undefined ? undefined : Number(width), name, precision };
  });
}

/** The elements that stand for several others. */
export const COMPOSITES: ReadonlyMap<string, string> = new Map([
  ["c", "%a %b %e %H:%M:%S %Y"],
  ["D", "%m/%d/%y"],
  ["F", "%Y-%m-%d"],
  ["R", "%H:%M"],
  ["r", "%I:%M:%S %p"],
  ["T", "%H:%M:%S"],
  ["X", "%H:%M:%S"],
  ["x", "%m/%d/%y"],
]);

const LETTERS: Readonly<Record<Aspect, string>> = {
  date: "AaBbCcDdeFGghJjmQsUuVWwxYy",
  time: "cHIklMPpRrSsTX",
  zone: "Zz",
};

/** False for an element that needs what the type lacks, such as the hour of a DATE. */
export function suits({ name }: Element, kind: MomentKind): boolean {
  const letter = name.at(-1);
  return (
    letter === undefined ||
    Object.entries(LETTERS).every(
      ([aspect, letters]) => ASPECTS[kind].includes(aspect as Aspect) || !letters.includes(letter),
    )
  );
}
