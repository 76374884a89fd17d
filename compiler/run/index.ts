import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { fullName, type TableName } from "../base/table-name.js";
import { buildsTable, isRoutine, type Action } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { checkPublished } from "./audits.js";
import type { StepContext } from "./context.js";
import { keptRowsNotes } from "./history.js";
import { announceLosses, forgetHistory } from "./losses.js";
import { actionsOf, type BuildStep, type RunPlan, type SourceStep, type Step } from "./plan.js";
import {
  attempt,
  blocked,
  explainDisabled,
  isFailure,
  type ActionResult,
  type RunListener,
  type RunResult,
} from "./result.js";
import { runRoutine } from "./routine.js";
import { schedule } from "./schedule.js";
import { appendsBlindly } from "./skipping/increments.js";
import { WarehouseState } from "./skipping/inputs.js";
import { recipeOf } from "./skipping/recipe.js";
import { ensureSource } from "./source.js";
import { bringUpToDate, runOperation } from "./table.js";

export interface RunOptions {
  /** How many actions may run at once. */
  readonly concurrency?: number;
  /** How many more times to try an action that ends in an error, if running it twice can do no harm. */
  readonly actionRetryLimit?: number;
  readonly listener?: RunListener;
  /** Stops the run. What is published by then stays. */
  readonly signal?: AbortSignal;
}

/** Runs the plan's steps in order. A failure blocks what is downstream of it, and other branches go on. */
export async function runPlan(plan: RunPlan, warehouse: Warehouse, options: RunOptions): Promise<RunResult> {
  const { graph } = plan;
  const { listener, signal } = options;
  const startedAt = Date.now();
  const steps = new Map<Action, Step>(plan.steps.map((step) => [step.action, step]));
  const results = new Map<Action, readonly ActionResult[]>();
  const failureAbove = new Map<Action, Action>();

  async function runWithRetries(step: Step): Promise<ActionResult[]> {
    for (let retriesLeft = options.actionRetryLimit ?? 0; ; retriesLeft--) {
      const onWait = (message: string): void => listener?.waiting?.(message);
      const work = (): Promise<ActionResult[]> => runStep(step, { plan, warehouse, signal }, listener);
      const outcome = await holdingTables(step, { plan, warehouse, onWait }, work);
      if (retriesLeft === 0 || signal?.aborted || !mayBeRetried(step, outcome)) {
        return outcome.map((result) => explainDisabled(result, graph));
      }
    }
  }

  // Actions that don't run are visited too, since order and failure pass through them.
  async function visit(action: Action): Promise<void> {
    const failure = graph
      .dependenciesOf(action)
      .map((parent) => failureAbove.get(parent))
      .find(Boolean);
    if (failure) failureAbove.set(action, failure);
    const step = steps.get(action);
    if (!step) return;
    const mayRun = !failure && !signal?.aborted;
    if (mayRun) listener?.started?.(action);
    const outcome = mayRun ? await runWithRetries(step) : actionsOf(step).map((one) => blocked(one, failure));
    if (mayRun && outcome.some(isFailure)) failureAbove.set(action, action);
    results.set(action, outcome);
    listener?.finished?.(outcome);
  }

  const interrupt = (): void => warehouse.interrupt();
  signal?.addEventListener("abort", interrupt);
  try {
    const tasks = graph.actions.map((action) => ({ item: action, after: graph.dependenciesOf(action) }));
    await schedule(tasks, options.concurrency ?? warehouse.capabilities.concurrency, visit);
  } finally {
    signal?.removeEventListener("abort", interrupt);
  }
  const actions = plan.steps.flatMap(({ action }) => results.get(action) ?? []);
  const { bytesBilled, notices } = await warehouse.settle();
  return { plan, actions, bytesBilled, notices: [...plan.notices, ...notices], milliseconds: Date.now() - startedAt };
}

/** Rows that fail an assertion are an answer, not an error. */
function mayBeRetried({ action }: Step, outcome: readonly ActionResult[]): boolean {
  const failures = outcome.filter(isFailure);
  if (failures.length === 0 || failures.some(({ failingRows }) => failingRows)) return false;
  if (action.kind === "assertion" || action.kind === "load") return true;
  if (action.kind !== "table" && action.kind !== "view") return false;
  return action.body.preOperations.length + action.body.postOperations.length === 0;
}

/** Gives the result of the step's action, then those of its error table and its audits. */
export async function runStep(
  step: Step,
  surroundings: Omit<StepContext, "state" | "warn">,
  listener?: RunListener,
): Promise<ActionResult[]> {
  const warned = new Map<string, readonly Diagnostic[]>();
  const warningsOf = ({ target }: Action): readonly Diagnostic[] => warned.get(fullName(target)) ?? [];
  const warn: StepContext["warn"] = (action, warnings) => {
    warned.set(fullName(action.target), [...warningsOf(action), ...warnings]);
    if (warnings.length > 0) listener?.warned?.(action, warnings);
  };
  const results = await resultsOf(step, { ...surroundings, warn, state: new WarehouseState(surroundings.warehouse) });
  return results.map((result) =>
    isFailure(result) ? result : { ...result, diagnostics: [...warningsOf(result.action), ...result.diagnostics] },
  );
}

async function resultsOf(step: Step, context: StepContext): Promise<ActionResult[]> {
  switch (step.kind) {
    case "assert":
      return [await checkPublished(step.action, context)];
    case "source":
      return runSource(step, context);
    case "build":
      return runBuild(step, context);
  }
}

async function runSource(step: SourceStep, context: StepContext): Promise<ActionResult[]> {
  const { action } = step;
  const result = await attempt(action, async () => {
    const outcome = await ensureSource(action, context.warehouse);
    return { ...outcome, rowCount: (await context.state.describe(action.target))?.rowCount };
  });
  return withAuditsAfter(result, step, context);
}

/** With no new rows to hold back, the audits read the table itself, and guard what depends on it. */
async function withAuditsAfter(
  result: ActionResult,
  { action, audits }: SourceStep | BuildStep,
  context: StepContext,
): Promise<ActionResult[]> {
  const results = [result];
  for (const audit of audits)
    results.push(isFailure(result) ? blocked(audit, action) : await checkPublished(audit, context));
  return results;
}

async function runBuild(step: BuildStep, context: StepContext): Promise<ActionResult[]> {
  const { action } = step;
  if (isRoutine(action)) return runRoutine(action, step.audits, context);
  if (action.kind === "operations" && !needsDraft(step)) {
    const result = await attempt(action, async () => {
      await announceLosses(action, context);
      const written = await runOperation(action, context.warehouse.sessionFor(action));
      await forgetHistory(action, context);
      return { status: "built", ...written };
    });
    return [result];
  }
  if (context.plan.dataFiles.keepsRealRows(action)) return keepRealRows(step, context);
  const audits: ActionResult[] = [];
  const result = await attempt(action, async () => {
    const stored = await context.state.describe(action.target);
    await announceLosses(action, context);
    const outcome = await bringUpToDate({ ...context, step, stored, audits });
    const notes = outcome.status === "built" ? keptRowsNotes(action, stored, context.plan) : [];
    return { ...outcome, diagnostics: [...(outcome.diagnostics ?? []), ...notes] };
  });
  const errors = step.errors ? [await errorsResult(step.errors, result, context.state)] : [];
  return [result, ...errors, ...audits, ...step.audits.slice(audits.length).map((audit) => blocked(audit, action))];
}

async function keepRealRows(step: BuildStep, context: StepContext): Promise<ActionResult[]> {
  const { action, errors } = step;
  const result = await attempt(action, async () => ({
    status: "unchanged",
    rowCount: (await context.state.describe(action.target))?.rowCount,
  }));
  const results = await withAuditsAfter(result, step, context);
  return errors ? results.toSpliced(1, 0, await errorsResult(errors, result, context.state)) : results;
}

/** An error table fares as its table does. */
async function errorsResult(errors: Action, ofTable: ActionResult, state: WarehouseState): Promise<ActionResult> {
  if (isFailure(ofTable)) return blocked(errors, ofTable.action);
  return attempt(errors, async () => ({
    status: ofTable.status,
    rowCount: (await state.describe(errors.target))?.rowCount,
  }));
}

/** An operation has a draft only if its output is to be audited or described. */
function needsDraft({ action, audits }: BuildStep): boolean {
  const isDescribed = Boolean(action.description) || action.columns.length > 0;
  return audits.length > 0 || (action.kind === "operations" && action.hasOutput && isDescribed);
}

interface Surroundings extends Pick<StepContext, "plan" | "warehouse"> {
  readonly onWait: (message: string) => void;
}

/** Does a step's work while no other run has its tables. If they can't be had, its action fails. */
export async function holdingTables(
  step: Step,
  { plan, warehouse, onWait }: Surroundings,
  work: () => Promise<ActionResult[]>,
): Promise<ActionResult[]> {
  if (!warehouse.capabilities.isShared) return work();
  try {
    return await warehouse.hold(tablesToHold(step, plan.graph), work, onWait);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const others = actionsOf(step).filter((action) => action !== step.action);
    return [await attempt(step.action, () => Promise.reject(error)), ...others.map((one) => blocked(one, step.action))];
  }
}

/** An assertion changes no table. An operation is held under its own name, so that it never runs twice at once. */
function tablesToHold(step: Step, graph: Graph): TableName[] {
  const written = actionsOf(step).filter(({ kind }) => kind !== "assertion");
  const { action } = step;
  // If an input changed between the look at it and the query, the next run would add the same rows again.
  const needsStillInputs = action.kind === "incremental" && appendsBlindly(action, recipeOf(action));
  return [...written, ...(needsStillInputs ? builtInputsOf(action, graph) : [])].map(({ target }) => target);
}

/** What the action reads of the project's own making, also through views. */
function builtInputsOf(action: Action, graph: Graph): Action[] {
  const inputs = new Set(graph.dependenciesOf(action));
  // The loop also visits what it adds.
  for (const input of inputs) {
    if (input.kind === "view") for (const next of graph.dependenciesOf(input)) inputs.add(next);
  }
  return [...inputs].filter((input) => buildsTable(input) && input.kind !== "source");
}
