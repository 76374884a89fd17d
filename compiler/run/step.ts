import type { Diagnostic } from "../base/diagnostic.js";
import { fullName } from "../base/table-name.js";
import { isRoutine, type Action } from "../model/action.js";
import { checkPublished } from "./assertion.js";
import { ensureSource } from "./declared-source.js";
import { keptRowsNotes } from "./history.js";
import type { Inquiry } from "./inquiry.js";
import { announceLosses, forgetHistory } from "./losses.js";
import type { BuildStep, SourceStep, Step } from "./plan.js";
import { attempt, blocked, isFailure, type ActionResult, type RunListener } from "./result.js";
import { runRoutine } from "./routine.js";
import { Snapshot } from "./skipping/snapshot.js";
import { bringUpToDate } from "./table.js";
import { runOperation } from "./write.js";

/** Gives the result of the step's action, then those of its error table and its audits. */
export async function runStep(
  step: Step,
  surroundings: Omit<Inquiry, "snapshot" | "warn">,
  listener?: RunListener,
): Promise<ActionResult[]> {
  const warned = new Map<string, readonly Diagnostic[]>();
  const warningsOf = ({ target }: Action): readonly Diagnostic[] => warned.get(fullName(target)) ?? [];
  const warn: Inquiry["warn"] = (action, warnings) => {
    warned.set(fullName(action.target), [...warningsOf(action), ...warnings]);
    if (warnings.length > 0) listener?.warned?.(action, warnings);
  };
  const results = await resultsOf(step, { ...surroundings, warn, snapshot: new Snapshot(surroundings.warehouse) });
  return results.map((result) =>
    isFailure(result) ? result : { ...result, diagnostics: [...warningsOf(result.action), ...result.diagnostics] },
  );
}

async function resultsOf(step: Step, inquiry: Inquiry): Promise<ActionResult[]> {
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

/** With no new rows to hold back, the audits read the table itself, and guard what depends on it. */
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
  if (isRoutine(action)) return runRoutine(action, step.audits, inquiry);
  if (action.kind === "operations" && !needsDraft(step)) {
    const result = await attempt(action, async () => {
      await announceLosses(action, inquiry);
      const written = await runOperation(action, inquiry.warehouse.sessionFor(action));
      await forgetHistory(action, inquiry);
      return { status: "built", ...written };
    });
    return [result];
  }
  if (inquiry.plan.sources.keepsRealRows(action)) return keepRealRows(step, inquiry);
  const audits: ActionResult[] = [];
  const result = await attempt(action, async () => {
    const stored = await inquiry.snapshot.describe(action.target);
    await announceLosses(action, inquiry);
    const outcome = await bringUpToDate({ ...inquiry, step, stored, audits });
    const notes = outcome.status === "built" ? keptRowsNotes(action, stored, inquiry.plan) : [];
    return { ...outcome, diagnostics: [...(outcome.diagnostics ?? []), ...notes] };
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
