import { stepsFrom } from "../../base/temporal/arithmetic.js";
import { UNORDERED_RANGE } from "../../base/temporal/range.js";
import type { RangeType } from "../../base/types.js";
import { ValueError, type Interval, type Value } from "../../base/values.js";
import { duckField } from "../types.js";
import { microsOfValue, valueOfMicros } from "./date-time/moments.js";
import { MAX_GENERATED } from "./date-time/steps.js";
import type { FormTable, Operand } from "./form.js";
import { computed, typedByCall } from "./routines.js";

const startOf = (range: Operand): string => duckField(range.sql, 0);
const endOf = (range: Operand): string => duckField(range.sql, 1);
const rangeSql = (start: string, end: string): string => `struct_pack("start" := ${start}, "end" := ${end})`;

const unlessNull = (operands: readonly Operand[], sql: string): string =>
  `CASE WHEN ${operands.map((operand) => `${operand.sql} IS NOT NULL`).join(" AND ")} THEN ${sql} END`;

/** An open end passes every comparison. */
const orOpen = (comparison: string): string => `coalesce(${comparison}, true)`;

const overlap = (a: Operand, b: Operand): string =>
  `${orOpen(`${startOf(a)} < ${endOf(b)}`)} AND ${orOpen(`${startOf(b)} < ${endOf(a)}`)}`;

function contains(outer: Operand, inner: Operand): string {
  if (inner.type.kind !== "RANGE") {
    return `${orOpen(`${startOf(outer)} <= ${inner.sql}`)} AND ${orOpen(`${inner.sql} < ${endOf(outer)}`)}`;
  }
  const fromStart = `coalesce(${startOf(outer)} <= ${startOf(inner)}, ${startOf(outer)} IS NULL)`;
  return `${fromStart} AND coalesce(${endOf(inner)} <= ${endOf(outer)}, ${endOf(outer)} IS NULL)`;
}

const SPLIT_RANGE = typedByCall("split_range", (range, _, bounds: Value[], step: Interval, includePartial: boolean) => {
  const type = (range as RangeType).element;
  if (bounds.includes(null)) throw new ValueError("GENERATE_RANGE_ARRAY cannot split a range with an open end.");
  const end = microsOfValue(bounds[1]);
  const boundaries: bigint[] = [];
  for (const boundary of stepsFrom(microsOfValue(bounds[0]), step, type.kind)) {
    if (boundary <= end || includePartial) boundaries.push(boundary < end ? boundary : end);
    if (boundary >= end) break;
    if (boundaries.length > MAX_GENERATED)
      throw new ValueError(`GENERATE_RANGE_ARRAY would have more than ${MAX_GENERATED} elements.`);
  }
  const values = boundaries.map((boundary) => valueOfMicros(boundary, type));
  return values.slice(1).map((pieceEnd, index) => [values[index] ?? null, pieceEnd]);
});

export const RANGE_FORMS: FormTable = {
  RANGE: (context, start, end) =>
    `CASE WHEN ${start.sql} >= ${end.sql} THEN ${context.fail(UNORDERED_RANGE)} ELSE ${rangeSql(start.sql, end.sql)} END`,
  RANGE_START: (_, range) => startOf(range),
  RANGE_END: (_, range) => endOf(range),
  RANGE_CONTAINS: (_, outer, inner) => unlessNull([outer, inner], contains(outer, inner)),
  RANGE_OVERLAPS: (_, a, b) => unlessNull([a, b], overlap(a, b)),
  RANGE_INTERSECT: (context, a, b) => {
    // DuckDB's greatest and least pass over a NULL, which is an open end.
    const shared = rangeSql(`greatest(${startOf(a)}, ${startOf(b)})`, `least(${endOf(a)}, ${endOf(b)})`);
    const failure = context.fail("The ranges given to RANGE_INTERSECT do not overlap.");
    return unlessNull([a, b], `CASE WHEN ${overlap(a, b)} THEN ${shared} ELSE ${failure} END`);
  },
  GENERATE_RANGE_ARRAY: computed(SPLIT_RANGE),
};
