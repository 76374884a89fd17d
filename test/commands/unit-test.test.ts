import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { Checker, readSources } from "../../compiler/analysis/index.js";
import { formatPlace } from "../../compiler/base/source.js";
import { INT64 } from "../../compiler/base/types.js";
import { compareRows } from "../../compiler/commands/test/compare.js";
import { runUnitTests, selectTests } from "../../compiler/commands/test/index.js";
import { formatFailure } from "../../compiler/commands/test/report.js";
import { compile } from "../../compiler/index.js";
import { sqlxc } from "../support/command.js";
import { compileFiles, problemsOf } from "../support/compile.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { project } from "../support/project.js";

/** Runs the files' unit tests, and gives each one's result by its name. */
async function resultsOf(files, engine = "local") {
  const shop = await projectOn(engine, files);
  const compilation = compile(shop.folder);
  expect(compilation.diagnostics).toEqual([]);
  const results = await runUnitTests(compilation, { ...shop.options, projectFolder: shop.folder });
  return Object.fromEntries(results.map((result) => [result.test.target.name, result]));
}

/** Each case is a query, the rows that a test expects of it, and the failure's message or else "passed". */
async function check(cases) {
  const files = cases.flatMap(([query, expected], index) => [
    [`view_${index}`, `config { type: "view" }\n${query}`],
    [`test_${index}`, `config { type: "test", dataset: "view_${index}" }\n${expected}`],
  ]);
  const results = await resultsOf(Object.fromEntries(files));
  const outcomes = cases.map(([query, expected], index) => [query, expected, outcomeOf(results[`test_${index}`])]);
  expect(outcomes).toEqual(cases);
}

const outcomeOf = ({ diagnostics }) => diagnostics.map(({ message }) => message).join(" ") || "passed";
const outcomesOf = (results) =>
  Object.fromEntries(Object.entries(results).map(([name, one]) => [name, outcomeOf(one)]));

const DIFFERENT = "1 row is different.";
const ORDER = "The rows are right, but the query's ORDER BY gives another order.";
const numbers = (list) => `SELECT n FROM UNNEST([${list}]) AS n`;

test("values are equal as a reader would have it, and no further", () =>
  check([
    ["SELECT 1 AS a, 'x' AS b, 3 AS c", "SELECT 'x' AS B, 1 AS a", "passed"],
    ["SELECT 0.1 + 0.2 AS a, NUMERIC '2.50' AS b, 4.0 AS c", "SELECT 0.3 AS a, 2.5 AS b, 4 AS c", "passed"],
    ["SELECT CAST(NULL AS DATE) AS a, CAST('nan' AS FLOAT64) b", "SELECT NULL a, IEEE_DIVIDE(0, 0) b", "passed"],
    ["SELECT [STRUCT(1.0 AS a, 'x' AS b)] AS s", "SELECT [STRUCT(1 AS a, 'x' AS b)] AS s", "passed"],
    ["SELECT [1, 2] AS a", "SELECT [2, 1] AS a", DIFFERENT],
    ["SELECT 9007199254740993 AS a", "SELECT 9007199254740992 AS a", DIFFERENT],
    ["SELECT 123456789012.34 AS a", "SELECT 123456789012.35 AS a", DIFFERENT],
    ["SELECT '' AS a", "SELECT CAST(NULL AS STRING) AS a", DIFFERENT],
    ["SELECT '1' AS a", "SELECT 1 AS a", `a is STRING in the result, but INT64 in the expected rows. ${DIFFERENT}`],
    ["SELECT 1 AS a", "SELECT 1 AS b", "The result has no column b. Its columns are a."],
    [numbers("1, 1"), numbers("1"), "1 row is not expected."],
    [numbers("1"), numbers("1, 2, 3"), "2 rows are missing."],
    [`${numbers("1")} WHERE FALSE`, "SELECT 1 AS n LIMIT 0", "passed"],
  ]));

test("order counts only under the tested query's ORDER BY, and not among ties", () => {
  const pairs = "SELECT * FROM UNNEST([STRUCT(1 AS k, 'a' AS v), (1, 'b'), (2, 'c')])";
  const letters = (list) => `SELECT v FROM UNNEST([${list}]) AS v`;
  return check([
    [numbers("1, 2"), numbers("2, 1"), "passed"],
    [`SELECT * FROM (${numbers("1, 2")} ORDER BY n)`, numbers("2, 1"), "passed"],
    [`${numbers("1, 2")} ORDER BY n DESC`, numbers("2, 1"), "passed"],
    [`${numbers("1, 2")} ORDER BY n`, numbers("2, 1"), ORDER],
    [`(${numbers("1, 2")} ORDER BY -n)`, numbers("1, 2"), ORDER],
    [`${numbers("1, 2")} |> ORDER BY n |> LIMIT 5`, numbers("2, 1"), ORDER],
    [`${pairs} ORDER BY k`, letters("'b', 'a', 'c'"), "passed"],
    [`${pairs} ORDER BY 1`, letters("'a', 'c', 'b'"), ORDER],
  ]);
});

test("a comparison accounts for every row, whatever their order", () => {
  const columns = ["a", "b"].map((name) => ({ name, type: INT64 }));
  const rows = fc.array(fc.tuple(fc.bigInt(0n, 2n), fc.bigInt(0n, 2n)), { maxLength: 6 });
  const without = (all, side, differences) =>
    all.filter((_, index) => !differences.some((difference) => difference[side]?.number === index + 1));
  const property = fc.property(rows, rows, (expected, actual) => {
    const { differences } = compareRows({ columns, rows: expected }, { columns, rows: actual });
    const sorted = (list) => list.map(String).sort();
    expect(sorted(without(expected, "expected", differences))).toEqual(sorted(without(actual, "actual", differences)));
    expect(differences.length === 0).toBe(String(sorted(expected)) === String(sorted(actual)));
  });
  fc.assert(property);
});

const LINES = `config { type: "table" }\nSELECT 'a' AS sku, 1 AS units, 2.5 AS price, DATE '2025-01-01' AS day`;
const TOTALS = `config { type: "table" }
pre_operations { DECLARE vat DEFAULT 2; DELETE FROM analytics.lines WHERE TRUE }
SELECT sku, units * vat AS units, price, day FROM \${ref("lines")}`;
const testOfTotals = (input, expected) =>
  `config { type: "test", dataset: "totals" }\ninput "lines" {\n  ${input}\n}\n${expected}`;

test("an input may leave columns out, but a misspelt or broken one is an error at its place", async () => {
  const results = await resultsOf({
    lines: LINES,
    totals: TOTALS,
    sparse: testOfTotals("SELECT 3 AS units -- no more", "SELECT 6 AS units, NULL AS day"),
    misspelt: testOfTotals("SELECT 'a' AS sku, 3 AS unit", "SELECT NULL AS units"),
    broken: testOfTotals("SELECT nothing AS units", "SELECT 6 AS units"),
  });
  expect(outcomesOf(results)).toEqual({
    sparse: "passed",
    misspelt: expect.stringContaining("Unrecognized name: units"),
    broken: expect.stringContaining("Unrecognized name: nothing"),
  });
  expect(formatPlace(results.broken.diagnostics[0].place)).toBe("definitions/broken.sqlx:3:10");
});

test("a column that an input leaves out may have a field whose name is a reserved word", async () => {
  const results = await resultsOf({
    trips: `config { type: "view" }\nSELECT 1 AS n, STRUCT('a' AS \`from\`) AS way, [STRUCT('b' AS \`to\`)] AS legs`,
    kept: 'config { type: "incremental" }\nSELECT n, way, legs FROM ${ref("trips")}',
    first: 'config { type: "test", dataset: "kept" }\ninput "trips" { SELECT 2 AS n, [] AS legs }\nSELECT 2 AS n',
    second: `config { type: "test", dataset: "kept" }
      input "trips" { SELECT 2 AS n }\ninput "kept" { SELECT 1 AS n }\nSELECT 1 AS n UNION ALL SELECT 2`,
  });
  expect(outcomesOf(results)).toEqual({ first: "passed", second: "passed" });
});

test("check finds a broken input, and does not mind one that leaves columns out", async () => {
  const { folder } = project({
    lines: LINES,
    totals: TOTALS,
    sparse: testOfTotals("SELECT 3 AS units", "SELECT 6 AS units"),
    broken: testOfTotals("SELECT nothing AS units", "SELECT 6 AS units"),
  });
  const compilation = compile(folder);
  const { diagnostics } = new Checker(compilation, await readSources(compilation.graph, folder)).checkAll();
  expect(diagnostics.map(({ place }) => formatPlace(place))).toEqual(["definitions/broken.sqlx:3:10"]);
});

test("a failure shows each row beside its nearest counterpart", async () => {
  const { wrong } = await resultsOf({
    sales: `config { type: "view" }\nSELECT * FROM UNNEST([STRUCT('ink' AS sku, 2 AS n), ('pen ', 3), ('cap', 7), ('mug', 1)])`,
    wrong: `config { type: "test", dataset: "sales" }\nSELECT * FROM UNNEST([STRUCT('pen' AS sku, 3 AS n), ('mug', 1), ('ink', NULL), ('tee', 9)])`,
  });
  expect(formatFailure(wrong).join("\n")).toBe(
    `definitions/wrong.sqlx:1:1: 2 rows are different, 1 row is missing, 1 row is not expected.
row              sku     n
───  ──────────  ──────  ────
  1  - expected  "pen"   3
     + actual    "pen "
  3  - expected  "ink"   NULL
     + actual            2
  4  - missing   "tee"   9
  3  + extra     "cap"   7
`,
  );
});

describe.each(ENGINES)("on %s", (engine) => {
  test("an input named like an incremental table tests its second run, and nothing else is touched", async () => {
    const latest = (config) => `config { type: "incremental", ${config} }
pre_operations {
  DECLARE since DEFAULT \${when(incremental(), \`(SELECT MAX(day) FROM \${self()})\`, "DATE '2000-01-01'")};
  INSERT analytics.log VALUES (1)
}
post_operations { DELETE FROM \${self()} WHERE units = 0; GRANT \`roles/viewer\` ON TABLE \${self()} TO "user:a@example.com" }
SELECT sku, units, day FROM \${ref("lines")} WHERE day >= since`;
    const lines = `input "lines" { SELECT * FROM UNNEST([STRUCT('a' AS sku, 5 AS units, DATE '2025-01-02' AS day), ('b', 6, '2024-12-31'), ('z', 0, '2025-01-03')]) }`;
    const testOf = (table, stored, expected) =>
      `config { type: "test", dataset: "${table}" }\n${lines}\n${stored && `input "${table}" { ${stored} }`}\nSELECT units FROM UNNEST([${expected}]) AS units`;
    const stored = "SELECT 'a' AS sku, 1 AS units, '2025-01-01' AS day UNION ALL SELECT 'c', 2, NULL";
    const files = {
      lines: LINES,
      merged: latest('uniqueKey: ["sku"]'),
      appended: latest(""),
      first: testOf("merged", "", "5, 6, 0"),
      merges: testOf("merged", stored, "5, 2"),
      appends: testOf("appended", stored, "1, 2, 5"),
      doubles: testOf("appended", stored, "5, 2"),
      stray: testOf("merged", "SELECT 1 AS unit", "1"),
    };
    expect(outcomesOf(await resultsOf(files, engine))).toEqual({
      first: "passed",
      merges: "passed",
      appends: "passed",
      doubles: "1 row is not expected.",
      stray: "The tested table has no column unit.",
    });
  });
});

test("a test of a partitioned job may name its partition", async () => {
  const testOf = (partition) => `config { type: "test", dataset: "recent", partition: "${partition}" }
input "lines" { SELECT day, 1 AS units FROM UNNEST(GENERATE_DATE_ARRAY('2025-01-01', '2025-01-09')) AS day }
SELECT DATE '2025-01-05' AS until, 3 AS units`;
  const results = await resultsOf({
    lines: LINES,
    recent: `config { type: "table", partitionBy: "until", partitionInputs: { lines: { column: "day", before: 2 } } }
SELECT @partition_start AS until, SUM(units) AS units FROM \${ref("lines")}`,
    day: testOf("2025-01-05"),
    month: testOf("2025-01"),
  });
  expect(outcomesOf(results)).toEqual({
    day: "passed",
    month: 'partition must name one day, which "2025-01" does not.',
  });
});

test("an expression is tried on each example", async () => {
  const testOf = (config) => `config { type: "test", ${config} }`;
  const results = await resultsOf({
    "includes/tidy.js": "module.exports = { code: (text) => `NULLIF(UPPER(TRIM(${text})), '12') -- tidy` };",
    mixed: testOf(`expression: tidy.code("raw"), examples: [{ raw: " a'b", gives: "A'B" }, { raw: 12, gives: null }]`),
    typed: testOf(
      `expression: "IF(price > 0, day + 1, NULL)", types: { day: "DATE", price: "NUMERIC" },
      examples: [{ day: "2024-02-28", price: 0.01, gives: "2024-02-29" }, { price: 1, gives: null }]`,
    ),
    wrong: testOf(`expression: "n * 2", examples: [{ n: 1, gives: 2 }, { n: 1.5, gives: 4 }]`),
  });
  expect(outcomesOf(results)).toEqual({ mixed: "passed", typed: "passed", wrong: DIFFERENT });
  expect(formatFailure(results.wrong).join("\n")).toMatch(/2 {2}- expected +1\.5 +4\n +\+ actual +3\n/);
});

test.each([
  ['expression: "1"', "t.sqlx:1:1 missing-key"],
  ['expression: "a", examples: [{ a: 1 }]', "t.sqlx:1:41 wrong-value"],
  ['expression: "a", examples: [{ a: 1, gives: 1 }], types: { b: "DATE" }', "t.sqlx:1:41 wrong-value"],
  ['expression: "a", examples: [{ a: 12345678901234567890, gives: 1 }]', "t.sqlx:1:54 wrong-value"],
  ['expression: "a", examples: [{ a: 1, gives: 1 }], dataset: "t"', "t.sqlx:1:24 conflicting-keys"],
])("a test with %s is refused", (config, problem) => {
  expect(problemsOf({ "t.sqlx": `config { type: "test", ${config} }` })).toEqual([problem]);
});

test("tests are selected by their own names and tags, or by their tables'", () => {
  const { graph } = compileFiles({
    "a.js": `publish("a", { tags: ["daily"] }).query("SELECT 1 x"); publish("b", "SELECT 1 x");
      for (const name of ["a", "b"]) test("of_" + name).dataset(name).expect("SELECT 1 x");`,
  });
  const selected = (selection) => selectTests(graph, selection).map(({ target }) => target.name);
  expect([{}, { tags: ["daily"] }, { actions: ["b"] }, { actions: ["of_b"] }].map(selected)).toEqual([
    ["of_a", "of_b"],
    ["of_a"],
    ["of_b"],
    ["of_b"],
  ]);
});

test("the command asks for no engine and makes no file, and a failed test keeps a run from starting", () => {
  const { folder } = project({
    ".df-credentials.json": '{ "projectId": "shop" }',
    one: 'config { type: "table" }\nSELECT 1 AS n',
    two: 'config { type: "test", dataset: "one" }\nSELECT 2 AS n',
  });
  const tested = sqlxc(folder, ["test", "--json"], { SQLXC_ENGINE: "bigquery" });
  expect([tested.status, JSON.parse(tested.stdout).tests[0]]).toMatchObject([
    1,
    { name: "two", status: "failed", differences: [{ row: 1, expected: { n: "2" }, actual: { n: "1" } }] },
  ]);
  const ran = sqlxc(folder, ["run", "--run-tests", "--engine", "local"]);
  expect([ran.status, ran.stdout]).toEqual([1, expect.stringContaining("Failed: two\nNothing was run.")]);
  expect(existsSync(join(folder, ".sqlxc"))).toBe(false);
});

describe.each(ENGINES)("functions, wildcards and structs on %s", (engine) => {
  const routine = (sql) => `config { type: "operations", hasOutput: true }\nCREATE OR REPLACE ${sql}`;
  const testOf = (table, inputs, expected) => `config { type: "test", dataset: "${table}" }\n${inputs}\n${expected}`;

  test("a test calls the project's functions, which read its inputs", async () => {
    const results = await resultsOf(
      {
        visits: 'config { type: "table" }\nSELECT 1 AS minutes, "x" AS page',
        in_seconds: routine("FUNCTION ${self()}(minutes INT64) AS (analytics.times(minutes, 60))"),
        helpers: "CREATE OR REPLACE FUNCTION analytics.times(a INT64, b INT64) AS (a * b)",
        longer: routine(
          'TABLE FUNCTION ${self()}(least INT64) AS SELECT page, ${ref("in_seconds")}(visits.minutes) AS seconds FROM ${ref("visits")} WHERE minutes > least',
        ),
        long_visits:
          'config { type: "view" }\npre_operations { DECLARE one INT64 DEFAULT 1 }\nSELECT seconds FROM ${ref("longer")}((one))',
        reads_input: testOf(
          "long_visits",
          'input "visits" { SELECT * FROM UNNEST([1, 3]) AS minutes }',
          "SELECT 180 AS seconds",
        ),
        replaced: testOf("long_visits", 'input "longer" { SELECT 7 AS seconds }', "SELECT 7 AS seconds"),
        wrong: testOf("long_visits", 'input "visits" { SELECT 2 AS minutes }', "SELECT 2 AS seconds"),
        bare: 'config { type: "test", expression: "analytics.in_seconds(m)", examples: [{ m: 2, gives: 120 }] }',
      },
      engine,
    );
    expect(outcomesOf(results)).toEqual({
      reads_input: "passed",
      replaced: "passed",
      wrong: DIFFERENT,
      bare: "passed",
    });
  });

  test("an input may name a wildcard, and leave out fields at any depth", async () => {
    const results = await resultsOf(
      {
        "fixtures/logs/day_20240101.jsonl":
          '{"id":1,"who":{"name":"a","home":{"city":"b","zip":"c"}},"tags":[{"key":"k","size":1}]}',
        days: 'config { type: "declaration", schema: "logs", name: "day_*" }',
        seen: `config { type: "view" }
          SELECT id, _TABLE_SUFFIX AS day, who.home.city, who.home.zip, who IS NULL AS unknown,
            (SELECT COUNT(*) FROM UNNEST(tags) WHERE size IS NULL) AS unsized
          FROM \${ref("day_*")}`,
        partial: testOf(
          "seen",
          `input "logs", "day_*" {
            SELECT '1' AS _TABLE_SUFFIX, STRUCT(STRUCT('Bath' AS city) AS home) AS who, [STRUCT('k' AS key)] AS tags
            UNION ALL SELECT '2', NULL, []
          }`,
          "SELECT '1' AS day, 'Bath' AS city, FALSE AS unknown, 1 AS unsized UNION ALL SELECT '2', NULL, TRUE, 0",
        ),
        misspelt: testOf(
          "seen",
          `input "day_*" { SELECT '1' AS _TABLE_SUFFIX, STRUCT(STRUCT('Bath' AS ctiy) AS home) AS who }`,
          "SELECT NULL AS city",
        ),
      },
      engine,
    );
    expect(outcomesOf(results)).toEqual({ partial: "passed", misspelt: expect.stringContaining("city") });
  });
});
