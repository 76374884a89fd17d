import { UserError } from "../../base/diagnostic.js";
import { suggest } from "../../base/suggest.js";
import { shortName, type TableName } from "../../base/table-name.js";
import { nearestName } from "../../base/wording.js";
import type {
  Catalog,
  CatalogFunction,
  CatalogProblem,
  CatalogRelation,
  CatalogTable,
} from "../../googlesql/analysis/catalog.js";
import { isMetadata } from "../../googlesql/analysis/metadata.js";
import { ingestionUnitOf } from "../../googlesql/statements/definitions.js";
import { SESSION_DATASET, tableNameOf } from "../../googlesql/statements/names.js";
import type { DatasetName } from "../../model/schema.js";
import type { ObjectEntry, ObjectKind, TableEntry } from "./entries.js";
import type { FixtureFile, Fixtures, FixtureTable } from "./fixtures.js";
import { metadataView, type Inventory, type Listed } from "./information-schema.js";

/** The part of a session that names are looked up in. */
interface Tables {
  readonly defaultProject?: string;
  readonly historyName?: string;
  readonly expectedDatasets: readonly DatasetName[];
  qualify(table: TableName): TableName;
  find(table: TableName): TableEntry | undefined;
  list(): TableEntry[];
  /** These two look in the file of the environment that this one defers to. */
  findBorrowed(table: TableName): TableEntry | undefined;
  listBorrowed(): TableEntry[];
  findObject<T extends object>(kind: ObjectKind, name: TableName): T | undefined;
  listObjects<T extends object>(kind: ObjectKind): ObjectEntry<T>[];
}

/** Gives a fixture if it has been read, and otherwise asks for it. */
type FixtureSource = (table: TableName, file: FixtureFile) => FixtureTable | undefined;

/** What names mean in a session: its tables, and fixtures in place of those that it lacks. */
export function sessionCatalog(tables: Tables, fixtures: Fixtures, fixtureSource: FixtureSource): Catalog {
  const lookup = new TableLookup(tables, fixtures, fixtureSource);
  return {
    table(path) {
      try {
        return lookup.relation(path);
      } catch (error) {
        // As a problem, it gets the place of the name.
        const [diagnostic] = error instanceof UserError ? error.diagnostics : [];
        if (!diagnostic) throw error;
        return { kind: "problem", code: diagnostic.code, message: diagnostic.message, hint: diagnostic.hint };
      }
    },
    function(path) {
      const name = tableNameOf(path);
      return fixtures.functionFor(name, tables.findObject<CatalogFunction>("function", name));
    },
  };
}

class TableLookup {
  constructor(
    private readonly tables: Tables,
    private readonly fixtures: Fixtures,
    private readonly fixtureSource: FixtureSource,
  ) {}

  relation(path: readonly string[]): CatalogRelation | undefined {
    const name = tableNameOf(path);
    if (isMetadata(name)) return metadataView(path, this.inventory());
    return name.name.endsWith("*") ? this.wildcard(name) : this.single(this.tables.qualify(name));
  }

  private single(table: TableName): CatalogRelation | undefined {
    const { tables, fixtures } = this;
    const entry = tables.find(table);
    if (entry) return fixtures.conflictWith(entry) ?? relationOf(entry);
    if (table.dataset === SESSION_DATASET) return this.lackingDataset(table.name);
    const borrowed = tables.findBorrowed(table);
    if (borrowed) return relationOf(borrowed);
    const file = fixtures.find(table);
    return file ? this.fromFixture(table, file) : this.missing(table);
  }

  private wildcard(pattern: TableName): CatalogRelation {
    const { tables, fixtures } = this;
    const prefix = pattern.name.slice(0, -1);
    const stored = [...tables.list(), ...tables.listBorrowed()]
      .filter(({ table }) => table.dataset === pattern.dataset && table.name.startsWith(prefix))
      .filter(({ table }) => table.project === tables.qualify({ ...pattern, name: table.name }).project)
      .toSorted((a, b) => a.createdMs - b.createdMs || (a.table.name < b.table.name ? -1 : 1));
    const view = stored.find(({ kind }) => kind === "view");
    if (view) {
      const message = `Views cannot be queried through a wildcard, and ${shortName(view.table)} is one.`;
      return { kind: "problem", code: "wildcard-view", message };
    }
    const [conflict] = stored.flatMap((entry) => fixtures.conflictWith(entry) ?? []);
    if (conflict) return conflict;
    const storedNames = new Set(stored.map(({ table }) => table.name));
    const members = [
      ...fixtures
        .list(pattern.dataset, (name) => name.startsWith(prefix) && !storedNames.has(name))
        .map((file) => this.fromFixture({ ...pattern, name: file.name }, file)),
      ...stored.map(tableOf),
    ];
    if (members.length === 0) return this.missing(pattern);
    return {
      kind: "wildcard",
      members: members.map((table) => ({ suffix: table.table.name.slice(prefix.length), table })),
    };
  }

  private fromFixture(table: TableName, file: FixtureFile): CatalogTable {
    return { kind: "table", table, columns: this.fixtureSource(table, file)?.columns };
  }

  private inventory(): Inventory {
    const { tables, fixtures } = this;
    return {
      defaultProject: tables.defaultProject,
      historyName: tables.historyName,
      tables: (dataset) => this.listed(dataset),
      objects: (kind) => tables.listObjects(kind),
      datasets: () => [...tables.expectedDatasets, ...fixtures.datasets().map((dataset) => ({ dataset }))],
    };
  }

  /** The lasting tables, and the fixtures that stand in for others of the dataset. */
  private listed(dataset: string | undefined): Listed[] {
    const { tables, fixtures } = this;
    const stored = tables.list().filter(({ table }) => table.dataset !== SESSION_DATASET);
    if (dataset === undefined) return stored;
    const standIns = fixtures
      .list(dataset, (name) => !tables.find({ dataset, name }))
      .map((file) => this.fromFixture({ dataset, name: file.name }, file));
    return [...stored, ...standIns.map(({ kind, table, columns = [] }) => ({ kind, table, columns }))];
  }

  private lackingDataset(name: string): CatalogProblem | undefined {
    const meant = this.tables.list().find(({ table }) => table.name === name);
    if (!meant) return undefined;
    const hint = `Did you mean ${shortName(meant.table)}?`;
    return { kind: "problem", code: "unknown-table", message: `Table ${name} was not found.`, hint };
  }

  private missing(table: TableName): CatalogProblem {
    const { tables, fixtures } = this;
    const others = tables.list().map((entry) => shortName(entry.table));
    const nearest = nearestName(
      shortName(table),
      others.filter((name) => name !== shortName(table)),
    );
    const fixture = fixtures.pathFor({ ...table, name: table.name.replace(/\*$/, "<suffix>") });
    const hints = [
      nearest && `Did you mean ${nearest}?`,
      fixture &&
        `If the project builds it, run that first. If it lives elsewhere, put sample rows in ${fixture}, or have them made up with ${suggest("run", "--synthetic")}. A command sees those only if it has that flag too.`,
    ];
    const hint = hints.filter(Boolean).join(" ") || undefined;
    return { kind: "problem", code: "unknown-table", message: `Table ${shortName(table)} was not found.`, hint };
  }
}

function tableOf({ table, columns, details }: TableEntry): CatalogTable {
  return { kind: "table", table, columns, ingestionUnit: ingestionUnitOf(details) };
}

function relationOf(entry: TableEntry): CatalogRelation {
  if (entry.query === undefined) return tableOf(entry);
  return { kind: "view", table: entry.table, query: entry.query, columnNames: entry.columnNames };
}
