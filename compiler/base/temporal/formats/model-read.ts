import { ValueError } from "../../values.js";
import { abbreviate, MAX_YEAR, microsOfFraction, MONTH_NAMES } from "../calendar.js";
import { zoneAtOffset, type Zone } from "../zone.js";
import { HOURS_PER_HALF_DAY, instantOfFields, show, type MomentKind } from "./elements.js";
import { splitModel, type ModelElement, type ModelField, type Part } from "./model.js";
import { Scanner } from "./scanner.js";

/** What has been read so far. The year and month start as today's. */
interface Reading {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  microsecond: number;
  offsetSign?: string;
  offsetHours?: number;
  offsetMinutes?: number;
}

/** An element that another number follows must have all of its digits; any other may have fewer. */
type Step = (scanner: Scanner, reading: Reading, beforeDigits: boolean) => void;

const SPACES = /\p{White_Space}+/uy;
const SECONDS_PER_DAY = 24 * 60 * 60;
const HALF_CENTURY = 50;

function number(min: number, max: number, store: (reading: Reading, value: number) => void): Step {
  const maxDigits = String(max).length;
  return (scanner, reading, beforeDigits) =>
    store(reading, scanner.number({ min, max, maxDigits, minDigits: beforeDigits ? maxDigits : 1 }));
}

function yearEnding(digits: number): Step {
  const span = 10 ** digits;
  return number(0, span - 1, (reading, ending) => (reading.year += ending - (reading.year % span)));
}

const wholeYear: Step = (scanner, reading, beforeDigits) =>
  number(0, beforeDigits ? MAX_YEAR : MAX_YEAR + 1, (_, year) => (reading.year = year))(scanner, reading, beforeDigits);

/** The year with this ending in the hundred that lie around the nearest turn of a century. */
const roundedYear = number(0, 99, (reading, ending) => {
  const turn = Math.round(reading.year / 100) * 100;
  reading.year = ending < HALF_CENTURY ? turn + ending : turn - 100 + ending;
});

// The hour and the meridian may come in either order, so each adds its share.
const twelveHour = number(1, 12, (reading, hour) => (reading.hour += hour % HOURS_PER_HALF_DAY));
const meridian: Step = (scanner, reading) => (reading.hour += scanner.oneOf(["A.M.", "P.M."]) * HOURS_PER_HALF_DAY);
const offsetHours = number(0, 14, (reading, hours) => (reading.offsetHours = hours));
const SHORT_MONTH_NAMES = MONTH_NAMES.map(abbreviate);

const FIELDS: Readonly<Record<string, Step>> = {
  YYYY: wholeYear,
  RRRR: wholeYear,
  YYY: yearEnding(3),
  YY: yearEnding(2),
  Y: yearEnding(1),
  RR: roundedYear,
  "Y,YYY": (scanner, reading) => (reading.year = Number(scanner.expect(/\d\d?,\d{3}/y).replace(",", ""))),
  MM: number(1, 12, (reading, month) => (reading.month = month)),
  MON: (scanner, reading) => (reading.month = scanner.oneOf(SHORT_MONTH_NAMES) + 1),
  MONTH: (scanner, reading) => (reading.month = scanner.oneOf(MONTH_NAMES) + 1),
  DD: number(1, 31, (reading, day) => (reading.day = day)),
  HH: twelveHour,
  HH12: twelveHour,
  HH24: number(0, 23, (reading, hour) => (reading.hour = hour)),
  MI: number(0, 59, (reading, minute) => (reading.minute = minute)),
  SS: number(0, 59, (reading, second) => (reading.second = second)),
  SSSSS: number(0, SECONDS_PER_DAY - 1, (reading, seconds) =>
    Object.assign(reading, { minute: Math.floor(seconds / 60), second: seconds % 60 }),
  ),
  "A.M.": meridian,
  "P.M.": meridian,
  TZH: (scanner, reading, beforeDigits) => {
    reading.offsetSign = scanner.expect(/[-+ ]/y);
    offsetHours(scanner, reading, beforeDigits);
  },
  TZM: number(0, 59, (reading, minutes) => (reading.offsetMinutes = minutes)),
};

/** BigQuery rejects digits beyond those asked for, though its reference says that they are rounded. */
function fraction(count: number): Step {
  return (scanner, reading, beforeDigits) => {
    const digits = scanner.digits(count);
    if (digits.length < (beforeDigits ? count : 1)) scanner.fail();
    reading.microsecond = microsOfFraction(digits);
  };
}

function stepOf(element: ModelElement): Step {
  if (element.kind !== "field") {
    return element.kind === "spaces" ? (scanner) => scanner.expect(SPACES) : (scanner) => scanner.literal(element.text);
  }
  const step = element.name.startsWith("FF") ? fraction(Number(element.name.at(-1))) : FIELDS[element.name];
  if (!step) throw new ValueError(`The format element '${element.name}' is not supported for parsing.`);
  return step;
}

function startsWithDigit(element: ModelElement | undefined): boolean {
  if (element?.kind !== "field") return /^\d/.test(element?.text ?? "");
  return element.part !== "meridian" && !["MON", "MONTH", "TZH"].includes(element.name);
}

/** Each part may be set in only one way. */
function conflictIn(fields: readonly ModelField[]): string | undefined {
  const has = (...names: string[]): boolean => fields.some(({ name }) => names.includes(name));
  const hasPart = (wanted: Part): boolean => fields.some(({ part }) => part === wanted);
  const roleOf = ({ name, part }: ModelField): string =>
    part === "second" || part === "zone" ? name.replace(/\d/, "") : part;
  const repeated = fields.map(roleOf).find((role, index, roles) => roles.indexOf(role) < index);
  if (repeated !== undefined) return `it has more than one ${repeated} element`;
  if (has("HH", "HH12") !== hasPart("meridian")) return "HH or HH12 needs A.M. or P.M., and they need it";
  if (has("SSSSS") && (hasPart("hour") || has("MI", "SS"))) return "SSSSS already sets the hour, minute and second";
  return undefined;
}

/** What `CAST(text AS kind FORMAT model)` does. The zone is for text that names none. */
export function modelReader(model: string, kind: MomentKind): (text: string, zone: Zone, now: bigint) => bigint {
  const elements = splitModel(model, kind);
  const steps = elements.map((element, index) => ({
    run: stepOf(element),
    beforeDigits: startsWithDigit(elements[index + 1]),
  }));
  const conflict = conflictIn(elements.filter((element) => element.kind === "field"));
  if (conflict !== undefined) throw new ValueError(`Invalid format '${model}': ${conflict}.`);
  return (text, defaultZone, now) => {
    const { year, month } = show(now, defaultZone);
    const reading: Reading = { year, month, day: 1, hour: 0, minute: 0, second: 0, microsecond: 0 };
    const scanner = new Scanner(text);
    scanner.accept(SPACES);
    for (const { run, beforeDigits } of steps) run(scanner, reading, beforeDigits);
    scanner.accept(SPACES);
    scanner.end();
    const { offsetSign, offsetHours, offsetMinutes } = reading;
    const zone =
      (offsetHours ?? offsetMinutes) === undefined
        ? defaultZone
        : zoneAtOffset(offsetSign === "-", offsetHours ?? 0, offsetMinutes ?? 0);
    return instantOfFields(reading, reading, zone ?? scanner.fail());
  };
}
