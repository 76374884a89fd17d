import { ValueError } from "../../base/values.js";
import type { Expression } from "../typed/expression.js";
import { isNullLiteral, scalar, type FunctionTable } from "./definition.js";
import { checkArguments, parsePattern } from "./format/pattern.js";

function checkLiteralPattern([pattern, ...values]: readonly Expression[]): string | undefined {
  if (pattern?.kind !== "literal" || typeof pattern.value !== "string") return undefined;
  const types = values.map((value) => (isNullLiteral(value) ? undefined : value.type));
  try {
    checkArguments(parsePattern(pattern.value), types);
    return undefined;
  } catch (error) {
    if (error instanceof ValueError) return error.message;
    throw error;
  }
}

export const FORMAT_FUNCTIONS: FunctionTable = {
  FORMAT: {
    ...scalar("Prints values by a pattern, as C's printf does.", "(pattern STRING, ...values ANY) -> STRING"),
    check: checkLiteralPattern,
  },
};
