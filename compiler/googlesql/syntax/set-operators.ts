import { wordSet } from "./lexer.js";
import { parseIdentifierList } from "./names.js";
import type { Parser } from "./parser.js";
import type { Identifier, SetOperator } from "./tree/index.js";

const OPERATORS = { UNION: "union", INTERSECT: "intersect", EXCEPT: "except" } as const;
const SIDES = wordSet("INNER LEFT FULL");

type Mode = NonNullable<SetOperator["byName"]>["mode"];

export function atSetOperator(parser: Parser, ahead = 0): boolean {
  let at = ahead;
  if (SIDES.has(parser.peek(at).key)) at += 1;
  if (parser.peek(at).key === "OUTER") at += 1;
  return parser.peek(at).key in OPERATORS;
}

function parseMode(parser: Parser): Mode | undefined {
  if (parser.accept("INNER")) return "inner";
  const side = parser.acceptOneOf("LEFT", "FULL");
  const outer = parser.accept("OUTER");
  if (side === "LEFT") return "left";
  return side || outer ? "full" : undefined;
}

function parseByName(parser: Parser, mode: Mode | undefined): SetOperator["byName"] {
  const columnsAfter = (word: string): Identifier[] | undefined =>
    parser.accept(word) ? parseIdentifierList(parser) : undefined;
  if (parser.acceptPhrase("BY", "NAME")) return { mode: mode ?? "strict", columns: columnsAfter("ON") };
  if (!mode && parser.acceptPhrase("STRICT", "CORRESPONDING")) return { mode: "strict", columns: columnsAfter("BY") };
  if (parser.accept("CORRESPONDING")) return { mode: mode ?? "inner", columns: columnsAfter("BY") };
  if (mode) parser.expected("BY NAME or CORRESPONDING");
  return undefined;
}

export function parseSetOperator(parser: Parser): SetOperator {
  const { start } = parser.token;
  const mode = parseMode(parser);
  const operator = OPERATORS[parser.expectOneOf("UNION", "INTERSECT", "EXCEPT")];
  const distinct = parser.expectOneOf("ALL", "DISTINCT") === "DISTINCT";
  return { operator, distinct, byName: parseByName(parser, mode), range: parser.rangeFrom(start) };
}

export function sameSetOperator(a: SetOperator, b: SetOperator): boolean {
  const columnsOf = ({ byName }: SetOperator): string | undefined =>
    byName?.columns?.map(({ name }) => name.toLowerCase()).join();
  return (
    a.operator === b.operator &&
    a.distinct === b.distinct &&
    a.byName?.mode === b.byName?.mode &&
    columnsOf(a) === columnsOf(b)
  );
}
