import {
  COMPOSITES,
  splitFormat,
  suits,
  type Element,
  type MomentKind,
} from "../../../base/temporal/formats/elements.js";
import { DATETIME, type SqlType } from "../../../base/types.js";
import { duckString } from "../../translation.js";
import type { Form, Operand } from "../form.js";
import { READ_BY_FORMAT, WRITE_BY_FORMAT } from "./format-routines.js";
import { fromDatetimeSql, given } from "./moments.js";
import { civilSql, constantZone, instantSql } from "./zones.js";

// A constant format goes to DuckDB's strftime or strptime where they are known to agree with BigQuery.

export type Piece = Element | string;

/** A constant format with its composites spelled out, if all its elements suit the type. */
export function piecesOf(format: Operand, type: SqlType): Piece[] | undefined {
  if (typeof format.constant !== "string") return undefined;
  const pieces = splitFormat(format.constant);
  if (pieces.some((piece) => typeof piece !== "string" && !suits(piece, type.kind as MomentKind))) return undefined;
  return pieces.flatMap((piece) => {
    const composite = typeof piece === "string" ? undefined : COMPOSITES.get(piece.text.slice(1));
    return composite === undefined ? [piece] : splitFormat(composite);
  });
}

/** Table entries for elements that DuckDB spells as BigQuery does. */
export const unchanged = (elements: string): [string, string][] =>
  elements.split(" ").map((element) => [element, element]);

/** The pieces as one DuckDB format, if it has all of them. */
function duckFormat(pieces: readonly Piece[], elements: ReadonlyMap<string, string>): string | undefined {
  const spelled = pieces.map((piece) => (typeof piece === "string" ? piece : elements.get(piece.text)));
  return spelled.includes(undefined) ? undefined : spelled.join("");
}

const STRFTIME_ELEMENTS: ReadonlyMap<string, string> = new Map([
  ...unchanged("%A %a %B %b %d %G %H %I %j %M %m %p %S %U %u %V %W %w %Y %y %Q %% %-d %-m %-H %-I"),
  ["%h", "%b"],
  ["%E4Y", "%Y"],
  ["%E3S", "%S.%g"],
  ["%E6S", "%S.%f"],
]);

// DuckDB pads shorter years, and keeps the seconds of old zones' offsets, which BigQuery cuts off when it formats.
const FIRST_FOUR_DIGIT_YEAR = "TIMESTAMP '1000-01-08'";
const LAST_OFFSET_WITH_SECONDS = "TIMESTAMP '1972-01-08'";

/** DuckDB has no %Q, so the format is cut there. */
function strftime(datetime: string, format: string): string {
  const runs = format.match(/%Q|(?:%[^Q]|[^%])+/g) ?? [];
  return runs
    .map((run) =>
      run === "%Q" ? `CAST(quarter(${datetime}) AS VARCHAR)` : `strftime(${datetime}, ${duckString(run)})`,
    )
    .join(" || ");
}

export const formatMoment: Form = (context, format, moment, zone?: Operand) => {
  const exact = (): string => context.compute(WRITE_BY_FORMAT, given(format, moment, zone));
  const pieces = piecesOf(format, moment.type);
  const native = pieces && duckFormat(pieces, STRFTIME_ELEMENTS);
  const known = constantZone(zone);
  if (!native || !known) return exact();
  const civil = civilSql(context, moment, zone);
  if (!zone && !/%[YG]/.test(native)) return strftime(civil, native);
  const earliest = known.kind === "named" ? LAST_OFFSET_WITH_SECONDS : FIRST_FOUR_DIGIT_YEAR;
  return context.bind(
    civil,
    DATETIME,
    ({ sql }) => `CASE WHEN ${sql} < ${earliest} THEN ${exact()} ELSE ${strftime(sql, native)} END`,
  );
};

const STRPTIME_ELEMENTS: ReadonlyMap<string, string> = new Map([
  ...unchanged("%B %b %d %H %I %M %m %p %S %Y %y %E*S"),
  ["%e", "%d"],
]);
const SAME_FIELD: Readonly<Record<string, string>> = { y: "Y", B: "m", b: "m", e: "d", I: "H", ES: "S" };
const PLAIN_SEPARATORS = /^(?:[-/:.,_ TZ]|UTC)*$/;

/** True if each field is set in at most one way, and none that is left out has another default in DuckDB. */
function isPlainFormat(pieces: readonly Piece[], type: SqlType): boolean {
  const names = pieces.flatMap((piece) => (typeof piece === "string" ? [] : [piece.name]));
  const fields = new Set(names.map((name) => SAME_FIELD[name] ?? name));
  return (
    fields.size === names.length &&
    fields.has(type.kind === "TIME" ? "H" : "Y") &&
    names.includes("I") === names.includes("p") &&
    pieces.every((piece, index) =>
      typeof piece === "string" ? PLAIN_SEPARATORS.test(piece) : endsClearly(piece, pieces[index + 1]),
    )
  );
}

/** BigQuery reads a fraction for as long as there are digits, and takes any point after the seconds for the start of one. */
function endsClearly({ name }: Element, next: Piece | undefined): boolean {
  return name !== "ES" || next === undefined || (typeof next === "string" && !next.startsWith("."));
}

/**
 * DuckDB fails on some text that BigQuery reads, so its NULL goes to the routine. So do early and late results: it
 * reads "infinity" and "epoch" as 1900-01-01 00:00, which is also the day that it puts a bare time on, and has a year 0.
 */
const TRUSTED_RESULTS = "BETWEEN TIMESTAMP '1900-01-01 00:00:01' AND TIMESTAMP '9999-12-30'";

const SPACES = String.raw`[ \t-\r]*`;
const ELEMENT_SHAPES: Readonly<Record<string, string>> = {
  B: "[A-Za-z]+",
  b: "[A-Za-z]+",
  p: "[A-Za-z]+",
  Y: String.raw`\d{1,5}`,
  ES: String.raw`\d\d?(\.\d+)?`,
};

/** A pattern for all the text that a plain format can read, and some more. */
function shapeOf(pieces: readonly Piece[]): string {
  const shapes = pieces.map((piece) =>
    typeof piece === "string"
      ? piece.replaceAll(" ", SPACES)
      : SPACES + (ELEMENT_SHAPES[piece.name] ?? String.raw`\d\d?`),
  );
  return SPACES + shapes.join("") + SPACES;
}

export const parseMoment: Form = (context, format, text, zone?: Operand) => {
  const exact = context.compute(READ_BY_FORMAT, given(format, text, zone));
  const pieces = piecesOf(format, context.type);
  const native = pieces && isPlainFormat(pieces, context.type) && duckFormat(pieces, STRPTIME_ELEMENTS);
  if (!pieces || !native || !constantZone(zone)) return exact;
  const choices = new Set(["%S.%f", "%S"].map((seconds) => duckString(native.replace("%E*S", seconds))));
  const formats = choices.size === 1 ? [...choices].join() : `[${[...choices].join(", ")}]`;
  return context.bind(`try_strptime(${text.sql}, ${formats})`, DATETIME, ({ sql }) => {
    const result = zone ? instantSql(context, sql, zone) : fromDatetimeSql(sql, context.type);
    // Trying several formats with SAFE. is common, so text in quite another one is turned away without the routine.
    return `CASE WHEN ${sql} ${TRUSTED_RESULTS} THEN ${result}
      WHEN regexp_full_match(${text.sql}, '${shapeOf(pieces)}') THEN ${exact}
      WHEN ${text.sql} IS NOT NULL THEN ${context.fail('Failed to parse input string "', text, '"')} END`;
  });
};
