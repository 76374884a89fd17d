import { builders, utils } from "prettier/doc";
import type { SourceFile } from "../../base/source.js";
import { leaveAlone } from "../left-alone.js";
import {
  adjacent,
  asKeyword,
  breakBefore,
  commentsBefore,
  endsOperand,
  gap,
  phraseLength,
  separator,
  spaced,
  splitBefore,
  startsLine,
  type Doc,
  type Piece,
  type Run,
} from "./pieces.js";

const { fill, group, ifBreak, indent, indentIfBreak, line, softline } = builders;

export interface Clause {
  /** Its keywords, such as `LEFT JOIN`. What comes before the first keyword has none. */
  readonly head: readonly Piece[];
  readonly body: readonly Piece[];
}

const phrases = (...alternatives: readonly string[]): RegExp => new RegExp(`^(?:${alternatives.join("|")})`);

const QUERY_HEADS = phrases(
  "SELECT (ALL |DISTINCT )?(AS (STRUCT|VALUE) )?",
  "(FROM|WHERE|HAVING|QUALIFY|WINDOW|LIMIT) ",
  "(GROUP|ORDER|PARTITION|CLUSTER) BY ",
  "(NATURAL )?((LEFT|RIGHT|FULL) (OUTER )?|INNER |CROSS )?JOIN ",
  "((LEFT|FULL|INNER) )?(OUTER )?(UNION|INTERSECT|EXCEPT) (ALL|DISTINCT) (BY NAME )?",
  "WITH (RECURSIVE |(?=_ |\\S+ AS \\( ))",
  "ROWS |RANGE (?=BETWEEN |UNBOUNDED )",
);
const PIPE_HEAD = phrases("\\|> (ORDER BY |[A-Z_]{2,} )?");
const MERGE_HEADS = phrases("USING |ON ", "WHEN (NOT )?MATCHED (BY (SOURCE|TARGET) )?");
const MERGE_ACTIONS = phrases("UPDATE SET |INSERT (ROW (?=WHEN |; |$))?|DELETE ");
const UPDATE_HEADS = phrases("SET ");
const INSERT_HEADS = phrases("VALUES (?=\\( )");
const DEFINITION_HEADS = phrases("OPTIONS (?=\\( )");

/** A `${}` whose first string starts like this is taken for a clause, or else for more of the one before. */
const CLAUSE_IN_HOLE =
  /^[^"'`]*["'`]\s*(?:WITH|SELECT|FROM|WHERE|GROUP|HAVING|QUALIFY|ORDER|LIMIT|UNION|(?:\w+\s+)?JOIN)\b/i;
const CONTINUATION_IN_HOLE = /["'`]\s*(?:AND\b|OR\b|,)/i;

/** From this many on, conditions each get a line even if they would fit on one. */
const MANY_CONDITIONS = 3;
/** These keep a single item on their own line, and let its brackets break. */
const HUGGING = new Set(["FROM", "WITH", "WINDOW", "LIMIT", "ROWS", "RANGE", "USING", "INSERT", "OPTIONS"]);
/** These give several items a line each. */
const STACKING = new Set(["WITH", "SET", "UPDATE", "VALUES"]);

const kindOf = ({ head }: Clause): string => (head.at(-1)?.key === "JOIN" ? "JOIN" : (head[0]?.key ?? ""));

/** `verb` is the first word of the statement, if the pieces are its top level. */
export function clausesIn(pieces: readonly Piece[], verb = ""): Clause[] {
  const clauses: { head: Piece[]; body: Piece[] }[] = [];
  for (let index = 0, piece = pieces[0]; piece; piece = pieces[index]) {
    const current = clauses.at(-1);
    const kind = current ? kindOf(current) : "";
    const length = piece.key ? headLength(pieces, index, { verb, kind }) : 0;
    if (length > 0) clauses.push({ head: pieces.slice(index, index + length).map(asKeyword), body: [] });
    else if (!current || isClauseHole(piece, kind)) clauses.push({ head: [], body: [piece] });
    else current.body.push(piece);
    index += Math.max(length, 1);
  }
  return clauses;
}

function headLength(pieces: readonly Piece[], index: number, { verb, kind }: { verb: string; kind: string }): number {
  const lengthOf = (pattern: RegExp): number => phraseLength(pieces, index, pattern);
  const previous = pieces[index - 1]?.key;
  if (pieces[index]?.key === "|>") return lengthOf(PIPE_HEAD);
  if (
    kind === "|>" ||
    (pieces[index]?.key === "FROM" && (previous === "DISTINCT" || (verb === "DELETE" && index === 1)))
  )
    return 0;
  const followsColumns = verb === "INSERT" ? kind === "" && previous !== "INTO" && index > 1 : kind === "INSERT";
  return (
    lengthOf(QUERY_HEADS) ||
    (verb === "MERGE" ? lengthOf(MERGE_HEADS) || (previous === "THEN" ? lengthOf(MERGE_ACTIONS) : 0) : 0) ||
    (verb === "UPDATE" ? lengthOf(UPDATE_HEADS) : 0) ||
    (followsColumns ? lengthOf(INSERT_HEADS) : 0) ||
    (verb === "CREATE" && (kind === "PARTITION" || kind === "CLUSTER") && previous !== "BY"
      ? lengthOf(DEFINITION_HEADS)
      : 0)
  );
}

function isClauseHole({ before, token }: Piece, kind: string): boolean {
  if (!before.isLoose || token.hole !== "opaque") return false;
  return CLAUSE_IN_HOLE.test(token.text) || (kind === "FROM" && !CONTINUATION_IN_HOLE.test(token.text));
}

/** Without the gap before the first. `opening` lays out a first clause that has no keyword. */
export function layOutClauses(clauses: readonly Clause[], between: Doc, opening: (body: readonly Piece[]) => Doc): Doc {
  let isInMerge = false;
  return clauses.map((clause, index) => {
    const { head, body } = clause;
    const kind = kindOf(clause);
    const first = head[0] ?? body[0];
    const hasFrom = clauses[index + 1]?.head[0]?.key === "FROM";
    const doc = head.length > 0 ? layOut(clause, hasFrom) : index === 0 ? opening(body) : group(list(body));
    const placed = index > 0 && first ? [separator(first, between), doc] : doc;
    isInMerge ||= kind === "WHEN";
    return isInMerge && kind !== "WHEN" ? indent(placed) : placed;
  });
}

function layOut(clause: Clause, hasFrom: boolean): Doc {
  const { head, body } = clause;
  const [first] = body;
  const kind = kindOf(clause);
  if (!first) return adjacent(head);
  if (kind === "JOIN") return join(head, [first, ...body.slice(1)]);
  const isSingle = itemsIn(body).length === 1;
  const conditionCount = isSingle ? conditionsIn(body).length : 1;
  const hugs = HUGGING.has(kind) || body.some(({ isQuery }) => isQuery) || (body.length === 1 && first.token.hole);
  if (kind === "WHEN" || (isSingle && conditionCount === 1 && hugs && !startsLine(first))) {
    return [adjacent(head), indent(gap(first, " ")), expression(body)];
  }
  const stacks = !isSingle && (STACKING.has(kind) || (kind === "SELECT" && hasFrom));
  const contents = kind === "GROUP" || kind === "ORDER" ? valueList(body) : list(body);
  return group([adjacent(head), indent([gap(first, line), contents])], {
    shouldBreak: stacks || conditionCount >= MANY_CONDITIONS,
  });
}

function join(head: readonly Piece[], body: Run): Doc {
  const at = body.findIndex(({ key }, index) => key === "ON" && index > 0);
  const [table, condition] = at < 0 ? [body, []] : [body.slice(0, at), body.slice(at)];
  const joined = [
    adjacent(head),
    indent(gap(body[0], " ")),
    itemsIn(table).length > 1 ? group(indent(list(table))) : expression(table),
  ];
  if (!condition[0]) return joined;
  const shouldBreak = conditionsIn(condition).length >= MANY_CONDITIONS;
  return [joined, group(indent([gap(condition[0], line), list(condition)]), { shouldBreak })];
}

const MAX_NESTING = 250;
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "<": ">", CASE: "END" };
/** A query in brackets after one of these is a table, and always gets lines of its own. */
const BEFORE_TABLE = new Set(["AS", "FROM", "JOIN", "USING"]);
/** SELECT, FROM and WHERE. */
const MOST_CLAUSES_ON_A_LINE = 3;

const isBracket = ({ key, token }: Piece): boolean => token.isAngle === true || (key !== "<" && key !== ">");

/**
 * Makes one piece of each pair of brackets, and of each CASE with its END, from the inside out. A bracket whose partner
 * lies in a `${}` stays a piece of its own, and so does the CASE of a script.
 */
export function foldBrackets(pieces: readonly Piece[], file: SourceFile): Piece[] {
  const folded: Piece[] = [];
  let open: { readonly at: number; readonly closer: string }[] = [];
  for (const piece of pieces) {
    if (piece.key === ";") open = [];
    const closer = isBracket(piece) ? CLOSERS[piece.key] : undefined;
    if (closer) open.push({ at: folded.length, closer });
    if (open.length > MAX_NESTING)
      leaveAlone(file, `its SQL is nested more than ${MAX_NESTING} levels deep`, piece.token);
    const depth = isBracket(piece) ? open.findLastIndex((one) => one.closer === piece.key) : -1;
    const [opener, ...contents] = depth < 0 ? [] : folded.splice(open.splice(depth)[0]?.at ?? 0);
    folded.push(opener ? enclose(opener, contents, piece) : piece);
  }
  return folded;
}

function enclose(opener: Piece, contents: readonly Piece[], closer: Piece): Piece {
  const around = (inside: Doc, edge: Doc, shouldBreak: boolean): Doc =>
    group([opener.doc, indent([inside, commentsBefore(closer)]), breakBefore(closer, edge), closer.doc], {
      shouldBreak,
    });
  const [first] = contents;
  if (opener.key === "CASE") {
    const branches = contents.filter(({ key }) => key === "WHEN").length;
    return { ...opener, doc: around(caseBody(contents), line, branches > 1) };
  }
  if (!first) return { ...opener, doc: around("", "", false) };
  const before = opener.previous?.key ?? "";
  const clauses = clausesIn(contents);
  const isQuery = clauses.some((clause) => kindOf(clause) === "SELECT" || kindOf(clause) === "|>");
  const opening = before === "IN" || opener.key === "[" ? valueList : list;
  const inside = [gap(first, softline), layOutClauses(clauses, line, opening)];
  const isLarge = BEFORE_TABLE.has(before) || clauses.length > MOST_CLAUSES_ON_A_LINE;
  return { ...opener, isQuery, doc: around(inside, softline, isQuery && isLarge) };
}

/** Where a long calculation may break, loosest first. */
const OPERATORS = [
  ["+", "-", "||"],
  ["*", "/"],
];
const CONTINUING = new Set(["AND", "OR", "AS", "THEN", "IS", "IN", "BETWEEN", "LIKE"]);
const ENDS_IN_COMMA = /,\s*(?:$|--|#|\*\/)/;
const LITERALS = new Set(["integer", "float", "string"]);

function calculation(pieces: readonly Piece[], level = 0): Doc {
  const operators = OPERATORS[level];
  if (!operators) return adjacent(pieces);
  // A number alone, as in `* 100`, is not worth a line.
  const terms = splitBefore(pieces, ({ key, previous }, index) => {
    const next = pieces[index + 1]?.token.kind;
    return (
      operators.includes(key) && endsOperand(previous) && next !== undefined && next !== "integer" && next !== "float"
    );
  });
  if (terms.length <= 1) return calculation(pieces, level + 1);
  const docs = terms.map((term) => calculation(term, level + 1));
  // Beside a term of several lines, more line ends would not help the reader.
  const isTall = docs.some((doc) => utils.willBreak(doc));
  return group(
    terms.map(([operator], index) => {
      const doc = docs[index] ?? "";
      if (index === 0) return doc;
      return isTall ? [indent(gap(operator, " ")), doc] : indent([gap(operator, line), doc]);
    }),
  );
}

/** Cuts before each AND and OR, but not the AND of a BETWEEN. */
function conditionsIn(pieces: readonly Piece[]): Run[] {
  let awaitsAnd = false;
  return splitBefore(pieces, ({ key, previous }) => {
    const isConnective = key === "AND" ? !awaitsAnd : key === "OR" && previous?.key !== "CREATE";
    if (key === "BETWEEN" || key === "AND") awaitsAnd = key === "BETWEEN";
    return isConnective;
  });
}

/** Its conditions each get a line when the group around them breaks. */
function conditions(pieces: readonly Piece[]): Doc[] {
  return spaced(
    conditionsIn(pieces),
    (first) => separator(first, line),
    (run) => calculation(run),
  );
}

export function expression(pieces: readonly Piece[]): Doc {
  const [first = "", ...rest] = conditions(pieces);
  return rest.length > 0 ? group([first, indent(rest)]) : first;
}

/** A `${}` may be a whole item, comma and all, unless what is on the next line plainly continues it. */
function standsApart({ before, key, token }: Piece): boolean {
  const continues = token.kind === "symbol" ? key !== "," && key !== "(" : CONTINUING.has(key);
  return before.isLoose && !continues;
}

/** Each item with its comma. A comma that cannot move up leads the next item instead. */
export function itemsIn(pieces: readonly Piece[]): Run[] {
  return splitBefore(pieces, (piece, index) => {
    const left = pieces[index - 1];
    return standsApart(piece) || (left?.key === "," && !left.before.isLoose);
  });
}

/** Its items each get a line when the group around them breaks. */
export function list(pieces: readonly Piece[]): Doc {
  const print = pieces.some(({ key }) => key === ",") ? expression : conditions;
  const items = itemsIn(pieces);
  if (pieces[0]?.settings.commas !== "leading") return spaced(items, (first) => separator(first, line), print);
  const givesComma = items.map(
    (item, index) => item.length > 1 && item.at(-1)?.key === "," && takesComma(items[index + 1]),
  );
  return items.map((item, index) => {
    const doc = print(givesComma[index] ? item.slice(0, -1) : item);
    if (index === 0) return doc;
    return givesComma[index - 1] ? [gapBeforeComma(item[0]), ", ", doc] : [separator(item[0], line), doc];
  });
}

/** Below `-- c,` an item cannot start with a comma, as there would be two once the comment is turned back into code. */
function takesComma(item: Run | undefined): boolean {
  return (
    item !== undefined && item[0].key !== "," && !item[0].before.comments.some(({ text }) => ENDS_IN_COMMA.test(text))
  );
}

function gapBeforeComma(next: Piece): Doc {
  return startsLine(next) || next.before.breaks > 1 ? separator(next, softline) : [commentsBefore(next), softline];
}

/** As `list`, but plain values fill each line, which then ends in its comma. */
function valueList(pieces: readonly Piece[]): Doc {
  if (!pieces.every(({ key, token }) => key === "," || key === "-" || LITERALS.has(token.kind))) return list(pieces);
  return fill(
    itemsIn(pieces).flatMap((item, index) =>
      index === 0 ? [adjacent(item)] : [separator(item[0], line), adjacent(item)],
    ),
  );
}

/** What stands between CASE and END, with the gap before it. */
function caseBody(pieces: readonly Piece[]): Doc {
  return splitBefore(pieces, (piece) => piece.key === "WHEN" || piece.key === "ELSE" || standsApart(piece)).map(
    (branch, index) => {
      const [first] = branch;
      const isOperand = index === 0 && first.key !== "WHEN";
      const [test = branch, ...results] = splitBefore(branch, ({ key }) => key === "THEN");
      return [
        isOperand ? gap(first, " ") : index === 0 ? gap(first, line) : separator(first, line),
        whenThen(test, results),
      ];
    },
  );
}

/** After a test whose closing bracket has a line of its own, THEN follows that bracket. */
function whenThen(test: Run, results: readonly Run[]): Doc {
  if (test.at(-1)?.key !== "(" || conditionsIn(test).length > 1) {
    return group([expression(test), results.map((run) => indent([gap(run[0], line), expression(run)]))]);
  }
  const groupId = Symbol("test");
  const docs = results.map((run) => [
    indent(gap(run[0], ifBreak(" ", line, { groupId }))),
    indentIfBreak(expression(run), { groupId, negate: true }),
  ]);
  return group([group(expression(test), { id: groupId }), docs]);
}
