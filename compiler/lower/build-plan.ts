// A build plan is plain data that says what an action does to the warehouse. All SQL in it is the user's own, or a query
// around the user's own. The statements that store the rows are written from it last, by render.ts.
import type { Sql } from "../base/sql.js";
import type { TableName } from "../base/table-name.js";
import type {
  Action,
  AssertionAction,
  Body,
  LoadSource,
  Partitioning,
  SnapshotAction,
  Storage,
} from "../model/action.js";
import type { PlanEffects } from "./effects.js";
import type { Period } from "./periods.js";
import type { ColumnChange, SchemaPolicy } from "./schema-change.js";

/** What an engine runs. The three parts are one script, so they share their variables and temporary tables. */
export interface WritePlan<W extends Write = Write> {
  /** Errors in the SQL that we write point at this action's config. */
  readonly action: Action;
  /** The user's pre-operations. */
  readonly before: readonly Sql[];
  readonly write: W;
  /** The user's post-operations. */
  readonly after: readonly Sql[];
}

export interface BuildPlan extends WritePlan {
  /** The assertions that must pass on the written rows before they are published. */
  readonly audits: readonly AssertionAction[];
  /** What the plan reads, changes and varies on. Its SQL is parsed when this is first asked for. */
  effects(): PlanEffects;
}

/** A plan that adds its query's rows to those that the table has from earlier runs. */
export interface IncrementPlan extends WritePlan<IncrementWrite> {
  readonly schemaPolicy: SchemaPolicy;
}

export type Write = QueryWrite | Load | Script;
export type QueryWrite = Replace | IncrementWrite | ReplacePartitions;
export type IncrementWrite = Append | Merge | AddVersions;

interface FromQuery {
  readonly table: TableName;
  readonly storage: Storage;
  /** Gives the new rows. */
  readonly query: Sql;
}

export interface UniqueKey {
  readonly columns: readonly string[];
  /** The error for a repeated key gives its value, which may be secret to those who read the logs. */
  readonly showsValues?: boolean;
}

/** Makes a table or a view anew. */
export interface Replace extends FromQuery {
  readonly kind: "replace";
  readonly object: "TABLE" | "VIEW" | "MATERIALIZED VIEW";
  /** The write fails if two of the rows have the same key. */
  readonly key?: UniqueKey;
  /** Further statements that read the new table, and fail the write if it is wrong. */
  readonly checks?: readonly string[];
}

/** Adds rows, and leaves every stored row as it is. */
export interface Append extends FromQuery {
  readonly kind: "append";
  readonly change: ColumnChange;
  /** The query reads only this table, which stays as it is until the rows are published, so it needs no copy. */
  readonly heldIn?: TableName;
}

/** Adds rows in the place of the stored rows that match them. */
export interface Merge extends FromQuery {
  readonly kind: "merge";
  readonly change: ColumnChange;
  /** A stored row matches if it has the key of a new row, or if it lies in the partition of one. With neither, none does. */
  readonly on?: UniqueKey | "partition";
  /** The stored rows that meet this condition are deleted, unless a new row matches them. */
  readonly deletesWhere?: string;
  /** They are deleted even if there is no new row at all, which otherwise fails the write. */
  readonly mayDeleteAll?: boolean;
  /** The user's conditions, which narrow the stored rows that may match. The first overrides the second. */
  readonly updatePartitionFilter?: string;
  readonly predicates: readonly string[];
  /** The stored rows that fail those conditions are always searched for the new keys, not only when a new row fails them. */
  readonly readsWholeTable?: boolean;
}

/** Ends the current version of each row that has changed, and adds its new one. */
export interface AddVersions
  extends FromQuery, Pick<SnapshotAction, "updatedAt" | "checkColumns" | "deletes" | "clock"> {
  readonly kind: "addVersions";
  readonly change: ColumnChange;
  readonly key: UniqueKey;
}

/** Replaces the named partitions of a partitioned job, each with what the query gives for it. */
export interface ReplacePartitions extends FromQuery {
  readonly kind: "replacePartitions";
  readonly partitioning: Partitioning;
  readonly periods: Periods;
}

export interface Periods {
  /** Each is computed by a query of its own, so its rows don't depend on which others are built with it. */
  readonly built: readonly Period[];
  /** These have no input any more. */
  readonly emptied: readonly Period[];
  /** The table is made anew, with no other partitions. */
  readonly recreates: boolean;
}

/** Replaces the table's rows with those of data files. */
export interface Load {
  readonly kind: "load";
  readonly source: LoadSource;
}

/** Runs scripts one after another, each on its own. An action that runs nothing has none. */
export interface Script {
  readonly kind: "script";
  readonly scripts: readonly Sql[];
}

export const hasQuery = <P extends WritePlan>(plan: P): plan is P & WritePlan<QueryWrite> => "query" in plan.write;

export const isIncrement = <P extends WritePlan>(plan: P): plan is P & IncrementPlan => "schemaPolicy" in plan;

/** A plan with no operations around its write. */
export function planOf<W extends Write>(action: Action, write: W): WritePlan<W> {
  return { action, before: [], write, after: [] };
}

/** The same plan, but for some members of its write. */
export function withWrite<P extends WritePlan>(plan: P, members: Partial<P["write"]>): P {
  return { ...plan, write: { ...plan.write, ...members } };
}

/** The plan's query, with the operations around it. */
export function bodyOf({ before, write, after }: WritePlan<QueryWrite>): Body {
  return { preOperations: before, query: write.query, postOperations: after };
}

/** The SQL of the plan that may do anything at all: its operations, or its scripts. */
export function operationsOf({ before, write, after }: WritePlan): (readonly Sql[])[] {
  if (write.kind === "script") return write.scripts.map((script) => [script]);
  return [before, after].filter(({ length }) => length > 0);
}
