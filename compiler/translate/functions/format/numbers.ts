import {
  DECIMALS,
  exactDecimal,
  fixedText,
  magnitudeOf,
  rescale,
  withoutTrailingZeros,
  type Decimal,
  type Rounding,
} from "../../../base/decimal.js";
import { exponentText, generalParts, toScientific } from "../../../base/float-text.js";
import type { SqlType } from "../../../base/types.js";
import { ValueError } from "../../../base/values.js";

/** A specifier whose sizes are known. */
export interface Layout {
  readonly flags: string;
  readonly width: number;
  readonly precision?: number;
  readonly letter: string;
}

/** A finite number of any type, ready to be printed. */
export interface ExactNumber {
  readonly negative: boolean;
  readonly magnitude: Decimal;
  readonly rounding: Rounding;
}

const DEFAULT_PRECISION = 6;
/** No float has more decimal places. */
const MOST_PRECISION = 1074;

const DECIMAL_BASE = { radix: 10, prefix: "", groupSize: 3, separator: "," };
const OCTAL_BASE = { radix: 8, prefix: "0", groupSize: 4, separator: "," };
const HEX_BASE = { radix: 16, prefix: "0x", groupSize: 4, separator: ":" };

export function exactNumber(value: number | bigint, { kind }: SqlType): ExactNumber {
  const negative = value < 0;
  if (typeof value === "number") return { negative, magnitude: exactDecimal(Math.abs(value)), rounding: "halfEven" };
  const scale = kind === "NUMERIC" || kind === "BIGNUMERIC" ? DECIMALS[kind].scale : 0;
  return { negative, magnitude: { units: magnitudeOf(value), scale }, rounding: "halfAwayFromZero" };
}

export function printInteger(value: bigint, layout: Layout): string {
  const { flags, precision, letter } = layout;
  const base = letter === "o" ? OCTAL_BASE : /x/i.test(letter) ? HEX_BASE : DECIMAL_BASE;
  if (value < 0n && base !== DECIMAL_BASE) throw new ValueError(`FORMAT's %${letter} cannot print ${value}.`);
  const significant = value === 0n ? "" : magnitudeOf(value).toString(base.radix);
  const digits = significant.padStart(precision ?? 1, "0");
  const isMarked = flags.includes("#") && (base === OCTAL_BASE ? !digits.startsWith("0") : value !== 0n);
  const lead = base === DECIMAL_BASE ? signOf(value < 0n, flags) : isMarked ? base.prefix : "";
  const body = flags.includes("'") ? grouped(digits, base) : digits;
  return finish(lead, body, precision === undefined ? layout : withoutZeroFill(layout));
}

export function printFraction(value: number | bigint, type: SqlType, layout: Layout): string {
  const sign = signOf(value < 0 || Object.is(value, -0), layout.flags);
  if (typeof value === "number" && !Number.isFinite(value)) {
    return finish(sign, Number.isNaN(value) ? "nan" : "inf", withoutZeroFill(layout));
  }
  const isHuge = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && /f/i.test(layout.letter);
  const [digits, exponent] = fractionParts(exactNumber(isHuge ? zeroFilled(value) : value, type), layout);
  const [whole = "", fraction = ""] = digits.split(".");
  const point = fraction || layout.flags.includes("#") ? "." : "";
  const body = (layout.flags.includes("'") ? grouped(whole, DECIMAL_BASE) : whole) + point + fraction + exponent;
  return finish(sign, body, layout);
}

/** BigQuery's `%f` prints the digits that tell a huge float from its neighbours, and then zeros. */
function zeroFilled(value: number): bigint {
  const [mantissa = "", exponent] = Math.abs(value).toExponential().split("e");
  return BigInt(mantissa.replace(".", "").padEnd(Number(exponent) + 1, "0"));
}

/** The digits and the exponent, if any, that `%f`, `%e` or `%g` prints. */
export function fractionParts(
  { magnitude, rounding }: ExactNumber,
  { letter, precision = DEFAULT_PRECISION, flags }: Omit<Layout, "width">,
): [digits: string, exponent: string] {
  if (/g/i.test(letter)) {
    const significantDigits = Math.min(Math.max(precision, 1), MOST_PRECISION);
    const [digits, exponent] = generalParts(toScientific(magnitude, significantDigits, rounding));
    return [flags.includes("#") ? digits : withoutTrailingZeros(digits), exponent];
  }
  if (precision > MOST_PRECISION) throw new ValueError(`A precision cannot be over ${MOST_PRECISION}.`);
  if (/f/i.test(letter)) return [fixedText({ units: rescale(magnitude, precision, rounding), scale: precision }), ""];
  const { mantissa, exponent } = toScientific(magnitude, precision + 1, rounding);
  return [fixedText(mantissa), exponentText(exponent)];
}

function signOf(negative: boolean, flags: string): string {
  if (negative) return "-";
  return ["+", " "].find((flag) => flags.includes(flag)) ?? "";
}

function grouped(digits: string, { groupSize, separator }: typeof DECIMAL_BASE): string {
  const groups: string[] = [];
  for (let end = digits.length; end > 0; end -= groupSize) groups.push(digits.slice(Math.max(0, end - groupSize), end));
  return groups.reverse().join(separator);
}

function withoutZeroFill(layout: Layout): Layout {
  return { ...layout, flags: layout.flags.replaceAll("0", "") };
}

/** Fills the width, with any zeros going after the sign, and follows the letter's case. */
function finish(lead: string, body: string, { flags, width, letter }: Layout): string {
  const fillsWithZeros = flags.includes("0") && !flags.includes("-");
  const number = lead + (fillsWithZeros ? body.padStart(width - lead.length, "0") : body);
  const text = flags.includes("-") ? number.padEnd(width) : number.padStart(width);
  return /[A-Z]/.test(letter) ? text.toUpperCase() : text;
}
