import { symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { compileProject } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { memoryFiles, overlayFiles } from "../../compiler/dataform/project/files.js";
import { readSettings } from "../../compiler/dataform/project/settings.js";
import { scratchProject } from "../support/command.js";
import { problemsOf } from "../support/compile.js";

test("a file whose ending is in capitals is left out, as in Dataform, with a warning", () => {
  const files = memoryFiles({
    "workflow_settings.yaml": "defaultProject: p\ndefaultLocation: EU",
    "definitions/a.SQLX": "SELECT 1",
  });
  expect(compileProject(files).diagnostics).toMatchObject([
    { code: "ignored-file", severity: "warning", hint: "Rename it to definitions/a.sqlx." },
  ]);
});

test("both settings files give the same settings", () => {
  const yaml = memoryFiles({ "workflow_settings.yaml": "\uFEFFdefaultProject: p\r\ndatasetSuffix: s\r\n" });
  const json = memoryFiles({
    "dataform.json": '{ "defaultDatabase": "p", "schemaSuffix": "s", "useRunCache": false }',
  });
  const expected = { warehouse: "bigquery", defaultDatabase: "p", schemaSuffix: "s", vars: {} };
  expect([readSettings(yaml), readSettings(json)]).toEqual([expected, expected]);
});

test.each([
  ["defaultProject: p\ndefaultDatset: d", "workflow_settings.yaml:2:1 unknown-key"],
  ["vars:\n  limit: 5", "workflow_settings.yaml:2:3 wrong-value"],
  ["vars: 1\nvars: 2", "workflow_settings.yaml:2:1 malformed-file"],
  ["lineage: &all [*all, *all]", "workflow_settings.yaml:1:1 malformed-file"],
  ["", "workflow_settings.yaml malformed-file"],
])("bad settings: %j", (text, expected) => expect(problemsOf({ "/workflow_settings.yaml": text })).toEqual([expected]));

test("a project has exactly one settings file", () => {
  expect(problemsOf({ "/dataform.json": "{}" })).toEqual(["dataform.json two-settings-files"]);
  expect(compileProject(memoryFiles({})).diagnostics).toMatchObject([{ code: "no-project" }]);
});

test("listing skips what is hidden, follows links and survives a loop of them", () => {
  const folder = scratchProject({ "definitions/a.sqlx": "", "definitions/.old/b.sqlx": "", "common/c.sqlx": "" });
  symlinkSync(join(folder, "common"), join(folder, "definitions/common"), "junction");
  symlinkSync(join(folder, "common"), join(folder, "common/again"), "junction");
  const files = overlayFiles(diskFiles(folder), { "definitions/new.sqlx": "unsaved" });
  expect(files.list("definitions").toSorted()).toEqual([
    "definitions/a.sqlx",
    "definitions/common/c.sqlx",
    "definitions/new.sqlx",
  ]);
  expect(["definitions/new.sqlx", "definitions/a.sqlx", "definitions", "absent"].map(files.read)).toEqual([
    "unsaved",
    "",
    undefined,
    undefined,
  ]);
});

test("a huge file, and one that is not UTF-8, are each named", () => {
  const folder = scratchProject({
    "definitions/huge.sqlx": "",
    "definitions/latin.sqlx": Buffer.from("\nSELECT 'é'", "latin1"),
  });
  truncateSync(join(folder, "definitions/huge.sqlx"), 2 ** 25);
  expect(compileProject(diskFiles(folder)).diagnostics).toMatchObject([
    { code: "file-too-large", place: { file: "definitions/huge.sqlx" } },
    { code: "not-utf-8", place: { file: "definitions/latin.sqlx", line: 2 } },
  ]);
});

test("a no-break space that spoils YAML is named", () => {
  const files = memoryFiles({ "workflow_settings.yaml": "defaultProject: p\ndefaultDataset:\u00A0d\n" });
  expect(compileProject(files).diagnostics).toMatchObject([
    { hint: expect.stringContaining("Line 2 holds a no-break") },
  ]);
});
