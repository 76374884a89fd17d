import { renderAssertion } from "../lower/partition-filter.js";
import type { AssertionAction } from "../model/action.js";
import type { Session } from "../warehouse/warehouse.js";
import type { Inquiry } from "./inquiry.js";
import { announceLosses } from "./losses.js";
import type { Plan } from "./plan.js";
import { attempt, type ActionResult, type Outcome } from "./result.js";
import { judgeAssertion } from "./skipping/verdict.js";
import { isTolerated } from "./tolerance.js";

/** Checks published tables, unless the assertion has passed on the very same ones. */
export function checkPublished(action: AssertionAction, inquiry: Inquiry): Promise<ActionResult> {
  return attempt(action, async () => {
    const { reason } = await judgeAssertion(action, inquiry);
    if (!reason) return { status: "unchanged" };
    const outcome = await runAssertion(action, inquiry.warehouse.sessionFor(action), inquiry);
    if (outcome.status === "passed") await rememberPass(action, inquiry);
    if (outcome.status === "failed") await inquiry.warehouse.remember(action.target, { hasFailed: true });
    return { ...outcome, reason };
  });
}

/** Checks unpublished rows. A pass says nothing of the published ones, so it is not remembered yet. */
export function checkDraft(action: AssertionAction, draft: Session, inquiry: Inquiry): Promise<ActionResult> {
  return attempt(action, async () => {
    // This puts the audit's inputs in the snapshot, as they are before it reads them.
    await judgeAssertion(action, inquiry);
    const outcome = await runAssertion(action, draft, inquiry);
    if (outcome.status === "failed") {
      const { hasFailed } = (await inquiry.warehouse.recall(action.target)) ?? {};
      await inquiry.warehouse.remember(action.target, { hasFailed, heldBack: true });
    }
    return outcome;
  });
}

/** Records that the assertion holds for its inputs, as the snapshot has them. */
export async function rememberPass(action: AssertionAction, inquiry: Inquiry): Promise<void> {
  const { after } = await judgeAssertion(action, inquiry);
  await inquiry.warehouse.remember(action.target, { build: after });
}

async function runAssertion(action: AssertionAction, session: Session, inquiry: Inquiry): Promise<Outcome> {
  const { plan, warehouse } = inquiry;
  const provenance = await warehouse.recall(action.target);
  // Its failing rows would take the place of a table that has its name.
  if (provenance?.incremental) await announceLosses(action, inquiry);
  if (provenance?.build || provenance?.heldBack)
    await warehouse.remember(action.target, { hasFailed: provenance.hasFailed });
  const outcome = await evaluateAssertion(action, session, plan);
  // Keeping the failing rows may have replaced the record. Only a pass on what gets published clears a failure.
  if (provenance?.hasFailed) await warehouse.remember(action.target, { hasFailed: true });
  return outcome;
}

async function evaluateAssertion(action: AssertionAction, session: Session, plan: Plan): Promise<Outcome> {
  const query = renderAssertion(action, plan.graph);
  const failingRows = await session.assert(action.target, query, { countOnly: plan.hidesFailingRows });
  if (failingRows.count === 0) return { status: "passed" };
  const isWithinTolerance = await isTolerated(action, failingRows.count, { session, graph: plan.graph });
  if (isWithinTolerance) return { status: "passed", failingRows };
  return { status: action.severity === "warn" ? "warned" : "failed", failingRows };
}
