import type { TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import type { TableDetails } from "../../googlesql/statements/definitions.js";
import type { ColumnNote } from "../../model/action.js";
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
  readonly provenance?: Provenance;
  /** What the stamp was when a run last published the table. */
  readonly publishedStamp?: string;
}

/** What the catalog keeps besides tables. Their definitions belong to the statements that make them. */
export type ObjectKind = "function" | "procedure" | "dataset";

export interface ObjectEntry<T extends object = object> {
  /** A dataset's has the empty name. */
  readonly name: TableName;
  readonly definition: T;
  /** A run gives these to the routine that an action has as its output. */
  readonly description?: string;
  readonly provenance?: Provenance;
}

export { SESSION_DATASET } from "../../googlesql/statements/names.js";
