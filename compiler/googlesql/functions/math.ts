import type { Rounding } from "../../base/decimal.js";
import type { Expression } from "../typed/expression.js";
import {
  DECIMAL_TYPES,
  EXACT_TYPES,
  FRACTIONAL_TYPES,
  NUMBER_TYPES,
  overloads,
  scalar,
  type FunctionTable,
  requiring,
} from "./definition.js";

export const ROUNDING_MODES: ReadonlyMap<string, Rounding> = new Map([
  ["ROUND_HALF_AWAY_FROM_ZERO", "halfAwayFromZero"],
  ["ROUND_HALF_EVEN", "halfEven"],
]);

const FLOAT = "(x FLOAT64) -> FLOAT64";
const FRACTIONAL = overloads("(x #) -> #", FRACTIONAL_TYPES);
const TO_PLACES = overloads("(x #, places? INT64) -> #", FRACTIONAL_TYPES);
const WHOLE_DIVISION = overloads("(x #, y #) -> #", EXACT_TYPES);
const VECTORS = overloads("(vector1 ARRAY<#>, vector2 ARRAY<#>) -> FLOAT64", [
  "FLOAT64",
  "STRUCT<INT64, FLOAT64>",
  "STRUCT<STRING, FLOAT64>",
]);

const CEIL = scalar("Rounds up to a whole number.", FRACTIONAL);
const POW = scalar("Raises x to the power y.", overloads("(x #, y #) -> #", FRACTIONAL_TYPES));

function checkRoundingMode([, , mode]: readonly Expression[]): string | undefined {
  if (mode?.kind !== "literal" || typeof mode.value !== "string" || ROUNDING_MODES.has(mode.value)) return undefined;
  return `The rounding mode must be ${[...ROUNDING_MODES.keys()].join(" or ")}.`;
}

export const MATH_FUNCTIONS: FunctionTable = {
  ABS: scalar("Drops a number's sign.", overloads("(x #) -> #", NUMBER_TYPES)),
  SIGN: scalar("Gives -1, 0 or 1 for a negative, zero or positive number.", overloads("(x #) -> #", NUMBER_TYPES)),
  IS_INF: scalar("Tells whether a number is infinite.", "(x FLOAT64) -> BOOL"),
  IS_NAN: scalar("Tells whether a number is NaN.", "(x FLOAT64) -> BOOL"),
  IEEE_DIVIDE: scalar("Divides without ever failing, giving an infinity or NaN.", "(x FLOAT64, y FLOAT64) -> FLOAT64"),
  DIV: scalar("Divides and drops the fraction.", WHOLE_DIVISION),
  MOD: scalar("Gives the remainder of a division, with the sign of x.", WHOLE_DIVISION),
  RAND: { ...scalar("Gives a random number from 0 up to, but not including, 1.", "() -> FLOAT64"), varies: "random" },

  ROUND: {
    ...scalar(
      "Rounds to a number of decimal places, with halves going away from zero unless a mode says otherwise.",
      TO_PLACES,
      overloads("(x #, places INT64, rounding_mode STRING) -> #", DECIMAL_TYPES),
    ),
    check: checkRoundingMode,
  },
  TRUNC: scalar("Rounds toward zero, to a number of decimal places.", TO_PLACES),
  CEIL,
  CEILING: CEIL,
  FLOOR: scalar("Rounds down to a whole number.", FRACTIONAL),

  SQRT: scalar("Gives the square root.", FRACTIONAL),
  CBRT: scalar("Gives the cube root.", FRACTIONAL),
  POW,
  POWER: POW,
  EXP: scalar("Raises e to the power x.", FRACTIONAL),
  LN: scalar("Gives the natural logarithm.", FRACTIONAL),
  LOG: scalar("Gives the logarithm to a base, by default e.", overloads("(x #, base? #) -> #", FRACTIONAL_TYPES)),
  LOG10: scalar("Gives the logarithm to base 10.", FRACTIONAL),

  SIN: scalar("Gives the sine of an angle in radians.", FLOAT),
  COS: scalar("Gives the cosine of an angle in radians.", FLOAT),
  TAN: scalar("Gives the tangent of an angle in radians.", FLOAT),
  CSC: scalar("Gives the cosecant of an angle in radians.", FLOAT),
  SEC: scalar("Gives the secant of an angle in radians.", FLOAT),
  COT: scalar("Gives the cotangent of an angle in radians.", FLOAT),
  ASIN: scalar("Gives the inverse sine, in radians.", FLOAT),
  ACOS: scalar("Gives the inverse cosine, in radians.", FLOAT),
  ATAN: scalar("Gives the inverse tangent, in radians.", FLOAT),
  ATAN2: scalar(
    "Gives the inverse tangent of x / y, in the quadrant of their signs.",
    "(x FLOAT64, y FLOAT64) -> FLOAT64",
  ),
  SINH: scalar("Gives the hyperbolic sine.", FLOAT),
  COSH: scalar("Gives the hyperbolic cosine.", FLOAT),
  TANH: scalar("Gives the hyperbolic tangent.", FLOAT),
  CSCH: scalar("Gives the hyperbolic cosecant.", FLOAT),
  SECH: scalar("Gives the hyperbolic secant.", FLOAT),
  COTH: scalar("Gives the hyperbolic cotangent.", FLOAT),
  ASINH: scalar("Gives the inverse hyperbolic sine.", FLOAT),
  ACOSH: scalar("Gives the inverse hyperbolic cosine.", FLOAT),
  ATANH: scalar("Gives the inverse hyperbolic tangent.", FLOAT),

  GREATEST: requiring("ordering", "Gives the greatest argument, or NULL if any is NULL.", "(first T, ...rest T) -> T"),
  LEAST: requiring("ordering", "Gives the least argument, or NULL if any is NULL.", "(first T, ...rest T) -> T"),
  RANGE_BUCKET: requiring(
    "ordering",
    "Counts the sorted boundaries that a point has reached.",
    "(point T, boundaries ARRAY<T>) -> INT64",
  ),
  COSINE_DISTANCE: scalar("Gives 1 minus the cosine of the angle between two vectors.", VECTORS),
  EUCLIDEAN_DISTANCE: scalar("Gives the straight-line distance between two vectors.", VECTORS),
  PARSE_NUMERIC: scalar("Reads a NUMERIC, allowing commas, spaces and a trailing sign.", "(text STRING) -> NUMERIC"),
  PARSE_BIGNUMERIC: scalar(
    "Reads a BIGNUMERIC, allowing commas, spaces and a trailing sign.",
    "(text STRING) -> BIGNUMERIC",
  ),
};
