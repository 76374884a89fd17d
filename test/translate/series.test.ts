import { describe, test } from "@jest/globals";
import { check } from "./check.js";

describe("RANGE_SESSIONIZE", () => {
  const day = (number) => (number === null ? "NULL" : `DATE_FROM_UNIX_DATE(${number})`);
  /** Each row's session, as days since 1970. A row is a guest and a stay. */
  const sessions = (stays, more = "") => {
    const rows = stays.map(([guest, stay]) => `('${guest}', ${stay ? `RANGE(${stay.map(day)})` : "NULL"})`);
    return `WITH stays AS (FROM UNNEST(ARRAY<STRUCT<guest STRING, stay RANGE<DATE>>>[${rows}]))
      SELECT UNIX_DATE(RANGE_START(session_range)), UNIX_DATE(RANGE_END(session_range))
      FROM RANGE_SESSIONIZE(TABLE stays, 'stay', ['guest']${more}) ORDER BY guest, stay`;
  };
  const MEETING = [
    ["a", [1, 3]],
    ["a", [3, 4]],
    ["a", [3, 4]],
    ["b", [2, 5]],
  ];
  test.each([
    ["ranges that meet", sessions(MEETING), "1 4 | 1 4 | 1 4 | 2 5"],
    ["only those that overlap", sessions(MEETING, ", 'OVERLAPS'"), "1 3 | 3 4 | 3 4 | 2 5"],
    [
      "a long range joins short ones",
      sessions([
        ["a", [1, 9]],
        ["a", [2, 3]],
        ["a", [5, 6]],
        ["a", [10, 11]],
      ]),
      "1 9 | 1 9 | 1 9 | 10 11",
    ],
    [
      "open ends",
      sessions([
        ["a", [null, 2]],
        ["a", [4, null]],
        ["a", [7, 8]],
      ]),
      "NULL 2 | 4 NULL | 4 NULL",
    ],
    [
      "a NULL range joins the others",
      sessions([
        ["a", null],
        ["a", [1, 2]],
        ["a", [7, 8]],
      ]),
      "NULL NULL | 1 8 | 1 8",
    ],
    ["an unknown mode", sessions(MEETING, ", 'NEAR'"), /'MEETS' or 'OVERLAPS'/],
    ["a column that is no range", "FROM RANGE_SESSIONIZE((SELECT 1 AS n), 'n', [])", /n must be a RANGE/],
  ])("%s", (_, sql, expected) => check(sql, expected));
});

describe("GAP_FILL", () => {
  const READINGS = `WITH readings AS (
    SELECT meter, TIMESTAMP_SECONDS(second) AS taken, level FROM UNNEST(ARRAY<STRUCT<meter STRING, second INT64, level INT64>>
      [('a', 5, 10), ('a', 20, NULL), ('a', 40, 80), ('b', -10, 1), ('b', 1, 2), ('b', NULL, 3)]))`;
  const filled = (more) => `${READINGS} SELECT UNIX_SECONDS(taken), level
    FROM GAP_FILL(TABLE readings, ts_column => 'taken', bucket_width => INTERVAL 10 SECOND, partitioning_columns => ['meter']${more})
    ORDER BY meter, taken`;
  test.each([
    ["", "10 NULL | 20 NULL | 30 NULL | 40 80 | -10 1 | 0 NULL"],
    [", value_columns => [('level', 'locf')]", "10 10 | 20 10 | 30 10 | 40 80 | -10 1 | 0 1"],
    [
      ", value_columns => [('level', 'locf')], ignore_null_values => FALSE",
      "10 10 | 20 NULL | 30 NULL | 40 80 | -10 1 | 0 1",
    ],
    [", value_columns => [('level', 'linear')]", "10 20 | 20 40 | 30 60 | 40 80 | -10 1 | 0 2"],
    [", origin => TIMESTAMP_SECONDS(105)", "5 10 | 15 NULL | 25 NULL | 35 NULL | -5 NULL"],
    [", value_columns => [('level', 'cubic')]", /must be 'null', 'locf' or 'linear'/],
    [", value_columns => [('meter', 'locf')]", /names the column meter twice/],
    [", value_columns => [('levle', 'locf')]", /no column levle/],
    [", origin => DATE '2020-01-01'", /origin must be a TIMESTAMP/],
  ])("with%s", (more, expected) => check(filled(more), expected));

  const MONTHS = "FROM (SELECT DATE '2023-12-20' AS day, 'x' AS note UNION ALL SELECT '2024-02-01', 'y')";
  test.each([
    [`${MONTHS} |> CALL GAP_FILL('day', INTERVAL 1 MONTH) |> ORDER BY day`, "2024-01-01 NULL | 2024-02-01 y"],
    [`${MONTHS} |> CALL GAP_FILL('day', INTERVAL 0 DAY)`, /must be a positive interval/],
    [`${MONTHS} |> CALL GAP_FILL('day', INTERVAL 1 HOUR)`, /that fits a DATE/],
    [`${MONTHS} |> CALL GAP_FILL('note', INTERVAL 1 DAY)`, /must be a DATE, DATETIME or TIMESTAMP/],
  ])("%s", check);
});
