import { DAY_MS, MONTH_NAMES } from "../../base/temporal/calendar.js";
import { expandShortYear } from "../../base/temporal/formats/date-fields.js";

export type DateOrder = "YMD" | "DMY" | "MDY";

const timeWith = (mark: string): string =>
  String.raw`(?<hour>\d\d?)${mark}(?<minute>\d\d)(?:${mark}(?<second>\d\d)(?:[.,](?<fraction>\d{1,6})0*)?)?(?:\s?(?<half>[ap])\.?\s?m\.?)?`;
const TIME_ONLY = new RegExp(`^${timeWith(":")}$`, "i");
const ZONE = String.raw`(?<zone>Z|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|UTC|GMT|[a-z]+/[\w/+-]+)`;
/** After a date, `8.26` can only be a time. */
const TIME_AFTER_DATE = String.raw`(?:(?:,?\s+|[T:])${timeWith("[:.]")}\s?${ZONE}?)?`;
const WEEKDAY = String.raw`(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?`;

const YEAR = String.raw`(?<year>\d{4}|\d\d)`;
const [DAY, MONTH] = [String.raw`(?<day>\d\d?)`, String.raw`(?<month>\d\d?)`];
const MONTH_NAME = String.raw`(?<month>[a-z]{3,9})\.?`;
const MARK = String.raw`(?<mark>[-/]|\. ?)`;

const dates = (...forms: string[]): RegExp[] =>
  forms.map((form) => new RegExp(`^${WEEKDAY}${form}${TIME_AFTER_DATE}$`, "i"));

/** The plain forms can be read in one way only. */
const FORMS: Readonly<Record<DateOrder | "plain", readonly RegExp[]>> = {
  plain: dates(
    String.raw`(?<year>\d{4})${MARK}${MONTH}\k<mark>${DAY}\.?`,
    String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`,
    String.raw`${DAY}(?:st|nd|rd|th|\.)?[ /-]?${MONTH_NAME},?[ /-]?${YEAR}`,
    String.raw`${MONTH_NAME} +${DAY}(?:st|nd|rd|th)?,? (?<year>\d{4})`,
    String.raw`(?<year>\d{4})[ /-]${MONTH_NAME}[ /-]${DAY}`,
  ),
  DMY: dates(String.raw`${DAY}${MARK}${MONTH}\k<mark>${YEAR}`),
  MDY: dates(String.raw`${MONTH}(?<mark>[-/])${DAY}\k<mark>${YEAR}`),
  YMD: dates(String.raw`(?<year>\d\d)(?<mark>[-/.])${MONTH}\k<mark>${DAY}`),
};

export const UTC = "Z";

type Parts = Readonly<Record<string, string | undefined>>;

/** The parts of a date and time, each as GoogleSQL writes it. They may yet be out of range. */
export interface NormalizedDate {
  readonly date: string;
  readonly time?: string;
  readonly zone?: string;
}

export function normalizeDate(text: string, order: DateOrder | "plain"): NormalizedDate | undefined {
  for (const form of FORMS[order]) {
    const parts = form.exec(text)?.groups;
    if (!parts) continue;
    const { year = "", month = "", day, hour, zone } = parts;
    const fullYear = year.length > 2 ? year : expandShortYear(Number(year));
    const monthNumber =
      Number(month) || MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(month.toLowerCase())) + 1;
    const time = hour === undefined ? undefined : timeOf(parts);
    if (hour !== undefined && time === undefined) return undefined;
    return { date: `${fullYear}-${monthNumber}-${day}`, time, zone: zone && zoneOf(zone) };
  }
  return undefined;
}

/** A spreadsheet's days are counted from here. */
export const SERIAL_START = Date.UTC(1899, 11, 30);
/** The years 1982 to 2091. A count of days since 1960 or 1970, as other programs keep, is smaller. */
const SERIAL = /^[3-6]\d{4}([.,]\d+)?$/;

/** Reads a spreadsheet's count of days, to the nearest second. */
export function normalizeSerial(text: string): NormalizedDate | undefined {
  if (!SERIAL.test(text)) return undefined;
  const moment = new Date(SERIAL_START + Number(text.replace(",", ".")) * DAY_MS);
  moment.setUTCSeconds(moment.getUTCSeconds() + Math.round(moment.getUTCMilliseconds() / 1000), 0);
  return normalizeDate(moment.toISOString(), "plain");
}

export function normalizeTime(text: string): string | undefined {
  const parts = TIME_ONLY.exec(text)?.groups;
  return parts && timeOf(parts);
}

function timeOf({ hour, minute, second = "0", fraction, half }: Parts): string | undefined {
  if (half && Number(hour) > 12) return undefined;
  const fullHour = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour);
  return `${fullHour}:${minute}:${second}${fraction ? `.${fraction}` : ""}`;
}

function zoneOf(zone: string): string {
  const [, hours, minutes = "00"] = /([+-]\d\d?):?(\d\d)?$/.exec(zone) ?? [];
  if (zone.includes("/")) return ` ${zone}`;
  return /[1-9]/.test(`${hours}${minutes}`) ? `${hours}:${minutes}` : UTC;
}

/** Whether a date may as well be a version or a bank's code: `1.2.10` or `10-11-12`. */
export const isShortDate = (text: string): boolean => /^\d\d?[.-] ?\d\d?[.-] ?\d\d$/.test(text);

/** Whether a short date shows that its column holds dates: it has a leading zero, or a day above 12. */
export const showsDates = (text: string): boolean =>
  /^(0\d[.-]\d\d|\d\d?[.-]0\d|(1[3-9]|[23]\d)[.-] ?\d\d?|1[0-2]-(1[3-9]|[23]\d))[.-] ?\d\d$/.test(text);
