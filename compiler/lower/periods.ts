// The partitions of a job are numbered periods of time. People and stored records name one by its label, such as 2024-12.

import { UserError } from "../base/diagnostic.js";
import { DAY_MS, HOUR_MS, MONTHS_PER_YEAR } from "../base/temporal/calendar.js";
import type { Action, Grain, Partitioning, Storage } from "../model/action.js";
import { partitionPeriodOf } from "../model/partition-by.js";
import { columnIn } from "./script.js";

/** An hour, a day, a month or a year in UTC, counted from the first of 1970. */
export type Period = number;

const EPOCH_YEAR = 1970;

/** A period's label is the start of this text for its first moment. */
const LABEL_PATTERN = "0001-01-01T00";
const LABEL_LENGTHS: Readonly<Record<Grain, number>> = { year: 4, month: 7, day: 10, hour: 13 };
const GRAINS = Object.keys(LABEL_LENGTHS) as Grain[];

function startOf(period: Period, grain: Grain): Date {
  const start = new Date(0);
  if (grain === "hour" || grain === "day") start.setTime(period * (grain === "hour" ? HOUR_MS : DAY_MS));
  else start.setUTCMonth(period * (grain === "month" ? 1 : MONTHS_PER_YEAR));
  return start;
}

function periodAt(moment: Date, grain: Grain): Period {
  if (grain === "hour" || grain === "day") return Math.floor(moment.getTime() / (grain === "hour" ? HOUR_MS : DAY_MS));
  const years = moment.getUTCFullYear() - EPOCH_YEAR;
  return grain === "year" ? years : years * MONTHS_PER_YEAR + moment.getUTCMonth();
}

/** `2024-12-13T05`, `2024-12-13`, `2024-12` or `2024`. */
export function labelOf(period: Period, grain: Grain): string {
  return startOf(period, grain).toISOString().slice(0, LABEL_LENGTHS[grain]);
}

/** The label of the partition that BigQuery calls `20241213` or `2024121305`. */
export function labelOfPartitionId(id: string): string {
  const [, year = "", month, day, hour] = /^(\d{4})(\d\d)?(\d\d)?(\d\d)?$/.exec(id) ?? [];
  return [year, month, day].filter(Boolean).join("-") + (hour ? `T${hour}` : "");
}

/** The periods that overlap what a label of any grain names. Undefined if it is no label. */
export function periodsIn(label: string, grain: Grain): { first: Period; last: Period } | undefined {
  const own = GRAINS.find((candidate) => LABEL_LENGTHS[candidate] === label.length);
  const start = new Date(`${label}${LABEL_PATTERN.slice(label.length)}:00:00Z`);
  // Date would take the 30th of February for a day in March.
  if (!own || Number.isNaN(start.getTime()) || !start.toISOString().startsWith(label)) return undefined;
  const lastMoment = new Date(startOf(periodAt(start, own) + 1, own).getTime() - 1);
  return { first: periodAt(start, grain), last: periodAt(lastMoment, grain) };
}

/** Whether BigQuery's calendar, which has the years 1 to 9999, holds the period. */
export function isOnCalendar(period: Period, grain: Grain): boolean {
  return /^(?!0000)\d{4}/.test(startOf(period, grain).toISOString());
}

/** The period's first moment as a string literal, which compares with a DATE, a DATETIME or a TIMESTAMP. */
export function startLiteral(period: Period, grain: Grain): string {
  const day = startOf(period, grain).toISOString().slice(0, LABEL_LENGTHS.day);
  return grain === "hour" ? `'${labelOf(period, grain).replace("T", " ")}:00:00'` : `'${day}'`;
}

/** What the table's `partitionBy` gives for the period's rows. */
export function partitionValue(period: Period, { grain, type }: Partitioning): string {
  return `${type} ${startLiteral(period, grain)}`;
}

/** Both ends count. Each is a year, a month, a day or an hour: `2024`, `2024-12`, `2024-12-13`, `2024-12-13T05`. */
export interface TimeRange {
  readonly from?: string;
  readonly to?: string;
}

export const isBounded = ({ from, to }: TimeRange): boolean => from !== undefined || to !== undefined;

/** As in "from 2024-01-01 to 2024-01-31". */
export const formatRange = ({ from, to }: TimeRange): string =>
  [from ? `from ${from}` : [], to ? `to ${to}` : []].flat().join(" ");

/** Tells whether a period overlaps the range. */
export function within({ from, to }: TimeRange, grain: Grain): (period: Period) => boolean {
  const first = periodsIn(from ?? "", grain)?.first ?? -Infinity;
  const last = periodsIn(to ?? "", grain)?.last ?? Infinity;
  return (period) => period >= first && period <= last;
}

/** The quoted column that tells a row's time, and the finest period by which a range of it can be cut. */
export interface TimeColumn {
  readonly column: string;
  readonly grain: "hour" | "day";
}

/** Undefined unless the table is partitioned by time. */
export function timeColumnOf({ partitionBy = "" }: Storage): TimeColumn | undefined {
  const period = partitionBy ? partitionPeriodOf(partitionBy) : undefined;
  const column = period && columnIn(partitionBy);
  return column ? { column, grain: period.grain === "hour" ? "hour" : "day" } : undefined;
}

/** SQL that is true for the rows in the range. It compares the bare column with literals, so BigQuery prunes by it. */
export function rangeCondition({ from = "", to = "" }: TimeRange, { column, grain }: TimeColumn): string {
  const [first, last] = [periodsIn(from, grain)?.first, periodsIn(to, grain)?.last];
  const limits = [
    ...(first === undefined ? [] : [`${column} >= ${startLiteral(first, grain)}`]),
    ...(last === undefined || !isOnCalendar(last + 1, grain) ? [] : [`${column} < ${startLiteral(last + 1, grain)}`]),
  ];
  return limits.join(" AND ") || `${column} IS NOT NULL`;
}

/** What is wrong with the range, if anything. */
export function rangeProblem({ from, to }: TimeRange): string | undefined {
  const unread = [from, to].find((label) => label !== undefined && !periodsIn(label, "hour"));
  if (unread !== undefined) return `"${unread}" is no date: write 2024-12-13, 2024-12, 2024 or 2024-12-13T05`;
  const [start, end] = [periodsIn(from ?? "", "hour"), periodsIn(to ?? "", "hour")];
  return start && end && start.first > end.last ? `the range starts (${from}) after it ends (${to})` : undefined;
}

/** A range that applies to nothing would be taken for a backfill that was done. */
export function checkRange(range: TimeRange, actions: readonly Action[], restatesAny = false): void {
  const problem = rangeProblem(range);
  if (problem) throw new UserError({ code: "bad-range", message: `The range can't be used, as ${problem}.` });
  if (!isBounded(range) || restatesAny || actions.some((action) => action.kind === "table" && action.partitioning))
    return;
  throw new UserError({
    code: "no-partitioned-job",
    message: "--from and --to choose partitions, but none of these tables is built by partition.",
    hint: "Name a partitioned incremental table with --actions, give a table partitionInputs, or leave the range out.",
  });
}
