import { quoteString } from "../../base/table-name.js";
import {
  isRecord,
  listOf,
  oneOf,
  parsedBy,
  record,
  refuse,
  text,
  texts,
  wholeNumber,
  type Keys,
  type ReadKeys,
  type Shape,
  type WrittenKeys,
} from "../../base/validate.js";
import type { Tolerance } from "../../model/action.js";
import { configReference } from "./reference.js";

/** A value that a config gives for use in SQL. */
export type PlainLiteral = string | number | boolean;

const EXPECTED = "text, a number, true or false";

export const plainLiteral: Shape<PlainLiteral> = {
  expected: EXPECTED,
  read(value, at) {
    if (typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value !== "number" || !Number.isFinite(value)) return refuse(value, EXPECTED, at);
    if (Number.isSafeInteger(value) || !Number.isInteger(value) || String(value).includes("e")) return value;
    return refuse(value, "a number that JavaScript holds exactly", at, "Its last digits are already lost.");
  },
};

export function literalSql(value: PlainLiteral): string {
  return typeof value === "string" ? quoteString(value) : String(value).toUpperCase();
}

export const severity = oneOf("error", "warn");

const PERCENTAGE = /^(\d+(?:\.\d+)?) ?%$/;
const WHOLE_PERCENT = 100;

function percentIn(value: unknown): number | undefined {
  const percent = Number(typeof value === "string" ? PERCENTAGE.exec(value)?.[1] : undefined);
  return percent <= WHOLE_PERCENT ? percent : undefined;
}

const percentage: Shape<number, string> = parsedBy('a percentage, such as "2.5%"', percentIn);

export const tolerance = parsedBy<Tolerance, number | string>(
  'a number of rows, or a percentage such as "2.5%"',
  (value) => {
    if (/^\d+$/.test(String(value))) return { rows: Number(value), percent: 0 };
    const percent = percentIn(value);
    return percent === undefined ? undefined : { rows: 0, percent };
  },
);

const MINUTES_BY_UNIT: readonly (readonly [RegExp, number])[] = [
  [/^(m|mins?|minutes?)$/, 1],
  [/^(h|hours?)$/, 60],
  [/^(d|days?)$/, 24 * 60],
];

const duration: Shape<{ written: string; minutes: number }, string> = {
  expected: 'a duration, such as "90m", "24h" or "7d"',
  read(value, at) {
    const [written, amount, unit = ""] = /^(\d+) ?([a-z]+)$/.exec(String(value)) ?? [];
    const [, factor] = MINUTES_BY_UNIT.find(([spellings]) => spellings.test(unit)) ?? [];
    return written && factor ? { written, minutes: Number(amount) * factor } : refuse(value, duration.expected, at);
  },
};

const regularExpression: Shape<string, string | RegExp> = {
  expected: "a regular expression",
  read(value, at) {
    // One from project code is of the sandbox's class, not ours.
    if (!isRecord(value) || typeof value.source !== "string") return text.read(value, at);
    const flags = String(value.flags).replace(/[^ims]/g, "");
    return flags ? `(?${flags})${value.source}` : value.source;
  },
};

type WithRequired<K extends Keys, Needed extends keyof K> = ReadKeys<K> & Required<Pick<ReadKeys<K>, Needed>>;

/** A key that takes one check or a list of them. Each must have all the `required` keys, and at least one of `anyOf`. */
function checks<const K extends Keys, Needed extends keyof K & string = never>(
  about: string,
  keys: K,
  needs: { readonly required?: readonly Needed[]; readonly anyOf?: readonly (keyof K & string)[] },
): { about: string; shape: Shape<WithRequired<K, Needed>[], WrittenKeys<K> | readonly WrittenKeys<K>[]> } {
  const { required = [], anyOf } = needs;
  const shape = record(keys);
  const check: Shape<WithRequired<K, Needed>, WrittenKeys<K>> = {
    ...shape,
    read(value, at) {
      const read = shape.read(value, at);
      if (!read) return undefined;
      const isWritten = (key: string): boolean => isRecord(value) && String(value[key] ?? "") !== "";
      const missing: string[] = required.filter((key) => !isWritten(key));
      if (anyOf && !anyOf.some(isWritten)) missing.push(anyOf.join(" or "));
      const message = `${at.path.join(".")} needs ${missing.join(" and ")}.`;
      if (missing.length > 0) at.report({ code: "missing-key", message }, at.path);
      return missing.length === 0 && required.every((key) => key in read)
        ? (read as WithRequired<K, Needed>)
        : undefined;
    },
  };
  return { about, shape: listOf(check) };
}

const COMMON = {
  severity: { shape: severity, about: 'With "warn", this check reports bad rows and lets the run go on.' },
  tolerance: { shape: tolerance, about: "How many rows, or what share of all rows, may fail." },
  description: { shape: text, about: "What to say when the check fails." },
} as const;

const column = { shape: text, about: "The column to check." };

/** Columns whose values are looked up in another table. */
const LOOKUP = {
  column: { shape: texts, about: "The column, or columns, to look up." },
  to: { shape: configReference, about: "The other table." },
  toColumn: { shape: texts, about: "The other table's columns, if their names differ." },
} as const;

/** The keys of `assertions` that Dataform lacks. */
export const CHECK_KEYS = {
  acceptedValues: checks(
    "The only values that a column may hold.",
    { column, values: { shape: listOf(plainLiteral), about: "The values." }, ...COMMON },
    { required: ["column", "values"] },
  ),
  range: checks(
    "The least and greatest value that a column may hold.",
    {
      column,
      min: { shape: plainLiteral, about: "The least value." },
      max: { shape: plainLiteral, about: "The greatest value." },
      ...COMMON,
    },
    { required: ["column"], anyOf: ["min", "max"] },
  ),
  pattern: checks(
    "A regular expression that each of a column's values must match as a whole.",
    { column, matches: { shape: regularExpression, about: "The regular expression." }, ...COMMON },
    { required: ["column", "matches"] },
  ),
  relationship: checks(
    "Another table in which each of a column's values must be found.",
    { ...LOOKUP, ...COMMON },
    { required: ["column", "to"] },
  ),
  rowCount: checks(
    "How many rows the table must have.",
    {
      min: { shape: wholeNumber, about: "The fewest rows." },
      max: { shape: wholeNumber, about: "The most rows." },
      sameAs: { shape: configReference, about: "A table with as many rows." },
      ...COMMON,
      tolerance: { shape: tolerance, about: "By how many rows, or what share, the count may miss." },
    },
    { anyOf: ["min", "max", "sameAs"] },
  ),
  nullShare: checks(
    "The greatest share of rows in which a column may be NULL.",
    { column, max: { shape: percentage, about: "The share." }, ...COMMON },
    { required: ["column", "max"] },
  ),
  freshness: checks(
    "How old the latest date or time in a column may be.",
    {
      column,
      within: { shape: duration, about: "The greatest age." },
      ...COMMON,
      tolerance: { shape: duration, about: "How much later still the data may be." },
    },
    { required: ["column", "within"] },
  ),
} as const satisfies Keys;

export type Checks = ReadKeys<typeof CHECK_KEYS>;

export const foreignKeys = checks(
  "Columns that hold the key of another table.",
  {
    ...LOOKUP,
    toColumn: { shape: texts, about: "The other table's columns; its primaryKey, or else the same names, if not set." },
  },
  { required: ["column", "to"] },
);
