import type { Range } from "../../base/source.js";
import { excerpt, joinSql, type Sql } from "../../base/sql.js";
import { tokenize } from "./lexer.js";

/**
 * Puts a query inside another. `before` starts with SELECT and ends with the bracket that `after` closes. BigQuery takes
 * WITH RECURSIVE only at the top of a query, so such a clause moves to the front, where its names still reach the rest.
 */
export function wrapQuery(before: Sql | string, query: Sql | string, ...after: (Sql | string)[]): Sql {
  const sql = joinSql([query]);
  const clause = recursiveClauseOf(sql.text);
  if (!clause) return joinSql([before, sql, ...after]);
  const part = (start: number, end: number): Sql => excerpt(sql, { start, end });
  const rest = [part(0, clause.start), part(clause.end, sql.text.length)];
  return joinSql([part(clause.start, clause.end), "\n", before, ...rest, ...after]);
}

export const isRecursiveQuery = ({ text }: Sql): boolean => recursiveClauseOf(text) !== undefined;

/** Where a query's opening WITH RECURSIVE clause lies. Brackets may come before it. */
function recursiveClauseOf(text: string): Range | undefined {
  // Nearly no query has the word, and need not be read.
  if (!/recursive/i.test(text)) return undefined;
  const tokens = tokenize(text);
  const first = tokens.findIndex(({ key }) => key !== "(");
  const opening = tokens[first];
  if (opening?.key !== "WITH" || tokens[first + 1]?.key !== "RECURSIVE") return undefined;
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    if (index < first) continue;
    if (token.key === "(") depth++;
    if (token.key !== ")" || --depth > 0) continue;
    const next = tokens[index + 1]?.key;
    if (next !== "," && next !== "AS") return { start: opening.start, end: token.end };
  }
  return undefined;
}
