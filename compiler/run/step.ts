import { isRoutine, type Action } from "../evaluate/action.js";
import { ensureSource } from "../shapes/source.js";
import { checkPublished } from "./assertion.js";
import type { Inquiry } from "./inquiry.js";
import type { BuildStep, SourceStep, Step } from "./plan.js";
import { attempt, blocked, isFailure, type ActionResult } from "./result.js";
import { updateRoutine } from "./routine.js";
import { Snapshot } from "./skipping/snapshot.js";
import { bringUpToDate } from "./table.js";
import { runOperation } from "./write.js";

/** Gives the result of the step's action, then those of its error table and its audits. */
export async function runStep(step: Step, surroundings: Omit<Inquiry, "snapshot">): Promise<ActionResult[]> {
  const inquiry = { ...surroundings, snapshot: new Snapshot(surroundings.warehouse) };
  switch (step.kind) {
    case "assert":
      return [await checkPublished(step.action, inquiry)];
    case "source":
      return runSource(step, inquiry);
    case "build":
      return runBuild(step, inquiry);
  }
}

async function runSource(step: SourceStep, inquiry: Inquiry): Promise<ActionResult[]> {
  const { action } = step;
  const result = await attempt(action, async () => {
    const outcome = await ensureSource(action, inquiry.warehouse);
    return { ...outcome, rowCount: (await inquiry.snapshot.describe(action.target))?.rowCount };
  });
  return withAuditsAfter(result, step, inquiry);
}

/** A source or a routine has no new rows to hold back, so its audits read it as it is, and guard what depends on it. */
async function withAuditsAfter(
  result: ActionResult,
  { action, audits }: SourceStep | BuildStep,
  inquiry: Inquiry,
): Promise<ActionResult[]> {
  const results = [result];
  for (const audit of audits)
    results.push(isFailure(result) ? blocked(audit, action) : await checkPublished(audit, inquiry));
  return results;
}

async function runBuild(step: BuildStep, inquiry: Inquiry): Promise<ActionResult[]> {
  const { action } = step;
  if (isRoutine(action)) {
    const result = await attempt(action, () => updateRoutine(action, inquiry));
    // The step's snapshot may have seen the routine as it was.
    return withAuditsAfter(result, step, { ...inquiry, snapshot: new Snapshot(inquiry.warehouse) });
  }
  if (action.kind === "operations" && !needsDraft(step)) {
    const session = inquiry.warehouse.sessionFor(action);
    return [await attempt(action, async () => ({ status: "built", ...(await runOperation(action, session)) }))];
  }
  if (inquiry.plan.sources.keepsRealRows(action)) return keepRealRows(step, inquiry);
  const audits: ActionResult[] = [];
  const result = await attempt(action, async () => {
    const stored = await inquiry.snapshot.describe(action.target);
    return bringUpToDate({ ...inquiry, step, stored, audits });
  });
  const errors = step.errors ? [await errorsResult(step.errors, result, inquiry.snapshot)] : [];
  return [result, ...errors, ...audits, ...step.audits.slice(audits.length).map((audit) => blocked(audit, action))];
}

async function keepRealRows(step: BuildStep, inquiry: Inquiry): Promise<ActionResult[]> {
  const { action, errors } = step;
  const result = await attempt(action, async () => ({
    status: "unchanged",
    rowCount: (await inquiry.snapshot.describe(action.target))?.rowCount,
  }));
  const results = await withAuditsAfter(result, step, inquiry);
  return errors ? results.toSpliced(1, 0, await errorsResult(errors, result, inquiry.snapshot)) : results;
}

/** An error table fares as its table does. */
async function errorsResult(errors: Action, ofTable: ActionResult, snapshot: Snapshot): Promise<ActionResult> {
  if (isFailure(ofTable)) return blocked(errors, ofTable.action);
  return attempt(errors, async () => ({
    status: ofTable.status,
    rowCount: (await snapshot.describe(errors.target))?.rowCount,
  }));
}

/** An operation has a draft only if its output is to be audited or described. */
function needsDraft({ action, audits }: BuildStep): boolean {
  const isDescribed = Boolean(action.description) || action.columns.length > 0;
  return audits.length > 0 || (action.kind === "operations" && action.hasOutput && isDescribed);
}
