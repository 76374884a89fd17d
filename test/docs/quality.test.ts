import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { scratchFolder, sqlxc, writeFiles } from "../support/command.js";
import { codeBlocks, typeIn } from "../support/manual.js";
import { REPOSITORY } from "../support/shared.js";

const SETTINGS = "defaultProject: shop\ndefaultDataset: dataform\ndefaultAssertionDataset: dataform_assertions\n";

/** The starter project with a page's examples in it, each in the file of its name. */
function starterWith(page) {
  const folder = scratchFolder();
  cpSync(join(REPOSITORY, "templates/starter"), folder, { recursive: true });
  const definitions = codeBlocks(page, "sqlx").map((text) => [
    `definitions/${/name: "(\w+)"/.exec(text)[1]}.sqlx`,
    text,
  ]);
  // A block that names no file is about tables that the starter lacks.
  const includes = codeBlocks(page, "js")
    .filter((text) => text.startsWith("// "))
    .map((text) => [/^\/\/ (.*)/.exec(text)[1], text]);
  writeFiles(folder, Object.fromEntries([["workflow_settings.yaml", SETTINGS], ...definitions, ...includes]));
  return folder;
}

const typeInPage = (page, folder = starterWith(page)) => typeIn(folder, codeBlocks(page).join(""));

test("docs/testing.md", () => {
  const page = "docs/testing.md";
  const folder = starterWith(page);
  expect(typeInPage(page, folder)).toMatch(/3 of 3 tests passed[^]*built +dataform\.daily_sales/);
  writeFiles(folder, { "definitions/adds_up_a_day.sqlx": codeBlocks(page, "sqlx")[0].replace("30.90", "31") });
  expect(sqlxc(folder, ["test"]).stdout.replace(/^ {7}/gm, "")).toContain(codeBlocks(page, "text")[0]);
});

test("docs/assertions.md", () => {
  const output = typeInPage("docs/assertions.md");
  expect(output).toMatch(/^warned .*acceptedValues_product[^]*product must be one of 'Kettle', 'Mug'\./m);
  expect(output).toMatch(/2 +2025-03-01 +Mug +4 +3\.2 +true\n\n1 row/);
  expect(output).toContain(codeBlocks("docs/assertions.md", "text")[0]);
});

test("docs/profiling.md", () => {
  const output = typeInPage("docs/profiling.md");
  expect(output).toContain(codeBlocks("docs/profiling.md", "text")[0]);
  expect(output).toContain('"name": "dataform.daily_sales"');
});
