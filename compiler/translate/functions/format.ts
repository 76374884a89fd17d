import { unlessThrown } from "../../base/diagnostic.js";
import { STRING, UNKNOWN } from "../../base/types.js";
import { ValueError } from "../../base/values.js";
import { checkArguments, parsePattern, type Piece, type Specifier } from "../../googlesql/functions/format/pattern.js";
import type { FormContext, FormTable, Operand, Routine } from "./form.js";
import { printPieces } from "./format/print.js";

const FORMAT: Routine = {
  name: "format",
  takesNull: true,
  prepare: ([, ...types]) => {
    let last = { pattern: "", pieces: parsePattern("") };
    return ([pattern, ...values]) => {
      if (typeof pattern !== "string") return null;
      if (pattern !== last.pattern) last = { pattern, pieces: parsePattern(pattern) };
      const args = values.map((value, index) => ({ value, type: types[index] ?? UNKNOWN }));
      checkArguments(
        last.pieces,
        args.map(({ value, type }) => (value === null ? undefined : type)),
      );
      return printPieces(last.pieces, args);
    };
  },
};

/** The commonest specifiers: `%s`, `%d` and `%02d`. */
function nativeSpecifier({ flags, width, precision, letter }: Specifier, value: Operand): string | undefined {
  if (precision !== undefined || width === "*") return undefined;
  if (letter === "s" && value.type.kind === "STRING" && width === undefined) return value.sql;
  const isShort = (width ?? 0) < 100 && /^0?$/.test(flags);
  if (letter === "d" && value.type.kind === "INT64" && isShort)
    return `printf('%${flags}${width ?? ""}d', ${value.sql})`;
  return undefined;
}

function nativeFormat(context: FormContext, pieces: readonly Piece[], values: readonly Operand[]): string | undefined {
  const remaining = [...values];
  const parts = pieces.map((piece) => {
    if (typeof piece === "string") return context.literal(piece, STRING).sql;
    const value = remaining.shift();
    return value && nativeSpecifier(piece, value);
  });
  const isNative = parts.length > 0 && remaining.length === 0 && !parts.includes(undefined);
  return isNative ? parts.join(" || ") : undefined;
}

/** None for a pattern that varies, or one that is bad, which must fail only if a row reaches it. */
function constantPieces({ constant }: Operand): Piece[] {
  return (typeof constant === "string" && unlessThrown(ValueError, () => parsePattern(constant))) || [];
}

export const FORMAT_FORMS: FormTable = {
  FORMAT: (context, pattern, ...values) =>
    nativeFormat(context, constantPieces(pattern), values) ?? context.compute(FORMAT, [pattern, ...values]),
};
