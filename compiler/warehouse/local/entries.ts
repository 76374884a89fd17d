import { fullName, type TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import type { TableDetails } from "../../googlesql/statements/definitions.js";
import type { ColumnNote } from "../../model/action.js";
import { duckName } from "../../translate/translation.js";
import type { Provenance } from "../provenance.js";

// These types are stored in the warehouse as JSON: a change to them is a change to the format.

/** A table or a view, as a statement defines it. */
export interface TableDefinition {
  readonly table: TableName;
  readonly kind: "table" | "view";
  readonly columns: readonly Field[];
  /** A view's GoogleSQL. */
  readonly query?: string;
  /** The names of `CREATE VIEW v (a, b)`, which replace those of the query. */
  readonly columnNames?: readonly string[];
  readonly description?: string;
  readonly notes?: readonly ColumnNote[];
  /** What else DDL said of the table: options, partitioning, defaults, required columns. */
  readonly details?: TableDetails;
}

/** Where a table lies in the DuckDB file. */
export interface PhysicalName {
  /** Set for a table of another environment's file, and so never stored. */
  readonly database?: string;
  readonly schema: string;
  readonly name: string;
}

/** Marks a table that a statement made of a fixture, or in its place. */
export interface FixtureCopy {
  /** A hash of the fixture's files as they were then. */
  readonly contents: string;
  /** Its rows are no longer just those of the files. */
  readonly hasOwnRows: boolean;
}

export interface TableEntry extends TableDefinition {
  readonly fixture?: FixtureCopy;
  /** Absent for a view, and for a table that has never had a row. */
  readonly physical?: PhysicalName;
  /** Changes whenever the table's rows do, or the view's definition. */
  readonly stamp: string;
  readonly rowCount: number;
  readonly createdMs: number;
  /** When DML last changed its rows, if any has. */
  readonly modifiedMs?: number;
  readonly provenance?: Provenance;
  /** What the version was when a run last published the table. Stored entries call a version a stamp. */
  readonly publishedStamp?: string;
  readonly undo?: Undo;
}

/** The partitioning column, if each query of the table must filter by it. */
export function requiredFilterOf(entry: TableEntry | undefined): string | undefined {
  const { partition, options } = entry?.details ?? {};
  return options?.require_partition_filter?.toUpperCase() === "TRUE" ? partition?.column : undefined;
}

/** What undoes a run's publishing of a table. See previous.ts. */
export interface Undo {
  readonly runId: string;
  readonly publishedMs: number;
  /** The version that was published. With any other, the rest of this no longer holds. */
  readonly stamp: string;
  /** The table as it was, if there was one. */
  readonly previous?: TableEntry;
  /** So many of its rows are still in the table, where they come first. */
  readonly leadingRows: number;
  /** Where its other rows lie, if it had any. */
  readonly physical?: PhysicalName;
}

/** What the catalog keeps besides tables. Their definitions belong to the statements that make them. */
export type ObjectKind = "function" | "procedure" | "dataset";

export interface ObjectEntry<T extends object = object> {
  /** For a dataset, the `name` part is empty. */
  readonly name: TableName;
  readonly definition: T;
  /** A run gives these to the routine that an action has as its output. */
  readonly description?: string;
  readonly provenance?: Provenance;
}

export { SESSION_DATASET } from "../../googlesql/statements/names.js";

export const STORE_NAME = "sqlxc warehouse";

/** What the warehouse is attached as. */
export const STORE = duckName(STORE_NAME);

/** In the name of every table that is not published yet, and of no other. */
export const DRAFT_MARK = "$draft";

/** Ends the name of every table that holds rows for a rollback, and of no other. */
export const PREVIOUS_MARK = "$previous";

/** The schema that stands for a connection's temporary tables. */
export const TEMPORARY_SCHEMA = "";

const RESERVED_SCHEMAS = new Set(["_sqlxc", "information_schema", "pg_catalog", "system", "temp"]);

export function physicalSql({ database = STORE_NAME, schema, name }: PhysicalName): string {
  return schema === TEMPORARY_SCHEMA ? `temp.main.${duckName(name)}` : [database, schema, name].map(duckName).join(".");
}

/** Gives each table a DuckDB name that reads like its own, although DuckDB ignores case and has no projects. */
export class PhysicalNames {
  private readonly byTable = new Map<string, PhysicalName>();
  private readonly taken = new Set<string>();
  private drafts = 0;

  constructor(
    private readonly defaultProject: string | undefined,
    entries: Iterable<TableEntry>,
  ) {
    for (const { table, physical } of entries) if (physical) this.claim(table, physical);
  }

  of(table: TableName): PhysicalName {
    const known = this.byTable.get(fullName(table));
    if (known) return known;
    const isDefault = table.project === undefined || table.project === this.defaultProject;
    const dataset = RESERVED_SCHEMAS.has(table.dataset.toLowerCase()) ? `${table.dataset}_` : table.dataset;
    const schema = isDefault ? dataset : `${table.project}__${table.dataset}`;
    const wanted = table.name.replaceAll("$", "_");
    let name = wanted;
    for (let count = 2; this.taken.has(keyOf({ schema, name })); count++) name = `${wanted}_${count}`;
    return this.claim(table, { schema, name });
  }

  /** A new name beside the table's own, since DuckDB renames a table only within its schema. */
  draftOf(table: TableName): PhysicalName {
    const { schema, name } = this.of(table);
    return { schema, name: `${name}${DRAFT_MARK}${++this.drafts}` };
  }

  private claim(table: TableName, physical: PhysicalName): PhysicalName {
    this.byTable.set(fullName(table), physical);
    this.taken.add(keyOf(physical));
    return physical;
  }
}

const keyOf = ({ schema, name }: PhysicalName): string => JSON.stringify([schema, name]).toLowerCase();
