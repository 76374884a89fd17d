import { DAY_MS, HOUR_MS } from "../../base/temporal/calendar.js";
import { SERIAL_START } from "../value-format/dates.js";

/** What a cell's number stands for, as its format shows. */
export type NumberStyle =
  | { readonly kind: "number" | "date" | "dateTime" | "time" }
  /** A code, which a format such as `00000` pads with zeros. */
  | { readonly kind: "code"; readonly digits: number };

export const PLAIN_NUMBER: NumberStyle = { kind: "number" };

const between = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** The formats that a workbook names by number alone. From 27 on, they are East Asian and Thai. */
const BUILT_IN: readonly (readonly ["date" | "dateTime" | "time", readonly number[]])[] = [
  ["date", [...between(14, 17), ...between(27, 31), 36, ...between(50, 58), ...between(71, 74), 81]],
  ["dateTime", [22, 77]],
  ["time", [...between(18, 21), ...between(32, 35), ...between(45, 47), 75, 76, ...between(78, 80)]],
];

/** Literal text, padding, colours and locales. `[h]` is none of them: it counts hours past 24. */
const DECORATION = /"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|General/gi;

export function styleOf(id: number, code: string | undefined): NumberStyle {
  if (code === undefined) return { kind: BUILT_IN.find(([, ids]) => ids.includes(id))?.[0] ?? "number" };
  if (/^00+$/.test(code)) return { kind: "code", digits: code.length };
  const [letters = ""] = code.replace(DECORATION, "").split(";");
  const hasTime = /[hs]/i.test(letters);
  if (/[dy]/i.test(letters)) return { kind: hasTime ? "dateTime" : "date" };
  if (hasTime) return { kind: "time" };
  return /m/i.test(letters) ? { kind: "date" } : PLAIN_NUMBER;
}

/** Excel shows no more, and what lies beyond is the noise of binary fractions. */
const DIGITS_SHOWN = 15;

const DAYS_IN_YEAR = 366;

const START_1904 = Date.UTC(1904, 0, 1);
/** The 1900 system counts a 29 February 1900, which never was. */
const FALSE_LEAP_DAY = 60;
const END_OF_9999 = Date.UTC(10000, 0, 1);

export interface NumberWriting {
  /** The workbook counts its days from 1904, as old Macs did. */
  readonly is1904: boolean;
  readonly decimalSeparator: string;
}

/** A number cell's value, written so that it can be read in only one way. */
export function numberText(stored: string, style: NumberStyle, writing: NumberWriting): string {
  const number = Number(stored);
  if (style.kind !== "number" && style.kind !== "code") {
    const text = number >= 0 ? momentText(number, style.kind, writing.is1904) : undefined;
    if (text !== undefined) return text;
  }
  if (/^\d+$/.test(stored)) return style.kind === "code" ? stored.padStart(style.digits, "0") : stored;
  if (!Number.isFinite(number)) return stored;
  const shown = Number.isInteger(number) ? number : Number(number.toPrecision(DIGITS_SHOWN));
  return String(shown).replace(".", writing.decimalSeparator);
}

function momentText(days: number, kind: "date" | "dateTime" | "time", is1904: boolean): string | undefined {
  const elapsed = Math.round(days * DAY_MS);
  const start = is1904 ? START_1904 : SERIAL_START + (days < FALSE_LEAP_DAY ? DAY_MS : 0);
  if (start + elapsed >= END_OF_9999) return undefined;
  const [date = "", time = ""] = new Date(start + elapsed)
    .toISOString()
    .replace(/(\.000)?Z$/, "")
    .split("T");
  if (kind !== "time") return kind === "date" && elapsed % DAY_MS === 0 ? date : `${date} ${time}`;
  // A time format may hide the date of a whole timestamp; anything shorter than a year is a duration.
  if (days > DAYS_IN_YEAR) return `${date} ${time}`;
  return time.replace(/^\d\d/, String(Math.floor(elapsed / HOUR_MS)).padStart(2, "0"));
}
