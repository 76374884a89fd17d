import { describe, expect, test } from "@jest/globals";
import { errorOf } from "../support/sql.js";
import { check, NAN } from "./check.js";

const FLOATS = `FROM UNNEST([1, NULL, ${NAN}]) x WITH OFFSET o ORDER BY o`;
const PAIRS = "WITH pairs AS (SELECT 1 AS a, NULL AS b UNION ALL SELECT 3, 4)";
const ZERO_AND_ONE = "WITH t AS (SELECT 0 AS x UNION ALL SELECT 1)";

describe("comparison", () => {
  test.each([
    [
      `SELECT x = x, x != x, x < 2, x > 0, x >= x ${FLOATS}`,
      "true false true true true | NULL NULL NULL NULL NULL | false true false false false",
    ],
    [
      `SELECT x = NULL, NULL < x, x BETWEEN 0 AND x, x IS DISTINCT FROM x ${FLOATS}`,
      "NULL NULL true false | NULL NULL NULL false | NULL NULL false false",
    ],
    [
      `SELECT x IN (x), x IN UNNEST([x]), x IN (SELECT y FROM UNNEST([1, ${NAN}]) y) ${FLOATS}`,
      "true true true | NULL NULL NULL | false false false",
    ],
    [`SELECT NULLIF(x, x), CASE x WHEN x THEN 'same' END ${FLOATS}`, "NULL same | NULL NULL | NaN NULL"],
    [
      "SELECT (1, NULL) = (1, NULL), (1, NULL) = (2, NULL), (1, 2) != (1, 3), STRUCT() = STRUCT()",
      "NULL false true true",
    ],
    ["SELECT (1, 2) IN ((1, NULL), (3, 4)), (2, 2) IN ((1, NULL), (3, 4))", "NULL false"],
    [
      `${PAIRS} SELECT (1, 2) IN (SELECT (a, b) FROM pairs), (2, 2) IN (SELECT (a, b) FROM pairs), (3, 4) IN (SELECT (a, b) FROM pairs), (NULL, 4) IN (SELECT (a, b) FROM pairs)`,
      "NULL false true NULL",
    ],
    [
      "SELECT NULL IN UNNEST([]), NULL IN UNNEST([1]), 1 IN UNNEST(CAST(NULL AS ARRAY<INT64>)), 2 NOT IN UNNEST([1, NULL])",
      "false NULL false NULL",
    ],
    [
      `${PAIRS} SELECT x IN UNNEST((SELECT ARRAY_AGG(b) FROM pairs)), x IN UNNEST(GENERATE_ARRAY(1, 0)) FROM UNNEST([4, 5, NULL]) x ORDER BY x`,
      "NULL false | true false | NULL false",
    ],
    [
      "SELECT x IN UNNEST(a) FROM (SELECT NULL AS x, [1] AS a UNION ALL SELECT NULL, [] UNION ALL SELECT 1, NULL)",
      "NULL | false | false",
    ],
    ["SELECT 2 IN UNNEST(a), 1 IN UNNEST(a) FROM (SELECT [1, NULL] AS a)", "NULL true"],
    [
      "SELECT RANGE<DATE> '[UNBOUNDED, 2020-01-01)' < RANGE<DATE> '[2000-01-01, 2001-01-01)', RANGE<DATE> '[2000-01-01, UNBOUNDED)' > RANGE<DATE> '[2000-01-01, 2001-01-01)'",
      "true true",
    ],
  ])("%s", check);
});

describe("only what is needed is evaluated", () => {
  test.each([
    [
      "SELECT IF(x = 0, 0, 1 / x), COALESCE(x, ERROR('no')), CASE x + 0 WHEN 0 THEN 0 WHEN 1 / x THEN 1 END FROM UNNEST([0]) x",
      "0 0 0",
    ],
    [
      "SELECT x != 0 AND 1 / x > 0, x = 0 OR 1 / x > 0 FROM UNNEST([0, 1, NULL]) x",
      "false true | true true | NULL NULL",
    ],
    [`${ZERO_AND_ONE} SELECT IF(x < 5, x, (SELECT x FROM t)) FROM t ORDER BY x`, "0 | 1"],
    [`${ZERO_AND_ONE} SELECT IF(x = 0, NULL, (SELECT SUM(2 / o.x) FROM t)) FROM t AS o ORDER BY x`, "NULL | 4"],
    [
      `${ZERO_AND_ONE} SELECT COALESCE(x, (SELECT MAX(DIV(1, x)) FROM t)), CASE x WHEN 7 THEN (SELECT MAX(1 / x) FROM t) END FROM t ORDER BY x`,
      "0 NULL | 1 NULL",
    ],
    [`${ZERO_AND_ONE} SELECT IF(x = 0, 0, (SELECT SUM(1 / x) FROM t)) FROM t`, /division by zero/i],
    [`${ZERO_AND_ONE} SELECT IF(x = 0, NULL, DIV(1, x) IN (SELECT x FROM t)) FROM t ORDER BY x`, "NULL | true"],
    [`${ZERO_AND_ONE} SELECT x = 0 OR (SELECT MAX(x / o.x) FROM t) > 5 FROM t AS o ORDER BY x`, "true | false"],
    [`${ZERO_AND_ONE} SELECT EXISTS(SELECT 1 / x FROM UNNEST([0]) x), EXISTS(SELECT 1 / x FROM t)`, "true true"],
    ["SELECT IF(x = 0, 0, (SELECT 1 / x)) FROM UNNEST([0, 2]) x", "0 | 0.5"],
  ])("%s", check);
});

describe("each argument is evaluated once", () => {
  test.each([
    ["SELECT WITH(a AS RAND(), a - a)", "0"],
    ["SELECT COUNT(*) BETWEEN 1 AND 199 FROM UNNEST(GENERATE_ARRAY(1, 200)) WHERE RAND() < 0.5", "true"],
    [
      "SELECT (SELECT COUNT(*) FROM UNNEST(a) WHERE RAND() < 0.5) BETWEEN 1 AND 199 FROM (SELECT GENERATE_ARRAY(1, 200) AS a)",
      "true",
    ],
    ["SELECT WITH(a AS x + 1, b AS a * 2, c AS x + 5, d AS b + c, [a, b, c, d]) FROM UNNEST([1]) x", "[2, 4, 6, 10]"],
    [
      `${ZERO_AND_ONE} SELECT WITH(a AS y + 1, b AS a - 1, (SELECT COUNT(*) FROM t WHERE x < b)) FROM UNNEST([1]) y`,
      "1",
    ],
    [
      "SELECT COUNTIF(CASE CAST(RAND() < 0.5 AS INT64) WHEN 0 THEN FALSE WHEN 1 THEN FALSE ELSE TRUE END) FROM UNNEST(GENERATE_ARRAY(1, 200))",
      "0",
    ],
    ["SELECT COUNTIF(NULLIF(RAND() < 0.5, TRUE)) FROM UNNEST(GENERATE_ARRAY(1, 200))", "0"],
    ["WITH r AS (SELECT RAND() AS x) SELECT a.x = b.x FROM r AS a, r AS b", "true"],
    ["SELECT COUNT(DISTINCT CURRENT_TIMESTAMP()) FROM UNNEST(GENERATE_ARRAY(1, 5000))", "1"],
  ])("%s", check);
});

describe("catching errors", () => {
  test.each([
    [
      "SELECT IFERROR(ERROR('a'), 'b'), IFERROR(NULL, 'b'), ISERROR(1 / 0), ISERROR(NULL), NULLIFERROR(CAST('x' AS INT64))",
      "b NULL true false NULL",
    ],
    ["SELECT IFERROR(IFERROR(ERROR('a'), ERROR('b')), 'c'), IFERROR((SELECT e FROM UNNEST([1, 2]) e), 3)", "c 3"],
    ["SELECT IFERROR(4 / x, -1) FROM UNNEST([2, 0, NULL]) x", "2 | -1 | NULL"],
    [`${ZERO_AND_ONE} SELECT IFERROR((SELECT x FROM t), 7)`, "7"],
    ["SELECT IFERROR(ERROR('first'), ERROR('second'))", /^second$/],
    ["SELECT SAFE.SUBSTR(s, 1, -1), SAFE.PARSE_DATE('%Y %j', s) FROM UNNEST(['a']) s", "NULL NULL"],
    ["SELECT SAFE.ABS(1 / x) FROM UNNEST([0]) x", /division by zero/i],
    ["SELECT NULLIFERROR(x * 2), NULLIFERROR(x * 2 + 1) FROM UNNEST([9223372036854775807]) x", "NULL NULL"],
    [`${ZERO_AND_ONE} SELECT IFERROR((SELECT SUM(1 / x) FROM t), 7)`, /does not support catching errors in a subquery/],
  ])("%s", check);
});

describe("errors name their place", () => {
  test("one raised while the query runs", async () => {
    const { message, place } = await errorOf(
      "SELECT x,\n  IF(x > 1, ERROR(CONCAT('too big: ', x)), 0)\nFROM UNNEST([1, 2]) x",
    );
    expect([message, place.line, place.column]).toEqual(["too big: 2", 2, 13]);
  });

  test("a function that has no form", async () => {
    const { code, message, place } = await errorOf("SELECT 1,\n  ST_SIMPLIFY(NULL, x) FROM UNNEST([1]) x");
    expect([code, place.line, place.column]).toEqual(["unsupported", 2, 3]);
    expect(message).toContain("ST_SIMPLIFY");
  });
});

describe("the user's text stays text", () => {
  test.each([
    [
      `SELECT \`a"b\` AS a, LENGTH('a\\x00b'), STRUCT(s.\`x" := 2, "y\` AS \`x' := 2\`)
       FROM (SELECT "'); SELECT 1; --" AS \`a"b\`, STRUCT(1 AS \`x" := 2, "y\`) AS s)`,
      "'); SELECT 1; -- 3 {1}",
    ],
    ["SELECT SAFE.SUBSTR('random() lambda x: TRY( w1 c1', 1, n) FROM UNNEST([-1, 8]) n", "NULL | random()"],
    ["SELECT c2, c1, p0 FROM (SELECT 1 AS c2, 2 AS c1, 3 AS p0) ORDER BY c1", "1 2 3"],
  ])("%s", check);
});

describe("JavaScript functions", () => {
  const define = (signature, body) => `CREATE TEMP FUNCTION f${signature} LANGUAGE js AS r"""${body}""";`;

  test.each([
    [
      `${define("(x FLOAT64, s STRING) RETURNS STRING", "return s + x * 2;")} SELECT f(x, 'n') FROM UNNEST([1.5, NULL]) x`,
      "n3 | n0",
    ],
    [
      `${define("(a ARRAY<STRUCT<d DATE>>) RETURNS STRUCT<n INT64, d DATE>", "return { n: a instanceof Array && a.length, d: a[0].d };")} SELECT f([STRUCT(DATE '2020-02-03')])`,
      "{1, 2020-02-03}",
    ],
    [
      `${define("(j JSON) RETURNS JSON", "return Promise.resolve({ b: j.a });")} SELECT f(JSON '{"a": [1]}')`,
      '{"b":[1]}',
    ],
    [`${define("() RETURNS STRING", "return typeof process + typeof require;")} SELECT f()`, "undefinedundefined"],
    [
      `${define("() RETURNS INT64", "throw new Error('broken');")} SELECT f()`,
      /JavaScript function failed: Error: broken/,
    ],
    [`${define("() RETURNS INT64", "return (;")} SELECT f()`, /JavaScript function failed: SyntaxError/],
    [`${define("() RETURNS DATE", "return 5;")} SELECT f()`, /gave number where DATE was expected/],
  ])("%s", check);

  test("rows keep their results across batches, and SAFE. costs only the rows that fail", () =>
    check(
      `${define("(x FLOAT64) RETURNS FLOAT64", "if (x % 1000 === 0) throw 1; return x % 2 ? x : Promise.resolve(x);")}
       SELECT COUNTIF(SAFE.f(n) = n), COUNTIF(SAFE.f(n) IS NULL) FROM UNNEST(GENERATE_ARRAY(1, 5000)) AS n`,
      "4995 5",
    ));

  test("one that fills its memory fails its query, even under SAFE., and the next query runs", async () => {
    const greedy = define(
      "(x FLOAT64) RETURNS FLOAT64",
      "const kept = []; for (;;) kept.push(new Array(1e6).fill(x));",
    );
    await check(`${greedy} SELECT SAFE.f(n) FROM UNNEST(GENERATE_ARRAY(1, 500)) AS n`, /needs more than the 512 MiB/);
    await check(`${define("() RETURNS INT64", "return 7;")} SELECT f()`, "7");
  });
});
