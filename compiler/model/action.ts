// The entry to the model: a project as plain data, whatever files it was compiled from and whatever engine will run it.
// An `Action` is one thing to build or check, and config.ts has the types of its parts. A `Graph` (graph.ts) orders the
// actions, and a `Schema` (schema.ts) says how a table is defined. Nothing in this folder does I/O, or knows of Dataform's
// files or of an engine.
//
// Actions are never changed once they are compiled, so later stages may cache by them. Stored fingerprints hash the
// names of an action's members: to rename one makes existing tables look changed (test/run/fingerprints.test.ts).

import type { Diagnostic } from "../base/diagnostic.js";
import type { Place } from "../base/source.js";
import type { Sql } from "../base/sql.js";
import { fullName, type TableName } from "../base/table-name.js";
import type {
  Chart,
  ColumnNote,
  ColumnRename,
  Errors,
  FieldConfig,
  LoadSource,
  Partitioning,
  Rule,
  Storage,
  TableKey,
  Tolerance,
} from "./config.js";

export type * from "./config.js";

interface ActionBase {
  /** With suffixes and prefix applied. */
  readonly target: TableName;
  readonly canonicalTarget: TableName;
  /** Without them. It differs from the canonical target only if code has moved the action since defining it. */
  readonly plainTarget?: TableName;
  /** Where the action is defined: its config block, or the call that made it. */
  readonly place: Place;
  /** The targets of the actions that come first, in order of first mention. */
  readonly dependencies: readonly TableName[];
  readonly tags: readonly string[];
  readonly disabled: boolean;
  readonly description?: string;
  readonly columns: readonly ColumnNote[];
  /** The file that Dataform names for it, which for an entry of actions.yaml is the SQL file. */
  readonly fileName?: string;
  readonly hermetic?: boolean;
  readonly reservation?: string;
  readonly metadata?: unknown;
  /** The source of a function that Google's service calls for the SQL when the action runs. */
  readonly jitCode?: string;
  readonly rules?: readonly Rule[];
  /**
   * The table's former names in its dataset, the latest first, with the prefix applied. They are bare names, so that an
   * action which is moved to a scratch dataset can never take a table from production.
   */
  readonly renamedFrom?: readonly string[];
  readonly charts?: readonly Chart[];
  /** Those to declare to the warehouse. */
  readonly keys?: readonly TableKey[];
  /** Set for a run in which made-up rows reach it. A check of its rows that fails then only warns. */
  readonly onMadeUpRows?: boolean;
  /** The warnings for the vars that are not set, and became the text `undefined` in it. A run refuses such an action. */
  readonly unsetVars?: readonly Diagnostic[];
}

/** A query with the statements that run around it, in one script. */
export interface Body {
  readonly preOperations: readonly Sql[];
  readonly query: Sql;
  readonly postOperations: readonly Sql[];
}

export type QuarantiningAction = (TableAction | IncrementalAction | LoadAction) & { readonly errors: Errors };

interface QueryActionBase extends ActionBase {
  /** A contract: exactly the columns that it must have. */
  readonly fields?: readonly FieldConfig[];
  /** An incremental table runs this for its first build and a full refresh. */
  readonly body: Body;
  /** Only an incremental table applies it. The others keep it for the compiled graph. */
  readonly where?: Sql;
  readonly storage: Storage;
}

export interface TableAction extends QueryActionBase {
  readonly kind: "table";
  readonly errors?: Errors;
  /** Set for an error table, which is written along with that table. */
  readonly errorsOf?: TableName;
  readonly partitioning?: Partitioning;
}

export interface ViewAction extends QueryActionBase {
  readonly kind: "view";
  readonly materialized: boolean;
}

export interface IncrementalAction extends QueryActionBase {
  readonly kind: "incremental";
  readonly errors?: Errors;
  readonly incrementalBody: Body;
  readonly uniqueKey: readonly string[];
  readonly protected: boolean;
  readonly strategy?: "MERGE" | "INSERT_OVERWRITE";
  readonly onSchemaChange: "IGNORE" | "FAIL" | "EXTEND" | "SYNCHRONIZE";
  /** The config leaves `onSchemaChange` unset. That compiles to IGNORE, but a column that the SQL names is added. */
  readonly addsNamedColumns: boolean;
  readonly updatePartitionFilter?: string;
  readonly incrementalPredicates: readonly string[];
  /** A merge deletes the stored rows that meet this condition, if the new rows lack their key. */
  readonly deleteMissingWhere?: string;
}

/** The columns that a snapshot adds to its query's: when a version began, and when it ended, which is NULL until it does. */
export const [VALID_FROM, VALID_TO] = ["valid_from", "valid_to"];

/** A table that keeps each version of each row that its query has given. */
export interface SnapshotAction extends QueryActionBase {
  readonly kind: "snapshot";
  readonly uniqueKey: readonly string[];
  /** The column that says when a row last changed. Without it, `checkColumns` shows whether a row has. */
  readonly updatedAt?: string;
  readonly checkColumns?: readonly string[] | "all";
  /** What becomes of the current version of a row that the query no longer gives. */
  readonly deletes: "close" | "ignore";
  readonly onSchemaChange: "IGNORE" | "FAIL" | "EXTEND" | undefined;
  /** Gives the run's time. It is a member so that `ci` stops this clock along with those in the query. */
  readonly clock: Sql;
}

/** A load that appends knows by this column which files it has taken. */
export const DIGEST_COLUMN = "source_digest";

export interface LoadAction extends ActionBase {
  readonly kind: "load";
  readonly errors?: Errors;
  readonly source: LoadSource;
  /** A load that appends keeps its rows even on a full refresh. */
  readonly protected?: boolean;
  readonly storage: Storage;
}

/** A table that the project creates and others fill. */
export interface SourceAction extends ActionBase {
  readonly kind: "source";
  readonly fields: readonly FieldConfig[];
  readonly storage: Storage;
  /** Where its dataset lies: the project's default location, unless its config says. */
  readonly location?: string;
}

export type RoutineKind = "function" | "table function" | "procedure";

export interface OperationAction extends ActionBase {
  readonly kind: "operations";
  readonly queries: readonly Sql[];
  readonly hasOutput: boolean;
  /** Set if its output is no table. */
  readonly routine?: RoutineKind;
}

export type RoutineAction = OperationAction & { readonly routine: RoutineKind };

export interface AssertionAction extends ActionBase {
  readonly kind: "assertion";
  /** Selects the rows that are wrong. */
  readonly query: Sql;
  readonly severity: "error" | "warn";
  /** The table whose config made this assertion. */
  readonly parent?: TableName;
  /** Another table that it compares its parent with. */
  readonly related?: TableName;
  readonly tolerance?: Tolerance;
}

export interface DeclarationAction extends ActionBase {
  readonly kind: "declaration";
}

export interface TestInput {
  /** The name that stands for the input in the subject's SQL. */
  readonly placeholder: TableName;
  /** The table that it stands in for, if the project knows it. */
  readonly table?: TableName;
  readonly query: Sql;
}

/** All of a tested table's SQL, with placeholders in place of its refs. */
export interface TestSubject {
  readonly inputs: readonly TestInput[];
  readonly body: Body;
  /** All of the test's inputs whose table the project knows, for the functions that read one. */
  readonly inputsByTable: readonly TestInput[];
  /** The one partition of a job that the test builds, as written. */
  readonly partition?: string;
  /** Set if the test gives an incremental table the rows that it holds already. */
  readonly secondRun?: { readonly stored: Sql; readonly body: Body; readonly where: Sql };
}

export interface TestAction extends ActionBase {
  readonly kind: "test";
  /** Absent, like the subject, in a test of an expression. */
  readonly tested?: TableName;
  readonly subject?: TestSubject;
  /** The tested query, with its inputs in place of its refs. */
  readonly query: Sql;
  readonly expected: Sql;
  /** The time that the clock shows throughout the test, as written. */
  readonly now?: string;
}

/** An action that only Google's service can run. */
export interface HostedAction extends ActionBase {
  readonly kind: "notebook" | "dataPreparation";
  /** The notebook as JSON, or the data preparation's query or YAML. */
  readonly contents: string;
  /** Where a data preparation puts the rows that it rejects. */
  readonly rejects?: Pick<ActionBase, "target" | "canonicalTarget"> & { readonly retentionDays: number };
  readonly loadMode?: {
    readonly mode?: string;
    readonly incrementalColumn?: string;
    readonly uniqueKey?: readonly string[];
  };
}

export type Action =
  | TableAction
  | ViewAction
  | IncrementalAction
  | SnapshotAction
  | LoadAction
  | SourceAction
  | OperationAction
  | AssertionAction
  | DeclarationAction
  | TestAction
  | HostedAction;

/** A table that later runs of its query add to. */
export type GrowingAction = Extract<Action, { readonly onSchemaChange: unknown }>;

export const isGrowing = (action: Action): action is GrowingAction => "onSchemaChange" in action;

/** True for an operation whose output is a function or a procedure. */
export function isRoutine(action: Action): action is RoutineAction {
  return action.kind === "operations" && action.routine !== undefined;
}

/** True for what only Google's service can run. */
export function isHosted(action: Action): boolean {
  return action.kind === "notebook" || action.kind === "dataPreparation" || action.jitCode !== undefined;
}

/** True for the table that holds the rows which another sets aside. */
export function isErrorTable(action: Action): action is TableAction & { readonly errorsOf: TableName } {
  return action.kind === "table" && action.errorsOf !== undefined;
}

/** If the action is an assertion or an error table that a table's config defines, that table. */
export function definingTableOf(action: Action): TableName | undefined {
  if (isErrorTable(action)) return action.errorsOf;
  return action.kind === "assertion" ? action.parent : undefined;
}

/** The action's target as a ref spells it: without suffixes and prefix. */
export const writtenTarget = (action: Action): TableName => action.plainTarget ?? action.canonicalTarget;

export const writtenName = (action: Action): string => writtenTarget(action).name;

export const fullNamesOf = (actions: Iterable<Action>): Set<string> =>
  new Set([...actions].map(({ target }) => fullName(target)));

/** What the action's config declares of its table's columns. */
export function fieldsOf(action: Action): readonly FieldConfig[] {
  if (action.kind === "load") return action.source.fields;
  return ("fields" in action && action.fields) || [];
}

/** The former names that the action's config gives its columns, those of outer ones first. */
export function columnRenamesOf(action: Action): ColumnRename[] {
  const noted = action.columns.flatMap(({ path, renamedFrom }) => (renamedFrom ? { path, renamedFrom } : []));
  const declared = fieldsOf(action).flatMap(({ renames = [] }) => renames);
  return [...declared, ...noted].toSorted((a, b) => a.path.length - b.path.length);
}

/** True for an action that leaves a table or a view under its own name. */
export function buildsTable(action: Action): boolean {
  switch (action.kind) {
    case "table":
    case "view":
    case "incremental":
    case "snapshot":
    case "load":
    case "source":
      return true;
    case "operations":
      return action.hasOutput && !action.routine;
    case "assertion":
    case "declaration":
    case "test":
    case "notebook":
    case "dataPreparation":
      return false;
  }
}

/** True for an action that leaves a table, a view or a routine under its own name. */
export function hasOutput(action: Action): boolean {
  return buildsTable(action) || isRoutine(action);
}
