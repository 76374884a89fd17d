import { checkedDecimal, decimalToFloat, floatToDecimal, INT64_MAX, INT64_MIN, rescale } from "../../base/decimal.js";
import { formatType, STRING, UNKNOWN, type SqlType } from "../../base/types.js";
import { parseValue, valueToText } from "../../base/value-text.js";
import { ValueError, type Value } from "../../base/values.js";
import { scaleOf } from "../functions/arithmetic/decimal.js";
import type { Form, FormContext, Operand, Routine } from "../functions/form.js";
import { asNumeric, unless } from "../functions/math/guards.js";
import { duckType } from "../types.js";

/** Below this, a float times 10^9 still has a bit for halves. */
const SMALL_FLOAT = 4_000_000;
/** Below this, DuckDB turns a decimal into the nearest float. */
const PRECISE_DECIMAL = "1000000000000000";

const DECIMAL_SHAPE = String.raw`(\d+\.?\d*|\.\d+)(e[+-]?\d+)?`;

/** Every cast that DuckDB does otherwise, or only for some values. */
function convert(value: Value, from: SqlType, to: SqlType): Value {
  if (from.kind === "STRING") return parseValue(value as string, to);
  if (to.kind === "STRING") return valueToText(value, from);
  if (to.kind === "FLOAT64") return decimalToFloat(value as bigint, from.kind === "NUMERIC" ? "NUMERIC" : "BIGNUMERIC");
  const kind = to.kind === "NUMERIC" ? "NUMERIC" : "BIGNUMERIC";
  if (typeof value === "number") return floatToDecimal(value, kind);
  const units = rescale({ units: value as bigint, scale: scaleOf(from) }, scaleOf(to));
  if (to.kind !== "INT64") return checkedDecimal(units, kind);
  if (units < INT64_MIN || units > INT64_MAX) throw new ValueError(`int64 out of range: ${valueToText(value, from)}`);
  return units;
}

const CONVERT: Routine = {
  name: "convert",
  prepare:
    ([from = UNKNOWN], to) =>
    ([value = null]) =>
      convert(value, from, to),
};

const byRoutine: Form = (context, x) => context.compute(CONVERT, [x]);
const native: Form = (context, x) => `CAST(${x.sql} AS ${duckType(context.type)})`;

/**
 * DuckDB reads more than BigQuery does, such as `1_000`, or `1.5` as an integer. So it gets only text of the usual
 * shape. The routine gets what else may be a number, and the rest fails at once, which keeps SAFE_CAST quick.
 */
function fromText(usualShape: string, rareShape: string): Form {
  return (context, x) =>
    `CASE WHEN ${x.sql} IS NULL OR regexp_full_match(${x.sql}, '${usualShape}') THEN ${native(context, x)}
      WHEN regexp_full_match(${x.sql}, '(?i)[\\s\\v]*[+-]?(${rareShape})[\\s\\v]*') THEN ${byRoutine(context, x)}
      ELSE ${context.fail(`Bad ${context.type.kind} value: `, x)} END`;
}

const textToBool: Form = (context, x) =>
  `CASE lower(${x.sql}) WHEN 'true' THEN true WHEN 'false' THEN false
    ELSE ${unless(`${x.sql} IS NULL`, "NULL", context.fail("Bad BOOL value: ", x))} END`;

const floatToInteger: Form = (context, x) =>
  unless(
    `round(${x.sql}) < -9223372036854775808e0 OR round(${x.sql}) >= 9223372036854775808e0`,
    context.fail("int64 out of range: ", x),
    `CAST(round(${x.sql}) AS BIGINT)`,
  );

/** DuckDB scales the float and then rounds it, which is right unless scaling lost digits or landed on a half. */
const floatToNumeric: Form = (context, x) => {
  const narrow = (sql: string): string => asNumeric(`CAST(${sql} AS DECIMAL(18,9))`);
  const isOffHalf = (sql: string): string => `abs(${sql} * 1e9 - trunc(${sql} * 1e9)) <> 0.5`;
  const fraction = `(${x.sql} - trunc(${x.sql}))`;
  return `CASE WHEN abs(${x.sql}) < ${SMALL_FLOAT} AND ${isOffHalf(x.sql)} OR ${x.sql} IS NULL THEN ${narrow(x.sql)}
    WHEN abs(${x.sql}) < 1e18 AND ${isOffHalf(fraction)}
      THEN ${asNumeric(`CAST(trunc(${x.sql}) AS BIGINT)`)} + ${narrow(fraction)}
    ELSE ${byRoutine(context, x)} END`;
};

/** Fifteen digits if they give the value back, or else seventeen. NaN has no sign, and nor has the literal -0.0. */
const floatToText: Form = (context, x) => {
  if (x.constant === 0) return "'0'";
  const short = `printf('%.15g', ${x.sql})`;
  const anyFloat = `CASE WHEN isnan(${x.sql}) THEN 'nan'
    WHEN TRY_CAST(${short} AS DOUBLE) = ${x.sql} THEN ${short} ELSE printf('%.17g', ${x.sql}) END`;
  // DuckDB's cast gives the shortest digits. Where there are at most fifteen and no exponent, they are the same.
  const isOrdinary = `abs(${x.sql}) BETWEEN 1e-4 AND 1e14`;
  return context.bind(
    `CAST(${x.sql} AS VARCHAR)`,
    STRING,
    ({ sql }) => `CASE WHEN NOT (${isOrdinary}) OR strlen(${sql}) > 16 THEN ${anyFloat}
      WHEN suffix(${sql}, '.0') THEN replace(${sql}, '.0', '') ELSE ${sql} END`,
  );
};

const CASTS: Readonly<Record<string, Form>> = {
  "BOOL INT64": native,
  "BOOL STRING": native,
  "INT64 BOOL": native,
  "INT64 FLOAT64": native,
  "INT64 NUMERIC": native,
  "INT64 BIGNUMERIC": byRoutine,
  "INT64 STRING": native,
  "FLOAT64 INT64": floatToInteger,
  "FLOAT64 NUMERIC": floatToNumeric,
  "FLOAT64 BIGNUMERIC": byRoutine,
  "FLOAT64 STRING": floatToText,
  "NUMERIC INT64": native,
  "NUMERIC FLOAT64": (context, x) =>
    unless(`abs(${x.sql}) >= ${PRECISE_DECIMAL}`, `CAST(CAST(${x.sql} AS VARCHAR) AS DOUBLE)`, native(context, x)),
  "NUMERIC BIGNUMERIC": byRoutine,
  "NUMERIC STRING": (context, x) => `rtrim(rtrim(${native(context, x)}, '0'), '.')`,
  "BIGNUMERIC INT64": byRoutine,
  "BIGNUMERIC FLOAT64": byRoutine,
  "BIGNUMERIC NUMERIC": byRoutine,
  "BIGNUMERIC STRING": byRoutine,
  "STRING BOOL": textToBool,
  "STRING INT64": fromText(String.raw`-?\d{1,18}`, String.raw`\d+|0x[\da-f]+`),
  "STRING FLOAT64": fromText(
    String.raw`-?\d{1,30}(\.\d*)?([eE][+-]?\d\d?)?`,
    String.raw`${DECIMAL_SHAPE}|0x.*|inf.*|nan`,
  ),
  "STRING NUMERIC": fromText(String.raw`-?\d{1,28}(\.\d{0,9})?`, DECIMAL_SHAPE),
  "STRING BIGNUMERIC": byRoutine,
  "STRING BYTES": (_, x) => `encode(${x.sql})`,
  "BYTES STRING": (_, x) => `decode(${x.sql})`,
};

/** A cast between two different types that are neither temporal nor nested. */
export function scalarCast(context: FormContext, operand: Operand): string {
  const form = CASTS[`${operand.type.kind} ${context.type.kind}`];
  if (!form) return context.refuse(`a cast from ${formatType(operand.type)} to ${formatType(context.type)}`);
  return form(context, operand);
}
