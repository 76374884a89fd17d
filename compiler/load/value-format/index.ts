// A value format is one way in which a file may write a type, such as numbers with a decimal comma, or dates with the
// day first. `readInFormat` defines what text means in a format. survey.ts finds the formats that fit a whole column,
// and convert.ts writes DuckDB SQL for one, which must give exactly what `readInFormat` would.

import { unlessThrown } from "../../base/diagnostic.js";
import { formatType, type SqlType } from "../../base/types.js";
import { parseValue } from "../../base/value-text.js";
import { ValueError, type Value } from "../../base/values.js";
import { isNumber } from "../../googlesql/analysis/type-rules.js";
import type { LoadOptions } from "../reader.js";
import { isShortDate, normalizeDate, normalizeSerial, normalizeTime, UTC, type DateOrder } from "./dates.js";
import {
  looksLikeCode,
  normalizeNumber,
  wholeNumber,
  withoutAmountSigns,
  withoutCurrency,
  type DecimalMark,
} from "./numbers.js";

/** One way in which a file may write the values of a type. */
export interface ValueFormat {
  readonly type: SqlType;
  /** "plain" takes only what cannot mean two things: GoogleSQL's own forms, and a few more. */
  readonly form: "plain" | DecimalMark | DateOrder | "serial";
  /** The one sign that may stand beside a number. */
  readonly currency?: string;
  /** Nobody asked for the type, so it takes only text that is plainly of it. */
  readonly isInferred?: boolean;
  /** Though inferred, it takes amounts such as `+12.50` and short dates such as `22.02.25`. */
  readonly isLenient?: boolean;
}

const DATE_KINDS = ["DATE", "DATETIME", "TIMESTAMP"];

export const isDate = (type: SqlType): boolean => DATE_KINDS.includes(type.kind);

/** Every format of the type that the options allow, the most usual first. */
export function formatsOf(type: SqlType, { decimalSeparator, dateOrder }: LoadOptions): ValueFormat[] {
  const inForms = (...forms: ValueFormat["form"][]): ValueFormat[] => forms.map((form) => ({ type, form }));
  if (isNumber(type)) return decimalSeparator ? inForms(decimalSeparator) : inForms(".", ",");
  if (!isDate(type)) return inForms("plain");
  return dateOrder ? inForms("plain", dateOrder, "serial") : inForms("plain", "DMY", "MDY", "YMD", "serial");
}

/** A short year comes first only on request, or one mistyped `31/02/24` would turn a whole column round. */
export const isOnlyARival = ({ form }: ValueFormat, { dateOrder }: LoadOptions): boolean =>
  form === "YMD" && !dateOrder;

const BOOLEANS: ReadonlyMap<string, boolean> = new Map([
  ...["true", "t", "yes", "y", "1"].map((word) => [word, true] as const),
  ...["false", "f", "no", "n", "0"].map((word) => [word, false] as const),
]);

const BASE64 = /^[\w+/-]*={0,2}$/;
const NOT_FINITE = /^[+-]?(nan|inf|infinity)$/i;

/** The value that `text` stands for, or undefined if it is none in this format. Blank text is NULL. */
export function readInFormat(text: string, format: ValueFormat): Value | undefined {
  const { type } = format;
  if (type.kind === "STRING") return text;
  const trimmed = text.trim();
  if (trimmed === "") return null;
  if (format.isInferred && !isPlainly(trimmed, format)) return undefined;
  if (type.kind === "BOOL") return BOOLEANS.get(trimmed.toLowerCase());
  if (type.kind === "BYTES") return BASE64.test(trimmed) ? Buffer.from(trimmed, "base64") : undefined;
  const normalized = normalize(trimmed, format);
  return normalized === undefined ? undefined : unlessThrown(ValueError, () => parseValue(normalized, type));
}

function isPlainly(text: string, { type, form, isLenient }: ValueFormat): boolean {
  if (type.kind === "BOOL") return /^(true|false)$/i.test(text);
  if (isNumber(type) && looksLikeCode(isLenient ? withoutAmountSigns(text) : text)) return false;
  if (type.kind === "INT64") return !text.includes(form === "," ? "," : ".") && !/e/i.test(text);
  return !isDate(type) || (form !== "serial" && !/^\d+$/.test(text) && (isLenient === true || !isShortDate(text)));
}

function normalize(text: string, format: ValueFormat): string | undefined {
  const { type } = format;
  if (type.kind === "TIME") return normalizeTime(text);
  if (isDate(type)) return normalizeMoment(text, format);
  if (!isNumber(type) || (type.kind === "FLOAT64" && NOT_FINITE.test(text))) return text;
  const numeral = numeralOf(text, format);
  return numeral !== undefined && type.kind === "INT64" ? wholeNumber(numeral) : numeral;
}

/** The number that text writes in a format, even if it is not of the format's type: `2.5` for an INT64. */
export function numeralOf(text: string, { form, currency }: ValueFormat): string | undefined {
  if (form === "plain" && text.includes(",")) return undefined;
  return normalizeNumber(withoutCurrency(text, currency), form === "," ? "," : ".");
}

function normalizeMoment(text: string, { type, form, isInferred }: ValueFormat): string | undefined {
  const order = form === "DMY" || form === "MDY" || form === "YMD" ? form : "plain";
  const { date, time, zone = "" } = (form === "serial" ? normalizeSerial(text) : normalizeDate(text, order)) ?? {};
  if (date === undefined || time === undefined) return date;
  if (type.kind === "TIMESTAMP") return `${date} ${time}${zone}`;
  // R, Spark and others mark a time that has no zone as UTC.
  if (zone && (isInferred || zone !== UTC)) return undefined;
  if (type.kind === "DATETIME") return `${date} ${time}`;
  // Spreadsheets give a date the time of midnight.
  return isInferred || /[1-9]/.test(time) ? undefined : date;
}

/** Tells formats apart, in characters that may stand in a function's name. */
export function formatName({ type, form, currency, isInferred, isLenient }: ValueFormat): string {
  const formName = form === "." ? "point" : form === "," ? "comma" : form;
  const parts = [
    formatType(type),
    formName,
    currency?.codePointAt(0),
    isInferred && "inferred",
    isLenient && "lenient",
  ];
  return parts.filter(Boolean).join("_").replace(/\W+/g, "_").toLowerCase();
}
