// Each native path against the routine or the general SQL that it stands in for, on seeded random values.
import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { decimalToText, divideRounding, exactDecimal, powerOfTen } from "../../compiler/base/decimal.js";
import { normaliseJson } from "../../compiler/base/json.js";
import { quoteString } from "../../compiler/base/table-name.js";
import { normaliseEverydayJson } from "../../compiler/translate/functions/json/everyday.js";
import { rowsOf } from "../support/sql.js";

const ROWS = 400;

/** A table of random rows. The values travel in one string, as DuckDB is slow to read many literals. */
function tableOf(columns: Record<string, [type: string, values: fc.Arbitrary<unknown>]>): string {
  const entries = Object.entries(columns);
  const cells = entries.map(([, [, values]]) => fc.option(values.map(String), { nil: "~", freq: 12 }));
  const text = fc.sample(fc.tuple(...cells), ROWS).map((row) => row.join("|"));
  const list = entries.map(([name, [type]], at) => `CAST(NULLIF(SPLIT(line, '|')[${at}], '~') AS ${type}) AS ${name}`);
  return `(SELECT id, MOD(id * id, 23) AS g, ${list.join(", ")}
    FROM UNNEST(SPLIT(${quoteString(text.join("§"))}, '§')) AS line WITH OFFSET id)`;
}

const agreeOn = (rows: string) => async (native: string, exact: string) => {
  const both = `SELECT *, TO_JSON_STRING(${native}) AS native, TO_JSON_STRING(${exact}) AS exact FROM ${rows}`;
  const compared = await rowsOf(both);
  expect(compared.filter((row) => row.at(-1) !== row.at(-2)).slice(0, 3)).toEqual([]);
  expect(compared.some((row) => row.at(-1) !== "null")).toBe(true);
};

const scaled = (least: number, most: number) =>
  fc
    .tuple(fc.oneof(fc.integer(), fc.integer({ min: -999, max: 999 })), fc.integer({ min: least, max: most }))
    .map(([digits, exponent]) => Number(`${digits}e${exponent}`));
const float = fc.oneof(
  { arbitrary: scaled(-12, 6), weight: 4 },
  fc.integer({ min: -4000, max: 4000 }).map((eighths) => eighths / 8),
  fc.double({ min: -1e6, max: 1e6, noNaN: true }),
  fc.double(),
  fc.constantFrom("nan", "inf", "-inf", "-0", 0),
);
const numeric = fc
  .tuple(fc.bigInt({ min: -(10n ** 22n), max: 10n ** 22n }), fc.bigInt({ min: 0n, max: 21n }), fc.nat(9))
  .map(([units, dropped, zeros]) => decimalToText((units / 10n ** dropped) * 10n ** BigInt(zeros), "NUMERIC"));
const moment = fc
  .tuple(fc.date({ min: new Date("0001-01-02"), max: new Date("9999-12-30"), noInvalidDate: true }), fc.nat(2))
  .map(([date, kind]) => date.toISOString().slice(0, kind === 0 ? 19 : 23) + (kind === 2 ? "070" : ""));

const VALUES = tableOf({
  f: ["FLOAT64", float],
  x: ["NUMERIC", numeric],
  y: ["NUMERIC", fc.oneof(numeric, fc.constantFrom(2, -4, 8, 0.5, 3, 1000))],
  i: ["INT64", fc.oneof(fc.integer(), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }))],
  few: ["INT64", fc.nat(6)],
  s: ["STRING", fc.string({ unit: fc.constantFrom("a", " ", "é", "😀", "\u0301"), maxLength: 9 })],
  t: ["TIMESTAMP", moment],
});

const wide = (value: string) => `CAST(CAST(${value} AS STRING) AS BIGNUMERIC)`;

describe("decimals", () => {
  test.each([
    ["SAFE_DIVIDE(x, y)", `SAFE_CAST(SAFE_DIVIDE(${wide("x")}, ${wide("y")}) AS NUMERIC)`],
    ["SAFE_DIVIDE(x, few)", `SAFE_CAST(SAFE_DIVIDE(${wide("x")}, ${wide("few")}) AS NUMERIC)`],
    ["SAFE_MULTIPLY(x, y)", `SAFE_CAST(SAFE_MULTIPLY(${wide("x")}, ${wide("y")}) AS NUMERIC)`],
    [
      "AVG(x) OVER (ORDER BY id ROWS 3 PRECEDING)",
      `CAST(AVG(${wide("x")}) OVER (ORDER BY id ROWS 3 PRECEDING) AS NUMERIC)`,
    ],
    ...["ADD", "SUBTRACT", "MULTIPLY", "DIVIDE"].map((name) => [
      `SAFE_${name}(CAST(x AS BIGNUMERIC), i)`,
      `SAFE_${name}(${wide("x")}, ${wide("i")})`,
    ]),
    // The two types cut their exact quotient at different places, which can show in the last bit of a float.
    ...["VAR_POP(x)", "COVAR_SAMP(x, y)", "CORR(x, y)"].map((call) =>
      [call, call.replace(/\b[xy]\b/g, wide)].map(
        (sql) => `FORMAT('%.13e', ${sql} OVER (ORDER BY id ROWS 2 PRECEDING))`,
      ),
    ),
  ])("%s", agreeOn(VALUES));
});

describe("FORMAT", () => {
  const patterns = {
    f: "%f %.0f %.2f %.12f %9.1f %-9.3f %09.2f %+.1f %+08.1f %'.2f %e %.0e %12.3e",
    i: "%i %-22d %+d %022d %+025d %'d %'30d",
    "ABS(DIV(i, 2))": "%x %018X %-20x",
    x: "%f %.0f %.2f %.9f %30.3f %-30.1f %t",
    s: "%6s %-6s %t %8t",
    t: "%t",
    "DATE(t)": "%t",
  };
  const cases = Object.entries(patterns).map(([value, specifiers]) => {
    const pattern = JSON.stringify(specifiers.replaceAll(" ", "|"));
    const args = specifiers.split(" ").map(() => value);
    return [`FORMAT(${pattern}, ${args})`, `FORMAT(CONCAT(${pattern}, ''), ${args})`];
  });
  test.each(cases)("%s", agreeOn(VALUES));
});

describe("text of values", () => {
  test.each([
    ...["f", "x", "t", "DATETIME(t)", "TIME(t)"].map((value) => [
      `TO_JSON_STRING(${value})`,
      `TO_JSON_STRING(${value}, id < 0)`,
    ]),
    ["CAST(f AS STRING)", `IF(f IS NULL, NULL, REGEXP_REPLACE(FORMAT('%t', f), r'\\.0$', ''))`],
    ["CAST(LEFT(CAST(t AS STRING), 19) AS TIMESTAMP)", "TIMESTAMP_TRUNC(t, SECOND)"],
    ...["MD5", "SHA1", "SHA256"].map((name) => [`TO_HEX(${name}(s))`, `TO_HEX(CONCAT(${name}(s), b''))`]),
    ["FARM_FINGERPRINT(REPEAT(s, MOD(id, 200)))", "FARM_FINGERPRINT(CAST(REPEAT(s, MOD(id, 200)) AS BYTES))"],
  ])("%s", agreeOn(VALUES));

  const part = fc.constantFrom("a", "b-c", "x.y", ".", ":", ":80", "@", "/", "?", "#", "\\", "[", " ", "é");
  const url = fc.array(part, { maxLength: 5 }).map((parts) => `http://${parts.join("")}`);
  // The quick pattern takes no space before the URL.
  test("NET.HOST", () => agreeOn(tableOf({ u: ["STRING", url] }))("NET.HOST(u)", "NET.HOST(CONCAT(' ', u))"));
});

describe("aggregates", () => {
  const byGroup = (native: string, exact: string) =>
    agreeOn(`(SELECT TO_JSON_STRING(${native}) AS a, TO_JSON_STRING(${exact}) AS b FROM ${VALUES} GROUP BY g)`)(
      "a",
      "b",
    );

  test.each([
    ["APPROX_TOP_COUNT(few, 3)", "APPROX_TOP_COUNT(CAST(few AS FLOAT64), 3)"],
    ["ARRAY_AGG(t ORDER BY t DESC LIMIT 3)", "ARRAY_AGG(t ORDER BY t DESC, id LIMIT 3)"],
    ["ARRAY_AGG(s ORDER BY s DESC LIMIT 40)", "ARRAY_AGG(s ORDER BY s DESC, id LIMIT 40)"],
    ["ARRAY_AGG(STRUCT(id, s) ORDER BY id DESC LIMIT 1)", "[ARRAY_AGG(STRUCT(id, s) ORDER BY id DESC)[0]]"],
    ["APPROX_QUANTILES(x, 7 RESPECT NULLS)", `APPROX_QUANTILES(${wide("x")}, 7 RESPECT NULLS)`],
    ["APPROX_QUANTILES(f + 0, 1)", "IF(COUNT(f) > 0, [MIN(f + 0), ARRAY_AGG(f + 0 ORDER BY f DESC)[0]], NULL)"],
  ])("%s", byGroup);

  test.each(["MOD(n * 7, 600)", "DIV(n, 200)", "n", "DIV(n, 2)", "IF(n > 0, NULL, 1)"])(
    "the commonest of %s",
    (value) => {
      const both = `APPROX_TOP_COUNT(${value}, 300) AS a, APPROX_TOP_COUNT(CAST(${value} AS FLOAT64), 300) AS b,
      APPROX_TOP_COUNT(${value}, 2) AS c, APPROX_TOP_COUNT(CAST(${value} AS FLOAT64), 2) AS d`;
      return agreeOn(`(SELECT ${both} FROM UNNEST(GENERATE_ARRAY(3000, 1, -1)) AS n)`)("(a, c)", "(b, d)");
    },
  );

  // Where nothing is NULL, RESPECT NULLS changes only that the values are sorted.
  test.each([
    ...["f + 0, 0.1", "f + 0, 1", "x, 0.7", "s, NUMERIC '0.25'", "t, 0.5", "f > 0, 0.5"].map((args) => `DISC(${args}`),
    ...["f + 0, 0.5", "x, 0.5"].map((args) => `CONT(${args}`),
  ])("PERCENTILE_%s)", (call) =>
    agreeOn(`(SELECT * FROM ${VALUES} WHERE TO_JSON_STRING((f, x, s, t)) NOT LIKE '%null%')`)(
      `PERCENTILE_${call}) OVER (PARTITION BY MOD(id, 60))`,
      `PERCENTILE_${call} RESPECT NULLS) OVER (PARTITION BY MOD(id, 60))`,
    ),
  );

  const fractions = [0, 0.1, 0.3, 0.5, 0.95, 1, ...fc.sample(fc.double({ min: 0.001, max: 1, noNaN: true }), 2)];
  test.each(fractions)("percentiles at %s", async (fraction) => {
    const decimal = fraction.toFixed(9);
    const rows = await rowsOf(`SELECT size,
        PERCENTILE_DISC(n, ${fraction.toExponential()}) OVER w, PERCENTILE_CONT(n * n / 7, ${fraction.toExponential()}) OVER w,
        PERCENTILE_DISC(n, NUMERIC '${decimal}') OVER w, PERCENTILE_CONT(n * n * NUMERIC '1e-9', NUMERIC '${decimal}') OVER w
      FROM UNNEST(GENERATE_ARRAY(1, 101)) AS size, UNNEST(GENERATE_ARRAY(1, size)) AS n
      QUALIFY n = 1 WINDOW w AS (PARTITION BY size) ORDER BY size`);
    const exact = exactDecimal(fraction);
    const fractionsOf = [
      [exact.units, powerOfTen(exact.scale)],
      [BigInt(decimal.replace(".", "")), powerOfTen(9)],
    ];
    const expected = Array.from({ length: 101 }, (_, index) => {
      const size = BigInt(index + 1);
      const answers = fractionsOf.flatMap(([units, one], isDecimal) => {
        const [low, rest] = [(units * (size - 1n)) / one + 1n, (units * (size - 1n)) % one];
        const [below, above] = [low * low, (low + 1n) * (low + 1n)];
        const weight = (share: bigint) => Number(`${share}e-${exact.scale}`);
        const between = isDecimal
          ? decimalToText(divideRounding(below * (one - rest) + above * rest, one), "NUMERIC")
          : (Number(below) / 7) * weight(one - rest) + (Number(above) / 7) * weight(rest);
        return [String(divideRounding(units * size, one, "up") || 1n), between];
      });
      return [String(size), ...answers];
    });
    expect(rows).toEqual(expected);
  });
});

describe("JSON", () => {
  const word = fc.constantFrom(
    ..."0 -0 7 -12 1.5 1.50 1.0 0.0001 0.00001 -0.25 1e2 01 123456789012345 1234567890123456789012 0.1234567890123".split(
      " ",
    ),
    ...String.raw`true null NaN -Inf "" "a" "info" "é" "😀" "\u00e9" "\n" "x`.split(" "),
    '"\u2028"',
  );
  const key = fc.constantFrom('"a"', '"b"', '"a b"', '"a!"', '"B"', '"é"', '""');
  const comma = fc.constantFrom(",", ",", " ,\n", ",\t");
  const { document } = fc.letrec<{ document: string }>((tie) => ({
    document: fc.oneof(
      { maxDepth: 3 },
      word,
      fc.tuple(fc.array(tie("document"), { maxLength: 3 }), comma).map(([items, mark]) => `[${items.join(mark)}]`),
      fc
        .tuple(fc.array(fc.tuple(key, tie("document")), { maxLength: 3 }), comma)
        .map(([members, mark]) => `{${members.map((member) => member.join(": ")).join(mark)}}`),
    ),
  }));

  test("everyday text is stored as any other would be", () => {
    const damaged = fc.tuple(document, fc.nat(30), fc.constantFrom("", ",", "}", "\v", "\0", "1", "."));
    const texts = fc
      .sample(damaged, 20 * ROWS)
      .flatMap(([text, at, more]) => [text, text.slice(0, at) + more + text.slice(at + 1)]);
    const taken = texts.filter((text) => normaliseEverydayJson(text) !== undefined);
    expect(taken.length).toBeGreaterThan(ROWS);
    expect(taken.map(normaliseEverydayJson)).toEqual(taken.map((text) => normaliseJson(text)));
  });

  const object = fc.tuple(document, document).map(([first, second]) => `{"b": ${first}, "a": ${second}}`);
  const documents = tableOf({ j: ["STRING", object] });
  const extractors = ["JSON_VALUE", "JSON_QUERY", "JSON_QUERY_ARRAY", "JSON_VALUE_ARRAY"];
  test.each(extractors.map((name) => [`${name}(j, '$.a')`, `${name}(j, LOWER('$.a'))`]))("%s", agreeOn(documents));
});
