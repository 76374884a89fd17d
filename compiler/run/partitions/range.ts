import { UserError } from "../../base/diagnostic.js";
import { periodsIn, type Period } from "../../lower/periods.js";
import type { Action, Grain } from "../../model/action.js";

/** Both ends count. Each is a year, a month, a day or an hour: `2024`, `2024-12`, `2024-12-13`, `2024-12-13T05`. */
export interface TimeRange {
  readonly from?: string;
  readonly to?: string;
}

export const isBounded = ({ from, to }: TimeRange): boolean => from !== undefined || to !== undefined;

/** Tells whether a period overlaps the range. */
export function within({ from, to }: TimeRange, grain: Grain): (period: Period) => boolean {
  const first = periodsIn(from ?? "", grain)?.first ?? -Infinity;
  const last = periodsIn(to ?? "", grain)?.last ?? Infinity;
  return (period) => period >= first && period <= last;
}

/** What is wrong with the range, if anything. */
export function problemWith({ from, to }: TimeRange): string | undefined {
  const unread = [from, to].find((label) => label !== undefined && !periodsIn(label, "hour"));
  if (unread !== undefined) return `"${unread}" is no date: write 2024-12-13, 2024-12, 2024 or 2024-12-13T05`;
  const [start, end] = [periodsIn(from ?? "", "hour"), periodsIn(to ?? "", "hour")];
  return start && end && start.first > end.last ? `the range starts (${from}) after it ends (${to})` : undefined;
}

/** A range that applies to nothing would be taken for a backfill that was done. */
export function checkRange(range: TimeRange, actions: readonly Action[]): void {
  const problem = problemWith(range);
  if (problem) throw new UserError({ code: "bad-range", message: `The range can't be used, as ${problem}.` });
  if (!isBounded(range) || actions.some((action) => action.kind === "table" && action.partitioning)) return;
  throw new UserError({
    code: "no-partitioned-job",
    message: "--from and --to choose partitions, but none of these tables is built by partition.",
    hint: "Give a table partitionInputs, or leave the range out.",
  });
}
