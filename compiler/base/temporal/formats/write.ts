import {
  abbreviate,
  dayOfIsoYear,
  dayOfYear,
  DAYS_PER_WEEK,
  floorDivide,
  fractionDigits,
  isoYearOf,
  MICROS_PER_SECOND,
  MONDAY,
  MONTH_NAMES,
  padded,
  shortestFractionText,
  SUNDAY,
  WEEKDAY_NAMES,
  weekdayOf,
  weekOfYear,
} from "../calendar.js";
import { offsetFields } from "../zone.js";
import {
  COMPOSITES,
  meridian,
  splitFormat,
  suits,
  twelveHour,
  type Element,
  type MomentKind,
  type Shown,
  type Writer,
} from "./elements.js";

interface NumberElement {
  readonly value: (shown: Shown) => number | bigint;
  readonly width: number;
  readonly padding: string;
}

const zeroPadded = (width: number, value: NumberElement["value"]): NumberElement => ({ value, width, padding: "0" });
const spacePadded = (width: number, value: NumberElement["value"]): NumberElement => ({ value, width, padding: " " });

const NUMBERS: Readonly<Record<string, NumberElement>> = {
  C: zeroPadded(2, ({ year }) => Math.floor(year / 100)),
  d: zeroPadded(2, ({ day }) => day),
  e: spacePadded(2, ({ day }) => day),
  EY: zeroPadded(4, ({ year }) => year),
  G: zeroPadded(1, ({ days }) => isoYearOf(days)),
  g: zeroPadded(2, ({ days }) => isoYearOf(days) % 100),
  H: zeroPadded(2, ({ hour }) => hour),
  I: zeroPadded(2, twelveHour),
  J: zeroPadded(3, ({ days }) => dayOfIsoYear(days)),
  j: zeroPadded(3, ({ days }) => dayOfYear(days)),
  k: spacePadded(2, ({ hour }) => hour),
  l: spacePadded(2, twelveHour),
  M: zeroPadded(2, ({ minute }) => minute),
  m: zeroPadded(2, ({ month }) => month),
  Q: zeroPadded(1, ({ month }) => Math.ceil(month / 3)),
  S: zeroPadded(2, ({ second }) => second),
  s: spacePadded(1, ({ instant }) => floorDivide(instant, MICROS_PER_SECOND)),
  U: zeroPadded(2, ({ days }) => weekOfYear(days, SUNDAY)),
  u: zeroPadded(1, ({ days }) => weekdayOf(days) || DAYS_PER_WEEK),
  V: zeroPadded(2, ({ days }) => Math.ceil(dayOfIsoYear(days) / DAYS_PER_WEEK)),
  W: zeroPadded(2, ({ days }) => weekOfYear(days, MONDAY)),
  w: zeroPadded(1, ({ days }) => weekdayOf(days)),
  Y: zeroPadded(1, ({ year }) => year),
  y: zeroPadded(2, ({ year }) => year % 100),
};

const weekdayName: Writer = ({ days }) => WEEKDAY_NAMES[weekdayOf(days)] ?? "";
const monthName: Writer = ({ month }) => MONTH_NAMES[month - 1] ?? "";

function offsetText({ offset }: Shown, separator: string): string {
  const { sign, hours, minutes } = offsetFields(offset);
  return `${sign}${hours}${separator}${minutes}`;
}

function zoneName(shown: Shown): string {
  if (shown.offset === 0) return "UTC";
  const { sign, hours, minutes } = offsetFields(shown.offset);
  return `UTC${minutes === "00" ? `${sign}${Number(hours)}` : offsetText(shown, "")}`;
}

function fraction({ microsecond }: Shown, precision: string): string {
  return precision === "*"
    ? shortestFractionText(microsecond).slice(1)
    : fractionDigits(microsecond, Number(precision));
}

const WORDS: Readonly<Record<string, (shown: Shown, precision: string) => string>> = {
  A: weekdayName,
  a: (shown) => abbreviate(weekdayName(shown)),
  B: monthName,
  b: (shown) => abbreviate(monthName(shown)),
  h: (shown) => abbreviate(monthName(shown)),
  Ef: (shown, precision) => fraction(shown, precision) || (precision === "*" ? "0" : ""),
  ES: (shown, precision) => `${padded(shown.second)}.${fraction(shown, precision)}`.replace(/\.$/, ""),
  Ez: (shown) => offsetText(shown, ":"),
  n: () => "\n",
  P: (shown) => meridian(shown).toLowerCase(),
  p: meridian,
  t: () => "\t",
  Z: zoneName,
  z: (shown) => offsetText(shown, ""),
  "%": () => "%",
};

function numberWriter({ flags, width = 0 }: Element, number: NumberElement): Writer {
  const flag = [...flags].findLast((candidate) => "-_0".includes(candidate));
  const padding = flag === undefined ? number.padding : flag === "0" ? "0" : " ";
  const least = flag === "-" ? width : Math.max(width, number.width);
  return (shown) => String(number.value(shown)).padStart(least, padding);
}

function withCaseFlags(text: string, { flags, name }: Element): string {
  if (name === "P") return text;
  if (flags.includes("#") && name === "p") return text.toLowerCase();
  return flags.includes("^") || (flags.includes("#") && !COMPOSITES.has(name)) ? text.toUpperCase() : text;
}

/** An element that is unknown, or that the type has no value for, is written as it stands. */
function elementWriter(element: Element, kind: MomentKind): Writer {
  const { name, text, flags, width = 0, precision } = element;
  if (flags === "" && !suits(element, kind)) return () => text;
  const number = NUMBERS[name];
  if (number) return numberWriter(element, number);
  const composite = COMPOSITES.get(name);
  const write = composite === undefined ? WORDS[name] : formatWriter(composite, "TIMESTAMP");
  if (!write) return () => text;
  return (shown) => withCaseFlags(write(shown, precision), element).padStart(width, flags.includes("0") ? "0" : " ");
}

/** What FORMAT_DATE and its kin do with this format. */
export function formatWriter(format: string, kind: MomentKind): Writer {
  const writers = splitFormat(format).map((piece) =>
    typeof piece === "string" ? () => piece : elementWriter(piece, kind),
  );
  return (shown) => writers.map((write) => write(shown)).join("");
}
