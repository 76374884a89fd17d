import { dirname, resolve } from "node:path";
import { UserError } from "../../base/diagnostic.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { INTERRUPTED, unlessEngineFailed } from "../../duckdb/errors.js";
import type { Engine } from "../../duckdb/index.js";
import type { Deferral } from "../../environment/deferral.js";
import type { DatasetName } from "../../model/schema.js";
import { duckName } from "../../translate/translation.js";
import { isTooOldToUndo } from "../warehouse.js";
import { keyOf, StoredCatalog, type CatalogChange, type EntryKind } from "./catalog.js";
import {
  PhysicalNames,
  physicalSql,
  PREVIOUS_MARK,
  SESSION_DATASET,
  STORE,
  type PhysicalName,
  type TableEntry,
} from "./entries.js";
import { openFile, type WarehouseFile } from "./file.js";
import { Fixtures } from "./fixtures.js";
import { KnownViews } from "./views.js";

export interface LocalOptions {
  /** The DuckDB file, or ":memory:". */
  readonly path: string;
  /** What `dataset.table` means. Without it, the one project that has such a table. */
  readonly defaultProject?: string;
  /** What the table of past runs is called. */
  readonly historyName?: string;
  /** Holds `<dataset>/<table>.csv` and the like, for tables that the warehouse lacks. */
  readonly fixturesFolder?: string;
  /** Holds made-up fixtures, behind those. */
  readonly madeUpFolder?: string;
  /** Where large fixtures are cached, even if the warehouse is open for reading only. */
  readonly workFolder?: string;
  /** Shares the file with other readers, and refuses to change it. */
  readonly readOnly?: boolean;
  /** Decides how a new file is laid out. */
  readonly hasLargeTables?: boolean;
}

/** Another environment's file, which is open for as long as this one. */
interface Lender extends Deferral {
  close(): Promise<void>;
}

/** What all the sessions on one warehouse share. */
export class Store {
  readonly engine: Engine;
  readonly names: PhysicalNames;
  readonly fixtures: Fixtures;
  readonly views: KnownViews;
  /** Those that the run under way builds in. They exist even while they are empty. */
  expectedDatasets: readonly DatasetName[] = [];
  /** DML has changed stored rows, which may have left gaps in the file. */
  hasChangedRows = false;
  /** The tables that were made for a rollback since the file was opened. */
  readonly keptForRollback: PhysicalName[] = [];
  private lender?: Lender;
  /** By full name: when the last statement in line for a table will have ended. */
  private readonly turns = new Map<string, Promise<unknown>>();
  private readonly schemas = new Map<string, Promise<unknown>>();

  private constructor(
    readonly options: LocalOptions,
    private readonly file: WarehouseFile,
    readonly catalog: StoredCatalog,
  ) {
    this.engine = file.engine;
    this.names = new PhysicalNames(options.defaultProject, catalog.tables());
    this.fixtures = new Fixtures(this.engine, options.fixturesFolder, options.madeUpFolder, options.workFolder);
    this.views = new KnownViews(this.engine);
  }

  static async open(options: LocalOptions): Promise<Store> {
    const file = await openFile(options.path, options.readOnly ?? false, options.hasLargeTables);
    try {
      return new Store(options, file, await file.engine.using(StoredCatalog.read));
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  /** Data files are named from here in messages. */
  get projectFolder(): string {
    const { fixturesFolder } = this.options;
    return fixturesFolder ? dirname(resolve(fixturesFolder)) : process.cwd();
  }

  /** The name with its project filled in. */
  qualify(name: TableName, kind: EntryKind = "table"): TableName {
    const inProject = (project?: string): TableName =>
      project ? { project, dataset: name.dataset, name: name.name } : { dataset: name.dataset, name: name.name };
    if (name.dataset === SESSION_DATASET) return inProject(undefined);
    if (name.project) return inProject(name.project);
    const { defaultProject } = this.options;
    const projects = this.catalog.projectsWith(kind, name);
    if (defaultProject || projects.includes(undefined)) return inProject(defaultProject);
    if (projects.length <= 1) return inProject(projects[0]);
    throw new UserError({
      code: "ambiguous-table",
      message: `${shortName(name)} is in several projects: ${projects.toSorted().join(", ")}.`,
      hint: `Name the project, as in \`${fullName(inProject(projects[0]))}\`.`,
    });
  }

  /** Statements that write to one name wait for each other, as on BigQuery; DuckDB would fail all but the first. */
  inTurn<T>(name: TableName, work: () => Promise<T>): Promise<T> {
    const done = (this.turns.get(fullName(name)) ?? Promise.resolve()).then(work);
    this.turns.set(fullName(name), Promise.allSettled([done]));
    return done;
  }

  borrow(lender: Lender, entries: readonly CatalogChange[]): void {
    this.lender = lender;
    for (const entry of entries) this.catalog.borrowed.set(keyOf(entry.kind, entry.name), entry);
  }

  /** The table that has this name in the file of the environment that this one defers to. */
  borrowedTable(name: TableName): TableEntry | undefined {
    return this.lender && this.catalog.table(this.lender.nameHere(name));
  }

  checkNotBorrowed(name: TableName): void {
    const other = this.lender?.other.name;
    if (!other || !name.project?.startsWith(`${other}:`)) return;
    throw new UserError({
      code: "outside-environment",
      message: `This is not run while deferring to ${other}, as it would change ${shortName(name)}.`,
      hint: `Nothing is written to ${other}. To change a table here, select it so that it is built here.`,
    });
  }

  checkWritable(): void {
    if (!this.options.readOnly) return;
    throw new UserError({ code: "read-only", message: "The warehouse is open for reading only." });
  }

  /** Makes each schema once, outside any transaction, since two that both made it would conflict. */
  async prepareSchema({ schema }: PhysicalName): Promise<void> {
    this.checkWritable();
    await this.file.swept;
    const key = schema.toLowerCase();
    const create = `CREATE SCHEMA IF NOT EXISTS ${STORE}.${duckName(schema)}`;
    const made = this.schemas.get(key) ?? this.engine.using((connection) => connection.run(create));
    this.schemas.set(key, made);
    await made.catch((error: unknown) => {
      this.schemas.delete(key);
      throw error;
    });
  }

  /** Writes the changes to the catalog that no rows depend on. Gives the cause if the engine could not. */
  async saveRecords(): Promise<string | undefined> {
    try {
      await this.engine.using((connection) => this.catalog.save(connection));
      return undefined;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      // After an interrupt, closing saves them.
      return error.diagnostics[0]?.code === INTERRUPTED.code ? undefined : error.message;
    }
  }

  /** All that was committed is safe by now, so a failure to tidy the file is none of the command's. */
  async close(): Promise<void> {
    try {
      await this.file.swept;
      await this.engine.disconnect();
      await this.saveRecords();
      await this.dropUselessRows().catch(unlessEngineFailed);
      if (this.hasChangedRows) await this.engine.enableVacuum().catch(unlessEngineFailed);
    } finally {
      await this.file.close();
      await this.lender?.close();
    }
  }

  /** Rows that no rollback can reach any more must not linger, least of all those that someone has deleted since. */
  private async dropUselessRows(): Promise<void> {
    const found = (await this.file.swept).filter(({ name }) => name.endsWith(PREVIOUS_MARK));
    const useless = new Map([...found, ...this.keptForRollback].map((one) => [physicalSql(one).toLowerCase(), one]));
    for (const { undo, stamp } of this.catalog.tables()) {
      if (undo?.physical && undo.stamp === stamp && !isTooOldToUndo(undo.publishedMs))
        useless.delete(physicalSql(undo.physical).toLowerCase());
    }
    const drops = [...useless.values()].map((one) => `DROP TABLE IF EXISTS ${physicalSql(one)}`);
    if (drops.length > 0) await this.engine.using((connection) => connection.runAtomically(drops.join("; ")));
  }
}
