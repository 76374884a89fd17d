import type { Action } from "../model/action.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { holdingTables } from "./holding.js";
import { actionsOf, type Plan, type Step } from "./plan.js";
import { blocked, explainDisabled, isFailure, type ActionResult, type RunListener, type RunResult } from "./result.js";
import { schedule } from "./schedule.js";
import { runStep } from "./step.js";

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
export async function runPlan(plan: Plan, warehouse: Warehouse, options: RunOptions): Promise<RunResult> {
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
    await schedule(tasks, options.concurrency ?? warehouse.traits.concurrency, visit);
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
