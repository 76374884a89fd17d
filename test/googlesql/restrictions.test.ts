import { describe, expect, test } from "@jest/globals";
import { sqlFromText } from "../../compiler/base/sql.js";
import type { Catalog } from "../../compiler/googlesql/analysis/index.js";
import { analyseScript } from "../../compiler/googlesql/statements/script.js";

const TABLES = `
  CREATE TABLE d.orders (id INT64, shop INT64, note STRING, price FLOAT64, day DATE, at_time TIMESTAMP, tags ARRAY<STRING>);
  CREATE TABLE d.shops (id INT64, name STRING, opened DATE);
`;

const CATALOG: Catalog = {
  table([dataset = "", name = ""]) {
    if (dataset === "raw") return { kind: "table", table: { dataset, name } };
    const query = "SELECT 1 AS n EXCEPT ALL SELECT 2";
    return dataset === "old" ? { kind: "view", table: { dataset, name }, query } : undefined;
  },
};

function problemsIn(sql: string) {
  return analyseScript(sqlFromText(TABLES + sql), CATALOG).diagnostics.filter(({ severity }) => severity !== "note");
}

type Cases = readonly (readonly [sql: string, message: RegExp])[];

/** Each rejected or doubted statement has just one problem, which says what to write instead. */
function rules(name: string, cases: { rejected: Cases; doubted?: Cases; accepted: readonly string[] }) {
  const reports = (severity: string) => (sql: string, message: RegExp) =>
    expect(problemsIn(sql)).toMatchObject([
      { severity, message: expect.stringMatching(message), hint: expect.any(String) },
    ]);
  describe(name, () => {
    for (const [sql, message] of cases.rejected)
      test(`rejects ${sql.slice(0, 150)}`, () => reports("error")(sql, message));
    for (const [sql, message] of cases.doubted ?? []) test(`warns of ${sql}`, () => reports("warning")(sql, message));
    for (const sql of cases.accepted) test(`accepts ${sql.slice(0, 150)}`, () => expect(problemsIn(sql)).toEqual([]));
  });
}

const ofOrders = (items: string) => `SELECT ${items} FROM d.orders AS o`;

rules("aggregates and windows", {
  rejected: [
    [ofOrders("STRING_AGG(note ORDER BY day DESC NULLS FIRST)"), /DESC NULLS FIRST in an aggregate/],
    [ofOrders("LAST_VALUE(id) OVER (ORDER BY day NULLS LAST)"), /ASC NULLS LAST in a window/],
    [ofOrders("SUM(id) OVER (ORDER BY id DESC NULLS FIRST RANGE 2 PRECEDING)"), /RANGE frame/],
    [ofOrders("ARRAY_AGG(DISTINCT STRUCT(id, shop))"), /ARRAY_AGG with DISTINCT on values of type STRUCT/],
    [ofOrders("APPROX_COUNT_DISTINCT(tags)"), /ARRAY<STRING>/],
    [ofOrders("SUM(price HAVING MAX day)"), /only in ANY_VALUE/],
    [ofOrders("ARRAY_AGG(id RESPECT NULLS) OVER ()"), /RESPECT NULLS and OVER/],
    [ofOrders("STRING_AGG(DISTINCT note) OVER ()"), /DISTINCT and OVER/],
    [ofOrders("SUM(id WHERE id > 1) OVER ()"), /WHERE and OVER/],
    [ofOrders("ARRAY_CONCAT_AGG(tags) OVER ()"), /ARRAY_CONCAT_AGG with OVER/],
    [ofOrders("COUNT(*) OVER (PARTITION BY (id, price))"), /can't partition a window/],
    [`BEGIN DECLARE n INT64; ${ofOrders("SUM(id) OVER (ORDER BY id ROWS n PRECEDING)")}; END`, /offset of a frame/],
    [ofOrders("LAG(id, 1, shop) OVER (ORDER BY day)"), /argument 3 of LAG/],
    [ofOrders("STRING_AGG(note, note)"), /argument 2 of STRING_AGG/],
    [ofOrders("CONTAINS_SUBSTR(note, note)"), /argument 2 of CONTAINS_SUBSTR/],
  ],
  doubted: [[ofOrders("COUNT(*) OVER (PARTITION BY tags)"), /may not partition/]],
  accepted: [
    ofOrders(
      "ARRAY_AGG(id ORDER BY day DESC NULLS LAST), ANY_VALUE(id HAVING MAX day), COUNT(DISTINCT TO_JSON_STRING(tags))",
    ),
    ofOrders("RANK() OVER w, LAG(id) OVER w, SUM(id) OVER (w ROWS 1 PRECEDING)") +
      " WINDOW w AS (ORDER BY day NULLS LAST)",
    ofOrders("COUNT(DISTINCT id) OVER (), LAST_VALUE(id IGNORE NULLS) OVER (ORDER BY day)"),
    ofOrders("(SELECT STRING_AGG(tag, o.note) FROM UNNEST(tags) AS tag)"),
    "CREATE TEMP FUNCTION has(text STRING, word STRING) AS (CONTAINS_SUBSTR(text, word))",
  ],
});

const fullJoin = (on: string, rest = "") => `SELECT o.id FROM d.orders AS o FULL JOIN d.shops AS s ON ${on} ${rest}`;
const merge = (on: string, value: string) =>
  `MERGE d.orders AS o USING (SELECT 1 AS id) AS n ON ${on} WHEN MATCHED THEN UPDATE SET note = ${value}`;
const LOOKUP = "CREATE TEMP FUNCTION name_of(wanted INT64) AS ((SELECT name FROM d.shops WHERE id = wanted LIMIT 1));";

rules("joins and subqueries", {
  rejected: [
    [fullJoin("o.day >= s.opened"), /FULL JOIN/],
    [fullJoin("o.day >= s.opened", "WHERE o.id IS NULL OR s.id IS NULL"), /FULL JOIN/],
    [fullJoin("o.shop = s.id OR o.note = s.name"), /FULL JOIN/],
    [fullJoin("o.shop IS NOT DISTINCT FROM s.id"), /FULL JOIN/],
    ["CREATE TABLE d.t AS WITH j AS (SELECT a.x FROM raw.a FULL JOIN raw.b ON a.x < b.y) SELECT x FROM j", /FULL JOIN/],
    ["SELECT 1 FROM d.shops RIGHT JOIN UNNEST([1]) AS n ON n = id", /UNNEST on the right of a RIGHT JOIN/],
    [
      "SELECT 1 FROM raw.a LEFT JOIN raw.b ON a.x = b.x AND b.day = (SELECT MAX(day) FROM raw.b)",
      /subquery of a table in ON/,
    ],
    ["WITH s AS (SELECT id FROM d.shops) SELECT 1 FROM d.orders AS o JOIN s ON o.shop IN (SELECT id FROM s)", /in ON/],
    [merge("o.id = n.id AND o.day > (SELECT MIN(opened) FROM d.shops)", "''"), /in ON/],
    [merge("o.id = n.id", "(SELECT MAX(name) FROM d.shops AS s WHERE s.id = o.shop)"), /WHEN of MERGE/],
    [ofOrders("(SELECT name FROM d.shops AS s WHERE s.id = o.shop ORDER BY opened LIMIT 1)"), /LIMIT in a correlated/],
    ["SELECT (SELECT name FROM raw.b WHERE b.id = a.id LIMIT 1) FROM raw.a", /LIMIT in a correlated/],
    [LOOKUP + ofOrders("name_of(shop)"), /LIMIT in a correlated/],
    [ofOrders("1") + " WHERE NOT EXISTS (SELECT 1 FROM d.shops AS s WHERE s.opened > o.day)", /EXISTS on a table/],
  ],
  doubted: [
    [ofOrders("(SELECT COUNT(*) FROM d.shops AS s WHERE s.opened > o.day)"), /no equality/],
    [ofOrders("ARRAY(SELECT name FROM d.shops AS s WHERE s.id = o.shop ORDER BY opened)"), /ORDER BY in a correlated/],
    [
      ofOrders("1") + " JOIN d.shops ON EXISTS (SELECT 1 FROM UNNEST(tags) AS tag WHERE tag = name)",
      /EXISTS subquery in ON/,
    ],
  ],
  accepted: [
    fullJoin("o.shop + 1 = s.id AND o.day >= s.opened"),
    fullJoin("o.shop = s.id OR (o.shop IS NULL AND s.id IS NULL)"),
    fullJoin("TRUE"),
    fullJoin("o.day >= s.opened", "WHERE o.id > 0"),
    "SELECT 1 FROM raw.a FULL JOIN raw.b ON a.x = b.y",
    "SELECT 1 FROM (SELECT 1 AS a) FULL JOIN (SELECT 2 AS b) ON a < b",
    "SELECT 1 FROM d.orders AS o LEFT JOIN d.shops AS s ON o.day >= s.opened",
    "WITH cutoff AS (SELECT 3 AS n) SELECT 1 FROM d.orders AS o JOIN d.shops AS s ON s.id = (SELECT n FROM cutoff)",
    ofOrders("(SELECT tag FROM UNNEST(tags) AS tag ORDER BY tag LIMIT 1), (SELECT name FROM d.shops LIMIT 1)"),
    "SELECT (SELECT v FROM UNNEST(a.list) AS v LIMIT 1), (SELECT b.x FROM raw.b WHERE y = 1 LIMIT 1) FROM raw.a",
    ofOrders("(SELECT MAX(name) FROM (SELECT * FROM d.shops LIMIT 9) AS s WHERE s.id = o.shop)"),
    ofOrders("EXISTS (SELECT 1 FROM d.shops AS s WHERE s.id = o.shop AND s.opened > o.day)"),
    "WITH c AS (SELECT * FROM raw.b) SELECT (SELECT c.x FROM c LIMIT 1), (SELECT a.x FROM raw.a LIMIT 1) FROM raw.a AS z",
    `${LOOKUP} SELECT name_of(1 + 1)`,
    merge("o.id = n.id", "(SELECT MAX(name) FROM d.shops)"),
  ],
});

const COUNTER = "WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT n FROM r";

rules("syntax", {
  rejected: [
    ["SELECT 1 FROM d.orders AS o LEFT JOIN LATERAL (SELECT o.id AS n) ON TRUE", /no LATERAL/],
    ["SELECT 1 FROM (SELECT [STRUCT([1] AS b)] AS a) AS t, t.a[0].b", /subscript in FROM/],
    ["SELECT 1 INTERSECT ALL SELECT 1", /no INTERSECT ALL/],
    ["SELECT 1 > ALL (SELECT 2)", /no > ALL/],
    ["SELECT 'a' LIKE ANY (SELECT name FROM d.shops)", /subquery after LIKE ANY/],
    ["SELECT NOT NULL", /bare NULL/],
    [ofOrders("id") + " GROUP BY id, ROLLUP (shop)", /ROLLUP beside/],
    ["SELECT COUNT(*)", /without FROM/],
    ["SELECT 1 FROM d.shops TABLESAMPLE BERNOULLI (5 PERCENT)", /no TABLESAMPLE but/],
    ["SELECT * FROM UNNEST([1]) AS x WITH OFFSET AS o PIVOT (SUM(x) FOR o IN (0))", /PIVOT straight after/],
    [`SELECT * FROM (${COUNTER})`, /only at the start/],
    [`SELECT 1 UNION ALL (${COUNTER})`, /only at the start/],
    [`CREATE TABLE FUNCTION d.f() AS ${COUNTER}`, /only at the start/],
    [COUNTER.replace("ALL", "DISTINCT"), /UNION DISTINCT in a recursive/],
    [COUNTER.replace("n < 3", "n NOT IN (SELECT id FROM d.shops)"), /NOT IN/],
  ],
  doubted: [
    [ofOrders("id = NULL"), /never true/],
    ["SELECT id FROM d.shops LIMIT 1 + 1", /not a literal/],
    ["SELECT [1] UNION DISTINCT SELECT [2]", /ARRAY<INT64>/],
    ["FROM d.shops |> ASSERT id > 0", /ASSERT/],
    ["WITH RECURSIVE a AS (WITH b AS (SELECT 1 AS n) SELECT n FROM b) SELECT n FROM a", /WITH inside/],
    [ofOrders("CAST(day AS STRING FORMAT 'nonsense')"), /format/],
  ],
  accepted: [
    `CREATE TABLE d.t AS (${COUNTER})`,
    `CREATE VIEW d.v AS ${COUNTER}`,
    `INSERT d.shops (id) ${COUNTER}`,
    "SELECT 'a' LIKE ANY UNNEST(ARRAY(SELECT name FROM d.shops))",
    "SELECT n FROM old.made_by_an_earlier_release",
  ],
});

rules("functions", {
  rejected: [
    [ofOrders("ADD_MONTHS(day, 1)"), /no function ADD_MONTHS/],
    [ofOrders("IS_FIRST(1) OVER (ORDER BY id)"), /no function IS_FIRST/],
    [ofOrders("nvl(id, 0)"), /Function not found: nvl/],
    ["SELECT * FROM GAP_FIL(TABLE d.orders)", /Table function not found/],
    ["CREATE TEMP FUNCTION left_pad() AS (1); CREATE VIEW d.v AS SELECT left_pad() AS n", /not found/],
    ["CREATE TEMP FUNCTION concat(a INT64) AS (a)", /function of its own/],
  ],
  doubted: [[ofOrders("ZEROIFNULL(id)"), /does not document the function ZEROIFNULL/]],
  accepted: ["CREATE TEMP FUNCTION add_months(d DATE, n INT64) AS (d + 30 * n); " + ofOrders("add_months(day, 1)")],
});

test.each([
  ["COALESE(id, 0)", "Did you mean COALESCE?"],
  ["NET.HOTS(note)", "Did you mean NET.HOST?"],
  ["ST_DISTANSE(id, id)", "Did you mean ST_DISTANCE?"],
])("%s is not found, with the nearest name", (call, hint) => {
  expect(problemsIn(ofOrders(call))).toMatchObject([{ code: "unknown-function", hint }]);
});

test.each([
  ofOrders("SESSION_USER()"),
  ofOrders("keys.rank_of(id)"),
  "EXECUTE IMMEDIATE 'CREATE TEMP FUNCTION made() AS (1)'; SELECT made()",
])("a function that may exist is only refused: %s", (sql) => {
  expect(problemsIn(sql).map(({ code }) => code)).toEqual(["unsupported"]);
});

const nested = (depth: number) => `${"STRUCT<a ".repeat(depth)}INT64${">".repeat(depth)}`;
const withOptions = (options: string) => `CREATE TABLE d.t (a INT64) OPTIONS (${options})`;
const partitioned = (by: string) => `CREATE TABLE d.t PARTITION BY ${by} AS SELECT * FROM d.orders`;
const columns = (count: number) => Array.from({ length: count }, (_, index) => `c${index} INT64`).join(", ");

rules("definitions", {
  rejected: [
    ["CREATE SCHEMA `north-east`", /"-" in the dataset name north-east/],
    ["CREATE VIEW d.`copy (2)` AS SELECT 1 AS n", /"\(" in the table name/],
    [`CREATE TABLE d.\`${"é".repeat(513)}\` (a INT64)`, /1,026 bytes/],
    ["ALTER TABLE d.shops RENAME TO `shops!`", /table name/],
    ["CREATE FUNCTION d.`two words`() AS (1)", /routine name/],
    ["SELECT 1 AS `km/h`", /column name km\/h/],
    ["CREATE TABLE d.t AS SELECT [STRUCT(1 AS `a.b`)] AS list", /column name a\.b/],
    ["ALTER TABLE d.shops RENAME COLUMN name TO `name?`", /column name/],
    [`CREATE TABLE d.t (${"c".repeat(301)} INT64)`, /301 characters/],
    ["CREATE TABLE d.t (_change_type STRING)", /for itself/],
    ["CREATE TABLE d.t AS SELECT STRUCT(1 AS a, 2 AS A) AS s", /two fields/],
    ["CREATE TABLE d.t AS SELECT STRUCT() AS s", /no fields/],
    [`CREATE TABLE d.t (s ${nested(16)})`, /15 levels/],
    [`CREATE TABLE d.t (${columns(10_001)})`, /10,001 columns/],
    [`CREATE VIEW d.v AS SELECT '${"x".repeat(270_000)}' AS s`, /query of this view/],
    ["CREATE TABLE d.t (a STRING DEFAULT LOWER('A'))", /default/],
    [
      `CREATE TABLE d.t (s STRUCT<a INT64 OPTIONS (description = '${"x".repeat(1025)}')>)`,
      /description of a has 1,025/,
    ],
    [withOptions(`description = '${"x".repeat(16_385)}'`), /16,385/],
    [withOptions("labels = [('Team', 'a')]"), /label key "Team"/],
    [withOptions("labels = [('owner', 'a@b.c')]"), /value "a@b.c"/],
    [withOptions("descripton = 'x'"), /no option descripton/],
    [withOptions("description = 5"), /must be STRING/],
    [withOptions("description = FORMAT('%d', 5)"), /FORMAT in the option/],
    ["CREATE VIEW d.v OPTIONS (kms_key_name = 'k') AS SELECT 1 AS n", /A view has no option/],
    ["ALTER SCHEMA d SET OPTIONS (max_time_travel_hours = 50)", /can't be 50/],
    [partitioned("DATE(day)"), /DATE of a column of type DATE/],
    [partitioned("DATE(at_time, 'Europe/Oslo')"), /second argument/],
    [partitioned("DATE_TRUNC(day, WEEK)"), /to the WEEK/],
    [partitioned("RANGE_BUCKET(price, GENERATE_ARRAY(0.0, 9.0))"), /FLOAT64/],
    [partitioned("RANGE_BUCKET(id, [1, 5, 50])"), /equal width/],
    [partitioned("RANGE_BUCKET(id, GENERATE_ARRAY(0, 100010, 10))"), /10,001 ranges/],
  ],
  doubted: [
    [withOptions("brand_new_feature = TRUE"), /documents no option/],
    [withOptions("partition_expiration_days = 3"), /not partitioned/],
    [partitioned("DATE_TRUNC(day, DAY)"), /does not document/],
  ],
  accepted: [
    "CREATE TABLE d.`étudiant-01 b` (`% of total` INT64, `列` INT64, `1st` DATE DEFAULT CURRENT_DATE())",
    `CREATE TABLE d.t (${"c".repeat(300)} ${nested(15)} OPTIONS (description = '${"😀".repeat(1024)}'))`,
    withOptions(
      "labels = [('équipe', ''), ('a-1', 'b_2')], expiration_timestamp = CURRENT_TIMESTAMP(), description = NULL",
    ),
    partitioned("DATETIME_TRUNC(at_time, HOUR)"),
    partitioned("RANGE_BUCKET(id, GENERATE_ARRAY(0, 100000, 10))"),
  ],
});

const materialized = (query: string, options = "") => `CREATE MATERIALIZED VIEW d.m ${options} AS ${query}`;
const TOTALS = "SELECT shop, SUM(price) AS total FROM d.orders GROUP BY shop";
const ANEW = 'OPTIONS (allow_non_incremental_definition = TRUE, max_staleness = INTERVAL "4" HOUR)';

rules("materialized views", {
  rejected: [
    [materialized(ofOrders("SUM(price) / 2 AS half")), /computed from an aggregate/],
    [materialized(`${TOTALS} HAVING total > 1`), /computed from an aggregate/],
    [materialized(`WITH t AS (${TOTALS}) SELECT * FROM t WHERE total > 1`), /computed from an aggregate/],
    [materialized(`SELECT total, COUNT(*) AS n FROM (${TOTALS}) GROUP BY total`), /second GROUP BY/],
    [materialized(ofOrders("STDDEV(price) AS spread")), /STDDEV/],
    [materialized(ofOrders("COUNT(DISTINCT shop) AS n")), /COUNT with DISTINCT/],
    [materialized(ofOrders("ANY_VALUE(STRUCT(id)) AS one")), /of a STRUCT/],
    [materialized(ofOrders("RANK() OVER (ORDER BY id) AS place")), /window function/],
    [materialized(`${TOTALS} ORDER BY shop`), /ORDER BY/],
    [materialized(ofOrders("o.id") + " JOIN d.orders AS p USING (shop)"), /to itself/],
    [materialized(ofOrders("o.id") + " RIGHT JOIN d.shops USING (id)"), /RIGHT JOIN/],
    [`CREATE FUNCTION d.f() AS (1); ${materialized(ofOrders("d.f() AS n"))}`, /function of your own/],
    [materialized(ofOrders("id") + " WHERE day < CURRENT_DATE", ANEW), /CURRENT_DATE/],
    [materialized(COUNTER, ANEW), /only at the start/],
    [materialized(TOTALS, "OPTIONS (allow_non_incremental_definition = TRUE)"), /needs the option max_staleness/],
    [materialized(ofOrders("day"), "PARTITION BY day"), /partitioned only if/],
    [`${materialized(TOTALS)}; CREATE MATERIALIZED VIEW d.n AS SELECT shop FROM d.m`, /can't read another/],
  ],
  accepted: [
    materialized(`WITH t AS (${TOTALS}) SELECT shop + 1 AS next, total FROM t`),
    materialized("SELECT name, COUNT(*) AS n FROM d.orders AS o LEFT JOIN d.shops AS s ON s.id = o.shop GROUP BY 1"),
    materialized(`${TOTALS} HAVING total > 1`, ANEW),
  ],
});
