import { ValueError } from "../../values.js";
import {
  abbreviate,
  checkedMicros,
  DAYS_PER_WEEK,
  FRACTION_DIGITS,
  MAX_YEAR,
  MICROS_PER_SECOND,
  microsOfFraction,
  MONTH_NAMES,
  WEEKDAY_NAMES,
} from "../calendar.js";
import { parseZone, UTC, zoneAtOffset, type Zone } from "../zone.js";
import { DateFields, expandShortYear, type DateField } from "./date-fields.js";
import {
  COMPOSITES,
  HOURS_PER_HALF_DAY,
  instantOfFields,
  splitFormat,
  suits,
  type Element,
  type MomentKind,
} from "./elements.js";
import { Scanner, type NumberShape } from "./scanner.js";

/** What has been read so far. */
interface Reading {
  readonly date: DateFields;
  hour: number;
  minute: number;
  second: number;
  microsecond: number;
  twelveHour: boolean;
  afternoon: boolean;
  zone: Zone;
  unixSeconds?: bigint;
}

type Step = (scanner: Scanner, reading: Reading) => void;

interface NumberElement extends NumberShape {
  readonly store: (reading: Reading, value: number) => void;
}

const SPACES = /[ \t-\r]*/y;
const SPACE_RUN = /([ \t-\r]+)/;
const skipSpaces: Step = (scanner) => void scanner.accept(SPACES);

const between = (min: number, max: number, store: NumberElement["store"]): NumberElement => ({
  min,
  max,
  maxDigits: String(max).length,
  store,
});
const into =
  (field: DateField): NumberElement["store"] =>
  (reading, value) =>
    reading.date.set(field, value);

const HOUR = between(0, 23, (reading, hour) => Object.assign(reading, { hour, twelveHour: false }));
const TWELVE_HOUR = between(1, 12, (reading, hour) =>
  Object.assign(reading, { hour: hour % HOURS_PER_HALF_DAY, twelveHour: true }),
);
const SECOND = between(0, 60, (reading, second) => (reading.second = second));
const DAY = between(1, 31, into("day"));
const FOUR_DIGIT_YEAR = between(0, MAX_YEAR, into("year"));

const NUMBERS: Readonly<Record<string, NumberElement>> = {
  C: between(0, 100, into("century")),
  d: DAY,
  e: DAY,
  EY: { ...FOUR_DIGIT_YEAR, minDigits: 4 },
  // As in BigQuery, this takes all the digits that follow.
  G: { ...between(0, MAX_YEAR + 1, into("isoYear")), maxDigits: Infinity },
  g: between(0, 99, (reading, year) => reading.date.set("isoYear", expandShortYear(year))),
  H: HOUR,
  I: TWELVE_HOUR,
  J: between(1, 371, into("dayOfIsoYear")),
  j: between(1, 366, into("dayOfYear")),
  k: HOUR,
  l: TWELVE_HOUR,
  M: between(0, 59, (reading, minute) => (reading.minute = minute)),
  m: between(1, 12, into("month")),
  Q: between(1, 4, ({ date }, quarter) => {
    date.set("month", quarter * 3 - 2);
    date.set("day", 1);
  }),
  S: SECOND,
  U: between(0, 53, into("sundayWeek")),
  u: between(1, 7, (reading, weekday) => reading.date.set("weekday", weekday % DAYS_PER_WEEK)),
  V: between(1, 53, into("isoWeek")),
  W: between(0, 53, into("mondayWeek")),
  w: between(0, 6, into("weekday")),
  Y: between(0, MAX_YEAR + 1, into("year")),
  y: between(0, 99, into("shortYear")),
};

/** Straight before another element, these leave it the digit that only the year 10000 needs. */
const NARROWER: Readonly<Record<string, NumberElement>> = { Y: FOUR_DIGIT_YEAR, C: between(0, 99, into("century")) };
const AFTER_SPACES = new Set(["e", "I", "k", "l"]);

/** A name in full or in short, whichever the element asks for. */
function nameStep(names: readonly string[], field: DateField, first: number): Step {
  const spellings = [...names, ...names.map(abbreviate)];
  return (scanner, reading) => reading.date.set(field, (scanner.oneOf(spellings) % names.length) + first);
}

function offsetStep(pattern: RegExp): Step {
  return (scanner, reading) => {
    const text = scanner.expect(pattern);
    const [hours = 0, minutes = 0] = (text.match(/\d\d/g) ?? []).map(Number);
    reading.zone = text === "Z" ? UTC : (zoneAtOffset(text.startsWith("-"), hours, minutes) ?? scanner.fail());
  };
}

const weekday = nameStep(WEEKDAY_NAMES, "weekday", 0);
const month = nameStep(MONTH_NAMES, "month", 1);
const meridian: Step = (scanner, reading) => (reading.afternoon = scanner.oneOf(["AM", "PM"]) === 1);

const WORDS: Readonly<Record<string, Step>> = {
  A: weekday,
  a: weekday,
  B: month,
  b: month,
  h: month,
  Ez: offsetStep(/Z|[+-]\d\d(?::?[0-5]\d)?/y),
  n: skipSpaces,
  P: meridian,
  p: meridian,
  s: (scanner, reading) => (reading.unixSeconds = BigInt(scanner.expect(/-\d{1,11}|\d{1,12}/y))),
  t: skipSpaces,
  Z: (scanner, reading) => (reading.zone = parseZone(scanner.expect(/[^ \t-\r]+/y))),
  z: offsetStep(/[+-]\d\d(?:[0-5]\d)?/y),
  "%": (scanner) => scanner.literal("%"),
};

function fractionalSecondStep(precision: string): Step {
  const most = precision === "*" ? Infinity : Number(precision);
  return (scanner, reading) => {
    reading.second = scanner.number(SECOND);
    if (most > 0 && scanner.accept(/\./y))
      reading.microsecond = microsOfFraction(scanner.digits(most) || scanner.fail());
  };
}

function numberStep(number: NumberElement): Step {
  return (scanner, reading) => number.store(reading, scanner.number(number));
}

/** BigQuery leaves composite and flagged elements to the C library, which allows spaces before a number. */
function elementSteps(
  { name, text, flags, precision }: Element,
  inComposite: boolean,
  next?: Element | string,
): Step[] {
  const composite = COMPOSITES.get(name);
  if (composite !== undefined) return stepsOf(splitFormat(composite), true);
  const lenient = inComposite || flags !== "";
  const number = (lenient || typeof next === "object" ? NARROWER[name] : undefined) ?? NUMBERS[name];
  if (number) return lenient || AFTER_SPACES.has(name) ? [skipSpaces, numberStep(number)] : [numberStep(number)];
  if (name === "ES" && (precision === "*" || Number(precision) <= FRACTION_DIGITS))
    return [fractionalSecondStep(precision)];
  const word = WORDS[name];
  if (!word) throw new ValueError(`Invalid format: ${text} is not a format element for parsing.`);
  return [word];
}

function literalSteps(literal: string): Step[] {
  return literal.split(SPACE_RUN).map((run) => (SPACE_RUN.test(run) ? skipSpaces : (scanner) => scanner.literal(run)));
}

function stepsOf(pieces: readonly (Element | string)[], inComposite: boolean): Step[] {
  return pieces.flatMap((piece, index) =>
    typeof piece === "string" ? literalSteps(piece) : elementSteps(piece, inComposite, pieces[index + 1]),
  );
}

/** What PARSE_DATE and its kin do with this format. The zone is for text that names none. */
export function formatReader(format: string, kind: MomentKind): (text: string, zone: Zone) => bigint {
  const pieces = splitFormat(format);
  for (const piece of pieces) {
    if (typeof piece !== "string" && !suits(piece, kind))
      throw new ValueError(`Invalid format: ${piece.text} is not allowed for the ${kind} type.`);
  }
  const steps = [skipSpaces, ...stepsOf(pieces, false), skipSpaces];
  return (text, zone) => {
    const scanner = new Scanner(text);
    const reading: Reading = {
      date: new DateFields(),
      hour: 0,
      minute: 0,
      second: 0,
      microsecond: 0,
      twelveHour: false,
      afternoon: false,
      zone,
    };
    for (const step of steps) step(scanner, reading);
    scanner.end();
    if (reading.unixSeconds !== undefined)
      return checkedMicros(reading.unixSeconds * MICROS_PER_SECOND, "parsed value");
    if (reading.twelveHour && reading.afternoon) reading.hour += HOURS_PER_HALF_DAY;
    return instantOfFields(reading.date.resolve(), reading, reading.zone);
  };
}
