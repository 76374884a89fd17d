import { rescale } from "../../base/decimal.js";
import type { SqlType } from "../../base/types.js";
import { ValueError } from "../../base/values.js";
import { exactNumber, fractionParts, type ExactNumber } from "../functions/format/numbers.js";
import { typedByCall } from "../functions/routines.js";

/** A format such as `S$999,990.00`, taken apart. Elements are in upper case, but where their case shows. */
interface Model {
  /** Digits and commas, or hexadecimal digits. */
  readonly whole: string;
  /** Empty if there is none, or it is the invisible `V`. */
  readonly point: string;
  readonly places: number;
  /** The letter that starts an exponent, if there is one. */
  readonly exponent: string;
  readonly sign: string;
  readonly currency: string;
  readonly compact: boolean;
  readonly blanksZero: boolean;
}

/** The number's own characters, without sign or currency. Leading spaces go before those. */
interface Figure {
  readonly text: string;
  readonly sign: "negative" | "positive" | "none";
  readonly isBlank?: boolean;
}

const SHAPE = /^(S?)([09][09,G]*|(?<=S)[09,G]*|0*X[0X]*|)(?:([.DV])([09]*))?(EEEE)?(S|MI|PR)?$/i;
const MOST_HEX_DIGITS = 16;
const ROMAN_WIDTH = 15;
const GREATEST_ROMAN = 3999n;
// prettier-ignore
const ROMAN_NUMERALS = Object.entries({
  M: 1000, CM: 900, D: 500, CD: 400, C: 100, XC: 90, L: 50, XL: 40, X: 10, IX: 9, V: 5, IV: 4, I: 1,
});

const CURRENCIES: Readonly<Record<string, string>> = { $: "$", L: "$", l: "$", C: "USD", c: "usd" };

/** What stands before and after the number, by the sign element. */
const SIGNS: Readonly<Record<string, Readonly<Record<"negative" | "positive", readonly [string, string]>>>> = {
  "": { negative: ["-", ""], positive: [" ", ""] },
  "leading S": { negative: ["-", ""], positive: ["+", ""] },
  S: { negative: ["", "-"], positive: ["", "+"] },
  MI: { negative: ["", "-"], positive: ["", " "] },
  PR: { negative: ["<", ">"], positive: [" ", " "] },
};

function parseModel(format: string): Model {
  const currency = /[$CL]/i.exec(format)?.[0] ?? "";
  const match = SHAPE.exec(format.replace(currency, "").replace(/FM/i, "").replace(/B/i, ""));
  const [, leading = "", whole = "", point = "", fraction = "", exponent = "", trailing = ""] = match ?? [];
  const blanksZero = /B/i.test(format);
  const isBadHex = /X/i.test(whole) && (whole.length > MOST_HEX_DIGITS || point || exponent || currency || blanksZero);
  if (!/[09X]/i.test(whole + fraction) || isBadHex || (leading && trailing) || (exponent && /[,G]/i.test(whole))) {
    throw new ValueError(`"${format}" is not a format for numbers.`);
  }
  return {
    whole: exponent ? whole.slice(-1) : whole.replace(/G/gi, ","),
    point: /[.D]/i.test(point) ? "." : "",
    places: fraction.length,
    exponent: exponent.charAt(0),
    sign: leading ? "leading S" : trailing.toUpperCase(),
    currency: CURRENCIES[currency] ?? "",
    compact: /FM/i.test(format),
    blanksZero,
  };
}

const wholeUnits = ({ magnitude }: ExactNumber): bigint => rescale(magnitude, 0);
const signOf = (negative: boolean): Figure["sign"] => (negative ? "negative" : "positive");

/** Puts digits into their slots from the right; slots left over are blank up to the first `0`. */
function fillSlots(slots: string, digits: string): string {
  const remaining = [...digits];
  const firstZero = slots.includes("0") ? slots.indexOf("0") : slots.length;
  return [...slots].reduceRight((text, slot, index) => {
    if (remaining.length === 0 && index < firstZero) return ` ${text}`;
    return (slot === "," ? slot : (remaining.pop() ?? "0")) + text;
  }, "");
}

function overflowText({ whole, point, places, exponent }: Model): string {
  return whole.replace(/[^,]/g, "#") + point + "#".repeat(places) + (exponent ? "####" : "");
}

function hexFigure(number: ExactNumber, model: Model): Figure {
  const digits = wholeUnits(number).toString(16);
  const sign = signOf(number.negative);
  if (digits.length > model.whole.length) return { text: overflowText(model), sign };
  const isLowerCase = (index: number): boolean => /^0*x/.test(model.whole.slice(index));
  const cased = [...fillSlots(model.whole, digits)].map((digit, at) => (isLowerCase(at) ? digit : digit.toUpperCase()));
  return { text: cased.join(""), sign };
}

function decimalFigure(number: ExactNumber, model: Model): Figure {
  const [digits, exponent] = fractionParts(number, {
    letter: model.exponent || "f",
    precision: model.places,
    flags: "",
  });
  const [whole = "", allPlaces = ""] = digits.split(".");
  const sign = signOf(number.negative);
  if (whole !== "0" && whole.length > model.whole.replaceAll(",", "").length)
    return { text: overflowText(model), sign };
  const fraction = model.compact ? allPlaces.replace(/0+$/, "") : allPlaces;
  const hidesZero = whole === "0" && fraction !== "" && !exponent;
  const text = fillSlots(model.whole, hidesZero ? "" : whole) + model.point + fraction;
  return { text: text + exponent.replace("e", model.exponent), sign, isBlank: model.blanksZero && whole === "0" };
}

function nonFiniteFigure(value: number, model: Model): Figure {
  const word = Number.isNaN(value) ? "NAN" : "INF";
  const sign = Number.isNaN(value) ? "none" : signOf(value < 0);
  const overflow = overflowText(model);
  if (model.exponent) return { text: word.padStart(overflow.length), sign };
  if (model.whole.length < word.length || /X/i.test(model.whole)) return { text: overflow, sign };
  return { text: word.padStart(model.whole.length).padEnd(overflow.length), sign };
}

function figureOf(value: number | bigint, type: SqlType, model: Model): Figure {
  if (typeof value === "number" && !Number.isFinite(value)) return nonFiniteFigure(value, model);
  return (/X/i.test(model.whole) ? hexFigure : decimalFigure)(exactNumber(value, type), model);
}

function printFigure({ text, sign, isBlank }: Figure, model: Model): string {
  const marks = SIGNS[model.sign]?.[sign === "negative" ? sign : "positive"] ?? [];
  const [before = "", after = ""] = marks.map((mark) => (sign === "none" ? " ".repeat(mark.length) : mark));
  const figure = text.trimStart();
  const printed = " ".repeat(text.length - figure.length) + before + model.currency + figure + after;
  const shown = isBlank ? " ".repeat(printed.length) : printed;
  return model.compact ? shown.trim() : shown;
}

function printRoman(value: number | bigint, type: SqlType, format: string): string {
  const whole = Number(value) > 0 && Number.isFinite(Number(value)) ? wholeUnits(exactNumber(value, type)) : 0n;
  if (whole < 1n || whole > GREATEST_ROMAN) throw new ValueError(`RN takes a number from 1 to ${GREATEST_ROMAN}.`);
  let rest = Number(whole);
  let text = "";
  for (const [numeral, worth] of ROMAN_NUMERALS) {
    text += numeral.repeat(Math.floor(rest / worth));
    rest %= worth;
  }
  return (format.includes("r") ? text.toLowerCase() : text).padStart(/FM/i.test(format) ? 0 : ROMAN_WIDTH);
}

/** `CAST(number AS STRING FORMAT format)`. */
export const NUMBER_FORMAT = typedByCall("number_to_format", (type, _, value: number | bigint, format: string) => {
  if (/^(FMRN|RN|RNFM)$/i.test(format)) return printRoman(value, type, format);
  const model = parseModel(format);
  return printFigure(figureOf(value, type, model), model);
});
