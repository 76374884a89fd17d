// A table that grows may have to run, and still get no new row. Only its new rows can show that, so these checks follow
// the skip decision. They keep a table that nothing has changed from being published again, with all that is downstream.
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { suggestFullRefresh } from "../../base/suggest.js";
import { shortName } from "../../base/table-name.js";
import { isIncrement, withWrite, type IncrementPlan, type WritePlan } from "../../lower/build-plan.js";
import { withNoNewRows } from "../../lower/incremental.js";
import { laterPlan } from "../../lower/index.js";
import { renderNewsProbe } from "../../lower/probes.js";
import { wholeTableIn } from "../../lower/script.js";
import type { Draft } from "../../warehouse/warehouse.js";
import { findColumnChange } from "../columns.js";
import type { Build } from "../context.js";
import { appendsAgain } from "../plan.js";
import { notice } from "../result.js";
import { incrementDiffers, recordIn, type BuildRecord } from "./fingerprint.js";
import { isSettling, type SkipDecision } from "./index.js";
import { appendsBlindly, batchInTable, comparesBatches, decideOnBatch, digestOf, isKeyless } from "./keyless.js";

const NOTHING_ADDED = "No rows were added, as its SQL and its inputs are the same. --append-again appends them again.";

/** The rows that a table is about to be given. */
export interface ChosenRows {
  readonly plan: WritePlan;
  /** The record to publish with them. */
  readonly record: BuildRecord;
  readonly notes: readonly Diagnostic[];
  /** There is no need to write at all. */
  readonly changesNothing?: boolean;
  /** None of the query's rows was read by an earlier run, even if it equals one that was. */
  readonly areAllNew?: boolean;
}

/** Leaves out of the plan any rows that would only repeat those of the last run. It changes nothing. */
export async function chooseRows(plan: WritePlan, decision: SkipDecision, build: Build): Promise<ChosenRows> {
  const { after, addsNothing } = decision;
  const { stored } = build;
  const later = laterPlan(plan.action);
  if (!isIncrement(later)) return { plan, record: after, notes: [] };
  // A table is not done while its own new rows, or SQL that it has not yet run, could give it more.
  const { usesItself } = later.effects();
  if (!isIncrement(plan) || !stored) {
    return {
      plan,
      record: { ...after, awaitsIncrement: usesItself || incrementDiffers(later), batch: undefined },
      notes: [],
    };
  }
  const isHalfDone = stored.provenance?.hasHalfRun && appendsBlindly(plan.action);
  if (isHalfDone && !appendsAgain(plan.action, build.plan)) throw halfRun(plan);
  if (addsNothing) {
    const record = { ...after, awaitsIncrement: recordIn(stored.provenance)?.awaitsIncrement };
    return { plan: withNoNewRows(plan), record, notes: [notice(NOTHING_ADDED)] };
  }
  const chosen = comparesBatches(plan.action) ? await decideOnBatch(plan, stored, { decision, build }) : undefined;
  const isAppendedWhole = appendsBlindly(plan.action) && (!chosen || chosen.plan === plan);
  const hasNews = chosen?.rowsToAdd !== 0 || decision.reason?.code === "input";
  const isDelivery = hasNews && !decision.hasSameInputs && !decision.givesSameRows;
  return {
    areAllNew: isAppendedWhole && (isDelivery || !chosen || appendsAgain(plan.action, build.plan)),
    plan: chosen?.plan ?? plan,
    record: { ...after, awaitsIncrement: usesItself && chosen?.rowsToAdd !== 0, batch: chosen?.batch },
    notes: chosen?.diagnostics ?? [],
    changesNothing: isSettling(decision) && chosen?.rowsToAdd === 0 && chosen.hasSameColumns,
  };
}

function halfRun({ action }: WritePlan): UserError {
  return new UserError({
    code: "half-run",
    message: `The script of ${shortName(action.target)} failed after it had changed the table, so running it again could add the same rows twice.`,
    hint: `Delete the rows that it added, and add --append-again to the command. Or use ${suggestFullRefresh(action.target)}.`,
  });
}

/** The rows of a keyless table that was just built from nothing are its first batch. */
export async function withFirstBatch(record: BuildRecord, draft: Draft, { lowered }: Build): Promise<BuildRecord> {
  const later = laterPlan(lowered.action);
  const isFirst = isIncrement(later) && !isIncrement(lowered) && comparesBatches(later.action);
  return isFirst ? { ...record, batch: await batchInTable(draft, later) } : record;
}

/** Asks beforehand whether the query would change a keyed table, on an engine that can't compare rows for free later. */
export async function findsNothingNew(decision: SkipDecision, build: Build): Promise<boolean> {
  const { step, stored, warehouse } = build;
  const plan = laterPlan(step.action);
  if (!isSettling(decision) || !isIncrement(plan) || !stored) return false;
  if (plan.effects().changesItself || !warehouse.capabilities.isBilled || isKeyless(step.action)) return false;
  const change = await findColumnChange(plan, stored.columns, build);
  if (!change || change.added.length + change.dropped.length > 0) return false;
  const probe = renderNewsProbe(withWrite<IncrementPlan>(plan, { change }));
  return (await warehouse.sessionFor(step.action).execute(probe)).rows.length === 0;
}

/** True where the engine can show for free that the draft has the published rows, even if it deleted and added them. */
export async function changedNoRow(draft: Draft, decision: SkipDecision, build: Build): Promise<boolean> {
  const { step, plan, warehouse } = build;
  if (!isSettling(decision) || warehouse.capabilities.isBilled) return false;
  if (draft.isUntouched()) return true;
  const table = wholeTableIn(plan.graph, step.action.target);
  return (await digestOf(table, step.action, draft)) === (await digestOf(table, step.action, warehouse));
}
