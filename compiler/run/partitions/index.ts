// A backfill replaces a job's due partitions (due.ts), oldest first, in batches. Each batch that passes its audits is
// published with a record of just the partitions that the table then has, so a stopped run goes on where it left off.
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { withWrite } from "../../lower/build-plan.js";
import { lowerJob, type PartitionedJob } from "../../lower/partitions.js";
import { labelOf, type Period } from "../../lower/periods.js";
import { renderPlan } from "../../lower/render.js";
import { isBrokenContract } from "../../model/contract.js";
import type { Draft } from "../../warehouse/warehouse.js";
import { notPublished, passesAudits } from "../audits.js";
import type { Build } from "../context.js";
import { keepRows, publishRows, recordIntent, withDraft } from "../publish.js";
import { noticesOf, type Outcome } from "../result.js";
import type { BuildRecord } from "../skipping/fingerprint.js";
import type { SkipDecision } from "../skipping/index.js";
import { findWorkload, type Workload } from "./due.js";

/** A month of days goes in one statement: quick, yet little to lose when a run is stopped. */
const LARGEST_BATCH = 32;
/** Well within the megabyte of SQL that BigQuery takes. */
const LONGEST_BATCH_SQL = 200_000;

export async function buildPartitions(job: PartitionedJob, decision: SkipDecision, build: Build): Promise<Outcome> {
  const workload = await findWorkload(job, decision, build);
  const backfill = new Backfill(job, workload, decision.after, build);
  if (workload.recreates || workload.due.length > 0) return backfill.run();
  return decision.before ? keepRows(build, decision.before, backfill.recordAfter(0)) : { status: "unchanged" };
}

class Backfill {
  /** How many of the due partitions are published, and how many of them the draft has. */
  private published = 0;
  private written = 0;
  private batchSize: number;
  /** The batch whose script is running, or has failed. */
  private writing: readonly Period[] = [];
  private rowCount?: number;
  private readonly notices = new Map<string, Diagnostic>();

  constructor(
    private readonly job: PartitionedJob,
    private readonly workload: Workload,
    private readonly record: BuildRecord,
    private readonly build: Build,
  ) {
    const fitting = Math.floor(LONGEST_BATCH_SQL / (job.body.query.text.length + 1));
    this.batchSize = Math.max(1, Math.min(LARGEST_BATCH, fitting));
  }

  async run(): Promise<Outcome> {
    const { build, workload } = this;
    for (;;) {
      try {
        if (!(await withDraft(build, (draft) => this.advance(draft)))) return this.ended(this.heldBack());
        if (this.published === workload.due.length) return this.ended({ status: "built" });
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        const isBatch = this.batchSize > 1 && this.writing.length > 1;
        const mayKeepSome = isBatch && this.written === this.published && !this.replacesTable;
        if (!mayKeepSome || build.signal?.aborted) return this.ended(this.failure(error));
        // One at a time, so that those before the bad partition are kept, and the error names it.
        this.batchSize = 1;
      }
    }
  }

  /** The table's record once `count` of the due partitions are in it. */
  recordAfter(count: number): BuildRecord {
    const { built, wanted, due, layout } = this.workload;
    const now = new Map(built);
    for (const period of due.slice(0, count)) {
      const hash = wanted.get(period);
      if (hash === undefined) now.delete(period);
      else now.set(period, hash);
    }
    const matches = now.size === wanted.size && [...wanted].every(([period, hash]) => now.get(period) === hash);
    const labelled = Object.fromEntries([...now].map(([period, hash]) => [this.labelOf(period), hash]));
    return { ...this.record, partitions: { layout, built: labelled, isComplete: matches && layout !== undefined } };
  }

  /**
   * Writes batches until it can publish, and says whether it could. An audit may hold only for the finished table, so
   * until the last batch a failure only puts publishing off. A table that is made anew replaces the old one whole.
   */
  private async advance(draft: Draft): Promise<boolean> {
    const { build, workload } = this;
    this.written = this.published;
    for (;;) {
      await this.writeBatch(draft);
      const isLast = this.written === workload.due.length;
      if ((isLast || !this.replacesTable) && (await this.isSound(draft, isLast))) break;
      if (isLast) return false;
    }
    ({ rowCount: this.rowCount } = await publishRows(draft, this.recordAfter(this.written), build));
    this.published = this.written;
    return true;
  }

  /** A contract too may hold only once the old partitions are gone. */
  private isSound(draft: Draft, isLast: boolean): Promise<boolean> {
    return passesAudits(draft, this.build).catch((error: unknown) => {
      if (isLast || !isBrokenContract(error)) throw error;
      return false;
    });
  }

  private get replacesTable(): boolean {
    return this.workload.recreates && this.build.stored !== undefined;
  }

  private async writeBatch(draft: Draft): Promise<void> {
    if (this.build.signal?.aborted) throw new UserError({ code: "interrupted", message: "The run was stopped." });
    const { due, wanted, recreates } = this.workload;
    const periods = due.slice(this.written, this.written + this.batchSize);
    this.writing = periods;
    const built = periods.filter((period) => wanted.has(period));
    const emptied = periods.filter((period) => !wanted.has(period));
    const plan = withWrite(lowerJob(this.job), {
      periods: { built, emptied, recreates: recreates && this.written === 0 },
    });
    recordIntent(draft, this.recordAfter(this.written + periods.length), this.build);
    this.build.onSql?.(plan.action, renderPlan(plan));
    for (const notice of noticesOf(await draft.write(plan))) this.notices.set(notice.message, notice);
    this.written += periods.length;
    this.writing = [];
  }

  private heldBack(): Outcome {
    if (this.published === 0) return notPublished(this.build);
    const { diagnostics = [] } = notPublished({ ...this.build, stored: undefined });
    const hint = `The partitions before ${this.labelOf(this.workload.due[this.published] ?? 0)} passed, and were published.`;
    return { status: "failed", diagnostics: diagnostics.map((diagnostic) => ({ ...diagnostic, hint })) };
  }

  private failure({ diagnostics }: UserError): Outcome {
    // What the audits said of earlier batches says nothing of the finished table.
    this.build.audits.length = 0;
    const [first, ...others] = this.writing.map((period) => this.labelOf(period));
    const lead = first === undefined ? "" : `Building ${[first, ...others.slice(-1)].join(" to ")}: `;
    return {
      status: "failed",
      diagnostics: diagnostics.map(({ message, place = this.job.place, ...rest }) => ({
        ...rest,
        message: lead + message,
        place,
      })),
    };
  }

  private ended(outcome: Outcome): Outcome {
    const partitions = this.workload.due.slice(0, this.published).map((period) => this.labelOf(period));
    const diagnostics = [...this.notices.values(), ...(outcome.diagnostics ?? [])];
    return { ...outcome, diagnostics, partitions, rowCount: this.rowCount };
  }

  private labelOf(period: Period): string {
    return labelOf(period, this.job.partitioning.grain);
  }
}
