import { parseExpression, parseExpressionAfter } from "./expressions.js";
import { atJoin, parseFromClause, parseJoinStep, parseTableFunction } from "./from.js";
import { parsePipeGroupBy } from "./grouping.js";
import { wordSet } from "./lexer.js";
import { parseIdentifier, parsePath } from "./names.js";
import { NESTING_LIMIT, type Parser } from "./parser.js";
import { atClauseEnd, parseSelect, parseSelectHead, parseSelectItem, parseSelectList } from "./select.js";
import { atSetOperator, parseSetOperator, sameSetOperator } from "./set-operators.js";
import { parseTableOperator } from "./table-operators.js";
import type {
  AggregateItem,
  Assignment,
  Identifier,
  Limit,
  NamedQuery,
  PipeOperator,
  Query,
  QueryBody,
  WithClause,
} from "./tree/index.js";
import { parseDirection, parseOrderBy, parseOrderItem, parseWindowClause } from "./windows.js";

const CONTINUES_QUERY = wordSet(") ORDER LIMIT |>");

/** Tells `((SELECT 1) UNION ALL ...)` from `((SELECT 1) + 1)` by looking past the inner brackets: no backtracking. */
export function atBracketedQuery(parser: Parser): boolean {
  if (!parser.at("(")) return false;
  let ahead = 1;
  for (; parser.peek(ahead).key === "(" && ahead <= NESTING_LIMIT; ahead += 1) {
    const after = parser.pastBrackets(ahead);
    if (after !== undefined && !CONTINUES_QUERY.has(parser.peek(after).key) && !atSetOperator(parser, after)) {
      return false;
    }
  }
  const { key } = parser.peek(ahead);
  return key === "SELECT" || key === "FROM" || (key === "WITH" && parser.peek(ahead + 1).key !== "(");
}

export function parseBracketedQuery(parser: Parser): Query {
  return parser.bracketed(parseQuery);
}

function parseNamedQuery(parser: Parser): NamedQuery {
  const { start } = parser.token;
  const name = parseIdentifier(parser);
  parser.expect("AS");
  return { name, query: parseBracketedQuery(parser), range: parser.rangeFrom(start) };
}

export function parseWithClause(parser: Parser, endsList?: (parser: Parser) => boolean): WithClause {
  const { start } = parser.next();
  const recursive = parser.accept("RECURSIVE");
  const queries = parser.list(parseNamedQuery, () => {
    if (!parser.at("SELECT")) return endsList?.(parser) ?? false;
    parser.report({ message: "A comma follows the last WITH query.", hint: "Remove it.", range: parser.peek(-1) });
    return true;
  });
  return { recursive, queries, range: parser.rangeFrom(start) };
}

export function parseLimit(parser: Parser): Limit {
  const { start } = parser.next();
  const count = parseExpression(parser);
  return { count, offset: parseExpressionAfter(parser, "OFFSET"), range: parser.rangeFrom(start) };
}

function parseSetInput(parser: Parser): QueryBody {
  if (parser.at("SELECT")) return parseSelect(parser);
  return parser.at("(") ? parseBracketedQuery(parser) : parser.expected("SELECT");
}

function parseBody(parser: Parser): QueryBody {
  const { start } = parser.token;
  const first = parseSetInput(parser);
  if (!atSetOperator(parser)) return first;
  const operator = parseSetOperator(parser);
  const inputs = [first, parseSetInput(parser)];
  while (atSetOperator(parser)) {
    const next = parseSetOperator(parser);
    if (!sameSetOperator(operator, next)) {
      const hint = "Add brackets to say which comes first.";
      parser.report({ message: "This set operation differs from the one before it.", hint, range: next.range });
    }
    inputs.push(parseSetInput(parser));
  }
  return { kind: "set", operator, inputs, range: parser.rangeFrom(start) };
}

function parseBeforePipes(parser: Parser): Pick<Query, "body" | "orderBy" | "limit"> {
  const { start } = parser.token;
  if (parser.accept("FROM")) {
    return { body: { kind: "from", from: parseFromClause(parser), range: parser.rangeFrom(start) }, orderBy: [] };
  }
  const body = parseBody(parser);
  const orderBy = parseOrderBy(parser);
  return { body, orderBy, limit: parser.at("LIMIT") ? parseLimit(parser) : undefined };
}

export function parseQuery(parser: Parser): Query {
  return parser.nested(() => {
    const { start } = parser.token;
    const withClause = parser.at("WITH") ? parseWithClause(parser) : undefined;
    const beforePipes = parseBeforePipes(parser);
    const pipes: PipeOperator[] = [];
    while (parser.accept("|>")) pipes.push(parsePipeOperator(parser));
    return { kind: "query", with: withClause, ...beforePipes, pipes, range: parser.rangeFrom(start) };
  });
}

type WithoutRange<T> = T extends unknown ? Omit<T, "range"> : never;

/** Every list in a pipe may end with a comma. */
function parseItems<T>(parser: Parser, item: (parser: Parser) => T): T[] {
  return parser.list(item, atClauseEnd);
}

function parseAssignment(parser: Parser): Assignment {
  const { start } = parser.token;
  const name = parseIdentifier(parser);
  parser.expect("=");
  return { name, value: parseExpression(parser), range: parser.rangeFrom(start) };
}

function parseRename(parser: Parser): { from: Identifier; to: Identifier } {
  const from = parseIdentifier(parser);
  parser.accept("AS");
  return { from, to: parseIdentifier(parser) };
}

function parseAggregateItem(parser: Parser): AggregateItem {
  return { ...parseSelectItem(parser), ...parseDirection(parser) };
}

function parseOperator(parser: Parser): WithoutRange<PipeOperator> {
  if (parser.at("SELECT")) return { ...parseSelectHead(parser), windows: parseWindowClause(parser) };
  if (parser.acceptOneOf("EXTEND", "WINDOW")) {
    return { kind: "extend", items: parseSelectList(parser), windows: parseWindowClause(parser) };
  }
  if (parser.accept("SET")) return { kind: "assign", assignments: parseItems(parser, parseAssignment) };
  if (parser.accept("DROP")) return { kind: "drop", columns: parseItems(parser, parseIdentifier) };
  if (parser.accept("RENAME")) return { kind: "rename", renames: parseItems(parser, parseRename) };
  if (parser.accept("AS")) return { kind: "as", alias: parseIdentifier(parser) };
  if (parser.accept("WHERE")) return { kind: "where", condition: parseExpression(parser) };
  if (parser.accept("AGGREGATE")) {
    const items = parser.at("GROUP") ? [] : parseItems(parser, parseAggregateItem);
    return { kind: "aggregate", items, groupBy: parsePipeGroupBy(parser, atClauseEnd) };
  }
  if (parser.accept("DISTINCT")) return { kind: "distinct" };
  if (parser.acceptPhrase("ORDER", "BY")) return { kind: "orderBy", items: parseItems(parser, parseOrderItem) };
  if (parser.at("LIMIT")) return { kind: "limit", limit: parseLimit(parser) };
  if (atJoin(parser)) return { kind: "join", step: parseJoinStep(parser) };
  if (atSetOperator(parser)) {
    return { kind: "set", operator: parseSetOperator(parser), inputs: parseItems(parser, parseBracketedQuery) };
  }
  if (parser.accept("CALL")) return { kind: "call", call: parseTableFunction(parser, parsePath(parser)) };
  if (parser.at("WITH")) return { kind: "with", with: parseWithClause(parser, atClauseEnd) };
  if (parser.accept("ASSERT")) {
    const condition = parseExpression(parser);
    const hasMessages = parser.accept(",") && !atClauseEnd(parser);
    return { kind: "assert", condition, messages: hasMessages ? parseItems(parser, parseExpression) : [] };
  }
  return parseTableOperator(parser) ?? parser.expected("a pipe operator such as WHERE");
}

/** What follows `|>`. */
function parsePipeOperator(parser: Parser): PipeOperator {
  const { start } = parser.token;
  return { ...parseOperator(parser), range: parser.rangeFrom(start) };
}
