export interface Interval {
  readonly months: number;
  readonly days: number;
  readonly micros: bigint;
}

/**
 * A BigQuery value, exactly. Its type says how to read it:
 *
 * - BOOL is a boolean, INT64 a bigint, FLOAT64 a number, STRING a string, BYTES a Uint8Array, JSON its text.
 * - GEOGRAPHY is its well-known text, with every digit of each coordinate.
 * - NUMERIC and BIGNUMERIC are bigints, scaled by the powers of ten below.
 * - DATE is a number of days since 1970-01-01.
 * - TIME is a bigint of microseconds since midnight; DATETIME and TIMESTAMP, since 1970-01-01 00:00.
 * - ARRAY is an array; STRUCT an array in field order; RANGE `[start, end]`, with null for an open end.
 */
export type Value = null | boolean | number | bigint | string | Uint8Array | Interval | readonly Value[];

export const NUMERIC_SCALE = 9;
export const BIGNUMERIC_SCALE = 38;

/** What BigQuery reports as an error while a query runs: a bad cast, an overflow, an index out of range. */
export class ValueError extends Error {
  override readonly name = "ValueError";
}
