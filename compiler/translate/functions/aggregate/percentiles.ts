// A percentile of a partition is read from its sorted values, at the exact product of the percentile and a count. The
// routines work that product out with whole numbers. DuckDB does the same, and far sooner, wherever its own numbers
// are wide enough to lose nothing.

import { DECIMALS, divideRounding, exactDecimal, fixedText, powerOfTen } from "../../../base/decimal.js";
import { FLOAT64, INT64, type SqlType } from "../../../base/types.js";
import type { Value } from "../../../base/values.js";
import { isPlainlyOrdered } from "../../ordering.js";
import type { Operand, Routine } from "../form.js";
import { asNumeric, unless } from "../math/guards.js";
import { fixedValue, type WindowContext, type WindowForm } from "./form.js";

/** `whole + rest / one`, exactly. */
interface Position {
  readonly whole: bigint;
  readonly rest: bigint;
  readonly one: bigint;
}

const WEIGHT_UNITS = 2n ** 128n;

function fractionOf(percentile: Value, type: SqlType): { units: bigint; one: bigint } {
  if (type.kind === "NUMERIC" || type.kind === "BIGNUMERIC")
    return { units: percentile as bigint, one: DECIMALS[type.kind].one };
  const { units, scale } = exactDecimal(percentile as number);
  return { units, one: powerOfTen(scale) };
}

/** A routine whose first two arguments, a percentile and a count, give a position. A partition's rows all share it. */
function atPosition(name: string, result: (position: Position, values: readonly Value[]) => Value): Routine {
  return {
    name,
    prepare: ([type = FLOAT64]) => {
      let last: { percentile: Value; count: Value; position: Position } | undefined;
      return ([percentile = null, count = null, ...values]) => {
        if (last?.percentile !== percentile || last.count !== count) {
          const { units, one } = fractionOf(percentile, type);
          const scaled = units * (count as bigint);
          last = { percentile, count, position: { whole: scaled / one, rest: scaled % one, one } };
        }
        return result(last.position, values);
      };
    },
  };
}

const roundedDown = atPosition("percentile_floor", ({ whole }) => whole);
const roundedUp = atPosition("percentile_ceiling", ({ whole, rest }) => (rest > 0n ? whole + 1n : whole));

const interpolated = atPosition("percentile_interpolation", ({ rest, one }, [low, high]) => {
  if (typeof low === "bigint") return divideRounding(low * (one - rest) + (high as bigint) * rest, one);
  const weight = (units: bigint): number =>
    Math.max(Number((units * WEIGHT_UNITS) / one) / Number(WEIGHT_UNITS), Number.MIN_VALUE);
  return (low as number) * weight(one - rest) + (high as number) * weight(rest);
});

/** The partition's values in order: how many count, and SQL for the one at a position from 1. */
function sortedValues(
  context: WindowContext,
  value: Operand,
  percentile: Operand,
): { count: string; at(position: string): string } {
  const fraction = fixedValue(context, percentile, "The percentile");
  const { units, one } = Number.isFinite(Number(fraction))
    ? fractionOf(fraction, percentile.type)
    : { units: -1n, one: 1n };
  if (units < 0n || units > one) context.reject("The percentile must be between 0 and 1.");
  const nullsFirst = context.nulls === "respect";
  const order = [{ sql: value.sql, type: value.type, descending: false, nullsFirst }];
  return {
    count: context.overPartition(`count(${nullsFirst ? "*" : value.sql})`),
    at: (position) => context.overPartition(`nth_value(${value.sql}, greatest(1, ${position}))`, order),
  };
}

/** A position in DuckDB's own SQL, which holds for a count below `MOST_NATIVE_ROWS`. */
interface NativePosition {
  readonly floor: string;
  readonly ceiling: string;
  /** The value at the position, from those on either side of it. `exact` serves for values that are too large. */
  between(low: string, high: string, exact: string): string;
}

/** Half of a float's digits, so that its product with the other half is exact. */
const MOST_NATIVE_ROWS = 2 ** 26;

/** A smaller percentile has digits too far behind the point for the differences below to be exact. */
const LEAST_NATIVE_PERCENTILE = 2 ** -20;

/** The percentile is split into two short halves. Each times the count is exact, so each weight is rounded only once. */
function floatPosition(context: WindowContext, percentile: number, count: string): NativePosition {
  const spread = percentile * (2 ** 27 + 1);
  const upper = spread - (spread - percentile);
  const [upperSql, lowerSql] = [upper, percentile - upper].map((half) => context.literal(half, FLOAT64).sql);
  const withProducts = (body: (most: string, rest: string) => string): string =>
    context.bind(`CAST(${count} AS DOUBLE)`, FLOAT64, ({ sql }) =>
      body(`${upperSql} * ${sql}`, `${lowerSql} * ${sql}`),
    );
  // The sum of the products is rounded, and may land on a whole number that the exact position is just short of or past.
  const rounded = (name: "floor" | "ceil", most: string, rest: string): string => {
    const near = `${name}(${most} + ${rest})`;
    if (upper === percentile) return near;
    const excess = `${most} - ${near} + ${rest}`;
    return name === "floor" ? `(${near} - CAST(${excess} < 0 AS DOUBLE))` : `(${near} + CAST(${excess} > 0 AS DOUBLE))`;
  };
  const whole = (name: "floor" | "ceil"): string =>
    withProducts((most, rest) => `CAST(${rounded(name, most, rest)} AS BIGINT)`);
  return {
    floor: whole("floor"),
    ceiling: whole("ceil"),
    between: (low, high) =>
      withProducts((most, rest) =>
        context.bind(
          rounded("floor", most, rest),
          FLOAT64,
          ({ sql: floor }) => `${low} * (${floor} + 1 - ${most} - ${rest}) + ${high} * (${most} - ${floor} + ${rest})`,
        ),
      ),
  };
}

function numericPosition(units: bigint, count: string): NativePosition {
  const { one } = DECIMALS.NUMERIC;
  const weight = asNumeric(`${units} * ${count} % ${one} * 0.000000001`);
  return {
    floor: `(${units} * ${count} // ${one})`,
    ceiling: `((${units} * ${count} + ${one - 1n}) // ${one})`,
    between: (low, high, exact) =>
      unless(
        `greatest(abs(${low}), abs(${high})) >= ${one * one}`,
        exact,
        asNumeric(`${low} * (1 - ${weight}) + ${high} * ${weight}`),
      ),
  };
}

function nativePosition(
  context: WindowContext,
  { constant, type }: Operand,
  count: string,
): NativePosition | undefined {
  if (type.kind === "NUMERIC") return numericPosition(constant as bigint, count);
  const isNative = typeof constant === "number" && (constant === 0 || constant >= LEAST_NATIVE_PERCENTILE);
  return isNative ? floatPosition(context, constant, count) : undefined;
}

const nativeIfFew = (count: string, native: string | undefined, exact: string): string =>
  native ? unless(`${count} >= ${MOST_NATIVE_ROWS}`, exact, native) : exact;

/** A float near a short decimal has no other fraction of a count of rows within this many places of it. */
const SELECTION_PLACES = 20;

/** Selecting keeps every value in memory, while sorting can spill to disk. */
const MOST_ROWS_TO_SELECT_FROM = 4_000_000;

/**
 * The value at a share of the way through the partition, rounded up, from its start or its end. DuckDB selects it without
 * sorting, and its position is exact if the share is a decimal. Undefined where that could give another value.
 */
function selected(
  context: WindowContext,
  value: Operand,
  percentile: Operand,
  from: "start" | "end",
): string | undefined {
  if (context.rowsRead > MOST_ROWS_TO_SELECT_FROM) return undefined;
  const { constant = null } = percentile;
  const isShort =
    typeof constant === "number" ? Number(constant.toFixed(4)) === constant : percentile.type.kind === "NUMERIC";
  const isFloat = value.type.kind === "FLOAT64";
  if (!constant || !isShort || context.nulls === "respect" || !(isFloat || isPlainlyOrdered(value.type)))
    return undefined;
  const { units, one } = fractionOf(constant, percentile.type);
  const share = fixedText({
    units: divideRounding(units * powerOfTen(SELECTION_PLACES), one, "up"),
    scale: SELECTION_PLACES,
  });
  // A negative share counts from the end. Floats are negated, which brings NaN to the start.
  const [sign, direction] = [isFloat ? "-" : "", isFloat === (from === "start") ? "-" : ""];
  return `(${sign}${context.overPartition(`quantile_disc(${sign}${value.sql}, ${direction}${share})`)})`;
}

export const discretePercentile: WindowForm = (context, value, percentile) => {
  const { count, at } = sortedValues(context, value, percentile);
  const exact = context.compute(roundedUp, [percentile, { sql: count, type: INT64 }], INT64);
  return (
    selected(context, value, percentile, "start") ??
    at(nativeIfFew(count, nativePosition(context, percentile, count)?.ceiling, exact))
  );
};

export const continuousPercentile: WindowForm = (context, value, percentile) => {
  const { count, at } = sortedValues(context, value, percentile);
  const last = `greatest(0, ${count} - 1)`;
  const place = [percentile, { sql: last, type: INT64 }];
  const native = nativePosition(context, percentile, last);
  // The two values around a median are the middle ones from either end.
  const { units, one } = fractionOf(percentile.constant ?? null, percentile.type);
  const neighbour = (from: "start" | "end", routine: Routine, position: string | undefined): Operand => ({
    sql:
      (2n * units === one ? selected(context, value, percentile, from) : undefined) ??
      at(`${nativeIfFew(count, position, context.compute(routine, place, INT64))} + 1`),
    type: value.type,
  });
  const [low, high] = [neighbour("start", roundedDown, native?.floor), neighbour("end", roundedUp, native?.ceiling)];
  const exact = context.compute(interpolated, [...place, low, high]);
  const quick = value.type.kind === percentile.type.kind ? native?.between(low.sql, high.sql, exact) : undefined;
  return unless(`${low.sql} IS NULL OR ${low.sql} = ${high.sql}`, high.sql, nativeIfFew(count, quick, exact));
};
