import type { Sql } from "../../base/sql.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { tokenize, type Token } from "../../googlesql/syntax/lexer.js";
import type { RoutineKind } from "../../model/action.js";

// An operation's config says only that it has an output. Its tokens say whether that is a routine, which spares
// compiling the parser, and also works for a body that the parser does not know.

const KINDS: Readonly<Record<string, RoutineKind>> = { FUNCTION: "function", PROCEDURE: "procedure" };
const WORDS_AFTER_CREATE = ["OR", "REPLACE", "AGGREGATE", "TABLE"];
const WORDS_BEFORE_NAME = ["IF", "NOT", "EXISTS"];

/** The kind of routine that the statements create under the name `target`, if they create one. */
export function routineKindOf(queries: readonly Sql[], target: TableName): RoutineKind | undefined {
  return queries.map(({ text }) => kindIn(tokenize(text), target)).findLast(Boolean);
}

function kindIn(tokens: readonly Token[], target: TableName): RoutineKind | undefined {
  const isDynamic = tokens.some(({ key }) => key === "IMMEDIATE");
  for (const [index, { key, kind, text }] of tokens.entries()) {
    if (key === "CREATE") {
      const found = kindCreated(tokens, index + 1, target);
      if (found) return found;
    } else if (isDynamic && kind === "string") {
      const found = kindIn(tokenize(text.replace(/^r?["']+/i, "")), target);
      if (found) return found;
    }
  }
  return undefined;
}

function kindCreated(tokens: readonly Token[], start: number, target: TableName): RoutineKind | undefined {
  const past = (words: readonly string[], from: number): number =>
    words.reduce((at, word) => (tokens[at]?.key === word ? at + 1 : at), from);
  const at = past(WORDS_AFTER_CREATE, start);
  const kind = KINDS[tokens[at]?.key ?? ""];
  if (!kind) return undefined;
  let name = "";
  for (let next = past(WORDS_BEFORE_NAME, at + 1); next < tokens.length && tokens[next]?.key !== "("; next++) {
    name += tokens[next]?.text.replaceAll("`", "");
  }
  if (name !== fullName(target) && name !== shortName(target)) return undefined;
  return tokens[at - 1]?.key === "TABLE" ? "table function" : kind;
}
