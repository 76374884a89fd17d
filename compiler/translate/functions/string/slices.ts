import { STRING } from "../../../base/types.js";
import type { Form, FormContext, FormTable, Operand } from "../form.js";
import { computed } from "../routines.js";
import { nativeForStrings, requireThat, textRoutine } from "./routine.js";

// DuckDB's slices, unlike its substr, left and right, stop at either end as BigQuery does, and take bytes too.
const from = (sql: string, position: string): string => `array_slice(${sql}, ${position}, -1)`;
const first = (sql: string, length: Operand): string => `array_slice(${sql}, 1, ${length.sql})`;

/** A negative length is an error, unless the rest of the call makes its result NULL. */
function checkingLength(context: FormContext, name: string, length: Operand, sql: string): string {
  if (typeof length.constant === "bigint" && length.constant >= 0n) return sql;
  const failure = context.fail(`The length given to ${name} cannot be negative, but is `, length, ".");
  return `CASE WHEN ${length.sql} < 0 AND ${sql} IS NOT NULL THEN ${failure} ELSE ${sql} END`;
}

const LARGEST_DIRECT_ARGUMENT = 2n ** 31n;

/** With such arguments DuckDB's own functions agree with BigQuery's, and are faster than slices. */
function isDirect(value: Operand, ...numbers: Operand[]): boolean {
  const isSmall = ({ constant }: Operand): boolean =>
    typeof constant === "bigint" && constant > 0n && constant < LARGEST_DIRECT_ARGUMENT;
  return value.type.kind === "STRING" && numbers.every(isSmall);
}

const substring: Form = (context, value, position, length?) => {
  if (length && isDirect(value, position, length)) return `substr(${value.sql}, ${position.sql}, ${length.sql})`;
  const rest = from(value.sql, position.sql);
  return length ? checkingLength(context, "SUBSTR", length, first(rest, length)) : rest;
};

const left: Form = (context, value, length) =>
  isDirect(value, length)
    ? `left(${value.sql}, ${length.sql})`
    : checkingLength(context, "LEFT", length, first(value.sql, length));

const right: Form = (context, value, length) => {
  if (isDirect(value, length)) return `right(${value.sql}, ${length.sql})`;
  const last = from(value.sql, `-${length.sql}`);
  const sql = `CASE WHEN ${length.sql} > 0 THEN ${last} ELSE ${first(value.sql, length)} END`;
  return checkingLength(context, "RIGHT", length, sql);
};

function split(text: string, delimiter: string): string[] {
  if (text === "") return [""];
  return delimiter === "" ? [...text] : text.split(delimiter);
}

function spanOfPieces(text: string, delimiter: string, start: number, count = Infinity): string {
  requireThat(count >= 0, "The count given to SPLIT_SUBSTR cannot be negative.");
  const pieces = split(text, delimiter).slice(start > 0 ? start - 1 : start);
  return pieces.slice(0, count).join(delimiter);
}

export const SLICE_FORMS: FormTable = {
  LEFT: left,
  RIGHT: right,
  SPLIT: nativeForStrings(textRoutine("split", split), (_, value, delimiter) => {
    const pieces = `string_split(${value.sql}, ${delimiter.sql})`;
    // DuckDB takes a NULL delimiter for one that never occurs.
    return typeof delimiter.constant === "string"
      ? pieces
      : `CASE WHEN ${delimiter.sql} IS NOT NULL THEN ${pieces} END`;
  }),
  SPLIT_SUBSTR: computed(textRoutine("split_substr", spanOfPieces)),
  SUBSTR: substring,
  SUBSTRING: substring,
};

const SPACES = " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000";
const BREAKS = "\t\n\v\f\r\u0085\u2028\u2029";
const BREAK_PATTERN = String.raw`[\t-\r\x{85}\x{2028}\x{2029}]`;

/** The characters with Unicode's White_Space property. */
export const WHITE_SPACE = SPACES + BREAKS;

function trimForm(name: "trim" | "ltrim" | "rtrim"): Form {
  const ofBytes = textRoutine(`${name}_bytes`, (bytes: string, unwanted: string) => {
    let [start, end] = [0, bytes.length];
    while (name !== "rtrim" && start < end && unwanted.includes(bytes.charAt(start))) start++;
    while (name !== "ltrim" && start < end && unwanted.includes(bytes.charAt(end - 1))) end--;
    return bytes.slice(start, end);
  });
  return nativeForStrings(ofBytes, (context, { sql }, characters?) => {
    if (characters) return `${name}(${sql}, ${characters.sql})`;
    // Left to itself DuckDB trims only spaces; given a list of characters, it is many times slower.
    const everyKind = `${name}(${sql}, ${context.literal(WHITE_SPACE, STRING).sql})`;
    return `CASE WHEN regexp_matches(${sql}, '${BREAK_PATTERN}') THEN ${everyKind} ELSE ${name}(${sql}) END`;
  });
}

export const TRIM_FORMS: FormTable = { TRIM: trimForm("trim"), LTRIM: trimForm("ltrim"), RTRIM: trimForm("rtrim") };
