export type DecimalMark = "." | ",";

const pattern = (mark: string, groupMarks: string): RegExp =>
  new RegExp(
    String.raw`^(?<sign>[+\u2212-]?)(?<whole>\d*|[1-9]\d{0,2}(?<group>[${groupMarks}'\u2019 \u00a0\u202f])\d{3}(?:\k<group>\d{3})*)` +
      String.raw`(?:[${mark}](?<fraction>\d*))?(?<exponent>[eE][+-]?\d+)?$`,
  );

const PATTERNS: Readonly<Record<DecimalMark, RegExp>> = { ".": pattern(".", ","), ",": pattern(",", ".") };

const PLAIN = /^-?\d+$/;

/** Accountants write a negative number in brackets, and some systems put its sign last. */
const OTHER_NEGATIVES = /^\((\d.*)\)$|^(\d.*)-$/;

/** A number as GoogleSQL writes it, if `text` is one with this decimal mark. Its thousands may be set apart. */
export function normalizeNumber(text: string, mark: DecimalMark): string | undefined {
  if (PLAIN.test(text)) return text;
  const parts = PATTERNS[mark].exec(text.replace(OTHER_NEGATIVES, "-$1$2"))?.groups;
  if (!parts) return undefined;
  const { sign = "", whole = "", fraction = "", exponent = "" } = parts;
  if (whole === "" && fraction === "") return undefined;
  const minus = sign === "" || sign === "+" ? "" : "-";
  return `${minus}${whole.replace(/\D/g, "") || "0"}${fraction && `.${fraction}`}${exponent}`;
}

const CURRENCY = /^(?<before>[-+(\u2212]?)\s*(?<first>\p{Sc})\s*|\s?(?<last>\p{Sc})(?<after>\)?)$/u;

/** The currency sign before or after a number. */
export function currencyOf(text: string): string | undefined {
  const { first, last } = CURRENCY.exec(text)?.groups ?? {};
  return first ?? last;
}

export const withoutCurrency = (text: string, currency: string | undefined): string =>
  currency && currencyOf(text) === currency ? text.replace(CURRENCY, "$<before>$<after>") : text;

const MOST_INT64_DIGITS = 19;

/** The digits of a number that `normalizeNumber` gave, if it is whole: `17850.0` and `1.5e3` are, `2.5` is not. */
export function wholeNumber(numeral: string): string | undefined {
  if (PLAIN.test(numeral)) return numeral;
  const [, sign, whole = "", fraction = "", exponent = "0"] = /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(numeral) ?? [];
  const point = whole.length + Number(exponent);
  if (sign === undefined || point < 0 || Number(exponent) > MOST_INT64_DIGITS) return undefined;
  const digits = (whole + fraction).padEnd(point, "0");
  return /[1-9]/.test(digits.slice(point)) ? undefined : `${sign}0${digits.slice(0, point)}`;
}

/** Sixteen digits hold a time in microseconds; what is longer is an id. */
export const MOST_DIGITS = 16;
const LONG_ID = new RegExp(`\\d{${MOST_DIGITS + 1}}`);

/** Whether a number is written as in accounts: with a currency, a plus, brackets, a last minus or spaces in it. */
export const hasAmountSigns = (text: string): boolean => /^[+(]|-$|\d \d|\p{Sc}/u.test(text);

/** Whether a number shows that its column holds amounts, and not phone numbers: it has a currency, a minus or cents. */
export const showsAmounts = (text: string): boolean => /\p{Sc}|^[-\u2212]|\d[.,]\d\d?[)-]?$/u.test(text);

/** The digits and marks of an amount. */
export const withoutAmountSigns = (text: string): string => text.replace(/^[+(]|[-)]$|[\s\p{Sc}]/gu, "");

/** Whether a number that nobody declared is more likely a code: `007`, `+4412`, `22E3`, `(12)` or a long id. */
export function looksLikeCode(text: string): boolean {
  const [whole = ""] = text.split(/[.,]/);
  return /^[+(]|^-?0\d|^\d+e\d+$|-$|\d \d/i.test(text) || LONG_ID.test(whole);
}
