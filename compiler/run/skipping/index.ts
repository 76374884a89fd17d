import { isDeepStrictEqual } from "node:util";
import { partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { parseScript } from "../../googlesql/syntax/index.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";
import { isPartitionedJob } from "../../lower/partitions.js";
import { scriptOf } from "../../lower/script.js";
import type { AssertionAction, RoutineAction } from "../../model/action.js";
import type { StoredRoutine, StoredTable } from "../../warehouse/warehouse.js";
import type { StepContext } from "../context.js";
import { limitsRows } from "../contract.js";
import { appendsAgain, isForced } from "../plan.js";
import { lacksItsErrors } from "../quarantine/index.js";
import { appendsBlindly, contentsOf, isKeyless } from "./increments.js";
import { inputsOf, versionsOfFiles, type Input, type InputVersions } from "./inputs.js";
import { isSameTable, readSql } from "./reading.js";
import { fingerprintsOf, recipeOf, type Recipe, type Skippable } from "./recipe.js";
import { RECORD_VERSION, recordIn, SQLXC_VERSION, type BuildRecord } from "./record.js";

/** Why an action runs. */
export type Reason =
  | { readonly code: "missing" | "forced" | "unrecorded" | "unproven" | "invalidated" | "altered" }
  | { readonly code: "sqlxc" | "sql" | "config" | "notes" | "increment" | "partitions" | "operation" }
  | { readonly code: "input" | "upstream"; readonly name: string }
  | { readonly code: "unknown"; readonly clause: string };

export interface SkipDecision {
  /** Absent if the action can be skipped. */
  readonly reason?: Reason;
  readonly recipe: Recipe;
  /** It runs, but its query would only append the rows that it gave last time. */
  readonly addsNothing?: boolean;
  /** Its SQL is as it was, and reads nothing but inputs that hold the rows that they held. */
  readonly givesSameRows?: boolean;
  /** Its SQL is as it was, and nothing that it reads has been written since, apart from its own table. */
  readonly hasSameInputs?: boolean;
  /** The record that is stored, if it can be trusted. */
  readonly before?: BuildRecord;
  /** The record to store once the action has run. */
  readonly after: BuildRecord;
  /** All that counts as a whole, and so not a partitioned job's windows. */
  readonly whole: InputVersions;
  /** Every table and function that the action reads, however indirectly. */
  readonly reached: readonly Input[];
}

type Situation = Pick<SkipDecision, "after" | "recipe" | "whole" | "reached"> & { readonly doubt?: string };

export async function judgeTable(
  action: Exclude<Skippable, AssertionAction>,
  context: StepContext,
): Promise<SkipDecision> {
  const stored = await context.state.describe(action.target);
  const record = recordIn(stored?.provenance);
  const situation = await situationOf(action, record, context);
  const before = stored && isAsPublished(stored) ? record : undefined;
  const decision = { ...situation, before, ...(record && comparedWith(record, situation, before !== undefined)) };
  if (!stored) return { ...decision, reason: { code: "missing" } };
  if (isForced(action, context.plan) || (isKeyless(action) && appendsAgain(action, context.plan)))
    return { ...decision, reason: { code: "forced" } };
  if (!record) return { ...decision, reason: { code: "unrecorded" } };
  const isAltered = !before || (await lacksItsErrors(action, stored, context));
  const reason: Reason | undefined = isAltered ? { code: "altered" } : changeSince(record, situation, action);
  const wouldRepeat = stored.rowCount !== 0 && !record.isInvalidated && givesTheSameRows(record, situation.after);
  return { ...decision, reason, addsNothing: wouldRepeat && reason?.code !== "increment" };
}

/** The table runs only because of its own last run, so there may be nothing left to do. */
export function isSettling({ reason }: SkipDecision): boolean {
  return reason?.code === "increment";
}

function comparedWith(record: BuildRecord, { after, doubt }: Situation, isUntouched: boolean): Partial<SkipDecision> {
  const givesSameRows = givesTheSameRows(record, after);
  const isSame = record.sql === after.sql && !doubt && isDeepStrictEqual(record.inputs, after.inputs);
  const batch = record.batch && (isUntouched ? record.batch : { ...record.batch, isDisturbed: true });
  return { givesSameRows, hasSameInputs: givesSameRows || isSame, after: { ...after, batch } };
}

function givesTheSameRows(before: BuildRecord, after: BuildRecord): boolean {
  return before.sql === after.sql && after.contents !== undefined && before.contents === after.contents;
}

/** An assertion has a record only while its last outcome was a pass. */
export async function judgeAssertion(action: AssertionAction, context: StepContext): Promise<SkipDecision> {
  const before = recordIn(await context.warehouse.recall(action.target));
  const situation = await situationOf(action, before, context);
  const decision = { ...situation, before };
  if (isForced(action, context.plan)) return { ...decision, reason: { code: "forced" } };
  return { ...decision, reason: before ? changeSince(before, situation, action) : { code: "unproven" } };
}

function isAsPublished({ stamp, publishedStamp }: StoredTable): boolean {
  return stamp !== undefined && stamp === publishedStamp;
}

async function situationOf(
  action: Skippable,
  record: BuildRecord | undefined,
  context: StepContext,
): Promise<Situation> {
  const { plan, state } = context;
  const recipe = recipeOf(action);
  const { sql, config, notes, reading } = recipe;
  const ofDefinition = action.kind === "view" && action.materialized ? "storage" : "columns";
  const aspect = readsNoRows(action) ? ofDefinition : "rows";
  const states = await state.versionsOf(inputsOf(reading), aspect);
  const ownDoubt =
    reading.doubt ??
    (aspect === "rows" ? reading.variation : undefined) ??
    (recipe.usesItself && action.kind !== "incremental" ? "it reads its own earlier rows" : undefined);
  const whole = { ...states, doubt: ownDoubt ?? states.doubt };

  const windows = await state.versionsOf(windowsOf(action), "rows");
  const files =
    action.kind === "load"
      ? await versionsOfFiles(plan.dataFiles.filesOf(action), plan.projectFolder, record)
      : undefined;
  const inputs = { ...whole.stamps, ...windows.stamps, ...files?.inputs };
  const described = describedIn(action);
  const contents =
    appendsBlindly(action, recipe) && !whole.doubt
      ? (isDeepStrictEqual(record?.inputs, inputs) && record?.contents) ||
        (await contentsOf(action, whole.reached, context))
      : undefined;
  const hashes = { sql, config, notes, inputs, contents, fileHashes: files?.fileHashes };
  return {
    recipe,
    whole,
    reached: [...whole.reached, ...windows.reached],
    doubt: whole.doubt ?? windows.doubt,
    after: { version: RECORD_VERSION, sqlxc: SQLXC_VERSION, ...hashes, ...(described.length > 0 && { described }) },
  };
}

function describedIn({ description, columns }: Skippable): string[] {
  const ofColumns = columns.flatMap((note) => [
    ...(note.description ? [note.path.join(".")] : []),
    ...(note.policyTags?.length ? [`${note.path.join(".")} tags`] : []),
  ]);
  return description ? ["", ...ofColumns] : ofColumns;
}

function windowsOf(action: Skippable): Input[] {
  return isPartitionedJob(action)
    ? action.partitioning.inputs.map(({ table }) => ({ name: table, kind: "table" }))
    : [];
}

/** Defining a view reads none, but its operations, its rules or its contract might. */
export function readsNoRows(action: Skippable): boolean {
  if (action.kind !== "view" || action.rules?.length || limitsRows(action)) return false;
  return action.body.preOperations.length + action.body.postOperations.length === 0;
}

function changeSince(before: BuildRecord, { after, doubt }: Situation, action: Skippable): Reason | undefined {
  if (before.isInvalidated) return { code: "invalidated" };
  if (before.sql !== after.sql) return { code: "sql" };
  if (before.config !== after.config) return { code: "config" };
  if (doubt) return { code: "unknown", clause: doubt };
  const names = [...Object.keys(after.inputs), ...Object.keys(before.inputs)];
  const changed = names.find((name) => before.inputs[name] !== after.inputs[name]);
  if (changed !== undefined && !givesTheSameRows(before, after)) return { code: "input", name: changed };
  // Another version could mend no row that an incremental table already has, and might only append them again.
  if (before.sqlxc !== after.sqlxc && action.kind !== "incremental") return { code: "sqlxc" };
  if (before.awaitsIncrement) return { code: "increment" };
  if (before.partitions?.isComplete === false) return { code: "partitions" };
  if (before.notes === after.notes) return undefined;
  // Publishing only adds descriptions, so to lose one a table is made anew. An incremental one keeps it.
  const losesOne = action.kind !== "incremental" && before.described?.some((one) => !after.described?.includes(one));
  return { code: losesOne ? "config" : "notes" };
}

/** What a routine was defined by. */
interface RoutineRecord extends BuildRecord {
  /** The routine's stamp just after that. */
  readonly definition?: string;
}

export interface RoutineVerdict {
  /** Absent if the action can be skipped. */
  readonly reason?: Reason;
  readonly stored?: StoredRoutine;
  /** The record to store once the action has run. */
  readonly after: BuildRecord;
  /** The tables and functions that its body names. */
  readonly reached: readonly Input[];
}

/** Like a view, a function holds no rows, so it depends only on the columns of what it reads. */
export async function judgeRoutine(action: RoutineAction, context: StepContext): Promise<RoutineVerdict> {
  const { plan, state, warehouse } = context;
  const stored = await warehouse.describeRoutine(action.target, action.routine);
  const { stamps, reached } = await state.versionsOf(inputsOfBody(action), "columns");
  const { sql, config, notes } = fingerprintsOf(action);
  const after: BuildRecord = { version: RECORD_VERSION, sqlxc: SQLXC_VERSION, sql, config, notes, inputs: stamps };
  const before: RoutineRecord | undefined = recordIn(stored?.provenance);

  function reasonToRun(): Reason | undefined {
    if (!stored) return { code: "missing" };
    if (!onlyDefines(action)) return { code: "operation" };
    if (isForced(action, plan)) return { code: "forced" };
    if (!before) return { code: "unrecorded" };
    if (before.definition !== stored.stamp) return { code: "altered" };
    if (before.isInvalidated) return { code: "invalidated" };
    if (before.sql !== sql) return { code: "sql" };
    if (before.config !== config) return { code: "config" };
    const changed = Object.keys(stamps).find((name) => before.inputs[name] !== stamps[name]);
    if (changed !== undefined) return { code: "input", name: changed };
    if (before.sqlxc !== after.sqlxc) return { code: "sqlxc" };
    // To lose its description, a routine is defined anew.
    return before.notes === notes ? undefined : { code: action.description ? "notes" : "config" };
  }
  return { reason: reasonToRun(), stored, after, reached };
}

/** A procedure's body finds its tables only when it is called, and may well make them itself. */
function inputsOfBody({ routine, queries, target }: RoutineAction): Input[] {
  if (routine === "procedure") return [];
  return inputsOf(readSql(scriptOf(queries))).filter(({ name }) => !isSameTable(name, target));
}

/** Whether the operation does nothing but define its routine. Any other statement has to run every time. */
export function onlyDefines({ queries, target }: RoutineAction): boolean {
  const { tree, diagnostics } = parseScript(scriptOf(queries));
  const isAboutRoutine = (node: Statement): boolean =>
    (node.kind === "createFunction" || node.kind === "createProcedure" || node.kind === "drop") &&
    isSameTable(tableNameOf(partsOf(node.name)), target);
  return diagnostics.length === 0 && tree.every(isAboutRoutine);
}
