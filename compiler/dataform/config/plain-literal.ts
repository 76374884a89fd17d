import { quoteString } from "../../base/quote.js";
import { refuse, type Shape } from "../../base/validate.js";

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
