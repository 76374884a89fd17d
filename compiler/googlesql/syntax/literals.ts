import { unquote } from "./escapes.js";
import type { Parser } from "./parser.js";
import type { Literal } from "./tree/index.js";

/** Adjacent strings, or adjacent bytes, are one literal. */
function readPieces(parser: Parser): string {
  const { kind } = parser.token;
  let value = unquote(parser, parser.next());
  while (parser.token.kind === "string" || parser.token.kind === "bytes") {
    const range = parser.token;
    if (range.kind !== kind) parser.report({ message: "A string and bytes cannot be joined in one literal.", range });
    if (parser.touchesPrevious()) {
      const hint = "Write a quote inside a string as \\', or put a space between the two strings.";
      parser.report({ message: "Two strings touch each other here.", hint, range });
    }
    value += unquote(parser, parser.next());
  }
  return value;
}

/** The value of the string literal that must come next. */
export function parseString(parser: Parser): string {
  if (parser.token.kind === "string") return readPieces(parser);
  parser.expected("a string");
  return "";
}

export function parseQuotedLiteral(parser: Parser): Literal {
  const { kind, start } = parser.token;
  const text = readPieces(parser);
  const range = parser.rangeFrom(start);
  if (kind === "string") return { kind: "literal", type: "STRING", value: text, range };
  return { kind: "literal", type: "BYTES", value: Uint8Array.from(text, (byte) => byte.charCodeAt(0)), range };
}

/** A number, with the minus sign before it if there is one. */
export function parseNumber(parser: Parser): Literal {
  const { start } = parser.token;
  const negative = parser.accept("-");
  const { kind, text } = parser.next();
  const range = parser.rangeFrom(start);
  if (parser.touchesPrevious() && /^\w/.test(parser.token.text)) {
    const hint = "Put a space between them, or backticks around a name that starts with a digit.";
    parser.report({ message: "A number runs into a word here.", hint, range });
  }
  if (kind === "integer")
    return { kind: "literal", type: "INT64", value: negative ? -BigInt(text) : BigInt(text), range };
  const signed = negative ? `-${text}` : text;
  return { kind: "literal", type: "FLOAT64", value: Number(signed), text: signed, range };
}
