import { expect, test } from "@jest/globals";
import { readAssertions, writeAssertions } from "../../compiler/page/explore/recipe-assertions.js";

const fileWith = (config) => `config { ${config} }\nFROM t`;
const ID = { kind: "nonNull", column: "id" } as const;

test("strings are read with their escapes, and what code computes is passed over", () => {
  const assertions = String.raw`'nonNull': "id", rowConditions: ['a != \'\u00e9,\'',], uniqueKey: ["a"].concat(b)`;
  expect(readAssertions(fileWith(`assertions: { ${assertions} }`))).toEqual([
    ID,
    { kind: "rowCondition", condition: "a != 'é,'" },
  ]);
});

test("removing the last assertion removes its key, and keeps comments", () => {
  const text = fileWith('assertions: { nonNull: ["id"] } /* why */, type: "table"');
  expect(writeAssertions(text, [])).toBe(fileWith(' /* why */ type: "table"'));
});

test.each([
  "...shared",
  "assertions",
  "assertions: { ...shared }",
  "assertions: { nonNull: keys }",
  "assertions: {} || a",
])("a config with %s is not changed", (config) =>
  expect(() => writeAssertions(fileWith(config), [ID])).toThrow("may be computed by code"),
);
