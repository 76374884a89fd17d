import type { Place, Range } from "../base/source.js";
import { placeInSql, type Sql } from "../base/sql.js";
import { INT64, STRING } from "../base/types.js";
import { ValueError } from "../base/values.js";
import { routineCall } from "./expressions/calls.js";
import type { Operand } from "./functions/form.js";
import { plainRoutine } from "./functions/routines.js";
import { duckString } from "./translation.js";
import type { Translator } from "./translator.js";

/** Makes a NULL of no type out of a number, for a failure that is not volatile as `error()` is. */
const NULL_AT = "list_extract([NULL], ";
const PLACE_TAG = / \[at (\d+)-(\d+)\]/g;

/** The message of a probe whose call would fail. */
export const PROBE_FAILURE = "This call fails.";

const raise = plainRoutine("raise", (message: string) => {
  throw new ValueError(message);
});

/** SQL of no type that fails with the message, tagged with the range of the user's SQL that is at fault. */
export function failureSql(translator: Translator, message: readonly (string | Operand)[], range: Range): string {
  const parts = [...message, ` [at ${range.start}-${range.end}]`];
  const sql = parts.every((part) => typeof part === "string")
    ? duckString(parts.join(""))
    : `concat(${parts.map((part) => (typeof part === "string" ? duckString(part) : part.sql)).join(", ")})`;
  if (!translator.correlated) return `error(${sql})`;
  return `${NULL_AT}${routineCall(translator, raise, [{ sql, type: STRING }], INT64)})`;
}

/** Whether the SQL is nothing but a failure. */
export function isFailure(sql: string): boolean {
  return sql === CAUGHT_FAILURE || sql.startsWith("error(") || sql.startsWith(NULL_AT);
}

/** Takes the tag off the message of an error that translated SQL raised, and gives the place that it stood for. */
export function locateFailure(text: string, source: Sql): { message: string; place?: Place } {
  const tag = [...text.matchAll(PLACE_TAG)].at(-1);
  if (!tag) return { message: text };
  return {
    message: text.slice(0, tag.index),
    place: placeInSql(source, { start: Number(tag[1]), end: Number(tag[2]) }),
  };
}

/**
 * A failure for use inside `TRY`, which refuses `error()`, and a bad constant would be found while planning, so
 * this is a bad cast of a variable.
 */
export const CAUGHT_FAILURE = "(CASE WHEN CAST(not_a_boolean AS BOOLEAN) THEN NULL END)";

/**
 * The SQL, made fit to stand in `TRY`. The lambda gives its caught failures their variable and, with a word that is
 * `unique` in the statement, stops DuckDB from moving a part that occurs twice to outside the `TRY`.
 */
export function catchable(sql: string, unique: string): string {
  return `invoke(lambda not_a_boolean: ${sql}, '${unique}')`;
}
