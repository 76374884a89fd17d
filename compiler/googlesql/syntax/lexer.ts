import type { Range } from "../../base/source.js";
import { quoteName } from "../../base/table-name.js";

const WORDS = `
  ALL AND ANY ARRAY AS ASC ASSERT_ROWS_MODIFIED AT BETWEEN BY CASE CAST COLLATE CONTAINS CREATE CROSS CUBE CURRENT
  DEFAULT DEFINE DESC DISTINCT ELSE END ENUM ESCAPE EXCEPT EXCLUDE EXISTS EXTRACT FALSE FETCH FOLLOWING FOR FROM FULL
  GROUP GROUPING GROUPS HASH HAVING IF IGNORE IN INNER INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT LOOKUP
  MERGE NATURAL NEW NO NOT NULL NULLS OF ON OR ORDER OUTER OVER PARTITION PRECEDING PROTO QUALIFY RANGE RECURSIVE
  RESPECT RIGHT ROLLUP ROWS SELECT SET SOME STRUCT TABLESAMPLE THEN TO TREAT TRUE UNBOUNDED UNION UNNEST USING WHEN
  WHERE WINDOW WITH WITHIN`;

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** The words that are a name only in backticks or after a dot. */
export const RESERVED_WORDS = wordSet(WORDS);

/** A name as a person would write it: in backticks only if it needs them. */
export function spellName(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !RESERVED_WORDS.has(name.toUpperCase()) ? name : quoteName(name);
}

/**
 * A `keyword` is reserved; any other bare word is a `word`, and a name in backticks is `quoted`. An `error` is a stray
 * character, or a string, name or comment that is never closed.
 */
export type TokenKind =
  | "keyword"
  | "word"
  | "quoted"
  | "string"
  | "bytes"
  | "integer"
  | "float"
  | "parameter"
  | "systemVariable"
  | "symbol"
  | "comment"
  | "error"
  | "end";

/** A table name such as `my-project-1.sales.orders` is several tokens, which must keep touching. */
export interface Token extends Range {
  readonly kind: TokenKind;
  /** Exactly as written. */
  readonly text: string;
  /** What the grammar matches: a symbol, or a bare word in upper case. Empty for the rest, and for a word after a dot. */
  readonly key: string;
}

const SPACE = /[\s\b]+/y;
const LINE = /[^\r\n]*/y;
const NUMBER = /0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy;
const INTEGER = /^(?:\d+$|0x)/i;
const PARAMETER = /@@?(?:[a-z_]\w*|`[^`\r\n]+`)/iy;
const SYMBOL = /<[<=>]|>[>=]|!=|\|[|>]|[=-]>|[-+*/~&|^=<>()[\]{},.;:?@$]/y;
const LITERAL_PREFIX = /^(?:r|b|rb|br)$/i;

/** After a dot and a space these stay keywords, so that an editor can still read `SELECT t. FROM t`. */
const AFTER_UNFINISHED_NAME = wordSet("FROM WHERE HAVING QUALIFY JOIN INNER CROSS ON AND OR AS THEN UNION");

const isQuote = (character: string): boolean => character === "'" || character === '"';

/** Where a match of `pattern` at `start` ends: at `start` if there is none. */
function endOf(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

// Nearly all of a script is words, punctuation and plain spaces. A table tells them apart quicker than a pattern can.
const [OTHER, LETTER, DIGIT, PUNCTUATION, BLANK] = [0, 1, 2, 3, 4];
const ASCII_CLASSES = Uint8Array.from(
  { length: 128 },
  (_, code) => [/[a-z_]/i, /\d/, /[(),;]/, /[ \n]/].findIndex((pattern) => pattern.test(String.fromCharCode(code))) + 1,
);

function classAt(text: string, at: number): number {
  const code = at < text.length ? text.charCodeAt(at) : 0;
  return code < ASCII_CLASSES.length ? (ASCII_CLASSES[code] as number) : OTHER;
}

function endOfWord(text: string, start: number): number {
  let end = start;
  for (let found = classAt(text, end); found === LETTER || found === DIGIT;) found = classAt(text, ++end);
  return end;
}

function endOfSpace(text: string, start: number): number {
  let end = start;
  while (classAt(text, end) === BLANK) end++;
  return classAt(text, end) === OTHER ? endOf(SPACE, text, end) : end;
}

/** What a bare word is, wherever it stands. */
type Word = Pick<Token, "kind" | "text" | "key">;

const MOST_KNOWN_WORDS = 10_000;
/** V8 holds a longer one as a view of its script, which would then never be freed. */
const LONGEST_KNOWN_WORD = 12;
const knownWords = new Map<string, Word>();

/** A project repeats few words, so each is put in upper case and looked up once, and its tokens share its strings. */
function wordOf(text: string): Word {
  const known = text.length <= LONGEST_KNOWN_WORD && knownWords.get(text);
  if (known) return known;
  const key = text.toUpperCase();
  const word: Word = { kind: RESERVED_WORDS.has(key) ? "keyword" : "word", text, key };
  if (knownWords.size === MOST_KNOWN_WORDS) knownWords.clear();
  if (text.length <= LONGEST_KNOWN_WORD) knownWords.set(text, word);
  return word;
}

function token(kind: TokenKind, text: string, start: number, key = ""): Token {
  return { kind, text, key, start, end: start + text.length };
}

/** Reads from `start`, where any prefix begins, to the partner of the quote at `quoteAt`. */
function readQuoted(kind: TokenKind, text: string, start: number, quoteAt: number): Token {
  const mark = text.charAt(quoteAt);
  const triple = kind !== "quoted" && text.startsWith(mark.repeat(3), quoteAt);
  const quote = triple ? mark.repeat(3) : mark;
  let at = quoteAt + quote.length;
  while (at < text.length) {
    const character = text[at];
    if (character === mark && text.startsWith(quote, at))
      return token(kind, text.slice(start, at + quote.length), start);
    if (!triple && (character === "\n" || character === "\r")) break;
    const escapes = character === "\\" && text[at + 1] !== "\n" && text[at + 1] !== "\r";
    at += escapes ? 2 : 1;
  }
  return token("error", text.slice(start, at), start);
}

function readWord(text: string, start: number, previous: Token | undefined): Token {
  const end = endOfWord(text, start);
  const { kind, text: word, key } = wordOf(text.slice(start, end));
  if (isQuote(text.charAt(end)) && LITERAL_PREFIX.test(word)) {
    return readQuoted(/b/i.test(word) ? "bytes" : "string", text, start, end);
  }
  const isField = previous?.key === "." && (previous.end === start || !AFTER_UNFINISHED_NAME.has(key));
  return isField ? token("word", word, start) : token(kind, word, start, key);
}

function readBlockComment(text: string, start: number): Token {
  const close = text.indexOf("*/", start + 2);
  return close < 0 ? token("error", text.slice(start), start) : token("comment", text.slice(start, close + 2), start);
}

/** Whether a dot at `start` continues a name, as in `sales.2024_orders`, rather than begins a number. */
function continuesName(previous: Token | undefined, start: number): boolean {
  if (previous?.end !== start) return false;
  return previous.kind === "word" || previous.kind === "quoted" || previous.key === ")" || previous.key === "]";
}

function readToken(text: string, start: number, previous: Token | undefined): Token {
  const found = classAt(text, start);
  if (found === LETTER || (found === DIGIT && previous?.key === ".")) return readWord(text, start, previous);
  const first = text.charAt(start);
  if (found === PUNCTUATION) return token("symbol", first, start, first);
  const second = text.charAt(start + 1);
  if (isQuote(first)) return readQuoted("string", text, start, start);
  if (first === "`") return readQuoted("quoted", text, start, start);
  if (found === DIGIT || (first === "." && classAt(text, start + 1) === DIGIT && !continuesName(previous, start))) {
    const number = text.slice(start, endOf(NUMBER, text, start));
    return token(INTEGER.test(number) ? "integer" : "float", number, start);
  }
  if (first === "#" || (first === "-" && second === "-")) {
    return token("comment", text.slice(start, endOf(LINE, text, start)), start);
  }
  if (first === "/" && second === "*") return readBlockComment(text, start);
  if (first === "@") {
    const name = text.slice(start, endOf(PARAMETER, text, start));
    if (name) return token(second === "@" ? "systemVariable" : "parameter", name, start);
  }
  const symbol = text.slice(start, endOf(SYMBOL, text, start));
  if (symbol) return token("symbol", symbol, start, symbol);
  return token("error", String.fromCodePoint(text.codePointAt(start) ?? 0), start);
}

/** Never fails: all of the text that is not white space lands in some token, in order. */
export function tokenize(text: string, { comments = false } = {}): Token[] {
  const tokens: Token[] = [];
  let previous: Token | undefined;
  let start = endOfSpace(text, 0);
  while (start < text.length) {
    const next = readToken(text, start, previous);
    if (next.kind !== "comment") previous = next;
    if (next.kind !== "comment" || comments) tokens.push(next);
    start = endOfSpace(text, next.end);
  }
  return tokens;
}

/** The name that a word or a quoted identifier spells, without its backticks. */
export function nameOfToken({ kind, text }: Token): string | undefined {
  if (kind === "quoted") return text.slice(1, -1);
  return kind === "word" ? text : undefined;
}
