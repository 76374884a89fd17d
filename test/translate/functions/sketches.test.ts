import { expect, test } from "@jest/globals";
import { fingerprint2011 } from "../../../compiler/translate/functions/sketches/fingerprint.js";
import { rowsOf } from "../../support/sql.js";
import { check } from "../check.js";

const upTo = (count) => `UNNEST(GENERATE_ARRAY(1, ${count})) AS n`;

test.each([
  ["SELECT HLL_COUNT.EXTRACT(HLL_COUNT.INIT(s)) FROM UNNEST(['a', 'A', NULL, 'a', '']) AS s", "3"],
  ["SELECT HLL_COUNT.EXTRACT(HLL_COUNT.INIT(n)) FROM UNNEST([NUMERIC '1.5', 1.50, 2]) AS n", "2"],
  [
    `SELECT HLL_COUNT.INIT(n), HLL_COUNT.MERGE(NULL), HLL_COUNT.MERGE_PARTIAL(NULL), HLL_COUNT.EXTRACT(NULL) FROM ${upTo(0)}`,
    "NULL 0 NULL 0",
  ],
  [
    `SELECT HLL_COUNT.MERGE(s) FROM (SELECT HLL_COUNT.INIT(MOD(n, 40)) AS s FROM ${upTo(100)} GROUP BY MOD(n, 7))`,
    "40",
  ],
  [`SELECT HLL_COUNT.INIT(n, 9) FROM ${upTo(1)}`, /precision .* from 10 to 24/],
  [`SELECT HLL_COUNT.INIT(n, n) FROM ${upTo(1)}`, /must be a literal/],
  ["SELECT HLL_COUNT.EXTRACT(b'sketch')", /not a sketch/],
  [
    `SELECT HLL_COUNT.MERGE(s) FROM (SELECT [HLL_COUNT.INIT(n), HLL_COUNT.INIT('x')] AS both FROM ${upTo(1)}), UNNEST(both) AS s`,
    /different types/,
  ],
])("%s", check);

// The parts are sparse or dense, and of higher precisions than the whole.
test.each([50, 900, 6000])("merging the sketches of parts of %d values gives the sketch of the whole", (count) =>
  check(
    `SELECT HLL_COUNT.MERGE_PARTIAL(s) = (SELECT HLL_COUNT.INIT(n, 10) FROM ${upTo(count)})
    FROM (
      SELECT [HLL_COUNT.INIT(IF(n <= 20, n, NULL), 10), HLL_COUNT.INIT(IF(n > 20 AND MOD(n, 2) = 0, n, NULL), 11),
        HLL_COUNT.INIT(IF(n > 20 AND MOD(n, 2) = 1, n, NULL), 18)] AS parts
      FROM ${upTo(count)}
    ), UNNEST(parts) AS s`,
    "true",
  ),
);

test.each([700, 2500, 20_000])("the estimate of %d values is within three standard errors", async (count) => {
  const [[estimate]] = await rowsOf(`SELECT HLL_COUNT.EXTRACT(HLL_COUNT.INIT(n, 10)) FROM ${upTo(count)}`);
  expect(Math.abs(estimate / count - 1)).toBeLessThan((3 * 1.04) / Math.sqrt(1024));
});

// The values are those that Guava publishes for its implementation.
test.each([
  [1, 8473225671271759044n],
  [8, 7345148637025587076n],
  [64, 4904844928629814570n],
])("the fingerprint of 'test' %d times", (times, expected) => {
  expect(fingerprint2011(Buffer.from("test".repeat(times)))).toBe(expected);
});
