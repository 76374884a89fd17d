// GAP_FILL gives a row for each bucket boundary from the first time of a series to its last. Here each observed row
// yields the boundaries from its own time up to the next row's, and carries the values before and after that gap.
import type { Value } from "../../../base/values.js";
import { scalar } from "../../functions/definition.js";
import { firstRepeated } from "../names.js";
import { isNumber } from "../type-rules.js";
import { partitionBy, type InputColumn, type SeriesCall, type SeriesFunction } from "./call.js";

const TIME_TYPES = ["DATE", "DATETIME", "TIMESTAMP"];
const METHODS = ["null", "locf", "linear"] as const;

interface Filled extends InputColumn {
  readonly method: (typeof METHODS)[number];
}

function filledColumns(call: SeriesCall): Filled[] {
  return (call.literal("value_columns") as readonly (readonly Value[] | null)[]).map((pair) => {
    const column = call.column(pair?.[0] ?? null, "value_columns");
    const method =
      METHODS.find((known) => known === String(pair?.[1]).toLowerCase()) ??
      call.reject(`The method for ${column.name} must be 'null', 'locf' or 'linear'.`, "value_columns");
    if (method === "linear" && !isNumber(column.type)) {
      call.reject(`${column.name} must be a number to be filled by 'linear'.`, "value_columns");
    }
    return { ...column, method };
  });
}

/** The window calls that find the last value of the column up to each row, and its first value after that. */
function neighboursOf({ sql, method }: Filled): string[] {
  const known = `IF(${sql} IS NULL AND ignore_null_values, NULL, STRUCT(moment, ${sql} AS value)) IGNORE NULLS`;
  const before = `LAST_VALUE(${known}) OVER (series ROWS UNBOUNDED PRECEDING) AS before_${sql}`;
  const after = `FIRST_VALUE(${known}) OVER (series ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) AS after_${sql}`;
  return { null: [], locf: [before], linear: [before, after] }[method];
}

function valueAtBucket({ sql, type, method }: Filled): string {
  const [before, after] = [`before_${sql}`, `after_${sql}`];
  if (method === "null") return `IF(bucket = moment, ${sql}, NULL)`;
  if (method === "locf") return `${before}.value`;
  const exact = (value: string): string => (type.kind === "INT64" ? `CAST(${value} AS NUMERIC)` : value);
  const since = (moment: string): string => `DATETIME_DIFF(${moment}, ${before}.moment, MICROSECOND)`;
  const rise = `(${exact(`${after}.value`)} - ${before}.value) * ${since("bucket")} / ${since(`${after}.moment`)}`;
  return `IF(bucket = ${before}.moment, ${before}.value, CAST(${before}.value + ${rise} AS ${type.kind}))`;
}

/** The number of the bucket that a moment falls in, or of the next. */
const bucketNumber = (moment: string): string =>
  `IF(months > 0, DIV(DATETIME_DIFF(${moment}, start, MONTH), months), DIV(DATETIME_DIFF(${moment}, start, MICROSECOND), micros))`;

export const GAP_FILL: SeriesFunction = {
  name: "GAP_FILL",
  definition: scalar(
    "Gives a time series a row for each bucket, and fills the gaps.",
    `(ts_column => STRING, bucket_width => INTERVAL, partitioning_columns => ARRAY<STRING> = NULL,
      value_columns => ARRAY<STRUCT<STRING, STRING>> = NULL, origin => ANY = NULL, ignore_null_values => BOOL = TRUE) -> ANY`,
  ),
  write(call) {
    const isGiven = (name: string): boolean => {
      const value = call.argument(name);
      return value?.kind !== "literal" || value.value !== null;
    };
    const time = call.column(call.literal("ts_column"), "ts_column");
    const { kind } = time.type;
    if (!TIME_TYPES.includes(kind)) call.reject(`${time.name} must be a DATE, DATETIME or TIMESTAMP.`, "ts_column");
    const origin = call.argument("origin");
    if (
      isGiven("origin") &&
      origin?.type.kind !== kind &&
      !(origin?.kind === "literal" && origin.type.kind === "STRING")
    ) {
      call.reject(`origin must be a ${kind}, as ${time.name} is.`, "origin");
    }
    const keys = isGiven("partitioning_columns") ? call.partitioning("partitioning_columns") : [];
    const values = isGiven("value_columns")
      ? filledColumns(call)
      : call.columns
          .filter((column) => ![time, ...keys].includes(column))
          .map((column): Filled => ({ ...column, method: "null" }));
    const results = [time, ...keys, ...values];
    const repeated = firstRepeated(results);
    if (repeated) call.reject(`GAP_FILL names the column ${repeated.name} twice.`, "value_columns");

    const series = keys.map(({ sql }) => sql);
    const wholeUnits = { DATE: "MOD(micros, 86400000000) = 0", TIMESTAMP: "months = 0" }[kind as string] ?? "TRUE";
    const sql = `
      WITH width AS (
        SELECT
          CAST(${isGiven("origin") ? `CAST(origin AS ${kind})` : "'1950-01-01'"} AS DATETIME) AS start,
          12 * EXTRACT(YEAR FROM bucket_width) + EXTRACT(MONTH FROM bucket_width) AS months,
          1000000 * (60 * (60 * (24 * EXTRACT(DAY FROM bucket_width) + EXTRACT(HOUR FROM bucket_width))
            + EXTRACT(MINUTE FROM bucket_width)) + EXTRACT(SECOND FROM bucket_width))
            + EXTRACT(MICROSECOND FROM bucket_width) AS micros
      ), checked AS (
        SELECT * FROM width
        WHERE IF(GREATEST(months, micros) > 0 AND LEAST(months, micros) = 0 AND ${wholeUnits}, TRUE,
          ERROR('The bucket_width of GAP_FILL must be a positive interval of one unit that fits a ${kind}.'))
      ), observed AS (
        SELECT *, CAST(${time.sql} AS DATETIME) AS moment FROM input WHERE ${time.sql} IS NOT NULL
        QUALIFY ROW_NUMBER() OVER (${partitionBy([...series, time.sql])}) = 1
      ), gaps AS (
        SELECT ${["*", "LEAD(moment) OVER series AS gap_end", ...values.flatMap(neighboursOf)].join(", ")}
        FROM observed
        WINDOW series AS (${partitionBy(series)} ORDER BY moment)
      ), buckets AS (
        SELECT *, IF(months > 0, DATETIME_ADD(start, INTERVAL number * months MONTH),
          DATETIME_ADD(start, INTERVAL number * micros MICROSECOND)) AS bucket
        FROM gaps, checked,
          UNNEST(GENERATE_ARRAY(${bucketNumber("moment")}, ${bucketNumber("COALESCE(gap_end, moment)")})) AS number
      )
      SELECT ${[`CAST(bucket AS ${kind})`, ...series, ...values.map(valueAtBucket)].join(", ")}
      FROM buckets
      WHERE bucket = moment OR (bucket > moment AND bucket < gap_end)`;
    return { sql, names: results.map(({ name }) => name) };
  },
};
