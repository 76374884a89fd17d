import { checkedDecimal, DECIMALS, divideRounding, INT64_MAX, INT64_MIN } from "../../../base/decimal.js";
import { divideInterval } from "../../../base/temporal/interval.js";
import { BIGNUMERIC, INT64, NUMERIC } from "../../../base/types.js";
import { numericQuotient } from "../arithmetic/decimal.js";
import type { Operand, Routine } from "../form.js";
import { plainRoutine } from "../routines.js";
import type { AggregateContext, AggregateForm } from "./form.js";

/** No sum of NUMERIC values below this can overflow on its way, however many rows there are. */
const SMALL_NUMERIC = 10n ** 15n * DECIMALS.NUMERIC.one;

/** Floats below this are everyday ones; the rest, scaled down by it, have a finite sum unless one is not finite. */
const LARGE_FLOAT = (2 ** 64).toExponential();

/** Any whole number, however large. */
export const wide = (sql: string): Operand => ({ sql: `CAST(${sql} AS BIGNUM)`, type: BIGNUMERIC });

/** A NUMERIC's or BIGNUMERIC's digits as a whole number. */
export function unitsOf({ sql, type }: Operand): string {
  return type.kind === "NUMERIC" ? `CAST(replace(CAST(${sql} AS VARCHAR), '.', '') AS BIGNUM)` : sql;
}

const decimalQuotient: Routine = {
  name: "decimal_total",
  takesNull: true,
  prepare:
    (_, { kind }) =>
    (args) => {
      const [divisor, ...parts] = args as readonly (bigint | null)[];
      if (parts.every((part) => part === null)) return null;
      const total = parts.reduce<bigint>((sum, part) => sum + (part ?? 0n), 0n);
      return checkedDecimal(divideRounding(total, divisor ?? 1n), kind === "NUMERIC" ? kind : "BIGNUMERIC");
    },
};

const intervalQuotient = plainRoutine(
  "interval_total",
  (divisor: bigint, months: bigint, days: bigint, micros: bigint) => divideInterval({ months, days, micros }, divisor),
);

/** Large values are added apart and without bound, since only the final result may overflow. */
export function numericTotals(context: AggregateContext, value: Operand): [small: Operand, large: Operand] {
  const [low, high] = [-SMALL_NUMERIC, SMALL_NUMERIC].map((bound) => context.literal(bound, NUMERIC).sql);
  const range = `BETWEEN ${low} AND ${high}`;
  return [
    { sql: context.aggregate("sum", `CASE WHEN ${value.sql} ${range} THEN ${value.sql} END`), type: NUMERIC },
    wide(context.aggregate("sum", `CASE WHEN ${value.sql} NOT ${range} THEN ${unitsOf(value)} END`)),
  ];
}

function intervalTotals(context: AggregateContext, { sql }: Operand): Operand[] {
  const months = `year(${sql}) * 12 + month(${sql})`;
  const micros = `(hour(${sql}) * 60 + minute(${sql})) * 60000000 + microsecond(${sql})`;
  return [months, `day(${sql})`, micros].map((field) => wide(context.aggregate("sum", field)));
}

/** The exact sum of BIGNUMERIC values or intervals, divided by a count. */
function exactQuotient(context: AggregateContext, value: Operand, divisor: Operand): string {
  const { kind } = value.type;
  if (kind === "INTERVAL") return context.compute(intervalQuotient, [divisor, ...intervalTotals(context, value)]);
  return context.compute(decimalQuotient, [divisor, wide(context.aggregate("sum", value.sql))]);
}

/** Large values are added apart, so that they neither overflow on the way nor, if they cancel out, swamp the rest. */
function floatQuotient(context: AggregateContext, { sql }: Operand, divisor?: string): string {
  const divided = (total: string): string => (divisor ? `${total} / ${divisor}` : total);
  const small = context.aggregate("sum", `CASE WHEN abs(${sql}) < ${LARGE_FLOAT} THEN ${sql} END`);
  const large = context.aggregate("sum", `CASE WHEN abs(${sql}) >= ${LARGE_FLOAT} THEN ${sql} / ${LARGE_FLOAT} END`);
  const restored = `${divided(large)} * ${LARGE_FLOAT}`;
  const overflow = `WHEN isfinite(${large}) AND isinf(${restored}) THEN ${context.fail("double overflow")}`;
  return `CASE WHEN ${large} IS NULL THEN ${divided(small)} ${overflow} ELSE ${restored} + ${divided(`COALESCE(${small}, 0)`)} END`;
}

export const sum: AggregateForm = (context, value) => {
  const one = context.literal(1n, INT64);
  switch (value.type.kind) {
    case "INT64": {
      const total = context.aggregate("sum", value.sql);
      const overflows = `${total} NOT BETWEEN ${INT64_MIN} AND ${INT64_MAX}`;
      return `CASE WHEN ${overflows} THEN ${context.fail("int64 overflow")} ELSE CAST(${total} AS BIGINT) END`;
    }
    case "FLOAT64":
      return floatQuotient(context, value);
    case "NUMERIC": {
      const [small, large] = numericTotals(context, value);
      return `CASE WHEN ${large.sql} IS NULL THEN ${small.sql} ELSE ${context.compute(decimalQuotient, [one, small, large])} END`;
    }
    default:
      return exactQuotient(context, value, one);
  }
};

export const average: AggregateForm = (context, value) => {
  if (value.type.kind === "INT64") return context.aggregate("avg", value.sql);
  const count = context.aggregate("count", value.sql);
  if (value.type.kind === "FLOAT64") return floatQuotient(context, value, count);
  const divisor = { sql: count, type: INT64 };
  if (value.type.kind !== "NUMERIC") return exactQuotient(context, value, divisor);
  const [small, large] = numericTotals(context, value);
  const usual = numericQuotient(context, small, context.cast(divisor, NUMERIC));
  return `CASE WHEN ${large.sql} IS NULL THEN ${usual} ELSE ${context.compute(decimalQuotient, [divisor, small, large])} END`;
};
