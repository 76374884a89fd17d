import type { Diagnostic } from "../base/diagnostic.js";
import { renderIncrement, withNoNewRows } from "../lower/incremental.js";
import { renderBuild } from "../lower/index.js";
import { isPartitionedJob } from "../lower/partitions.js";
import { droppedWarnings, keepColumns } from "../lower/schema-change.js";
import { isBlank } from "../lower/script.js";
import type { IncrementalAction, OperationAction } from "../model/action.js";
import type { Draft, ScriptResult, Session } from "../warehouse/warehouse.js";
import { notPublished, passesAudits } from "./audits.js";
import { columnNotes, findColumnChange, uncomparedWarning } from "./columns.js";
import { withDraft, type Build, type Written } from "./context.js";
import { addsRows, keepsEarlierRows } from "./history.js";
import { buildPartitions } from "./partitions/index.js";
import type { BuildStep } from "./plan.js";
import { foresee, keepRows, publishRows } from "./publish.js";
import { withIntake } from "./quarantine/index.js";
import type { Outcome } from "./result.js";
import {
  changesNoRow,
  findsNothingNew,
  isKeyless,
  operationsChangeRows,
  recordAfterWriting,
} from "./skipping/increments.js";
import { isSettling, judgeTable, type SkipDecision } from "./skipping/index.js";
import { decideOnBatch, firstBatchIn } from "./skipping/keyless.js";

// The path of one table: decide (skipping/), write (write.ts), audit (audit.ts), publish and record (publish.ts).
// A partitioned job takes the last three once for each batch, and an intake sorts the new rows before they are written.

const NOTHING_ADDED: Diagnostic = {
  code: "notice",
  severity: "note",
  message: "No rows were added, as its SQL and its inputs are the same. --append-again appends them again.",
};

/** Decides whether the table needs new rows, and either keeps or builds it. */
export async function bringUpToDate(build: Build): Promise<Outcome> {
  const { action } = build.step;
  if (action.kind === "operations") return writeAuditPublish(build);

  const decision = await judgeTable(action, build);
  const { reason, before, after, addsNothing } = decision;
  const isUpToDate = !reason || reason.code === "notes" || (await findsNothingNew(decision, build));
  if (before && isUpToDate) {
    return keepRows(build, before, { ...after, sqlxc: before.sqlxc, partitions: before.partitions });
  }

  const outcome = isPartitionedJob(action)
    ? await buildPartitions(action, decision, build)
    : await withIntake({ ...build, addsNothing }, (fed) => writeAuditPublish(fed, decision));
  return outcome.status === "unchanged" ? outcome : { reason, ...outcome };
}

/** An operation has no verdict, and leaves no record. */
async function writeAuditPublish(build: Build, decision?: SkipDecision): Promise<Outcome> {
  const { step, stored, plan, intake } = build;
  const action = intake?.kept ?? step.action;
  const isGuarded = action.kind === "incremental" && isKeyless(action) && !operationsChangeRows(action);
  const hasBatch = isGuarded && decision && !build.addsNothing && addsRows(action, stored, plan);
  const batchDecision = hasBatch ? await decideOnBatch(action, stored, { decision, build }) : undefined;
  const notes = batchDecision?.diagnostics ?? (build.addsNothing ? [NOTHING_ADDED] : []);
  let record = decision && recordAfterWriting(decision, build, batchDecision);
  if (record && decision?.before && isSettling(decision) && batchDecision?.leavesTableAsItIs) {
    return { ...(await keepRows(build, decision.before, record)), diagnostics: notes };
  }

  return withDraft(build, async (draft) => {
    if (record && keepsEarlierRows(action)) foresee(draft, record, build);
    const written = await (intake && !batchDecision
      ? intake.write(draft)
      : write(batchDecision?.action ?? action, draft, build));
    if (decision?.before && isSettling(decision) && (await changesNoRow(draft, build))) {
      await draft.discard();
      return keepRows(build, decision.before, decision.after);
    }

    if (!(await passesAudits(draft, build))) return { ...written, ...notPublished(build) };

    if (record && isGuarded && !addsRows(action, stored, plan)) {
      record = { ...record, batch: await firstBatchIn(draft, action) };
    }
    const { rowCount, provenance } = await publishRows(draft, record, build);
    const diagnostics = [...(written.diagnostics ?? []), ...notes];
    return { ...written, status: "built", rowCount, tally: provenance?.tally, diagnostics };
  });
}

/** Puts the action's new rows in the draft. */
export async function write(action: BuildStep["action"], draft: Draft, build: Build): Promise<Written> {
  switch (action.kind) {
    case "load": {
      const files = build.plan.dataFiles.filesOf(action);
      return { files, diagnostics: await draft.load(files, action.source) };
    }
    case "operations":
      return runOperation(action, draft);
    case "incremental":
      return { diagnostics: await increment(action, draft, build) };
    default:
      return { diagnostics: noticesOf(await draft.execute(renderBuild(action))) };
  }
}

export async function runOperation({ queries }: OperationAction, session: Session): Promise<Written> {
  const diagnostics: Diagnostic[] = [];
  for (const query of queries) {
    if (!isBlank(query)) diagnostics.push(...noticesOf(await session.execute(query)));
  }
  return { diagnostics };
}

async function increment(action: IncrementalAction, draft: Draft, build: Build): Promise<Diagnostic[]> {
  const { stored, plan, addsNothing } = build;
  const options = { namesKey: !plan.hidesFailingRows };
  if (!addsRows(action, stored, plan)) return noticesOf(await draft.execute(renderBuild(action, options)));
  const found = await findColumnChange(action, stored.columns, build);
  const change = found ?? keepColumns(stored.columns);
  build.warn?.(action, droppedWarnings(action, change));
  const result = await draft.execute(renderIncrement(addsNothing ? withNoNewRows(action) : action, change, options));
  return [...(found ? columnNotes(action, found) : [uncomparedWarning(action)]), ...noticesOf(result)];
}

export function noticesOf({ notices }: ScriptResult): Diagnostic[] {
  return notices.map((message) => ({ code: "notice", severity: "note", message }));
}
