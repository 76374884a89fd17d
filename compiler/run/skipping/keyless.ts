// A keyless incremental table appends all that its query gives, so a run for any reason but new data would double it.
// Each run therefore records a hash of the batch that it stores, and the next compares its own batch before it writes.
// A batch that repeats the last, or that holds the whole table again, adds only those rows that the table lacks. Any
// other batch is appended whole: without a key, a row that equals an older one may well be a new event.

import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { hashOf } from "../../base/hash.js";
import type { Sql } from "../../base/sql.js";
import { fullName } from "../../base/table-name.js";
import { formatType } from "../../base/types.js";
import { counted, grouped } from "../../base/wording.js";
import { operationsOf, type IncrementPlan } from "../../lower/build-plan.js";
import { mayChangeRows } from "../../lower/effects.js";
import { withNoNewRows } from "../../lower/incremental.js";
import { laterPlan } from "../../lower/index.js";
import {
  renderMissingCounts,
  selectFromBatch,
  selectFromTable,
  sharedColumns,
  valueList,
  withOnlyMissingRows,
  type BatchColumn,
} from "../../lower/keyless.js";
import { fromConfig, scriptOf, wholeTableIn } from "../../lower/script.js";
import { buildsTable, type Action } from "../../model/action.js";
import type { SelectFrom, Session, StoredTable } from "../../warehouse/warehouse.js";
import { findColumnChange } from "../columns.js";
import type { Build, StepContext } from "../context.js";
import { appendsAgain } from "../plan.js";
import { recordIn, type BatchRecord } from "./fingerprint.js";
import { isSettling, type SkipDecision } from "./index.js";
import type { Input } from "./inputs.js";

/** An incremental table that neither merges on a key nor overwrites partitions, and so appends what its query gives. */
export const isKeyless = (action: Action): boolean => laterPlan(action).write.kind === "append";

/** A keyless table whose statements never look at its own rows, so the same inputs give the same batch. */
export const appendsBlindly = (action: Action): boolean => isKeyless(action) && !laterPlan(action).effects().usesItself;

/**
 * Whether the table's batches are compared. They are not if its operations may change the rows of a lasting table: those
 * may have deleted the rows that the batch replaces, or be about to delete the only other copy.
 */
export function comparesBatches(action: Action): boolean {
  const changesRows = (operations: readonly Sql[]): boolean => mayChangeRows(scriptOf(operations), action.target);
  return isKeyless(action) && !operationsOf(laterPlan(action)).some(changesRows);
}

/** What a keyless table does with its batch. */
export interface BatchDecision {
  /** The plan to write, whose query gives only the rows that are to be added. */
  readonly plan: IncrementPlan;
  readonly rowsToAdd: number;
  /** The table gains no column and loses none. */
  readonly hasSameColumns: boolean;
  /** What the next run compares its batch with. */
  readonly batch: BatchRecord | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

/** Reads the batch, and the table only where the batch may be a repeat. It changes nothing. */
export async function decideOnBatch(
  plan: IncrementPlan,
  stored: StoredTable,
  { decision, build }: { readonly decision: SkipDecision; readonly build: Build },
): Promise<BatchDecision | undefined> {
  const last = decision.after.batch;
  const comparison = await compareWithLast(plan, stored, { last, build });
  if (!comparison) return undefined;
  const isFirstIncrement = awaitsFirstIncrement(plan, stored, decision);
  const { batch, columns, equalsLast, hasSameColumns } = comparison;
  const whole = { plan, rowsToAdd: batch.rows, hasSameColumns, batch, diagnostics: [] };
  if (batch.rows === 0) {
    // An input that ran dry ends a batch, so the same rows are news when they come again. An edit does not.
    const ranDry = decision.reason?.code === "input" && !isFirstIncrement;
    return ranDry ? whole : { ...whole, batch: last };
  }
  if (appendsAgain(plan.action, build.plan)) return whole;

  const repeated = (rowsToAdd: number): BatchDecision => ({
    plan: rowsToAdd === 0 ? withNoNewRows(plan) : withOnlyMissingRows(plan, columns),
    rowsToAdd,
    hasSameColumns,
    batch: columns.length < batch.columns.length ? { ...batch, filled: columns.map(({ name }) => name) } : batch,
    diagnostics: [withheld(batch.rows - rowsToAdd, rowsToAdd)],
  });
  const isRepeat = equalsLast === true || (decision.givesSameRows === true && !isFirstIncrement);
  if (isRepeat && last && !last.isDisturbed && last.rows > 0) return repeated(0);

  const mayBeRepeat = isRepeat || isFirstIncrement || couldRepeat(comparison, stored, decision);
  // A table that is no larger than the batch costs little to read, and may show that the query lacks a filter.
  if (!mayBeRepeat && batch.rows < (stored.rowCount ?? 0)) return whole;
  const [counts = []] = (await build.warehouse.sessionFor(plan.action).execute(renderMissingCounts(plan, columns)))
    .rows;
  const missing = Number(counts[isSettling(decision) ? 1 : 0]);
  if (missing === batch.rows) return whole;
  if (isRepeat || (mayBeRepeat && missing === 0)) return repeated(missing);
  const known = batch.rows - Number(counts[0]);
  if (known === stored.rowCount && known < batch.rows)
    return { ...repeated(batch.rows - known), diagnostics: [grown(known, batch.rows)] };
  return { ...whole, diagnostics: [overlapping(batch.rows - missing, batch.rows)] };
}

/** The table holds just the rows of one run, and its incremental query has yet to run on them. */
function awaitsFirstIncrement({ action }: IncrementPlan, stored: StoredTable, { after }: SkipDecision): boolean {
  const awaitsIncrement = recordIn(stored.provenance)?.awaitsIncrement === true;
  return awaitsIncrement && (!laterPlan(action).effects().usesItself || after.batch?.rows === stored.rowCount);
}

/** Whether a batch whose hash proves nothing is a repeat all the same, provided that the table has all of its rows. */
function couldRepeat({ batch, equalsLast }: Comparison, stored: StoredTable, decision: SkipDecision): boolean {
  const { batch: last, sql } = decision.after;
  if (!last || decision.hasSameInputs) return true;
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

function grown(rows: number, outOf: number): Diagnostic {
  return {
    code: "batch-withheld",
    severity: "note",
    message: `Withheld ${counted(rows, "row")}, as the query gave the whole table again, and added the other ${grouped(outOf - rows)}. --append-again appends the whole batch.`,
  };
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

interface Comparison {
  readonly batch: BatchRecord;
  /** The columns in which the batch can be looked for in the table. */
  readonly columns: readonly BatchColumn[];
  /** Absent if there is no hash of the last batch, or one of its columns is gone or has another type. */
  readonly equalsLast?: boolean;
  /** The table gains no column and loses none. */
  readonly hasSameColumns: boolean;
}

/** Runs the query to hash its rows. Undefined if it has no column in common with the rows that are stored. */
async function compareWithLast(
  plan: IncrementPlan,
  stored: StoredTable,
  { last, build }: { readonly last: BatchRecord | undefined; readonly build: Build },
): Promise<Comparison | undefined> {
  const session = build.warehouse.sessionFor(plan.action);
  const queried = (await session.execute(selectFromBatch(plan, " LIMIT 0")("*"))).columns;
  const shared = sharedColumns(queried, stored.columns);
  const isSameShape = [queried, stored.columns].every((side) => typesOf(sharedColumns(side, side)) === typesOf(shared));
  const change = isSameShape ? undefined : await findColumnChange(plan, stored.columns, build);
  const columnsAfter = change?.columns ?? stored.columns;
  const kept = sharedColumns(queried, columnsAfter);
  const hasSameColumns = hashOf(columnsAfter) === hashOf(stored.columns);

  const among = (names: readonly string[] | undefined): BatchColumn[] =>
    shared.filter(({ name }) => names?.includes(name) ?? true);
  const [earlier, filled] = [among(last?.columns), among(last?.filled ?? last?.columns)];
  if (kept.length === 0 || filled.length === 0) return undefined;

  const lists = (typesOf(earlier) === typesOf(kept) ? [kept] : [kept, earlier]).map((one) => valueList(one, "inBatch"));
  const { rows, hashes } = await session.digests.ofColumns(selectFromBatch(plan), lists);
  const batch = recordOf(rows, hashes, kept);
  if (last?.types !== typesOf(earlier)) return { batch, columns: filled, hasSameColumns };
  const equalsLast = rows === last.rows && hashes.at(-1) === last.hash;
  return { batch, columns: equalsLast ? filled : earlier, hasSameColumns, equalsLast };
}

/** All of the table's rows, as one batch. */
export async function batchInTable(draft: Session, plan: IncrementPlan): Promise<BatchRecord | undefined> {
  try {
    const stored = (await draft.execute(selectFromTable(plan, " LIMIT 0")("*"))).columns;
    const columns = sharedColumns(stored, stored);
    const { rows, hashes } = await draft.digests.ofColumns(selectFromTable(plan), [valueList(columns, "inTable")]);
    return recordOf(rows, hashes, columns);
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

/**
 * A hash of what the inputs hold, which stays the same when the project rebuilds one with the same rows. Whatever
 * others write is a new delivery. Undefined if an input can't be read whole.
 */
export async function contentsOf(
  action: Action,
  inputs: readonly Input[],
  context: StepContext,
): Promise<string | undefined> {
  const distinct = new Map(inputs.map((input) => [`${input.kind} ${fullName(input.name)}`, input]));
  const contents: unknown[] = [];
  try {
    for (const input of distinct.values()) contents.push(await contentsOfOne(action, input, context));
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
  return hashOf(contents);
}

async function contentsOfOne(action: Action, input: Input, { plan, state, warehouse }: StepContext): Promise<unknown> {
  const maker = input.kind === "table" ? plan.graph.find(input.name) : undefined;
  const stored = maker && buildsTable(maker) && maker.kind !== "source" && (await state.describe(input.name));
  if (!stored) return state.ownVersionOf(input);
  if (stored.kind === "view") return stored.query;
  return digestOf(wholeTableIn(plan.graph, input.name), action, warehouse.sessionFor(action));
}

/** A hash of all the rows of what follows FROM, whatever their order. */
export async function digestOf(from: string, action: Action, { digests }: Session): Promise<string> {
  const select: SelectFrom = (list) => fromConfig(action, `SELECT ${list} FROM ${from} AS sqlxc_row`);
  return (await digests.ofGroups(select, "0")).get(0) ?? "";
}
