// SQL is laid out as pieces. A piece is a token of code, or a pair of brackets with its contents already laid out, and
// it carries the comments that stood before it. So a comment is printed exactly when its piece's gap is.

import { builders, utils } from "prettier/doc";
import type { FormatSettings } from "../../dataform/project/sqlxc-settings.js";
import { layOutToken } from "./holes.js";
import type { SqlToken } from "./tokens.js";

export type Doc = builders.Doc;

interface Comment {
  readonly text: string;
  /** How many line ends come before it. */
  readonly breaks: number;
}

/** What the file has between two tokens of code. */
export interface Gap {
  readonly comments: readonly Comment[];
  /** How many line ends come after the last comment. */
  readonly breaks: number;
  readonly isEmpty: boolean;
  /** A line end here must stay: it is beside a `${}`, which may hold whole clauses, or below commented-out code. */
  readonly isLoose: boolean;
}

/** A token, or brackets with all that they hold, already laid out. */
export interface Piece {
  /** The token, or the opening bracket. */
  readonly token: SqlToken;
  readonly key: string;
  readonly before: Gap;
  readonly doc: Doc;
  /** The token of code that comes before it. */
  readonly previous?: SqlToken;
  readonly isQuery?: boolean;
  readonly settings: FormatSettings;
}

const KEYWORD_OPERANDS = new Set(["END", "NULL", "TRUE", "FALSE", "ASC", "DESC"]);
/** Code that is commented out, and that continues the line above it: `-- , c` or `-- + tax`. */
const CONTINUES_CODE = /^(?:--+|#|\/\*)\s*(?:[,+]|\|\||(?:AND|OR|AS)\s)/;
const CLOSING_SYMBOLS = new Set([")", "]", "?"]);

/** True if an operator after the token would be a binary one. */
export function endsOperand(token: SqlToken | undefined): boolean {
  if (token?.kind === "keyword") return KEYWORD_OPERANDS.has(token.key);
  if (token?.kind === "symbol") return CLOSING_SYMBOLS.has(token.key);
  return token !== undefined;
}

export const isLineComment = ({ text }: { readonly text: string }): boolean => !text.startsWith("/*");

/** Text whose own lines are never indented or trimmed. */
const verbatim = (text: string): Doc => utils.replaceEndOfLine(text);

/** A piece for each token of code, and last an `end` for the comments that follow them all. */
export function piecesOf(tokens: readonly SqlToken[], text: string, settings: FormatSettings): Piece[] {
  const pieces: Piece[] = [];
  let comments: Comment[] = [];
  let end = tokens[0]?.start ?? 0;
  let carriedBreaks = 0;
  const last: SqlToken = { kind: "end", key: "", text: "", start: tokens.at(-1)?.end ?? 0, end: 0 };
  for (const token of [...tokens, last]) {
    const breaks = Math.max(text.slice(end, token.start).split("\n").length - 1, carriedBreaks);
    const isEmpty = end === token.start && comments.length === 0;
    end = token.end;
    carriedBreaks = 0;
    if (token.kind === "comment") {
      comments.push({ text: token.text.trimEnd(), breaks });
      continue;
    }
    const previous = pieces.at(-1)?.token;
    const endsLine = breaks > 0 || comments.some((comment) => comment.breaks > 0);
    const isBesideHole =
      previous?.hole === "opaque" || (token.hole === "opaque" && (endsOperand(previous) || previous?.key === "*"));
    const isLoose = (endsLine && isBesideHole) || staysBelow(token, comments);
    // A comma or a semicolon goes up to the code that it ends, and the comments before it then follow it.
    const movesUp = (token.key === "," || token.key === ";") && !isLoose && previous !== undefined;
    const before = movesUp ? { comments: [], breaks: 0, isEmpty, isLoose } : { comments, breaks, isEmpty, isLoose };
    if (!movesUp) comments = [];
    else if (comments.length > 0 || breaks > 1) carriedBreaks = breaks;
    pieces.push({
      token,
      key: token.key,
      before,
      previous,
      settings,
      doc: token.kind === "keyword" ? spellKeyword(token, settings) : layOutToken(token),
    });
  }
  return pieces.map((piece, index) => (followsKeyword(pieces, index) ? asKeyword(piece) : piece));
}

/** Above these comments, the comma or semicolon would be out of place once they are turned back into code. */
function staysBelow({ key }: SqlToken, comments: readonly Comment[]): boolean {
  if (key === ";") return comments.some(({ breaks }) => breaks > 0);
  return key === "," && comments.some(({ text }) => CONTINUES_CODE.test(text));
}

function spellKeyword({ key, text }: SqlToken, { keywordCase = "upper" }: FormatSettings): string {
  return { upper: key, lower: key.toLowerCase(), preserve: text }[keywordCase];
}

/** CURRENT ROW, LIMIT 5 OFFSET, and WITH OFFSET unless that names a query. */
function followsKeyword(pieces: readonly Piece[], index: number): boolean {
  const keyAt = (distance: number): string | undefined => pieces[index + distance]?.key;
  if (keyAt(0) === "ROW") return keyAt(-1) === "CURRENT";
  if (keyAt(0) !== "OFFSET") return false;
  if (keyAt(-1) === "WITH") return endsOperand(pieces[index - 2]?.token) && keyAt(2) !== "(";
  return keyAt(-2) === "LIMIT" && endsOperand(pieces[index - 1]?.token) && !pieces[index - 1]?.token.hole;
}

/** For a word that the grammar shows to be a keyword here, though it is not reserved. */
export function asKeyword(piece: Piece): Piece {
  return piece.token.kind === "word" && piece.key
    ? { ...piece, doc: spellKeyword(piece.token, piece.settings) }
    : piece;
}

const LONGEST_PHRASE = 7;

/** How many pieces from `index` make up a phrase that `pattern` matches, which sees their keys, each with a space after. */
export function phraseLength(pieces: readonly Piece[], index: number, pattern: RegExp): number {
  const keys = pieces.slice(index, index + LONGEST_PHRASE).map(({ key }) => `${key || "_"} `);
  return (pattern.exec(keys.join(""))?.[0].split(" ").length ?? 1) - 1;
}

/** Cuts before each piece that `startsPart`. No part is empty. */
export function splitBefore(pieces: readonly Piece[], startsPart: (piece: Piece, index: number) => boolean): Run[] {
  const parts: [Piece, ...Piece[]][] = [];
  pieces.forEach((piece, index) => {
    const current = parts.at(-1);
    if (startsPart(piece, index) || !current) parts.push([piece]);
    else current.push(piece);
  });
  return parts;
}

export type Run = readonly [Piece, ...Piece[]];

const { hardline, indent, line, lineSuffix, softline } = builders;

/** Reserved words that are called like functions. */
const CALLED = new Set([
  "ARRAY",
  "CAST",
  "COLLATE",
  "EXTRACT",
  "GROUPING",
  "IF",
  "LEFT",
  "RANGE",
  "RIGHT",
  "STRUCT",
  "UNNEST",
]);
/** These may or may not be functions, so the space before their brackets stays as it was. */
const UNCERTAIN = new Set(["INSERT", "OPTIONS", "PIVOT", "REPLACE", "RETURN", "SETS", "UNPIVOT", "VALUES", "KEY"]);
const SIGNS = new Set(["+", "-", "~"]);

const lineEnds = (breaks: number): Doc => (breaks > 1 ? [hardline, hardline] : hardline);

export function commentsBefore({ before }: Piece): Doc {
  return before.comments.map((comment) => {
    if (comment.breaks > 0) return [lineEnds(comment.breaks), verbatim(comment.text)];
    // A comment at a line's end does not count towards its width.
    return isLineComment(comment) ? lineSuffix([" ", verbatim(comment.text)]) : [" ", verbatim(comment.text)];
  });
}

export function startsLine({ before: { comments, isLoose } }: Piece): boolean {
  return isLoose || comments.some((comment) => comment.breaks > 0 || isLineComment(comment));
}

/** What comes between a piece's comments and the piece: `usual`, unless they or a `${}` call for something else. */
export function breakBefore(piece: Piece, usual: Doc): Doc {
  const { comments, breaks } = piece.before;
  const last = comments.at(-1);
  if (!last) return piece.before.isLoose ? hardline : usual;
  if (startsLine(piece)) return breaks > 0 || isLineComment(last) ? hardline : " ";
  return usual === softline ? line : usual || " ";
}

/** All that goes before a piece. Each piece gets this exactly once, or its comments would be lost. */
export function gap(piece: Piece, usual: Doc): Doc {
  return [commentsBefore(piece), breakBefore(piece, usual)];
}

/** A gap between items, clauses or statements, where one blank line is kept. */
export function separator(piece: Piece, usual: Doc): Doc {
  return piece.before.breaks > 1 ? [commentsBefore(piece), lineEnds(piece.before.breaks)] : gap(piece, usual);
}

/** Pieces side by side, without the gap before the first. With `namesTables`, a name before brackets may be no call. */
export function adjacent(pieces: readonly Piece[], namesTables = false): Doc {
  return pieces.map((piece, index) => {
    const left = pieces[index - 1];
    return left ? [indent(gap(piece, touches(left, piece, namesTables) ? "" : " ")), piece.doc] : piece.doc;
  });
}

function touches(left: Piece, right: Piece, namesTables: boolean): boolean {
  const { previous = left.token, before, token } = right;
  if (right.key === "," || right.key === ";") return true;
  if (previous.hole || token.hole) return before.isEmpty && (right.key === "(" || right.key === "[");
  if (right.key === "." || previous.key === ".") return before.isEmpty || !/^\d/.test(previous.text + token.text);
  if (right.key === ":" || (token.isAngle && right.key === "<")) return true;
  if (right.key === "[") return endsOperand(previous) || previous.key === "ARRAY" || previous.isAngle === true;
  if (right.key === "(") {
    if (previous.kind === "keyword") return CALLED.has(previous.key);
    if (previous.kind !== "word" && previous.kind !== "quoted") return previous.isAngle === true;
    return namesTables || UNCERTAIN.has(previous.key) ? before.isEmpty : true;
  }
  // Two minus signs that touched would start a comment.
  return SIGNS.has(left.key) && !endsOperand(left.previous) && token.kind !== "symbol";
}

/** The runs with a gap before each but the first. */
export function spaced(runs: readonly Run[], between: (first: Piece) => Doc, print: (run: Run) => Doc): Doc[] {
  return runs.map((run, index) => (index === 0 ? print(run) : [between(run[0]), print(run)]));
}
