import { describe, expect, test } from "@jest/globals";
import { Checker } from "../../compiler/analysis/index.js";
import { compileFiles } from "../support/compile.js";

const NO_SOURCES = { loads: new Map(), fixtures: new Map(), diagnostics: [] };
const TABLES = {
  "orders.sqlx": `config { type: "table", assertions: { nonNull: ["id"] } }
    SELECT 1 AS id, 1 AS buyer, CURRENT_DATE AS day, 2.5 AS total, [1] AS items`,
  "buyers.sqlx": `config { type: "table" }\nSELECT 1 AS buyer, 'a' AS city`,
};

const fileOf = (sql, config = "") =>
  `config { type: "table"${config} }\n${sql.replace(/\b(ORDERS|BUYERS)\b/g, (name) => `\${ref("${name.toLowerCase()}")}`)}`;

function warningsOf(sql, config?, more = {}) {
  const compilation = compileFiles({ ...TABLES, "t.sqlx": fileOf(sql, config), ...more });
  return new Checker(compilation, NO_SOURCES).checkAll({ lint: true }).diagnostics;
}

const codesOf = (...given: Parameters<typeof warningsOf>) => warningsOf(...given).map(({ code }) => code);

const LEFT = "SELECT id FROM ORDERS AS o LEFT JOIN BUYERS AS b USING (buyer) WHERE";
const CASES = {
  "null-comparison": [
    [
      "SELECT id FROM ORDERS WHERE buyer = NULL",
      "SELECT NULL <> id AS x FROM ORDERS",
      "SELECT CASE id WHEN NULL THEN 1 END AS x FROM ORDERS",
    ],
    ["SELECT id FROM ORDERS WHERE buyer IS NULL", "FROM ORDERS |> SET id = NULL"],
  ],
  "not-in-nullable": [
    [
      "SELECT city FROM BUYERS WHERE buyer NOT IN (SELECT buyer FROM ORDERS)",
      "WITH o AS (SELECT buyer AS b FROM ORDERS) SELECT city FROM BUYERS WHERE buyer NOT IN (SELECT b FROM o)",
      "SELECT city FROM BUYERS WHERE buyer NOT IN (1, NULL)",
    ],
    [
      "SELECT city FROM BUYERS WHERE buyer NOT IN (SELECT id FROM ORDERS)",
      "SELECT city FROM BUYERS WHERE buyer NOT IN (SELECT buyer FROM ORDERS WHERE buyer IS NOT NULL)",
      "WITH o AS (SELECT * FROM ORDERS WHERE buyer > 0) SELECT city FROM BUYERS WHERE buyer NOT IN (SELECT buyer FROM o)",
      "SELECT city FROM BUYERS WHERE buyer NOT IN (SELECT IFNULL(buyer, 0) FROM ORDERS)",
    ],
  ],
  "left-join-undone": [
    [
      `${LEFT} b.city != 'a'`,
      `${LEFT} total > 0 AND (city = 'a' OR LOWER(city) IN ('b'))`,
      "FROM ORDERS |> LEFT JOIN BUYERS AS b USING (buyer) |> WHERE b.city = 'a'",
    ],
    [
      `${LEFT} b.city IS NULL`,
      `${LEFT} \${"b.city = 'a'"}`,
      `${LEFT} b.city = 'a' OR b.city IS NULL`,
      `${LEFT} IFNULL(b.city, '') != 'a' AND buyer > 0`,
      `${LEFT} b.city IS NOT NULL AND b.city != ''`,
      "SELECT id FROM ORDERS AS o LEFT JOIN o.items AS item WHERE item > 0",
    ],
  ],
  "join-without-condition": [
    [
      "SELECT id FROM ORDERS, BUYERS WHERE total > 0",
      "SELECT id FROM ORDERS AS o JOIN BUYERS AS b ON o.buyer = o.buyer",
    ],
    [
      "SELECT id FROM ORDERS AS o, BUYERS AS b WHERE o.buyer = b.buyer",
      "SELECT id FROM ORDERS CROSS JOIN BUYERS",
      "SELECT id FROM ORDERS AS o, o.items AS one, UNNEST(o.items) AS item",
      "WITH most AS (SELECT MAX(total) AS m FROM ORDERS) SELECT id FROM ORDERS, most",
    ],
  ],
  "unused-cte": [
    ["WITH a AS (SELECT 1 AS n) SELECT 2 AS n", "WITH orders AS (SELECT id FROM ORDERS) SELECT id FROM ORDERS"],
    [
      "WITH a AS (SELECT 1 AS n), b AS (SELECT (SELECT n FROM A) AS n) SELECT n FROM b",
      'WITH a AS (SELECT 1 AS n) SELECT id FROM ORDERS ${when(false, "WHERE id IN (SELECT n FROM a)")}',
    ],
  ],
};

describe.each(Object.entries(CASES))("%s", (code, [wrong = [], right = []]) => {
  test.each(wrong)("warns of %s", (sql) => expect(codesOf(sql)).toEqual([code]));
  test.each(right)("passes %s", (sql) => expect(codesOf(sql)).toEqual([]));

  test("is switched off by a comment on its line, or in sqlxc.yaml, and by no other code", () => {
    expect(codesOf(`${wrong[0]} -- sqlxc: ignore other, ${code}`)).toEqual([]);
    expect(codesOf(`${wrong[0]} -- sqlxc: ignore other`)).toEqual([code]);
    expect(codesOf(wrong[0], "", { "/sqlxc.yaml": `lint:\n  ${code}: off` })).toEqual([]);
  });
});

test("a description needs its column, also within a struct", () => {
  const config = ', columns: { ID: "a", totl: "b", at: { columns: { city: "c", town: "d" } } }';
  const warnings = warningsOf("SELECT id, total, STRUCT('a' AS city) AS `at` FROM ORDERS", config);
  expect(warnings.map(({ message, hint }) => `${message} ${hint}`)).toEqual([
    expect.stringMatching(/describes totl, .* Did you mean "?total/),
    expect.stringContaining("describes at.town,"),
  ]);
  expect(codesOf("SELECT * FROM outside.t", config)).not.toContain("unknown-described-column");
});

test.each([
  ["SUM(total) OVER (PARTITION BY buyer ORDER BY day)", 0, true],
  ["LAG(total) OVER (ORDER BY day)", 0, true],
  ["SUM(total) OVER (ORDER BY day)", 6, true],
  ["SUM(total) OVER daily", 0, false],
  ["LAG(total) OVER (ORDER BY day)", 1, false],
  ["SUM(total) OVER (ORDER BY day ROWS 6 PRECEDING)", 6, false],
])("in a job, %s with %d days before: %s", (window, before, warns) => {
  const config = `, bigquery: { partitionBy: "day" }, partitionInputs: { orders: { column: "day", before: ${before} } }`;
  const sql = `SELECT day, ${window} AS n FROM ORDERS WINDOW daily AS (PARTITION BY day)`;
  expect(codesOf(sql, config)).toEqual(warns ? ["window-across-partitions"] : []);
  expect(codesOf(sql)).toEqual([]);
});

test.each([
  ["SELECT id FROM ORDERS WHERE (id + 1)<>NULL", "SELECT id FROM ORDERS WHERE (id + 1) IS NOT NULL"],
  ["WITH a AS (\n  SELECT id FROM ORDERS\n)\nSELECT 1 AS n", "SELECT 1 AS n"],
  ["WITH a AS (SELECT 1 AS n),\n-- Kept.\nb AS (SELECT 2 AS n) FROM b", "WITH -- Kept.\nb AS (SELECT 2 AS n) FROM b"],
  ["WITH a AS (SELECT 1 AS n),\nb AS (SELECT 2 AS n) FROM a", "WITH a AS (SELECT 1 AS n) FROM a"],
])("the fix mends %j", (sql, mended) => {
  const text = fileOf(sql);
  const [{ place, text: replacement }] = warningsOf(sql)[0]!.fix!.edits;
  const start =
    text
      .split("\n")
      .slice(0, place.line - 1)
      .join("\n").length + place.column;
  expect(text.slice(0, start) + replacement + text.slice(start + place.length)).toBe(fileOf(mended));
});
