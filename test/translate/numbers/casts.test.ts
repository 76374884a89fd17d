import { describe } from "@jest/globals";
import { check, fails } from "./check.js";

/** Casts at run time, where a literal would be read by the analyser. */
function castEach(values: string, type: string, expected: unknown[]) {
  check(`ARRAY(SELECT SAFE_CAST(x AS ${type}) FROM UNNEST([${values}]) AS x WITH OFFSET i ORDER BY i)`, expected);
}

describe("from text", () => {
  castEach("'12', ' +12 ', '-0x1F', '9223372036854775807'", "INT64", ["12", "12", "-31", "9223372036854775807"]);
  castEach("'', '1.0', '1e2', '1_0', '9223372036854775808', NULL", "INT64", [null, null, null, null, null, null]);
  castEach("'1.', '.5', '-INF', '+nan', '1_0', 'e'", "FLOAT64", [1, 0.5, "-Infinity", "NaN", null, null]);
  castEach("'1.5', '-5e-10', '1e29', '1,0', 'nan'", "NUMERIC", ["1.5", "-0.000000001", null, null, null]);
  castEach("'1e38', '6e38'", "BIGNUMERIC", [`1${"0".repeat(38)}`, null]);
  castEach("'TRUE', 'false', 't', '1'", "BOOL", [true, false, null, null]);
  fails("CAST(LOWER('X') AS INT64)", /Bad INT64 value: x/i);
});

describe("to text", () => {
  castEach("1, 0.1, 1 / 3, 1e15, 1e-5, -0.0", "STRING", ["1", "0.1", "0.33333333333333331", "1e+15", "1e-05", "-0"]);
  castEach("IEEE_DIVIDE(-1, 0), IEEE_DIVIDE(0, 0), NULL", "STRING", ["-inf", "nan", null]);
  castEach("NUMERIC '100', 0, -0.5", "STRING", ["100", "0", "-0.5"]);
  castEach(String.raw`b'\xc3\xa9', b'\xff'`, "STRING", ["é", null]);
});

describe("between numbers", () => {
  castEach("2.5, -0.5, 9.3e18, IEEE_DIVIDE(0, 0), NULL", "INT64", ["3", "-1", null, null, null]);
  castEach("NUMERIC '2.5', -2.5, 1e19", "INT64", ["3", "-3", null]);
  castEach("BIGNUMERIC '2.5', 1e19", "INT64", ["3", null]);
  castEach("2.55, 123456789.123, 1e29 * 2, IEEE_DIVIDE(1, 0)", "NUMERIC", ["2.55", "123456789.122999996", null, null]);
  castEach("BIGNUMERIC '5e-10', 1e29", "NUMERIC", ["0.000000001", null]);
  castEach("0.1", "BIGNUMERIC", ["0.10000000000000000555111512312578270212"]);
  castEach("0, -2", "BOOL", [false, true]);
});

describe("arrays and structs", () => {
  check("(SELECT CAST(x AS STRUCT<b STRING, a INT64>) FROM (SELECT STRUCT(1.0 AS a, 2.5 AS b) AS x))", {
    b: "1",
    a: "3",
  });
  castEach("('1', 2), ('x', 2), NULL", "STRUCT<a INT64, b INT64>", [{ a: "1", b: "2" }, null, null]);
  check("(SELECT CAST(x AS ARRAY<STRUCT<b INT64>>) FROM (SELECT [STRUCT(1 AS a), NULL] AS x))", [{ b: "1" }, null]);
});

describe("numbers with a format", () => {
  for (const [value, format, expected] of [
    ["-1234.5", "$99,999.00", " -$1,234.50"],
    ["1234", "9,9.9", " #,#.#"],
    ["0.5", "9.9", "  .5"],
    ["0.5", "90.9", "  0.5"],
    ["0", "99", "  0"],
    ["7", "9099MI", " 007 "],
    ["-7", "999PR", "  <7>"],
    ["7", "c9S", "usd7+"],
    ["7.5", "FM999.000", "7.5"],
    ["0.5", "B9.9", "    "],
    ["1.25", "9V99", " 125"],
    ["12345", "99.9eeee", " 1.2e+04"],
    ["2748", "0X0x", " 0Abc"],
    ["1994", "FMRN", "MCMXCIV"],
    ["IEEE_DIVIDE(-1, 0)", "9999.9", " -INF  "],
  ]) {
    check(`CAST(${value} AS STRING FORMAT '${format}')`, expected);
  }
  for (const format of ["", "9.9.9", "S9S", "9X", "9,9EEEE", "$$9", "MI9"]) {
    fails(`CAST(1 AS STRING FORMAT '${format}')`, /not a format/);
  }
});

describe("bytes with a format", () => {
  for (const [format, text] of Object.entries({
    base2: "0110100001101001",
    base8: "064151",
    hex: "6869",
    base64: "aGk=",
  })) {
    check(`CAST(b'hi' AS STRING FORMAT '${format}')`, text);
    check(`CAST('${text}' AS BYTES FORMAT LOWER('${format}')) = b'hi'`, true);
  }
  check("STRPOS(CAST(REPEAT(b'a', 60) AS STRING FORMAT 'BASE64M'), '\\n')", "77");
  check(String.raw`SAFE_CAST(b'\xff' AS STRING FORMAT 'ASCII')`, null);
  fails("CAST('é' AS BYTES FORMAT 'ASCII')", /ASCII/);
  fails("CAST('2' AS BYTES FORMAT 'BASE2')", /base2/);
  fails("CAST(b'a' AS STRING FORMAT 'ROT13')", /Invalid format/);
});
