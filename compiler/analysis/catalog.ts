// The one catalog of columns through the graph. It holds what each action makes, in run order, so an action's SQL is
// analysed against the tables as that action will find them. Whatever no earlier action makes is looked up in an
// `ExternalCatalog`: the fixtures for `check`, and the warehouse for `plan` and `run` (run/catalog.ts).

import { fullName, shortName, type TableName } from "../base/table-name.js";
import { STRING } from "../base/types.js";
import type { Catalog, CatalogFunction, CatalogRelation, CatalogTable } from "../googlesql/analysis/index.js";
import { metadataColumns } from "../googlesql/analysis/metadata.js";
import { PSEUDO_COLUMNS } from "../googlesql/analysis/pseudo-columns.js";
import { TABLE_SUFFIX } from "../googlesql/analysis/wildcard.js";
import { isTemporary, tableNameOf } from "../googlesql/statements/names.js";
import type { Sources } from "./sources.js";

/** What an action leaves behind for later ones. */
export interface Products {
  readonly tables: readonly CatalogTable[];
  readonly functions: readonly { readonly name: TableName; readonly definition: CatalogFunction }[];
}

/** Describes the tables and functions that exist before a run starts. */
export interface ExternalCatalog {
  table(name: TableName): CatalogRelation | undefined;
  function?(name: TableName): CatalogFunction | undefined;
}

/** Every version of each named thing, by the position in run order of the action that made it. */
class History<T> {
  private readonly versions = new Map<string, Map<number, T>>();
  private readonly namesByPosition = new Map<number, readonly string[]>();

  record(position: number, made: readonly (readonly [string, T])[]): void {
    const before = this.namesByPosition.get(position);
    if (!before && made.length === 0) return;
    for (const name of before ?? []) this.versions.get(name)?.delete(position);
    this.namesByPosition.set(
      position,
      made.map(([name]) => name),
    );
    for (const [name, value] of made) {
      this.versions.set(name, (this.versions.get(name) ?? new Map<number, T>()).set(position, value));
    }
  }

  before(position: number, name: string): T | undefined {
    const versions = this.versions.get(name);
    let latest = -1;
    for (const earlier of versions?.keys() ?? []) if (earlier < position) latest = Math.max(latest, earlier);
    return versions?.get(latest);
  }
}

/** The tables and functions that there are at each point of a run. */
export class ProjectCatalog {
  private readonly tables = new History<CatalogTable>();
  private readonly functions = new History<CatalogFunction>();

  constructor(
    private readonly external: ExternalCatalog,
    private readonly defaultProject?: string,
  ) {}

  /** Replaces what was recorded for the action at that position. */
  record(position: number, { tables, functions }: Products): void {
    this.tables.record(
      position,
      tables.map((table) => [fullName(this.qualify(table.table)), table]),
    );
    this.functions.record(
      position,
      functions.map(({ name, definition }) => [fullName(this.qualify(name)), definition]),
    );
  }

  /** Whether an action before `position` makes the table. */
  makes(table: TableName, position: number): boolean {
    return this.tables.before(position, fullName(this.qualify(table))) !== undefined;
  }

  /** What the action at `position` finds. */
  before(position: number): Catalog {
    return {
      table: (path) => {
        const name = this.qualify(tableNameOf(path));
        return isTemporary(name)
          ? undefined
          : (this.tables.before(position, fullName(name)) ?? this.external.table(name));
      },
      function: (path) => {
        if (path.length < 2) return undefined;
        const name = this.qualify(tableNameOf(path));
        return this.functions.before(position, fullName(name)) ?? this.external.function?.(name);
      },
    };
  }

  private qualify(table: TableName): TableName {
    return table.project || !this.defaultProject ? table : { ...table, project: this.defaultProject };
  }
}

/** External tables as a project's fixtures describe them. A table with no fixture is taken to exist, with any columns. */
export class FixtureCatalog implements ExternalCatalog {
  constructor(
    private readonly fixtures: Sources["fixtures"],
    private readonly functions?: Sources["functions"],
  ) {}

  function(name: TableName): CatalogFunction | undefined {
    return this.functions?.get(shortName(name));
  }

  table(name: TableName): CatalogRelation {
    const columns = metadataColumns(name);
    if (columns) return { kind: "table", table: name, columns };
    return name.name.endsWith("*") ? this.wildcard(name) : this.source(name);
  }

  private source(table: TableName): CatalogTable {
    return {
      kind: "table",
      table,
      columns: this.fixtures.get(shortName(table))?.columns,
      incomplete: this.fixtures.get(shortName(table))?.incomplete,
      // A fixture doesn't say how the real table is stored, so it may have any of these.
      pseudoColumns: PSEUDO_COLUMNS,
    };
  }

  private wildcard(pattern: TableName): CatalogRelation {
    const prefix = pattern.name.slice(0, -1);
    const members = [...this.fixtures.values()]
      .filter(({ table }) => table.dataset === pattern.dataset && table.name.startsWith(prefix))
      .map(({ table: { name } }) => ({ suffix: name.slice(prefix.length), table: this.source({ ...pattern, name }) }));
    if (members.length > 0) return { kind: "wildcard", members };
    return { kind: "table", table: pattern, pseudoColumns: [{ name: TABLE_SUFFIX, type: STRING }] };
  }
}
