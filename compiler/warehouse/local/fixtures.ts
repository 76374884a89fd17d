import { basename, dirname, join, resolve } from "node:path";
import { hashOf, hashOfFileSync } from "../../base/hash.js";
import { suggest } from "../../base/suggest.js";
import { shortName, type TableName } from "../../base/table-name.js";
import type { Engine } from "../../duckdb/index.js";
import type { CatalogFunction, CatalogProblem } from "../../googlesql/analysis/catalog.js";
import { isTemporary } from "../../googlesql/statements/names.js";
import { shownPath, type DataFile } from "../../load/find-files.js";
import { fileAt, listFixtures, namesIn, type FixtureFamily, type FixtureFile } from "../../load/find-fixtures.js";
import { findFunctionFile, readFunctionFixture, readLibrary } from "../../load/fixture-functions.js";
import { madeUpValue } from "../../synthetic/statements.js";
import { duckString } from "../../translate/translation.js";
import type { FixtureCopy, TableEntry } from "./entries.js";
import { FILE_COLUMN, openFixture, type FixtureTable } from "./fixture-rows.js";

export type { FixtureFile, FixtureTable };

const versionOf = (family: FixtureFamily): string => JSON.stringify(family);

/**
 * The files that stand in for tables. Each is read when first needed, and again once edited. Only a statement that
 * changes such a table stores a copy of it, and the copy holds only for as long as the files stay as they were.
 */
export class Fixtures {
  private readonly tables = new Map<string, FixtureTable>();
  private readonly readings = new Map<string, Promise<void>>();
  private readonly hashes = new Map<string, string>();
  private readonly definitions = new Map<string, CatalogFunction | undefined>();
  private readonly folder?: string;

  constructor(
    private readonly engine: Engine,
    folder: string | undefined,
    /** Holds made-up fixtures, for the tables to which the user's give no rows. */
    private readonly madeUpFolder?: string,
    /** Where large fixtures are cached. */
    private readonly workFolder?: string,
  ) {
    this.folder = folder && resolve(folder);
  }

  find(table: TableName): FixtureFile | undefined {
    return this.list(table.dataset, (name) => name === table.name)[0];
  }

  list(dataset: string, wanted: (name: string) => boolean): FixtureFile[] {
    const [own = [], madeUp = []] = [this.folder, this.madeUpFolder].map((folder) =>
      folder ? listFixtures(folder, dataset, wanted) : [],
    );
    const byName = new Map([...own, ...madeUp, ...own.filter(({ rows }) => rows)].map((file) => [file.name, file]));
    return [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** What a call runs: the stored function if that can run here, or else what the fixtures supply of it, or a made-up value. */
  functionFor(name: TableName, stored: CatalogFunction | undefined): CatalogFunction | undefined {
    if (stored ? stored.kind !== "external" : isTemporary(name)) return stored;
    const [own, madeUp] = [this.folder, this.madeUpFolder].map((folder) =>
      folder ? this.definitionIn(folder, name) : undefined,
    );
    const definition = own ?? stored;
    const libraryCode = definition?.libraries?.map((address) => this.folder && readLibrary(this.folder, address));
    if (definition && libraryCode?.every((code) => code !== undefined))
      return { ...definition, kind: "javascript", libraryCode };
    const found = own ?? madeUp ?? stored;
    const isMadeUp = this.madeUpFolder && found?.kind === "external" && found.returns;
    return isMadeUp ? { ...found, kind: "sql", body: madeUpValue(found.returns) } : found;
  }

  /** The datasets that have a folder. */
  datasets(): string[] {
    return [this.folder, this.madeUpFolder].flatMap((folder) =>
      folder ? namesIn(folder).filter((name) => !fileAt(join(folder, name))) : [],
    );
  }

  /** The mark for a table that is stored now, if a fixture has its name. */
  copyOf(table: TableName, hasOwnRows: boolean): FixtureCopy | undefined {
    const contents = this.contentsOf(table);
    return contents === undefined ? undefined : { contents, hasOwnRows };
  }

  /** True for a copy that has no rows of its own, and whose files have changed. The files then count instead. */
  supersedes({ table, fixture }: TableEntry): boolean {
    if (!fixture || fixture.hasOwnRows || !this.folder) return false;
    return this.contentsOf(table) !== fixture.contents;
  }

  /** Set if both a copy's rows and its files have changed. Either could be the one that is meant. */
  conflictWith({ table, fixture }: TableEntry): CatalogProblem | undefined {
    const contents = fixture?.hasOwnRows ? this.contentsOf(table) : undefined;
    if (contents === undefined || contents === fixture?.contents) return undefined;
    const path = shownPath(this.filesOf(table)[0]?.path ?? "", this.projectFolder);
    return {
      kind: "problem",
      code: "stale-fixture",
      message: `The fixture ${path} has changed, but the warehouse has a copy of ${shortName(table)} whose rows SQL has changed.`,
      hint: `To use the file, drop the copy: ${suggest("query", `DROP TABLE ${shortName(table)}`)}. To keep the copy, undo the edit or remove the file.`,
    };
  }

  /** The file to create for a table. */
  pathFor({ dataset, name }: TableName): string | undefined {
    return this.folder && `${basename(this.folder)}/${dataset}/${name}.csv (or .jsonl, or .parquet)`;
  }

  ifRead({ rows, family }: FixtureFile): FixtureTable | undefined {
    const read = this.tables.get(versionOf(family));
    if (!read) return undefined;
    const file = duckString(rows ? shownPath(rows.path, this.projectFolder) : "");
    return { ...read, sql: `(SELECT * EXCLUDE (${FILE_COLUMN}) FROM ${read.sql} WHERE ${FILE_COLUMN} = ${file})` };
  }

  read({ family }: FixtureFile): Promise<void> {
    const version = versionOf(family);
    const reading = this.readings.get(version) ?? this.load(family).finally(() => this.readings.delete(version));
    this.readings.set(version, reading);
    return reading;
  }

  private definitionIn(folder: string, name: TableName): CatalogFunction | undefined {
    const path = findFunctionFile(folder, name);
    if (!path) return undefined;
    const version = `${path} ${hashOfFileSync(path)}`;
    if (!this.definitions.has(version)) this.definitions.set(version, readFunctionFixture(folder, name));
    return this.definitions.get(version);
  }

  private filesOf(table: TableName): DataFile[] {
    const found = this.find(table);
    return [found?.rows, found?.family.schema].filter((file) => file !== undefined);
  }

  private contentsOf(table: TableName): string | undefined {
    const hashes = this.filesOf(table).map((file) => {
      const version = JSON.stringify(file);
      const hash = this.hashes.get(version) ?? hashOfFileSync(file.path);
      this.hashes.set(version, hash);
      return hash;
    });
    return hashes.length > 0 ? hashOf(hashes) : undefined;
  }

  private get projectFolder(): string {
    return dirname(this.folder ?? ".");
  }

  private async load(family: FixtureFamily): Promise<void> {
    if (this.tables.has(versionOf(family))) return;
    const source = { family, projectFolder: this.projectFolder, workFolder: this.workFolder };
    this.tables.set(versionOf(family), await this.engine.using((connection) => openFixture(connection, source)));
  }
}
