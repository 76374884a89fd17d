import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { parseExpression, parseQuery, parseScript, parseType } from "../../../compiler/googlesql/syntax/index.js";
import { mutationsOf } from "./mutations.js";
import { QUERIES, STATEMENTS } from "./samples.js";

const read = (parse, text) => parse(sqlFromText(text));

/** Each problem as `line:column message`. */
const problemsOf = (text) =>
  read(parseScript, text).diagnostics.map(({ place, message }) => `${place.line}:${place.column} ${message}`);

/** An expression with brackets around every operator. */
function bracketed(node) {
  switch (node.kind) {
    case "name":
      return node.parts.map(({ name }) => name).join(".");
    case "unary":
      return `(${node.operator} ${bracketed(node.operand)})`;
    case "chain":
      return node.rest.reduce(
        (left, link) => `(${left} ${link.operator} ${bracketed(link.operand)})`,
        bracketed(node.first),
      );
    case "logical":
      return node.operands.map(bracketed).reduce((left, right) => `(${left} ${node.operator} ${right})`);
    case "comparison":
      return `(${bracketed(node.left)} ${node.operator} ${bracketed(node.right)})`;
    case "between":
      return `(${bracketed(node.operand)} BETWEEN ${bracketed(node.low)} AND ${bracketed(node.high)})`;
    case "is":
      return `(${bracketed(node.operand)} IS ${node.test})`;
    default:
      return node.kind;
  }
}

test.each([...QUERIES, ...STATEMENTS])("reads %s", (text) => {
  const { tree, diagnostics } = read(parseScript, text);
  expect(diagnostics).toEqual([]);
  expect(tree.map(({ range }) => range)).toEqual([{ start: 0, end: text.length }]);
});

describe("precedence", () => {
  test.each([
    ["-a.b * c", "((- a.b) * c)"],
    ["-a[0]", "(- subscript)"],
    ["a + b || c", "(a + (b || c))"],
    ["NOT a = b AND c OR e", "(((NOT (a = b)) AND c) OR e)"],
    ["a BETWEEN b AND c + e AND f", "((a BETWEEN b AND (c + e)) AND f)"],
    ["NOT a | b IS NULL", "(NOT ((a | b) IS NULL))"],
    ["a -1", "(a - literal)"],
  ])("%s", (text, expected) => expect(bracketed(read(parseExpression, text).tree)).toBe(expected));

  test("a tree printed with only the brackets that it needs reads back the same", () => {
    const LEVELS = [["OR"], ["AND"], ["=", "<"], ["|"], ["^"], ["&"], ["<<", ">>"], ["+", "-"], ["*", "/", "||"]];
    const levelOf = (tree) =>
      typeof tree === "string" ? Infinity : LEVELS.findIndex((level) => level.includes(tree[1]));
    const full = (tree) => (typeof tree === "string" ? tree : `(${full(tree[0])} ${tree[1]} ${full(tree[2])})`);
    const spare = (tree, least = 0) => {
      if (typeof tree === "string") return tree;
      const level = levelOf(tree);
      const chains = !LEVELS[level].includes("=");
      const text = `${spare(tree[0], chains ? level : level + 1)} ${tree[1]} ${spare(tree[2], level + 1)}`;
      return level < least ? `(${text})` : text;
    };
    const { trees } = fc.letrec((tie) => ({
      trees: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom("a", "b"),
        fc.tuple(tie("trees"), fc.constantFrom(...LEVELS.flat()), tie("trees")),
      ),
    }));
    fc.assert(
      fc.property(trees, (tree) => bracketed(read(parseExpression, spare(tree)).tree) === full(tree)),
      { numRuns: 500 },
    );
  });
});

test.each([
  ["`p.d`.t", "p d t"],
  ["my-project-12.d.2024_t", "my-project-12 d 2024_t"],
  ["p-1.`d`.t", "p-1 d t"],
  ["p-1.e2.select", "p-1 e2 select"],
  ["`example.com:p.d.events_*`", "example.com:p d events_*"],
])("the table %s", (written, parts) => {
  const { tree, diagnostics } = read(parseQuery, `FROM ${written} x`);
  expect(diagnostics).toEqual([]);
  expect(tree.body.from.path.parts.map(({ name }) => name).join(" ")).toBe(parts);
});

test("a lone type", () => {
  expect(read(parseType, "array<struct<a numeric(5, 2)>>").tree.element.fields[0].type).toMatchObject({
    name: "NUMERIC",
    parameters: [5, 2],
  });
  expect(read(parseType, "INT64 x").diagnostics).toHaveLength(1);
});

describe("mistakes", () => {
  test.each([
    ["SELECT FROM t", "1:8 Expected an expression, but found the keyword FROM."],
    ["SELECT a,, b", '1:10 Expected an expression, but found ",".'],
    ["SELECT a b c FROM t", '1:12 Expected "," or the end of the select list, but found "c".'],
    ["SELECT 1 AS order", "1:13 Expected a name, but found the keyword ORDER."],
    ["SELECT f(1\nFROM t", '2:1 Expected ")", but found the keyword FROM.'],
    ["SELECT a = b = c", "1:14 A comparison cannot follow another directly."],
    ["SELECT 1 UNION SELECT 2", "1:16 Expected ALL or DISTINCT, but found the keyword SELECT."],
    ["SELECT 1 UNION ALL SELECT 2 UNION DISTINCT SELECT 3", "1:29 This set operation differs from the one before it."],
    ["WITH a AS (SELECT 1), SELECT 2", "1:21 A comma follows the last WITH query."],
    ["FROM a, b FULL JOIN c ON TRUE", "1:11 A FULL JOIN cannot follow a comma join."],
    ["SELECT 'it''s'", "1:12 Two strings touch each other here."],
    ["SELECT '\\d'", "1:8 \\d is not a valid escape sequence."],
    ["SELECT '\\ud800'", "1:8 \\ud800 is not a valid escape sequence."],
    ["SELECT 'a\nb'", "1:8 This string is never closed."],
    ["SELECT 1 /* a", "1:10 This comment is never closed."],
    ["SELECT 5 % 2", '1:10 The character "%" has no meaning in SQL.'],
    ["SELECT WITH(a AS 1, FROM AS 2, a)", "1:21 Expected an expression, but found the keyword FROM."],
    ["SELECT 1st", "1:8 A number runs into a word here."],
    ["FROM `a..b`", "1:6 A part of this name is empty."],
    ["IF TRUE THEN SELECT 1; END", "1:27 Expected IF, but found the end of the SQL."],
    ["BEGIN SELECT 1 FROM t END", "1:23 Expected the end of the statement, but found the keyword END."],
  ])("%s", (text, expected) => expect(problemsOf(text)).toEqual([expected]));

  test("each statement reports its own", () => {
    expect(problemsOf("SELECT (1;\nSELECT 2;\nSELEC 3").map((problem) => problem[0])).toEqual(["1", "3"]);
  });

  test.each([
    "SELECT t. FROM d.t",
    "SELECT FROM d.t",
    "SELECT a +, b c e, f( FROM d.t",
    "SELECT f(1 2 (3)), CASE WHEN FROM d.t WHERE",
    "WITH a AS (SELECT ! FROM) SELECT * FROM d.t JOIN",
  ])("the table is still found in %s", (text) => {
    const { from } = read(parseQuery, text).tree.body;
    expect((from.first ?? from).path.parts.map(({ name }) => name)).toEqual(["d", "t"]);
  });

  test("any damaged statement gives a tree whose ranges lie within their parents'", () => {
    const isSound = (node, outer) => {
      if (typeof node !== "object" || node === null) return true;
      const range = node.range ?? outer;
      const isMissing = range.start === range.end;
      const isWithin = isMissing || (outer.start <= range.start && range.start < range.end && range.end <= outer.end);
      return isWithin && Object.values(node).every((child) => isSound(child, range));
    };
    const property = fc.property(mutationsOf([...QUERIES, ...STATEMENTS]), (text) =>
      isSound(read(parseScript, text).tree, { start: 0, end: text.length }),
    );
    fc.assert(property, { numRuns: 2000 });
  });
});

describe("size", () => {
  const TERMS = 5000;
  const repeated = (term, between) => Array(TERMS).fill(term).join(between);

  test("only the first hundred mistakes are kept", () => expect(problemsOf(repeated("x", ";"))).toHaveLength(100));

  test("long chains are flat", () => {
    expect(read(parseQuery, repeated("SELECT 1", " UNION ALL ")).tree.body.inputs).toHaveLength(TERMS);
    expect(read(parseExpression, repeated("a = 1 AND b", " OR ")).tree.operands).toHaveLength(TERMS);
    expect(read(parseExpression, repeated("a", " || ")).tree.rest).toHaveLength(TERMS - 1);
  });

  test.each([
    ["SELECT ", "("],
    ["SELECT ", "["],
    ["SELECT ", "NOT "],
    ["SELECT ", "f(CASE WHEN "],
    ["SELECT a", "[0]"],
    ["SELECT a", ".a"],
    ["SELECT a", " IS NULL"],
    ["SELECT CAST(a AS ", "ARRAY<"],
    ["", "("],
    ["FROM ", "("],
    ["FROM t", " TABLESAMPLE s (1 PERCENT)"],
    ["", "BEGIN "],
  ])("%s then %s without end is refused", (start, again) => {
    expect(read(parseScript, start + repeated(again, "")).diagnostics.map(({ code }) => code)).toEqual([
      "sql-too-deep",
    ]);
  });
});
