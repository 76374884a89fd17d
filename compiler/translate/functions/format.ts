import { unlessThrown } from "../../base/diagnostic.js";
import { UNKNOWN } from "../../base/types.js";
import { ValueError } from "../../base/values.js";
import { checkArguments, parsePattern, type Piece } from "../../googlesql/functions/format/pattern.js";
import type { FormTable, Operand, Routine } from "./form.js";
import { nativeFormat } from "./format/native.js";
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

/** None for a pattern that varies, or one that is bad, which must fail only if a row reaches it. */
function constantPieces({ constant }: Operand): Piece[] {
  return (typeof constant === "string" && unlessThrown(ValueError, () => parsePattern(constant))) || [];
}

export const FORMAT_FORMS: FormTable = {
  FORMAT: (context, pattern, ...values) =>
    nativeFormat(context, constantPieces(pattern), values, () => context.compute(FORMAT, [pattern, ...values])),
};
