import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { Command } from "commander";
import { withPlainSwitches } from "../../compiler/cli/project-flags.js";
import { addProjectFlags } from "../../compiler/cli/project-flags.js";
import { scratchProject, sqlxc, writeFiles } from "../support/command.js";
import { started } from "../support/started.js";

const PROJECT = {
  "includes/shop.js": 'exports.rate = 20; console.log("loading");',
  "definitions/a_total.sqlx":
    'config { type: "view", tags: ["late"] }\nSELECT SUM(n) * ${shop.rate} AS total FROM ${ref("sales")}',
  "definitions/sales.sqlx": 'config { type: "table" }\nSELECT 1 AS n',
};

test("prints the SQL in run order, or writes it, sparing other files", () => {
  const folder = scratchProject(PROJECT);
  const { status, stdout, stderr } = sqlxc(folder, ["compile"]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/CREATE OR REPLACE TABLE `shop.analytics.sales`[^]*SUM\(n\) \* 20/);
  expect(stderr).toBe("loading\nCompiled 2 actions: 1 table, 1 view.\n");

  writeFiles(folder, { "out/shop/analytics/a_total.sql": "mine" });
  expect(sqlxc(folder, ["compile", "--out", "out"])).toMatchObject({ status: 1, stdout: "" });
  expect(readFileSync(join(folder, "out/shop/analytics/sales.sql"), "utf8")).toContain("SELECT 1 AS n");
  expect(readFileSync(join(folder, "out/shop/analytics/a_total.sql"), "utf8")).toBe("mine");
});

test("--json and --dot, with overrides and filters", () => {
  const folder = scratchProject(PROJECT);
  const json = JSON.parse(
    sqlxc(folder, ["compile", "--json", "--schema-suffix", "dev", "--output-tags", "late"]).stdout,
  );
  expect(json).toMatchObject({ tables: [{ target: { schema: "analytics_dev" } }], targets: [{ schema: "analytics" }] });
  expect(json.graphErrors).toEqual({});
  expect(sqlxc(folder, ["compile", "--dot"]).stdout).toContain('"analytics.sales" -> "analytics.a_total";');
  expect(sqlxc(folder, ["compile", "--output-include-deps"]).status).toBe(2);
});

test("shows all errors at once, and puts them in the JSON", () => {
  const folder = scratchProject({
    ...PROJECT,
    "definitions/b.sqlx": 'config {\n\ttype: "table", tgas: ["x"]\n}\nSELECT \'日本\' FROM ${ref("slaes")}',
  });
  const { status, stdout, stderr } = sqlxc(folder, ["compile", "--json"]);
  expect(status).toBe(1);
  expect(JSON.parse(stdout).graphErrors.compilationErrors).toMatchObject([
    { line: 2 },
    { fileName: "definitions/b.sqlx" },
  ]);
  expect(stderr).toBe(`loading
definitions/b.sqlx:2:17: error: There is no key "tgas".
  2 | \ttype: "table", tgas: ["x"]
    | \t               ^^^^
  Did you mean "tags"?

definitions/b.sqlx:4:20: error: There is no action named "slaes".
  4 | SELECT '日本' FROM \${ref("slaes")}
    |                      ^^^
  Did you mean "sales"?
`);
});

test.each([
  [['--vars=a="x,y=z",b=2'], { vars: { a: "x,y=z", b: "2" } }],
  [["--vars=a=x,y,b=c=d,e="], { vars: { a: "x,y", b: "c=d", e: "" } }],
  [["--vars=a='x','y',b='z'", "--vars", "c=1"], { vars: { a: "'x','y'", b: "'z'", c: "1" } }],
  [["--timeout", "1m 30s"], { timeout: 90_000 }],
])("flags %j", (words, expected) => {
  expect(addProjectFlags(new Command()).parse(words, { from: "user" }).opts()).toEqual(expected);
});

test("--watch follows includes, atomic saves, errors, renames and deletes", async () => {
  const folder = scratchProject(PROJECT);
  const { child, shows } = started(folder, ["compile", "--watch"]);
  const move = (from, to) => renameSync(join(folder, from), join(folder, to));
  try {
    await shows("Compiled 2 actions");
    writeFiles(folder, { "includes/shop.js.tmp": "exports.rate = 21;" });
    move("includes/shop.js.tmp", "includes/shop.js");
    await shows("SUM(n) * 21");
    move("definitions/sales.sqlx", "definitions/orders.sqlx");
    await shows('There is no action named "sales"');
    writeFiles(folder, { "definitions/new/sales.sqlx": 'config { type: "declaration" }' });
    await shows("Compiled 3 actions");
    rmSync(join(folder, "definitions/orders.sqlx"));
    await shows("Compiled 2 actions");
  } finally {
    child.kill();
  }
});

test("--watch shows an edit that reaches another file through shared state", async () => {
  const setting = (rate) => `config { type: "view" }\njs { shared.rate = ${rate}; }\nSELECT ${rate} AS own`;
  const folder = scratchProject({
    "includes/shared.js": "module.exports = {};",
    "definitions/a.sqlx": setting(1),
    "definitions/b.sqlx": 'config { type: "view" }\nSELECT ${shared.rate} AS borrowed',
  });
  const { child, shows } = started(folder, ["compile", "--watch"]);
  try {
    await shows("Compiled 2 actions");
    writeFiles(folder, { "definitions/a.sqlx": setting(2) });
    await shows("SELECT 2 AS borrowed");
  } finally {
    child.kill();
  }
});

test.each([
  ["run --full-refresh=true --dry-run=false", "run --full-refresh"],
  ["run --full-refresh false --dry-run true shop", "run --dry-run shop"],
  ["run --no-full-refresh --tags true --other=false", "run --tags true --other=false"],
])("Dataform's spellings of a switch: %s", (written, expected) => {
  const program = new Command();
  program.command("run").option("--full-refresh").option("--dry-run").option("--tags <tags...>");
  expect(withPlainSwitches(program, written.split(" ")).join(" ")).toBe(expected);
});

test("a command that only Dataform has says what to do instead", () => {
  expect(sqlxc(scratchProject({}), ["install"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("npm install"),
  });
});

test("an endless loop that fills a list ends in an error at its line", () => {
  const folder = scratchProject({
    "includes/days.js": "exports.all = () => {\n  for (const days = []; ; ) days.push(new Array(100_000).fill(0));\n};",
    "definitions/a.sqlx": "SELECT ${days.all()}",
  });
  const { status, stderr } = sqlxc(folder, ["compile", "--timeout", "1m"]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^includes\/days.js:2:34: error: This JavaScript has taken more than 512 MiB/);
});
