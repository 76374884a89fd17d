import { parseExpression } from "./expressions.js";
import { parseString } from "./literals.js";
import { isName, parseIdentifier, takeAsIdentifier } from "./names.js";
import { parseOptions } from "./options.js";
import type { Parser } from "./parser.js";
import type { FieldNode, TypeNode } from "./tree/index.js";

type FieldDetails = Pick<FieldNode, "notNull" | "options" | "default">;

/** In a table's schema a struct's fields may carry NOT NULL, a default and options. */
type TypeContext = "value" | "schema";

export function inAngles<T>(parser: Parser, inside: () => T): T {
  parser.expect("<");
  const result = inside();
  if (parser.at(">>") || parser.at(">=")) parser.splitSymbol();
  else parser.expect(">");
  return result;
}

function parseTypeParameter(parser: Parser): number {
  if (parser.token.kind === "integer") return Number(parser.next().text);
  parser.expected("a whole number");
  return 0;
}

/** What may follow a column's type, in any order. `parseKey` reads a key, if one comes next. */
export function parseFieldDetails(parser: Parser, parseKey?: (parser: Parser) => boolean): FieldDetails {
  let details: FieldDetails = {};
  for (;;) {
    if (parser.acceptPhrase("NOT", "NULL")) details = { ...details, notNull: true };
    else if (parser.accept("DEFAULT")) details = { ...details, default: parseExpression(parser) };
    else if (parser.at("OPTIONS")) details = { ...details, options: parseOptions(parser) };
    else if (!parseKey?.(parser)) return details;
  }
}

export function parseField(parser: Parser, context: TypeContext = "value"): FieldNode {
  const { start } = parser.token;
  const following = parser.peek();
  const startsType = isName(following) || ["ARRAY", "STRUCT", "RANGE", "INTERVAL"].includes(following.key);
  const name = startsType ? parseIdentifier(parser) : undefined;
  const type = parseType(parser, context);
  const details = context === "schema" ? parseFieldDetails(parser) : {};
  return { name, type, ...details, range: parser.rangeFrom(start) };
}

function parseStructFields(parser: Parser, context: TypeContext): FieldNode[] {
  if (parser.accept("<>")) return [];
  return inAngles(parser, () =>
    parser.token.key.startsWith(">") ? [] : parser.list(() => parseField(parser, context)),
  );
}

function parseElementType(parser: Parser, context: TypeContext): TypeNode {
  const element = parseType(parser, context);
  if (context === "schema") parseFieldDetails(parser);
  return element;
}

function parseNamedType(parser: Parser): TypeNode {
  const { start } = parser.token;
  if (!isName(parser.token) && !parser.at("INTERVAL")) {
    return { kind: "named", name: "", parameters: [], range: parser.expected("a type").range };
  }
  const name = takeAsIdentifier(parser).name.toUpperCase();
  const parameters = parser.at("(") ? parser.bracketedList(parseTypeParameter) : [];
  const collation = parser.accept("COLLATE") ? parseString(parser) : undefined;
  return { kind: "named", name, parameters, collation, range: parser.rangeFrom(start) };
}

export function parseType(parser: Parser, context: TypeContext = "value"): TypeNode {
  return parser.nested(() => {
    const { start } = parser.token;
    const container = parser.acceptOneOf("ARRAY", "RANGE", "STRUCT");
    if (!container) return parseNamedType(parser);
    if (container === "STRUCT") {
      return { kind: "struct", fields: parseStructFields(parser, context), range: parser.rangeFrom(start) };
    }
    const element = inAngles(parser, () => parseElementType(parser, context));
    return { kind: container === "ARRAY" ? "array" : "range", element, range: parser.rangeFrom(start) };
  });
}
