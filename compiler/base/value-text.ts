import { decimalToText, INT64_MAX, INT64_MIN, parseDecimal } from "./decimal.js";
import { floatToText, parseFloatText } from "./float-text.js";
import { geographyToText } from "./geography/digits.js";
import { normaliseJson } from "./json.js";
import { formatInterval, parseInterval } from "./temporal/interval-text.js";
import { formatRange, parseRange } from "./temporal/range.js";
import {
  formatDate,
  formatDatetime,
  formatTime,
  formatTimestamp,
  parseDate,
  parseDatetime,
  parseTime,
  parseTimestamp,
} from "./temporal/text.js";
import { formatType, type SqlType } from "./types.js";
import { ValueError, type Interval, type Value } from "./values.js";

const INTEGER_TEXT = /^[ \t-\r]*([+-]?)(\d+|0x[\da-f]+)[ \t-\r]*$/i;
const STRICT_UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** What a cast from STRING gives, or a typed literal. Throws `ValueError` for text that is no such value. */
export function parseValue(text: string, type: SqlType): Value {
  switch (type.kind) {
    case "STRING":
      return text;
    case "BOOL":
      return parseBool(text);
    case "INT64":
      return parseInteger(text);
    case "FLOAT64":
      return parseFloatText(text);
    case "NUMERIC":
    case "BIGNUMERIC":
      return parseDecimal(text, type.kind);
    case "BYTES":
      return new TextEncoder().encode(text);
    case "DATE":
      return parseDate(text);
    case "TIME":
      return parseTime(text);
    case "DATETIME":
      return parseDatetime(text);
    case "TIMESTAMP":
      return parseTimestamp(text);
    case "INTERVAL":
      return parseInterval(text);
    case "RANGE":
      return parseRange(text, type.element);
    case "JSON":
      return normaliseJson(text);
    case "GEOGRAPHY":
      return parseGeography(text);
    default:
      throw new ValueError(`Text cannot be read as ${formatType(type)}`);
  }
}

/** What a cast to STRING gives, for a value that is not NULL. */
export function valueToText(value: Value, type: SqlType): string {
  switch (type.kind) {
    case "STRING":
    case "JSON":
    case "BOOL":
    case "INT64":
      return String(value);
    case "FLOAT64":
      return floatToText(value as number);
    case "NUMERIC":
    case "BIGNUMERIC":
      return decimalToText(value as bigint, type.kind);
    case "BYTES":
      return decodeUtf8(value as Uint8Array);
    case "DATE":
      return formatDate(value as number);
    case "TIME":
      return formatTime(value as bigint);
    case "DATETIME":
      return formatDatetime(value as bigint);
    case "TIMESTAMP":
      return formatTimestamp(value as bigint);
    case "INTERVAL":
      return formatInterval(value as Interval);
    case "RANGE":
      return formatRange(value as readonly Value[], type.element);
    case "GEOGRAPHY":
      return geographyToText(value as string);
    default:
      throw new ValueError(`${formatType(type)} cannot be cast to STRING`);
  }
}

/** As a load reads it: WKT, GeoJSON, or WKB in hexadecimal. A polygon lies to the left of its rings. */
function parseGeography(text: string): string {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Few projects need S2, and this can't await an import.
  const { fromAnyFormat, toValue } = require("./geography/value.js") as typeof import("./geography/value.js");
  return toValue(fromAnyFormat(text, { oriented: true }));
}

function parseBool(text: string): boolean {
  const word = text.toLowerCase();
  if (word !== "true" && word !== "false") throw new ValueError(`Bad bool value: ${text}`);
  return word === "true";
}

function parseInteger(text: string): bigint {
  const [, sign, digits] = INTEGER_TEXT.exec(text) ?? [];
  const value = digits === undefined ? undefined : BigInt(digits) * (sign === "-" ? -1n : 1n);
  if (value === undefined || value < INT64_MIN || value > INT64_MAX) throw new ValueError(`Bad int64 value: ${text}`);
  return value;
}

function decodeUtf8(bytes: Uint8Array): string {
  try {
    return STRICT_UTF8.decode(bytes);
  } catch {
    throw new ValueError("Invalid cast of bytes to UTF8 string");
  }
}
