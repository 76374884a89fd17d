import { UserError } from "../../base/diagnostic.js";
import { hashOf } from "../../base/hash.js";
import { formatType } from "../../base/types.js";
import { selectFromBatch, selectFromTable, sharedColumns, valueList, type BatchColumn } from "../../lower/batch.js";
import type { IncrementalAction } from "../../model/action.js";
import type { Session, StoredTable } from "../../warehouse/warehouse.js";
import type { Build } from "../build.js";
import { findColumnChange } from "../columns.js";
import { countAndDigest } from "./digest.js";
import type { BatchRecord } from "./record.js";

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
  const { rows, stamps } = await countAndDigest(selectFromBatch(action), lists, session);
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
    const { rows, stamps } = await countAndDigest(selectFromTable(action), [valueList(columns, "inTable")], draft);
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
