import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { quoteName, quoteString } from "../../../compiler/base/table-name.js";
import { parseExpression, tokenize } from "../../../compiler/googlesql/syntax/index.js";

const treeOf = (text) => parseExpression(sqlFromText(text)).tree;

test.each([
  ["select a.select", "keyword word symbol word"],
  ["1 1. .5 1e3 0x1E", "integer float float float integer"],
  ["d.2024_a f(x).1", "word symbol word word symbol word symbol symbol word"],
  ["'a--b' -- c\n# d\n/* e */ `f`", "string comment comment comment quoted"],
  ["r'\\'' rb\"a\" '''a\n'b''' br", "string bytes string word"],
  ["a|>b||c<>d>>e=>f", "word symbol word symbol word symbol word symbol word symbol word"],
  ["@a @@b @`c d`", "parameter systemVariable parameter"],
  ["'open\nx /* open", "error word error"],
  ["\uFEFFa\u00A0b", "word word"],
])("%j", (text, kinds) => {
  expect(
    tokenize(text, { comments: true })
      .map(({ kind }) => kind)
      .join(" "),
  ).toBe(kinds);
});

test("comments come only on request", () => {
  expect(tokenize("a -- b").map(({ text }) => text)).toEqual(["a"]);
});

test.each([
  [String.raw`'\x41\101\u00e9\U0001F600\n\?'`, "AAé😀\n?"],
  [String.raw`r'\n\'' "a" '''b"'c'''`, "\\n\\'ab\"'c"],
  ["'''a\r\nb'''", "a\nb"],
  [String.raw`b'é\xff' rb'\0'`, Uint8Array.of(0xc3, 0xa9, 0xff, 92, 48)],
  ["-0x10", -16n],
  ["-9223372036854775808", -(2n ** 63n)],
  ["-0.0", -0],
])("the literal %s", (text, value) => expect(treeOf(text).value).toEqual(value));

test("tokens hold all of any text but its spaces, in order", () => {
  const unit = fc.constantFrom(..."'\"`\\ \n-#/*.@r1e😀é(".match(/./gsu), "'''");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (text) => {
      let at = 0;
      for (const token of tokenize(text, { comments: true })) {
        expect([text.slice(at, token.start).trim(), text.slice(token.start, token.end)]).toEqual(["", token.text]);
        at = token.end;
      }
      expect(text.slice(at).trim()).toBe("");
    }),
    { numRuns: 300 },
  );
});

test("any quoted string or name reads back as it was", () => {
  const unit = fc.oneof(fc.constantFrom(..."'\"`\\\n\r"), fc.string({ unit: "grapheme", minLength: 1, maxLength: 1 }));
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }), (text) => {
      expect([treeOf(quoteString(text)).value, treeOf(quoteName(text)).parts[0].name]).toEqual([text, text]);
    }),
  );
});
