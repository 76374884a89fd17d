import { WEEK_STARTS } from "../../base/temporal/arithmetic.js";
import { DAYS_PER_WEEK, MICROS_PER_MILLISECOND, MICROS_PER_SECOND } from "../../base/temporal/calendar.js";
import { DATETIME } from "../../base/types.js";
import { civilPart, CONSTRUCTOR_FORMS } from "./date-time/constructors.js";
import { formatMoment, parseMoment } from "./date-time/format.js";
import { INTERVAL_FORMS } from "./date-time/intervals.js";
import { keyword } from "./date-time/moments.js";
import {
  addMonthsForm,
  bucket,
  difference,
  lastDay,
  monthsBetweenForm,
  nextDayForm,
  truncate,
} from "./date-time/periods.js";
import { generateDates, generateTimestamps, step } from "./date-time/steps.js";
import { civilSql } from "./date-time/zones.js";
import type { Form, FormTable, Operand } from "./form.js";

/** The parts for which DuckDB's function of the same name gives something else, or that it lacks. */
const SPECIAL_PARTS: Readonly<Record<string, (value: string) => string>> = {
  // DuckDB counts the whole seconds in too.
  MICROSECOND: (value) => `microsecond(${value}) % ${MICROS_PER_SECOND}`,
  MILLISECOND: (value) => `microsecond(${value}) % ${MICROS_PER_SECOND} // ${MICROS_PER_MILLISECOND}`,
  DAYOFWEEK: (value) => `dayofweek(${value}) + 1`,
  ISOWEEK: (value) => `week(${value})`,
};

function weekNumber(value: string, firstWeekday: number): string {
  const daysIntoWeek = `(dayofweek(${value}) + ${DAYS_PER_WEEK - firstWeekday}) % ${DAYS_PER_WEEK}`;
  return `(dayofyear(${value}) + ${DAYS_PER_WEEK - 1} - ${daysIntoWeek}) // ${DAYS_PER_WEEK}`;
}

export const extract: Form = (context, partOperand, value, zone?: Operand) => {
  if (context.type.kind !== "INT64") return civilPart(context, value, zone);
  const part = keyword(partOperand);
  const civil = value.type.kind === "TIMESTAMP" ? civilSql(context, value, zone) : value.sql;
  const special = SPECIAL_PARTS[part];
  if (special) return special(civil);
  const firstWeekday = WEEK_STARTS.get(part);
  if (firstWeekday === undefined) return `${part.toLowerCase()}(${civil})`;
  if (civil === value.sql) return weekNumber(civil, firstWeekday);
  return context.bind(civil, DATETIME, ({ sql }) => weekNumber(sql, firstWeekday));
};

/** Each of these follows the type of its argument, whatever its name. */
function formsNamedAfter(type: string): FormTable {
  return {
    [`${type}_ADD`]: step("+"),
    [`${type}_SUB`]: step("-"),
    [`${type}_DIFF`]: difference,
    [`${type}_TRUNC`]: truncate,
    [`FORMAT_${type}`]: formatMoment,
    [`PARSE_${type}`]: parseMoment,
  };
}

export const DATE_TIME_FORMS: FormTable = {
  ...CONSTRUCTOR_FORMS,
  ...INTERVAL_FORMS,
  ...formsNamedAfter("DATE"),
  ...formsNamedAfter("TIME"),
  ...formsNamedAfter("DATETIME"),
  ...formsNamedAfter("TIMESTAMP"),
  $extract: extract,
  DATE_BUCKET: bucket,
  DATETIME_BUCKET: bucket,
  TIMESTAMP_BUCKET: bucket,
  LAST_DAY: lastDay,
  NEXT_DAY: nextDayForm,
  ADD_MONTHS: addMonthsForm,
  MONTHS_BETWEEN: monthsBetweenForm,
  GENERATE_DATE_ARRAY: generateDates,
  GENERATE_TIMESTAMP_ARRAY: generateTimestamps,
};
