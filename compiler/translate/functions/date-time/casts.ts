import { MICROS_PER_MILLISECOND, MICROS_PER_SECOND } from "../../../base/temporal/calendar.js";
import { formatTimestamp } from "../../../base/temporal/text.js";
import { parseZone } from "../../../base/temporal/zone.js";
import { TIMESTAMP, type SqlType } from "../../../base/types.js";
import { parseValue, valueToText } from "../../../base/value-text.js";
import type { Value } from "../../../base/values.js";
import { duckType } from "../../types.js";
import type { Form, FormContext, Operand } from "../form.js";
import { unless } from "../math/guards.js";
import { plainRoutine, typedByCall } from "../routines.js";
import { READ_BY_MODEL, WRITE_BY_MODEL } from "./format-routines.js";
import { datetimeSql, fromDatetimeSql, given, microsSql } from "./moments.js";

const FROM_TEXT = typedByCall("temporal_from_text", (_, to, text: string) => parseValue(text, to));
const TO_TEXT = typedByCall("temporal_to_text", (from, _, value: Value) => valueToText(value, from));
const TIMESTAMP_TO_TEXT = plainRoutine("timestamp_to_text", (instant: bigint, zone: string) =>
  formatTimestamp(instant, parseZone(zone)),
);

// DuckDB's casts take much that BigQuery's refuse, so they get only text of these shapes, which no offset takes out of range.
const PLAIN_DATE = String.raw`[1-8]\d{3}-\d\d-\d\d`;
const PLAIN_TIME = String.raw`([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?`;
const PLAIN_ZONE = String.raw`Z| UTC|[+-](0\d|1[0-3])(:[0-5]\d)?`;
const ANY_DATE = String.raw`\d{4,5}-\d\d?-\d\d?`;
const ZONELESS_LENGTH = "2000-01-01 00:00:00".length;

/** Text that is not even `possible` fails without the routine, which keeps SAFE_CAST of a dirty column quick. */
const TEXT_SHAPES: Readonly<Partial<Record<SqlType["kind"], { plain: string; possible: string }>>> = {
  DATE: { plain: PLAIN_DATE, possible: ANY_DATE },
  TIME: { plain: PLAIN_TIME, possible: String.raw`\d+:\d+:[\d.]+` },
  DATETIME: { plain: `${PLAIN_DATE}([ T]${PLAIN_TIME})?`, possible: `${ANY_DATE}([ Tt][0-9:.]+)?` },
  TIMESTAMP: { plain: `${PLAIN_DATE}([ T]${PLAIN_TIME}(${PLAIN_ZONE})?)?`, possible: `${ANY_DATE}([ Tt].+)?` },
};

function fromText(context: FormContext, text: Operand): string {
  const { type } = context;
  const exact = context.compute(FROM_TEXT, [text]);
  const shapes = TEXT_SHAPES[type.kind];
  if (!shapes) return exact;
  const matches = (shape: string): string => `regexp_full_match(${text.sql}, '${shape}')`;
  const failure = context.fail(`Invalid ${type.kind.toLowerCase()}: '`, text, "'");
  const cast = `TRY_CAST(${text.sql} AS ${duckType(type)})`;
  // Text this short has no zone, so it can do without DuckDB's slow time zone code.
  const inUtc = fromDatetimeSql(`TRY_CAST(${text.sql} AS TIMESTAMP)`, type);
  const plain = type.kind === "TIMESTAMP" ? unless(`strlen(${text.sql}) > ${ZONELESS_LENGTH}`, cast, inUtc) : cast;
  return context.bind(
    `CASE WHEN ${matches(shapes.plain)} THEN ${plain} END`,
    type,
    ({ sql }) => `CASE WHEN ${sql} IS NOT NULL THEN ${sql}
      WHEN ${matches(shapes.possible)} THEN ${exact} WHEN ${text.sql} IS NOT NULL THEN ${failure} END`,
  );
}

const CLOCK_FORMATS: Readonly<Partial<Record<SqlType["kind"], (fraction: string) => string>>> = {
  TIME: (fraction) => `%H:%M:%S${fraction}`,
  DATETIME: (fraction) => `%Y-%m-%d %H:%M:%S${fraction}`,
  TIMESTAMP: (fraction) => `%Y-%m-%d %H:%M:%S${fraction}+00`,
};

function toText(context: FormContext, value: Operand): string {
  if (value.type.kind === "DATE") return `CAST(${value.sql} AS VARCHAR)`;
  const format = CLOCK_FORMATS[value.type.kind];
  return format ? clockText(value, format) : context.compute(TO_TEXT, [value]);
}

/** A moment in a strftime format, which is told how to write as few of 0, 3 or 6 digits of a second as will do. */
export function clockText(value: Operand, format: (fraction: string) => string): string {
  const written = (fraction: string): string => `strftime(${datetimeSql(value)}, '${format(fraction)}')`;
  return `CASE WHEN ${microsSql(value)} % ${MICROS_PER_SECOND} = 0 THEN ${written("")}
    WHEN ${microsSql(value)} % ${MICROS_PER_MILLISECOND} = 0 THEN ${written(".%g")} ELSE ${written(".%f")} END`;
}

function castByModel(context: FormContext, operand: Operand, model: Operand, zone: Operand | undefined): string {
  if (context.type.kind === "STRING") return context.compute(WRITE_BY_MODEL, given(model, operand, zone));
  return context.compute(READ_BY_MODEL, given(model, operand, context.literal(context.now(), TIMESTAMP), zone));
}

/** A cast from or to a date, time, interval or range. */
export function temporalCast(context: FormContext, operand: Operand, format?: Operand, timeZone?: Operand): string {
  if (format) return castByModel(context, operand, format, timeZone);
  if (operand.type.kind === "STRING") return fromText(context, operand);
  if (context.type.kind === "STRING") return toText(context, operand);
  return fromDatetimeSql(datetimeSql(operand), context.type);
}

/** The function STRING, of a date or time. */
export const timestampString: Form = (context, moment, zone?: Operand) =>
  zone ? context.compute(TIMESTAMP_TO_TEXT, [moment, zone]) : toText(context, moment);
