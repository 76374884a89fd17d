// A recipe is an ordinary .sqlx file, cut at each `|>` that lies outside all brackets. The text before the first step and
// after the last is kept as it is, so whatever was written there by hand survives a save.

import type { Range, SourceFile } from "../../base/source.js";
import { splitSqlx, type SqlxNode } from "../../dataform/sqlx/split.js";
import { tokenize, type Token } from "../../googlesql/syntax/index.js";
import type { Step } from "./api.js";

export interface RecipeFile {
  /** The config, and the query that the first step reads. */
  readonly before: string;
  readonly steps: readonly Step[];
  readonly after: string;
}

const PIPE = "|>";
const DEPTH_CHANGES: Readonly<Record<string, number>> = { "(": 1, "[": 1, ")": -1, "]": -1 };

const isSql = ({ kind }: SqlxNode): boolean => kind === "text" || kind === "hole";

/** The tokens of the file's main SQL, in which each `${}` reads as a name. */
function tokensOf({ text }: SourceFile, nodes: readonly SqlxNode[]): Token[] {
  const masked = nodes.map(({ kind, start, end }) =>
    kind === "text" ? text.slice(start, end) : (kind === "hole" ? "x" : " ").repeat(end - start),
  );
  return tokenize(masked.join(""), { comments: true });
}

/** The positions of the pipes outside all brackets. Undefined unless every bracket, quote and comment is closed. */
function outerPipes(tokens: readonly Token[]): number[] | undefined {
  const pipes: number[] = [];
  let depth = 0;
  for (const [index, { key, kind }] of tokens.entries()) {
    depth += DEPTH_CHANGES[key] ?? 0;
    if (depth < 0 || kind === "error" || key === ";") return undefined;
    if (key === PIPE && depth === 0) pipes.push(index);
  }
  return depth === 0 ? pipes : undefined;
}

/** Undefined unless the file holds one query that starts with FROM or has pipes, with no block among its steps. */
export function readRecipeFile(file: SourceFile): RecipeFile | undefined {
  const { text } = file;
  const { nodes, diagnostics } = splitSqlx(file);
  const all = tokensOf(file, nodes);
  const lastWord = all.findLastIndex(({ kind, key }) => kind !== "comment" && key !== ";");
  const isOnOwnLine = (index: number): boolean => text.slice(all[index - 1]?.end, all[index]?.start).includes("\n");
  const hasLineComment = all[lastWord + 1]?.kind === "comment" && !isOnOwnLine(lastWord + 1);
  const tokens = all.slice(0, lastWord + (hasLineComment ? 2 : 1));
  const pipes = outerPipes(tokens);
  const startsWithFrom = tokens.find(({ kind }) => kind !== "comment")?.key === "FROM";
  if (diagnostics.length > 0 || !pipes || (pipes.length === 0 && !startsWithFrom)) return undefined;

  // A step takes along the comments on the lines above it.
  const firsts = pipes.map((pipe) => {
    let first = pipe;
    while (tokens[first - 1]?.kind === "comment" && isOnOwnLine(first - 1)) first--;
    return first;
  });
  const textOf = (first: number, end = tokens.length): string =>
    first < end ? text.slice(tokens[first]?.start, tokens[end - 1]?.end) : "";
  const steps = pipes.map((pipe, index): Step => {
    const [sql, comment] = [textOf(pipe + 1, firsts[index + 1]), textOf(firsts[index] ?? pipe, pipe)];
    return comment ? { sql, comment } : { sql };
  });
  const [start = 0, end = 0] = [tokens[(firsts[0] ?? tokens.length) - 1]?.end, tokens.at(-1)?.end];
  if (nodes.some((node) => !isSql(node) && node.end > start && node.start < end)) return undefined;
  return { before: text.slice(0, start), steps, after: text.slice(end) };
}

/** Whether the text is one whole pipe operator, and so can reach into no other part of the file. */
export function isOneStep({ sql, comment = "" }: Step): boolean {
  const file = { path: "step", text: `${comment}\n${PIPE} ${sql}` };
  const { nodes, diagnostics } = splitSqlx(file);
  const tokens = tokensOf(file, nodes).filter(({ kind }) => kind !== "comment");
  const isWhole = diagnostics.length === 0 && nodes.every(isSql);
  return isWhole && tokens[0]?.start === comment.length + 1 && outerPipes(tokens)?.length === 1;
}

/** The file's text, and for each step the range that it has there, with the line end before it. */
export function writeRecipeFile({ before, steps, after }: RecipeFile): { text: string; ranges: Range[] } {
  let text = before;
  const ranges = steps.map(({ sql, comment }) => {
    const start = text.length;
    text += `\n${comment ? `${comment}\n` : ""}${PIPE} ${sql}`;
    return { start, end: text.length };
  });
  // The last step may end in a comment, which must not swallow what follows.
  return { text: text + (after.startsWith("\n") ? after : `\n${after}`), ranges };
}
