// Corners where BigQuery has been seen to differ from GoogleSQL's reference or its open-source engine.
import { test } from "@jest/globals";
import { check } from "./check.js";

const inJavaScript = (type: string, body: string) =>
  `CREATE TEMP FUNCTION f() RETURNS ${type} LANGUAGE js AS 'return ${body};'; SELECT f()`;

test.each<[string, string | RegExp]>([
  [
    "SELECT CAST(x * -1 AS STRING), FORMAT('%.1f %t', -x, -x), TO_JSON_STRING(-x) FROM UNNEST([0.0]) x",
    "-0 -0.0 -0.0 -0",
  ],
  ["SELECT CAST(-0.0 AS STRING), CAST(TRUNC(x) + 0 AS STRING) FROM UNNEST([-0.5]) x", "0 0"],
  ["SELECT FORMAT('%.1f', -1.5e30)", `-15${"0".repeat(29)}.0`],
  ["SELECT CAST(2e400 AS STRING), -1e999 < 0", "inf true"],
  ["SELECT CAST(1e999 AS NUMERIC)", /non-finite/],
  ["SELECT SAFE_NEGATE(-9223372036854775808), SAFE_NEGATE(-9223372036854775807 - 1), SAFE_NEGATE(4)", "NULL NULL -4"],
  ["SELECT SAFE.ABS(-9223372036854775808), SAFE_SUBTRACT(0, -9223372036854775808)", "NULL NULL"],
  ["SELECT CAST('10:00:00.123' AS TIME FORMAT 'HH24:MI:SS.FF2')", /Failed to parse/],
  [
    "SELECT IF(n > 1, CAST(d AS STRING FORMAT 'junk'), 'fine') FROM UNNEST([STRUCT(1 AS n, DATE '2020-01-01' AS d)])",
    "fine",
  ],
  ["SELECT CAST(DATE '2020-01-01' AS STRING FORMAT 'junk')", /format element/],
  [inJavaScript("ARRAY<INT64>", "[7.2, -7.2]"), "[7, -7]"],
  [inJavaScript("INT64", "7.8"), /may round or cut/],
  [inJavaScript("ARRAY<BOOL>", "[2, 0]"), "[true, false]"],
])("%s", check);
