import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { unplacedSql, type Sql } from "../../base/sql.js";
import { quoteTable, shortName, type TableName } from "../../base/table-name.js";
import type { QueryWrite, WritePlan } from "../../lower/build-plan.js";
import { isPartitionedJob } from "../../lower/partitions.js";
import { renderWithStore, type RenderedPlan } from "../../lower/render.js";
import { scriptOf } from "../../lower/script.js";
import { storageClauses } from "../../lower/table.js";
import type { LoadSource } from "../../model/action.js";
import type { Provenance } from "../provenance.js";
import type {
  Draft,
  DraftPurpose,
  FailingRows,
  LoadedFile,
  Publication,
  PublishedTable,
  RowChanges,
  ScriptResult,
  StoredTable,
} from "../warehouse.js";
import { Attempts } from "./attempts.js";
import { constraintsPatch } from "./constraints.js";
import { createProtected } from "./create-protected.js";
import { reportedVersion, storedTableOf, versionOf } from "./describe.js";
import { isSafeInPlace, runInPlace, withoutClosingGrants } from "./in-place.js";
import { obstacleInScript, whyUncopyable } from "./obstacles.js";
import { recordPartitions } from "./partitions.js";
import { stagePast, undoOf } from "./previous.js";
import type { ColumnGuard } from "./properties.js";
import { publishRows } from "./publish-rows.js";
import { redirectScript, type Redirected } from "./redirect.js";
import { prepareReplay } from "./replay.js";
import type { FullName, Job, JobReference, Table, TablePatch } from "./resources.js";
import { rowChangesBy } from "./row-changes.js";
import { outlineScript, readsTable, setsRowPolicies, type Outline } from "./script-outline.js";
import { BigQuerySession, digestsIn, keepFailingRows } from "./session.js";
import { Stage } from "./stage.js";
import type { State, Undo } from "./state.js";
import { applySettings } from "./table-settings.js";
import { isProtected, withPolicyGuard, type Target } from "./target.js";

interface Audit {
  readonly name: TableName;
  readonly query: Sql;
  /** The query on the stage, if it found rows there. */
  readonly failed?: Sql;
}

/**
 * Scripts are redirected to a staged table, whose rows publishing gives to the real one. With no audit to wait for, a script
 * that changes the table in one step is spared that, and so is one that cannot be redirected.
 */
export class BigQueryDraft implements Draft {
  readonly digests = digestsIn(this);
  private readonly session: BigQuerySession;
  private readonly attempts: Attempts;
  private intent?: Provenance;
  private stage?: Stage;
  /** All that was done to the stage since it was cloned, as long as it can be done again. */
  private changes?: Sql[];
  private isInPlace = false;
  /** It is changed in place by a script that does more after its first change. */
  private isUnstaged?: true;
  private hasEnded = false;
  /** It makes the table anew. If not, `writes` has the jobs that changed its rows. */
  private isReplacement = false;
  private readonly writes: Job[] = [];
  /** The first job that was sent to change the table itself. */
  private firstChange?: JobReference;
  private readonly begunAt = Date.now();
  private readonly audits: Audit[] = [];
  private readonly deferred: Sql[] = [];
  private readonly viewDefinition: Sql[] = [];

  constructor(
    private readonly target: Target,
    private readonly state: State,
    private readonly purpose?: DraftPurpose,
  ) {
    this.session = new BigQuerySession(target.service, purpose?.action);
    this.attempts = new Attempts(target.service, state);
    this.changes = target.published?.type === "TABLE" && !target.hasRowPolicies ? [] : undefined;
  }

  recordIntent(provenance: Provenance): void {
    this.intent = provenance;
  }

  /** Only a query could tell. */
  isUntouched(): boolean {
    return false;
  }

  write(plan: WritePlan<QueryWrite>): Promise<ScriptResult> {
    return this.run(renderWithStore(plan));
  }

  execute(script: Sql): Promise<ScriptResult> {
    return this.run({ script });
  }

  private async run({ script, store }: RenderedPlan): Promise<ScriptResult> {
    const outline = outlineScript(script, this.target);
    this.isReplacement ||= outline.creations.some(({ ifExists }) => ifExists === "replace" || !this.target.published);
    this.session.onExecuted = outline.writes ? (job) => this.writes.push(job) : undefined;
    if (this.isInPlace || (!this.stage && this.skipsStaging(outline))) return this.executeInPlace(outline);
    const stage = (this.stage ??= await Stage.plan(this.target, setsRowPolicies(outline)));
    const redirected = this.redirect(await this.withReplayPrepared(outline, store, stage), stage);
    if (redirected.needsCopy && this.target.published) await stage.copyFrom(this.target.published, this.session);
    stage.buildsOnTable ||= !stage.isMade && outline.statements.some((one) => one.writes && readsTable(one));
    stage.isMade ||= outline.writes;
    const needsProtection = outline.creations.length > 0 && (isProtected(this.target) || stage.getsRowPolicies);
    const work = needsProtection
      ? createProtected(redirected.script, { stage, target: this.target, session: this.session })
      : this.session.execute(redirected.script);
    const result = await this.underOwnName(work);
    this.deferred.push(...redirected.deferred);
    this.viewDefinition.push(...redirected.viewDefinition);
    return result;
  }

  async assert(name: TableName, query: Sql, options?: { readonly countOnly: boolean }): Promise<FailingRows> {
    const redirected = this.stage ? this.redirect(outlineScript(query, this.target), this.stage).script : query;
    const failingRows = await this.underOwnName(this.session.findFailingRows(redirected, options?.countOnly));
    this.audits.push({ name, query, failed: failingRows.count > 0 ? redirected : undefined });
    return failingRows;
  }

  async load(files: readonly LoadedFile[], source: LoadSource): Promise<readonly Diagnostic[]> {
    const { target, session, purpose } = this;
    this.changes = undefined;
    this.isReplacement = true;
    const { upload } = await import("./upload.js");
    const own = purpose?.guardedLike ? undefined : purpose?.action;
    const clauses = own?.kind === "load" ? storageClauses(own.storage) : [];
    const uploaded = await Stage.plan(target);
    if (clauses.length === 0) {
      this.stage = uploaded;
      return upload({ files, source }, { target, session, stage: uploaded });
    }
    // Partitioning and options are written as SQL, which a load job does not take.
    try {
      const warnings = await upload({ files, source }, { target, session, stage: uploaded });
      const create = [`CREATE OR REPLACE TABLE ${quoteTable(target.table)}`, ...clauses].join("\n");
      await this.execute(unplacedSql(`${create} AS\nSELECT * FROM ${quoteTable(uploaded.table)}`));
      return warnings;
    } finally {
      await uploaded.remove();
    }
  }

  async publish({ provenance, description, columns, keys }: Publication): Promise<PublishedTable> {
    const { state, target } = this;
    const { jobs } = target.service;
    const notes = [...target.guards, ...columns];
    const earlier = await state.get(target.table);
    const settings = await this.publishStage(notes);
    // Until the table has its settings and grants too, no run may take it for finished.
    if (!this.intent) state.put(target.table, { provenance });
    const before = await this.requireOutput(target.table);
    const constraints =
      keys && (await constraintsPatch(keys, { service: target.service, name: target.table, table: before }));
    const wanted = { ...settings, ...constraints, ...(description && { description }) };
    let table = await applySettings(target, before, { settings: wanted, notes, stageExpiry: this.stage?.expiresAt });
    if (this.deferred.length > 0) {
      const statements = withPolicyGuard(this.deferred, target);
      await this.session.start(scriptOf(statements), { isAtomic: statements.length === 1, mustFinish: true });
      table = await this.requireOutput(target.table);
    }
    const wroteNothing = !this.isInPlace && !settings && this.deferred.length === 0;
    const hasSameRows = wroteNothing && target.published && versionOf(before) === versionOf(target.published);
    const isJob = this.purpose && isPartitionedJob(this.purpose.action);
    const knownAs = hasSameRows ? reportedVersion(before, earlier) : undefined;
    const runId = this.purpose?.runId;
    const times = { begunAt: this.begunAt, changedAt: this.firstChange && jobs.creationTimeOf(this.firstChange) };
    const undo = runId ? undoOf({ runId, before: target.published, earlier, after: table, ...times }) : undefined;
    const record = {
      undo: runId ? undo && { ...undo, stamp: knownAs ?? versionOf(table) } : earlier?.undo,
      provenance,
      copiedAt: this.stage?.copiedAt ?? earlier?.copiedAt,
      partitions: isJob ? await recordPartitions(target.service, target.table, table) : undefined,
      stamp: versionOf(table),
      knownAs,
    };
    state.put(target.table, record);
    await this.end(this.audits.map(({ name, query }) => keepFailingRows(target.service, name, { query })));
    return { ...storedTableOf(target.table, table, record), changes: await this.changesIn(table) };
  }

  /** Publishes the table as it was before its last publishing. Its rows are known by the version that they had then. */
  async restore(undo: Undo, provenance: Provenance): Promise<StoredTable> {
    const { target, session, state } = this;
    const { query, rowCount = 0, version, isAsPublished } = undo.previous ?? {};
    this.recordIntent(provenance);
    this.changes = undefined;
    let staged: Table | undefined;
    if (query === undefined) {
      this.stage = await Stage.plan(target);
      staged = await stagePast({ target, stage: this.stage, session }, undo);
    } else await this.execute(unplacedSql(`CREATE OR REPLACE VIEW ${quoteTable(target.table)} AS\n${query}`));
    const published = await this.publish({ provenance, columns: [] });
    const record = await state.get(target.table);
    const isExact = Number(staged?.numRows ?? 0) === rowCount;
    // With no stamp the table counts as changed since it was built, as it did then.
    const versions = isAsPublished && isExact ? { knownAs: version } : { stamp: undefined, knownAs: undefined };
    state.put(target.table, { ...record, ...versions, undo: undefined });
    return published;
  }

  private async changesIn({ type, numRows = "0" }: Table): Promise<RowChanges | undefined> {
    const { service, table, published } = this.target;
    if (type !== "TABLE") return undefined;
    if (this.isReplacement) return { added: Number(numRows), changed: 0, removed: Number(published?.numRows ?? 0) };
    return rowChangesBy(service, this.writes, [this.stage?.table ?? table]);
  }

  async discard(): Promise<void> {
    if (this.hasEnded) return;
    const { stage, audits, target } = this;
    if (stage && audits.some(({ failed }) => failed)) stage.isKept = true;
    const views = audits.map(async ({ name, query, failed }) => {
      if (failed) await keepFailingRows(target.service, name, { query: failed, expiresAt: stage?.expiresAt });
      else if (target.published) await keepFailingRows(target.service, name, { query });
    });
    const consequence = `It is not known whether ${shortName(target.table)} got its new rows. The next run finds out.`;
    await target.service.tryTo(consequence, () => this.attempts.conclude(target.table));
    await this.end(views);
  }

  private async end(tidying: readonly Promise<void>[]): Promise<void> {
    this.hasEnded = true;
    await Promise.all([...tidying, this.stage?.remove()]);
  }

  private readonly announce = async (job: JobReference, replacement?: FullName): Promise<void> => {
    const { table, published } = this.target;
    this.firstChange ??= job;
    if (!this.intent && !replacement) return;
    const stampBefore = published && versionOf(published);
    await this.attempts.begin({
      table,
      job,
      stampBefore,
      provenance: this.intent,
      replacement,
      isUnstaged: this.isUnstaged,
    });
  };

  /** Has the script save what its changes depend on, if they can all be made again. */
  private async withReplayPrepared(outline: Outline, store: RenderedPlan["store"], stage: Stage): Promise<Outline> {
    const replay = this.changes && prepareReplay(outline, { store, target: this.target, stage });
    this.changes = replay && [...(this.changes ?? []), ...replay.changes];
    for (const { table, fields } of replay?.toGuard ?? []) {
      await stage.createEmpty(table, fields);
      await stage.guard(table);
    }
    return replay ? outlineScript(replay.script, this.target) : outline;
  }

  private executeInPlace(outline: Outline): Promise<ScriptResult> {
    const { writes } = outline;
    this.isInPlace ||= writes;
    if (writes && !isSafeInPlace(outline, this.target)) this.isUnstaged = true;
    // Grants run apart, or a script that failed in one would be taken to have added no rows.
    const { script, grants } = this.intent ? withoutClosingGrants(outline) : { script: outline.sql, grants: [] };
    this.deferred.push(...grants);
    return runInPlace(outline, this.target, () => this.session.execute(script, writes ? this.announce : undefined));
  }

  private skipsStaging(outline: Outline): boolean {
    const { purpose, target } = this;
    if (!purpose || purpose.audited) return false;
    const { action } = purpose;
    if (action.kind === "operations" || isSafeInPlace(outline, target)) return true;
    const isStreamedInto = target.published?.streamingBuffer !== undefined && outline.creations.length === 0;
    return (
      whyUncopyable(action) !== undefined || isStreamedInto || obstacleInScript(outline, target, false) !== undefined
    );
  }

  private redirect(outline: Outline, { table, expiresAt, isMade }: Stage): Redirected {
    const obstacle = obstacleInScript(outline, this.target, isMade);
    const { key } = this.target;
    if (!obstacle)
      return redirectScript(outline, { subject: this.target, stage: table, expiresAt, key, isStaged: isMade });
    const message = `The changes to ${shortName(this.target.table)} cannot be staged: ${obstacle.reason}.`;
    throw new UserError({ code: "cannot-stage", message, place: obstacle.place });
  }

  /** The stage's name would mean nothing to the reader of an error. */
  private async underOwnName<T>(work: Promise<T>): Promise<T> {
    const { stage, target } = this;
    return work.catch((error: unknown) => {
      if (!(error instanceof UserError) || !stage) throw error;
      const renamed = (message: string): string => message.replaceAll(shortName(stage.table), shortName(target.table));
      throw new UserError(error.diagnostics.map((problem) => ({ ...problem, message: renamed(problem.message) })));
    });
  }

  /** Gives the settings that should follow, or nothing if there was nothing to publish. */
  private async publishStage(notes: readonly ColumnGuard[]): Promise<TablePatch | undefined> {
    const { stage, target, session, changes, announce } = this;
    if (!stage?.isMade) return undefined;
    const staged = await this.requireOutput(stage.table);
    if (stage.isUnchangedCopy(staged)) return undefined;
    if (staged.type === "TABLE") {
      await stage.liftOwnPolicy(session);
      return publishRows({ target, stage, staged, session, notes, changes, announce });
    }
    // A view has nothing to copy: it is defined again, under its own name.
    const script = scriptOf(this.viewDefinition);
    const options = { isAtomic: this.viewDefinition.length === 1, mustFinish: true };
    await runInPlace(outlineScript(script, target), target, () => session.start(script, options));
    return {};
  }

  private async requireOutput(name: FullName): Promise<Table> {
    const table = await this.target.service.tables.get(name);
    if (table) return table;
    throw new UserError({
      code: "no-output",
      message: `The action's statements did not create ${shortName(this.target.table)}.`,
      hint: "Create the table as ${self()}, or take hasOutput out of the config.",
    });
  }
}
