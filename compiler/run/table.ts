import type { Diagnostic } from "../base/diagnostic.js";
import { isPartitionedJob } from "../lower/partitions.js";
import { notPublished, passesAudits } from "./audit.js";
import { withDraft, type Build } from "./build.js";
import { addsRows, keepsEarlierRows } from "./history.js";
import { withIntake } from "./intake/intake.js";
import { buildPartitions } from "./partitions/build.js";
import { foresee, keepRows, publishRows } from "./publish.js";
import type { Outcome } from "./result.js";
import { isKeyless, operationsChangeRows } from "./skipping/appending.js";
import { firstBatchIn } from "./skipping/batches.js";
import { changesNoRow, findsNothingNew, recordAfterWriting } from "./skipping/increments.js";
import { decideOnBatch } from "./skipping/repeats.js";
import { isSettling, judgeTable, type Verdict } from "./skipping/verdict.js";
import { write } from "./write.js";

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

  const verdict = await judgeTable(action, build);
  const { reason, before, after, addsNothing } = verdict;
  const isUpToDate = !reason || reason.code === "notes" || (await findsNothingNew(verdict, build));
  if (before && isUpToDate) {
    return keepRows(build, before, { ...after, sqlxc: before.sqlxc, partitions: before.partitions });
  }

  const outcome = isPartitionedJob(action)
    ? await buildPartitions(action, verdict, build)
    : await withIntake({ ...build, addsNothing }, (fed) => writeAuditPublish(fed, verdict));
  return outcome.status === "unchanged" ? outcome : { reason, ...outcome };
}

/** An operation has no verdict, and leaves no record. */
async function writeAuditPublish(build: Build, verdict?: Verdict): Promise<Outcome> {
  const { step, stored, plan, intake } = build;
  const action = intake?.kept ?? step.action;
  const isGuarded = action.kind === "incremental" && isKeyless(action) && !operationsChangeRows(action);
  const hasBatch = isGuarded && verdict && !build.addsNothing && addsRows(action, stored, plan);
  const decision = hasBatch ? await decideOnBatch(action, stored, { verdict, build }) : undefined;
  const notes = decision?.diagnostics ?? (build.addsNothing ? [NOTHING_ADDED] : []);
  let record = verdict && recordAfterWriting(verdict, build, decision);
  if (record && verdict?.before && isSettling(verdict) && decision?.leavesTableAsItIs) {
    return { ...(await keepRows(build, verdict.before, record)), diagnostics: notes };
  }

  return withDraft(build, async (draft) => {
    if (record && keepsEarlierRows(action)) foresee(draft, record, build);
    const written = await (intake && !decision ? intake.write(draft) : write(decision?.action ?? action, draft, build));
    if (verdict?.before && isSettling(verdict) && (await changesNoRow(draft, build))) {
      await draft.discard();
      return keepRows(build, verdict.before, verdict.after);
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
