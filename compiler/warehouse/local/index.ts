// The local engine gives BigQuery's answers from one DuckDB file. DuckDB holds only rows. Names, BigQuery's types,
// views, routines and provenance are in a catalog of our own (catalog.ts), which is committed in the same transaction
// as the rows that it describes. No user's SQL reaches DuckDB as written: script/ analyses each statement and runs its
// translation. One process writes to the file at a time (file.ts), and its sessions (session.ts) share one `Store`. A
// table that the file lacks is read from the project's fixtures (fixtures.ts).

import { hashOf } from "../../base/hash.js";
import type { Sql } from "../../base/sql.js";
import type { TableName } from "../../base/table-name.js";
import type { Value } from "../../base/values.js";
import type { CatalogFunction } from "../../googlesql/analysis/catalog.js";
import type { Action, LoadSource, RoutineKind } from "../../model/action.js";
import type { DatasetName, StoredDataset, StoredSchema } from "../../model/schema.js";
import { CAPABILITIES } from "../engine.js";
import type { Provenance } from "../provenance.js";
import type {
  Draft,
  DraftPurpose,
  Estimate,
  FailingRows,
  LastPublishing,
  LoadedFile,
  Log,
  Publication,
  RowSink,
  ScriptResult,
  Session,
  Settlement,
  StoredRoutine,
  StoredTable,
  Warehouse,
} from "../warehouse.js";
import { keyOf } from "./catalog.js";
import { datasetOf, storedSchemaOf } from "./describe.js";
import { LocalDraft, storedTableOf } from "./draft.js";
import type { ObjectEntry, ObjectKind } from "./entries.js";
import { exportTable } from "./export.js";
import { appendToLog } from "./log.js";
import { restoring } from "./previous.js";
import { execute } from "./script/index.js";
import { LocalSession } from "./session.js";
import { holdFiles, runAssertion, storeQuery } from "./store-rows.js";
import { Store, type LocalOptions } from "./store.js";
import { digestRows, digestsIn, StandIns } from "./versions.js";

export type { LocalOptions };

const objectKindOf = (kind: RoutineKind): ObjectKind => (kind === "procedure" ? kind : "function");

/** BigQuery's tables and answers, from one DuckDB file. */
export class LocalWarehouse implements Warehouse {
  readonly capabilities = CAPABILITIES.local;
  readonly digests = digestsIn(this, (script) => this.inSession((session) => digestRows(session, script)));
  private closing?: Promise<void>;

  private readonly standIns: StandIns;

  constructor(private readonly store: Store) {
    this.standIns = new StandIns(store);
  }

  static async open(options: LocalOptions): Promise<LocalWarehouse> {
    return new LocalWarehouse(await Store.open(options));
  }

  execute(script: Sql): Promise<ScriptResult> {
    return this.inSession((session) => execute(session, script));
  }

  executeInto(script: Sql, sink: RowSink): Promise<ScriptResult> {
    return this.inSession((session) => execute(session, script, sink));
  }

  assert(name: TableName, query: Sql): Promise<FailingRows> {
    return this.inSession((session) => runAssertion(this.store, session, name, query));
  }

  async describe(table: TableName): Promise<StoredTable | undefined> {
    const entry = this.store.catalog.table(this.store.qualify(table));
    const { fixtures } = this.store;
    if (!entry || fixtures.supersedes(entry)) return undefined;
    // With no version its readers are not skipped, and so they meet the conflict.
    return { ...storedTableOf(entry), ...(fixtures.conflictWith(entry) && { version: undefined }) };
  }

  describeFunction(name: TableName): Promise<CatalogFunction | undefined> {
    return this.inSession(async (session) =>
      this.store.fixtures.functionFor(name, session.findObject<CatalogFunction>("function", name)),
    );
  }

  async describeRoutine(name: TableName, routine: RoutineKind): Promise<StoredRoutine | undefined> {
    const kind = objectKindOf(routine);
    const entry = this.routineEntry(name, kind);
    if (!entry) return undefined;
    const { definition, description, provenance } = entry;
    const restore = (): Promise<void> => this.inSession(({ state }) => state.record({ kind, name: entry.name, entry }));
    return { version: hashOf(JSON.stringify(definition)), description, provenance, restore };
  }

  async publishRoutine(
    name: TableName,
    routine: RoutineKind,
    publication: Omit<Publication, "columns">,
  ): Promise<void> {
    this.store.checkWritable();
    const kind = objectKindOf(routine);
    const entry = this.routineEntry(name, kind);
    if (!entry) return;
    const { provenance, description = entry.description } = publication;
    this.store.catalog.applyUnsaved({ kind, name: entry.name, entry: { ...entry, provenance, description } });
  }

  standInVersion(name: TableName): Promise<string | undefined> {
    return this.standIns.version(name);
  }

  async partitionVersions(): Promise<undefined> {
    return undefined;
  }

  async recall(name: TableName): Promise<Provenance | undefined> {
    return (await this.describe(name))?.provenance;
  }

  async remember(name: TableName, provenance: Provenance): Promise<void> {
    const { store } = this;
    store.checkWritable();
    const entry = store.catalog.table(store.qualify(name));
    if (entry) store.catalog.applyUnsaved({ kind: "table", name: entry.table, entry: { ...entry, provenance } });
  }

  rename(table: TableName, name: string, provenance: Provenance | undefined): Promise<void> {
    return this.inSession((session) => session.rename(table, { ...session.qualify(table), name }, provenance));
  }

  describeSchema(table: TableName): Promise<StoredSchema | undefined> {
    return this.inSession((session) => storedSchemaOf(session, table));
  }

  describeDataset(dataset: DatasetName): Promise<StoredDataset | undefined> {
    return this.inSession(async (session) => datasetOf(session, dataset));
  }

  listPublished(): Promise<TableName[]> {
    return this.inSession(async (session) =>
      session.list().flatMap(({ table, provenance }) => (provenance ? [table] : [])),
    );
  }

  sessionFor({ onMadeUpRows = false }: Action): Session {
    return {
      execute: (script) => this.inSession((session) => execute(Object.assign(session, { onMadeUpRows }), script)),
      assert: (name, query) => this.assert(name, query),
      digests: this.digests,
    };
  }

  async settle(): Promise<Settlement> {
    const failure = await this.store.saveRecords();
    return { notices: failure ? [`What was built could not all be recorded: ${failure}`] : [] };
  }

  draft(table: TableName, purpose?: DraftPurpose): Promise<Draft> {
    return LocalDraft.start(this.store, table, purpose);
  }

  async lastPublishing(name: TableName): Promise<LastPublishing | undefined> {
    const { store } = this;
    const published = store.catalog.table(store.qualify(name));
    if (!published?.undo) return undefined;
    const { undo, table } = published;
    const { runId, publishedMs, previous } = undo;
    return {
      runId,
      publishedAt: publishedMs,
      previous,
      isOvertaken: async () => undo.stamp !== published.stamp,
      undo: async (provenance) => {
        if (!previous) throw new Error("There is no previous table.");
        const { entry, statements } = restoring(published, { undo, previous, provenance, home: store.names.of(table) });
        await this.inSession(({ state }) => state.write({ kind: "table", name: table, entry }, statements));
        return storedTableOf(entry);
      },
    };
  }

  appendToLog(log: Log, row: readonly Value[]): Promise<void> {
    return appendToLog(this.store, log, row);
  }

  readFiles(files: readonly LoadedFile[], source: LoadSource): Promise<StoredTable> {
    return this.inSession(async ({ connection }) =>
      storedTableOf(await holdFiles(this.store, connection, files, source)),
    );
  }

  export(table: TableName, path: string, format: "csv" | "parquet"): Promise<number> {
    return this.inSession((session) => exportTable(session, table, { path, format }));
  }

  /** Makes a table here of what a query gives in another local warehouse. */
  copyFrom(other: LocalWarehouse, query: Sql, name: TableName): Promise<void> {
    return other.inSession((session) => storeQuery(this.store, name, { session, query }));
  }

  /** A draft can hold back any script. */
  obstacleToStaging(): undefined {
    return undefined;
  }

  async estimate(): Promise<Estimate> {
    return {};
  }

  expectDatasets(datasets: readonly DatasetName[]): void {
    this.store.expectedDatasets = datasets;
  }

  /** Opening the file has already dropped the drafts that killed runs left. */
  async recover(): Promise<void> {}

  /** Opening the file has already kept other runs out. */
  hold<T>(_: readonly TableName[], work: () => Promise<T>): Promise<T> {
    return work();
  }

  interrupt(): void {
    this.store.engine.interrupt();
  }

  close(): Promise<void> {
    return (this.closing ??= this.store.close());
  }

  private routineEntry(name: TableName, kind: ObjectKind): ObjectEntry | undefined {
    const found = this.store.catalog.get(keyOf(kind, this.store.qualify(name, kind)));
    return found?.kind === "table" ? undefined : found?.entry;
  }

  private async inSession<T>(work: (session: LocalSession) => Promise<T>): Promise<T> {
    if (this.closing) throw new Error("The warehouse is closed.");
    return this.store.engine.using((connection) => work(new LocalSession(this.store, connection)));
  }
}
