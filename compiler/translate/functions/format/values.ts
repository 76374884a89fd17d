import type { SqlType } from "../../../base/types.js";
import { valueToText } from "../../../base/value-text.js";
import type { Value } from "../../../base/values.js";

type Printer = (value: Value, type: SqlType) => string;

const NAMED_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** What `%t` prints. */
export function readableText(value: Value, type: SqlType): string {
  if (value === null) return "NULL";
  switch (type.kind) {
    case "ARRAY":
      return `[${printItems(value, type, readableText)}]`;
    case "STRUCT":
      return `(${printItems(value, type, readableText)})`;
    case "BYTES":
      return escapeBytes(latin1(value), /['"`]/);
    case "FLOAT64":
      return Object.is(value, -0) ? "-0.0" : valueToText(value, type).replace(/^-?\d+$/, "$&.0");
    default:
      return valueToText(value, type);
  }
}

/** What `%T` prints: SQL that gives the value back. */
export function literalText(value: Value, type: SqlType): string {
  if (value === null) return "NULL";
  switch (type.kind) {
    case "ARRAY":
      return `[${printItems(value, type, literalText)}]`;
    case "STRUCT":
      return `${type.fields.length < 2 ? "STRUCT" : ""}(${printItems(value, type, literalText)})`;
    case "BOOL":
    case "INT64":
      return readableText(value, type);
    case "FLOAT64":
      return Number.isFinite(value) ? readableText(value, type) : `CAST("${valueToText(value, type)}" AS FLOAT64)`;
    case "STRING":
      return stringLiteral(value as string);
    case "BYTES":
      return bytesLiteral(latin1(value));
    case "GEOGRAPHY":
      return `ST_GeogFromText(${stringLiteral(valueToText(value, type))})`;
    case "INTERVAL":
      return `INTERVAL "${valueToText(value, type)}" YEAR TO SECOND`;
    case "RANGE":
      return `RANGE<${type.element.kind}> "${valueToText(value, type).replaceAll("NULL", "UNBOUNDED")}"`;
    default:
      return `${type.kind} ${stringLiteral(valueToText(value, type))}`;
  }
}

function printItems(value: Value, type: SqlType, print: Printer): string {
  const items = value as readonly Value[];
  if (type.kind === "STRUCT")
    return type.fields.map((field, index) => print(items[index] ?? null, field.type)).join(", ");
  return items.map((item) => print(item, type.kind === "ARRAY" ? type.element : type)).join(", ");
}

const latin1 = (bytes: Value): string => Buffer.from(bytes as Uint8Array).toString("latin1");
const hexEscape = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;

/** Double quotes, unless single ones spare an escape. */
const quoteFor = (text: string): string => (text.includes('"') && !text.includes("'") ? "'" : '"');

function stringLiteral(text: string): string {
  const quote = quoteFor(text);
  const escaped = text.replace(/[\\'"]|[^ -~\x80-\uffff]/g, (character) => {
    if (character === quote || character === "\\") return `\\${character}`;
    return /['"]/.test(character) ? character : (NAMED_ESCAPES[character] ?? hexEscape(character));
  });
  return quote + escaped + quote;
}

function bytesLiteral(text: string): string {
  const quote = quoteFor(text);
  return `b${quote}${escapeBytes(text, new RegExp(quote))}${quote}`;
}

function escapeBytes(text: string, quotes: RegExp): string {
  return text.replace(/[\\'"`]|[^ -~]/g, (character) => {
    if (character === "\\" || quotes.test(character)) return `\\${character}`;
    return /['"`]/.test(character) ? character : hexEscape(character);
  });
}
