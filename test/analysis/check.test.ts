import { describe, expect, test } from "@jest/globals";
import { Checker } from "../../compiler/analysis/index.js";
import { formatPlace } from "../../compiler/base/source.js";
import { checkJson } from "../../compiler/commands/check.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { memoryFiles } from "../../compiler/dataform/project/files.js";
import { scratchProject, SETTINGS, sqlxc } from "../support/command.js";
import { codeBlocks } from "../support/manual.js";
import { REPOSITORY } from "../support/shared.js";

const NO_SOURCES = { loads: new Map(), fixtures: new Map(), diagnostics: [] };
const ORDERS = `config { type: "table" }\nSELECT 1 AS id, 'a' AS shop, 2.5 AS total, CURRENT_DATE AS day`;

function compile(definitions: Record<string, string>) {
  const files = Object.entries({ orders: ORDERS, ...definitions }).map(([name, text]) => [
    `definitions/${name}.sqlx`,
    text,
  ]);
  return compileProject(memoryFiles({ "workflow_settings.yaml": SETTINGS, ...Object.fromEntries(files) }));
}

const checked = (definitions: Record<string, string>) =>
  new Checker(compile(definitions), NO_SOURCES).checkAll({ lineage: true });

function check(definitions: Record<string, string>, expected: string[]) {
  const errors = checked(definitions).diagnostics.filter(({ severity }) => severity === "error");
  expect(errors.map(({ code, place }) => `${formatPlace(place!).replace("definitions/", "")} ${code}`)).toEqual(
    expected,
  );
}

describe("errors", () => {
  test("stand at the user's own line, whatever the holes before them render to", () => {
    const text =
      'config { type: "view" }\nSELECT ${"1 AS a,\\n\\n2 AS b"},\n  totl, ${"nope"} AS c, shop + 1 AS d FROM ${ref("orders")}';
    check({ a: text }, ["a.sqlx:3:3 unknown-column", "a.sqlx:3:9 unknown-column", "a.sqlx:3:25 type-mismatch"]);
  });

  test("set off no others downstream", () => {
    const reader = (name: string) => `config { type: "view" }\nSELECT x + 1 AS y FROM \${ref("${name}")}`;
    const definitions = {
      a: 'config { type: "view" }\nSELECT nope AS x',
      b: reader("a"),
      c: 'config { type: "view" }\nSELECT 1 AS w,, 2 AS x',
      d: reader("c"),
    };
    check(definitions, ["a.sqlx:2:8 unknown-column", "c.sqlx:2:15 sql-syntax"]);
  });

  test("are found in pre and post operations, which share the query's variables", () => {
    const text = `config { type: "table" }
pre_operations { DECLARE floor DEFAULT 1; CREATE TEMP FUNCTION half(x FLOAT64) AS (x / 2) }
SELECT half(total) AS h FROM \${ref("orders")} WHERE id > floor
post_operations { DELETE \${self()} WHERE total = 0 }`;
    check({ a: text }, ["a.sqlx:4:42 unknown-column"]);
  });

  test("are found in an incremental table's later runs, against its own columns", () => {
    const text = (column: string) =>
      `config { type: "incremental", uniqueKey: ["id"] }\nSELECT id, day FROM \${ref("orders")} o\n\${when(incremental(), \`WHERE day > (SELECT MAX(s.${column}) FROM \${self()} s)\`)}`;
    check({ a: text("day") }, []);
    check({ a: text("total") }, ["a.sqlx:3:1 unknown-column"]);
  });

  test("are found in a config that names a missing column", () => {
    const table = (config: string) => `config { ${config} }\nSELECT id FROM \${ref("orders")}`;
    const { diagnostics } = checked({
      a: table('type: "table", assertions: { nonNull: ["a1"] }'),
      b: table('type: "incremental", uniqueKey: ["b1"]'),
      c: table('type: "table", bigquery: { partitionBy: "c1" }'),
    });
    expect(diagnostics.map(({ place, message }) => [place!.file, /\b[abc]1\b/.exec(message)?.[0]])).toEqual(
      ["a", "b", "c"].map((name) => [`definitions/${name}.sqlx`, `${name}1`]),
    );
  });

  test("are found in what reads an operation's table or calls its function", () => {
    const made =
      'config { type: "operations", hasOutput: true }\nCREATE TABLE ${self()} (n INT64);\nCREATE FUNCTION analytics.f(s STRING) AS (s)';
    check({ made, b: 'config { type: "view" }\nSELECT m, analytics.f(n) AS x FROM ${ref("made")}' }, [
      "b.sqlx:2:8 unknown-column",
      "b.sqlx:2:23 type-mismatch",
    ]);
  });
});

test("what is not known is noted, and a disabled action is left alone", () => {
  const { actions, diagnostics } = checked({
    a: 'config { type: "view" }\nSELECT ST_REGIONSTATS(shape) AS area, * FROM raw.parcels',
    b: 'config { type: "view" }\nSELECT area, owner FROM ${ref("a")}',
    c: 'config { type: "view", disabled: true }\nSELECT nope',
  });
  expect(diagnostics.map(({ severity, code }) => `${severity} ${code}`)).toEqual([
    "note unsupported",
    "note undescribed-table",
  ]);
  expect(Object.fromEntries(actions.map(({ action, status }) => [action.target.name, status]))).toEqual({
    orders: "passed",
    a: "partial",
    b: "partial",
    c: "skipped",
  });
});

test("lineage leads through temporary tables and later inserts", () => {
  const text = `config { type: "table" }
pre_operations { CREATE TEMP TABLE t AS SELECT total * id AS x FROM \${ref("orders")} }
SELECT x AS amount FROM t
post_operations { INSERT \${self()} (amount) SELECT fee FROM raw.fees }`;
  const { columns } = checkJson(checked({ a: text })).actions.find(({ name }) => name === "analytics.a")!;
  const sources = [
    { table: "shop.analytics.orders", column: "id" },
    { table: "shop.analytics.orders", column: "total" },
    { table: "shop.raw.fees", column: "fee" },
  ];
  expect(columns).toEqual([{ name: "amount", type: "FLOAT64", sources }]);
});

test("one edited action can be checked again, and then its dependents", () => {
  const reader = { a: 'config { type: "view" }\nSELECT total FROM ${ref("orders")}' };
  const checker = new Checker(compile(reader), NO_SOURCES);
  expect(checker.checkAll().diagnostics).toEqual([]);
  const edited = compile({ ...reader, orders: ORDERS.replace("total", "amount") });
  expect(edited.graph.actions.map((action) => checker.check(action).status)).toEqual(["passed", "failed"]);
});

describe("the command", () => {
  test("prints what the manual shows", () => {
    const [sqlx, session, json] = ["sql", "console", "json"].map(
      (language) => codeBlocks("docs/check.md", language)[0]!,
    );
    const folder = scratchProject({
      "definitions/takings.sqlx": sqlx,
      "fixtures/raw/receipts.csv": "shop_id,cents\n1,250\n",
    });
    const { status, stdout, stderr } = sqlxc(folder, ["check"]);
    expect([status, `$ sqlxc check\n${stderr}${stdout}`]).toEqual([1, session]);

    const mended = scratchProject({
      "definitions/takings.sqlx": sqlx.replace("cnets", "cents"),
      "fixtures/raw/receipts.csv": "shop_id,cents\n1,250\n",
    });
    const result = sqlxc(mended, ["check", "--json"]);
    expect([result.status, JSON.parse(result.stdout).actions]).toEqual([0, [JSON.parse(json)]]);
  });

  test("takes a load's columns from its file, or from its fields where the file is elsewhere", () => {
    const files = {
      "definitions/raw.sqlx": 'config { type: "load", from: "data/*.csv", fields: { day: "DATE" } }',
      "definitions/a.sqlx": 'config { type: "view" }\nSELECT LENGTH(day) AS n, price FROM ${ref("raw")}',
    };
    expect(sqlxc(scratchProject(files), ["check"]).stdout).toMatch(
      /only the fields of analytics.raw are known[^]*: 1 error/,
    );
    expect(sqlxc(scratchProject({ ...files, "data/a.csv": "day,cost\n2024-01-01,1\n" }), ["check"]).stdout).toContain(
      ": 2 errors",
    );
  });

  test("finds the retail project sound, and leaves nothing of it unchecked", () => {
    expect(sqlxc(REPOSITORY, ["check"])).toMatchObject({
      status: 0,
      stderr: "",
      stdout: expect.stringMatching(/^Checked \d+ actions: no errors\.\n$/),
    });
  });
});
