import { exactDecimal, withoutTrailingZeros } from "../decimal.js";
import { generalParts, toScientific } from "../float-text.js";

const SHOWN_DIGITS = 15;
const COORDINATE = /-?\d[\d.]*(?:e[+-]\d+)?/g;

/** A coordinate as BigQuery prints it, which is C's `%.15g`. */
export function coordinateText(degrees: number): string {
  const short = String(degrees);
  if (short.length <= SHOWN_DIGITS && Math.abs(degrees) >= 1e-4) return short;
  const [digits, exponent] = generalParts(toScientific(exactDecimal(degrees), SHOWN_DIGITS, "halfEven"));
  return withoutTrailingZeros(digits) + exponent;
}

/** What ST_ASTEXT gives for a GEOGRAPHY value. This needs no geometry, so showing a table does not load S2. */
export function geographyToText(value: string): string {
  return value.replace(COORDINATE, (coordinate) => coordinateText(Number(coordinate)));
}
