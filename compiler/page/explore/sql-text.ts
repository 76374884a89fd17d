// The pieces of SQL that clicks are made into. The browser's code shares this file. Whatever a name or a cell holds, it
// comes out as one token of GoogleSQL, in which SQLX finds no `${`.

import { quoteString } from "../../base/table-name.js";
import { spellName } from "../../googlesql/syntax/lexer.js";
import type { Part } from "./api.js";

/** The brace of a `${`, and the characters that can't be seen in a file or that reorder its text. */
const UNSAFE_IN_FILE = /(?<=\$)\{|[\p{Cc}\u00a0\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]/gu;

const forSqlx = (quoted: string): string =>
  quoted.replace(UNSAFE_IN_FILE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const stringSql = (text: string): string => forSqlx(quoteString(text));

export const nameSql = (name: string): string => forSqlx(spellName(name));

const NUMERAL = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** The literal for a value's text. Undefined for a value that `=` can't find, such as NaN or an array. */
export function literalSql(text: string, type: string): string | undefined {
  switch (type) {
    case "STRING":
      return stringSql(text);
    case "BOOL":
      return text === "true" ? "TRUE" : "FALSE";
    case "INT64":
      return /^-?\d+$/.test(text) ? text : undefined;
    case "FLOAT64":
      // A long row of digits would be taken for an INT64, and overflow.
      return NUMERAL.test(text) ? text.replace(/^-?\d{16,}$/, "$&.0") : undefined;
    case "NUMERIC":
    case "BIGNUMERIC":
      return /^-?\d{1,15}$/.test(text) ? text : `${type} ${stringSql(text)}`;
    case "DATE":
    case "TIME":
    case "DATETIME":
    case "TIMESTAMP":
      return `${type} ${stringSql(text)}`;
    default:
      return undefined;
  }
}

type Conditions = Pick<Part, "condition" | "opposite">;

/** `NOT` would drop the rows for which the condition is NULL, along with those that were chosen. */
export const withOpposite = (condition: string): Conditions => ({ condition, opposite: `(${condition}) IS NOT TRUE` });

export function hasValue(column: string, literal: string): Conditions & Pick<Part, "literal"> {
  const name = nameSql(column);
  return { condition: `${name} = ${literal}`, opposite: `${name} IS DISTINCT FROM ${literal}`, literal };
}

/** Missing is what a profile means by it: NULL, blank text or an empty array. */
export function isMissing(column: string, type: string): Conditions {
  const name = nameSql(column);
  if (type === "STRING") return { condition: `IFNULL(TRIM(${name}), '') = ''`, opposite: `TRIM(${name}) != ''` };
  if (!type.startsWith("ARRAY")) return { condition: `${name} IS NULL`, opposite: `${name} IS NOT NULL` };
  return { condition: `IFNULL(ARRAY_LENGTH(${name}), 0) = 0`, opposite: `ARRAY_LENGTH(${name}) > 0` };
}

export interface Conversion {
  readonly type: string;
  readonly title: string;
  /** What a profile says that the text looks like, where this is one way to read it. */
  readonly form?: "number" | "date" | "boolean";
  /** It makes sense for text alone. */
  readonly needsText?: boolean;
  /** With `isSafe`, a value that can't be converted gives NULL, and otherwise an error. */
  readonly sql: (value: string, isSafe: boolean) => string;
}

const cast = (type: string, form?: Conversion["form"]): Conversion => ({
  type,
  title: type,
  form,
  sql: (value, isSafe) => `${isSafe ? "SAFE_CAST" : "CAST"}(${value} AS ${type})`,
});

const respelled = (plain: Conversion, example: string, tidy: (value: string) => string): Conversion => ({
  ...plain,
  title: `${plain.type}, from ${example}`,
  needsText: true,
  sql: (value, isSafe) => plain.sql(tidy(value), isSafe),
});

const parsed = (type: string, format: string, example: string): Conversion => ({
  type,
  title: `${type}, from ${example}`,
  form: "date",
  needsText: true,
  sql: (value, isSafe) => `${isSafe ? "SAFE." : ""}PARSE_${type}('${format}', ${value})`,
});

/** A mark counts as setting off thousands only before three digits, so that 1,5 never becomes 15. */
const ungrouped = (value: string, mark: string): string =>
  String.raw`REGEXP_REPLACE(${value}, r'[${mark}](\d{3})\b', r'\1')`;

/** The ways to change a column's type, by key. Of two that read a text equally well, the earlier is the plainer. */
export const CONVERSIONS: Readonly<Record<string, Conversion>> = {
  string: cast("STRING"),
  integer: cast("INT64", "number"),
  numeric: cast("NUMERIC", "number"),
  float: cast("FLOAT64", "number"),
  decimalPoint: respelled(cast("NUMERIC", "number"), "1,234.5", (value) => ungrouped(value, ",")),
  decimalComma: respelled(
    cast("NUMERIC", "number"),
    "1.234,5",
    (value) => `REPLACE(${ungrouped(value, ".")}, ',', '.')`,
  ),
  boolean: cast("BOOL", "boolean"),
  yesOrNo: respelled(
    cast("BOOL", "boolean"),
    "yes and no",
    (value) => `CASE LOWER(${value}) WHEN 'yes' THEN 'true' WHEN 'no' THEN 'false' ELSE ${value} END`,
  ),
  date: cast("DATE", "date"),
  datetime: cast("DATETIME", "date"),
  timestamp: cast("TIMESTAMP", "date"),
  time: cast("TIME"),
  dayFirst: parsed("DATE", "%d/%m/%Y", "31/12/2025"),
  monthFirst: parsed("DATE", "%m/%d/%Y", "12/31/2025"),
  dotted: parsed("DATE", "%d.%m.%Y", "31.12.2025"),
  dayFirstWithTime: parsed("DATETIME", "%d/%m/%Y %H:%M", "31/12/2025 23:59"),
  monthFirstWithTime: parsed("DATETIME", "%m/%d/%Y %H:%M", "12/31/2025 23:59"),
  compactDate: {
    ...parsed("DATE", "%Y%m%d", "20251231"),
    needsText: false,
    sql: (value, isSafe) => parsed("DATE", "%Y%m%d", "").sql(`CAST(${value} AS STRING)`, isSafe),
  },
};
