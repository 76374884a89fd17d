// The path of one table: decide, then write, audit and publish. Nothing is written until the decision is made. A
// partitioned job takes the last three stages once for each batch of partitions (partitions/). A table that sets rows
// aside, and a load that appends, first read their new rows into a table of their own (quarantine/).
import type { Diagnostic } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import { isIncrement, type WritePlan } from "../lower/build-plan.js";
import { lower } from "../lower/index.js";
import { checkLimits } from "../lower/limits.js";
import { isPartitionedJob } from "../lower/partitions.js";
import { renderPlan } from "../lower/render.js";
import { isBlank } from "../lower/script.js";
import type { Action, OperationAction } from "../model/action.js";
import { sumOfChanges, type Draft, type RowChanges, type Session } from "../warehouse/warehouse.js";
import { auditInPlace, notPublished, passesAudits } from "./audits.js";
import { fitToStoredColumns } from "./columns.js";
import type { Build, StepContext } from "./context.js";
import { addsRows, announceLosses, forgetHistory, keepsEarlierRows, keptRowsNotes } from "./kept-rows.js";
import { buildPartitions } from "./partitions/index.js";
import { isLeftAlone, type Step } from "./plan.js";
import { keepRows, publishRows, recordIntent, withDraft } from "./publish.js";
import { withQuarantine, type Quarantine } from "./quarantine/index.js";
import { checkCoverage, recordAfterRestating, restates, restatingOptions } from "./restate.js";
import { attempt, blocked, isFailure, noticesOf, type ActionResult, type Outcome } from "./result.js";
import { changedNoRow, chooseRows, findsNothingNew, withFirstBatch, type ChosenRows } from "./skipping/increments.js";
import { decide, needsRows, type SkipDecision } from "./skipping/index.js";

/** Gives the result of the step's action, then those of its error table and its audits. */
export async function runTable(step: Step, context: StepContext): Promise<ActionResult[]> {
  const { action, errors } = step;
  const { plan, state } = context;
  const audits: ActionResult[] = [];
  const changes: RowChanges[] = [];
  const result = await attempt(action, async () => {
    if (action.kind === "operations" && !needsDraft(action, step)) return runOperation(action, context);
    const stored = await state.describe(action.target);
    if (isLeftAlone(action, plan)) return { status: "unchanged", rowCount: stored?.rowCount };
    checkLimits(action);
    await announceLosses(action, context);
    // A check that shows values fails by ERROR, which unlike a plain ASSERT ends the script even on made-up rows.
    const showsValues = !plan.hidesFailingRows && !action.onMadeUpRows;
    const readsAreFree = !context.warehouse.capabilities.isBilled;
    const options = { adds: addsRows(action, stored, plan), showsValues, readsAreFree, audits: step.audits };
    const lowered = lower(action, { ...options, ...restatingOptions(action, plan) });
    const outcome = await decideAndBuild({ ...context, step, stored, lowered, audits, changes });
    const notes = outcome.status === "built" ? keptRowsNotes(action, stored, plan) : [];
    return { ...outcome, diagnostics: [...(outcome.diagnostics ?? []), ...notes] };
  });
  audits.push(...(await auditInPlace(step.audits.slice(audits.length), result, context)));
  const ofErrors = errors ? [await errorTableResult(errors, result, context)] : [];
  return [changes.length > 0 ? { ...result, changes: sumOfChanges(changes) } : result, ...ofErrors, ...audits];
}

async function decideAndBuild(build: Build): Promise<Outcome> {
  const { action } = build.step;
  // An operation always runs, and leaves no record.
  if (action.kind === "operations") return writeAuditPublish({ plan: build.lowered }, build);

  const decision = await decide(action, build);
  const { reason, before, after } = decision;
  if (before && (!needsRows(decision) || (await findsNothingNew(decision, build)))) {
    return keepRows(build, before, { ...after, sqlxc: before.sqlxc, partitions: before.partitions });
  }
  const outcome = await (isPartitionedJob(action)
    ? buildPartitions(action, decision, build)
    : buildWhole(decision, build));
  return outcome.status === "unchanged" ? outcome : { reason, ...outcome };
}

function buildWhole(decision: SkipDecision, build: Build): Promise<Outcome> {
  return withQuarantine(decision, build, async (quarantine) => {
    const plan = quarantine?.plan ?? build.lowered;
    if (restates(build))
      return writeAuditPublish({ plan, record: recordAfterRestating(decision, build), quarantine }, build);
    const rows = await chooseRows(plan, decision, build);
    if (rows.areAllNew) await quarantine?.takeAllAsNew();
    if (!rows.changesNothing || !decision.before) return writeAuditPublish({ ...rows, decision, quarantine }, build);
    return { ...(await keepRows(build, decision.before, rows.record)), diagnostics: rows.notes };
  });
}

interface Work extends Partial<ChosenRows> {
  readonly plan: WritePlan;
  readonly decision?: SkipDecision;
  readonly quarantine?: Quarantine;
}

function writeAuditPublish({ plan, record, notes = [], decision, quarantine }: Work, build: Build): Promise<Outcome> {
  return withDraft(build, async (draft) => {
    if (record && keepsEarlierRows(plan.action)) recordIntent(draft, record, build);
    const written = await writeRows(plan, draft, build);
    const files = quarantine?.files ?? written.files;
    const diagnostics = [...(quarantine?.diagnostics ?? []), ...(written.diagnostics ?? [])];
    if (restates(build)) diagnostics.push(...(await checkCoverage(draft, build)));

    if (decision?.before && (await changedNoRow(draft, decision, build))) {
      await draft.discard();
      return keepRows(build, decision.before, decision.after);
    }
    if (!(await passesAudits(draft, build))) return { files, ...notPublished(build) };

    const complete = record && (await withFirstBatch(record, draft, build));
    const { rowCount, provenance } = await publishRows(draft, complete, { ...build, quarantine });
    return { status: "built", files, rowCount, tally: provenance?.tally, diagnostics: [...diagnostics, ...notes] };
  });
}

/** Puts the plan's new rows in the draft. */
async function writeRows(plan: WritePlan, draft: Draft, build: Build): Promise<Pick<Outcome, "files" | "diagnostics">> {
  const { write } = plan;
  switch (write.kind) {
    case "script":
      build.onSql?.(plan.action, renderPlan(plan));
      return { diagnostics: await runScripts(write.scripts, draft) };
    case "load": {
      const files = build.plan.dataFiles.filesOf(plan.action);
      return { files, diagnostics: await draft.load(files, write.source) };
    }
    default: {
      const fitted = isIncrement(plan)
        ? await fitToStoredColumns(plan, build)
        : { plan: { ...plan, write }, notes: [] };
      build.onSql?.(plan.action, renderPlan(fitted.plan));
      return { diagnostics: [...fitted.notes, ...noticesOf(await draft.write(fitted.plan))] };
    }
  }
}

/** An operation has a draft only if its output is to be audited or described. */
function needsDraft({ hasOutput, description, columns }: OperationAction, { audits }: Step): boolean {
  return audits.length > 0 || (hasOutput && (Boolean(description) || columns.length > 0));
}

async function runOperation(action: OperationAction, context: StepContext): Promise<Outcome> {
  await announceLosses(action, context);
  context.onSql?.(action, renderPlan(lower(action)));
  const diagnostics = await runScripts(action.queries, context.warehouse.sessionFor(action));
  await forgetHistory(action, context);
  return { status: "built", diagnostics };
}

export async function runScripts(scripts: readonly Sql[], session: Session): Promise<Diagnostic[]> {
  const notices: Diagnostic[] = [];
  for (const script of scripts) {
    if (!isBlank(script)) notices.push(...noticesOf(await session.execute(script)));
  }
  return notices;
}

/** An error table fares as its table does. */
async function errorTableResult(errors: Action, ofTable: ActionResult, { state }: StepContext): Promise<ActionResult> {
  if (isFailure(ofTable)) return blocked(errors, ofTable.action);
  return attempt(errors, async () => ({
    status: ofTable.status,
    rowCount: (await state.describe(errors.target))?.rowCount,
  }));
}
