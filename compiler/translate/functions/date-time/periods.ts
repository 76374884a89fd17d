import {
  addMonths,
  bucketStart,
  lengthOf,
  monthsBetween,
  nextDay,
  PART_MICROS,
  PART_MONTHS,
  WEEK_STARTS,
  widthProblem,
} from "../../../base/temporal/arithmetic.js";
import {
  DAYS_PER_WEEK,
  daysIntoWeek,
  MICROS_PER_DAY,
  midnightOf,
  MIN_DAY,
  MONTHS_PER_YEAR,
} from "../../../base/temporal/calendar.js";
import { UTC } from "../../../base/temporal/zone.js";
import { DATE, DATETIME } from "../../../base/types.js";
import type { Interval, Value } from "../../../base/values.js";
import type { Form, FormContext, Operand } from "../form.js";
import { plainRoutine, typedByCall } from "../routines.js";
import {
  datetimeSql,
  fromDatetimeSql,
  fromMicrosSql,
  keyword,
  microsOfValue,
  microsSql,
  valueOfMicros,
  withinYears,
} from "./moments.js";
import { civilSql, constantZone, instantSql } from "./zones.js";

/** Periods of one length, in microseconds. The origin is before every value, so that divisions round down. */
interface Grid {
  readonly origin: bigint;
  readonly length: bigint;
}

// A zone can move the first instant into the day before the first day.
const EARLY_DAY = MIN_DAY - 1;

function gridOf(part: string): Grid | undefined {
  const firstWeekday = WEEK_STARTS.get(part);
  if (firstWeekday !== undefined) {
    return { origin: midnightOf(EARLY_DAY - daysIntoWeek(EARLY_DAY, firstWeekday)), length: midnightOf(DAYS_PER_WEEK) };
  }
  const length = part === "DAY" ? MICROS_PER_DAY : PART_MICROS.get(part);
  return length === undefined ? undefined : { origin: midnightOf(EARLY_DAY), length };
}

const sinceOrigin = (micros: string, { origin }: Grid): string => `(${micros} + ${-origin})`;

/** The DATETIME at which the period that holds a DATETIME starts. */
function periodStart(datetime: string, part: string): string {
  const grid = gridOf(part);
  if (!grid) return `date_trunc('${part.toLowerCase()}', ${datetime})`;
  return `make_timestamp(${sinceOrigin(`epoch_us(${datetime})`, grid)} // ${grid.length} * ${grid.length} + ${grid.origin})`;
}

function truncateInZone(context: FormContext, timestamp: Operand, part: string, zone: Operand | undefined): string {
  const civil = civilSql(context, timestamp, zone);
  const grid = gridOf(part);
  if (!grid || !PART_MICROS.has(part)) return instantSql(context, periodStart(civil, part), zone);
  // Taking off the clock's minutes and seconds keeps apart the two hours that a change of clocks repeats.
  return `make_timestamptz(${microsSql(timestamp)} - ${sinceOrigin(`epoch_us(${civil})`, grid)} % ${grid.length})`;
}

export const truncate: Form = (context, value, partOperand, zone?: Operand) => {
  const part = keyword(partOperand);
  if (constantZone(zone) !== UTC) return withinYears(context, truncateInZone(context, value, part, zone));
  const start = fromDatetimeSql(periodStart(datetimeSql(value), part), context.type);
  return WEEK_STARTS.has(part) ? withinYears(context, start) : start;
};

/** A number that goes up by one at the start of each period. */
function periodNumber(value: Operand, part: string): string {
  const grid = gridOf(part);
  if (grid) return `${sinceOrigin(microsSql(value), grid)} // ${grid.length}`;
  const months = PART_MONTHS.get(part);
  if (months === undefined) return `isoyear(${value.sql})`;
  return `(year(${value.sql}) * ${MONTHS_PER_YEAR} + month(${value.sql}) - 1) // ${months}`;
}

export const difference: Form = (_, end, start, partOperand) => {
  const part = keyword(partOperand);
  // Timestamps count whole units; the other types count boundaries.
  if (end.type.kind === "TIMESTAMP") return `(${microsSql(end)} - ${microsSql(start)}) // ${gridOf(part)?.length}`;
  return `${periodNumber(end, part)} - ${periodNumber(start, part)}`;
};

export const lastDay: Form = (context, value, partOperand?: Operand) => {
  const part = partOperand ? keyword(partOperand) : "MONTH";
  if (part === "MONTH") return `last_day(${value.sql})`;
  const start = periodStart(datetimeSql(value), part);
  if (WEEK_STARTS.has(part)) return withinYears(context, `CAST(${start} AS DATE) + ${DAYS_PER_WEEK - 1}`);
  // 13 months reach into the next ISO year, whether this one has 52 weeks or 53.
  const nextStart = periodStart(`${start} + to_months(${PART_MONTHS.get(part) ?? MONTHS_PER_YEAR + 1})`, part);
  return withinYears(context, `CAST(${nextStart} AS DATE) - 1`);
};

const BUCKET = typedByCall("bucket", (_, type, value: Value, width: Interval, origin: Value) =>
  valueOfMicros(bucketStart(microsOfValue(value), { width, origin: microsOfValue(origin), kind: type.kind }), type),
);

export const bucket: Form = (context, value, widthOperand, origin) => {
  const width = widthOperand.constant as Interval | null | undefined;
  if (!width || width.months > 0 || widthProblem(width, value.type.kind) !== undefined) {
    return context.compute(BUCKET, [value, widthOperand, origin]);
  }
  const length = lengthOf(width);
  const intoBucket = `((${microsSql(value)} - ${microsSql(origin)}) % ${length} + ${length}) % ${length}`;
  return withinYears(context, fromMicrosSql(`${microsSql(value)} - ${intoBucket}`, context.type));
};

const ADD_MONTHS = plainRoutine("add_months", addMonths);
const NEXT_DAY = plainRoutine("next_day", nextDay);
const MONTHS_BETWEEN = plainRoutine("months_between", monthsBetween);

const asDatetime = (value: Operand): Operand => ({ sql: datetimeSql(value), type: DATETIME });

export const addMonthsForm: Form = (context, value, count) =>
  fromDatetimeSql(context.compute(ADD_MONTHS, [asDatetime(value), count], DATETIME), context.type);

export const nextDayForm: Form = (context, value, weekday) =>
  fromDatetimeSql(context.compute(NEXT_DAY, [asDatetime(value), weekday], DATETIME), DATE);

export const monthsBetweenForm: Form = (context, end, start) =>
  context.compute(MONTHS_BETWEEN, [asDatetime(end), asDatetime(start)]);
