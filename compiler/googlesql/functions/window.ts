import { FRACTIONAL_TYPES, overloads, type FunctionDefinition, type FunctionTable } from "./definition.js";

function unordered(signature: string, summary: string): FunctionDefinition {
  return { kind: "window", signatures: [signature], summary };
}

function ordered(signature: string, summary: string, clauses: FunctionDefinition["clauses"] = []): FunctionDefinition {
  return { ...unordered(signature, summary), clauses, windowOrder: "required" };
}

export const WINDOW_FUNCTIONS: FunctionTable = {
  CUME_DIST: ordered("() -> FLOAT64", "The share of the partition's rows that come before this row or tie with it."),
  DENSE_RANK: ordered("() -> INT64", "The row's rank, from 1, with no gap after a tie."),
  FIRST_VALUE: ordered("(value T) -> T", "The value in the frame's first row.", ["nulls", "frame"]),
  IS_FIRST: unordered("(count INT64) -> BOOL", "Whether the row is among the first so many."),
  IS_LAST: unordered("(count INT64) -> BOOL", "Whether the row is among the last so many."),
  LAG: ordered("(value T, offset? INT64, default_value? T) -> T", "The value so many rows earlier, one unless given."),
  LAST_VALUE: ordered("(value T) -> T", "The value in the frame's last row.", ["nulls", "frame"]),
  LEAD: ordered("(value T, offset? INT64, default_value? T) -> T", "The value so many rows later, one unless given."),
  NTH_VALUE: ordered("(value T, position INT64) -> T", "The value in the frame's row at a position, from 1.", [
    "nulls",
    "frame",
  ]),
  NTILE: ordered("(buckets INT64) -> INT64", "Which of so many buckets of about equal size holds the row, from 1."),
  PERCENT_RANK: ordered("() -> FLOAT64", "The row's rank, scaled to run from 0 to 1."),
  PERCENTILE_CONT: {
    kind: "window",
    signatures: overloads("(value #, percentile #) -> #", FRACTIONAL_TYPES),
    summary: "The value at a percentile from 0 to 1, interpolated between its neighbours.",
    clauses: ["nulls"],
    windowOrder: "forbidden",
  },
  PERCENTILE_DISC: {
    kind: "window",
    signatures: overloads("(value T, percentile #) -> T", FRACTIONAL_TYPES),
    summary: "The first value at or past a percentile from 0 to 1.",
    requires: "ordering",
    clauses: ["nulls"],
    windowOrder: "forbidden",
  },
  RANK: ordered("() -> INT64", "The row's rank, from 1, with a gap after a tie."),
  ROW_NUMBER: unordered("() -> INT64", "The row's position in its partition, from 1."),
};
