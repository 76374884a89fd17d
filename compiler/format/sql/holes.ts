// A `${}` of several lines moves with the SQL around it, and its lines keep their indents relative to each other. The
// indent of a line in a template is part of its value, so such a line moves only if the value plainly ends up as SQL.

import { builders } from "prettier/doc";
import { findClosingBrace, tokenizeJavaScript, type Token } from "../../dataform/sqlx/javascript.js";
import type { SqlToken } from "./tokens.js";

const { hardline, indent, literalline } = builders;

const CLOSES = /^[`)\]}]/;
/** Its lines may lie inside a string of the SQL. */
const TRIPLE_QUOTE = /'''|"""/;

interface Line {
  /** Without its indent, if it can move. */
  readonly text: string;
  /** Undefined for a line that must stay where it is. */
  readonly indent?: number;
}

/** The lines of a token, of which only those of a lone `${}` can move. */
export function linesOf({ text, hole }: SqlToken): Line[] {
  const lines = text.split("\n");
  const isLoneHole = hole && lines.length > 1 && text.startsWith("${") && findClosingBrace(text, 2) === text.length - 1;
  if (!isLoneHole) return lines.map((line) => ({ text: line }));
  const fixed = fixedLiterals(text);
  let lineEnd = -1;
  let next = 0;
  const endsInLiteral = lines.map((line) => {
    lineEnd += line.length + 1;
    while ((fixed[next]?.end ?? Infinity) <= lineEnd) next++;
    return (fixed[next]?.start ?? Infinity) < lineEnd;
  });
  return lines.map((written, index) => {
    const line = endsInLiteral[index] ? written : written.trimEnd();
    if (endsInLiteral[index - 1] ?? true) return { text: line };
    return { text: line.trimStart(), indent: line.length - line.trimStart().length };
  });
}

/** The strings and templates whose spaces may matter: all but the templates that only `when` is given. */
function fixedLiterals(hole: string): Token[] {
  const tokens = tokenizeJavaScript(hole, { start: "${".length, end: hole.length - 1 });
  const isTagged = ({ text }: Token, at: number): boolean => text.startsWith("`") && tokens[at - 1]?.kind === "name";
  const mayBeSql = !TRIPLE_QUOTE.test(hole) && !tokens.some(isTagged);
  const isWhen: boolean[] = [];
  return tokens.filter(({ kind, text }, at) => {
    if (kind === "symbol" && "([{".includes(text)) isWhen.push(tokens[at - 1]?.text === "when");
    if (kind === "symbol" && ")]}".includes(text)) isWhen.pop();
    return kind === "string" || (kind === "template" && !(mayBeSql && isWhen.every(Boolean)));
  });
}

export function layOutToken(token: SqlToken): builders.Doc {
  if (!token.text.includes("\n")) return token.text;
  const lines = linesOf(token);
  const least = lines.reduce(
    (found, line) => Math.min(found, (line.text ? line.indent : undefined) ?? found),
    Infinity,
  );
  const docs = lines.map((line, index) => {
    if (line.indent === undefined) return index === 0 ? line.text : [literalline, line.text];
    return [hardline, line.text && " ".repeat(line.indent - least) + line.text];
  });
  // A closing bracket goes below the start of the line that opened it.
  return lines.some((line) => line.indent === least && CLOSES.test(line.text)) ? docs : indent(docs);
}
