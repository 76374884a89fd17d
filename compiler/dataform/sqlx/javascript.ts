// The one scanner of JavaScript. It knows only enough to tell code from strings, templates, comments and regular
// expressions, and it takes any text, however broken, in linear time. Compiling uses it to find where a block or a `${}`
// ends, and the editor uses it to split code into tokens.

import type { Range } from "../../base/source.js";

export const MAX_NESTING = 250;

const CODE_MARKS = /[{}`'"/]/g;
const TEMPLATE_MARKS = /[\\`]|\$(?=\{)/g;
const SINGLE_QUOTE_MARKS = /[\\'\n]/g;
const DOUBLE_QUOTE_MARKS = /[\\"\n]/g;
const REGEXP_MARKS = /\\.|[[\]/\n]/g;
const BEFORE_REGEXP = /(?:[(,=:[!&|?{;*%<>~^]|\b(?:return|typeof|case|in|of))$/;
const LONGEST_WORD_BEFORE_REGEXP = " return".length;
const NAME_OR_SYMBOL = /([\p{L}\p{N}_$]+)|\S/gu;

/** A `template` is the text from a backtick or a substitution up to the next of either, with those marks. */
export interface Token extends Range {
  readonly kind: "name" | "symbol" | "string" | "template" | "comment" | "regexp";
  readonly text: string;
}

/** Hears of each token that is neither a name nor a symbol. */
type LiteralListener = (kind: Token["kind"], start: number, end: number) => void;

export function nextMatch(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

/** The offset of the next of these single characters, or else the text's end. Unlike a match, it allocates nothing. */
function nextMark(marks: RegExp, text: string, from: number): number {
  marks.lastIndex = from;
  return marks.test(text) ? marks.lastIndex - 1 : text.length;
}

export function endOfLine(text: string, from: number): number {
  const end = text.indexOf("\n", from);
  return end < 0 ? text.length : end;
}

export function tokenizeJavaScript(source: string, range: Range): Token[] {
  const text = source.slice(0, range.end);
  const tokens: Token[] = [];
  let at = range.start;
  const addCodeUpTo = (end: number): void => {
    for (const { 0: written, 1: name, index } of text.slice(at, end).matchAll(NAME_OR_SYMBOL)) {
      tokens.push({
        kind: name ? "name" : "symbol",
        text: written,
        start: at + index,
        end: at + index + written.length,
      });
    }
  };
  const addLiteral: LiteralListener = (kind, start, end) => {
    addCodeUpTo(start);
    tokens.push({ kind, text: text.slice(start, end), start, end });
    at = end;
  };
  // A brace that closes nothing is only a symbol.
  let close = findClosingBrace(text, at, addLiteral);
  while (typeof close === "number") close = findClosingBrace(text, close + 1, addLiteral);
  addCodeUpTo(text.length);
  return tokens;
}

/** The offset of the `}` that ends the JavaScript starting at `start`. */
export function findClosingBrace(
  text: string,
  start: number,
  hear?: LiteralListener,
): number | "unclosed" | "too-deep" {
  const open = ["{"];
  let at = start;
  // A slash that starts no regular expression was searched to its line's end. Doing so once a line keeps time linear.
  let noRegExpBefore = 0;
  while (open.length <= MAX_NESTING) {
    const index = nextMark(CODE_MARKS, text, at);
    if (index === text.length) return "unclosed";
    const mark = text[index];
    at = index + 1;
    if (mark === "{") {
      open.push(mark);
    } else if (mark === "`" || (mark === "}" && open.pop() === "${")) {
      const end = firstUnescaped(TEMPLATE_MARKS, text, at);
      if (text[end] === "$") open.push("${");
      at = text[end] === "$" ? end + "${".length : Math.min(end + 1, text.length);
      hear?.("template", index, at);
    } else if (mark === "}") {
      if (open.length === 0) return index;
    } else if (mark !== "/") {
      // A string that is never closed ends with its line, and is left for the JavaScript engine to report.
      const end = firstUnescaped(mark === "'" ? SINGLE_QUOTE_MARKS : DOUBLE_QUOTE_MARKS, text, at);
      at = text[end] === mark ? end + 1 : end;
      hear?.("string", index, at);
    } else if (text[at] === "/" || text[at] === "*") {
      at = text[at] === "/" ? endOfLine(text, at) : endOfComment(text, at + 1);
      hear?.("comment", index, at);
    } else if (at > noRegExpBefore && mayStartRegExp(text, index)) {
      const end = endOfRegExp(text, at);
      if (end === undefined) noRegExpBefore = endOfLine(text, at);
      else hear?.("regexp", index, end);
      at = end ?? at;
    }
  }
  return "too-deep";
}

function firstUnescaped(marks: RegExp, text: string, from: number): number {
  let at = nextMark(marks, text, from);
  while (text[at] === "\\") at = nextMark(marks, text, at + (text.startsWith("\r\n", at + 1) ? 3 : 2));
  return at;
}

function endOfComment(text: string, from: number): number {
  const close = text.indexOf("*/", from);
  return close < 0 ? text.length : close + "*/".length;
}

function mayStartRegExp(text: string, slash: number): boolean {
  let end = slash;
  while (/\s/.test(text.charAt(end - 1))) end--;
  return BEFORE_REGEXP.test(text.slice(Math.max(0, end - LONGEST_WORD_BEFORE_REGEXP), end));
}

function endOfRegExp(text: string, from: number): number | undefined {
  let inClass = false;
  for (let match = nextMatch(REGEXP_MARKS, text, from); match; match = REGEXP_MARKS.exec(text)) {
    if (match[0] === "\n") break;
    if (match[0] === "/" && !inClass) return match.index + 1;
    if (match[0] === "[" || match[0] === "]") inClass = match[0] === "[";
  }
  return undefined;
}
