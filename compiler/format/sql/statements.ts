import { builders } from "prettier/doc";
import { clausesIn, expression, itemsIn, layOutClauses, list } from "./clauses.js";
import { adjacent, asKeyword, commentsBefore, gap, phraseLength, separator, type Doc, type Piece } from "./pieces.js";

const { align, group, hardline, indent, line } = builders;

const INDENT_WIDTH = 2;
const MOST_LEVELS = 50;

/** The words that start a statement. None can be a name there. */
const OPENING = new RegExp(
  `^(?:${[
    "(CREATE (OR REPLACE )?|DROP |ALTER |TRUNCATE )((TEMP|TEMPORARY|MATERIALIZED|EXTERNAL) )?(TABLE|VIEW|FUNCTION|PROCEDURE|SCHEMA) ",
    "(BEGIN|COMMIT|ROLLBACK) TRANSACTION |EXECUTE IMMEDIATE ",
    "(INSERT|UPDATE|DELETE|DECLARE|ASSERT|CALL|GRANT|REVOKE|RAISE|RETURN|COMMIT|ROLLBACK|BREAK|LEAVE|CONTINUE) (?!: )",
  ].join("|")})`,
);
const DEFINING = new Set(["CREATE", "ALTER", "INSERT", "MERGE"]);

/** A line that opens or closes a block of statements. */
interface Control {
  readonly start: RegExp;
  /** The word that ends the line, if more than `start` belongs to it. */
  readonly until?: string;
  readonly closes?: boolean;
  readonly opens?: boolean;
}

const CONTROLS: readonly Control[] = [
  { start: /^(?:BEGIN (?!TRANSACTION |; |: )|(LOOP|REPEAT) (?!: |\( ))/, opens: true },
  { start: /^IF /, until: "THEN", opens: true },
  { start: /^(?:WHILE|FOR) (?!: )/, until: "DO", opens: true },
  { start: /^(?:ELSEIF|EXCEPTION WHEN ERROR) /, until: "THEN", closes: true, opens: true },
  { start: /^ELSE /, closes: true, opens: true },
  { start: /^(?:END (LOOP |WHILE |REPEAT )?|UNTIL )/, until: ";", closes: true },
  { start: /^CASE /, until: "THEN", opens: true },
  { start: /^WHEN /, until: "THEN", closes: true, opens: true },
];

interface Line extends Pick<Control, "closes" | "opens"> {
  readonly length: number;
  readonly doc: Doc;
}

/** Lays out pieces that end with an `end`. Unless it `startsStatement`, the first word may be a name. */
export function layOutStatements(pieces: readonly Piece[], startsStatement: boolean): Doc {
  const docs: Doc[] = [];
  let depth = 0;
  let isCertain = startsStatement;
  const atDepth = (doc: Doc): Doc => align(INDENT_WIDTH * Math.min(depth, MOST_LEVELS), doc);
  let end = -1;
  for (let index = 0, first = pieces[0]; first; first = pieces[index]) {
    if (first.token.kind === "end") return [docs, commentsBefore(first)];
    if (end < index) end = endOfStatement(pieces, index);
    const rest = pieces.slice(index, end + 1);
    const { length, doc, closes, opens } = (isCertain && controlLine(rest)) || statementLine(rest, isCertain);
    if (closes) depth = Math.max(0, depth - 1);
    docs.push(atDepth([separator(first, hardline), doc]));
    if (opens) depth++;
    index += length;
    isCertain = pieces[index - 1]?.token.hole === undefined;
  }
  return docs;
}

function endOfStatement(pieces: readonly Piece[], from: number): number {
  let end = from;
  while (pieces[end]?.key !== ";" && pieces[end + 1]?.token.kind !== "end") end++;
  return end;
}

function controlLine(pieces: readonly Piece[]): Line | undefined {
  for (const { start, until, closes, opens } of CONTROLS) {
    const count = phraseLength(pieces, 0, start);
    if (count === 0) continue;
    const found = until ? pieces.findIndex(({ key }) => key === until) + 1 : count;
    if (found === 0 && until !== ";") continue;
    const length = found || pieces.length;
    const [head, rest] = [
      pieces.slice(0, count).map(asKeyword),
      pieces.slice(count, length).map((piece) => (piece.key === until ? asKeyword(piece) : piece)),
    ];
    const tail = rest[0] ? [indent(gap(rest[0], rest[0].key === ";" ? "" : " ")), expression(rest)] : [];
    return { length, doc: [adjacent(head), tail], closes, opens };
  }
  return undefined;
}

function statementLine(all: readonly Piece[], isCertain: boolean): Line {
  const pieces = all.slice(0, lengthOfStatement(all));
  const opening = isCertain ? phraseLength(pieces, 0, OPENING) : 0;
  const semicolon = pieces.length > 1 && pieces.at(-1)?.key === ";" ? pieces.at(-1) : undefined;
  const words = pieces.slice(0, semicolon && -1).map((piece, index) => (index < opening ? asKeyword(piece) : piece));
  const verb = isCertain ? (words[0]?.key ?? "") : "";
  const lead = (body: readonly Piece[]): Doc => {
    if (itemsIn(body).length > 1) return group(verb ? indent(list(body)) : list(body));
    return DEFINING.has(verb) ? adjacent(body, true) : expression(body);
  };
  // A privilege is no clause, as in GRANT SELECT ... FROM.
  const between = verb === "GRANT" || verb === "REVOKE" ? line : hardline;
  const doc = group(layOutClauses(clausesIn(words, verb), between, lead));
  return { length: pieces.length, doc: semicolon ? [doc, gap(semicolon, ""), semicolon.doc] : doc };
}

/** A label, a procedure's heading and a `${}` on a line of its own all end before the semicolon. */
function lengthOfStatement(pieces: readonly Piece[]): number {
  if (pieces[1]?.key === ":") return 2;
  const afterHoles = pieces.findIndex(({ token, before }, index) => !token.hole || (index > 0 && !before.isLoose));
  if (afterHoles > 0 && pieces[afterHoles]?.before.isLoose && pieces[afterHoles].key !== ";") return afterHoles;
  if (phraseLength(pieces, 0, /^CREATE (OR REPLACE )?PROCEDURE /) === 0) return pieces.length;
  const body = pieces.findIndex(({ key, previous }) => key === "BEGIN" && previous?.key === ")");
  return body < 0 ? pieces.length : body;
}
