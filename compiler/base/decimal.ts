import { BIGNUMERIC_SCALE, NUMERIC_SCALE, ValueError } from "./values.js";

export type DecimalKind = "NUMERIC" | "BIGNUMERIC";

/** Exactly `units / 10^scale`. */
export interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

export type Rounding = "halfAwayFromZero" | "halfEven" | "towardZero" | "down" | "up";

export const INT64_MIN = -(2n ** 63n);
export const INT64_MAX = 2n ** 63n - 1n;

/** Each type's scale, its 1, and its least and greatest value, all in its own units. */
export const DECIMALS = {
  NUMERIC: { scale: NUMERIC_SCALE, one: 10n ** 9n, min: 1n - 10n ** 38n, max: 10n ** 38n - 1n },
  BIGNUMERIC: { scale: BIGNUMERIC_SCALE, one: 10n ** 38n, min: -(2n ** 255n), max: 2n ** 255n - 1n },
} as const;

/** No decimal type has more digits than this. */
export const MOST_DIGITS = 77;

const DECIMAL_TEXT = /^[ \t-\r]*([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?[ \t-\r]*$/i;

const POWERS_OF_TEN = Array.from({ length: MOST_DIGITS + 1 }, (_, exponent) => 10n ** BigInt(exponent));

export const powerOfTen = (exponent: number): bigint => POWERS_OF_TEN[exponent] ?? 10n ** BigInt(exponent);

export const magnitudeOf = (value: bigint): bigint => (value < 0n ? -value : value);

export function divideRounding(dividend: bigint, divisor: bigint, rounding: Rounding = "halfAwayFromZero"): bigint {
  const quotient = dividend / divisor;
  const remainder = dividend % divisor;
  if (remainder === 0n || rounding === "towardZero") return quotient;
  const negative = dividend < 0n !== divisor < 0n;
  const awayFromZero = quotient + (negative ? -1n : 1n);
  if (rounding === "down") return negative ? awayFromZero : quotient;
  if (rounding === "up") return negative ? quotient : awayFromZero;
  const pastHalf = 2n * magnitudeOf(remainder) - magnitudeOf(divisor);
  if (pastHalf === 0n && rounding === "halfEven" && quotient % 2n === 0n) return quotient;
  return pastHalf >= 0n ? awayFromZero : quotient;
}

/** The value's units at another scale. */
export function rescale({ units, scale }: Decimal, toScale: number, rounding?: Rounding): bigint {
  if (toScale >= scale) return units * powerOfTen(toScale - scale);
  return divideRounding(units, powerOfTen(scale - toScale), rounding);
}

export function checkedDecimal(units: bigint, kind: DecimalKind): bigint {
  if (units < DECIMALS[kind].min || units > DECIMALS[kind].max) throw new ValueError(`${kind} overflow`);
  return units;
}

/** Reads decimal text as CAST does, rounding digits past the type's scale half away from zero. */
export function parseDecimal(text: string, kind: DecimalKind): bigint {
  const invalid = (): ValueError => new ValueError(`Invalid ${kind} value: ${text}`);
  const match = DECIMAL_TEXT.exec(text);
  if (!match) throw invalid();
  const [, sign = "", whole = "", fraction = "", exponent = "0"] = match;
  const digits = (whole + fraction).replace(/^0+/, "");
  const kept = digits.length - fraction.length + Number(exponent) + DECIMALS[kind].scale;
  if (digits === "" || kept < 0) return 0n;
  if (kept > MOST_DIGITS) throw invalid();
  const roundsUp = digits.charAt(kept) >= "5";
  const magnitude = BigInt(digits.slice(0, kept).padEnd(kept, "0")) + (roundsUp ? 1n : 0n);
  const units = sign === "-" ? -magnitude : magnitude;
  if (units < DECIMALS[kind].min || units > DECIMALS[kind].max) throw invalid();
  return units;
}

/** With every digit of the scale: `1.50`. */
export function fixedText({ units, scale }: Decimal): string {
  const digits = String(magnitudeOf(units)).padStart(scale + 1, "0");
  const point = digits.length - scale;
  return `${units < 0n ? "-" : ""}${digits.slice(0, point)}${scale > 0 ? "." : ""}${digits.slice(point)}`;
}

export function withoutTrailingZeros(text: string): string {
  if (!text.includes(".")) return text;
  let end = text.length;
  while (text[end - 1] === "0") end--;
  return text.slice(0, text[end - 1] === "." ? end - 1 : end);
}

/** As CAST prints it: no exponent and no trailing zeros. */
export function decimalToText(units: bigint, kind: DecimalKind): string {
  return withoutTrailingZeros(fixedText({ units, scale: DECIMALS[kind].scale }));
}

/** The exact value of a finite float. */
export function exactDecimal(value: number): Decimal {
  let doubled = value;
  let scale = 0;
  for (; !Number.isInteger(doubled); scale++) doubled *= 2;
  return { units: BigInt(doubled) * 5n ** BigInt(scale), scale };
}

export function floatToDecimal(value: number, kind: DecimalKind): bigint {
  if (!Number.isFinite(value)) throw new ValueError(`Illegal conversion of non-finite ${value} to ${kind}`);
  return checkedDecimal(rescale(exactDecimal(value), DECIMALS[kind].scale), kind);
}

/** The nearest float. */
export function decimalToFloat(units: bigint, kind: DecimalKind): number {
  return Number(`${units}e-${DECIMALS[kind].scale}`);
}
