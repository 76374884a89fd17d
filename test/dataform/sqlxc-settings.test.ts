import { expect, test } from "@jest/globals";
import { memoryFiles } from "../../compiler/dataform/project/files.js";
import { readSqlxcSettings } from "../../compiler/dataform/project/sqlxc-settings.js";

const read = (text) => readSqlxcSettings(memoryFiles({ "sqlxc.yaml": text }));

test("the file may be missing, or hold nothing", () => {
  expect(readSqlxcSettings(memoryFiles({}))).toEqual({});
  expect(read("# Nothing yet.\n")).toEqual({});
});

test("it is read however it was saved", () => {
  expect(read("\uFEFFformat:\r\n  keywordCase: Lower\r\n  width: 80\r\n")).toEqual({
    format: { keywordCase: "lower", width: 80 },
  });
});

test.each([
  ["format:\n  comas: leading", 2, 'There is no key "format.comas".', 'Did you mean "commas"?'],
  ["format:\n  commas: leding", 2, "format.commas must be one of", 'Did you mean "leading"?'],
  ["\nformat:\n  width: 5", 3, "format.width must be a whole number from 40 to 1000, not 5.", undefined],
  ["- format", 1, "must be an object, not a list.", undefined],
  ["format: {}\nformat: {}", 2, "sqlxc.yaml is not valid YAML", undefined],
])("%j is refused with its line and cause", (text, line, cause, hint) => {
  const place = expect.objectContaining({ file: "sqlxc.yaml", line });
  const diagnostics = [expect.objectContaining({ message: expect.stringContaining(cause), hint, place })];
  expect(() => read(text)).toThrow(expect.objectContaining({ diagnostics }));
});
