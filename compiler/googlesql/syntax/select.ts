import { parseExpression, parseExpressionAfter } from "./expressions.js";
import { parseFromClause } from "./from.js";
import { parseGroupBy } from "./grouping.js";
import { wordSet } from "./lexer.js";
import { isName, parseAlias, parseIdentifier, parseIdentifierList } from "./names.js";
import { parseOptions } from "./options.js";
import type { Parser } from "./parser.js";
import { atSetOperator } from "./set-operators.js";
import type { Assignment, Expression, Identifier, Select, SelectItem } from "./tree/index.js";
import { parseWindowClause } from "./windows.js";

const ENDS_CLAUSE = wordSet("FROM WHERE GROUP HAVING QUALIFY WINDOW ORDER LIMIT ) |>");

export function atClauseEnd(parser: Parser): boolean {
  return ENDS_CLAUSE.has(parser.token.key) || parser.atStatementEnd() || atSetOperator(parser);
}

function parseReplacement(parser: Parser): Assignment {
  const { start } = parser.token;
  const value = parseExpression(parser);
  parser.expect("AS");
  return { value, name: parseIdentifier(parser), range: parser.rangeFrom(start) };
}

function parseStar(parser: Parser, operand: Expression | undefined, start: number): SelectItem {
  const modifies = (word: string): boolean => parser.peek().key === "(" && parser.accept(word);
  const except = modifies("EXCEPT") ? parseIdentifierList(parser) : [];
  const replace = modifies("REPLACE") ? parser.bracketedList(parseReplacement) : [];
  return { kind: "star", operand, except, replace, range: parser.rangeFrom(start) };
}

export function parseSelectItem(parser: Parser): SelectItem {
  const { start } = parser.token;
  if (parser.accept("*")) return parseStar(parser, undefined, start);
  const value = parseExpression(parser);
  if (parser.at(".") && parser.acceptAll(".", "*")) return parseStar(parser, value, start);
  return { kind: "expression", value, alias: parseAlias(parser), range: parser.rangeFrom(start) };
}

/** After a mistake in one item, goes on with the next, so that the rest of the list and its FROM are still read. */
function parseListedItem(parser: Parser): SelectItem {
  const item = parseSelectItem(parser);
  while (!parser.at(",") && !atClauseEnd(parser)) {
    parser.expected('"," or the end of the select list');
    parser.skip();
  }
  return item;
}

export function parseSelectList(parser: Parser): SelectItem[] {
  return parser.list(parseListedItem, atClauseEnd);
}

function parsePrivacy(parser: Parser): Identifier | undefined {
  if (!parser.at("WITH") || !isName(parser.peek())) return undefined;
  parser.next();
  const privacy = parseIdentifier(parser);
  parseOptions(parser);
  return privacy;
}

/** From SELECT to the end of its list. */
export function parseSelectHead(parser: Parser): Pick<Select, "kind" | "privacy" | "distinct" | "as" | "items"> {
  parser.next();
  const privacy = parsePrivacy(parser);
  const distinct = parser.acceptOneOf("ALL", "DISTINCT") === "DISTINCT";
  const shape = parser.accept("AS") ? parser.expectOneOf("STRUCT", "VALUE") : undefined;
  const as = shape && (shape === "STRUCT" ? "struct" : "value");
  return { kind: "select", privacy, distinct, as, items: parseSelectList(parser) };
}

export function parseSelect(parser: Parser): Select {
  const { start } = parser.token;
  const { kind, privacy, distinct, as, items } = parseSelectHead(parser);
  // Spreading the head into this object would take a tenth of all the time spent parsing.
  return {
    kind,
    privacy,
    distinct,
    as,
    items,
    from: parser.accept("FROM") ? parseFromClause(parser) : undefined,
    where: parseExpressionAfter(parser, "WHERE"),
    groupBy: parseGroupBy(parser),
    having: parseExpressionAfter(parser, "HAVING"),
    qualify: parseExpressionAfter(parser, "QUALIFY"),
    windows: parseWindowClause(parser),
    range: parser.rangeFrom(start),
  };
}
