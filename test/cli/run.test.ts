import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { COMMAND, scratchFolder, scratchProject, sqlxc, writeFiles } from "../support/command.js";

const withoutTimes = (text) => text.replace(/ +\d+(\.\d)? m?s\b/g, " TIME");

const shop = (stock = "item,units\npen,3\n=cmd,4\n") =>
  scratchProject({
    "stock.csv": stock,
    "definitions/stock.sqlx": 'config { type: "load", from: "stock.csv", fields: { units: "INT64" } }',
    "definitions/total.sqlx":
      'config { type: "table", tags: ["marts"] }\nSELECT SUM(units) AS units FROM ${ref("stock")}',
    "assertions/in_stock.sqlx": 'config { type: "assertion" }\nSELECT * FROM ${ref("stock")} WHERE units < 0',
  });

test("a run says what it added, read and built", () => {
  const { status, stdout } = sqlxc(shop(), ["run", "--tags", "marts", "--show", "total"], { CI: "true", NO_COLOR: "" });
  expect(status).toBe(0);
  expect(withoutTimes(stdout)).toBe(`Also building analytics.stock: it does not exist yet.

built     analytics.stock          2 rows TIME
          from stock.csv
passed    checks.in_stock TIME
built     analytics.total           1 row TIME

2 built, 1 passed in TIME.

analytics.total
units
─────
    7
`);
});

test("an action in the folder's place gets the command that selects it, with the same tables", () => {
  const { status, stderr } = sqlxc(shop(), ["run", "total", "--schema-suffix", "dev"]);
  expect(status).toBe(1);
  expect(stderr).toContain("use sqlxc run --actions total --schema-suffix dev.");
});

test("a problem that SQL from one placeholder has twice is told once", () => {
  const folder = scratchProject({
    "definitions/both.sqlx": 'config { type: "table" }\nSELECT ${"lib.tidy(1) AS a, lib.tidy(2) AS b"}',
  });
  expect(sqlxc(folder, ["run"]).stdout.match(/error: .*lib\.tidy/g)).toHaveLength(1);
});

test("--show reads a table that requires a filter, and a long name leaves the times in line", () => {
  const folder = scratchProject({
    "definitions/sales_of_each_day.sqlx": `config {
      type: "table", bigquery: { partitionBy: "day", requirePartitionFilter: true }, assertions: { nonNull: ["day"] },
    }
    SELECT DATE '2024-01-02' AS day`,
  });
  const { stdout } = sqlxc(folder, ["run", "--show", "sales_of_each_day"]);
  const [table, audit] = stdout.split("\n");
  expect(audit).toHaveLength(table.length);
  expect(stdout).toContain("2024-01-02");
});

test("a failed assertion shows its count and first rows", () => {
  const { status, stdout } = sqlxc(shop("item,units\npen,-3\n"), ["run"]);
  expect(status).toBe(1);
  expect(withoutTimes(stdout)).toContain(`failed    checks.in_stock           1 row TIME
          assertions/in_stock.sqlx:1: The assertion found these rows.
          item  units
          ────  ─────
          pen      -3
blocked   analytics.total by analytics.stock
`);
});

test("a row that can't be loaded is named by file and line, and the old table stays", () => {
  const folder = shop();
  sqlxc(folder, ["run"]);
  writeFiles(folder, { "stock.csv": "item,units\npen,3\nink,many\n" });
  expect(sqlxc(folder, ["run"])).toMatchObject({ status: 1, stdout: expect.stringMatching(/stock\.csv:3.*many/) });
  expect(sqlxc(folder, ["query", "SELECT SUM(units) AS n FROM analytics.stock", "--csv"]).stdout).toBe("n\n7\n");
});

test("with --json, standard output is one document, also when the run can't start", () => {
  const folder = shop();
  const { actions } = JSON.parse(sqlxc(folder, ["run", "--json"]).stdout);
  expect(actions[0]).toMatchObject({ name: "analytics.stock", type: "load", status: "built", rows: 2 });
  const { status, stdout } = sqlxc(folder, ["run", "--json", "--tags", "mart"]);
  expect([status, JSON.parse(stdout).diagnostics[0].code]).toEqual([1, "unknown-tag"]);
});

test("a dry run and a query create no warehouse", () => {
  const folder = shop();
  expect(sqlxc(folder, ["run", "--dry-run"]).stdout).toContain("analytics.total");
  expect(JSON.parse(sqlxc(folder, ["query", "SELECT 9007199254740993 AS n, 0.5", "--json"]).stdout)).toEqual([
    { n: "9007199254740993", f0_: 0.5 },
  ]);
  expect(existsSync(join(folder, ".sqlxc"))).toBe(false);
});

test("with credentials about, the engine must be named", () => {
  const folder = shop();
  writeFiles(folder, { ".df-credentials.json": '{"projectId": "shop"}' });
  expect(sqlxc(folder, ["run"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--engine local") });
  expect(sqlxc(folder, ["run"], { SQLXC_ENGINE: "local" }).status).toBe(0);
});

test.each([[["run", "--no-such-flag"]], [["run", "--include-deps"]], [["query"]], [["nothing"]]])(
  "%j is a wrong call",
  (args) => {
    expect(sqlxc(shop(), args).status).toBe(2);
  },
);

test("export writes the chosen tables, once they are built", () => {
  const folder = shop();
  expect(sqlxc(folder, ["export"])).toMatchObject({ status: 1, stderr: expect.stringContaining("sqlxc run") });
  sqlxc(folder, ["run"]);
  sqlxc(folder, ["export", "--actions", "stock"]);
  sqlxc(folder, ["export", "--tags", "marts", "--format", "parquet"]);
  expect(readdirSync(join(folder, "exports")).sort()).toEqual(["stock.csv", "total.parquet"]);
  expect(readFileSync(join(folder, "exports/stock.csv"), "utf8")).toBe("item,units\npen,3\n'=cmd,4\n");
});

test("init adds to a .gitignore, and refuses a folder that has a project", () => {
  const folder = scratchFolder({ ".gitignore": "mine" });
  expect(sqlxc(folder, ["init"]).status).toBe(0);
  expect(readFileSync(join(folder, ".gitignore"), "utf8")).toMatch(/^mine\n\.df-credentials\.json\n/);
  expect(sqlxc(folder, ["init"])).toMatchObject({ status: 1, stderr: expect.stringContaining("already exists") });
});

test("Ctrl-C stops a long query, and what was published stays", async () => {
  const endless = "SELECT SUM(a * b * c) AS n FROM x AS a, x AS b, x AS c".replaceAll(
    "x",
    "UNNEST(GENERATE_ARRAY(1.0, 20000))",
  );
  const folder = scratchProject({
    "definitions/quick.sqlx": 'config { type: "table" }\nSELECT 1 AS n',
    "definitions/slow.sqlx": `config { type: "table", dependencies: ["quick"] }\n${endless}`,
  });
  const child = spawn(process.execPath, [COMMAND, "run"], { cwd: folder });
  await once(child.stdout, "data");
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([130, null]);
  expect(sqlxc(folder, ["query", "SELECT n FROM analytics.quick", "--csv"]).stdout).toBe("n\n1\n");
});

test("blocked actions and unchanged assertions share a line, unless the run is verbose", () => {
  const reader = 'config { type: "view" }\nSELECT n FROM ${ref("root")}';
  const folder = scratchProject({
    "definitions/sound.sqlx":
      'config { type: "table", assertions: { nonNull: ["n"], uniqueKey: ["n"] } }\nSELECT 1 AS n',
    "definitions/root.sqlx": 'config { type: "table" }\nSELECT 1 / 0 AS n',
    ...Object.fromEntries(["a", "b", "c", "d"].map((name) => [`definitions/${name}.sqlx`, reader])),
  });
  sqlxc(folder, ["run"]);
  const linesOf = (...flags) => sqlxc(folder, ["run", ...flags]).stdout.match(/^(blocked|unchanged (?!analytics)).*/gm);
  expect(linesOf()).toEqual([
    "unchanged 2 assertions",
    "blocked   analytics.a, analytics.b and 2 more, by analytics.root",
  ]);
  expect(linesOf("--verbose")).toHaveLength(6);
  expect(sqlxc(folder, ["run", "--verbose"]).stdout).toMatch(
    /CREATE OR REPLACE TABLE `shop.analytics.root` AS\s+SELECT 1 \/ 0/,
  );
});
