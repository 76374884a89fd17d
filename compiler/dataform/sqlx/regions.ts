// Where a file's JavaScript lies, and what surrounds a token in it, for tools that read code without running it.

import type { Range, SourceFile } from "../../base/source.js";
import { isSqlx } from "../project/layout.js";
import { tokenizeJavaScript, type Token } from "./javascript.js";
import { splitSqlx, type Hole, type JavaScriptBlock, type SqlxNode } from "./split.js";

/** A stretch of JavaScript: a block or a hole of a .sqlx file, or all of a script. */
export type Region = Hole | JavaScriptBlock | (Range & { readonly kind: "script"; readonly inner: Range });

export const isScript = (path: string): boolean => /\.[jt]s$/.test(path);

export function regionsOf(file: SourceFile): Region[] {
  const whole = { start: 0, end: file.text.length };
  if (isScript(file.path)) return [{ kind: "script", ...whole, inner: whole }];
  return isSqlx(file.path) ? regionsAmong(splitSqlx(file).nodes) : [];
}

function regionsAmong(nodes: readonly SqlxNode[]): Region[] {
  return nodes.flatMap((node) => {
    if ("nodes" in node) return regionsAmong(node.nodes);
    return "inner" in node ? [node] : [];
  });
}

export function regionAt({ file, offset }: { file: SourceFile; offset: number }): Region | undefined {
  return regionsOf(file).find(({ inner }) => inner.start <= offset && offset <= inner.end);
}

/** The file's SQL, each character where it was, with blanks in place of the JavaScript. */
export function withoutJavaScript(file: SourceFile): string {
  let text = "";
  for (const { start, end } of regionsOf(file)) text += file.text.slice(text.length, start) + " ".repeat(end - start);
  return text + file.text.slice(text.length);
}

export const tokensIn = (file: SourceFile, { inner }: Region): Token[] => tokenizeJavaScript(file.text, inner);

/** The tokens of some regions, or of all the file's JavaScript, without comments. */
export function codeOf(file: SourceFile, regions = regionsOf(file)): Token[] {
  return regions.flatMap((region) => tokensIn(file, region).filter(({ kind }) => kind !== "comment"));
}

export const isClosed = ({ text }: Token): boolean => text.length > 1 && text.endsWith(text.charAt(0));

/** What lies between a string's quotes. */
export function insideOf(token: Token): Range {
  return { start: token.start + 1, end: isClosed(token) ? token.end - 1 : token.end };
}

/** A name, or a string's text. */
export function valueOf(token: Token): string {
  return token.kind === "string" ? token.text.slice(1, isClosed(token) ? -1 : undefined) : token.text;
}

/** The names that lead with dots to the token at `index`: `a` and `b` for the `c` of `a.b.c`. */
export function ownersOf(tokens: readonly Token[], index: number): string[] {
  const owners: string[] = [];
  for (let at = index; tokens[at - 1]?.text === "." && tokens[at - 2]?.kind === "name"; at -= 2) {
    owners.unshift(tokens[at - 2]?.text ?? "");
  }
  return owners;
}

/** A bracket that is open. */
export interface OpenBracket {
  readonly bracket: string;
  /** The function that it calls, or the key whose value it is. */
  readonly owner?: string;
  /** The strings that it holds so far. */
  readonly strings: string[];
}

/** The brackets that are open before the token at `index`, outermost first. */
export function openBracketsAt(tokens: readonly Token[], index: number): OpenBracket[] {
  const open: OpenBracket[] = [];
  tokens.slice(0, index).forEach((token, at) => {
    if (token.kind === "string") open.at(-1)?.strings.push(valueOf(token));
    if (token.kind !== "symbol") return;
    if (")]}".includes(token.text)) open.pop();
    if (!"([{".includes(token.text)) return;
    const owner = token.text === "(" ? tokens[at - 1]?.text : keyBefore(tokens, at);
    open.push({ bracket: token.text, owner, strings: [] });
  });
  return open;
}

/** The key whose value starts at `index`. */
export function keyBefore(tokens: readonly Token[], index: number): string | undefined {
  const key = tokens[index - 1]?.text === ":" ? tokens[index - 2] : undefined;
  return key && valueOf(key);
}
