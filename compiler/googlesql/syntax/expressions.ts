import { wordSet } from "./lexer.js";
import { parseNumber } from "./literals.js";
import { parseOperand } from "./operands.js";
import type { Parser } from "./parser.js";
import { atBracketedQuery, parseBracketedQuery } from "./queries.js";
import type { Candidates, ChainLink, ChainOperator, ComparisonOperator, Expression } from "./tree/index.js";

/** From the loosest binding to the tightest. */
const LEVEL = { or: 1, and: 2, comparison: 3, bitOr: 4, bitXor: 5, bitAnd: 6, shift: 7, sum: 8, product: 9 } as const;

const CHAIN_LEVELS: Readonly<Record<ChainOperator, number>> = {
  "|": LEVEL.bitOr,
  "^": LEVEL.bitXor,
  "&": LEVEL.bitAnd,
  "<<": LEVEL.shift,
  ">>": LEVEL.shift,
  "+": LEVEL.sum,
  "-": LEVEL.sum,
  "*": LEVEL.product,
  "/": LEVEL.product,
  "||": LEVEL.product,
};

const LEVELS: ReadonlyMap<string, number> = new Map(Object.entries({ ...CHAIN_LEVELS, OR: LEVEL.or, AND: LEVEL.and }));

/** The level of the operator that comes next; 0 if none does. */
function levelAt(parser: Parser): number {
  return LEVELS.get(parser.token.key) ?? (atPredicate(parser) ? LEVEL.comparison : 0);
}

function parseUnary(parser: Parser): Expression {
  const { key, start } = parser.token;
  if (key !== "-" && key !== "+" && key !== "~" && key !== "NOT") return parseOperand(parser);
  const { kind } = parser.peek();
  if (key === "-" && (kind === "integer" || kind === "float")) return parseNumber(parser);
  parser.next();
  const operand = parser.nested(() => (key === "NOT" ? parseFrom(parser, LEVEL.comparison) : parseUnary(parser)));
  return { kind: "unary", operator: key, operand, range: parser.rangeFrom(start) };
}

function parseLogical(parser: Parser, first: Expression, start: number): Expression {
  const operator = parser.at("AND") ? "AND" : "OR";
  const level = levelAt(parser);
  const operands = [first];
  while (parser.accept(operator)) operands.push(parseFrom(parser, level + 1));
  return { kind: "logical", operator, operands, range: parser.rangeFrom(start) };
}

function parseChain(parser: Parser, first: Expression, start: number): Expression {
  const level = levelAt(parser);
  const rest: ChainLink[] = [];
  while (levelAt(parser) === level) {
    rest.push({ operator: parser.next().key as ChainOperator, operand: parseFrom(parser, level + 1) });
  }
  return { kind: "chain", first, rest, range: parser.rangeFrom(start) };
}

/** Reads operands joined by operators of at least the level `loosest`. */
function parseFrom(parser: Parser, loosest: number): Expression {
  const { start } = parser.token;
  let left = parseUnary(parser);
  let previous = Infinity;
  for (let level = levelAt(parser); level >= loosest; level = levelAt(parser)) {
    // Only after a comparison can an operator of the same level, or a tighter one, still be waiting.
    if (level >= previous) parser.deepen();
    if (level === previous) {
      const hint = "Put brackets around the first one.";
      parser.report({ message: "A comparison cannot follow another directly.", hint, range: parser.token });
    }
    if (level < LEVEL.comparison) left = parseLogical(parser, left, start);
    else if (level === LEVEL.comparison) left = parsePredicate(parser, left, start);
    else left = parseChain(parser, left, start);
    previous = level;
  }
  return left;
}

const parseLoosest = (parser: Parser): Expression => parseFrom(parser, LEVEL.or);
const parseAboveComparison = (parser: Parser): Expression => parseFrom(parser, LEVEL.bitOr);

export function parseExpression(parser: Parser): Expression {
  return parser.nested(parseLoosest);
}

/** What may stand on one side of a comparison. */
export function parseComparand(parser: Parser): Expression {
  return parser.nested(parseAboveComparison);
}

/** The expression after `keyword`, if that comes next. */
export function parseExpressionAfter(parser: Parser, keyword: string): Expression | undefined {
  return parser.accept(keyword) ? parseExpression(parser) : undefined;
}

const NEGATABLE = wordSet("IN LIKE BETWEEN");
const OPERATORS = wordSet("= != <> < <= > >= IS IN LIKE BETWEEN");

function atPredicate(parser: Parser): boolean {
  return parser.at("NOT") ? NEGATABLE.has(parser.peek().key) : OPERATORS.has(parser.token.key);
}

function parseCandidates(parser: Parser): Candidates {
  if (parser.accept("UNNEST")) return { kind: "unnest", array: parser.bracketed(parseExpression) };
  if (atBracketedQuery(parser)) return { kind: "query", query: parseBracketedQuery(parser) };
  return { kind: "list", items: parser.bracketedList(parseExpression) };
}

function parseIs(parser: Parser, operand: Expression, start: number): Expression {
  const negated = parser.accept("NOT");
  if (parser.acceptPhrase("DISTINCT", "FROM")) {
    return { kind: "isDistinct", operand, negated, other: parseComparand(parser), range: parser.rangeFrom(start) };
  }
  const test = parser.expectOneOf("NULL", "TRUE", "FALSE", "UNKNOWN");
  return { kind: "is", operand, negated, test, range: parser.rangeFrom(start) };
}

/** Reads the comparison whose left side, which began at `start`, is `operand`. */
function parsePredicate(parser: Parser, operand: Expression, start: number): Expression {
  const negated = parser.accept("NOT");
  const { key } = parser.next();
  if (key === "IS") return parseIs(parser, operand, start);
  if (key === "IN") {
    return { kind: "in", operand, negated, candidates: parseCandidates(parser), range: parser.rangeFrom(start) };
  }
  if (key === "BETWEEN") {
    const low = parseComparand(parser);
    parser.expect("AND");
    return { kind: "between", operand, negated, low, high: parseComparand(parser), range: parser.rangeFrom(start) };
  }
  const operator = (key === "<>" ? "!=" : key) as ComparisonOperator | "LIKE";
  const word = parser.acceptOneOf("ANY", "SOME", "ALL");
  if (word) {
    const quantifier = word === "ALL" ? word : "ANY";
    const candidates = parseCandidates(parser);
    return { kind: "quantified", operand, negated, operator, quantifier, candidates, range: parser.rangeFrom(start) };
  }
  const right = parseComparand(parser);
  const range = parser.rangeFrom(start);
  if (operator === "LIKE") return { kind: "like", operand, negated, pattern: right, range };
  return { kind: "comparison", operator, left: operand, right, range };
}
