import { DECIMALS, divideRounding, exactDecimal, powerOfTen } from "../../base/decimal.js";
import { FLOAT64, INT64, type SqlType } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import { checkedCount, fixedValue, type WindowContext, type WindowForm } from "./aggregate/form.js";
import type { Operand, Routine } from "./form.js";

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

const discretePercentile: WindowForm = (context, value, percentile) => {
  const { count, at } = sortedValues(context, value, percentile);
  return at(context.compute(roundedUp, [percentile, { sql: count, type: INT64 }], INT64));
};

const continuousPercentile: WindowForm = (context, value, percentile) => {
  const { count, at } = sortedValues(context, value, percentile);
  const place = [percentile, { sql: `greatest(0, ${count} - 1)`, type: INT64 }];
  const neighbour = (routine: Routine): Operand => ({
    sql: at(`${context.compute(routine, place, INT64)} + 1`),
    type: value.type,
  });
  const [low, high] = [neighbour(roundedDown), neighbour(roundedUp)];
  const between = context.compute(interpolated, [...place, low, high]);
  return `CASE WHEN ${low.sql} IS NULL OR ${low.sql} = ${high.sql} THEN ${high.sql} ELSE ${between} END`;
};

const nullsClause = ({ nulls }: WindowContext): string => (nulls === "ignore" ? " IGNORE NULLS" : "");

const numbering =
  (name: string): WindowForm =>
  (context) =>
    context.over(`${name}()`);

const atEdge =
  (name: string): WindowForm =>
  (context, value) =>
    context.over(`${name}(${value.sql}${nullsClause(context)})`);

function atOffset(name: "LAG" | "LEAD"): WindowForm {
  return (context, value, ...[offset, fallback]) => {
    const rows = offset ? checkedCount(context, offset, `The offset of ${name}`, 0n) : 1n;
    return context.over(`${name}(${value.sql}, ${rows}${fallback ? `, ${fallback.sql}` : ""})`);
  };
}

export const WINDOW_FORMS: ReadonlyMap<string, WindowForm> = new Map(
  Object.entries<WindowForm>({
    CUME_DIST: numbering("cume_dist"),
    DENSE_RANK: numbering("dense_rank"),
    FIRST_VALUE: atEdge("first_value"),
    IS_FIRST: (context, count) =>
      `${context.over("row_number()")} <= ${checkedCount(context, count, "The argument of IS_FIRST", 0n)}`,
    IS_LAST: (context, count) =>
      `${context.overPartition("count(*)")} - ${context.over("row_number()")} < ${checkedCount(context, count, "The argument of IS_LAST", 0n)}`,
    LAG: atOffset("LAG"),
    LAST_VALUE: atEdge("last_value"),
    LEAD: atOffset("LEAD"),
    NTH_VALUE: (context, value, position) => {
      const row = checkedCount(context, position, "The position given to NTH_VALUE", 1n);
      return context.over(`nth_value(${value.sql}, ${row}${nullsClause(context)})`);
    },
    NTILE: (context, buckets) =>
      context.over(`ntile(${checkedCount(context, buckets, "The number of buckets of NTILE", 1n)})`),
    PERCENT_RANK: numbering("percent_rank"),
    PERCENTILE_CONT: continuousPercentile,
    PERCENTILE_DISC: discretePercentile,
    RANK: numbering("rank"),
    ROW_NUMBER: numbering("row_number"),
  }),
);
