import { expect, test } from "@jest/globals";
import { scratchProject } from "../support/command.js";
import { startEditor } from "./editor.js";

const PATH = "definitions/draft.sqlx";

test("code lenses give the rows of unsaved text, and its warnings have fixes", async () => {
  const editor = await startEditor(
    scratchProject({
      "definitions/numbers.sqlx": 'config { type: "table" }\nSELECT 20 AS n',
      "definitions/broken.sqlx": 'config { type: "view" }\nFROM ${ref("nothing")}',
    }),
  );
  const spare = 'WITH spare AS (\n  SELECT n + 1 AS more FROM ${ref("numbers")}\n)\n';
  const text = `config { type: "view" }\n${spare}SELECT 7 AS seven`;
  const fixes = await editor.ask("codeAction", PATH, text.replace("spare", "sp‸are"), { context: { diagnostics: [] } });
  expect(fixes.map(({ edit }) => editor.edited(edit)[PATH])).toEqual([text.replace(spare, "")]);

  const lenses = await editor.request("textDocument/codeLens", PATH);
  expect(lenses.map(({ range, command }) => `${range.start.line} ${command.title}`)).toEqual([
    "0 Show rows",
    "1 Show rows of spare",
  ]);
  const rowsOf = async ({ command }) => (await editor.request("sqlxc/rows", PATH, command.arguments[0])).text;
  expect(await rowsOf(lenses[0])).toMatch(/seven[^]*7\s+1 row$/);
  expect(await rowsOf(lenses[1])).toMatch(/on the fly: analytics.numbers[^]*more[^]*21\s+1 row$/);
  await editor.type(PATH, text.replace("n + 1", "m + 1"));
  expect(await rowsOf(lenses[1])).toMatch(/^definitions\/draft.sqlx:3:10: Unrecognized name: m/);
});
