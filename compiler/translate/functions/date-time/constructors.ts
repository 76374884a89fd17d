import { PART_MICROS } from "../../../base/temporal/arithmetic.js";
import {
  MAX_DAY,
  MAX_YEAR,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  MIN_DAY,
  MIN_MICROS,
  outOfRangeMessage,
} from "../../../base/temporal/calendar.js";
import { parseTimestamp } from "../../../base/temporal/text.js";
import { parseZone, UTC } from "../../../base/temporal/zone.js";
import { DATE, DATETIME, TIME, TIMESTAMP } from "../../../base/types.js";
import type { Form, FormContext, FormTable, Operand } from "../form.js";
import { plainRoutine } from "../routines.js";
import { datetimeSql, fromDatetimeSql, fromMicrosSql, microsSql, withinYears } from "./moments.js";
import { civilSql, constantZone, instantSql } from "./zones.js";

const TIMESTAMP_IN_ZONE = plainRoutine("timestamp_in_zone", (text: string, zone: string) =>
  parseTimestamp(text, parseZone(zone)),
);

/** The DATE, TIME or DATETIME, whichever the call yields, that a moment has in a zone. */
export function civilPart(context: FormContext, moment: Operand, zone?: Operand): string {
  if (moment.type.kind === context.type.kind) return moment.sql;
  const sql = fromDatetimeSql(civilSql(context, moment, zone), context.type);
  return constantZone(zone) === UTC ? sql : withinYears(context, sql);
}

interface FieldRules {
  /** What is true of wrong fields. */
  readonly invalid: string;
  readonly sql: string;
}

// DuckDB itself refuses a month or day that does not exist.
function dateFields(fields: readonly Operand[]): FieldRules {
  const [year, month, day] = fields.map(({ sql }) => sql);
  return { invalid: `${year} NOT BETWEEN 1 AND ${MAX_YEAR}`, sql: `epoch_us(make_date(${year}, ${month}, ${day}))` };
}

function timeFields(fields: readonly Operand[]): FieldRules {
  const [hour, minute, second] = fields.map(({ sql }) => sql);
  return {
    invalid: `${hour} NOT BETWEEN 0 AND 23 OR ${minute} NOT BETWEEN 0 AND 59 OR ${second} NOT BETWEEN 0 AND 60`,
    sql: `((${hour} * 60 + ${minute}) * 60 + ${second}) * ${MICROS_PER_SECOND}`,
  };
}

function fromFields(context: FormContext, fields: readonly Operand[], rules: readonly FieldRules[]): string {
  const listed = fields.flatMap((field) => [", ", field]).slice(1);
  const failure = context.fail(`Input calculates to an invalid ${context.type.kind}: `, ...listed);
  return `CASE WHEN ${fields.map(({ sql }) => `${sql} IS NULL`).join(" OR ")} THEN NULL
    WHEN ${rules.map(({ invalid }) => invalid).join(" OR ")} THEN ${failure}
    ELSE ${fromMicrosSql(rules.map(({ sql }) => sql).join(" + "), context.type)} END`;
}

const date: Form = (context, first, ...rest) => {
  if (first.type.kind === "INT64") return fromFields(context, [first, ...rest], [dateFields([first, ...rest])]);
  // A string may hold a time and a zone too.
  return civilPart(context, first.type.kind === "STRING" ? context.cast(first, TIMESTAMP) : first, rest[0]);
};

const time: Form = (context, first, ...rest) => {
  if (first.type.kind === "INT64") return fromFields(context, [first, ...rest], [timeFields([first, ...rest])]);
  return civilPart(context, first, rest[0]);
};

const datetime: Form = (context, first, ...rest) => {
  const [second] = rest;
  if (first.type.kind === "INT64") {
    const fields = [first, ...rest];
    return withinYears(context, fromFields(context, fields, [dateFields(fields), timeFields(fields.slice(3))]));
  }
  if (first.type.kind === "STRING") return context.cast(first, DATETIME).sql;
  if (second?.type.kind === TIME.kind) return `${first.sql} + ${second.sql}`;
  return civilPart(context, first, second);
};

const timestamp: Form = (context, value, zone?: Operand) => {
  if (!zone) return context.cast(value, TIMESTAMP).sql;
  if (value.type.kind === "STRING") return context.compute(TIMESTAMP_IN_ZONE, [value, zone]);
  return withinYears(context, instantSql(context, datetimeSql(value), zone));
};

const now = (context: FormContext): Operand => context.literal(context.now(), TIMESTAMP);

// No zone moves the present out of range.
const current: Form = (context, zone?: Operand) => fromDatetimeSql(civilSql(context, now(context), zone), context.type);

/** Whole units since 1970, rounded down, where DuckDB's division rounds towards zero. */
function unitsSince1970(unit: bigint): Form {
  return (_, moment) => `(${microsSql(moment)} + ${-MIN_MICROS}) // ${unit} - ${-MIN_MICROS / unit}`;
}

function unixTime(suffix: string, part: string): FormTable {
  const unit = PART_MICROS.get(part) ?? 1n;
  const fromCount: Form = (context, count) =>
    count.type.kind === "TIMESTAMP" ? count.sql : withinYears(context, `make_timestamptz(${count.sql} * ${unit})`);
  return {
    [`UNIX_${suffix}`]: unitsSince1970(unit),
    [`TIMESTAMP_${suffix}`]: fromCount,
    [`TIMESTAMP_FROM_UNIX_${suffix}`]: fromCount,
  };
}

export const CONSTRUCTOR_FORMS: FormTable = {
  DATE: date,
  TIME: time,
  DATETIME: datetime,
  TIMESTAMP: timestamp,
  CURRENT_DATE: current,
  CURRENT_TIME: current,
  CURRENT_DATETIME: current,
  CURRENT_TIMESTAMP: (context) => now(context).sql,
  UNIX_DATE: unitsSince1970(MICROS_PER_DAY),
  DATE_FROM_UNIX_DATE: (context, { sql: days }) =>
    `CASE WHEN ${days} NOT BETWEEN ${MIN_DAY} AND ${MAX_DAY} THEN ${context.fail(outOfRangeMessage(DATE.kind))}
    ELSE make_date(CAST(${days} AS INTEGER)) END`,
  ...unixTime("SECONDS", "SECOND"),
  ...unixTime("MILLIS", "MILLISECOND"),
  ...unixTime("MICROS", "MICROSECOND"),
};
