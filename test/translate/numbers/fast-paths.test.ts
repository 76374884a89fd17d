import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { decimalToText } from "../../../compiler/base/decimal.js";
import { floatToText } from "../../../compiler/base/float-text.js";
import { rowsOf } from "../../support/sql.js";

const SAMPLE = { numRuns: 200 };

const shortFloat = fc.tuple(fc.integer(), fc.integer({ min: -11, max: 3 })).map(([m, e]) => Number(`${m}e${e}`));
const floats = fc.sample(fc.oneof(shortFloat, shortFloat, fc.double({ noNaN: true, noDefaultInfinity: true })), SAMPLE);

/** Floats that are written as lying on a step of rounding or of truncating, with up to 16 digits, and those just beside. */
function stepsOf(places) {
  const digits = fc.tuple(fc.bigInt({ min: -(10n ** 15n), max: 10n ** 15n }), fc.bigInt({ min: 0n, max: 15n }));
  const steps = fc
    .sample(fc.tuple(digits, fc.constantFrom(0, 5)), SAMPLE)
    .map(([[units, dropped], last]) => Number(`${units / 10n ** dropped}.${last}e-${places}`));
  const near = steps.flatMap((x) => [x, x * (1 - Number.EPSILON), x * (1 + Number.EPSILON)]);
  return `UNNEST([${near.map((x) => x.toExponential())}]) AS x`;
}

const numeric = fc
  .tuple(fc.bigInt({ min: 1n - 10n ** 38n, max: 10n ** 38n - 1n }), fc.bigInt({ min: 0n, max: 37n }))
  .map(([units, dropped]) => decimalToText(units / 10n ** dropped, "NUMERIC"));

const FLOATS = `UNNEST([${floats.map((x) => x.toExponential())}]) AS x`;
const PAIRS = `UNNEST([${fc
  .sample(fc.tuple(numeric, numeric), SAMPLE)
  .map(([x, y]) => `STRUCT(NUMERIC '${x}' AS x, NUMERIC '${y}' AS y)`)}])`;

const wide = (name: string) => `CAST(${name} AS BIGNUMERIC)`;

// Each right-hand side reaches a routine: by way of BIGNUMERIC, or of an argument that is not constant.
test.each([
  ["ROUND(x, 2)", "ROUND(x, ABS(2))", FLOATS],
  ["ROUND(x, 10)", "ROUND(x, ABS(10))", FLOATS],
  ["TRUNC(x, 3)", "TRUNC(x, ABS(3))", FLOATS],
  ...[1, 2, 10].flatMap((places) =>
    ["ROUND", "TRUNC"].map((name) => [`${name}(x,${places})`, `${name}(x, ABS(${places}))`, stepsOf(places)]),
  ),
  ["x * (1 - 0.05) / (0.1 + 3 * 0.7)", "x * (1 - ABS(0.05)) / (0.1 + 3 * ABS(0.7))", FLOATS],
  ["SAFE_CAST(x AS NUMERIC)", `SAFE_CAST(SAFE_${wide("x")} AS NUMERIC)`, FLOATS],
  ["CAST(CAST(x AS STRING) AS FLOAT64)", "x", FLOATS],
  ["FORMAT('%05d', SAFE_CAST(x AS INT64))", "FORMAT(LOWER('%05d'), SAFE_CAST(x AS INT64))", FLOATS],
  ["SAFE.CEIL(x)", "SAFE_CAST(CEIL(CAST(x AS BIGNUMERIC)) AS NUMERIC)", PAIRS],
  ["SAFE_MULTIPLY(x, y)", `SAFE_CAST(SAFE_MULTIPLY(${wide("x")}, y) AS NUMERIC)`, PAIRS],
  ["SAFE_DIVIDE(x, y)", `SAFE_CAST(SAFE_DIVIDE(${wide("x")}, y) AS NUMERIC)`, PAIRS],
  ["SAFE.MOD(x, y)", `CAST(SAFE.MOD(${wide("x")}, y) AS NUMERIC)`, PAIRS],
  ["SAFE.ROUND(x, 4)", "SAFE.ROUND(x, ABS(4))", PAIRS],
  ["TRUNC(x, -3)", "TRUNC(x, -ABS(3))", PAIRS],
  ["CAST(x AS FLOAT64)", `CAST(${wide("x")} AS FLOAT64)`, PAIRS],
  ["CAST(x AS STRING)", `CAST(${wide("x")} AS STRING)`, PAIRS],
  ["CAST(CAST(x AS STRING) AS NUMERIC)", "x", PAIRS],
])("%s equals %s", async (native, inFull, rows) => {
  const differences = await rowsOf(
    `SELECT *, ${native}, ${inFull} FROM ${rows} WHERE ${native} IS DISTINCT FROM ${inFull}`,
  );
  expect(differences).toEqual([]);
});

test("DuckDB prints floats as the library does", async () => {
  const printed = await rowsOf(`SELECT CAST(x AS STRING) FROM ${FLOATS} WITH OFFSET i ORDER BY i`);
  expect(printed.flat()).toEqual(floats.map(floatToText));
});
