import { DECIMALS, magnitudeOf } from "../../../base/decimal.js";
import { BIGNUMERIC, INT64 } from "../../../base/types.js";
import type { Operand } from "../form.js";
import { plainRoutine } from "../routines.js";
import type { AggregateContext, AggregateForm } from "./form.js";
import { unitsOf, wide } from "./sums.js";

/** More than a float can hold. */
const QUOTIENT_BITS = 64;

const product = plainRoutine("product_of_units", (x: bigint, y: bigint) => x * y);

/** The covariance from exact totals: the count, what to take off it, the unit, and the sums of x, y and x * y. */
const covarianceOfTotals = plainRoutine("covariance_of_totals", (...totals: bigint[]) => {
  const [count = 0n, correction = 0n, one = 1n, x = 0n, y = 0n, xy = 0n] = totals;
  return count > correction ? ratioOf(count * xy - x * y, count * (count - correction) * one * one) : null;
});

function ratioOf(dividend: bigint, divisor: bigint): number {
  const bits = (value: bigint): number => magnitudeOf(value).toString(2).length;
  const shift = Math.max(0, QUOTIENT_BITS + bits(divisor) - bits(dividend));
  return Number((dividend << BigInt(shift)) / divisor) / 2 ** shift;
}

/** Of decimals, whose small differences floats would lose. `pair` picks the rows; `x` and `y` are of the pair. */
function exactCovariance(
  context: AggregateContext,
  pair: readonly Operand[],
  [x, y]: [Operand, Operand],
  sample: boolean,
): string {
  const complete = pair.map(({ sql }) => `${sql} IS NOT NULL`).join(" AND ");
  const total = (name: string, sql: string): string => context.aggregate(name, `CASE WHEN ${complete} THEN ${sql} END`);
  const terms = [unitsOf(x), unitsOf(y), context.compute(product, [x, y], BIGNUMERIC)];
  return context.compute(covarianceOfTotals, [
    { sql: total("count", "true"), type: INT64 },
    context.literal(sample ? 1n : 0n, INT64),
    context.literal(DECIMALS[x.type.kind === "NUMERIC" ? "NUMERIC" : "BIGNUMERIC"].one, BIGNUMERIC),
    ...terms.map((term) => wide(total("sum", term))),
  ]);
}

/** NaN if a value is not finite, even a lone one; a result that is not finite for any other reason has overflowed. */
function ofFloats(context: AggregateContext, name: string, values: readonly Operand[]): string {
  const result = context.aggregate(name, ...values.map(({ sql }) => sql));
  const zeroOrNan = context.aggregate("max", values.map(({ sql }) => `(${sql} - ${sql})`).join(" + "));
  const overflow = `WHEN ${zeroOrNan} = 0 AND NOT isfinite(${result}) THEN ${context.fail("double overflow")}`;
  return name === "corr" ? `(${result} + ${zeroOrNan})` : `CASE ${overflow} ELSE ${result} + ${zeroOrNan} END`;
}

function variance(kind: "pop" | "samp"): AggregateForm {
  return (context, value) =>
    value.type.kind === "FLOAT64"
      ? ofFloats(context, `var_${kind}`, [value])
      : exactCovariance(context, [value], [value, value], kind === "samp");
}

function deviation(kind: "pop" | "samp"): AggregateForm {
  return (context, value) => `sqrt(${variance(kind)(context, value)})`;
}

function covariance(kind: "pop" | "samp"): AggregateForm {
  return (context, y, x) =>
    y.type.kind === "FLOAT64"
      ? ofFloats(context, `covar_${kind}`, [y, x])
      : exactCovariance(context, [y, x], [y, x], kind === "samp");
}

const correlation: AggregateForm = (context, y, x) => {
  if (y.type.kind === "FLOAT64") {
    const pairs = context.aggregate("regr_count", y.sql, x.sql);
    return `CASE WHEN ${pairs} > 1 THEN ${ofFloats(context, "corr", [y, x])} END`;
  }
  const of = (first: Operand, second: Operand): string => exactCovariance(context, [y, x], [first, second], true);
  return `${of(y, x)} / (sqrt(${of(y, y)}) * sqrt(${of(x, x)}))`;
};

export const STATISTICAL_FORMS: Readonly<Record<string, AggregateForm>> = {
  CORR: correlation,
  COVAR_POP: covariance("pop"),
  COVAR_SAMP: covariance("samp"),
  STDDEV: deviation("samp"),
  STDDEV_POP: deviation("pop"),
  STDDEV_SAMP: deviation("samp"),
  VAR_POP: variance("pop"),
  VAR_SAMP: variance("samp"),
  VARIANCE: variance("samp"),
};
