import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { DECIMALS, decimalToText, divideRounding, parseDecimal } from "../../compiler/base/decimal.js";
import { floatToText, parseFloatText } from "../../compiler/base/float-text.js";

test.each([
  [" +1.50 ", "1.5"],
  [".5e1", "5"],
  ["-0.0000000004", "0"],
  ["0.9999999995", "1"],
  ["1e-99999999999", "0"],
  ["0e99999999999", "0"],
])("reads %j as the NUMERIC %s", (text, expected) => {
  expect(decimalToText(parseDecimal(text, "NUMERIC"), "NUMERIC")).toBe(expected);
});

test.each(["", ".", "1e", "1 2", "1e29", "1e99999999999", `${"9".repeat(29)}.9999999995`])("refuses %j", (text) => {
  expect(() => parseDecimal(text, "NUMERIC")).toThrow("Invalid NUMERIC value");
});

test.each([
  ["halfAwayFromZero", [-3n, 3n, 4n]],
  ["halfEven", [-2n, 2n, 4n]],
  ["towardZero", [-2n, 2n, 3n]],
  ["down", [-3n, 2n, 3n]],
  ["up", [-2n, 3n, 4n]],
] as const)("halves -5, 5 and 7 rounding %s", (rounding, expected) => {
  expect([-5n, 5n, 7n].map((value) => divideRounding(value, 2n, rounding))).toEqual(expected);
});

test("every BIGNUMERIC comes back from its text", () => {
  const { min, max } = DECIMALS.BIGNUMERIC;
  const comesBack = (units: bigint) => parseDecimal(decimalToText(units, "BIGNUMERIC"), "BIGNUMERIC") === units;
  fc.assert(fc.property(fc.bigInt({ min, max }), comesBack));
});

test("every float comes back from its text", () => {
  const comesBack = (value: number) => parseFloatText(floatToText(value)) === value;
  fc.assert(fc.property(fc.double({ noNaN: true }), comesBack));
});
