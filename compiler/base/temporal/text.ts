import { ValueError } from "../values.js";
import {
  calendarDateOf,
  clockTimeOf,
  dayOf,
  daysOf,
  fractionText,
  isCalendarDate,
  isClockTime,
  isDayInRange,
  isMicrosInRange,
  MICROS_PER_DAY,
  microsOf,
  microsOfFraction,
  midnightOf,
  padded,
} from "./calendar.js";
import { findZone, offsetFields, offsetMicros, printedOffsetAt, toInstant, UTC, type Zone } from "./zone.js";

const MONTH_AND_DAY = String.raw`-(?<month>\d\d?)-(?<day>\d\d?)`;
const DATE = String.raw`(?<year>\d{4})${MONTH_AND_DAY}`;
const TIME = String.raw`(?<hour>\d\d?):(?<minute>\d\d?):(?<second>\d\d?)(?:\.(?<fraction>\d{1,6}))?`;
const ZONE = String.raw`(?<utc>[Zz])|(?<offset>[+-].+)| (?<name>[^+-].*)`;

const DATE_TEXT = new RegExp(`^${DATE}$`);
const TIME_TEXT = new RegExp(`^${TIME}$`);
const DATETIME_TEXT = new RegExp(`^${DATE}(?:[ Tt]${TIME})?$`);
// The last hours of 9999 are already in the year 10000 east of Greenwich. An offset may stand in the place of the time.
const TIMESTAMP_TEXT = new RegExp(
  String.raw`^(?<year>\d{4,5})${MONTH_AND_DAY}(?:[ Tt](?:${TIME}|(?=[+-]))(?:${ZONE})?)?$`,
);

type Fields = Readonly<Record<string, string | undefined>>;

const invalid = (kind: string, text: string): ValueError => new ValueError(`Invalid ${kind}: '${text}'`);

function readDate(fields: Fields | undefined): number | undefined {
  const date = { year: Number(fields?.year), month: Number(fields?.month), day: Number(fields?.day) };
  return isCalendarDate(date) ? daysOf(date) : undefined;
}

function readTime(fields: Fields | undefined): bigint | undefined {
  if (!fields) return undefined;
  const time = {
    hour: Number(fields.hour ?? 0),
    minute: Number(fields.minute ?? 0),
    second: Number(fields.second ?? 0),
    microsecond: microsOfFraction(fields.fraction),
  };
  return isClockTime(time) ? microsOf(time) : undefined;
}

function readDatetime(fields: Fields | undefined): bigint | undefined {
  const days = readDate(fields);
  const time = readTime(fields);
  return days === undefined || time === undefined ? undefined : midnightOf(days) + time;
}

export function parseDate(text: string): number {
  const days = readDate(DATE_TEXT.exec(text)?.groups);
  if (days === undefined || !isDayInRange(days)) throw invalid("date", text);
  return days;
}

export function parseTime(text: string): bigint {
  const micros = readTime(TIME_TEXT.exec(text)?.groups);
  if (micros === undefined) throw invalid("time", text);
  return micros % MICROS_PER_DAY;
}

export function parseDatetime(text: string): bigint {
  const micros = readDatetime(DATETIME_TEXT.exec(text)?.groups);
  if (micros === undefined || !isMicrosInRange(micros)) throw invalid("datetime", text);
  return micros;
}

/** The text may name its own zone only if none is given. With neither, it is in UTC. */
export function parseTimestamp(text: string, givenZone?: Zone): bigint {
  const fields = TIMESTAMP_TEXT.exec(text)?.groups;
  const zoneText = fields?.utc === undefined ? (fields?.offset ?? fields?.name) : "UTC";
  if (givenZone && zoneText !== undefined) throw new ValueError(`Timezone is not allowed in "${text}"`);
  const zone = zoneText === undefined ? (givenZone ?? UTC) : findZone(zoneText);
  const civil = readDatetime(fields);
  const instant = zone && civil !== undefined ? toInstant(civil, zone) : undefined;
  if (instant === undefined || !isMicrosInRange(instant)) throw invalid("timestamp", text);
  return instant;
}

export function formatDate(days: number): string {
  const { year, month, day } = calendarDateOf(days);
  return `${padded(year, 4)}-${padded(month)}-${padded(day)}`;
}

export function formatTime(micros: bigint): string {
  const { hour, minute, second, microsecond } = clockTimeOf(micros);
  return `${padded(hour)}:${padded(minute)}:${padded(second)}${fractionText(microsecond)}`;
}

export const formatDatetime = (micros: bigint): string => `${formatDate(dayOf(micros))} ${formatTime(micros)}`;

export function formatTimestamp(instant: bigint, zone: Zone = UTC): string {
  const offset = printedOffsetAt(instant, zone);
  const { sign, hours, minutes } = offsetFields(offset);
  return `${formatDatetime(instant + offsetMicros(offset))}${sign}${hours}${minutes === "00" ? "" : `:${minutes}`}`;
}

export const isoDatetime = (micros: bigint): string => `${formatDate(dayOf(micros))}T${formatTime(micros)}`;
export const isoTimestamp = (instant: bigint): string => `${isoDatetime(instant)}Z`;
