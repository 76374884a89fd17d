import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { answerTo, check, INFINITY, NAN } from "./check.js";

const MAX_INT64 = 2n ** 63n - 1n;
const MAX_NUMERIC = "99999999999999999999999999999.999999999";
const over = (values, list) => `SELECT ${list} FROM UNNEST([${values}]) x`;
const inOrder = (values, list) => `${over(values, list)} ORDER BY x`;

describe("aggregates", () => {
  test.each([
    [
      `${over("1", "COUNT(*), COUNTIF(x > 0), SUM(x), AVG(x), ARRAY_AGG(x) IS NULL, STRING_AGG('a'), APPROX_QUANTILES(x, 2) IS NULL")} WHERE FALSE`,
      "0 0 NULL NULL true NULL true",
    ],
    [over(`${MAX_INT64}, ${MAX_INT64}, -${MAX_INT64}`, "SUM(x)"), `${MAX_INT64}`],
    [over(`${MAX_INT64}, 1`, "SUM(x)"), /int64 overflow/],
    [
      over(
        `NUMERIC '${MAX_NUMERIC}', NUMERIC '${MAX_NUMERIC}', NUMERIC '-${MAX_NUMERIC}'`,
        "SUM(x), AVG(x), SUM(DISTINCT x)",
      ),
      `${MAX_NUMERIC} 33333333333333333333333333333.333333333 0`,
    ],
    [over(`NUMERIC '${MAX_NUMERIC}', 1`, "SUM(x)"), /overflow/],
    [over("NUMERIC '0.000000001', 0", "AVG(x), AVG(-x)"), "0.000000001 -0.000000001"],
    [over("BIGNUMERIC '2', 0, 0", "SUM(x), AVG(x)"), `2 0.${"6".repeat(37)}7`],
    [over("BIGNUMERIC '5e38', BIGNUMERIC '5e38'", "SUM(x)"), /overflow/],
    [over("1e308, 1e308, 1, -1e308, -1e308", "SUM(x), AVG(x)"), "1 0.2"],
    [over("1e308, 1e308", "SUM(x)"), /double overflow/],
    [
      over(`1, ${INFINITY}`, "SUM(x), SUM(IF(x = 1, -x * 1e300 / 1e300, x)), STDDEV(x), VAR_POP(NULLIF(x, 1))"),
      "Infinity Infinity NaN NaN",
    ],
    [
      over("INTERVAL 1 MONTH, INTERVAL -3 HOUR", "CAST(SUM(x) AS STRING), CAST(AVG(x) AS STRING)"),
      "0-1 0 -3:0:0 0-0 15 -1:30:0",
    ],
    [over(`1, ${NAN}, NULL`, "MIN(x), MAX(x), MIN_BY('a', x), ANY_VALUE(1 HAVING MAX x)"), "NaN NaN NULL NULL"],
    [
      over(
        "1, 2, 2, NULL",
        "ANY_VALUE(x * 2 HAVING MAX x), MIN_BY(x * 10, x), MAX_BY(NULLIF(x, 2), x), COUNTIF(DISTINCT x > 0)",
      ),
      "4 10 NULL 1",
    ],
    [
      over("6, 3, 3", "BIT_AND(x), BIT_OR(x), BIT_XOR(x), BIT_XOR(DISTINCT x), LOGICAL_AND(x > 3), LOGICAL_OR(x > 3)"),
      "2 7 6 5 false true",
    ],
    [
      over(
        "2, NULL, 3, 2, 1",
        "ARRAY_AGG(DISTINCT x IGNORE NULLS), ARRAY_AGG(x ORDER BY x DESC LIMIT 3), ARRAY_AGG(x ORDER BY x LIMIT 1)[0]",
      ),
      "[2, 3, 1] [3, 2, 2] NULL",
    ],
    [
      over(
        "'b', NULL, 'a', 'b'",
        "STRING_AGG(x), STRING_AGG(DISTINCT x, '|' ORDER BY x), STRING_AGG(x, CHR(45) LIMIT 2)",
      ),
      "b,a,b a|b b-a",
    ],
    [over("b'b', b'', b'a'", "CAST(STRING_AGG(x, b'-' ORDER BY x) AS STRING)"), "-a-b"],
    [over("'a'", "STRING_AGG(x, x)"), /constant as argument 2 of STRING_AGG/],
    [over("1, 2, NULL", "ARRAY_CONCAT_AGG(IF(x IS NULL, NULL, [x, x]) ORDER BY x DESC)"), "[2, 2, 1, 1]"],
    [over("1, 3, NULL", "VAR_POP(x), VARIANCE(x), COVAR_SAMP(x, -x), CORR(x, IF(x = 1, 1, NULL))"), "1 2 -2 NULL"],
    [
      over(
        "NUMERIC '1e28', NUMERIC '10000000000000000000000000002'",
        "VAR_POP(x), STDDEV_POP(x), COVAR_POP(x, -x), ROUND(CORR(x, x), 9)",
      ),
      "1 1 -1 1",
    ],
    [over("NUMERIC '1', -1, 1", "VAR_POP(DISTINCT x)"), "1"],
    [
      over("5, 1, 1, 4, NULL, 9", "APPROX_QUANTILES(x, 2), APPROX_QUANTILES(DISTINCT x, 1), APPROX_COUNT_DISTINCT(x)"),
      "[1, 4, 9] [1, 9] 4",
    ],
    [
      over("4, NULL, 1, NULL, 1, 1", "APPROX_TOP_COUNT(x, 2), APPROX_TOP_SUM(x, x, 3)"),
      "[{1, 3}, {NULL, 2}] [{4, 4}, {1, 3}, {NULL, NULL}]",
    ],
    [over("-1", "APPROX_TOP_SUM(x, x, 1)"), /negative/],
  ])("%s", check);
});

describe("window functions", () => {
  test.each([
    [
      inOrder("1, 1, 2", "RANK() OVER w, DENSE_RANK() OVER w, PERCENT_RANK() OVER w, CUME_DIST() OVER w > 0.6").replace(
        "ORDER BY x",
        "WINDOW w AS (ORDER BY x) ORDER BY x",
      ),
      "1 1 0 true | 1 1 0 true | 3 2 1 true",
    ],
    [
      inOrder(
        "1, 2, 3",
        "NTILE(1 + 1) OVER (ORDER BY x), LAG(x, 2, -1) OVER (ORDER BY x), LEAD(x) OVER (ORDER BY x), ROW_NUMBER() OVER (ORDER BY x DESC) = 1",
      ),
      "1 -1 2 false | 1 -1 3 false | 2 1 NULL true",
    ],
    [over("1", "LAG(x, -1) OVER (ORDER BY x)"), /at least 0/],
    [over("1", "LAG(x, 1, x) OVER (ORDER BY x)"), /constant as argument 3 of LAG/],
    [
      inOrder("NULL, 1, 2", "FIRST_VALUE(x IGNORE NULLS) OVER (ORDER BY x), NTH_VALUE(x, 2) OVER (ORDER BY x)"),
      "NULL NULL | 1 1 | 1 1",
    ],
    [
      inOrder(`1, ${NAN}, NULL`, "ROW_NUMBER() OVER (ORDER BY x), MIN(x) OVER (ORDER BY x DESC)"),
      "1 NaN | 2 NaN | 3 1",
    ],
    [
      inOrder(
        "1, 1, 2",
        "COUNT(DISTINCT x) OVER (), ARRAY_AGG(x) OVER (ORDER BY x), AVG(CAST(x AS NUMERIC)) OVER (ORDER BY x)",
      ),
      "2 [1, 1] 1 | 2 [1, 1] 1 | 2 [1, 1, 2] 1.333333333",
    ],
    [
      `${over("0, 4, NULL, 2", "PERCENTILE_CONT(x, 0.25) OVER (), PERCENTILE_CONT(x, 0.1 RESPECT NULLS) OVER (), PERCENTILE_DISC(x, 0.5) OVER (), PERCENTILE_DISC(x, 0 RESPECT NULLS) OVER ()")} LIMIT 1`,
      "1 0 2 NULL",
    ],
    [`${over(`NUMERIC '${MAX_NUMERIC}', NUMERIC '-${MAX_NUMERIC}'`, "PERCENTILE_CONT(x, 0.5) OVER ()")} LIMIT 1`, "0"],
    [
      `${over(`-${INFINITY}, 1, ${NAN}`, "PERCENTILE_CONT(x, 0) OVER (), PERCENTILE_CONT(x, 0.9) OVER (), PERCENTILE_CONT(x, 1) OVER ()")} LIMIT 1`,
      "NaN -Infinity 1",
    ],
    [over("1", "PERCENTILE_CONT(x, 1.5) OVER ()"), /between 0 and 1/],
    [
      inOrder(`1e308, ${INFINITY}, ${NAN}`, "COUNT(*) OVER (ORDER BY x RANGE BETWEEN CURRENT ROW AND 1e308 FOLLOWING)"),
      "1 | 1 | 1",
    ],
    [inOrder(`1, -${INFINITY}, ${NAN}`, `COUNT(*) OVER (ORDER BY x RANGE ${INFINITY} PRECEDING)`), "1 | 1 | 2"],
  ])("%s", check);

  // Each type is given by the size of its unit, in which the keys and offsets are drawn, and its greatest value.
  test.each([
    ["INT64", "", MAX_INT64],
    ["NUMERIC", "e-9", 10n ** 38n - 1n],
    ["BIGNUMERIC", "e-38", 2n ** 255n - 1n],
    ["FLOAT64", "", 2n ** 50n],
  ])(
    "a RANGE frame on %s holds the rows within its offsets, even at the type's limits",
    async (type, unit, max) => {
      const near = fc.bigInt({ min: 0n, max: 3n });
      const offset = fc.oneof(
        near,
        near.map((units) => max - units),
      );
      const key = fc.option(
        fc.oneof(
          offset,
          offset.map((units) => -units),
        ),
        { freq: 8 },
      );
      const sql = (units) => `CAST(${units === null ? "NULL" : `'${units}${unit}'`} AS ${type})`;
      const directions = fc.constantFrom([-1n, -1n], [-1n, 1n], [1n, 1n]);
      const bound = (units, sign) => `${sql(units)} ${sign < 0n ? "PRECEDING" : "FOLLOWING"}`;
      const keys = fc.array(key, { minLength: 1, maxLength: 12, size: "max" });
      await fc.assert(
        fc.asyncProperty(keys, offset, offset, directions, fc.boolean(), async (all, start, end, signs, descending) => {
          const holds = (own, other) => {
            if (own === null || other === null) return own === other;
            const distance = descending ? own - other : other - own;
            return distance >= signs[0] * start && distance <= signs[1] * end;
          };
          const window = `ORDER BY x ${descending ? "DESC" : ""} RANGE BETWEEN ${bound(start, signs[0])} AND ${bound(end, signs[1])}`;
          const counts = await answerTo(
            `SELECT COUNT(*) OVER (${window}) FROM UNNEST([${all.map(sql)}]) x WITH OFFSET o ORDER BY o`,
          );
          expect(counts).toBe(all.map((own) => all.filter((other) => holds(own, other)).length).join(" | "));
        }),
        { numRuns: 20 },
      );
    },
    60_000,
  );
});
