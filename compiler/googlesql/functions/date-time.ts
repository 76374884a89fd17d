import { DATE, DATETIME, INT64, TIME } from "../../base/types.js";
import {
  checkPart,
  DIFF_PARTS,
  EXTRACT_PARTS,
  INTERVAL_PARTS,
  keywordOf,
  LAST_DAY_PARTS,
  partProblem,
  STEP_PARTS,
  TRUNC_PARTS,
} from "./date-time/parts.js";
import { overloads, scalar, type FunctionDefinition, type FunctionTable } from "./definition.js";

const JUSTIFY = ["(interval INTERVAL) -> INTERVAL"];

export const TEMPORAL_STRING_SIGNATURES = [
  "(timestamp TIMESTAMP, time_zone? STRING) -> STRING",
  "(date DATE) -> STRING",
  "(datetime DATETIME) -> STRING",
  "(time TIME) -> STRING",
];

const clock = (summary: string, signature: string): FunctionDefinition => ({
  ...scalar(summary, signature),
  varies: "clock",
});

const zoneParameter = (type: string): string => (type === "TIMESTAMP" ? ", time_zone? STRING" : "");

/** The functions named after a type. They take `otherTypes` too, but a string literal is read as `own`. */
function functionsNamedAfter(own: string, ...otherTypes: string[]): FunctionTable {
  const forEachType = (signature: (type: string) => string): string[] => [own, ...otherTypes].map(signature);
  const noun = own.toLowerCase();
  const step = (summary: string): FunctionDefinition => ({
    ...scalar(
      summary,
      forEachType((type) => `(value ${type}, step STEP) -> ${type}`),
    ),
    check: checkPart(STEP_PARTS, { part: 2 }),
  });
  return {
    [`${own}_ADD`]: step(`Moves a ${noun} later.`),
    [`${own}_SUB`]: step(`Moves a ${noun} earlier.`),
    [`${own}_DIFF`]: {
      ...scalar(
        `Counts the ${own === "TIMESTAMP" ? "whole units" : "unit boundaries"} between two ${noun}s.`,
        forEachType((type) => `(end ${type}, start ${type}, part KEYWORD) -> INT64`),
      ),
      check: checkPart(DIFF_PARTS, { part: 2 }),
    },
    [`${own}_TRUNC`]: {
      ...scalar(
        `Rounds a ${noun} down to the start of a period.`,
        forEachType((type) => `(value ${type}, part KEYWORD${zoneParameter(type)}) -> ${type}`),
      ),
      check: checkPart(TRUNC_PARTS, { part: 1 }),
    },
    [`FORMAT_${own}`]: scalar(
      `Writes a ${noun} in a given format.`,
      forEachType((type) => `(format STRING, value ${type}${zoneParameter(type)}) -> STRING`),
    ),
    [`PARSE_${own}`]: scalar(
      `Reads a ${noun} in a given format.`,
      `(format STRING, text STRING${zoneParameter(own)}) -> ${own}`,
    ),
  };
}

function bucket(...types: string[]): FunctionDefinition {
  const signatures = overloads("(value #, width INTERVAL, origin # = '1950-01-01') -> #", types);
  return scalar("The start of the fixed-width bucket that holds a value.", signatures);
}

function unixTime(suffix: string, unit: string): FunctionTable {
  const summary = `The timestamp so many ${unit} after 1970-01-01 UTC.`;
  const fromCount = `(${unit} INT64) -> TIMESTAMP`;
  return {
    [`UNIX_${suffix}`]: scalar(`The whole ${unit} since 1970-01-01 UTC.`, "(timestamp TIMESTAMP) -> INT64"),
    [`TIMESTAMP_${suffix}`]: scalar(summary, fromCount),
    [`TIMESTAMP_FROM_UNIX_${suffix}`]: scalar(summary, fromCount, "(timestamp TIMESTAMP) -> TIMESTAMP"),
  };
}

export const DATE_TIME_FUNCTIONS: FunctionTable = {
  CURRENT_DATE: clock("The date when the statement began.", "(time_zone? STRING) -> DATE"),
  CURRENT_TIME: clock("The time of day when the statement began.", "(time_zone? STRING) -> TIME"),
  CURRENT_DATETIME: clock("The date and time when the statement began.", "(time_zone? STRING) -> DATETIME"),
  CURRENT_TIMESTAMP: clock("The instant when the statement began.", "() -> TIMESTAMP"),

  DATE: scalar(
    "Builds a date, or takes it from another value.",
    "(timestamp TIMESTAMP, time_zone? STRING) -> DATE",
    "(datetime DATETIME) -> DATE",
    "(year INT64, month INT64, day INT64) -> DATE",
    "(date DATE) -> DATE",
    "(text STRING) -> DATE",
  ),
  TIME: scalar(
    "Builds a time of day, or takes it from another value.",
    "(time TIME) -> TIME",
    "(hour INT64, minute INT64, second INT64) -> TIME",
    "(timestamp TIMESTAMP, time_zone? STRING) -> TIME",
    "(datetime DATETIME) -> TIME",
  ),
  DATETIME: scalar(
    "Builds a datetime, or takes it from another value.",
    "(year INT64, month INT64, day INT64, hour INT64, minute INT64, second INT64) -> DATETIME",
    "(timestamp TIMESTAMP, time_zone? STRING) -> DATETIME",
    "(date DATE, time? TIME) -> DATETIME",
    "(datetime DATETIME) -> DATETIME",
    "(text STRING) -> DATETIME",
  ),
  TIMESTAMP: scalar(
    "The instant that a string, date or datetime stands for in a time zone.",
    "(text STRING, time_zone? STRING) -> TIMESTAMP",
    "(date DATE, time_zone? STRING) -> TIMESTAMP",
    "(datetime DATETIME, time_zone? STRING) -> TIMESTAMP",
    "(timestamp TIMESTAMP) -> TIMESTAMP",
  ),

  $extract: {
    ...scalar(
      "One part of a date, time or interval.",
      ...["DATE", "TIMESTAMP", "DATETIME", "TIME", "INTERVAL"].map(
        (type) => `(part KEYWORD, value ${type}${zoneParameter(type)}) -> ANY`,
      ),
    ),
    check: checkPart(EXTRACT_PARTS, { part: 0, value: 1 }),
    resultType: ([part]) => [DATE, TIME, DATETIME].find(({ kind }) => kind === keywordOf(part)) ?? INT64,
  },

  ...functionsNamedAfter("DATE", "DATETIME", "TIMESTAMP"),
  ...functionsNamedAfter("TIME"),
  ...functionsNamedAfter("DATETIME", "TIMESTAMP"),
  ...functionsNamedAfter("TIMESTAMP", "DATETIME"),

  DATE_BUCKET: bucket("DATE", "DATETIME", "TIMESTAMP"),
  DATETIME_BUCKET: bucket("DATETIME", "DATE", "TIMESTAMP"),
  TIMESTAMP_BUCKET: bucket("TIMESTAMP", "DATE", "DATETIME"),

  LAST_DAY: {
    ...scalar(
      "The last day of the month, or other period, that holds a date.",
      "(date DATE, part? KEYWORD) -> DATE",
      "(datetime DATETIME, part? KEYWORD) -> DATE",
    ),
    check: checkPart(LAST_DAY_PARTS, { part: 1 }),
  },
  NEXT_DAY: scalar(
    "The first later date that falls on a given weekday.",
    "(date DATE, weekday STRING) -> DATE",
    "(datetime DATETIME, weekday STRING) -> DATE",
  ),
  ADD_MONTHS: scalar(
    "Adds months, keeping the last day of a month at the end of its month.",
    "(date DATE, count INT64) -> DATE",
    "(datetime DATETIME, count INT64) -> DATETIME",
  ),
  MONTHS_BETWEEN: scalar(
    "The months between two dates, with a day as a 31st of one.",
    "(end DATE, start DATE) -> FLOAT64",
    "(end DATETIME, start DATETIME) -> FLOAT64",
  ),

  UNIX_DATE: scalar("The days since 1970-01-01.", "(date DATE) -> INT64"),
  DATE_FROM_UNIX_DATE: scalar("The date so many days after 1970-01-01.", "(days INT64) -> DATE"),
  ...unixTime("SECONDS", "seconds"),
  ...unixTime("MILLIS", "milliseconds"),
  ...unixTime("MICROS", "microseconds"),

  GENERATE_DATE_ARRAY: {
    ...scalar(
      "The dates from one to another, a step apart.",
      "(start DATE, end DATE) -> ARRAY<DATE>",
      "(start DATE, end DATE, step STEP) -> ARRAY<DATE>",
    ),
    check: checkPart(STEP_PARTS, { part: 3 }),
  },
  GENERATE_TIMESTAMP_ARRAY: {
    ...scalar(
      "The timestamps from one to another, a step apart.",
      "(start TIMESTAMP, end TIMESTAMP, step STEP) -> ARRAY<TIMESTAMP>",
    ),
    check: checkPart(STEP_PARTS, { part: 3 }),
  },

  $interval: {
    ...scalar("An interval of so many of one date or time part.", "(count INT64, part KEYWORD) -> INTERVAL"),
    check: ([, part]) => partProblem(part, INTERVAL_PARTS, "INTERVAL"),
  },
  MAKE_INTERVAL: scalar(
    "Builds an interval from its fields.",
    "(year => INT64 = 0, month => INT64 = 0, day => INT64 = 0, hour => INT64 = 0, minute => INT64 = 0, second => INT64 = 0) -> INTERVAL",
  ),
  JUSTIFY_DAYS: scalar("Turns each 30 days of an interval into a month.", JUSTIFY),
  JUSTIFY_HOURS: scalar("Turns each 24 hours of an interval into a day.", JUSTIFY),
  JUSTIFY_INTERVAL: scalar("Carries an interval's hours into days, and its days into months.", JUSTIFY),
};
