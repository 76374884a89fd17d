// A run carries out a `RunPlan` (plan.ts), which lists the steps. Each step that builds a table goes through the same
// stages, and table.ts calls them in order:
//
// 1. Decide whether the table can be skipped, and if not, why (skipping/). The dry run asks the same question.
// 2. Write the action's `BuildPlan` into a draft, which no reader sees (table.ts).
// 3. Audit the draft: its contract, and then its assertions (audits.ts).
// 4. Publish the draft, together with the record that lets the next run skip it (publish.ts).
//
// A step that fails leaves its table as it was, and blocks all that is downstream. A problem of the user's is a step's
// result, and never an exception. A fixture may stand in for a step that cannot run here (substitute.ts).
import { randomUUID } from "node:crypto";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import type { TableName } from "../base/table-name.js";
import { isIncrement, operationsOf } from "../lower/build-plan.js";
import { laterPlan } from "../lower/index.js";
import { buildsTable, isHosted, isRoutine, type Action } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { checkPublished } from "./audits.js";
import type { StepContext } from "./context.js";
import { refuseRevertedRename } from "./leftovers.js";
import { actionsOf, type RunPlan, type Step } from "./plan.js";
import {
  attempt,
  blocked,
  explainDisabled,
  explainOwnTable,
  isFailure,
  type ActionResult,
  type RunListener,
  type RunResult,
} from "./result.js";
import { applyRenaming, findRenaming, formerTablesOf, renamingNote, strandedWarnings } from "./renames.js";
import { runRoutine } from "./routine.js";
import { schedule } from "./schedule.js";
import { WarehouseState } from "./skipping/inputs.js";
import { appendsBlindly } from "./skipping/keyless.js";
import { runSource } from "./source.js";
import { runOrSubstitute } from "./substitute.js";
import { runTable } from "./table.js";

export interface RunOptions {
  /** How many actions may run at once. */
  readonly concurrency?: number;
  /** How many more times to try an action that ends in an error, if running it twice can do no harm. */
  readonly actionRetryLimit?: number;
  readonly listener?: RunListener;
  /** Hears each script that writes a table, and each assertion's query, before it is sent. */
  readonly onSql?: StepContext["onSql"];
  /** Stops the run. What is published by then stays. */
  readonly signal?: AbortSignal;
}

/** Runs the plan's steps in order. A failure blocks what is downstream of it, and other branches go on. */
export async function runPlan(plan: RunPlan, warehouse: Warehouse, options: RunOptions): Promise<RunResult> {
  const { graph } = plan;
  const { listener, signal, onSql } = options;
  const startedAt = Date.now();
  const runId = randomUUID();
  const steps = new Map<Action, Step>(plan.steps.map((step) => [step.action, step]));
  const results = new Map<Action, readonly ActionResult[]>();
  const failureAbove = new Map<Action, Action>();

  async function runWithRetries(step: Step): Promise<ActionResult[]> {
    for (let retriesLeft = options.actionRetryLimit ?? 0; ; retriesLeft--) {
      const outcome = await runHoldingTables(step, { plan, warehouse, runId, signal, onSql }, listener);
      if (retriesLeft === 0 || signal?.aborted || !mayBeRetried(step, outcome)) {
        return outcome.map((result) => explainOwnTable(explainDisabled(result, graph)));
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

  const built = graph.actions.filter(({ kind }) => kind !== "declaration");
  warehouse.expectDatasets(built.map(({ target: { project, dataset } }) => ({ project, dataset })));
  const interrupt = (): void => warehouse.interrupt();
  signal?.addEventListener("abort", interrupt);
  try {
    await schedule(graph, options.concurrency ?? warehouse.capabilities.concurrency, visit);
  } finally {
    signal?.removeEventListener("abort", interrupt);
  }
  const actions = plan.steps.flatMap(({ action }) => results.get(action) ?? []);
  const { notices, ...bill } = await warehouse.settle();
  return {
    id: runId,
    plan,
    actions,
    startedAt,
    ...bill,
    notices: [...plan.notices, ...notices],
    milliseconds: Date.now() - startedAt,
  };
}

/** Rows that fail an assertion are an answer, not an error. Only work that can do no harm twice is tried again. */
function mayBeRetried({ action }: Step, outcome: readonly ActionResult[]): boolean {
  const failures = outcome.filter(isFailure);
  if (failures.length === 0 || failures.some(({ failingRows }) => failingRows)) return false;
  if (isHosted(action)) return false;
  const plan = laterPlan(action);
  return action.kind === "assertion" || (!isIncrement(plan) && operationsOf(plan).length === 0);
}

type Surroundings = Omit<StepContext, "state" | "warn">;

/** Runs the step while no other run has its tables. If they can't be had, its action fails. */
async function runHoldingTables(step: Step, around: Surroundings, listener?: RunListener): Promise<ActionResult[]> {
  const { plan, warehouse } = around;
  const work = (): Promise<ActionResult[]> => runWithWarnings(step, around, listener);
  if (!warehouse.capabilities.isShared) return work();
  try {
    return await warehouse.hold(tablesToHold(step, plan.graph), work, (message) => listener?.waiting?.(message));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return failedBeforeStarting(step, error);
  }
}

async function failedBeforeStarting(step: Step, error: UserError): Promise<ActionResult[]> {
  const others = actionsOf(step).filter((action) => action !== step.action);
  return [await attempt(step.action, () => Promise.reject(error)), ...others.map((one) => blocked(one, step.action))];
}

/** An assertion changes no table. An operation is held under its own name, so that it never runs twice at once. */
function tablesToHold(step: Step, graph: Graph): TableName[] {
  const written = actionsOf(step).filter(({ kind }) => kind !== "assertion");
  const { action } = step;
  // If an input changed between the look at it and the query, the next run would add the same rows again.
  const needsStillInputs = appendsBlindly(action);
  const held = [...written, ...(needsStillInputs ? builtInputsOf(action, graph) : [])];
  return [...held.map(({ target }) => target), ...written.flatMap(formerTablesOf)];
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

/** The listener hears each warning at once, and an action that succeeds has them in its result too. */
async function runWithWarnings(step: Step, around: Surroundings, listener?: RunListener): Promise<ActionResult[]> {
  const warned = new Map<Action, readonly Diagnostic[]>();
  const warningsOf = (action: Action): readonly Diagnostic[] => warned.get(action) ?? [];
  const warn: StepContext["warn"] = (action, warnings) => {
    warned.set(action, [...warningsOf(action), ...warnings]);
    if (warnings.length > 0) listener?.warned?.(action, warnings);
  };
  const context = { ...around, warn, state: new WarehouseState(around.warehouse) };
  const results = await runOrSubstitute(step, context, () => renameAndRun(step, context));
  return results.map((result) =>
    isFailure(result) ? result : { ...result, diagnostics: [...warningsOf(result.action), ...result.diagnostics] },
  );
}

/** First gives the step's stored tables and columns the names that the project now has for them. */
async function renameAndRun(step: Step, context: StepContext): Promise<ActionResult[]> {
  const { plan, warehouse, warn } = context;
  const renamed = new Set<Action>();
  try {
    await refuseRevertedRename(step.action, plan.forgotten, warehouse);
    warn?.(step.action, await strandedWarnings(step.action, warehouse));
    for (const action of actionsOf(step)) {
      const renaming = await findRenaming(action, plan.graph, warehouse);
      if (!renaming) continue;
      await applyRenaming(renaming, warehouse);
      warn?.(action, [renamingNote(renaming)]);
      renamed.add(action);
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return failedBeforeStarting(step, error);
  }
  return (await runStep(step, context)).map((result) =>
    renamed.has(result.action) && !isFailure(result)
      ? { ...result, status: "built", reason: { code: "renamed" } }
      : result,
  );
}

/** Gives the result of the step's action, then those of its error table and its audits. */
async function runStep(step: Step, context: StepContext): Promise<ActionResult[]> {
  const { action, audits } = step;
  if (action.kind === "assertion") return [await checkPublished(action, context)];
  if (action.kind === "source") return runSource(action, audits, context);
  return isRoutine(action) ? runRoutine(action, audits, context) : runTable(step, context);
}
