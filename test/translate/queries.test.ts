import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { answerTo, check, INFINITY, NAN } from "./check.js";

const ARRAYS = "(SELECT 1 AS id, [3, 1, 3] AS a UNION ALL SELECT 2, [] UNION ALL SELECT 3, NULL)";
const TAGGED = "WITH t AS (SELECT * FROM UNNEST([STRUCT('number' AS kind, '1' AS v), ('text', 'a')]))";

describe("order", () => {
  const values = `UNNEST([1, NULL, ${NAN}, -${INFINITY}, 0]) x`;
  test.each([
    [`SELECT x FROM ${values} ORDER BY x`, "NULL | NaN | -Infinity | 0 | 1"],
    [`SELECT x FROM ${values} ORDER BY x DESC`, "1 | 0 | -Infinity | NaN | NULL"],
    [`SELECT x FROM ${values} ORDER BY x NULLS LAST LIMIT 2 OFFSET 3`, "1 | NULL"],
    [
      "WITH t AS (SELECT 1 AS k) SELECT x, (SELECT COUNT(*) FROM t WHERE k < x) FROM UNNEST([2, 3, 1]) x ORDER BY -x",
      "3 1 | 2 1 | 1 0",
    ],
    ["FROM UNNEST([2, 3, 1]) x |> ORDER BY x DESC |> SELECT x * 10 AS y |> LIMIT 2 |> EXTEND y + 1", "30 31 | 20 21"],
    ["SELECT x FROM (SELECT x FROM UNNEST([3, 1, 2]) x ORDER BY -x LIMIT 2) ORDER BY x", "2 | 3"],
    [
      "SELECT ARRAY(SELECT x FROM UNNEST([INTERVAL 721 HOUR, INTERVAL 1 MONTH, INTERVAL 29 DAY, INTERVAL 1 MONTH - INTERVAL 2 DAY]) x ORDER BY x)",
      "[P1M-2D, P29D, P1M, PT721H]",
    ],
    ["SELECT x FROM UNNEST([1, 2]) x LIMIT 9223372036854775807 OFFSET 1", "2"],
  ])("%s", check);
});

describe("joins", () => {
  test.each([
    [
      `SELECT id, x, o FROM ${ARRAYS} LEFT JOIN UNNEST(a) x WITH OFFSET o ORDER BY id, o`,
      "1 3 0 | 1 1 1 | 1 3 2 | 2 NULL NULL | 3 NULL NULL",
    ],
    [
      `SELECT id, x, o FROM ${ARRAYS} LEFT JOIN UNNEST(a) x WITH OFFSET o ON x < id + 1 ORDER BY id`,
      "1 1 1 | 2 NULL NULL | 3 NULL NULL",
    ],
    [
      `WITH t AS (SELECT 1 AS k) SELECT id, x FROM ${ARRAYS} LEFT JOIN UNNEST(a) x ON x IN (SELECT k FROM t) ORDER BY id`,
      "1 1 | 2 NULL | 3 NULL",
    ],
    [
      "SELECT * FROM UNNEST([1, 2]) a FULL JOIN (SELECT * FROM UNNEST([2, 3]) b) ON b - a = 2 ORDER BY a, b",
      "NULL 2 | 1 3 | 2 NULL",
    ],
    ["SELECT * FROM (SELECT 1 AS a) FULL JOIN (SELECT 'b' AS b) ON FALSE ORDER BY a", "NULL b | 1 NULL"],
    [`SELECT COUNT(*) FROM (SELECT ${NAN} AS a) JOIN (SELECT ${NAN} AS a) USING (a)`, "0"],
    ["SELECT COUNT(*) FROM (SELECT (1, NULL) AS s) JOIN (SELECT (1, NULL) AS s) USING (s)", "0"],
  ])("%s", check);
});

describe("an expression that can fail never sees the rows that were excluded", () => {
  test.each([
    [`${TAGGED} SELECT v FROM t WHERE kind IN (SELECT kind FROM t WHERE kind < 'o') AND CAST(v AS INT64) = 1`, "1"],
    [`${TAGGED} SELECT v FROM t JOIN UNNEST(['number', 'other']) k ON kind = k WHERE CAST(v AS INT64) = 1`, "1"],
    [
      `${TAGGED} SELECT v, k FROM t LEFT JOIN (SELECT 'number' AS k) ON kind = k AND CAST(v AS INT64) = 1 ORDER BY v`,
      "1 number | a NULL",
    ],
    [
      "SELECT * FROM (SELECT DIV(4, x) AS q FROM UNNEST([0, 2]) x JOIN (SELECT * FROM UNNEST([-1, 2]) x) USING (x)) WHERE q > 0",
      "2",
    ],
    ["SELECT COUNT(*) FROM UNNEST(GENERATE_ARRAY(1, 100000)) x WHERE MOD(x, 1000) != 0 AND 1 / MOD(x, 1000) > 5", "0"],
  ])("%s", check);
});

describe("subqueries", () => {
  test.each([
    ["SELECT ARRAY(SELECT DISTINCT x FROM UNNEST(SPLIT('c,a,c,b,z,e')) x)", "[c, a, b, z, e]"],
    [`WITH t AS ${ARRAYS} SELECT (SELECT MAX(IF(id = x, ERROR('met'), 0)) FROM t) FROM UNNEST([2]) x`, /^met$/],
    [
      `${TAGGED} SELECT (SELECT COUNT(*) FROM t WHERE kind = k AND CAST(v AS INT64) = 1) FROM UNNEST(['number']) k`,
      "1",
    ],
    [`${TAGGED} SELECT IF(k = 1, 0, (SELECT COUNT(*) FROM t WHERE CAST(v AS INT64) = 1)) FROM UNNEST([1]) k`, "0"],
    [
      "WITH t AS (SELECT 1 AS b UNION ALL SELECT 3) SELECT NULLIF(x, x) IN (SELECT b FROM t WHERE b = x AND DIV(6, b) > 1) FROM UNNEST([1, 2]) x ORDER BY x",
      "NULL | false",
    ],
    [
      "WITH t AS (SELECT 1 AS b UNION ALL SELECT 3) SELECT ARRAY(SELECT m FROM (SELECT COUNT(*), MAX(l.b) AS m FROM t l JOIN t r USING (b) WHERE x >= b) ORDER BY m) FROM UNNEST([1, 4]) x ORDER BY x",
      "[1] | [3]",
    ],
    [
      "WITH t AS (SELECT -1 AS b) SELECT COALESCE((SELECT MAX(NULLIF(b, -1)) FROM t), SAFE.ABS((SELECT MAX(b) FROM t)))",
      "1",
    ],
    [`SELECT (SELECT x FROM UNNEST(a) x) FROM ${ARRAYS}`, /more than one element/],
    [`WITH t AS ${ARRAYS} SELECT (SELECT id FROM t)`, /more than one element/],
    [
      `SELECT (SELECT x FROM UNNEST(a) x WHERE x < 2), (SELECT COUNT(*) FROM UNNEST(a)), EXISTS(SELECT 1 FROM UNNEST(a)) FROM ${ARRAYS} ORDER BY id`,
      "1 3 true | NULL 0 false | NULL 0 false",
    ],
    [
      "SELECT ARRAY(SELECT DISTINCT x FROM UNNEST([3, 1, 2, 1]) x), ARRAY(SELECT 2 UNION ALL SELECT 1)",
      "[3, 1, 2] [2, 1]",
    ],
    ["SELECT ARRAY(SELECT x * y FROM UNNEST([1, 2]) x, UNNEST([10, x]) y)", "[10, 1, 20, 4]"],
    [
      `SELECT ARRAY(SELECT x + RANK() OVER (ORDER BY x) FROM UNNEST(a) x) FROM ${ARRAYS} ORDER BY id`,
      "[5, 2, 5] | [] | []",
    ],
    [
      `SELECT ARRAY(SELECT x FROM UNNEST(a) x WHERE x IN (SELECT y FROM UNNEST([3, 4]) y)) FROM ${ARRAYS} ORDER BY id`,
      "[3, 3] | [] | []",
    ],
    [
      "WITH t AS (SELECT 1 UNION ALL SELECT 2) SELECT (SELECT SUM(x) FROM t), (SELECT SUM(x) FROM UNNEST([1, 2, 3])) FROM UNNEST([5]) x",
      "10 15",
    ],
    [
      "WITH t AS (SELECT 1 AS x) SELECT EXISTS(SELECT COUNT(*) FROM t WHERE FALSE), (SELECT 5 FROM (SELECT MAX(x) FROM t WHERE FALSE))",
      "true 5",
    ],
  ])("%s", check);

  test("one on an array gives the same whether it becomes a list expression or a join", async () => {
    const element = fc.oneof(fc.constantFrom("NULL", NAN), fc.integer({ min: -2, max: 2 }).map(String));
    const subqueries = (source) => [
      `TO_JSON_STRING(ARRAY(SELECT x + id FROM ${source} WHERE x IS DISTINCT FROM 1 ORDER BY x DESC LIMIT 3 OFFSET 1))`,
      `(SELECT AS STRUCT MIN(x), MAX(x), SUM(x), COUNT(DISTINCT x), ANY_VALUE(-x HAVING MIN x), ANY_VALUE(x HAVING MAX x) FROM ${source})`,
      `(SELECT TO_JSON_STRING(ARRAY_AGG(DISTINCT x IGNORE NULLS ORDER BY x LIMIT 2)) FROM ${source})`,
      `id IN (SELECT x FROM ${source})`,
    ];
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.array(element, { maxLength: 5 }), { minLength: 1, maxLength: 6 }),
        async (arrays) => {
          const rows = arrays
            .map((array, id) => `SELECT ${id} AS id, ARRAY<FLOAT64>[${array}] AS a`)
            .join(" UNION ALL ");
          const answerFrom = (source) =>
            answerTo(`WITH one AS (SELECT 1) SELECT ${subqueries(source)} FROM (${rows}) ORDER BY id`);
          expect(await answerFrom("UNNEST(a) x")).toBe(await answerFrom("one, UNNEST(a) x"));
        },
      ),
      { numRuns: 10 },
    );
  });
});

describe("grouping, sets and recursion", () => {
  test.each([
    [
      "SELECT a, b, GROUPING(a), COUNT(*) FROM (SELECT 1 AS a, 1 AS b) GROUP BY CUBE(a, b) ORDER BY a, b",
      "NULL NULL 1 1 | NULL 1 1 1 | 1 NULL 0 1 | 1 1 0 1",
    ],
    ["SELECT COUNT(*) FROM UNNEST([1, 2]) GROUP BY GROUPING SETS ((), ())", "2 | 2"],
    ["SELECT 'one' FROM UNNEST([1, 2]) GROUP BY ()", "one"],
    ["SELECT 5 AS k, COUNT(*) FROM UNNEST([1]) WHERE FALSE GROUP BY k", ""],
    ["SELECT x FROM UNNEST([1, 1, 2, 3]) x EXCEPT DISTINCT SELECT 2 EXCEPT DISTINCT SELECT 3", "1"],
    [
      "SELECT 1 AS x UNION DISTINCT SELECT NULL UNION DISTINCT SELECT 1 UNION DISTINCT SELECT NULL ORDER BY x",
      "NULL | 1",
    ],
    [
      "WITH RECURSIVE t AS (SELECT 1 AS n, [0] AS p UNION ALL SELECT n + 1, p || [n] FROM t WHERE n < 3) SELECT * FROM t ORDER BY n",
      "1 [0] | 2 [0, 1] | 3 [0, 1, 2]",
    ],
    [
      "WITH RECURSIVE t AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM t) SELECT COUNT(*) FROM t",
      /maximum number of iterations/,
    ],
  ])("%s", check);
});

describe("a value is computed only for the rows that reach it", () => {
  const PARAMS = "UNNEST([STRUCT('id' AS key, STRUCT('7' AS text, 2.5 AS size) AS value), ('page', ('home', 1e30))])";
  const IDS = "(SELECT 1 AS id)";
  test.each([
    [`SELECT IF(key = 'id', CAST(value.text AS INT64), NULL) FROM ${PARAMS}`, "7 | NULL"],
    [`SELECT CAST(value.text AS INT64), CAST(value.size AS NUMERIC) FROM ${PARAMS} WHERE key = 'id'`, "7 2.5"],
    [`SELECT SAFE_CAST(value.text AS INT64), SAFE_CAST(value.text AS DATE) FROM ${PARAMS}`, "7 NULL | NULL NULL"],
    [`CREATE TEMP TABLE p AS SELECT * FROM ${PARAMS}; SELECT SUM(SAFE_CAST(value.text AS INT64)) FROM p`, "7"],
    [`SELECT CAST(value.text AS INT64) FROM ${PARAMS}`, /Bad INT64 value: home/],
    [`SELECT LAX_BOOL(j) FROM UNNEST([STRUCT(JSON '1.5' AS j), STRUCT(JSON 'false')])`, "true | false"],
    [
      "SELECT IFNULL(j, PARSE_JSON(s)), COALESCE(j.a, NULL, PARSE_JSON(s)) FROM (SELECT JSON '{\"a\":1}' j), UNNEST(['x']) s",
      '{"a":1} 1',
    ],
    [`${TAGGED} SELECT id FROM t LEFT JOIN ${IDS} ON kind = 'number' AND CAST(v AS INT64) = id ORDER BY 1`, "NULL | 1"],
    [`${TAGGED} SELECT v FROM ${IDS} FULL JOIN t ON id = CAST(v AS INT64) AND kind = 'number' ORDER BY id`, "a | 1"],
    [`${TAGGED} SELECT id FROM t LEFT JOIN ${IDS} ON kind = 'text' AND CAST(v AS INT64) = id`, /Bad INT64 value: a/],
  ])("%s", check);

  test.each(["x + 1 > 0", "x * 2 = 3", "-2 - x < 0"])("%s overflows, though it could be solved for x", (test) =>
    check(`SELECT ${test} FROM UNNEST([9223372036854775807]) x`, /overflow/),
  );
});

test.each([
  ["1 = 0", "NULL 2 | 1 NULL"],
  ["1 = 1", "1 2"],
])("FULL JOIN ON %s", (on, expected) =>
  check(`SELECT * FROM (SELECT 1 AS a) FULL JOIN (SELECT 2 AS b) ON ${on} ORDER BY a`, expected),
);

describe("TABLESAMPLE", () => {
  const sample = (how) => `CREATE TEMP TABLE t AS SELECT x FROM UNNEST([1, 2]) x; SELECT COUNT(x) FROM ${how}`;
  test.each([
    [sample("t TABLESAMPLE SYSTEM (0.1 PERCENT)"), "2"],
    [sample("t AS a TABLESAMPLE SYSTEM (0 PERCENT) WHERE a.x > 0"), "0"],
    [sample("t TABLESAMPLE SYSTEM (101 PERCENT)"), /from 0 to 100/],
    [sample("t TABLESAMPLE RESERVOIR (1 ROWS)"), /no TABLESAMPLE but/],
    [sample("(SELECT x FROM t WHERE x > 1) TABLESAMPLE SYSTEM (1 PERCENT)"), /not supported/],
  ])("%s", check);
});

describe("long and deep queries", () => {
  const chain = (length, term, operator) => Array.from({ length }, (_, index) => term(index)).join(operator);
  const nest = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, "x");

  test.each([
    ["UNION", `SELECT SUM(a) FROM (${chain(5000, (i) => `SELECT ${i} AS a`, " UNION ALL ")})`, "12497500"],
    ["OR", `SELECT x FROM UNNEST([1, 2]) x WHERE ${chain(5000, (i) => `x = ${i + 2}`, " OR ")}`, "2"],
    ["+", `SELECT ${chain(5000, () => "x", " + ")} FROM UNNEST([2]) x`, "10000"],
    [
      "OR that can fail",
      `SELECT x = 0 OR ${chain(50, (i) => `DIV(100, x) = ${i}`, " OR ")} FROM UNNEST([0, 1, 4, NULL]) x`,
      "true | false | true | NULL",
    ],
    ["nested calls", `SELECT ${nest(60, (inner) => `SAFE_DIVIDE(${inner}, x)`)} FROM UNNEST([1]) x`, "1"],
    [
      "nested subqueries",
      `SELECT ${nest(20, (inner) => `(SELECT SUM(y + ${inner}) FROM UNNEST([1]) y)`)} FROM UNNEST([1]) x`,
      "21",
    ],
    [
      "CASE in the ELSE of CASE",
      `SELECT ${nest(30, (inner) => `CASE x + 1 WHEN 0 THEN 0 WHEN 1 THEN 1 ELSE ${inner} END`)} FROM UNNEST([7]) x`,
      "7",
    ],
    [
      "AND in OR in AND, which can fail",
      `SELECT ${nest(15, (inner) => `(DIV(1, y) > 1 OR (DIV(1, y) = 1 AND ${inner}))`)} FROM UNNEST([TRUE]) x, UNNEST([1]) y`,
      "true",
    ],
    [
      "fallbacks that can fail",
      `SELECT ${nest(30, (inner) => `IFNULL(NULLIF(DIV(x, x), 1), ${inner})`)} FROM UNNEST([7]) x`,
      "7",
    ],
    ["too deep", `SELECT ${nest(30, (inner) => `IFERROR(1 / x, ${inner})`)} FROM UNNEST([1]) x`, /nested this deeply/],
  ])("%s", (_, sql, expected) => check(sql, expected), 60_000);
});
