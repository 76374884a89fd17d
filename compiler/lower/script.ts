import { joinSql, type Sql } from "../base/sql.js";
import { tokenize } from "../googlesql/syntax/lexer.js";
import type { Action } from "../model/action.js";

/** SQL that we write on behalf of an action. An error in it points at the action's config. */
export function fromConfig({ place }: Action, text: string): Sql {
  return { text, origins: [{ offset: 0, place }] };
}

export function scriptOf(statements: readonly Sql[]): Sql {
  return joinSql(statements.flatMap(withEnding));
}

export const isBlank = (statement: Sql): boolean => scriptOf([statement]).text.trim() === "";

const COMMENT_OR_SEMICOLON = /--|#|\*\/|;/;

function withEnding(statement: Sql): (Sql | string)[] {
  const text = statement.text.trimEnd();
  const lastLine = text.slice(text.lastIndexOf("\n") + 1);
  // Nearly every statement plainly ends in code, and need not be read.
  if (lastLine !== "" && !COMMENT_OR_SEMICOLON.test(lastLine)) return [statement, ";\n"];
  const tokens = tokenize(text, { comments: true });
  const code = tokens.filter(({ kind }) => kind !== "comment");
  // BigQuery rejects an empty statement, such as what is left of `${when(false, "...")};`.
  if (code.length > 0 && code.every(({ key }) => key === ";")) return [];
  if (code.length === 0 || code.at(-1)?.key === ";") return [statement, "\n"];
  // A line comment would swallow a semicolon on its own line.
  return [statement, tokens.at(-1)?.kind === "comment" ? "\n;\n" : ";\n"];
}
