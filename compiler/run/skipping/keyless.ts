import { counted, grouped } from "../../base/counts.js";
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { hashOf } from "../../base/hash.js";
import { formatType } from "../../base/types.js";
import { withNoNewRows } from "../../lower/incremental.js";
import {
  renderMissingCounts,
  selectFromBatch,
  selectFromTable,
  sharedColumns,
  valueList,
  withOnlyMissingRows,
  type BatchColumn,
} from "../../lower/keyless.js";
import type { IncrementalAction } from "../../model/action.js";
import type { Session, StoredTable } from "../../warehouse/warehouse.js";
import { findColumnChange } from "../columns.js";
import type { Build } from "../context.js";
import { appendsAgain } from "../plan.js";
import { isSettling, type SkipDecision } from "./index.js";
import { recordIn, type BatchRecord } from "./record.js";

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
  { decision, build }: { readonly decision: SkipDecision; readonly build: Build },
): Promise<BatchDecision | undefined> {
  const comparison = await compareWithLast(action, stored, { last: decision.after.batch, build });
  if (!comparison) return undefined;
  const batchDecision = await decide(action, stored, { comparison, decision, build });
  return { ...batchDecision, leavesTableAsItIs: batchDecision.rowsToAdd === 0 && comparison.hasSameColumns };
}

async function decide(
  action: IncrementalAction,
  stored: StoredTable,
  { comparison, decision, build }: { comparison: Comparison; decision: SkipDecision; build: Build },
): Promise<BatchDecision> {
  const last = decision.after.batch;
  const { batch, columns, equalsLast } = comparison;
  const whole = { action, rowsToAdd: batch.rows, batch, diagnostics: [] };
  if (batch.rows === 0) {
    // An input that ran dry ends a batch, so the same rows are news when they come again. An edit does not.
    const ranDry = decision.reason?.code === "input" && !awaitsFirstIncrement(stored, decision);
    return ranDry ? whole : { ...whole, batch: last };
  }
  if (appendsAgain(action, build.plan)) return whole;

  const repeated = (rowsToAdd: number): BatchDecision => ({
    action: rowsToAdd === 0 ? withNoNewRows(action) : withOnlyMissingRows(action, columns),
    rowsToAdd,
    batch: columns.length < batch.columns.length ? { ...batch, filled: columns.map(({ name }) => name) } : batch,
    diagnostics: [withheld(batch.rows - rowsToAdd, rowsToAdd)],
  });
  const isRepeat = equalsLast === true || (decision.givesSameRows === true && !awaitsFirstIncrement(stored, decision));
  if (isRepeat && last && !last.isDisturbed && last.rows > 0) return repeated(0);

  const mayBeRepeat = isRepeat || couldRepeat(comparison, stored, decision);
  // A table that is no larger than the batch costs little to read, and may show that the query lacks a filter.
  if (!mayBeRepeat && batch.rows < (stored.rowCount ?? 0)) return whole;
  const [counts = []] = (await build.warehouse.sessionFor(action).execute(renderMissingCounts(action, columns))).rows;
  const missing = Number(counts[isSettling(decision) ? 1 : 0]);
  if (missing === batch.rows) return whole;
  if (isRepeat || (mayBeRepeat && missing === 0)) return repeated(missing);
  return { ...whole, diagnostics: [overlapping(batch.rows - missing, batch.rows)] };
}

/** The table holds just the rows of one run, and its incremental query has yet to run on them. */
function awaitsFirstIncrement(stored: StoredTable, { after, recipe }: SkipDecision): boolean {
  const awaitsIncrement = recordIn(stored.provenance)?.awaitsIncrement === true;
  return awaitsIncrement && (!recipe.usesItself || after.batch?.rows === stored.rowCount);
}

/** Whether a batch whose hash proves nothing is a repeat all the same, provided that the table has all of its rows. */
function couldRepeat({ batch, equalsLast }: Comparison, stored: StoredTable, decision: SkipDecision): boolean {
  const { batch: last, sql } = decision.after;
  if (!last || decision.hasSameInputs || awaitsFirstIncrement(stored, decision)) return true;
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

// A batch is hashed in the columns that the table stores, as it stores them. So a column that is left out has no say,
// and a column that is new is hashed from now on, but plays no part in the comparison with the batch before.

export interface Comparison {
  readonly batch: BatchRecord;
  /** The columns in which the batch can be looked for in the table. */
  readonly columns: readonly BatchColumn[];
  /** Absent if there is no hash of the last batch, or one of its columns is gone or has another type. */
  readonly equalsLast?: boolean;
  /** The table gains no column and loses none. */
  readonly hasSameColumns: boolean;
}

/** Runs the query to hash its rows. Undefined if it has no column in common with the rows that are stored. */
export async function compareWithLast(
  action: IncrementalAction,
  stored: StoredTable,
  { last, build }: { readonly last: BatchRecord | undefined; readonly build: Build },
): Promise<Comparison | undefined> {
  const session = build.warehouse.sessionFor(action);
  const queried = (await session.execute(selectFromBatch(action, " LIMIT 0")("*"))).columns;
  const shared = sharedColumns(queried, stored.columns);
  const isSameShape = [queried, stored.columns].every((side) => typesOf(sharedColumns(side, side)) === typesOf(shared));
  const change = isSameShape ? undefined : await findColumnChange(action, stored.columns, build);
  const columnsAfter = change?.columns ?? stored.columns;
  const kept = sharedColumns(queried, columnsAfter);
  const hasSameColumns = hashOf(columnsAfter) === hashOf(stored.columns);

  const among = (names: readonly string[] | undefined): BatchColumn[] =>
    shared.filter(({ name }) => names?.includes(name) ?? true);
  const [earlier, filled] = [among(last?.columns), among(last?.filled ?? last?.columns)];
  if (kept.length === 0 || filled.length === 0) return undefined;

  const lists = (typesOf(earlier) === typesOf(kept) ? [kept] : [kept, earlier]).map((one) => valueList(one, "inBatch"));
  const { rows, stamps } = await session.digests.ofColumns(selectFromBatch(action), lists);
  const batch = recordOf(rows, stamps, kept);
  if (last?.types !== typesOf(earlier)) return { batch, columns: filled, hasSameColumns };
  const equalsLast = rows === last.rows && stamps.at(-1) === last.hash;
  return { batch, columns: equalsLast ? filled : earlier, hasSameColumns, equalsLast };
}

/** The rows of a table that was just built from nothing are its first batch. */
export async function firstBatchIn(draft: Session, action: IncrementalAction): Promise<BatchRecord | undefined> {
  try {
    const stored = (await draft.execute(selectFromTable(action, " LIMIT 0")("*"))).columns;
    const columns = sharedColumns(stored, stored);
    const { rows, stamps } = await draft.digests.ofColumns(selectFromTable(action), [valueList(columns, "inTable")]);
    return recordOf(rows, stamps, columns);
  } catch (error) {
    // An account may write columns that it may not read. The next run then looks for its batch in the table.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

function recordOf(rows: number, [hash = ""]: readonly string[], columns: readonly BatchColumn[]): BatchRecord {
  return { rows, hash, columns: columns.map(({ name }) => name), types: typesOf(columns) };
}

function typesOf(columns: readonly BatchColumn[]): string {
  return hashOf(columns.map(({ name, type }) => [name, formatType(type)]));
}
