// The parser turns GoogleSQL into a syntax tree (tree/), in which every node has its range in the text. It resolves no
// name and knows no type. A mistake never stops it: it gives as much of the tree as it could read, with diagnostics.

import type { DiagnosticCode } from "../../base/catalogue.js";
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import type { Range } from "../../base/source.js";
import { placeInSql, type Sql } from "../../base/sql.js";
import * as expressions from "./expressions.js";
import { NESTING_LIMIT, Parser, TooDeep, type SyntaxProblem } from "./parser.js";
import * as queries from "./queries.js";
import { parseStatements } from "./statements/script.js";
import type { Expression, Query, Statement, TypeNode } from "./tree/index.js";
import * as types from "./types.js";

export { nameOfToken, RESERVED_WORDS, spellName, tokenize, type Token, type TokenKind } from "./lexer.js";

/** There is always a tree. With any diagnostic, it is only as much as could be read. */
export interface Parsed<T> {
  readonly tree: T;
  readonly diagnostics: readonly Diagnostic[];
}

/** For a caller that cannot go on with half a tree. */
export function requireTree<T>({ tree, diagnostics }: Parsed<T>): T {
  if (diagnostics.length > 0) throw new UserError(diagnostics);
  return tree;
}

function parseWhole<T>(sql: Sql, rule: (parser: Parser) => T, unreadable: (range: Range) => T): Parsed<T> {
  const parser = new Parser(sql.text);
  const placed = (code: DiagnosticCode, { range, ...problem }: SyntaxProblem): Diagnostic => ({
    code,
    severity: "error",
    ...problem,
    place: placeInSql(sql, range),
  });
  try {
    const tree = rule(parser);
    if (parser.token.kind !== "end") parser.expected("the end of the SQL");
    return { tree, diagnostics: parser.problems.map((problem) => placed("sql-syntax", problem)) };
  } catch (error) {
    if (!(error instanceof TooDeep)) throw error;
    const message = `This SQL is nested more than ${NESTING_LIMIT} levels deep.`;
    const hint = "Move some of the inner parts into WITH queries.";
    const tooDeep = placed("sql-too-deep", { message, hint, range: parser.token });
    return { tree: unreadable({ start: 0, end: sql.text.length }), diagnostics: [tooDeep] };
  }
}

export function parseScript(sql: Sql): Parsed<readonly Statement[]> {
  return parseWhole(sql, parseStatements, (range): Statement[] => [{ kind: "invalid", range }]);
}

/** One query, which may end with a semicolon. */
export function parseQuery(sql: Sql): Parsed<Query> {
  const rule = (parser: Parser): Query => {
    const query = queries.parseQuery(parser);
    parser.accept(";");
    return query;
  };
  return parseWhole(sql, rule, (range): Query => ({
    kind: "query",
    body: { kind: "invalid", range },
    orderBy: [],
    pipes: [],
    range,
  }));
}

export function parseExpression(sql: Sql): Parsed<Expression> {
  return parseWhole(sql, expressions.parseExpression, (range): Expression => ({ kind: "invalid", range }));
}

/** A type as a table's schema gives it, where a struct's fields may be NOT NULL. */
export function parseType(sql: Sql): Parsed<TypeNode> {
  const rule = (parser: Parser): TypeNode => types.parseType(parser, "schema");
  return parseWhole(sql, rule, (range): TypeNode => ({ kind: "named", name: "", parameters: [], range }));
}
