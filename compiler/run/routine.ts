// No engine has a draft of a routine. So a new definition is first audited under another name, which nobody calls. Its
// audits then run once more under its own, as they may also reach it through a view or another routine, and the old
// definition is put back if they fail there.

import { rewriteAction } from "../analysis/order/action-sql.js";
import { UserError } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import { fullName, quoteTable, shortName, withDefaultProject, type TableName } from "../base/table-name.js";
import { redirectNames } from "../environment/index.js";
import { lower } from "../lower/index.js";
import { renderPlan } from "../lower/render.js";
import { fromConfig } from "../lower/script.js";
import type { AssertionAction, RoutineAction } from "../model/action.js";
import { auditInPlace, checkDraft, failedAudits, rememberPass } from "./audits.js";
import type { StepContext } from "./context.js";
import { attempt, isFailure, type ActionResult, type Outcome } from "./result.js";
import { decide } from "./skipping/index.js";
import { WarehouseState } from "./skipping/inputs.js";
import { runScripts } from "./table.js";

/** Gives the result of a function or a procedure, then those of its audits. */
export async function runRoutine(
  action: RoutineAction,
  audits: readonly AssertionAction[],
  context: StepContext,
): Promise<ActionResult[]> {
  const audited: ActionResult[] = [];
  const result = await attempt(action, () => update(action, { audits, audited }, context));
  return [result, ...audited, ...(await auditInPlace(audits.slice(audited.length), result, context))];
}

/** `audited` receives the result of each audit that sees a new definition. */
async function update(
  action: RoutineAction,
  { audits, audited }: { audits: readonly AssertionAction[]; audited: ActionResult[] },
  context: StepContext,
): Promise<Outcome> {
  const { warehouse } = context;
  const { target, routine: kind, description } = action;
  const { reason, routine: before, after } = await decide(action, context);
  if (!reason) return { status: "unchanged" };
  const session = warehouse.sessionFor(action);
  const tried = reason.code === "notes" ? [] : await auditOnStage(action, audits, context);
  if (tried.some(isFailure)) {
    audited.push(...tried);
    return failedAudits(action, audited, before ? ` The old ${kind} stays.` : "");
  }
  if (reason.code !== "notes") context.onSql?.(action, renderPlan(lower(action)));
  const diagnostics = reason.code === "notes" ? [] : await runScripts(action.queries, session);
  const stored = await warehouse.describeRoutine(target, kind);
  if (!stored) {
    throw new UserError({
      code: "no-output",
      message: `The action's statements did not create the ${kind} ${shortName(target)}.`,
      hint: "Create it on every path through the script, or take hasOutput out of the config.",
    });
  }

  // The step's own state may have seen the routine as it was.
  const now = { ...context, state: new WarehouseState(warehouse) };
  for (const audit of audits) audited.push(await checkDraft(audit, warehouse.sessionFor(audit), now));
  if (audited.some(isFailure)) {
    if (before) await before.restore();
    else await session.execute(fromConfig(action, `DROP ${kind.toUpperCase()} ${quoteTable(target)}`));
    return failedAudits(action, audited, before ? ` The old ${kind} stays.` : " It was dropped again.");
  }

  const build = { ...after, definition: stored.version };
  await warehouse.publishRoutine(target, kind, { provenance: { build }, description });
  for (const [index, audit] of audits.entries())
    if (audited[index]?.status === "passed") await rememberPass(audit, now);
  return { status: "built", reason, diagnostics };
}

/** Defines the routine under a name of its own, runs the audits on that, and drops it. */
async function auditOnStage(
  action: RoutineAction,
  audits: readonly AssertionAction[],
  context: StepContext,
): Promise<ActionResult[]> {
  if (audits.length === 0) return [];
  const { warehouse } = context;
  const { target, routine: kind } = action;
  const stage = { ...target, name: `sqlxc_stage_${target.name}` };
  const homeOf = (name: TableName): TableName | undefined =>
    fullName(withDefaultProject(name, target.project)) === fullName(target) ? stage : undefined;
  const staging = { edits: (sql: Sql) => redirectNames(sql, homeOf) };
  const session = warehouse.sessionFor(action);
  const drop = fromConfig(action, `DROP ${kind.toUpperCase()} IF EXISTS ${quoteTable(stage)}`);
  const results: ActionResult[] = [];
  try {
    // A run that was killed may have left one.
    await runScripts([drop, ...rewriteAction(action, staging).queries], session);
    const now = { ...context, state: new WarehouseState(warehouse) };
    for (const audit of audits) {
      const result = await checkDraft(rewriteAction(audit, staging), warehouse.sessionFor(audit), now);
      results.push({ ...result, action: audit });
    }
    return results;
  } finally {
    await session.execute(drop);
  }
}
