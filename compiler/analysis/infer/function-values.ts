// What built-in functions tell of their arguments' values, and what they pass on to their results. Their types are
// another matter, which the signatures settle.

import { addBranch, asCondition, compare, matches } from "./conditions.js";
import { addToMoment, DAY, ISO_DATE, ISO_DATETIME, toMoment, truncateMoment } from "./constants.js";
import { encode } from "./encodings.js";
import type { Constant, Grain, Slot } from "./facts.js";
import { kindsOf, NUMBERS } from "./kinds.js";
import { regexpExample } from "./pattern-example.js";
import type { Walk } from "./scope.js";
import type { Argument } from "./signatures.js";
import { columnsIn, type Term } from "./term.js";
import { STRONG_VOTE } from "./type-variable.js";

interface Call {
  readonly name: string;
  readonly args: readonly Argument[];
  /** The first three arguments. One that is left out is unknown. */
  readonly a: Term;
  readonly b: Term;
  readonly c: Term;
  /** As the signatures give it. */
  readonly result: Term;
  readonly walk: Walk;
}

/** Gives what is known of the result besides its type. */
type Meaning = (call: Call) => Partial<Term> | undefined;

const MOST_GENERATED = 31;
// A text that is joined to itself again and again would double each time.
const LONGEST_TEXT = 100_000;
const MOST_PIECES = 32;
const EPOCH_UNITS: Readonly<Record<string, number>> = { SECONDS: 1000, MILLIS: 1, MICROS: 0.001, DATE: DAY };

const only = ({ constants }: Term): Constant | undefined => (constants?.length === 1 ? constants[0] : undefined);
export const textOf = (term: Term): string | undefined =>
  typeof only(term) === "string" ? String(only(term)) : undefined;
export const numberOf = (term: Term): number | undefined =>
  typeof only(term) === "number" ? Number(only(term)) : undefined;

/** The value goes through, near enough for a test on the result to be one on the argument. */
export const passed = ({
  slots,
  constants,
  grain,
  isYear,
  format,
  pieces,
  hashed,
  start,
  cases,
}: Term): Partial<Term> => ({
  ...{ slots, constants, grain, isYear, format, pieces, hashed, start, cases },
});

function mapMoments(term: Term, change: (moment: Date) => Constant, format = term.format): Constant[] | undefined {
  const moments = term.constants?.flatMap((value) => toMoment(value, format) ?? []);
  return moments?.length ? moments.map(change).filter((value) => !Number.isNaN(value.valueOf())) : undefined;
}

/** A moment that is pieced together lies on the day of its first piece. */
const leadingSlots = ({ slots, pieces }: Term): readonly Slot[] => pieces?.[0]?.slots ?? slots;

/** As DATE(x) or a cast does it. */
export function toTemporal(term: Term, kind: string, format?: string): Partial<Term> {
  const isDate = kind === "DATE";
  encode(term, { as: "moment", format: format ?? (isDate ? ISO_DATE : ISO_DATETIME) }, format !== undefined);
  const constants = mapMoments(term, (moment) => (isDate ? truncateMoment(moment, "DAY") : moment), format);
  return { slots: leadingSlots(term), constants, grain: term.grain ?? (isDate ? "DAY" : undefined) };
}

export function shifted(term: Term, count: number | undefined, part: string): Partial<Term> {
  const constants = count === undefined ? undefined : mapMoments(term, (moment) => addToMoment(moment, count, part));
  return { slots: term.slots, constants };
}

function constructMoment({ name, a, args }: Call): Partial<Term> | undefined {
  if (args.length < 3) return toTemporal(a, name);
  ["%Y", "%m", "%d"].forEach((format, at) => args[at] && encode(args[at].term, { as: "moment", format }, true));
  const [year, month, day] = args.map(({ term }) => numberOf(term));
  return year && month && day ? { constants: [new Date(Date.UTC(year, month - 1, day))] } : undefined;
}

function truncate({ a, args }: Call): Partial<Term> {
  const part = args[1]?.keyword ?? "DAY";
  const grain = (["DAY", "MONTH", "YEAR"] as const satisfies Grain[]).find((one) => one === part);
  return { slots: a.slots, grain, constants: mapMoments(a, (moment) => truncateMoment(moment, part)) };
}

function parseMoment({ name, a, b }: Call): Partial<Term> {
  const format = textOf(a) ?? ISO_DATE;
  encode(b, { as: "moment", format }, true);
  return {
    slots: leadingSlots(b),
    constants: mapMoments(b, (moment) => moment, format),
    grain: name === "PARSE_DATE" ? "DAY" : undefined,
  };
}

function formatMoment({ a, b }: Call): Partial<Term> | undefined {
  const format = textOf(a) ?? "";
  if (!/%[YyF]/.test(format)) return undefined;
  const grain = /%[deF]/.test(format) ? "DAY" : /%[mbB]/.test(format) ? "MONTH" : "YEAR";
  return { slots: b.slots, format, grain, constants: mapMoments(b, (moment) => truncateMoment(moment, grain)) };
}

function fromEpoch({ name, a }: Call): Partial<Term> {
  const unit = EPOCH_UNITS[name.slice(name.lastIndexOf("_") + 1)] ?? 1;
  encode(a, { as: "epoch", unit });
  const count = numberOf(a);
  return {
    slots: a.slots,
    constants: count === undefined ? (only(a) instanceof Date ? a.constants : undefined) : [new Date(count * unit)],
  };
}

/** The last days of a calendar, which made-up dates are most likely to be near. */
function generateDates({ a, b, args, walk }: Call): Partial<Term> | undefined {
  const [first, last] = [a, b].map((term) => mapMoments(term, (moment) => moment)?.[0]);
  if (!(first instanceof Date && last instanceof Date) || (args[2]?.keyword ?? "DAY") !== "DAY") return undefined;
  const end = first < walk.now && walk.now < last ? truncateMoment(walk.now, "DAY") : last;
  const days = Array.from({ length: MOST_GENERATED }, (_, back) => addToMoment(end, -back, "DAY"));
  return { element: walk.terms.of("DATE", { constants: days.filter((day) => day >= first) }) };
}

const JSON_STEP = /\.(?:"([^"]*)"|([^.[]+))|\['([^']*)'\]|\[(\d+)\]/g;

function jsonSlots({ slots }: Term, path = "$"): Slot[] {
  return slots.map((document) => {
    document.isJson = true;
    let slot = document;
    for (const [, quoted, plain, bracketed, index] of path.matchAll(JSON_STEP)) {
      if (index !== undefined) slot.leastLength = Math.max(slot.leastLength, Number(index) + 1);
      slot = index === undefined ? slot.field(quoted ?? plain ?? bracketed ?? "") : slot.anyElement();
    }
    return slot;
  });
}

function parseJson({ a }: Call): Partial<Term> {
  for (const slot of a.slots) slot.mustParse = true;
  return { slots: jsonSlots(a) };
}

function jsonValue({ a, b, args }: Call): Partial<Term> {
  // With no path, the SQL has reached the value by dots, which only JSON allows.
  if (args.length === 1) a.type.vote("JSON", STRONG_VOTE + 1);
  return { slots: jsonSlots(a, textOf(b)) };
}

function jsonArray({ name, a, b, result }: Call): Partial<Term> {
  const type = result.type.element();
  if (/^JSON_(QUERY|EXTRACT)_ARRAY$/.test(name)) type.meet(a.type);
  return { element: { type, slots: jsonSlots(a, textOf(b)).map((slot) => slot.anyElement()) } };
}

function jsonScalar({ name, a }: Call): Partial<Term> {
  const as = name.endsWith("INT64") ? "integer" : name.endsWith("BOOL") ? "bool" : "fraction";
  if (!name.endsWith("STRING")) encode(a, { as });
  return { slots: a.slots };
}

function split({ a, b, result }: Call): Partial<Term> {
  for (const slot of a.slots) slot.delimiter ??= textOf(b) ?? ",";
  return { slots: a.slots, element: { type: result.type.element(), slots: a.slots.map((slot) => slot.anyElement()) } };
}

function substring({ name, a, b, c }: Call): Partial<Term> {
  const [start = 1, length = 1] = name.startsWith("SUBSTR") ? [numberOf(b), numberOf(c)] : [1, numberOf(b)];
  for (const slot of a.slots) slot.leastLength = Math.max(slot.leastLength, Math.abs(start) + length - 1);
  return { slots: a.slots, start: name === "RIGHT" || start < 0 ? 0 : Math.max(start, 1) };
}

export function concatenated(terms: readonly Term[]): Partial<Term> {
  const texts = terms.map(textOf);
  if (!texts.includes(undefined)) return { constants: [texts.join("").slice(0, LONGEST_TEXT)] };
  return { pieces: terms.flatMap((term) => term.pieces ?? term).slice(0, MOST_PIECES) };
}

/** Each specifier takes an argument of its own type. */
function format({ a, args }: Call): undefined {
  const specifiers = [...(textOf(a) ?? "").matchAll(/%[^a-zA-Z%*]*([a-zA-Z%*])/g)].filter(
    ([, letter]) => letter !== "%",
  );
  for (const [position, [, letter = ""]] of specifiers.entries()) {
    if (letter === "*") break;
    const kinds = "dioxX".includes(letter)
      ? kindsOf("INT64")
      : "fFeEgG".includes(letter)
        ? NUMBERS & ~kindsOf("INT64")
        : undefined;
    args[position + 1]?.term.type.restrict(letter === "s" ? kindsOf("STRING") : (kinds ?? 0));
  }
  return undefined;
}

function extract({ name, a, b }: Call): Partial<Term> | undefined {
  const example = regexpExample(textOf(b) ?? "");
  for (const slot of a.slots) slot.examples.push(example);
  // A pattern that spells out nothing, such as "all up to a question mark", mostly gives the text as it is.
  return example.length <= 1 && name !== "REGEXP_EXTRACT_ALL" ? { slots: a.slots } : undefined;
}

/** The first argument is a text of a form that is not ours to vary. */
function writtenLike(example: string): Meaning {
  return ({ a }) => {
    for (const slot of a.slots) slot.fixed = example;
    return undefined;
  };
}

function contains({ name, a, b, walk }: Call): Term {
  const texts = (b.constants ?? []).map(String);
  return matches(a, name === "REGEXP_CONTAINS" ? texts.map(regexpExample) : texts, walk);
}

/** Removing the dashes from a date is a common way to get a table's suffix. */
function replace({ a, b, c }: Call): Partial<Term> {
  const [old, replacement] = [textOf(b), textOf(c)];
  if (!(only(a) instanceof Date) || old === undefined || replacement === undefined)
    return { slots: a.slots, pieces: a.pieces };
  return {
    constants: a.constants,
    format: (a.format ?? ISO_DATE).replace("%F", "%Y-%m-%d").replaceAll(old, replacement),
  };
}

function choose({ a, b, c, walk }: Call): Partial<Term> {
  const { holds = [], fails = [] } = asCondition(a, walk);
  addBranch(holds, walk);
  const cases = (term: Term, tests: typeof holds): NonNullable<Term["cases"]> =>
    (term.constants ?? []).map((value) => ({ value, tests }));
  return { cases: [...cases(b, holds), ...cases(c, fails)] };
}

function allowNull({ args }: Call): undefined {
  for (const { term } of args.slice(0, -1)) for (const slot of term.slots) slot.isOptional = true;
  return undefined;
}

/** An array with a NULL in it can't be stored. */
export function forbidNull({ slots, row }: Term, { facts }: Walk): undefined {
  if (!row) facts.invariants.push(...slots.map((slot) => ({ slot, is: "not null" as const })));
  return undefined;
}

export function forbidZero({ slots }: Term, { facts }: Walk): undefined {
  facts.invariants.push(...slots.map((slot) => ({ slot, is: "not in" as const, values: [0] })));
  return undefined;
}

const encodedAs =
  (as: "time" | "base64" | "hex" | "fraction"): Meaning =>
  ({ a }) =>
    void encode(a, { as });
const ofMoments = (suffix: string): string => `DATE_${suffix} DATETIME_${suffix} TIMESTAMP_${suffix}`;

const MEANINGS_BY_NAMES: Readonly<Record<string, Meaning>> = {
  "TRIM LTRIM RTRIM LOWER UPPER INITCAP NORMALIZE NORMALIZE_AND_CASEFOLD COLLATE": ({ a }) => passed(a),
  "ABS ROUND TRUNC FLOOR CEIL CEILING SUM AVG STRING_AGG LPAD RPAD": ({ a }) => ({ slots: a.slots }),
  // Equal values have equal hashes, which is all that a join needs.
  "MD5 SHA1 SHA256 FARM_FINGERPRINT TO_HEX TO_BASE64 TO_JSON_STRING TO_JSON": ({ a }) => ({
    slots: a.slots,
    hashed: a.hashed ?? a.pieces ?? columnsIn(a),
  }),
  COUNT: () => ({ isCount: true }),
  "UNIX_SECONDS UNIX_MILLIS UNIX_MICROS UNIX_DATE": ({ a }) =>
    a.constants ? { constants: mapMoments(a, (one) => one) } : undefined,
  "MAX_BY MIN_BY": ({ a, result }) => (a.type.flowInto(result.type), a),
  NULLIF: ({ a }) => ({ ...passed(a), cases: undefined }),
  "IFNULL COALESCE": allowNull,
  IF: choose,
  COUNTIF: ({ a, walk }) => void addBranch(asCondition(a, walk).holds, walk),
  "DIV MOD": ({ b, walk }) => forbidZero(b, walk),
  "LN LOG LOG10": ({ a, walk }) => forbidZero(a, walk),
  "CURRENT_DATETIME CURRENT_TIMESTAMP": ({ walk }) => ({ constants: [walk.now] }),
  CURRENT_DATE: ({ walk }) => ({ constants: [truncateMoment(walk.now, "DAY")] }),
  "DATE DATETIME TIMESTAMP": constructMoment,
  [ofMoments("ADD")]: ({ a, b, args }) => shifted(a, numberOf(b), args[1]?.keyword ?? ""),
  [ofMoments("SUB")]: ({ a, b, args }) =>
    shifted(a, numberOf(b) === undefined ? undefined : -Number(only(b)), args[1]?.keyword ?? ""),
  [ofMoments("TRUNC")]: truncate,
  [ofMoments("DIFF")]: ({ a, b, walk }) => void (a.constants || b.constants || compare(a, ">", b, walk)),
  LAST_DAY: ({ a }) => ({
    constants: mapMoments(a, (day) => addToMoment(addToMoment(truncateMoment(day, "MONTH"), 1, "MONTH"), -1, "DAY")),
  }),
  "PARSE_DATE PARSE_DATETIME PARSE_TIMESTAMP PARSE_TIME": parseMoment,
  "FORMAT_DATE FORMAT_DATETIME FORMAT_TIMESTAMP": formatMoment,
  "TIMESTAMP_SECONDS TIMESTAMP_MILLIS TIMESTAMP_MICROS DATE_FROM_UNIX_DATE": fromEpoch,
  GENERATE_DATE_ARRAY: generateDates,
  "PARSE_NUMERIC PARSE_BIGNUMERIC": encodedAs("fraction"),
  "ST_GEOGFROMTEXT ST_GEOGFROM": writtenLike("POLYGON((0 0, 60 0, 60 60, 0 60, 0 0))"),
  ST_GEOGFROMGEOJSON: writtenLike('{"type":"Polygon","coordinates":[[[0,0],[60,0],[60,60],[0,60],[0,0]]]}'),
  "NET.IP_FROM_STRING NET.SAFE_IP_FROM_STRING": writtenLike("192.0.2.1"),
  FROM_BASE64: encodedAs("base64"),
  FROM_HEX: encodedAs("hex"),
  PARSE_JSON: parseJson,
  "JSON_VALUE JSON_QUERY JSON_EXTRACT JSON_EXTRACT_SCALAR": jsonValue,
  "JSON_QUERY_ARRAY JSON_EXTRACT_ARRAY JSON_VALUE_ARRAY JSON_EXTRACT_STRING_ARRAY": jsonArray,
  "INT64 FLOAT64 BOOL STRING LAX_INT64 LAX_FLOAT64 LAX_BOOL LAX_STRING": jsonScalar,
  SPLIT: split,
  CONCAT: ({ args }) => concatenated(args.map(({ term }) => term)),
  FORMAT: format,
  "LENGTH CHAR_LENGTH CHARACTER_LENGTH ARRAY_LENGTH": ({ a }) => ({ lengthOf: a.slots }),
  "SUBSTR SUBSTRING LEFT RIGHT": substring,
  "REPLACE REGEXP_REPLACE": replace,
  "REGEXP_EXTRACT REGEXP_SUBSTR REGEXP_EXTRACT_ALL": extract,
  "REGEXP_CONTAINS STARTS_WITH ENDS_WITH CONTAINS_SUBSTR": contains,
};

const MEANINGS = new Map(
  Object.entries(MEANINGS_BY_NAMES).flatMap(([names, meaning]) =>
    names.split(" ").map((name) => [name, meaning] as const),
  ),
);

/** Adds what the function's meaning tells to the `result` that its signatures gave. */
export function withValues(result: Term, name: string, args: readonly Argument[], walk: Walk): Term {
  const meaning = MEANINGS.get(name);
  if (!meaning) return result;
  const at = (position: number): Term => args[position]?.term ?? walk.terms.unknown();
  return { ...result, ...meaning({ name, args, a: at(0), b: at(1), c: at(2), result, walk }), type: result.type };
}
