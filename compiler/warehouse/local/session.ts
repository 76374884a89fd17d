import { randomUUID } from "node:crypto";
import { UserError } from "../../base/diagnostic.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { sameType, INT64, type Field } from "../../base/types.js";
import { wrap, type Connection, type Statement } from "../../duckdb/connection.js";
import type { Catalog } from "../../googlesql/analysis/catalog.js";
import type { DatasetName } from "../../model/schema.js";
import { duckName } from "../../translate/translation.js";
import { sumOfChanges, type RowChanges, type Rows } from "../warehouse.js";
import { CatalogState, keyOf } from "./catalog.js";
import {
  physicalSql,
  SESSION_DATASET,
  TEMPORARY_SCHEMA,
  type ObjectEntry,
  type ObjectKind,
  type PhysicalName,
  type TableDefinition,
  type TableEntry,
} from "./entries.js";
import type { FixtureFile, FixtureTable } from "./fixtures.js";
import type { PreviousRows } from "./previous.js";
import { sessionCatalog } from "./session-catalog.js";
import type { Store } from "./store.js";
import { noRows, storedRows } from "./stored-values.js";

/** The table that a session is drafting. */
export interface DraftTarget {
  readonly table: TableName;
  readonly physical: PhysicalName;
  /** Absent if the publishing need not be undone. */
  readonly previous?: PreviousRows;
  /** Set before anything is written to `physical`. Until then there is nothing to drop, as for most views. */
  isUsed?: boolean;
}

/**
 * Tables and their catalog, changed together, on one connection. It hides drafts, fixtures and DuckDB's names from
 * the statements that run on it. Each method that changes something does so wholly or not at all.
 */
export class LocalSession {
  readonly state: CatalogState;
  /** Lets DML change a draft's published table itself, uncopied, in a transaction that stays open until it ends. */
  changesInPlace = false;
  /** What its DML has done to each table, by full name. */
  readonly rowChanges = new Map<string, RowChanges>();
  private readonly fixturesRead = new Map<string, FixtureTable>();
  private temporaryTables = 0;

  /** Its scripts work on made-up rows, which need not meet their ASSERTs. */
  onMadeUpRows = false;

  constructor(
    readonly store: Store,
    readonly connection: Connection,
    private readonly draft?: DraftTarget,
  ) {
    this.state = new CatalogState(store, connection, draft && keyOf("table", draft.table));
  }

  get defaultProject(): string | undefined {
    return this.store.options.defaultProject;
  }

  get historyName(): string | undefined {
    return this.store.options.historyName;
  }

  get expectedDatasets(): readonly DatasetName[] {
    return this.store.expectedDatasets;
  }

  /** Whether the script has a transaction open. The one that a draft holds is not the script's. */
  get inTransaction(): boolean {
    return this.state.inTransaction && !this.changesInPlace;
  }

  qualify(table: TableName): TableName {
    const { draft } = this;
    const meansDraft = draft && !table.project && !this.defaultProject && shortName(table) === shortName(draft.table);
    return meansDraft ? draft.table : this.store.qualify(table);
  }

  /** A stored, temporary or drafted table or view; not a fixture. */
  find(table: TableName): TableEntry | undefined {
    const entry = this.entryOf(table);
    return entry && !this.store.fixtures.supersedes(entry) ? entry : undefined;
  }

  findBorrowed(table: TableName): TableEntry | undefined {
    return this.store.borrowedTable(table);
  }

  listBorrowed(): TableEntry[] {
    return this.store.catalog.borrowedTables();
  }

  list(): TableEntry[] {
    return this.state
      .all()
      .flatMap(({ kind, entry }) =>
        kind === "table" && entry && !this.store.fixtures.supersedes(entry) ? [entry] : [],
      );
  }

  /** Gives what `analysis` gives, after running it again if it asked for fixtures that were not read yet. */
  async analyse<T>(analysis: (catalog: Catalog) => T): Promise<T> {
    const { fixtures } = this.store;
    for (;;) {
      const unread: FixtureFile[] = [];
      const catalog = sessionCatalog(this, fixtures, (table, file) => {
        const fixture = fixtures.ifRead(file);
        if (fixture) this.fixturesRead.set(shortName(table), fixture);
        else unread.push(file);
        return fixture;
      });
      try {
        const result = analysis(catalog);
        if (unread.length === 0) return result;
      } catch (error) {
        if (unread.length === 0) throw error;
      }
      for (const file of unread) await fixtures.read(file);
    }
  }

  /** What follows FROM to read a table that analysis has found. */
  tableSql(table: TableName): string {
    const entry = this.find(table);
    if (!entry) return this.fixtureOf(table).sql;
    if (entry.kind === "view") return this.store.views.placeOf(entry.table);
    return entry.physical ? physicalSql(entry.physical) : `(${noRows(entry.columns)})`;
  }

  /** For a table that analysis has found. A fixture's shard counts the rows of its whole family. */
  rowCountOf(table: TableName): number {
    return (this.find(table) ?? this.fixtureOf(table)).rowCount;
  }

  async query(query: Statement, columns: readonly Field[]): Promise<Rows> {
    const types = columns.map(({ type }) => type);
    return { columns, rows: await this.guarded(this.connection.read(query, types)) };
  }

  /** Gives the number of rows written. Only within `changeRows` or `alter` may it change a table. */
  run(statement: Statement): Promise<number> {
    return this.guarded(this.connection.run(statement));
  }

  /** Makes room for the copies of those among the tables that a fixture stands in for. */
  async prepareToChange(tables: readonly TableName[]): Promise<void> {
    for (const table of tables) if (this.store.fixtures.find(table)) await this.placeFor(this.qualify(table));
  }

  /** Creates or replaces a table, with the rows of `select`, whose columns match by position. Gives their number. */
  async createTable(definition: TableDefinition, select?: Statement): Promise<number> {
    const table = this.qualify(definition.table);
    const physical = await this.placeFor(table);
    const create = async (): Promise<number> => {
      const rows = wrap(select ?? noRows(definition.columns), (sql) => storedRows(sql, definition.columns));
      const rowCount = await this.run(wrap(rows, (sql) => createSql(physical, sql)));
      const fixture = this.state.isOwn("table", table) ? undefined : this.store.fixtures.copyOf(table, true);
      await this.record({ ...newEntry(definition, table), physical, rowCount, fixture });
      return rowCount;
    };
    return this.state.isOwn("table", table) ? create() : this.state.atomically(create);
  }

  /** Creates a view, or replaces whatever has its name. */
  async createView(definition: TableDefinition): Promise<void> {
    const table = this.qualify(definition.table);
    if (this.isDrafted(table) && !this.draft?.isUsed) return this.record(newEntry(definition, table));
    await this.state.atomically(async () => {
      await this.dropRows(table);
      await this.record(newEntry(definition, table));
    });
  }

  /** Lets `change` run DML on the DuckDB table that it is given. It says how many rows it changed. */
  async changeRows(table: TableName, change: (physicalSql: string) => Promise<number>): Promise<number> {
    const isFixture = !this.find(table) && !this.isDrafted(this.qualify(table));
    return this.changing(table, async (entry, sql) => {
      const changed = await change(sql);
      if (changed === 0 && isFixture) await this.drop(table);
      if (changed === 0) return changed;
      const [[count] = []] = await this.connection.read(`SELECT count(*) FROM ${sql}`, [INT64]);
      const fixture = entry.fixture && { ...entry.fixture, hasOwnRows: true };
      await this.record({ ...entry, stamp: randomUUID(), rowCount: Number(count), modifiedMs: Date.now(), fixture });
      return changed;
    });
  }

  /** Comes within `changeRows`, before DML removes all of a table's rows, or those that its staged changes name. */
  async keepForRollback(table: TableName, which: "all" | "changed"): Promise<void> {
    const entry = this.isDrafted(this.qualify(table)) ? this.find(table) : undefined;
    if (entry && entry.physical?.name !== this.draft?.physical.name)
      await this.draft?.previous?.keepRemoved(entry, which, (sql) => this.run(sql));
  }

  countChanges(table: TableName, changes: RowChanges): void {
    const name = fullName(this.qualify(table));
    const earlier = this.rowChanges.get(name);
    this.rowChanges.set(name, earlier ? sumOfChanges([earlier, changes]) : changes);
    const { added, changed, removed } = changes;
    this.store.hasChangedRows ||= changed + removed > 0 || (added > 0 && added !== this.find(table)?.rowCount);
  }

  /** Gives a table or a view a new definition. If its columns change, `select` gives its rows in their new shape. */
  async alter(definition: TableDefinition, select?: () => Statement): Promise<void> {
    const table = this.qualify(definition.table);
    const existing = this.find(table);
    if (existing && !select) {
      const stamp = existing.query === definition.query ? existing.stamp : randomUUID();
      return this.record({ ...existing, ...definitionOf(definition), table, stamp });
    }
    await this.changing(table, async (entry) => {
      const { physical } = entry;
      if (select && physical)
        await this.run(wrap(select(), (sql) => createSql(physical, storedRows(sql, definition.columns))));
      // To drop, rename or convert a column changes the rows, where to add one does not.
      const keepsValues = entry.columns.every(({ name, type }) =>
        definition.columns.some((column) => column.name === name && sameType(column.type, type)),
      );
      const fixture = entry.fixture && { ...entry.fixture, hasOwnRows: entry.fixture.hasOwnRows || !keepsValues };
      await this.record({ ...entry, ...definitionOf(definition), table, stamp: randomUUID(), fixture });
    });
  }

  async drop(table: TableName): Promise<void> {
    const name = this.qualify(table);
    await this.state.atomically(async () => {
      await this.dropRows(name);
      await this.state.record({ kind: "table", name });
    });
  }

  /** Moves a table to a name that is free. With a provenance, it stays as its last run published it. */
  async rename(from: TableName, to: TableName, provenance?: TableEntry["provenance"]): Promise<void> {
    const entry = this.find(from);
    if (!entry) throw notFound(from);
    if (entry.kind === "table") await this.placeFor(this.qualify(to));
    await this.state.atomically(async () => {
      const renamed = { ...entry, table: to };
      if (entry.kind === "view") await this.createView(renamed);
      else await this.createTable(renamed, `FROM ${this.tableSql(from)}`);
      const moved = provenance && this.find(to);
      if (moved) await this.record({ ...moved, provenance, stamp: entry.stamp, publishedStamp: entry.publishedStamp });
      await this.drop(from);
    });
  }

  findObject<T extends object>(kind: ObjectKind, name: TableName): T | undefined {
    const found = this.state.get(kind, this.store.qualify(name, kind));
    return (found?.entry as ObjectEntry<T> | undefined)?.definition;
  }

  listObjects<T extends object>(kind: ObjectKind): ObjectEntry<T>[] {
    return this.state
      .all()
      .flatMap((found) => (found.kind === kind && found.entry ? [found.entry as ObjectEntry<T>] : []));
  }

  /** The definition is kept as JSON. A function's must be a `CatalogFunction`, which analysis then finds. */
  putObject(kind: ObjectKind, given: TableName, definition: object): Promise<void> {
    const name = this.store.qualify(given, kind);
    return this.state.record({ kind, name, entry: { name, definition } });
  }

  dropObject(kind: ObjectKind, name: TableName): Promise<void> {
    return this.state.record({ kind, name: this.store.qualify(name, kind) });
  }

  /** Runs `work` once no other session's statement is writing to the name. */
  inTurn<T>(name: TableName, work: () => Promise<T>): Promise<T> {
    return name.dataset === SESSION_DATASET ? work() : this.store.inTurn(this.qualify(name), work);
  }

  begin(): Promise<void> {
    return this.state.begin();
  }

  commit(): Promise<void> {
    return this.state.commit();
  }

  rollback(): Promise<void> {
    return this.state.rollback();
  }

  async dropTemporaryTables(): Promise<void> {
    for (const { kind, entry } of this.state.takeTemporary()) {
      if (kind === "table" && entry?.physical) await this.run(`DROP TABLE ${physicalSql(entry.physical)}`);
    }
  }

  private async guarded<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      await this.state.markFailed();
      throw error;
    }
  }

  private entryOf(table: TableName): TableEntry | undefined {
    const found = this.state.get("table", this.qualify(table));
    return found?.kind === "table" ? found.entry : undefined;
  }

  private record(entry: TableEntry): Promise<void> {
    return this.state.record({ kind: "table", name: entry.table, entry });
  }

  private fixtureOf(table: TableName): FixtureTable {
    const fixture = this.fixturesRead.get(shortName(table));
    if (!fixture) throw notFound(table);
    return fixture;
  }

  isDrafted(table: TableName): boolean {
    return this.draft !== undefined && fullName(table) === fullName(this.draft.table);
  }

  /** Where this session writes the table's rows. */
  private async placeFor(table: TableName): Promise<PhysicalName> {
    this.store.checkNotBorrowed(table);
    if (table.dataset === SESSION_DATASET) {
      return this.find(table)?.physical ?? { schema: TEMPORARY_SCHEMA, name: `t${++this.temporaryTables}` };
    }
    const draft = this.isDrafted(table) ? this.draft : undefined;
    if (draft) draft.isUsed = true;
    const physical = draft?.physical ?? this.store.names.of(table);
    await this.store.prepareSchema(physical);
    return physical;
  }

  /** A draft's published rows are left to its publishing. */
  private async dropRows(table: TableName): Promise<void> {
    this.store.checkNotBorrowed(table);
    const physical = this.isDrafted(table) ? this.draft?.physical : this.entryOf(table)?.physical;
    if (physical && physical.schema !== TEMPORARY_SCHEMA) this.store.checkWritable();
    if (physical) await this.run(`DROP TABLE IF EXISTS ${physicalSql(physical)}`);
  }

  /** Runs `change` on rows that this session may write to: those of a fixture or a published table are copied first. */
  private async changing<T>(given: TableName, change: (entry: TableEntry, sql: string) => Promise<T>): Promise<T> {
    const table = this.qualify(given);
    const found = this.find(table);
    const inPlace = this.changesInPlace && this.isDrafted(table) ? found?.physical : undefined;
    const physical = inPlace ?? (await this.placeFor(table));
    if (inPlace && !this.state.inTransaction) await this.state.begin();
    return this.state.atomically(async () => {
      let entry = found ?? {
        ...newEntry({ table, kind: "table", columns: this.fixtureOf(table).columns }, table),
        fixture: this.store.fixtures.copyOf(table, false),
      };
      if (entry.physical?.name !== physical.name) {
        const rowCount = await this.run(createSql(physical, `FROM ${this.tableSql(table)}`));
        entry = { ...entry, physical, rowCount };
        await this.record(entry);
      }
      return change(entry, physicalSql(physical));
    });
  }
}

function createSql(physical: PhysicalName, query: string): string {
  const isTemporary = physical.schema === TEMPORARY_SCHEMA;
  const target = isTemporary ? `TEMP TABLE ${duckName(physical.name)}` : `TABLE ${physicalSql(physical)}`;
  return `CREATE OR REPLACE ${target} AS ${query}`;
}

/** Only the definition's own keys, as callers may pass a whole entry. */
function definitionOf(definition: TableDefinition): TableDefinition {
  const { table, kind, columns, query, columnNames, description, notes, details } = definition;
  return { table, kind, columns, query, columnNames, description, notes, details };
}

export function newEntry(definition: TableDefinition, table: TableName): TableEntry {
  return { ...definitionOf(definition), table, stamp: randomUUID(), rowCount: 0, createdMs: Date.now() };
}

const notFound = (table: TableName): UserError =>
  new UserError({ code: "unknown-table", message: `Table ${shortName(table)} was not found.` });
