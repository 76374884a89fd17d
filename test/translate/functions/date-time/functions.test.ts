import { describe } from "@jest/globals";
import { check, listed, OUT_OF_RANGE } from "./check.js";

describe("constructors", () => {
  check([
    ["DATE(2024, 2, 29)", "2024-02-29"],
    ["DATE(0, 1, 1)", /invalid DATE: 0, 1, 1/],
    ["SAFE.DATE(2023, 2, 29)", null],
    ["DATE(0, NULL, 1)", null],
    ["DATE('2024-03-01 01:00:00+02')", "2024-02-29"],
    ["DATE(TIMESTAMP '0001-01-01', '-1')", OUT_OF_RANGE],
    ["TIME(23, 59, 60)", "00:00:00"],
    ["TIME(24, 0, 0)", /invalid TIME/],
    ["TIME(TIMESTAMP '1960-06-01 23:30:00', 'Europe/London')", "00:30:00"],
    ["DATETIME(9999, 12, 31, 23, 59, 60)", OUT_OF_RANGE],
    ["DATETIME(DATE '1900-01-01', TIME '1:2:3.5')", "1900-01-01 01:02:03.500"],
    ["DATETIME(TIMESTAMP '2024-01-01', 'Nowhere')", /Invalid time zone: Nowhere/],
    ["DATETIME(TIMESTAMP '2024-01-01', NULL)", null],
    ["TIMESTAMP(DATETIME '2023-10-29 02:30:00', 'Europe/Paris')", "2023-10-29 00:30:00+00"],
    ["TIMESTAMP(DATETIME '2023-03-26 02:30:00', 'Europe/Paris')", "2023-03-26 01:30:00+00"],
    ["TIMESTAMP(DATE '2018-11-04', 'America/Sao_Paulo')", "2018-11-04 03:00:00+00"],
    ["TIMESTAMP('2024-01-01 00:00:00Z', 'UTC')", /not allowed/],
    ["STRING(TIMESTAMP '2024-01-01', 'Asia/Kathmandu')", "2024-01-01 05:45:00+05:45"],
    [
      "CURRENT_DATETIME('+14') = DATETIME(CURRENT_TIMESTAMP, '+14') AND CURRENT_DATE = DATE(CURRENT_TIMESTAMP())",
      "true",
    ],
    ["UNIX_SECONDS(TIMESTAMP '1969-12-31 23:59:59.5')", "-1"],
    ["TIMESTAMP_MILLIS(-1)", "1969-12-31 23:59:59.999+00"],
    ["TIMESTAMP_SECONDS(253402300800)", OUT_OF_RANGE],
    ["DATE_FROM_UNIX_DATE(2932897)", OUT_OF_RANGE],
  ]);
});

describe("EXTRACT", () => {
  check([
    ["EXTRACT(WEEK(FRIDAY) FROM DATE '2021-01-01')", "1"],
    ["EXTRACT(WEEK FROM DATE '2021-01-02')", "0"],
    ["EXTRACT(ISOWEEK FROM DATE '2021-01-02')", "53"],
    ["EXTRACT(DAYOFWEEK FROM TIMESTAMP '2021-01-02 20:00:00' AT TIME ZONE 'Asia/Tokyo')", "1"],
    ["EXTRACT(MILLISECOND FROM DATETIME '1950-01-01 00:00:07.0129')", "12"],
    ["EXTRACT(TIME FROM TIMESTAMP '2021-01-02 20:00:00' AT TIME ZONE '+5:30')", "01:30:00"],
    ["EXTRACT(HOUR FROM INTERVAL -3001 MINUTE)", "-50"],
    ["EXTRACT(HOUR FROM DATE '2021-01-02')", /HOUR is not supported here for DATE/],
  ]);
});

describe("adding and subtracting", () => {
  check([
    ["DATE_ADD(DATE '2023-11-30', INTERVAL 1 QUARTER)", "2024-02-29"],
    ["DATE_SUB(DATE '0001-01-07', INTERVAL 1 WEEK)", OUT_OF_RANGE],
    ["SAFE.DATE_ADD(DATE '2024-01-01', INTERVAL 9223372036854775807 YEAR)", null],
    ["DATE_ADD(TIMESTAMP '2024-01-01', INTERVAL 90 MINUTE)", "2024-01-01 01:30:00+00"],
    ["DATETIME_ADD(DATE '2024-01-01', INTERVAL 1 DAY)", "2024-01-02 00:00:00"],
    ["TIMESTAMP_ADD(TIMESTAMP '2024-01-01', INTERVAL 1 MONTH)", /MONTH is not supported here for TIMESTAMP/],
    ["TIME_SUB(TIME '00:30:00', INTERVAL 9223372036854775807 HOUR)", "17:30:00"],
    ["7 + DATE '2024-02-25' - 1", "2024-03-02"],
    ["DATE '2024-01-31' + INTERVAL '1 1 1' MONTH TO HOUR", "2024-03-01 01:00:00"],
    ["TIMESTAMP '2024-01-31' - INTERVAL 1 YEAR", /non-zero MONTH or YEAR/],
    ["DATE '2024-01-01' - DATE '2024-03-01'", "0-0 -60 0:0:0"],
    ["DATETIME '2024-01-01 12:00:00' - DATETIME '2024-01-03 00:00:00'", "0-0 -1 -12:0:0"],
    ["TIMESTAMP '2024-01-03' - TIMESTAMP '2024-01-01'", "0-0 0 48:0:0"],
  ]);
});

describe("periods", () => {
  check([
    ["DATETIME_DIFF('1969-12-31 23:00:00', '1969-12-31 22:59:59', HOUR)", "1"],
    ["TIMESTAMP_DIFF('1969-12-31 22:00:01', '1969-12-31 23:00:00', HOUR)", "0"],
    ["DATE_DIFF('2024-01-03', '2024-01-02', WEEK(WEDNESDAY))", "1"],
    ["DATE_DIFF('2023-12-31', '2024-04-01', QUARTER)", "-2"],
    ["DATE_DIFF('2021-01-03', '2020-01-01', ISOYEAR)", "0"],
    ["TIME_DIFF('10:01:00', '10:00:59', MINUTE)", "1"],
    ["DATE_TRUNC(DATE '2024-01-03', WEEK)", "2023-12-31"],
    ["DATE_TRUNC(DATE '0001-01-03', WEEK)", OUT_OF_RANGE],
    ["DATE_TRUNC(DATETIME '1950-08-17 10:00:00', QUARTER)", "1950-07-01 00:00:00"],
    ["TIME_TRUNC('10:11:12.3456', MILLISECOND)", "10:11:12.345"],
    ["TIMESTAMP_TRUNC('2024-01-01 10:10:00', HOUR, 'Asia/Kolkata')", "2024-01-01 09:30:00+00"],
    ["TIMESTAMP_TRUNC('2023-10-29 01:30:00', HOUR, 'Europe/Paris')", "2023-10-29 01:00:00+00"],
    ["TIMESTAMP_TRUNC('2023-10-31 23:30:00', MONTH, 'Europe/Paris')", "2023-10-31 23:00:00+00"],
    ["LAST_DAY(DATE '9999-12-01', QUARTER)", "9999-12-31"],
    ["LAST_DAY(DATE '2020-06-01', ISOYEAR)", "2021-01-03"],
    ["LAST_DAY(DATE '9999-12-31', WEEK)", OUT_OF_RANGE],
    ["DATE_BUCKET(DATE '1949-11-15', INTERVAL 1 QUARTER)", "1949-10-01"],
    ["DATE_BUCKET(DATE '2024-02-29', INTERVAL 1 MONTH, DATE '2023-12-31')", "2024-02-29"],
    ["TIMESTAMP_BUCKET('1949-12-31 23:50:00', INTERVAL 15 MINUTE)", "1949-12-31 23:45:00+00"],
    ["TIMESTAMP_BUCKET('2024-01-01', INTERVAL 1 MONTH)", /must not be in months/],
    ["DATETIME_BUCKET('2024-01-01', INTERVAL 0 DAY)", /exactly one/],
  ]);
});

describe("generated arrays", () => {
  check([
    [listed("GENERATE_DATE_ARRAY('2024-01-31', '2024-03-31', INTERVAL 1 MONTH)"), "2024-01-31; 2024-02-29; 2024-03-29"],
    [listed("GENERATE_DATE_ARRAY('2024-01-09', '2024-01-01', INTERVAL -1 WEEK)"), "2024-01-09; 2024-01-02"],
    [listed("GENERATE_DATE_ARRAY('0001-01-01', '9999-12-31', INTERVAL 9223372036854775807 YEAR)"), "0001-01-01"],
    [listed("GENERATE_DATE_ARRAY('2024-01-01', '2024-01-02', INTERVAL 0 DAY)"), /step cannot be 0/],
    [
      listed("GENERATE_TIMESTAMP_ARRAY('2024-01-01', '2024-01-02', INTERVAL 13 HOUR)"),
      "2024-01-01 00:00:00+00; 2024-01-01 13:00:00+00",
    ],
    [
      listed("GENERATE_TIMESTAMP_ARRAY('2024-01-01', '2025-01-01', INTERVAL 1 MICROSECOND)"),
      /more than 1048575 elements/,
    ],
    [listed("GENERATE_TIMESTAMP_ARRAY('2024-01-01', '2025-01-01', INTERVAL 0 DAY)"), /step cannot be 0/],
    ["GENERATE_TIMESTAMP_ARRAY('2024-01-01', '2025-01-01', INTERVAL NULL DAY) IS NULL", "true"],
  ]);
});

describe("intervals", () => {
  check([
    ["MAKE_INTERVAL(1, second => -61)", "1-0 0 -0:1:1"],
    ["INTERVAL 10001 YEAR", /out of range/],
    ["INTERVAL 10000 YEAR + INTERVAL 1 MONTH", /out of range/],
    ["-(INTERVAL 1 DAY - INTERVAL 1 HOUR) * 2", "0-0 -2 2:0:0"],
    ["INTERVAL 1 YEAR / 7", "0-1 21 10:17:8.571428"],
    ["JUSTIFY_HOURS(INTERVAL '2 -1' DAY TO HOUR)", "0-0 1 23:0:0"],
    ["JUSTIFY_DAYS(INTERVAL '1 -31' MONTH TO DAY)", "0-0 -1 0:0:0"],
    ["JUSTIFY_INTERVAL(INTERVAL '1 0 -1' MONTH TO HOUR)", "0-0 29 23:0:0"],
    ["INTERVAL '1 -1' MONTH TO DAY = INTERVAL 696 HOUR", "true"],
  ]);
});

describe("ranges", () => {
  const january = "RANGE<DATE> '[2024-01-01, 2024-02-01)'";
  const fromMidJanuary = "RANGE(DATE '2024-01-15', NULL)";
  check([
    ["RANGE(DATE '2024-01-02', DATE '2024-01-01')", /must be smaller/],
    [`RANGE_END(${fromMidJanuary})`, null],
    [`RANGE_CONTAINS(${january}, DATE '2024-02-01')`, "false"],
    [`RANGE_CONTAINS(${january}, CAST(NULL AS DATE))`, null],
    [`RANGE_CONTAINS(${january}, ${fromMidJanuary})`, "false"],
    [`RANGE_CONTAINS(${fromMidJanuary}, ${fromMidJanuary})`, "true"],
    [`RANGE_OVERLAPS(${january}, RANGE(DATE '2024-02-01', NULL))`, "false"],
    [`RANGE_INTERSECT(${january}, ${fromMidJanuary})`, "[2024-01-15, 2024-02-01)"],
    [listed(`GENERATE_RANGE_ARRAY(${january}, INTERVAL 20 DAY)`), "[2024-01-01, 2024-01-21); [2024-01-21, 2024-02-01)"],
    [listed(`GENERATE_RANGE_ARRAY(${january}, INTERVAL 20 DAY, FALSE)`), "[2024-01-01, 2024-01-21)"],
    [
      listed("GENERATE_RANGE_ARRAY(RANGE<DATE> '[2024-01-31, 2024-03-31)', INTERVAL 1 MONTH)"),
      "[2024-01-31, 2024-02-29); [2024-02-29, 2024-03-31)",
    ],
    [listed(`GENERATE_RANGE_ARRAY(${fromMidJanuary}, INTERVAL 1 DAY)`), /open end/],
  ]);
});

describe("text", () => {
  check([
    ["FORMAT_DATE('%Y %F', DATE '0099-01-02')", "99 99-01-02"],
    ["FORMAT_DATE('', DATE '2024-01-02')", ""],
    ["FORMAT_DATE('%F %R', TIMESTAMP '2024-01-02', 'America/Denver')", "2024-01-01 17:00"],
    ["PARSE_DATE('%Y%m%d', 'epoch')", /Failed to parse input string "epoch"/],
    ["PARSE_DATE('%Y%m%d', '00000101')", OUT_OF_RANGE],
    ["PARSE_TIME('%T', '23:59:60')", "00:00:00"],
    ["PARSE_TIMESTAMP('%F %R', '2023-10-29 02:30', 'Europe/Paris')", "2023-10-29 00:30:00+00"],
    ["CAST(CAST('2024-03-01 00:00:00+01' AS TIMESTAMP) AS DATE)", "2024-02-29"],
    ["CAST(TIMESTAMP '2024-01-02' AS STRING FORMAT 'Dy HH24' AT TIME ZONE '-1')", "Mon 23"],
    ["CAST('3' AS DATE FORMAT 'DD') = DATE_TRUNC(CURRENT_DATE, MONTH) + 2", "true"],
  ]);
});
