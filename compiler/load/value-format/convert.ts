import { STRING } from "../../base/types.js";
import { ValueError, type Value } from "../../base/values.js";
import type { RoutineUse, Translation } from "../../translate/translation.js";
import { duckType } from "../../translate/types.js";
import { readInFormat, formatName, type ValueFormat } from "./index.js";
import { MOST_DIGITS } from "./numbers.js";

const ISO_DATE = String.raw`[1-9]\d{3}-\d\d-\d\d`;
const ISO_DATETIME = String.raw`${ISO_DATE}[ T]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?`;

/** A condition on text, and on DuckDB's cast of it, under which that cast gives what `readInFormat` would. */
function castIsRight(text: string, cast: string, { type, isInferred }: ValueFormat): string | undefined {
  const matches = (pattern: string): string => `regexp_full_match(${text}, '${pattern}') AND ${cast} IS NOT NULL`;
  switch (type.kind) {
    case "BOOL":
      return `${text} IN ('true', 'false', 'TRUE', 'FALSE', 'True', 'False')`;
    case "INT64":
      // DuckDB would round 2.5, and read 0x1f and 1_000.
      return `CAST(${cast} AS VARCHAR) = ${text}${isInferred ? ` AND strlen(${text}) <= ${MOST_DIGITS}` : ""}`;
    case "FLOAT64":
      if (isInferred) return matches(String.raw`-?(0|[1-9]\d{0,${MOST_DIGITS - 1}})(\.\d+)?`);
      return `isfinite(${cast}) AND NOT contains(${text}, '_')`;
    case "NUMERIC":
      return matches(String.raw`-?\d{1,28}(\.\d{1,9})?`);
    case "DATE":
      return matches(ISO_DATE);
    case "DATETIME":
      return matches(ISO_DATETIME);
    case "TIMESTAMP":
      return matches(`${ISO_DATETIME}(Z|\\+00(:00)?| UTC)?`);
    default:
      return undefined;
  }
}

/** The commonest endings of a date with slashes: as a pattern, and as a format of DuckDB's. */
const TIMES = [
  [String.raw` \d\d?:\d\d`, " %H:%M"],
  [String.raw` \d\d?:\d\d:[0-5]\d`, " %H:%M:%S"],
] as const;

/** Reads a date like `31/12/2024 9:05` natively, and gives NULL for any other. */
function slashedDate(text: string, { type, form }: ValueFormat): string {
  const format = form === "DMY" ? "%d/%m/%Y" : "%m/%d/%Y";
  const cases = [...(type.kind === "DATE" ? [] : TIMES), ["", ""]].map(([pattern, time]) => {
    const isShaped = String.raw`regexp_full_match(${text}, '\d\d?/\d\d?/[12]\d{3}${pattern}')`;
    return `WHEN ${isShaped} THEN try_strptime(${text}, '${format}${time}')`;
  });
  // The commonest form of all is known without the cost of a pattern. A short year would leave two spaces.
  const isPadded = `${text} LIKE '__/__/2___ __:__' AND NOT contains(${text}, '  ')`;
  if (type.kind !== "DATE") cases.unshift(`WHEN ${isPadded} THEN try_strptime(${text}, '${format} %H:%M')`);
  return `CAST(CASE ${cases.join(" ")} END AS ${duckType(type)})`;
}

/** What the routine says of a value that it cannot read, before the value itself. */
export const UNREADABLE = "Unreadable value: ";

/** What becomes of text that cannot be read. */
type Failure = "fail" | "null";

function routineFor(format: ValueFormat, failure: Failure): RoutineUse {
  const name = `load_${formatName(format)}_or_${failure}`;
  const prepare = () => {
    // Neighbouring rows often share a date.
    let [latestText, latestValue]: [Value | undefined, Value] = [undefined, null];
    return ([text]: readonly Value[]): Value => {
      if (text === latestText) return latestValue;
      const value = readInFormat(String(text), format);
      if (value === undefined && failure === "fail") throw new ValueError(`${UNREADABLE}${String(text)}`);
      [latestText, latestValue] = [text, value ?? null];
      return latestValue;
    };
  };
  return { name, routine: { name, prepare }, argumentTypes: [STRING], resultType: format.type };
}

/** Gives what `convertText` does, more slowly, with one call in place of a dozen expressions. */
export function convertTextBriefly(column: string, format: ValueFormat, failure: Failure = "fail"): Translation {
  if (format.type.kind === "STRING") return { sql: column, routines: [] };
  const routine = routineFor(format, failure);
  return { sql: `${routine.name}(${column})`, routines: [routine] };
}

/** DuckDB SQL that reads a column of text in a format: natively where it can. */
export function convertText(column: string, format: ValueFormat, failure: Failure = "fail"): Translation {
  const { type, form } = format;
  const { sql: slow, routines } = convertTextBriefly(column, format, failure);
  if (type.kind === "STRING") return { sql: slow, routines };
  if (form === "DMY" || form === "MDY") return { sql: `coalesce(${slashedDate(column, format)}, ${slow})`, routines };
  if (form === "YMD" || form === "serial") return { sql: slow, routines };
  // A point is then no decimal mark, so it must not reach the cast.
  const text = form === "," ? `replace(replace(${column}, '.', '_'), ',', '.')` : column;
  const cast = `TRY_CAST(${text} AS ${duckType(type)})`;
  const condition = castIsRight(text, cast, format);
  const native = condition ? `WHEN ${condition} THEN ${cast} ` : "";
  return { sql: `CASE ${native}WHEN ${column} IS NOT NULL THEN ${slow} END`, routines };
}
