// An audit is an assertion that sees a table's new rows before they are published. An assertion is remembered as passed
// only for published rows, and is then skipped until they change. The counts of a table's rules are taken here too.
import { suggest } from "../base/suggest.js";
import { fullName, shortName } from "../base/table-name.js";
import { NUMERIC_SCALE } from "../base/values.js";
import { assertionQuery, renderRuleCounts } from "../lower/assertion.js";
import { fromConfig, wholeTableIn } from "../lower/script.js";
import { isRoutine, type Action, type AssertionAction, type Rule } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import type { RuleCount } from "../warehouse/provenance.js";
import type { Draft, Session, Warehouse } from "../warehouse/warehouse.js";
import type { Build, StepContext } from "./context.js";
import { enforceContract } from "./contract.js";
import { announceLosses } from "./kept-rows.js";
import { attempt, blocked, isFailure, type ActionResult, type Outcome } from "./result.js";
import { decide } from "./skipping/index.js";

/** Throws if the draft breaks the contract of its fields, on which the audits may rely. */
export async function passesAudits(draft: Draft, build: Build): Promise<boolean> {
  const { step, lowered, audits } = build;
  audits.length = 0;
  await enforceContract(step.action, draft);
  for (const audit of lowered.audits) audits.push({ ...(await checkDraft(audit, draft, build)), audited: step.action });
  return !audits.some(isFailure);
}

export function notPublished({ step, audits, stored }: Build): Outcome {
  return failedAudits(step.action, audits, stored ? ` The old ${stored.kind} stays.` : "");
}

export function failedAudits(action: Action, audits: readonly ActionResult[], consequence: string): Outcome {
  const { target } = action;
  const names = audits.filter(isFailure).map(({ action }) => action.target.name);
  const message = `${shortName(target)} was not published, as it failed ${names.join(" and ")}.${consequence}`;
  const hasRows = !isRoutine(action) && audits.some((audit) => isFailure(audit) && audit.failingRows);
  const flags = action.onMadeUpRows ? ["--rejected", "--synthetic"] : ["--rejected"];
  const hint = hasRows ? `See the rows with ${suggest("show", shortName(target), ...flags)}.` : undefined;
  return { status: "failed", diagnostics: [{ code: "audit-failed", severity: "error", message, hint }] };
}

/** With no new rows to hold back, the audits read what is published, and guard what depends on it. */
export async function auditInPlace(
  audits: readonly AssertionAction[],
  of: ActionResult,
  context: StepContext,
): Promise<ActionResult[]> {
  const results: ActionResult[] = [];
  for (const audit of audits)
    results.push(isFailure(of) ? blocked(audit, of.action) : await checkPublished(audit, context));
  return results;
}

/** Checks published tables, unless the assertion has passed on the very same ones. */
export function checkPublished(action: AssertionAction, context: StepContext): Promise<ActionResult> {
  return attempt(action, async () => {
    const { reason } = await decide(action, context);
    if (!reason) return { status: "unchanged" };
    const outcome = await runAssertion(action, context.warehouse.sessionFor(action), context);
    if (outcome.status === "passed") await rememberPass(action, context);
    if (outcome.status === "failed") await context.warehouse.remember(action.target, { hasFailed: true });
    return { ...outcome, reason };
  });
}

/** Checks unpublished rows. A pass says nothing of the published ones, so it is not remembered yet. */
export function checkDraft(action: AssertionAction, draft: Session, context: StepContext): Promise<ActionResult> {
  return attempt(action, async () => {
    // This puts the audit's inputs in the step's state, as they are before it reads them.
    await decide(action, context);
    const outcome = await runAssertion(action, draft, context);
    if (outcome.status === "failed") {
      const { hasFailed } = (await context.warehouse.recall(action.target)) ?? {};
      await context.warehouse.remember(action.target, { hasFailed, heldBack: true });
    }
    return outcome;
  });
}

/** Records that the assertion holds for its inputs, as the step found them. */
export async function rememberPass(action: AssertionAction, context: StepContext): Promise<void> {
  const { after } = await decide(action, context);
  await context.warehouse.remember(action.target, { build: after });
}

async function runAssertion(action: AssertionAction, session: Session, context: StepContext): Promise<Outcome> {
  const { plan, warehouse } = context;
  const provenance = await warehouse.recall(action.target);
  // Its failing rows would take the place of a table that has its name.
  if (provenance?.incremental) await announceLosses(action, context);
  if (provenance?.build || provenance?.heldBack)
    await warehouse.remember(action.target, { hasFailed: provenance.hasFailed });
  const query = assertionQuery(action, plan.graph);
  context.onSql?.(action, query);
  const failingRows = await session.assert(action.target, query, { countOnly: plan.hidesFailingRows });
  // Keeping the failing rows may have replaced the record. Only a pass on what gets published clears a failure.
  if (provenance?.hasFailed) await warehouse.remember(action.target, { hasFailed: true });
  if (failingRows.count === 0) return { status: "passed" };
  if (await isTolerated(action, failingRows.count, { session, graph: plan.graph }))
    return { status: "passed", failingRows };
  return { status: action.severity === "warn" ? "warned" : "failed", failingRows };
}

/** Whether so many failing rows are within the assertion's tolerance. `session` is the one that found them. */
async function isTolerated(
  assertion: AssertionAction,
  failing: number,
  { session, graph }: { readonly session: Session; readonly graph: Graph },
): Promise<boolean> {
  const { tolerance, parent } = assertion;
  const excess = failing - (tolerance?.rows ?? 0);
  if (excess <= 0) return true;
  if (!tolerance?.percent || !parent) return false;
  // In NUMERIC, so that 29 rows of 100 are exactly 29%.
  const share = `COUNT(*) * NUMERIC '${tolerance.percent.toFixed(NUMERIC_SCALE)}'`;
  const query = `SELECT ${excess} * 100 <= ${share} FROM ${wholeTableIn(graph, parent)}`;
  const { rows } = await session.execute(fromConfig(assertion, query));
  return rows[0]?.[0] === true;
}

/** Counts the rows that each of the action's rules touches. Given its draft, that is among the new rows. */
export async function countRules(action: Action, session: Session, graph: Graph): Promise<RuleCount[] | undefined> {
  const counts: RuleCount[] = [];
  for (const { rules, query } of renderRuleCounts(action, (table) => wholeTableIn(graph, table))) {
    const [total = 0, ...touched] = (await session.execute(query)).rows[0]?.map(Number) ?? [];
    counts.push(...rules.map((rule, index) => ({ rule: ruleKey(rule), rows: touched[index] ?? 0, outOf: total })));
  }
  return counts.length > 0 ? counts : undefined;
}

/** A rule's condition can fail, so where the engine is able to, it holds the new rows back until they are counted. */
export function waitsForRules(action: Action, warehouse: Warehouse): boolean {
  return (action.rules ?? []).some(({ when }) => when) && !warehouse.obstacleToStaging(action, []);
}

/** What a count is of. It no longer holds once any of this changes. */
export function ruleKey({ name, when, input }: Rule): string {
  return JSON.stringify([name, when?.text, input && fullName(input)]);
}

export const ruleNameIn = (key: string): string => String((JSON.parse(key) as unknown[])[0]);
