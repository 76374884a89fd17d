import { counted, grouped } from "../../base/counts.js";
import type { Diagnostic } from "../../base/diagnostic.js";
import { renderMissingCounts, withOnlyMissingRows } from "../../lower/batch.js";
import { withNoNewRows } from "../../lower/incremental.js";
import type { IncrementalAction } from "../../model/action.js";
import type { StoredTable } from "../../warehouse/warehouse.js";
import type { Build } from "../build.js";
import { appendsAgain } from "../plan.js";
import { compareWithLast, type Comparison } from "./batches.js";
import { recordIn, type BatchRecord } from "./record.js";
import { isSettling, type Verdict } from "./verdict.js";

// A keyless incremental table appends all that its query gives, so a run for any reason but new data would double it.
// Each run therefore records a hash of the batch that it stores, and the next compares its own batch before it writes.
// A batch that repeats the last adds only those rows that the table no longer has. Any other batch is appended whole:
// without a key, a row that equals an older one may well be a new event.

/** What a keyless table does with its batch. */
export interface BatchDecision {
  /** The action to write, whose query gives only the rows that are to be added. */
  readonly action: IncrementalAction;
  readonly rowsToAdd: number;
  /** The query gives the table no row and no column. */
  readonly leavesTableAsItIs?: boolean;
  /** What the next run compares its batch with. */
  readonly batch: BatchRecord | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

/** Reads the batch, and the table only where the batch may be a repeat. It changes nothing. */
export async function decideOnBatch(
  action: IncrementalAction,
  stored: StoredTable,
  { verdict, build }: { readonly verdict: Verdict; readonly build: Build },
): Promise<BatchDecision | undefined> {
  const comparison = await compareWithLast(action, stored, { last: verdict.after.batch, build });
  if (!comparison) return undefined;
  const decision = await decide(action, stored, { comparison, verdict, build });
  return { ...decision, leavesTableAsItIs: decision.rowsToAdd === 0 && comparison.hasSameColumns };
}

async function decide(
  action: IncrementalAction,
  stored: StoredTable,
  { comparison, verdict, build }: { comparison: Comparison; verdict: Verdict; build: Build },
): Promise<BatchDecision> {
  const last = verdict.after.batch;
  const { batch, columns, equalsLast } = comparison;
  const whole = { action, rowsToAdd: batch.rows, batch, diagnostics: [] };
  if (batch.rows === 0) {
    // An input that ran dry ends a batch, so the same rows are news when they come again. An edit does not.
    const ranDry = verdict.reason?.code === "input" && !awaitsFirstIncrement(stored, verdict);
    return ranDry ? whole : { ...whole, batch: last };
  }
  if (appendsAgain(action, build.plan)) return whole;

  const repeated = (rowsToAdd: number): BatchDecision => ({
    action: rowsToAdd === 0 ? withNoNewRows(action) : withOnlyMissingRows(action, columns),
    rowsToAdd,
    batch: columns.length < batch.columns.length ? { ...batch, filled: columns.map(({ name }) => name) } : batch,
    diagnostics: [withheld(batch.rows - rowsToAdd, rowsToAdd)],
  });
  const isRepeat = equalsLast === true || (verdict.givesSameRows === true && !awaitsFirstIncrement(stored, verdict));
  if (isRepeat && last && !last.isDisturbed && last.rows > 0) return repeated(0);

  const mayBeRepeat = isRepeat || couldRepeat(comparison, stored, verdict);
  // A table that is no larger than the batch costs little to read, and may show that the query lacks a filter.
  if (!mayBeRepeat && batch.rows < (stored.rowCount ?? 0)) return whole;
  const [counts = []] = (await build.warehouse.sessionFor(action).execute(renderMissingCounts(action, columns))).rows;
  const missing = Number(counts[isSettling(verdict) ? 1 : 0]);
  if (missing === batch.rows) return whole;
  if (isRepeat || (mayBeRepeat && missing === 0)) return repeated(missing);
  return { ...whole, diagnostics: [overlapping(batch.rows - missing, batch.rows)] };
}

/** The table holds just the rows of one run, and its incremental query has yet to run on them. */
function awaitsFirstIncrement(stored: StoredTable, { after, recipe }: Verdict): boolean {
  const awaitsIncrement = recordIn(stored.provenance)?.awaitsIncrement === true;
  return awaitsIncrement && (!recipe.usesItself || after.batch?.rows === stored.rowCount);
}

/** Whether a batch whose hash proves nothing is a repeat all the same, provided that the table has all of its rows. */
function couldRepeat({ batch, equalsLast }: Comparison, stored: StoredTable, verdict: Verdict): boolean {
  const { batch: last, sql } = verdict.after;
  if (!last || verdict.hasSameInputs || awaitsFirstIncrement(stored, verdict)) return true;
  if (equalsLast === undefined && batch.rows === last.rows) return true;
  // A filter that was added gives a part of the table's only batch, and one that was removed gives the whole table.
  const isEdited = recordIn(stored.provenance)?.sql !== sql;
  return isEdited && [last.rows, batch.rows].includes(stored.rowCount ?? 0);
}

function withheld(rows: number, restored: number): Diagnostic {
  const outcome =
    restored === 0
      ? `Withheld ${counted(rows, "row")}, which the last run stored already.`
      : `Withheld ${counted(rows, "row")}, which the last run stored already, and added ${grouped(restored)} that the table no longer had.`;
  return { code: "batch-withheld", severity: "note", message: `${outcome} --append-again appends the whole batch.` };
}

function overlapping(rows: number, outOf: number): Diagnostic {
  return {
    code: "batch-overlaps",
    severity: "warning",
    message: `Appended ${counted(outOf, "row")}, of which the table had ${grouped(rows)} already.`,
    hint: "To keep each row once, give the table a uniqueKey, or filter its query with when(incremental(), ...).",
  };
}
