import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { isPseudoColumn } from "../../googlesql/analysis/pseudo-columns.js";
import type { QueryWrite, WritePlan } from "../../lower/build-plan.js";
import { renderPlan } from "../../lower/render.js";
import type { LoadSource } from "../../model/action.js";
import { duckName } from "../../translate/translation.js";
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
import { physicalSql, type TableEntry } from "./entries.js";
import { changesOnly } from "./in-place.js";
import { recordedKeys } from "./information-schema/keys.js";
import { PreviousRows } from "./previous.js";
import { execute } from "./script/index.js";
import { LocalSession, type DraftTarget } from "./session.js";
import { copyAcross, runAssertion } from "./store-rows.js";
import type { Store } from "./store.js";
import { noRows } from "./stored-values.js";
import { digestRows, digestsIn } from "./versions.js";

export function storedTableOf(entry: TableEntry): StoredTable {
  const { table, kind, rowCount, query, stamp, provenance, publishedStamp } = entry;
  const columns = entry.columns.filter(({ name }) => !isPseudoColumn(name));
  return {
    table,
    kind,
    columns,
    ...(kind === "table" ? { rowCount } : { query }),
    version: stamp,
    provenance,
    publishedVersion: publishedStamp,
    ...(entry.fixture && !provenance && { isFixtureCopy: true }),
  };
}

/**
 * New rows go to a table of the draft's own, which publishing renames. A script that only changes the published
 * table's rows is spared the copy: it changes them in a transaction, which publishing commits.
 */
export class LocalDraft implements Draft {
  readonly digests = digestsIn(this, (script) => digestRows(this.session, script));
  private ended = false;

  private constructor(
    private readonly store: Store,
    private readonly session: LocalSession,
    private readonly target: DraftTarget,
  ) {}

  static async start(store: Store, name: TableName, purpose?: DraftPurpose): Promise<LocalDraft> {
    const { action, runId } = purpose ?? {};
    const onMadeUpRows = action?.onMadeUpRows ?? false;
    const table = store.qualify(name);
    const previous = runId === undefined ? undefined : new PreviousRows(store, table, runId);
    const target = { table, physical: store.names.draftOf(table), previous };
    await store.prepareSchema(target.physical);
    const session = new LocalSession(store, await store.engine.connect(), target);
    return new LocalDraft(store, Object.assign(session, { onMadeUpRows }), target);
  }

  async execute(script: Sql): Promise<ScriptResult> {
    const { session, target } = this;
    const isContained = (): boolean => changesOnly(script, target.table);
    if (session.state.inTransaction && !isContained()) await this.leaveTransaction();
    session.changesInPlace =
      session.state.inTransaction || (session.find(target.table)?.physical !== undefined && isContained());
    return execute(session, script);
  }

  write(plan: WritePlan<QueryWrite>): Promise<ScriptResult> {
    return this.execute(renderPlan(plan));
  }

  assert(name: TableName, query: Sql): Promise<FailingRows> {
    return runAssertion(this.store, this.session, name, query);
  }

  isUntouched(): boolean {
    return this.session.find(this.target.table) === this.store.catalog.table(this.target.table);
  }

  /** Rows and provenance are committed together, so there is nothing to record beforehand. */
  recordIntent(): void {}

  async load(files: readonly LoadedFile[], source: LoadSource): Promise<readonly Diagnostic[]> {
    const { session, target } = this;
    const request = { files, source, projectFolder: this.store.projectFolder };
    const { readFiles } = await import("../../load/index.js");
    return readFiles(session.connection, request, async ({ columns, query, warnings }) => {
      await session.createTable({ table: target.table, kind: "table", columns }, query);
      return warnings;
    });
  }

  async publish({ provenance, description, columns, keys }: Publication): Promise<PublishedTable> {
    const { session, store, target } = this;
    const drafted = session.find(target.table);
    if (!drafted) {
      throw new UserError({
        code: "no-output",
        message: `The action's statements did not create ${shortName(target.table)}.`,
        hint: "Create the table as ${self()}, or take hasOutput out of the config.",
      });
    }
    const physical = drafted.physical && store.names.of(target.table);
    const notes = columns.length > 0 ? columns : drafted.notes;
    const recorded = keys && (await recordedKeys(keys, drafted, (table) => session.find(table)));
    const changes = this.changesIn(drafted);
    const { undo, statements } = this.replacement(drafted);
    const entry = {
      ...drafted,
      undo,
      physical,
      provenance,
      publishedStamp: drafted.stamp,
      description: description ?? drafted.description,
      notes,
      ...(recorded && { details: { ...drafted.details, keys: recorded } }),
    };
    await session.state.write({ kind: "table", name: target.table, entry }, statements);
    if (session.state.inTransaction) await session.commit();
    this.ended = true;
    await session.connection.close();
    return { ...storedTableOf(entry), changes };
  }

  async discard(): Promise<void> {
    if (this.ended) return;
    this.ended = true;
    await this.session.connection.close();
    if (!this.target.isUsed) return;
    // After an interrupt this fails. What it leaves, the next opening clears.
    const drop = `DROP TABLE IF EXISTS ${physicalSql(this.target.physical)}`;
    await this.store.engine.using((connection) => connection.run(drop)).catch(() => {});
  }

  /** Moves what earlier scripts changed in place to the draft's own table, so that the next is free to do anything. */
  private async leaveTransaction(): Promise<void> {
    const { session, store, target } = this;
    const changed = session.find(target.table);
    if (!changed || session.state.hasFailed) return;
    if (changed.physical?.name === target.physical.name) return session.commit();
    target.isUsed = true;
    await store.engine.using(async (connection) => {
      await connection.run(`CREATE OR REPLACE TABLE ${physicalSql(target.physical)} AS ${noRows(changed.columns)}`);
      const source = {
        query: `FROM ${session.tableSql(target.table)}`,
        columns: changed.columns,
        rowCount: changed.rowCount,
      };
      await copyAcross(session.connection, source, { connection, physical: target.physical });
    });
    await session.rollback();
    await session.state.record({ kind: "table", name: target.table, entry: { ...changed, physical: target.physical } });
  }

  private changesIn({ kind, table, createdMs, rowCount }: TableEntry): RowChanges | undefined {
    if (kind === "view") return undefined;
    const published = this.store.catalog.table(table);
    if (published?.createdMs !== createdMs) return { added: rowCount, changed: 0, removed: published?.rowCount ?? 0 };
    return this.session.rowChanges.get(fullName(table)) ?? { added: 0, changed: 0, removed: 0 };
  }

  /** The statements that put the drafted rows in the place of the published ones, and what would undo them. */
  private replacement(drafted: TableEntry): Pick<TableEntry, "undo"> & { statements: string[] } {
    const { store, target } = this;
    const final = store.names.of(target.table);
    if (drafted.physical?.name === final.name) {
      return { undo: target.previous?.afterChanges(drafted.stamp) ?? drafted.undo, statements: [] };
    }
    const drop = store.catalog.table(target.table)?.physical ? [`DROP TABLE IF EXISTS ${physicalSql(final)}`] : [];
    const { undo = drafted.undo, statements = drop } = target.previous?.afterReplacing(drafted.stamp) ?? {};
    const rename = drafted.physical
      ? [`ALTER TABLE ${physicalSql(drafted.physical)} RENAME TO ${duckName(final.name)}`]
      : [];
    return { undo, statements: [...statements, ...rename] };
  }
}
