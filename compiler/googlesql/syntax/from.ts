import { parseArgument } from "./calls.js";
import { parseExpression } from "./expressions.js";
import { wordSet } from "./lexer.js";
import { parseAlias, parseIdentifierList, parsePath } from "./names.js";
import { parseAccesses } from "./operands.js";
import type { Parser } from "./parser.js";
import { atBracketedQuery, parseBracketedQuery } from "./queries.js";
import { atSetOperator } from "./set-operators.js";
import { parseTableAlias, parseTableOperator } from "./table-operators.js";
import type { Expression, FromItem, JoinStep, Path, TableFunctionItem, UnnestItem, WithOffset } from "./tree/index.js";

const JOIN_FORMS = { CROSS: "cross", INNER: "inner", LEFT: "left", RIGHT: "right", FULL: "full" } as const;
const STARTS_JOIN = wordSet("JOIN CROSS INNER LEFT RIGHT FULL");
const NO_COMMA = "Write CROSS JOIN in place of the comma.";

function parseWithOffset(parser: Parser): WithOffset | undefined {
  const { start } = parser.token;
  if (!parser.acceptPhrase("WITH", "OFFSET")) return undefined;
  return { alias: parseTableAlias(parser), range: parser.rangeFrom(start) };
}

export function parseSystemTime(parser: Parser): Expression | undefined {
  if (!parser.accept("FOR")) return undefined;
  if (!parser.acceptAll("SYSTEM", "TIME")) parser.expect("SYSTEM_TIME");
  parser.expect("AS", "OF");
  return parseExpression(parser);
}

function finishUnnest(parser: Parser, array: Expression, start: number): UnnestItem {
  const alias = parseTableAlias(parser);
  return { kind: "unnest", array, alias, offset: parseWithOffset(parser), range: parser.rangeFrom(start) };
}

export function parseTableFunction(parser: Parser, name: Path): TableFunctionItem {
  const args = parser.bracketedItems(parseArgument);
  const alias = parseTableAlias(parser);
  return { kind: "tableFunction", name, args, alias, range: parser.rangeFrom(name.range.start) };
}

function parseNamedItem(parser: Parser): FromItem {
  const { start } = parser.token;
  const path = parsePath(parser);
  if (parser.at("(")) return parseTableFunction(parser, path);
  if (parser.at("[")) {
    const array = parseAccesses(parser, { kind: "name", ...path }, start);
    return { ...finishUnnest(parser, array, start), isImplicit: true };
  }
  const alias = parseTableAlias(parser);
  const offset = parseWithOffset(parser);
  const systemTime = parseSystemTime(parser);
  const lateAlias = systemTime && !alias ? parseAlias(parser) : undefined;
  return { kind: "table", path, alias: alias ?? lateAlias, offset, systemTime, range: parser.rangeFrom(start) };
}

function parsePlainItem(parser: Parser): FromItem {
  const { start, kind } = parser.token;
  if (kind === "word" || kind === "quoted") return parseNamedItem(parser);
  if (parser.accept("UNNEST")) return finishUnnest(parser, parser.bracketed(parseExpression), start);
  const lateral = parser.accept("LATERAL");
  if (lateral || atBracketedQuery(parser)) {
    const query = parseBracketedQuery(parser);
    return { kind: "subquery", query, lateral, alias: parseTableAlias(parser), range: parser.rangeFrom(start) };
  }
  if (!parser.at("(")) return parser.expected("a table");
  const inner = parser.nested(() => parser.bracketed(parseFromClause));
  const comma = inner.kind === "join" ? inner.steps.find(({ form }) => form === "comma") : undefined;
  if (comma) {
    parser.report({
      message: "A comma cannot join tables in brackets.",
      hint: NO_COMMA,
      range: comma.range,
    });
  }
  if (inner.kind !== "table" || inner.alias) return inner;
  return { ...inner, alias: parseTableAlias(parser), range: parser.rangeFrom(start) };
}

function parseOperators(parser: Parser, input: FromItem, start: number): FromItem {
  const operator = parseTableOperator(parser);
  if (!operator) return input;
  const range = parser.rangeFrom(start);
  return parser.nested(() => parseOperators(parser, { kind: "operated", input, operator, range }, start));
}

/** One side of a join. */
export function parseFromItem(parser: Parser): FromItem {
  const { start } = parser.token;
  return parseOperators(parser, parsePlainItem(parser), start);
}

export function atJoin(parser: Parser): boolean {
  return STARTS_JOIN.has(parser.token.key) && !atSetOperator(parser);
}

const atCondition = (parser: Parser): boolean => parser.at("ON") || parser.at("USING");

function parseCondition(parser: Parser): Pick<JoinStep, "on" | "using"> {
  if (parser.accept("ON")) return { on: parseExpression(parser) };
  return parser.accept("USING") ? { using: parseIdentifierList(parser) } : {};
}

export function parseJoinStep(parser: Parser): JoinStep {
  const { start } = parser.token;
  if (parser.accept(",")) return { form: "comma", right: parseFromItem(parser), range: parser.rangeFrom(start) };
  const form = JOIN_FORMS[parser.acceptOneOf("CROSS", "INNER", "LEFT", "RIGHT", "FULL") ?? "INNER"];
  if (form !== "cross" && form !== "inner") parser.accept("OUTER");
  parser.accept("HASH");
  parser.expect("JOIN");
  const right = parseFromItem(parser);
  return { form, right, ...(form === "cross" ? {} : parseCondition(parser)), range: parser.rangeFrom(start) };
}

/** In `a JOIN b JOIN c ON x ON y` the late condition closes the last open join, as if `b JOIN c ON x` had brackets. */
function closeOpenJoin(parser: Parser, steps: JoinStep[]): boolean {
  const index = steps.findLastIndex(({ form, on, using }) => form !== "cross" && !on && !using);
  const open = steps[index];
  if (!open) return false;
  parser.deepen();
  const inner = steps.splice(index + 1);
  const right: FromItem = {
    kind: "join",
    first: open.right,
    steps: inner,
    range: parser.rangeFrom(open.right.range.start),
  };
  steps[index] = { form: open.form, right, ...parseCondition(parser), range: parser.rangeFrom(open.range.start) };
  return true;
}

function parseJoinSteps(parser: Parser): JoinStep[] {
  const steps: JoinStep[] = [];
  let followsComma = false;
  for (;;) {
    const range = parser.token;
    if (parser.at(",") || atJoin(parser)) {
      if (followsComma && (range.key === "RIGHT" || range.key === "FULL")) {
        parser.report({ message: `A ${range.key} JOIN cannot follow a comma join.`, hint: NO_COMMA, range });
      }
      followsComma ||= parser.at(",");
      steps.push(parseJoinStep(parser));
    } else if (!atCondition(parser) || followsComma || !closeOpenJoin(parser, steps)) {
      return steps;
    }
  }
}

/** What follows FROM. */
export function parseFromClause(parser: Parser): FromItem {
  const { start } = parser.token;
  const first = parseFromItem(parser);
  const steps = parser.nested(parseJoinSteps);
  return steps.length === 0 ? first : { kind: "join", first, steps, range: parser.rangeFrom(start) };
}
