import { parseCall, parseChainedCall } from "./calls.js";
import { parseExpression } from "./expressions.js";
import { parseBracketedOperand, parseCast, parseKeywordForm } from "./forms.js";
import { wordSet } from "./lexer.js";
import { parseNumber, parseQuotedLiteral, parseString } from "./literals.js";
import { isName, parseIdentifier, takeAsIdentifier } from "./names.js";
import { NESTING_LIMIT, TooDeep, type Parser } from "./parser.js";
import type { Expression, Identifier, Subscript } from "./tree/index.js";
import { parseType } from "./types.js";

const LITERAL_TYPES = wordSet("DATE TIME DATETIME TIMESTAMP NUMERIC DECIMAL BIGNUMERIC BIGDECIMAL JSON");
const RESERVED_FUNCTIONS = wordSet("IF GROUPING LEFT RIGHT COLLATE RANGE");

/** The dot of `t.*` belongs to the select list. */
const atField = (parser: Parser): boolean => parser.at(".") && parser.peek().key !== "*";

function parseTypedLiteral(parser: Parser): Expression {
  const { start } = parser.token;
  return { kind: "typedLiteral", type: parseType(parser), text: parseString(parser), range: parser.rangeFrom(start) };
}

function parseNameOrCall(parser: Parser): Expression {
  const { start } = parser.token;
  const parts: Identifier[] = [takeAsIdentifier(parser)];
  while (atField(parser)) {
    parser.next();
    parts.push(parseIdentifier(parser));
    // Each part is one more level to later stages.
    if (parts.length > NESTING_LIMIT) throw new TooDeep();
  }
  const range = parser.rangeFrom(start);
  return parser.at("(") ? parseCall(parser, { parts, range }) : { kind: "name", parts, range };
}

function parseSystemVariable(parser: Parser): Expression {
  const { start, text } = parser.next();
  let name = text.replaceAll("`", "");
  while (parser.accept(".")) name += `.${parseIdentifier(parser).name}`;
  return { kind: "systemVariable", name: name.toLowerCase(), range: parser.rangeFrom(start) };
}

function parseParameter(parser: Parser): Expression {
  const { start, text } = parser.next();
  const name = text === "?" ? `?${++parser.positionalParameters}` : text.slice(1).replaceAll("`", "");
  return { kind: "parameter", name, range: parser.rangeFrom(start) };
}

function parsePrimary(parser: Parser): Expression {
  const { kind, key } = parser.token;
  switch (kind) {
    case "word":
    case "quoted":
      if (LITERAL_TYPES.has(key) && parser.peek().kind === "string") return parseTypedLiteral(parser);
      return key === "SAFE_CAST" && parser.peek().key === "(" ? parseCast(parser) : parseNameOrCall(parser);
    case "integer":
    case "float":
      return parseNumber(parser);
    case "string":
    case "bytes":
      return parseQuotedLiteral(parser);
    case "parameter":
      return parseParameter(parser);
    case "systemVariable":
      return parseSystemVariable(parser);
    default:
      if (key === "(") return parseBracketedOperand(parser);
      if (key === "?") return parseParameter(parser);
      if (key === "RANGE" && parser.peek().key === "<") return parseTypedLiteral(parser);
      if (RESERVED_FUNCTIONS.has(key) && parser.peek().key === "(") return parseNameOrCall(parser);
      return parseKeywordForm(parser) ?? parser.expected("an expression");
  }
}

function parseIndex(parser: Parser): Pick<Subscript, "mode" | "index"> {
  const isCall = parser.peek().key === "(";
  const mode = isCall ? parser.acceptOneOf("OFFSET", "SAFE_OFFSET", "ORDINAL", "SAFE_ORDINAL") : undefined;
  return { mode, index: mode ? parser.bracketed(parseExpression) : parseExpression(parser) };
}

function parseAccess(parser: Parser, operand: Expression, start: number): Expression {
  if (!parser.accept(".")) {
    return { kind: "subscript", operand, ...parser.bracketed(parseIndex, "[", "]"), range: parser.rangeFrom(start) };
  }
  if (parser.at("(") || (isName(parser.token) && parser.peek().key === "(")) {
    return parseChainedCall(parser, operand, start);
  }
  return { kind: "field", operand, field: parseIdentifier(parser), range: parser.rangeFrom(start) };
}

/** Reads the subscripts, fields and chained calls that follow `operand`, which began at `start`. */
export function parseAccesses(parser: Parser, operand: Expression, start: number): Expression {
  if (!parser.at("[") && !atField(parser)) return operand;
  return parser.nested(() => parseAccesses(parser, parseAccess(parser, operand, start), start));
}

/** An expression with no operator outside its brackets. */
export function parseOperand(parser: Parser): Expression {
  const { start } = parser.token;
  return parseAccesses(parser, parsePrimary(parser), start);
}
