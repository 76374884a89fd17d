// FORMAT in DuckDB's own SQL, for the specifiers and values on which it is known to agree with the routine.

import { STRING } from "../../../base/types.js";
import { NUMERIC_SCALE } from "../../../base/values.js";
import type { Piece, Specifier } from "../../../googlesql/functions/format/pattern.js";
import type { FormContext, Operand } from "../form.js";
import { unless } from "../math/guards.js";

/** SQL for a part of the result, and for the rows in which it may be wrong. */
interface Part {
  readonly sql: string;
  readonly unless?: string;
}

/** A specifier whose sizes are written in the pattern. */
interface Fixed extends Pick<Specifier, "flags" | "letter"> {
  readonly width?: number;
  readonly precision?: number;
}

const MOST_WIDTH = 100;
const MOST_PLACES = 12;
const DEFAULT_PLACES = 6;

/** The types whose cast to STRING is what `%t` prints. */
const READABLE_BY_CAST = new Set(["BOOL", "INT64", "NUMERIC", "STRING", "DATE", "TIME", "DATETIME", "TIMESTAMP"]);

function padded(text: string, { flags, width }: Fixed): string {
  if (!width) return text;
  const padding = `repeat(' ', ${width} - length(${text}))`;
  return flags.includes("-") ? `${text} || ${padding}` : `${padding} || ${text}`;
}

/** Undefined for flags that DuckDB's printf lacks or combines otherwise. */
function printf({ flags, width, precision, letter }: Fixed, value: Operand): string | undefined {
  if (!/^(?:[-0]?\+?|\+[-0]|')$/.test(flags)) return undefined;
  const sizes = `${width || ""}${precision === undefined ? "" : `.${precision}`}`;
  return `printf('%${flags.replace("'", ",")}${sizes}${letter}', ${value.sql})`;
}

function integerPart(specifier: Fixed, value: Operand): Part | undefined {
  const { flags, precision, letter } = specifier;
  const isDecimal = letter === "d" || letter === "i";
  if (precision !== undefined || !(isDecimal || (/x/i.test(letter) && !/['+]/.test(flags)))) return undefined;
  const sql = printf({ ...specifier, letter: isDecimal ? "d" : letter }, value);
  return sql ? { sql, unless: isDecimal ? undefined : `${value.sql} < 0` } : undefined;
}

function floatPart(specifier: Fixed, value: Operand): Part | undefined {
  const { flags, precision = DEFAULT_PLACES, letter } = specifier;
  if (!(letter === "f" || (letter === "e" && flags !== "'")) || precision > MOST_PLACES) return undefined;
  const sql = printf({ ...specifier, precision }, value);
  return sql ? { sql, unless: `NOT abs(${value.sql}) < ${Number.MAX_SAFE_INTEGER}` } : undefined;
}

/** DuckDB drops the sign of a negative value that rounds to zero. */
function numericPart(specifier: Fixed, { sql }: Operand): Part | undefined {
  const { flags, precision = DEFAULT_PLACES, letter } = specifier;
  if (letter !== "f" || precision > NUMERIC_SCALE || !/^-?$/.test(flags)) return undefined;
  const isRisky = `${sql} < 0 AND ${sql} > -1 AND round(${sql}, ${precision}) = 0 OR abs(${sql}) > 1e28`;
  return { sql: padded(`CAST(round(${sql}, ${precision}) AS VARCHAR)`, specifier), unless: isRisky };
}

function partOf(context: FormContext, { width, precision, ...rest }: Specifier, value: Operand): Part | undefined {
  if (width === "*" || precision === "*" || (width ?? 0) > MOST_WIDTH) return undefined;
  const specifier = { ...rest, width, precision };
  const { kind } = value.type;
  if (rest.letter === "s" || rest.letter === "t") {
    if (precision !== undefined || !(rest.letter === "s" ? kind === "STRING" : READABLE_BY_CAST.has(kind)))
      return undefined;
    const text = rest.letter === "s" ? value.sql : `COALESCE(${context.cast(value, STRING).sql}, 'NULL')`;
    return { sql: padded(text, specifier) };
  }
  if (kind === "INT64") return integerPart(specifier, value);
  if (kind === "FLOAT64") return floatPart(specifier, value);
  return kind === "NUMERIC" ? numericPart(specifier, value) : undefined;
}

/** `exact` gives the routine's call, which serves for every other pattern and row. */
export function nativeFormat(
  context: FormContext,
  pieces: readonly Piece[],
  values: readonly Operand[],
  exact: () => string,
): string {
  const remaining = [...values];
  const parts = pieces.map((piece): Part | undefined => {
    if (typeof piece === "string") return context.literal(piece, STRING);
    const value = remaining.shift();
    return value && partOf(context, piece, value);
  });
  if (parts.length === 0 || remaining.length > 0 || !parts.every((part) => part !== undefined)) return exact();
  const joined = parts.map(({ sql }) => sql).join(" || ");
  const exceptions = parts.flatMap((part) => part.unless ?? []);
  return exceptions.length > 0 ? unless(exceptions.join(" OR "), exact(), joined) : joined;
}
