import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { formatFile } from "../../compiler/format/index.js";
import { tokenize } from "../../compiler/googlesql/syntax/index.js";

const RUNS = { numRuns: 200 };

const SPACES = [
  " ",
  " ",
  " ",
  "  ",
  "\n",
  "\n\n\n",
  " -- a, b\n",
  "\n# c\n",
  "\n-- , g\n",
  "\n-- h,\n",
  " /* d */ ",
  "\n/* e\n f */\n",
];
const ATOMS = [
  "a",
  "Offset",
  "t . b",
  "`x--y`",
  "1.5",
  "- 1",
  "'select'",
  "'''a\n\tb'''",
  "${c}",
  "p_${d}",
  "l".repeat(60),
];
const words = (text) => text.split(/ (?![^']*'$)/);

/** A query, as a list of tokens. */
const { query } = fc.letrec((tie) => {
  const filled = (template) =>
    fc
      .tuple(
        ...template.split(" ").map((word) => ({ E: tie("expression"), Q: tie("query") })[word] ?? fc.constant(word)),
      )
      .map((parts) => parts.flat());
  const oneOf = (leaf, ...templates) =>
    fc.oneof({ maxDepth: 3, depthIdentifier: "sql" }, leaf, ...templates.map(filled));
  return {
    expression: oneOf(
      fc.constantFrom(...ATOMS).map(words),
      "E - E",
      "E * E",
      "E and E",
      "f ( E , E )",
      "[ E ]",
      "( Q )",
      "E between E and E",
      "case when E then E else E end",
      "g ( ) over ( partition by E order by E )",
    ),
    query: oneOf(
      filled("select E"),
      "select E , E as b from my-project.d.t where E",
      "with w as ( Q ) Q",
      "select * from ( Q ) left join u on E group by E",
      "Q union all Q",
    ),
  };
});

const written = (tokens, spaces) => tokens.map((token, index) => token + spaces[index % spaces.length]).join("");
const spacesFrom = (choices) => fc.array(fc.constantFrom(...choices), { minLength: 1, maxLength: 30, size: "max" });
const format = (text, settings = {}) => formatFile({ path: "a.sqlx", text }, settings);
const anySettings = fc.record({
  keywordCase: fc.constantFrom("upper", "lower", "preserve"),
  commas: fc.constantFrom("trailing", "leading"),
  width: fc.constantFrom(40, 100),
});

/** What BigQuery would read, if each hole gave a word. */
const codeOf = (text) =>
  tokenize(text.replace(/\$\{(\w)\}/g, "$1")).map(({ kind, key, text }) => (kind === "keyword" ? key : text));
const commentsOf = (text) =>
  tokenize(text, { comments: true }).flatMap(({ kind, text }) => (kind === "comment" ? text : []));

test("any query keeps its tokens and comments, and settles at once", () =>
  fc.assert(
    fc.asyncProperty(query, spacesFrom(SPACES), anySettings, async (tokens, spaces, settings) => {
      const text = written(tokens, spaces);
      const once = await format(text, settings);
      expect(once.problem).toBeUndefined();
      expect(codeOf(once.text)).toEqual(codeOf(text));
      expect(commentsOf(once.text)).toEqual(commentsOf(text));
      expect(await format(once.text, settings)).toEqual(once);
    }),
    RUNS,
  ));

test("the layout does not depend on the one that it replaces", () =>
  fc.assert(
    fc.asyncProperty(query, spacesFrom([" ", "\n", "\t  "]), async (tokens, spaces) => {
      const plain = tokens.map((token) => token.replace(/\$\{(\w)\}/, "$1"));
      expect(await format(written(plain, spaces))).toEqual(await format(plain.join(" ")));
    }),
    RUNS,
  ));

const SOUP = [
  ...ATOMS,
  ...SPACES,
  ..."( ) [ ] , ; . - * < > >> = : @ ' --- } select from where case when then else end if begin array join on and merge insert values js{".split(
    " ",
  ),
  "pre_operations {",
  "js { a }",
];

test("any text at all is either left alone, or keeps its characters and settles at once", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(...SOUP), { maxLength: 25, size: "max" }),
      spacesFrom(["", " ", "\n"]),
      async (tokens, spaces) => {
        const text = written(tokens, spaces);
        const once = await format(text);
        const characters = (one) => [...one.toLowerCase().replace(/[\s;]/g, "")].sort().join("");
        expect(characters(once.text)).toBe(characters(text));
        expect((await format(once.text)).text).toBe(once.text);
      },
    ),
    RUNS,
  ));
