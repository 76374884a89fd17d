import { DECIMALS, magnitudeOf } from "../../../base/decimal.js";
import { BIGNUMERIC, INT64, NUMERIC } from "../../../base/types.js";
import type { Operand } from "../form.js";
import { plainRoutine } from "../routines.js";
import type { AggregateContext, AggregateForm } from "./form.js";
import { numericTotals, unitsOf, wide } from "./sums.js";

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

/** SQL for the sum of a term, over the rows that count. */
type Total = (term: string) => string;

/** The digits of a sum of decimals, as a whole number. */
const digitsOf = (sum: string): string => unitsOf({ sql: sum, type: NUMERIC });

const added = (wholes: readonly string[]): string =>
  wholes.map((sql) => `COALESCE(${sql}, CAST(0 AS BIGNUM))`).join(" + ");

/**
 * The sum of the products of two NUMERIC values, in units of 10^-18. A decimal has room for the sum of small products.
 * It has room for middling ones once a factor is split at its point. Only the largest need the routine.
 */
function sumOfProducts(context: AggregateContext, total: Total, x: Operand, y: Operand): string {
  const areWithin = (digits: number): string => {
    const bound = context.literal(10n ** BigInt(digits) * DECIMALS.NUMERIC.one - 1n, NUMERIC).sql;
    return [...new Set([x.sql, y.sql])].map((sql) => `${sql} BETWEEN -${bound} AND ${bound}`).join(" AND ");
  };
  const [areSmall, areMiddling] = [areWithin(5), areWithin(9)];
  const middling = (factor: string): string =>
    total(`CASE WHEN ${areSmall} THEN NULL WHEN ${areMiddling} THEN ${factor} * ${y.sql} END`);
  const narrow = `CAST(${x.sql} AS DECIMAL(18,9))`;
  return added([
    digitsOf(total(`CASE WHEN ${areSmall} THEN ${x.sql} * ${y.sql} END`)),
    digitsOf(`CAST(${middling(`trunc(${narrow})`)} AS VARCHAR) || '000000000'`),
    digitsOf(middling(`(${narrow} - trunc(${narrow}))`)),
    total(`CASE WHEN NOT (${areMiddling}) THEN ${context.compute(product, [x, y], BIGNUMERIC)} END`),
  ]);
}

/** Of decimals, whose small differences floats would lose. `pair` picks the rows; `x` and `y` are of the pair. */
function exactCovariance(
  context: AggregateContext,
  pair: readonly Operand[],
  [x, y]: [Operand, Operand],
  sample: boolean,
): string {
  const complete = pair.map(({ sql }) => `${sql} IS NOT NULL`).join(" AND ");
  const counting = (sql: string): string => (pair.length > 1 ? `CASE WHEN ${complete} THEN ${sql} END` : sql);
  const total: Total = (term) => context.aggregate("sum", counting(term));
  const sumOfNumerics = ({ sql, type }: Operand): string => {
    const [small, large] = numericTotals(context, { sql: counting(sql), type });
    return added([unitsOf(small), large.sql]);
  };
  const isNumeric = x.type.kind === "NUMERIC";
  const sums = isNumeric
    ? [sumOfNumerics(x), sumOfNumerics(y), sumOfProducts(context, total, x, y)]
    : [x.sql, y.sql, context.compute(product, [x, y], BIGNUMERIC)].map(total);
  return context.compute(covarianceOfTotals, [
    { sql: context.aggregate("count", counting(x.sql)), type: INT64 },
    context.literal(sample ? 1n : 0n, INT64),
    context.literal(DECIMALS[isNumeric ? "NUMERIC" : "BIGNUMERIC"].one, BIGNUMERIC),
    ...sums.map(wide),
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
