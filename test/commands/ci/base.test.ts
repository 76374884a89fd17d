import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@jest/globals";
import { annotationsOf } from "../../../compiler/commands/ci/report/annotations.js";
import { scratchFolder, scratchProject, SETTINGS, sqlxc, writeFiles } from "../../support/command.js";
import { branch, byName, changesOf, commit, countsOf, git, reportOf, reviewOf, startBranch, table } from "./support.js";

const load = (from, more = "") => `config { type: "load", from: ${JSON.stringify(from)}, ${more} }`;
const rowCounts = ({ tables }) => byName(tables, ({ rowsBefore, rowsAfter }) => [rowsBefore, rowsAfter]);

test("what main gained after the branch left it is not the branch's", async () => {
  const folder = branch({ a: table("SELECT 1 AS n") });
  git(folder, "checkout", "--quiet", "main");
  writeFiles(folder, { "definitions/a.sqlx": table("SELECT 2 AS n") });
  commit(folder);
  git(folder, "checkout", "--quiet", "branch");
  expect((await reportOf(folder)).changed).toEqual([]);
});

test("a project in a subfolder, with a linked include and data beside it, outside, and ignored", async () => {
  const outside = scratchFolder({ "far.csv": "n\n1\n2\n" });
  const top = scratchFolder({
    ".gitignore": "ignored.csv\n",
    "common/limits.js": "module.exports = { most: 1 };",
    "data/near 1.csv": "n\n1\n",
    "my shop/workflow_settings.yaml": SETTINGS,
    "my shop/ignored.csv": "n\n1\n2\n3\n",
    "my shop/includes/.keep": "",
    "my shop/definitions/near.sqlx": load("../data/*.csv"),
    "my shop/definitions/far.sqlx": load(join(outside, "far.csv")),
    "my shop/definitions/also_far.sqlx": load(join("../..", outside.split("/").at(-1), "far.csv")),
    "my shop/definitions/ignored.sqlx": load("ignored.csv"),
    "my shop/definitions/few.sqlx": table(
      'SELECT n FROM ${ref("far")} JOIN ${ref("ignored")} USING (n) WHERE n <= ${limits.most}',
    ),
  });
  symlinkSync("../../common/limits.js", join(top, "my shop/includes/limits.js"));
  startBranch(top);
  writeFiles(top, { "common/limits.js": "module.exports = { most: 2 };", "data/near 2.csv": "n\n5\n6\n" });
  const folder = join(top, "my shop");

  const report = await reportOf(folder);
  expect(changesOf(report)).toEqual({ few: "sql", near: "data" });
  expect(rowCounts(report)).toEqual({ few: [1, 2], near: [1, 3] });
  expect(annotationsOf(await reviewOf(folder)).join("\n")).toContain(
    "::notice file=my shop/definitions/few.sqlx,line=1,",
  );
  expect(readFileSync(join(top, "common/limits.js"), "utf8")).toContain("most: 2");
});

test("an edited data file changes its rows, but not the column that names the file", async () => {
  const files = { "data/a.csv": "n\n1\n2\n", a: load("data/a.csv", 'sourceFileColumn: "file"') };
  const { tables } = await reportOf(branch(files, { "data/a.csv": "n\n1\n3\n" }));
  expect(countsOf(tables[0])).toEqual({ added: 1, removed: 1, changed: 0 });
});

test("a glob finds the base's files in changed and unchanged folders alike", async () => {
  const files = {
    "data/a/1.csv": "n\n1\n",
    "data/b/c/1.csv": "n\n2\n",
    a: load("data/**/*.csv", 'sourceFileColumn: "file"'),
  };
  const { tables } = await reportOf(branch(files, { "data/a/2.csv": "n\n3\n" }));
  expect(countsOf(tables[0])).toEqual({ added: 1, removed: 0, changed: 0 });
});

test("a project that git ignores is not its own base", async () => {
  const top = startBranch(scratchFolder({ ".gitignore": "shop", "shop/workflow_settings.yaml": SETTINGS }));
  expect((await reportOf(join(top, "shop"))).notes).toEqual([expect.stringContaining("The base has no project")]);
});

test("each side reads its own fixtures", async () => {
  const files = { "fixtures/raw/sales.csv": "n\n1\n", a: table("SELECT n FROM raw.sales"), b: table("SELECT 1 AS n") };
  const report = await reportOf(branch(files, { "fixtures/raw/sales.csv": "n\n1\n2\n" }));
  expect([report.changedFixtures, rowCounts(report)]).toEqual([["raw.sales"], { a: [1, 2] }]);
});

test("the base finds installed packages, and a new package list is pointed out", async () => {
  const folder = branch(
    { "package.json": "{}", a: table('SELECT ${require("rates").vat} AS n') },
    {
      "node_modules/rates/index.js": "exports.vat = 20;",
      "package.json": '{ "dependencies": {} }',
    },
  );
  expect(await reportOf(folder)).toMatchObject({
    changed: [],
    notes: [expect.stringContaining("package.json has changed")],
  });
});

test("a removed folder and a moved file", async () => {
  const folder = branch({
    "definitions/old/a.sqlx": table("SELECT 1 AS n"),
    "definitions/old/b.sqlx": table("SELECT 1 AS n"),
  });
  git(folder, "mv", "definitions/old/a.sqlx", "definitions/a.sqlx");
  git(folder, "rm", "-r", "--quiet", "definitions/old");
  const report = await reportOf(folder);
  expect(changesOf(report)).toEqual({ b: "removed" });
  expect(report.tables).toMatchObject([{ presence: "removed", rowsBefore: 1 }]);
});

test.each([
  ["has no project", { "README.md": "" }, "The base has no project"],
  [
    "does not compile",
    { "workflow_settings.yaml": SETTINGS, "definitions/a.sqlx": '${ref("x")}' },
    "does not compile (definitions/a.sqlx:1",
  ],
])("where the base %s, everything is new", async (_, files, note) => {
  const folder = startBranch(scratchFolder(files));
  writeFiles(folder, { "workflow_settings.yaml": SETTINGS, "definitions/a.sqlx": table("SELECT 7 AS n") });
  expect(await reportOf(folder)).toMatchObject({
    ok: true,
    notes: [expect.stringContaining(note)],
    changed: [{ change: "added" }],
    tables: [{ presence: "added", rowsAfter: 1, totals: [{ column: "n", after: "7" }] }],
  });
});

test("a shallow clone is told what to fetch, and then compares with the base's tip", async () => {
  const origin = branch({ a: table("SELECT 1 AS n") }, { a: table("SELECT 2 AS n") });
  commit(origin);
  const clone = scratchFolder();
  git(clone, "clone", "--quiet", "--depth", "1", pathToFileURL(origin).href, ".");
  expect(sqlxc(clone, ["ci", "--base", "main"])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/shallow clone[^]*fetch-depth: 0/),
  });
  git(clone, "fetch", "--quiet", "--depth", "1", "origin", "main:refs/remotes/origin/main");
  expect(await reportOf(clone)).toMatchObject({
    changed: [{ change: "sql" }],
    notes: [expect.stringContaining("shallow clone")],
  });
});

test("a folder outside git, and a base that looks like an option, are refused", async () => {
  await expect(reviewOf(scratchProject({}))).rejects.toThrow("is not in a git repository");
  await expect(reviewOf(branch({}), { base: "--all" })).rejects.toThrow('no commit called "--all"');
});

test("a row that both sides set aside is no change, though each caught it at another time", async () => {
  const sales = load("sales.csv", 'fields: { n: "INT64" }, errors: { tolerance: 2 }');
  const folder = scratchProject({ "definitions/sales.sqlx": sales, "sales.csv": "n\n1\nx\n" });
  startBranch(folder);
  writeFiles(folder, { "sales.csv": "n\n1\nx\ny\n" });
  const { tables } = await reportOf(folder);
  expect(countsOf(tables.find(({ name }) => name.endsWith("sales_errors")))).toMatchObject({ added: 1, removed: 0 });
});
