import { parseExpression, parseExpressionAfter } from "./expressions.js";
import { isName, parseIdentifier, parseIdentifierList, parsePath, splitAtDots } from "./names.js";
import type { Parser } from "./parser.js";
import type { Argument, Call, Expression, Path } from "./tree/index.js";
import { parseOrderBy, parseWindow } from "./windows.js";

function atLambda(parser: Parser): boolean {
  const afterParameters = parser.at("(") ? parser.pastBrackets(0) : 1;
  return afterParameters !== undefined && parser.peek(afterParameters).key === "->";
}

function parseArgumentValue(parser: Parser): Expression {
  const { start } = parser.token;
  if (atLambda(parser)) {
    const parameters = parser.at("(") ? parseIdentifierList(parser) : [parseIdentifier(parser)];
    parser.expect("->");
    return { kind: "lambda", parameters, body: parseExpression(parser), range: parser.rangeFrom(start) };
  }
  const object = isName(parser.peek()) ? parser.acceptOneOf("TABLE", "MODEL", "CONNECTION") : undefined;
  if (object) return { kind: "object", object, path: parsePath(parser), range: parser.rangeFrom(start) };
  return parseExpression(parser);
}

export function parseArgument(parser: Parser): Argument {
  const { start } = parser.token;
  const name = parser.peek().key === "=>" ? parseIdentifier(parser) : undefined;
  if (name) parser.expect("=>");
  return { name, value: parseArgumentValue(parser), range: parser.rangeFrom(start) };
}

function parseNullHandling(parser: Parser): Call["nulls"] {
  if (parser.acceptPhrase("IGNORE", "NULLS")) return "ignore";
  return parser.acceptPhrase("RESPECT", "NULLS") ? "respect" : undefined;
}

function parseInnerGrouping(parser: Parser): Call["groupBy"] {
  if (!parser.acceptPhrase("GROUP", "BY")) return undefined;
  return { keys: parser.list(parseExpression), having: parseExpressionAfter(parser, "HAVING") };
}

function parseHavingExtreme(parser: Parser): Call["having"] {
  if (!parser.accept("HAVING")) return undefined;
  const extreme = parser.expectOneOf("MAX", "MIN") === "MAX" ? "max" : "min";
  return { extreme, value: parseExpression(parser) };
}

const NO_ARGUMENTS: ReadonlySet<string> = new Set([")", "IGNORE", "RESPECT", "WHERE", "HAVING", "ORDER", "LIMIT"]);

function parseInsideCall(parser: Parser): Omit<Call, "kind" | "name" | "safe" | "over" | "range"> {
  const distinct = parser.accept("DISTINCT");
  const star = parser.accept("*");
  return {
    distinct,
    star,
    args: star || NO_ARGUMENTS.has(parser.token.key) ? [] : parser.list(parseArgument),
    nulls: parseNullHandling(parser),
    where: parseExpressionAfter(parser, "WHERE"),
    groupBy: parseInnerGrouping(parser),
    having: parseHavingExtreme(parser),
    orderBy: parseOrderBy(parser),
    limit: parseExpressionAfter(parser, "LIMIT"),
  };
}

/** Reads the brackets, and any OVER, that follow a function's name. */
export function parseCall(parser: Parser, written: Path): Call {
  const parts = written.parts.some(({ name }) => name.includes("."))
    ? written.parts.flatMap(splitAtDots)
    : written.parts;
  const safe = parts.length > 1 && parts[0]?.name.toUpperCase() === "SAFE";
  const name = { parts: safe ? parts.slice(1) : parts, range: written.range };
  const inside = parser.bracketed(parseInsideCall);
  const over = parser.accept("OVER") ? parseWindow(parser) : undefined;
  return { kind: "call", name, safe, ...inside, over, range: parser.rangeFrom(written.range.start) };
}

/** `(x).f(y)` and `(x).(a.f)(y)` are calls with `x` as their first argument. */
export function parseChainedCall(parser: Parser, operand: Expression, start: number): Call {
  const call = parseCall(parser, parser.at("(") ? parser.bracketed(parsePath) : parsePath(parser));
  return { ...call, args: [{ value: operand, range: operand.range }, ...call.args], range: parser.rangeFrom(start) };
}
