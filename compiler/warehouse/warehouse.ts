// What every engine offers. A `Session` runs GoogleSQL. A `Draft` holds a table's next state, which no reader sees until
// it is published in one step. A `Warehouse` gives both, and describes what is stored.

import type { Diagnostic } from "../base/diagnostic.js";
import type { Place } from "../base/source.js";
import type { Sql } from "../base/sql.js";
import type { TableName } from "../base/table-name.js";
import { DAY_MS } from "../base/temporal/calendar.js";
import type { Field } from "../base/types.js";
import type { Value } from "../base/values.js";
import type { CatalogFunction } from "../googlesql/analysis/catalog.js";
import type { QueryWrite, WritePlan } from "../lower/build-plan.js";
import type { Action, AssertionAction, ColumnNote, LoadSource, RoutineKind, TableKey } from "../model/action.js";
import type { DatasetName, StoredDataset, StoredSchema } from "../model/schema.js";
import type { Capabilities } from "./engine.js";
import type { Provenance } from "./provenance.js";

export interface Rows {
  readonly columns: readonly Field[];
  readonly rows: readonly (readonly Value[])[];
}

/** What a script did. The rows are those of its last statement. */
export interface ScriptResult extends Rows {
  /** How many rows the last statement changed, if it was DML. */
  readonly affectedRows?: number;
  /** What the user should know, such as a GRANT that has no meaning on this engine. */
  readonly notices: readonly string[];
  /** One for each ASSERT that failed on made-up rows, which does not end the script. */
  readonly warnings?: readonly Diagnostic[];
}

/**
 * Takes a script's rows as they come, so that nobody has to hold them all. Each query of the script may start anew. If
 * the script's result has columns, its rows are those of the last query that was finished.
 */
export interface RowSink {
  /** It wants no more of this query's rows, only their number. */
  readonly isFull: boolean;
  start(columns: readonly Field[]): void;
  add(rows: Rows["rows"]): void;
  /** The query has succeeded. The count includes the rows that the sink did not want. */
  finish(rowCount: number): void;
}

export const FAILING_ROWS_SHOWN = 10;

export interface FailingRows extends Rows {
  /** How many there are in all; `rows` holds only the first. */
  readonly count: number;
}

/** A file that a load read, as it was then. */
export interface LoadedFile {
  /** Absolute. */
  readonly path: string;
  readonly bytes: number;
  readonly modifiedMs: number;
  /** When its inode last changed, which no copy can carry over. */
  readonly changedMs?: number;
  /** Of its contents, for a load that appends. */
  readonly digest?: string;
}

export interface StoredTable {
  readonly table: TableName;
  readonly kind: "table" | "view";
  readonly columns: readonly Field[];
  /** Absent for a view. */
  readonly rowCount?: number;
  /** Absent unless a run published the table. */
  readonly provenance?: Provenance;
  /** A view's GoogleSQL. */
  readonly query?: string;
  /** Changes whenever a table's rows do, or a view's definition. Absent if the engine can't tell. */
  readonly version?: string;
  /** Changes when a table is replaced, on an engine where that breaks the materialized views on it. */
  readonly storageVersion?: string;
  /** What the version was when a run last published the table. */
  readonly publishedVersion?: string;
  /** A statement made it of a fixture, or in a fixture's place. */
  readonly isFixtureCopy?: boolean;
}

/** What a publishing did to a table's rows. One that makes the table anew removes all of them, and adds the new ones. */
export interface RowChanges {
  readonly added: number;
  readonly changed: number;
  readonly removed: number;
}

export function sumOfChanges(all: readonly RowChanges[]): RowChanges {
  const sum = (key: keyof RowChanges): number => all.reduce((total, changes) => total + changes[key], 0);
  return { added: sum("added"), changed: sum("changed"), removed: sum("removed") };
}

export interface PublishedTable extends StoredTable {
  /** Absent for a view, and if the engine can't tell. */
  readonly changes?: RowChanges;
}

/** How long a publishing can be undone. BigQuery's time travel reaches no further. */
export const ROLLBACK_DAYS = 7;

export const isTooOldToUndo = (publishedAt: number): boolean => Date.now() - publishedAt > ROLLBACK_DAYS * DAY_MS;

/** All that the last run to publish a table did to it, however many batches that took. */
export interface LastPublishing {
  readonly runId: string;
  /** In milliseconds since 1970. */
  readonly publishedAt: number;
  /** What it replaced. Absent if there was no table. */
  readonly previous?: Pick<StoredTable, "provenance">;
  /** Someone has written to the table since, or may have. */
  isOvertaken(): Promise<boolean>;
  /** Puts the previous table back in one step, with this provenance. It keeps whatever protects the table now. */
  undo(provenance: Provenance): Promise<StoredTable>;
}

/** A table of our own that only grows, by a row for each run. */
export interface Log {
  readonly table: TableName;
  readonly description: string;
  readonly columns: readonly Field[];
  /** A TIMESTAMP column. A row goes once it is `keptDays` old. */
  readonly timeColumn: string;
  readonly keptDays: number;
  /** An array column. An engine that has to rewrite a log as it grows keeps only the rows of its newest elements. */
  readonly listColumn: string;
}

/** A function or a procedure. */
export interface StoredRoutine {
  /** Changes whenever its definition does. */
  readonly version: string;
  readonly description?: string;
  /** Absent unless a run defined the routine. */
  readonly provenance?: Provenance;
  /** Makes the routine what it was when it was described. */
  restore(): Promise<void>;
}

export interface Publication {
  readonly provenance: Provenance;
  readonly description?: string;
  readonly columns: readonly ColumnNote[];
  /** All the keys that the table is to have. Without it, they are left as they are. */
  readonly keys?: readonly TableKey[];
}

/** A place to run GoogleSQL. What fails for a reason of the user's rejects with a `UserError`. */
export interface Session {
  /** Runs a statement or a script. Variables and temporary tables last as long as the script. */
  execute(script: Sql): Promise<ScriptResult>;
  /** Runs an assertion's query, and keeps the rows that it finds under the assertion's name. */
  assert(name: TableName, query: Sql, options?: { readonly countOnly: boolean }): Promise<FailingRows>;
  readonly digests: Digests;
}

/** Writes a query with the given select list, which calls its rows `sqlxc_row`. Other statements may come before it. */
export type SelectFrom = (list: string) => Sql;

/** Hashes rows, whatever their order. Hashes are stored, and compare only with others of the same engine and method. */
export interface Digests {
  /** Groups the rows by `key`, an INT64 expression, and hashes each group. */
  ofGroups(select: SelectFrom, key: string): Promise<GroupHashes>;
  /** Counts the rows, and hashes what each select list makes of them. */
  ofColumns(select: SelectFrom, lists: readonly string[]): Promise<{ rows: number; hashes: string[] }>;
}

export type GroupHashes = ReadonlyMap<number | null, string>;

/**
 * The next state of one table. Within the draft, the table's name means that state, which starts as the published
 * one; everyone else sees the published table until `publish` replaces it in one step.
 */
export interface Draft extends Session {
  /**
   * Comes before writes that must not be made twice, with the provenance that holds should the run be cut short just
   * after they are published. An engine that publishes rows and provenance in one step ignores it.
   */
  recordIntent(provenance: Provenance): void;
  /** Runs a plan whose rows come from a query, with its operations, as one script. */
  write(plan: WritePlan<QueryWrite>): Promise<ScriptResult>;
  /** Replaces the draft's rows with those of the files, and gives any warnings about how they were read. */
  load(files: readonly LoadedFile[], source: LoadSource): Promise<readonly Diagnostic[]>;
  /** True if it is known, without a look at any row, that the draft still is the published table. */
  isUntouched(): boolean;
  /** If nothing was written, it changes only the descriptions and the provenance. */
  publish(publication: Publication): Promise<PublishedTable>;
  /** Forgets the draft, but not the failing rows of its assertions. Does nothing after `publish`. */
  discard(): Promise<void>;
}

/** What a draft is for. */
export interface DraftPurpose {
  readonly action: Action;
  /** If not, an engine may spare itself a copy, and let readers see a script's change as soon as it is made. */
  readonly audited: boolean;
  /** The draft holds rows of this other table, so its columns get that table's protection, or it is refused. */
  readonly guardedLike?: TableName;
  /** With this, what the publishing replaces is kept, so that it can be undone. */
  readonly runId?: string;
}

export interface Obstacle {
  /** A clause, with no capital and no full stop. */
  readonly reason: string;
  readonly place?: Place;
}

export interface Estimate {
  /** Absent if the engine hides it, as BigQuery does for a table with row access policies. */
  readonly bytes?: number;
  /** Those of the result, if the engine can tell. */
  readonly columns?: readonly Field[];
}

/** How the work since the last `settle` ended. */
export interface Settlement {
  /** Absent on an engine that charges nothing. */
  readonly bytesBilled?: number;
  /** The part of them that each action's own jobs billed, by its `dataset.table`. */
  readonly bytesByAction?: ReadonlyMap<string, number>;
  /** Housekeeping that failed, though no table is the worse for it. */
  readonly notices: readonly string[];
}

/** All that may be asked of an engine. Calls may overlap. */
export interface Warehouse extends Session {
  readonly capabilities: Capabilities;

  // What is stored. None of this reads or changes a row.
  describe(table: TableName): Promise<StoredTable | undefined>;
  describeSchema(table: TableName): Promise<StoredSchema | undefined>;
  describeDataset(dataset: DatasetName): Promise<StoredDataset | undefined>;
  describeFunction(name: TableName): Promise<CatalogFunction | undefined>;
  describeRoutine(name: TableName, kind: RoutineKind): Promise<StoredRoutine | undefined>;
  /** Every table that a run published. There are none in a warehouse that may hold those of other projects. */
  listPublished(): Promise<TableName[]>;

  /** Absent if no run published the table, or if that has been undone. To undo it, the table must be held. */
  lastPublishing(table: TableName): Promise<LastPublishing | undefined>;

  // What skipping needs beyond a table's version: what was built from what, and whether other inputs have changed.
  /** The provenance of a table or an assertion. */
  recall(name: TableName): Promise<Provenance | undefined>;
  /** Replaces the provenance alone, leaving `publishedVersion` as it is. It may be put off until `settle`. */
  remember(name: TableName, provenance: Provenance): Promise<void>;
  /** A version for what can be read though it is no stored table: a fixture, or all that a wildcard matches. */
  standInVersion(name: TableName): Promise<string | undefined>;
  /**
   * A version for each partition that has rows, by BigQuery's id for it: `20241213`, `202412`, `__NULL__`. It reads no
   * rows, and gives nothing unless the engine keeps the table in partitions by the time in `column`.
   */
  partitionVersions(table: TableName, column: string): Promise<ReadonlyMap<string, string> | undefined>;

  // What can be told of work before it is done.
  /** What keeps the action's work from being held back for its audits, if anything does. */
  obstacleToStaging(action: Action, audits: readonly AssertionAction[]): Obstacle | undefined;
  /** What the engine can tell of a script without running it. */
  estimate(script: Sql): Promise<Estimate>;

  // The work itself.
  /** As `execute`, but the rows go to the sink, and the result need not hold them. */
  executeInto(script: Sql, sink: RowSink): Promise<ScriptResult>;
  /** For the statements of an action, which may have needs of its own, such as a reservation. */
  sessionFor(action: Action): Session;
  draft(table: TableName, purpose?: DraftPurpose): Promise<Draft>;
  /** Gives a table a free name in its dataset, and this provenance. It keeps its rows and all that protects them. */
  rename(table: TableName, name: string, provenance: Provenance | undefined): Promise<void>;
  /** Gives a routine that exists its provenance, and its description if there is one. */
  publishRoutine(name: TableName, kind: RoutineKind, publication: Omit<Publication, "columns">): Promise<void>;
  /**
   * Makes the rows of data files readable under a new name until it is closed, even if it is open for reading only. Gives
   * nothing on an engine that would have to store them.
   */
  readFiles(files: readonly LoadedFile[], source: LoadSource): Promise<StoredTable | undefined>;
  /** Writes a table's or a view's rows to a file, which appears whole or not at all. Gives the number of rows. */
  export(table: TableName, path: string, format: "csv" | "parquet"): Promise<number>;

  /** Adds a row to a log, and makes the log if need be. It works after an interrupt too. */
  appendToLog(log: Log, row: readonly Value[]): Promise<void>;

  // From the start of a run to its end.
  /** Names the datasets that the run builds in, so that SQL may ask about one before it has a table. */
  expectDatasets(datasets: readonly DatasetName[]): void;
  /** Finishes what killed runs left half done. */
  recover(): Promise<void>;
  /**
   * Keeps other runs off these tables for the length of `work`, which must ask for no more. It waits for any that another
   * run has, and rejects at a time limit.
   */
  hold<T>(tables: readonly TableName[], work: () => Promise<T>, onWait?: (message: string) => void): Promise<T>;
  /** Stops the work under way and all that comes later, whose calls then reject. Only `settle` and `close` go on. */
  interrupt(): void;
  /** Finishes what the engine had put off until the end of a run. */
  settle(): Promise<Settlement>;
  close(): Promise<void>;
}

/** Lends a draft to `work`, and discards it afterwards unless it was published. */
export async function usingDraft<T>(started: Promise<Draft>, work: (draft: Draft) => Promise<T>): Promise<T> {
  const draft = await started;
  try {
    return await work(draft);
  } finally {
    await draft.discard();
  }
}
