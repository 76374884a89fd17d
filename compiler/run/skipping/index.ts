// The skip decision says whether an action needs to run, and why. It compares the record that was stored with the
// action's output (fingerprint.ts) with the record that a run would store now: the fingerprints of its SQL and config, and
// the versions of all that it reads. `run` and the dry run both call `decide`, and it changes nothing.
//
// An action is skipped only if running it is sure to change nothing. Whatever can't be told is a doubt, and an action
// with a doubt runs. What can be learnt only from a table's new rows is decided afterwards, in increments.ts.
import { isDeepStrictEqual } from "node:util";
import { SQLXC_VERSION } from "../../base/package.js";
import { isSameTable } from "../../base/table-name.js";
import { partsOf, tableNameOf } from "../../googlesql/statements/names.js";
import { parseScript } from "../../googlesql/syntax/index.js";
import type { Statement } from "../../googlesql/syntax/tree/index.js";
import { growsByQuery, laterPlan } from "../../lower/index.js";
import { isPartitionedJob } from "../../lower/partitions.js";
import { scriptOf } from "../../lower/script.js";
import { isRoutine, type Action, type AssertionAction, type RoutineAction } from "../../model/action.js";
import { columnKey, flattenColumns } from "../../model/schema.js";
import type { StoredRoutine, StoredTable } from "../../warehouse/warehouse.js";
import type { StepContext } from "../context.js";
import { limitsRows } from "../contract.js";
import { appendsAgain, isForced } from "../plan.js";
import { lacksItsErrors } from "../quarantine/index.js";
import { isRestated } from "../restate.js";
import { fingerprintsOf, RECORD_VERSION, recordIn, type BuildRecord } from "./fingerprint.js";
import { inputsOf, shownInput, versionsOfFiles, type Input, type InputVersions } from "./inputs.js";
import { appendsBlindly, contentsOf, isKeyless } from "./keyless.js";

/** Why an action runs. */
export type Reason =
  | { readonly code: "missing" | "forced" | "unrecorded" | "unproven" | "invalidated" | "altered" }
  | { readonly code: "sqlxc" | "sql" | "config" | "notes" | "increment" | "partitions" | "operation" }
  | { readonly code: "restated" | "renamed" }
  | { readonly code: "input" | "upstream"; readonly name: string }
  | { readonly code: "unknown"; readonly clause: string };

export interface SkipDecision {
  /** Absent if the action can be skipped. */
  readonly reason?: Reason;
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
  /** For a function or a procedure, the one that is stored. */
  readonly routine?: StoredRoutine;
}

/** What an action reads now, and why equal versions of that would prove nothing. */
type Situation = Pick<SkipDecision, "after" | "whole" | "reached"> & { readonly doubt?: string };

export function decide(action: Action, context: StepContext): Promise<SkipDecision> {
  if (isRoutine(action)) return decideOnRoutine(action, context);
  return action.kind === "assertion" ? decideOnAssertion(action, context) : decideOnTable(action, context);
}

/** New descriptions alone are given to the rows that are there. */
export const needsRows = ({ reason }: Pick<SkipDecision, "reason">): boolean =>
  reason !== undefined && reason.code !== "notes";

/** The table runs only because of its own last run, so there may be nothing left to do. */
export const isSettling = ({ reason }: SkipDecision): boolean => reason?.code === "increment";

async function decideOnTable(action: Action, context: StepContext): Promise<SkipDecision> {
  const stored = await context.state.describe(action.target);
  const record = stored && recordOfTable(stored);
  const situation = await situationOf(action, record, context);
  const before = stored && isAsPublished(stored) ? record : undefined;
  const decision = { ...situation, before, ...(record && comparedWith(record, situation, before !== undefined)) };
  if (!stored) return { ...decision, reason: { code: "missing" } };
  if (isRestated(action, context.plan)) return { ...decision, reason: { code: "restated" } };
  if (isForced(action, context.plan) || (isKeyless(action) && appendsAgain(action, context.plan)))
    return { ...decision, reason: { code: "forced" } };
  if (!record) return { ...decision, reason: { code: "unrecorded" } };
  const isAltered = !before || (await lacksItsErrors(action, stored, context));
  const reason: Reason | undefined = isAltered ? { code: "altered" } : changeSince(record, situation, action);
  const wouldRepeat = stored.rowCount !== 0 && !record.isInvalidated && givesTheSameRows(record, situation.after);
  return { ...decision, reason, addsNothing: wouldRepeat && reason?.code !== "increment" };
}

/** Once a column is renamed or dropped, the hash of the last batch can be compared with no other. */
function recordOfTable({ provenance, columns }: StoredTable): BuildRecord | undefined {
  const record = recordIn(provenance);
  if (!record?.batch) return record;
  const names = new Set(flattenColumns(columns, "").map(columnKey));
  return record.batch.columns.every((name) => names.has(name)) ? record : { ...record, batch: undefined };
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
async function decideOnAssertion(action: AssertionAction, context: StepContext): Promise<SkipDecision> {
  const before = recordIn(await context.warehouse.recall(action.target));
  const situation = await situationOf(action, before, context);
  const decision = { ...situation, before };
  if (isForced(action, context.plan)) return { ...decision, reason: { code: "forced" } };
  return { ...decision, reason: before ? changeSince(before, situation, action) : { code: "unproven" } };
}

function isAsPublished({ version, publishedVersion }: StoredTable): boolean {
  return version !== undefined && version === publishedVersion;
}

/** Like a view, a function holds no rows, so it depends only on the columns of what it reads. */
async function decideOnRoutine(action: RoutineAction, { plan, state, warehouse }: StepContext): Promise<SkipDecision> {
  const routine = await warehouse.describeRoutine(action.target, action.routine);
  // A procedure's body finds its tables only when it is called, and may well make them itself.
  const named = action.routine === "procedure" ? [] : inputsOf(laterPlan(action).effects().reading);
  const whole = await state.versionsOf(
    named.filter(({ name }) => !isSameTable(name, action.target)),
    "columns",
  );
  const after = {
    version: RECORD_VERSION,
    sqlxc: SQLXC_VERSION,
    ...fingerprintsOf(action),
    inputs: whole.versions,
  } as const;
  const before = recordIn(routine?.provenance);

  function reasonToRun(): Reason | undefined {
    if (!routine) return { code: "missing" };
    if (!onlyDefines(action)) return { code: "operation" };
    if (isForced(action, plan)) return { code: "forced" };
    if (!before) return { code: "unrecorded" };
    if (before.definition !== routine.version) return { code: "altered" };
    const change = changeSince(before, { after, reached: whole.reached }, action);
    // To lose its description, a routine is defined anew.
    return change?.code === "notes" && !action.description ? { code: "config" } : change;
  }
  return { reason: reasonToRun(), before, after, whole, reached: whole.reached, routine };
}

/** Whether the operation does nothing but define its routine. Any other statement has to run every time. */
export function onlyDefines({ queries, target }: RoutineAction): boolean {
  const { tree, diagnostics } = parseScript(scriptOf(queries));
  const isAboutRoutine = (node: Statement): boolean =>
    (node.kind === "createFunction" || node.kind === "createProcedure" || node.kind === "drop") &&
    isSameTable(tableNameOf(partsOf(node.name)), target);
  return diagnostics.length === 0 && tree.every(isAboutRoutine);
}

async function situationOf(action: Action, record: BuildRecord | undefined, context: StepContext): Promise<Situation> {
  const { plan, state } = context;
  const { reading, usesItself } = laterPlan(action).effects();
  const ofDefinition = action.kind === "view" && action.materialized ? "storage" : "columns";
  const aspect = readsNoRows(action) ? ofDefinition : "rows";
  const states = await state.versionsOf(inputsOf(reading), aspect);
  const ownDoubt =
    reading.doubt ??
    (aspect === "rows" ? reading.variation : undefined) ??
    (usesItself && !growsByQuery(action) ? "it reads its own earlier rows" : undefined);
  const whole = { ...states, doubt: ownDoubt ?? states.doubt };

  const windows = await state.versionsOf(windowsOf(action), "rows");
  const files =
    action.kind === "load"
      ? await versionsOfFiles(plan.dataFiles.filesOf(action), plan.projectFolder, record)
      : undefined;
  const inputs = { ...whole.versions, ...windows.versions, ...files?.inputs };
  const described = describedIn(action);
  const contents =
    appendsBlindly(action) && !whole.doubt
      ? (isDeepStrictEqual(record?.inputs, inputs) && record?.contents) ||
        (await contentsOf(action, whole.reached, context))
      : undefined;
  const hashes = { ...fingerprintsOf(action), inputs, contents, fileHashes: files?.fileHashes };
  return {
    whole,
    reached: [...whole.reached, ...windows.reached],
    doubt: whole.doubt ?? windows.doubt,
    after: { version: RECORD_VERSION, sqlxc: SQLXC_VERSION, ...hashes, ...(described.length > 0 && { described }) },
  };
}

function describedIn({ description, columns }: Action): string[] {
  const ofColumns = columns.flatMap((note) => [
    ...(note.description ? [note.path.join(".")] : []),
    ...(note.policyTags?.length ? [`${note.path.join(".")} tags`] : []),
  ]);
  return description ? ["", ...ofColumns] : ofColumns;
}

function windowsOf(action: Action): Input[] {
  return isPartitionedJob(action)
    ? action.partitioning.inputs.map(({ table }) => ({ name: table, kind: "table" }))
    : [];
}

/** Defining a view reads none, but its operations, its rules or its contract might. */
export function readsNoRows(action: Action): boolean {
  if (action.kind !== "view" || action.rules?.length || limitsRows(action)) return false;
  return action.body.preOperations.length + action.body.postOperations.length === 0;
}

function changeSince(
  before: BuildRecord,
  { after, doubt, reached }: Omit<Situation, "whole">,
  action: Action,
): Reason | undefined {
  if (before.isInvalidated) return { code: "invalidated" };
  if (before.sql !== after.sql) return { code: "sql" };
  if (before.config !== after.config) return { code: "config" };
  if (doubt) return { code: "unknown", clause: doubt };
  const names = [...Object.keys(after.inputs), ...Object.keys(before.inputs)];
  const changed = names.find((name) => before.inputs[name] !== after.inputs[name]);
  if (changed !== undefined && !givesTheSameRows(before, after))
    return { code: "input", name: shownInput(changed, reached) };
  // Another version could mend no row that an incremental table already has, and might only append them again.
  if (before.sqlxc !== after.sqlxc && !growsByQuery(action)) return { code: "sqlxc" };
  if (before.awaitsIncrement) return { code: "increment" };
  if (before.partitions?.isComplete === false) return { code: "partitions" };
  if (before.notes === after.notes) return undefined;
  // Publishing only adds descriptions, so to lose one a table is made anew. An incremental one keeps it.
  const losesOne = !growsByQuery(action) && before.described?.some((one) => !after.described?.includes(one));
  return { code: losesOne ? "config" : "notes" };
}
