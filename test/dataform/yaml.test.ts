import { expect, test } from "@jest/globals";
import { parseYaml } from "../../compiler/dataform/project/yaml.js";

const read = (text) => parseYaml({ path: "a.yaml", text }, { dates: true });

test.each([
  ["a:\n  b: [\n  1,\n  2\n]\nc: {\nd: 3\n}", { a: { b: [1, 2] }, c: { d: 3 } }],
  ["a:\n  b: 'one\n  two'\nc: |\n  [ 'text", { a: { b: "one two" }, c: "[ 'text\n" }],
  ['a: "x"# a comment', { a: "x" }],
  ["a: 1\rb: yes\r", { a: 1, b: "yes" }],
  ["x: &x { a: 1 }\nz:\n  <<: *x\n  <<: { b: 2 }", { x: { a: 1 }, z: { a: 1, b: 2 } }],
  ["[2024-01-05, 2024-1-5]", [new Date("2024-01-05"), "2024-1-5"]],
  ["# nothing", null],
])("YAML is read as Dataform reads it: %j", (text, expected) => expect(read(text)).toEqual(expected));

test.each([
  ["a: 1\n---\nb: 2", "a second document"],
  ["a: 1\n'a': 2", "the key a is repeated"],
  ["a: !secret x", "!secret"],
  ["a: *gone", "gone"],
  ["a: [1,\nb: 2", "not valid YAML"],
  ["[".repeat(101) + "]".repeat(101), "over 100 levels"],
])("bad YAML is refused with its cause: %#", (text, cause) => expect(() => read(text)).toThrow(cause));
