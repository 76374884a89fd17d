import { magnitudeOf } from "../decimal.js";
import { ValueError, type Interval } from "../values.js";
import { PART_DAYS, PART_MICROS, PART_MONTHS } from "./arithmetic.js";
import {
  fractionText,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  microsOfFraction,
  MONTHS_PER_YEAR,
  shortestFractionText,
} from "./calendar.js";
import { intervalOf } from "./interval.js";

type Count = readonly [part: string, count: bigint];

/** The fields of the canonical form, each with what stands before it. One that follows a space has its own sign. */
const FIELDS = [
  { part: "YEAR", after: " " },
  { part: "MONTH", after: "-" },
  { part: "DAY", after: " " },
  { part: "HOUR", after: " " },
  { part: "MINUTE", after: ":" },
  { part: "SECOND", after: ":" },
];

/** The runs of fields that their separators alone tell apart. */
const UNAMBIGUOUS_RUNS = [
  ["YEAR", "SECOND"],
  ["YEAR", "MINUTE"],
  ["YEAR", "HOUR"],
  ["YEAR", "DAY"],
  ["YEAR", "MONTH"],
  ["MONTH", "SECOND"],
  ["MONTH", "MINUTE"],
  ["MONTH", "HOUR"],
  ["DAY", "SECOND"],
  ["DAY", "MINUTE"],
  ["HOUR", "SECOND"],
] as const;

const ISO_DURATION = /^P(?<date>(?:-?\d+[YMWD])*)(?:T(?<time>(?:-?\d+[HM]|-?\d+(?:[.,]\d{1,6})?S)*))?$/;
const ISO_DATE_PARTS: Readonly<Record<string, string>> = { Y: "YEAR", M: "MONTH", W: "WEEK", D: "DAY" };
const ISO_TIME_PARTS: Readonly<Record<string, string>> = { H: "HOUR", M: "MINUTE", S: "SECOND" };

const invalid = (text: string): ValueError => new ValueError(`Invalid INTERVAL value '${text}'`);

/** `digits` may have a fraction if the part is SECOND. */
function countsOf(part: string, digits: string, negative: boolean): Count[] {
  const [whole = "", fraction] = digits.split(/[.,]/);
  const sign = negative ? -1n : 1n;
  return [
    [part, sign * BigInt(whole)],
    ["MICROSECOND", sign * BigInt(microsOfFraction(fraction))],
  ];
}

function readFields(text: string, fields: typeof FIELDS): Count[] | undefined {
  const patterns = fields.map(({ part, after }, index) => {
    const digits = part === "SECOND" ? String.raw`(\d*\.\d{1,6}|\d+)` : String.raw`(\d+)`;
    if (index === 0) return `([+-]?)${digits}`;
    return after === " " ? ` ([+-]?)${digits}` : `${after}()${digits}`;
  });
  const match = new RegExp(`^${patterns.join("")}$`).exec(text);
  if (!match) return undefined;
  let negative = false;
  return fields.flatMap(({ part, after }, index) => {
    const [sign, digits = ""] = match.slice(1 + 2 * index);
    if (index === 0 || after === " ") negative = sign === "-";
    return countsOf(part, digits, negative);
  });
}

function fieldsBetween(from: string, to: string): typeof FIELDS {
  const [first = -1, last = -1] = [from, to].map((part) => FIELDS.findIndex((field) => field.part === part));
  if (first < 0 || last <= first) throw new ValueError(`Invalid interval datetime fields: ${from} TO ${to}`);
  return FIELDS.slice(first, last + 1);
}

function singleField(part: string): typeof FIELDS {
  if (![PART_MONTHS, PART_DAYS, PART_MICROS].some((lengths) => lengths.has(part))) {
    throw new ValueError(`Unsupported INTERVAL datetime field ${part}`);
  }
  return [{ part, after: " " }];
}

/** Reads the text of `INTERVAL 'text' from [TO to]`. */
export function parseIntervalFields(text: string, from: string, to?: string): Interval {
  const counts = readFields(text, to === undefined ? singleField(from) : fieldsBetween(from, to));
  if (!counts) throw invalid(text);
  return intervalOf(counts);
}

function readIsoDuration(text: string): Count[] | undefined {
  const groups = ISO_DURATION.exec(text)?.groups;
  if (!groups || text === "P") return undefined;
  const read = (portion: string, parts: Readonly<Record<string, string>>): Count[] =>
    [...portion.matchAll(/(-?)([\d.,]+)(\D)/g)].flatMap(([, sign, digits = "", letter = ""]) =>
      countsOf(parts[letter] ?? "", digits, sign === "-"),
    );
  return [...read(groups.date ?? "", ISO_DATE_PARTS), ...read(groups.time ?? "", ISO_TIME_PARTS)];
}

/** Reads the canonical form, an unambiguous part of it, or an ISO 8601 duration. */
export function parseInterval(text: string): Interval {
  let counts = readIsoDuration(text);
  for (const [from, to] of UNAMBIGUOUS_RUNS) counts ??= readFields(text, fieldsBetween(from, to));
  if (!counts) throw invalid(text);
  return intervalOf(counts);
}

/** The size of each field; the signs are those of `months` and `micros`. */
function unsignedFields({
  months,
  micros,
}: Interval): Record<"years" | "months" | "hours" | "minutes" | "seconds" | "microsecond", number> {
  const time = magnitudeOf(micros);
  return {
    years: Math.floor(Math.abs(months) / MONTHS_PER_YEAR),
    months: Math.abs(months) % MONTHS_PER_YEAR,
    hours: Number(time / MICROS_PER_HOUR),
    minutes: Number((time % MICROS_PER_HOUR) / MICROS_PER_MINUTE),
    seconds: Number((time % MICROS_PER_MINUTE) / MICROS_PER_SECOND),
    microsecond: Number(time % MICROS_PER_SECOND),
  };
}

const signOf = (value: number | bigint): string => (value < 0 ? "-" : "");

export function formatInterval(interval: Interval): string {
  const { years, months, hours, minutes, seconds, microsecond } = unsignedFields(interval);
  const time = `${signOf(interval.micros)}${hours}:${minutes}:${seconds}${fractionText(microsecond)}`;
  return `${signOf(interval.months)}${years}-${months} ${interval.days} ${time}`;
}

/** The ISO 8601 duration, as JSON holds an interval. */
export function isoInterval(interval: Interval): string {
  const { years, months, hours, minutes, seconds, microsecond } = unsignedFields(interval);
  const join = (sign: string, fields: readonly string[]): string =>
    fields.map((field) => (/^0[A-Z]/.test(field) ? "" : sign + field)).join("");
  const date = join(signOf(interval.months), [`${years}Y`, `${months}M`]) + join("", [`${interval.days}D`]);
  const time = join(signOf(interval.micros), [
    `${hours}H`,
    `${minutes}M`,
    `${seconds}${shortestFractionText(microsecond)}S`,
  ]);
  return time === "" ? `P${date || "0Y"}` : `P${date}T${time}`;
}
