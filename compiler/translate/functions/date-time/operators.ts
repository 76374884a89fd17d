import { addIntervals, divideInterval, multiplyInterval } from "../../../base/temporal/interval.js";
import type { SqlType } from "../../../base/types.js";
import type { Interval } from "../../../base/values.js";
import type { Form, FormContext, FormTable, Operand } from "../form.js";
import { computed, plainRoutine } from "../routines.js";
import { intervalSql } from "./intervals.js";
import { microsSql } from "./moments.js";
import { shifted, type Direction } from "./steps.js";

const TEMPORAL_KINDS = new Set(["DATE", "TIME", "DATETIME", "TIMESTAMP", "INTERVAL", "RANGE"]);

export const isTemporal = (type: SqlType): boolean => TEMPORAL_KINDS.has(type.kind);

const ADD = plainRoutine("add_intervals", addIntervals);
const SUBTRACT = plainRoutine("subtract_intervals", (left: Interval, right: Interval) =>
  addIntervals(left, multiplyInterval(right, -1n)),
);
const MULTIPLY = plainRoutine("multiply_interval", multiplyInterval);
const DIVIDE = plainRoutine("divide_interval", (interval: Interval, divisor: bigint) =>
  divideInterval(interval, divisor),
);

/** A moment moved by an interval, or a date by a number of days. */
function move(context: FormContext, moment: Operand, direction: Direction, amount: Operand): string {
  const moved = shifted(
    context,
    moment,
    direction,
    amount.type.kind === "INT64" ? intervalSql(amount.sql, "DAY") : amount.sql,
  );
  if (moment.type.kind !== "TIMESTAMP") return moved;
  const failure = context.fail(
    "TIMESTAMP +/- INTERVAL is not supported for intervals with non-zero MONTH or YEAR part.",
  );
  const hasMonths = `(year(${amount.sql}) <> 0 OR month(${amount.sql}) <> 0)`;
  return `CASE WHEN ${hasMonths} AND ${moment.sql} IS NOT NULL THEN ${failure} ELSE ${moved} END`;
}

/** Dates are days apart, datetimes days and hours, and the others only hours. */
function between(end: Operand, start: Operand): string {
  if (end.type.kind === "DATE") return `to_days(${end.sql} - ${start.sql})`;
  if (end.type.kind === "DATETIME") return `${end.sql} - ${start.sql}`;
  return `to_microseconds(${microsSql(end)} - ${microsSql(start)})`;
}

const add: Form = (context, left, right) => {
  if (context.type.kind === "INTERVAL") return context.compute(ADD, [left, right]);
  return left.type.kind === context.type.kind ? move(context, left, "+", right) : move(context, right, "+", left);
};

const subtract: Form = (context, left, right) => {
  if (left.type.kind === "INTERVAL") return context.compute(SUBTRACT, [left, right]);
  return context.type.kind === "INTERVAL" ? between(left, right) : move(context, left, "-", right);
};

/** The arithmetic operators, for when an operand is temporal. */
export const TEMPORAL_OPERATORS = {
  $add: add,
  $subtract: subtract,
  $multiply: (context, left, right) =>
    context.compute(MULTIPLY, left.type.kind === "INTERVAL" ? [left, right] : [right, left]),
  $divide: computed(DIVIDE),
  $negate: (_, interval) => `-(${interval.sql})`,
} satisfies FormTable;
