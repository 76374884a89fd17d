import { parseExpression } from "../expressions.js";
import { wordSet } from "../lexer.js";
import { isName, parseIdentifier } from "../names.js";
import type { Parser } from "../parser.js";
import { parseBracketedQuery, parseQuery } from "../queries.js";
import type * as tree from "../tree/index.js";
import { parseAlter, parseDrop } from "./alter.js";
import { parseDelete, parseInsert, parseMerge, parseTruncate, parseUpdate } from "./changes.js";
import { parseCreate } from "./create.js";
import * as procedural from "./procedural.js";
import { parseAccess, parseExport, parseLoad, parseUndrop } from "./service.js";

const ENDS_BODY = wordSet("END ELSE ELSEIF WHEN EXCEPTION UNTIL");

/** The statements inside a block, a branch or a loop. */
function parseBody(parser: Parser): tree.Statement[] {
  return parser.nested(() => parseStatements(parser, ENDS_BODY));
}

export function parseBlock(parser: Parser): tree.Block {
  const { start } = parser.token;
  parser.expect("BEGIN");
  const body = parseBody(parser);
  const handler = parser.acceptPhrase("EXCEPTION", "WHEN", "ERROR", "THEN") ? parseBody(parser) : undefined;
  parser.expect("END");
  return { kind: "block", body, handler, range: parser.rangeFrom(start) };
}

function parseBegin(parser: Parser): tree.Statement {
  const { key, kind } = parser.peek();
  const isTransaction = key === "TRANSACTION" || key === ";" || kind === "end";
  return isTransaction ? procedural.parseTransaction(parser) : parseBlock(parser);
}

function parseConditional(parser: Parser): tree.Conditional {
  const { start, key } = parser.next();
  const operand = key === "CASE" && !parser.at("WHEN") ? parseExpression(parser) : undefined;
  if (key === "CASE") parser.expect("WHEN");
  const branches = [];
  do {
    const when = parseExpression(parser);
    parser.expect("THEN");
    branches.push({ when, body: parseBody(parser) });
  } while (parser.accept(key === "CASE" ? "WHEN" : "ELSEIF"));
  const otherwise = parser.accept("ELSE") ? parseBody(parser) : [];
  parser.expect("END", key);
  return { kind: "conditional", operand, branches, else: otherwise, range: parser.rangeFrom(start) };
}

function parseLoop(parser: Parser): tree.Loop {
  const { start, key } = parser.next();
  const condition = key === "WHILE" ? parseExpression(parser) : undefined;
  if (condition) parser.expect("DO");
  const body = parseBody(parser);
  if (key === "REPEAT") parser.expect("UNTIL");
  const until = key === "REPEAT" ? parseExpression(parser) : undefined;
  parser.expect("END", key);
  return { kind: "loop", while: condition, until, body, range: parser.rangeFrom(start) };
}

function parseForEach(parser: Parser): tree.ForEach {
  const { start } = parser.next();
  const variable = parseIdentifier(parser);
  parser.expect("IN");
  const query = parseBracketedQuery(parser);
  parser.expect("DO");
  const body = parseBody(parser);
  parser.expect("END", "FOR");
  return { kind: "for", variable, query, body, range: parser.rangeFrom(start) };
}

function parseLabelled(parser: Parser): tree.Statement {
  const label = parseIdentifier(parser);
  parser.expect(":");
  const rule = LABELLED_RULES[parser.token.key];
  if (!rule) return parser.expected("BEGIN or a loop");
  const statement = rule(parser);
  const closing = isName(parser.token) ? parseIdentifier(parser) : label;
  if (closing.name.toLowerCase() !== label.name.toLowerCase()) {
    parser.report({ message: `This label must match the opening one, ${label.name}.`, range: closing.range });
  }
  return { ...statement, label, range: parser.rangeFrom(label.range.start) };
}

const LABELLED_RULES: Readonly<Record<string, (parser: Parser) => tree.Block | tree.Loop | tree.ForEach>> = {
  BEGIN: parseBlock,
  LOOP: parseLoop,
  WHILE: parseLoop,
  REPEAT: parseLoop,
  FOR: parseForEach,
};

/** By a statement's first word. */
const RULES: Readonly<Record<string, (parser: Parser) => tree.Statement>> = {
  ...LABELLED_RULES,
  SELECT: parseQuery,
  WITH: parseQuery,
  FROM: parseQuery,
  "(": parseQuery,
  INSERT: parseInsert,
  UPDATE: parseUpdate,
  DELETE: parseDelete,
  MERGE: parseMerge,
  TRUNCATE: parseTruncate,
  CREATE: parseCreate,
  ALTER: parseAlter,
  DROP: parseDrop,
  UNDROP: parseUndrop,
  GRANT: parseAccess,
  REVOKE: parseAccess,
  EXPORT: parseExport,
  LOAD: parseLoad,
  BEGIN: parseBegin,
  IF: parseConditional,
  CASE: parseConditional,
  DECLARE: procedural.parseDeclare,
  SET: procedural.parseSet,
  BREAK: procedural.parseJump,
  LEAVE: procedural.parseJump,
  CONTINUE: procedural.parseJump,
  ITERATE: procedural.parseJump,
  RETURN: procedural.parseJump,
  RAISE: procedural.parseRaise,
  ASSERT: procedural.parseAssert,
  COMMIT: procedural.parseTransaction,
  ROLLBACK: procedural.parseTransaction,
  EXECUTE: procedural.parseExecute,
  CALL: procedural.parseCallStatement,
};

function parseStatement(parser: Parser): tree.Statement {
  if (isName(parser.token) && parser.peek().key === ":") return parseLabelled(parser);
  return RULES[parser.token.key]?.(parser) ?? parser.expected("a statement");
}

/** Statements with semicolons between, up to the end of the text or to one of `closers`. */
export function parseStatements(parser: Parser, closers?: ReadonlySet<string>): tree.Statement[] {
  const statements: tree.Statement[] = [];
  while (parser.token.kind !== "end" && !closers?.has(parser.token.key)) {
    statements.push(parseStatement(parser));
    if (!parser.atStatementEnd()) parser.expected("the end of the statement");
    while (!parser.atStatementEnd()) parser.skip();
    if (parser.accept(";")) parser.resume();
  }
  return statements;
}
