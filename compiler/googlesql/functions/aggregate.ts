import { arrayOf, INT64, structOf, UNKNOWN, type SqlType } from "../../base/types.js";
import type { Expression } from "../typed/expression.js";
import { FRACTIONAL_TYPES, overloads, scalar, type FunctionDefinition, type FunctionTable } from "./definition.js";

const NUMBERS = ["INT64", "NUMERIC", "BIGNUMERIC", "FLOAT64"];
const SKETCH_INPUTS = ["INT64", "NUMERIC", "BIGNUMERIC", "STRING", "BYTES"];

function aggregate(
  signatures: readonly string[],
  summary: string,
  more: Partial<FunctionDefinition> = {},
): FunctionDefinition {
  return { kind: "aggregate", signatures, summary, clauses: ["distinct", "having", "frame"], ...more };
}

function ofOneNumber(summary: string): FunctionDefinition {
  return aggregate(overloads("(value #) -> FLOAT64", FRACTIONAL_TYPES), summary);
}

function ofPairs(summary: string): FunctionDefinition {
  return aggregate(overloads("(y #, x #) -> FLOAT64", FRACTIONAL_TYPES), summary, { clauses: ["having", "frame"] });
}

function valueAtExtreme(summary: string): FunctionDefinition {
  return aggregate(["(value ANY, key T) -> ANY"], summary, {
    requires: "ordering",
    clauses: [],
    resultType: ([value]) => value?.type ?? UNKNOWN,
  });
}

function topValues(value: Expression | undefined, name: string, type: SqlType): SqlType {
  return arrayOf(
    structOf([
      { name: "value", type: value?.type ?? UNKNOWN },
      { name, type },
    ]),
  );
}

const checkNotArray = ([value]: readonly Expression[]): string | undefined =>
  value?.type.kind === "ARRAY" ? "Its result would be an array of arrays; wrap the argument in a STRUCT." : undefined;

export const AGGREGATE_FUNCTIONS: FunctionTable = {
  ANY_VALUE: aggregate(
    ["(value T) -> T"],
    "The value of some row; with HAVING, of a row with the greatest or least key.",
  ),
  APPROX_COUNT_DISTINCT: aggregate(["(value T) -> INT64"], "About how many distinct values there are.", {
    requires: "grouping",
    clauses: ["distinct", "having"],
  }),
  APPROX_QUANTILES: aggregate(
    ["(value T, number INT64) -> ARRAY<T>"],
    "The least value, the approximate boundaries between so many quantiles, and the greatest value.",
    { requires: "ordering", clauses: ["distinct", "nulls", "having"], check: checkNotArray },
  ),
  APPROX_TOP_COUNT: aggregate(["(value T, number INT64) -> ANY"], "The most frequent values, with their counts.", {
    requires: "grouping",
    clauses: ["distinct", "having"],
    resultType: ([value]) => topValues(value, "count", INT64),
  }),
  APPROX_TOP_SUM: aggregate(
    NUMBERS.map((type) => `(value T, weight ${type}, number INT64) -> ANY`),
    "The values with the greatest total weight, with those totals.",
    {
      requires: "grouping",
      clauses: ["having"],
      resultType: ([value, weight]) => topValues(value, "sum", weight?.type ?? UNKNOWN),
    },
  ),
  ARRAY_AGG: aggregate(["(value T) -> ARRAY<T>"], "An array of the values.", {
    clauses: ["distinct", "nulls", "having", "orderBy", "limit", "frame"],
    check: checkNotArray,
  }),
  ARRAY_CONCAT_AGG: aggregate(["(value ARRAY<T>) -> ARRAY<T>"], "The arrays, joined end to end.", {
    clauses: ["having", "orderBy", "limit"],
  }),
  AVG: aggregate(
    [...NUMBERS, "INTERVAL"].map((type) => `(value ${type}) -> ${type === "INT64" ? "FLOAT64" : type}`),
    "The mean of the values that are not NULL.",
  ),
  BIT_AND: aggregate(["(value INT64) -> INT64"], "The bits that are set in every value."),
  BIT_OR: aggregate(["(value INT64) -> INT64"], "The bits that are set in any value."),
  BIT_XOR: aggregate(["(value INT64) -> INT64"], "The bits that are set in an odd number of values."),
  CORR: ofPairs("Pearson's coefficient of correlation of the pairs."),
  COUNT: aggregate(["(value? ANY) -> INT64"], "How many rows there are, or how many values are not NULL."),
  COUNTIF: aggregate(["(condition BOOL) -> INT64"], "For how many rows the condition is TRUE."),
  COVAR_POP: ofPairs("The covariance of the pairs, taken as a whole population."),
  COVAR_SAMP: ofPairs("The covariance of the pairs, taken as a sample."),
  "HLL_COUNT.EXTRACT": scalar("How many distinct values a sketch has seen.", "(sketch BYTES) -> INT64"),
  "HLL_COUNT.INIT": aggregate(
    SKETCH_INPUTS.map((type) => `(value ${type}, precision? INT64) -> BYTES`),
    "A sketch of the distinct values.",
    { clauses: ["distinct", "having"] },
  ),
  "HLL_COUNT.MERGE": aggregate(["(sketch BYTES) -> INT64"], "How many distinct values the sketches have seen in all.", {
    clauses: ["distinct", "having"],
  }),
  "HLL_COUNT.MERGE_PARTIAL": aggregate(["(sketch BYTES) -> BYTES"], "One sketch of all that the sketches have seen.", {
    clauses: ["distinct", "having"],
  }),
  LOGICAL_AND: aggregate(["(condition BOOL) -> BOOL"], "Whether every condition that is not NULL is TRUE."),
  LOGICAL_OR: aggregate(["(condition BOOL) -> BOOL"], "Whether any condition is TRUE."),
  MAX: aggregate(["(value T) -> T"], "The greatest value, or NaN if there is one.", { requires: "ordering" }),
  MAX_BY: valueAtExtreme("The value of a row with the greatest key."),
  MIN: aggregate(["(value T) -> T"], "The least value, or NaN if there is one.", { requires: "ordering" }),
  MIN_BY: valueAtExtreme("The value of a row with the least key."),
  STDDEV: ofOneNumber("The same as STDDEV_SAMP."),
  STDDEV_POP: ofOneNumber("The standard deviation of the values, taken as a whole population."),
  STDDEV_SAMP: ofOneNumber("The standard deviation of the values, taken as a sample."),
  STRING_AGG: aggregate(
    ["(value STRING, delimiter? STRING) -> STRING", "(value BYTES, delimiter? BYTES) -> BYTES"],
    "The values that are not NULL, joined by a delimiter, which is a comma unless given.",
    { clauses: ["distinct", "having", "orderBy", "limit", "frame"] },
  ),
  SUM: aggregate(overloads("(value #) -> #", [...NUMBERS, "INTERVAL"]), "The sum of the values that are not NULL."),
  VAR_POP: ofOneNumber("The variance of the values, taken as a whole population."),
  VAR_SAMP: ofOneNumber("The variance of the values, taken as a sample."),
  VARIANCE: ofOneNumber("The same as VAR_SAMP."),
};
