import { scalar } from "../../functions/definition.js";
import { partitionBy, type SeriesFunction } from "./call.js";

/** By mode: how a range's start compares with the latest end before it, if it opens a new session. */
const OPENS_WHEN: ReadonlyMap<unknown, string> = new Map([
  ["MEETS", ">"],
  ["OVERLAPS", ">="],
]);

export const RANGE_SESSIONIZE: SeriesFunction = {
  name: "RANGE_SESSIONIZE",
  definition: scalar(
    "Adds to each row the range of the session that its own range belongs to.",
    "(range_column STRING, partitioning_columns ARRAY<STRING>, sessionize_option STRING = 'MEETS') -> ANY",
  ),
  write(call) {
    const { sql: range, type, name } = call.column(call.literal("range_column"), "range_column");
    if (type.kind !== "RANGE") call.reject(`${name} must be a RANGE.`, "range_column");
    const keys = call.partitioning("partitioning_columns").map(({ sql }) => sql);
    const comparison =
      OPENS_WHEN.get(call.literal("sessionize_option")) ??
      call.reject("The mode of RANGE_SESSIONIZE must be 'MEETS' or 'OVERLAPS'.", "sessionize_option");
    const [start, end] = [`RANGE_START(${range})`, `RANGE_END(${range})`];
    const bound = (extreme: string, value: string): string =>
      `IF(LOGICAL_OR(${range} IS NOT NULL AND ${value} IS NULL) OVER session, NULL, ${extreme}(${value}) OVER session)`;

    // On BigQuery a NULL range, like one without an end, joins all those after it into one session. It sorts first.
    const sql = `
      WITH marked AS (
        SELECT *, COUNTIF(${end} IS NULL) OVER earlier = 0 AND ${start} ${comparison} MAX(${end}) OVER earlier AS opens
        FROM input
        WINDOW earlier AS (${partitionBy(keys)} ORDER BY ${range} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
      ), numbered AS (
        SELECT *, COUNTIF(opens) OVER (${partitionBy(keys)} ORDER BY ${range}) AS number FROM marked
      )
      SELECT * EXCEPT (opens, number), IF(${range} IS NULL, NULL, RANGE(${bound("MIN", start)}, ${bound("MAX", end)}))
      FROM numbered
      WINDOW session AS (${partitionBy([...keys, "number"])})`;
    return { sql, names: [...call.columns.map((column) => column.name), "session_range"] };
  },
};
