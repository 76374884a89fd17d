import { UserError } from "../base/diagnostic.js";
import { quoteTable, shortName } from "../base/table-name.js";
import { fromConfig } from "../lower/script.js";
import type { AssertionAction, RoutineAction } from "../model/action.js";
import { checkDraft, checkPublished, rememberPass } from "./audits.js";
import type { StepContext } from "./context.js";
import { attempt, blocked, isFailure, type ActionResult, type Outcome } from "./result.js";
import { judgeRoutine } from "./skipping/index.js";
import { WarehouseState } from "./skipping/inputs.js";
import { runOperation } from "./table.js";

// No engine has a draft of a routine. So a new definition is audited in place, before any of its callers is built, and
// the old one is put back if it fails.

/** Gives the result of a function or a procedure, then those of its audits. */
export async function runRoutine(
  action: RoutineAction,
  audits: readonly AssertionAction[],
  context: StepContext,
): Promise<ActionResult[]> {
  const audited: ActionResult[] = [];
  const result = await attempt(action, () => update(action, { audits, audited }, context));
  for (const audit of audits.slice(audited.length)) {
    audited.push(isFailure(result) ? blocked(audit, action) : await checkPublished(audit, context));
  }
  return [result, ...audited];
}

interface Auditing {
  readonly audits: readonly AssertionAction[];
  /** Receives the result of each audit that sees a new definition. */
  readonly audited: ActionResult[];
}

async function update(action: RoutineAction, { audits, audited }: Auditing, context: StepContext): Promise<Outcome> {
  const { warehouse } = context;
  const { target, routine: kind, description } = action;
  const { reason, stored: before, after } = await judgeRoutine(action, context);
  if (!reason) return { status: "unchanged" };
  const session = warehouse.sessionFor(action);
  const written = reason.code === "notes" ? {} : await runOperation(action, session);
  const stored = await warehouse.describeRoutine(target, kind);
  if (!stored) {
    throw new UserError({
      code: "no-output",
      message: `The action's statements did not create the ${kind} ${shortName(target)}.`,
      hint: "Create it on every path through the script, or take hasOutput out of the config.",
    });
  }

  // The step's own snapshot may have seen the routine as it was.
  const now = { ...context, state: new WarehouseState(warehouse) };
  for (const audit of audits) audited.push(await checkDraft(audit, warehouse.sessionFor(audit), now));
  const failed = audited.filter(isFailure).map((one) => one.action.target.name);
  if (failed.length > 0) {
    if (before) await before.restore();
    else await session.execute(fromConfig(action, `DROP ${kind.toUpperCase()} ${quoteTable(target)}`));
    const consequence = before ? `The old ${kind} stays.` : "It was dropped again.";
    const message = `${shortName(target)} was not published, as it failed ${failed.join(" and ")}. ${consequence}`;
    return { status: "failed", diagnostics: [{ code: "audit-failed", severity: "error", message }] };
  }

  const build = { ...after, definition: stored.stamp };
  await warehouse.publishRoutine(target, kind, { provenance: { build }, description });
  for (const [index, audit] of audits.entries())
    if (audited[index]?.status === "passed") await rememberPass(audit, now);
  return { ...written, status: "built", reason };
}
