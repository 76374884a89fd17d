import { UserError } from "../../base/diagnostic.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { STRING } from "../../base/types.js";
import type { Connection } from "../../duckdb/connection.js";
import { duckString } from "../../translate/translation.js";
import { SESSION_DATASET, type ObjectEntry, type ObjectKind, type TableEntry } from "./entries.js";
import { CATALOG_TABLE } from "./file.js";
import type { Store } from "./store.js";

/** One entry to write or, if it is absent, to remove. */
export type CatalogChange =
  | { readonly kind: "table"; readonly name: TableName; readonly entry?: TableEntry }
  | { readonly kind: ObjectKind; readonly name: TableName; readonly entry?: ObjectEntry };

export type EntryKind = CatalogChange["kind"];

export const keyOf = (kind: EntryKind, name: TableName): string => `${kind} ${fullName(name)}`;

/** The committed catalog. It is read once and kept in memory, as no other process can write to the file meanwhile. */
export class StoredCatalog {
  private readonly entries = new Map<string, CatalogChange>();
  private readonly projects = new Map<string, Set<string | undefined>>();
  /** In memory, but not yet in the file. */
  private readonly unsaved = new Map<string, CatalogChange>();
  /** The keys that may have a row in the file, even if only in an open transaction. */
  private readonly written = new Set<string>();
  /** Those of another environment's file (borrowed.ts). They are found by name, but are in no list. */
  readonly borrowed = new Map<string, CatalogChange>();

  static async read(connection: Connection): Promise<StoredCatalog> {
    const catalog = new StoredCatalog();
    const rows = await connection.read(`SELECT kind, entry FROM ${CATALOG_TABLE}`, [STRING, STRING]);
    for (const [kind, json] of rows) {
      const entry = JSON.parse(String(json)) as TableEntry | ObjectEntry;
      catalog.apply({ kind, name: "table" in entry ? entry.table : entry.name, entry } as CatalogChange);
    }
    for (const key of catalog.entries.keys()) catalog.written.add(key);
    return catalog;
  }

  get(key: string): CatalogChange | undefined {
    return this.entries.get(key) ?? this.borrowed.get(key);
  }

  table(name: TableName): TableEntry | undefined {
    const found = this.get(keyOf("table", name));
    return found?.kind === "table" ? found.entry : undefined;
  }

  all(): Iterable<readonly [string, CatalogChange]> {
    return this.entries;
  }

  tables(): TableEntry[] {
    return [...this.entries.values()].flatMap(({ kind, entry }) => (kind === "table" && entry ? [entry] : []));
  }

  borrowedTables(): TableEntry[] {
    return [...this.borrowed.values()].flatMap(({ kind, entry }) => (kind === "table" && entry ? [entry] : []));
  }

  /** The projects that have something of this kind, dataset and name. */
  projectsWith(kind: EntryKind, name: TableName): (string | undefined)[] {
    return [...(this.projects.get(`${kind} ${shortName(name)}`) ?? [])];
  }

  /** Takes note of a change that has been committed. */
  apply(change: CatalogChange): void {
    const key = keyOf(change.kind, change.name);
    const shortKey = `${change.kind} ${shortName(change.name)}`;
    const projects = this.projects.get(shortKey) ?? new Set();
    this.projects.set(shortKey, projects);
    this.unsaved.delete(key);
    if (change.entry) {
      this.entries.set(key, change);
      projects.add(change.name.project);
    } else {
      this.entries.delete(key);
      projects.delete(change.name.project);
    }
  }

  /** For a change that no rows depend on, and that a killed run may as well lose: it costs no commit of its own. */
  applyUnsaved(change: CatalogChange): void {
    this.apply(change);
    this.unsaved.set(keyOf(change.kind, change.name), change);
  }

  async save(connection: Connection): Promise<void> {
    if (this.unsaved.size > 0) await connection.runAtomically(this.sqlFor([...this.unsaved.values()]));
    this.unsaved.clear();
  }

  /** The statements that write changes to the file. A new entry is spared the search through all the others. */
  sqlFor(changes: readonly CatalogChange[]): string {
    const oldKeys: string[] = [];
    const rows: string[] = [];
    for (const { kind, name, entry } of changes) {
      const key = keyOf(kind, name);
      if (!entry || this.written.has(key)) oldKeys.push(duckString(key));
      if (entry) rows.push(`(${[kind, fullName(name), JSON.stringify(entry)].map(duckString).join(", ")})`);
      this.written.add(key);
    }
    const remove = `DELETE FROM ${CATALOG_TABLE} WHERE kind || ' ' || name IN (${oldKeys.join(", ")})`;
    const add = `INSERT INTO ${CATALOG_TABLE} VALUES ${rows.join(", ")}`;
    return [...(oldKeys.length > 0 ? [remove] : []), ...(rows.length > 0 ? [add] : [])].join("; ");
  }
}

type Changes = Map<string, CatalogChange>;

/** The catalog as one session sees it, kept in step with that session's transaction. */
export class CatalogState {
  /** Temporary tables and a draft's table: no other session sees them, and they are not written to the catalog. */
  private own: Changes = new Map();
  private transaction?: { readonly changes: Changes; readonly ownBefore: Changes; failed: boolean };

  constructor(
    private readonly store: Store,
    private readonly connection: Connection,
    private readonly draftKey?: string,
  ) {}

  get inTransaction(): boolean {
    return this.transaction !== undefined;
  }

  get hasFailed(): boolean {
    return this.transaction?.failed ?? false;
  }

  /** The name must be qualified. */
  get(kind: EntryKind, name: TableName): CatalogChange | undefined {
    const key = keyOf(kind, name);
    return this.own.get(key) ?? this.transaction?.changes.get(key) ?? this.store.catalog.get(key);
  }

  all(): CatalogChange[] {
    return [...new Map([...this.store.catalog.all(), ...(this.transaction?.changes ?? []), ...this.own]).values()];
  }

  /** Forgets the temporary entries, and gives them. */
  takeTemporary(): CatalogChange[] {
    const temporary = [...this.own].filter(([key]) => key !== this.draftKey);
    for (const [key] of temporary) this.own.delete(key);
    return temporary.map(([, change]) => change);
  }

  isOwn(kind: EntryKind, name: TableName): boolean {
    return name.dataset === SESSION_DATASET || keyOf(kind, name) === this.draftKey;
  }

  async record(change: CatalogChange): Promise<void> {
    this.store.checkNotBorrowed(change.name);
    if (this.isOwn(change.kind, change.name)) this.own.set(keyOf(change.kind, change.name), change);
    else await this.write(change);
  }

  /** Writes a change to the file's catalog after the statements that it describes, in the open transaction or one of its own. */
  async write(change: CatalogChange, statements: readonly string[] = []): Promise<void> {
    const { store, connection, transaction } = this;
    store.checkWritable();
    const sql = [...statements, store.catalog.sqlFor([change])].join(";\n");
    await (transaction ? connection.run(sql) : connection.runAtomically(sql));
    if (transaction) transaction.changes.set(keyOf(change.kind, change.name), change);
    else store.catalog.apply(change);
  }

  /** Runs `work` in the open transaction, or else in one of its own. */
  async atomically<T>(work: () => Promise<T>): Promise<T> {
    if (this.transaction) return work();
    await this.begin();
    try {
      const result = await work();
      await this.commit();
      return result;
    } finally {
      await this.rollback();
    }
  }

  async begin(): Promise<void> {
    await this.connection.begin();
    this.transaction = { changes: new Map(), ownBefore: new Map(this.own), failed: false };
  }

  async commit(): Promise<void> {
    const { transaction } = this;
    try {
      if (transaction?.failed) {
        throw new UserError({
          code: "transaction-failed",
          message: "The changes cannot be committed, since an earlier statement of the transaction failed.",
        });
      }
      await this.connection.commit();
    } catch (error) {
      await this.rollback();
      throw error;
    }
    this.transaction = undefined;
    for (const change of transaction?.changes.values() ?? []) this.store.catalog.apply(change);
  }

  async rollback(): Promise<void> {
    if (this.transaction) this.own = this.transaction.ownBefore;
    this.transaction = undefined;
    await this.connection.rollback();
  }

  /**
   * DuckDB runs nothing more in a transaction after an error, but an exception handler has to. So the changes are
   * undone at once, and what follows runs in a transaction that can only be rolled back.
   */
  async markFailed(): Promise<void> {
    if (!this.transaction) return;
    await this.rollback();
    await this.connection.begin();
    this.transaction = { changes: new Map(), ownBefore: new Map(this.own), failed: true };
  }
}
