import type { TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import type { CatalogFunction, CatalogTable } from "../analysis/catalog.js";
import type { Undescribed } from "../analysis/names.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Relation, TableScan } from "../typed/relation.js";
import type { Dataset, Options, Procedure, TableShape } from "./definitions.js";
import type { Variable } from "./variables.js";

export interface QueryEffect {
  readonly kind: "query";
  readonly query: Relation;
  readonly columns: readonly Field[];
  /** Present when there are further columns, from tables that nobody described. */
  readonly undescribed?: Undescribed;
}

/** `query` gives whole rows, in the order of the table's `columns`. */
export interface InsertEffect {
  readonly kind: "insert";
  readonly table: TableName;
  readonly columns: readonly Field[];
  readonly query: Relation;
}

/**
 * UPDATE, DELETE and MERGE. Each row of `query` has the number of a stored row to remove (or NULL), whether there is
 * a row to add, and then that row's `columns`, of which there are none if the statement only deletes.
 */
export interface ChangeEffect {
  readonly kind: "change";
  readonly table: TableName;
  readonly columns: readonly Field[];
  readonly query: Relation;
  /** Where `query` reads the stored rows. Its last column is not the table's, but each row's number. */
  readonly scan: TableScan;
  /** It is an error for a stored row to turn up twice. */
  readonly matchesOnce: boolean;
}

export interface CreateTableEffect {
  readonly kind: "createTable";
  readonly table: TableName;
  readonly ifExists: syntax.Creation["ifExists"];
  readonly shape: TableShape;
  /** A table's first rows, or what a view shows. */
  readonly query?: Relation;
  readonly undescribed?: Undescribed;
}

export interface AlterTableEffect {
  readonly kind: "alterTable";
  readonly table: TableName;
  /** As it will be. */
  readonly shape: TableShape;
  /** Its rows in their new shape, if the columns change. */
  readonly query?: Relation;
  readonly newName?: TableName;
}

/** A dataset's name has an empty last part. */
export type CreateObjectEffect = {
  readonly kind: "createObject";
  readonly name: TableName;
  readonly ifExists: syntax.Creation["ifExists"];
} & (
  | { readonly object: "function"; readonly definition: CatalogFunction }
  | { readonly object: "procedure"; readonly definition: Procedure }
  | { readonly object: "dataset"; readonly definition: Dataset }
);

export interface AlterDatasetEffect {
  readonly kind: "alterDataset";
  readonly name: TableName;
  readonly ifExists: boolean;
  readonly options: Options;
}

export interface DropEffect extends Pick<syntax.Drop, "ifExists" | "cascade"> {
  readonly kind: "drop";
  readonly object: syntax.ObjectKind | "SNAPSHOT TABLE";
  readonly name: TableName;
}

/** DECLARE and SET. `query` gives one row, with a column for each variable. */
export interface AssignEffect {
  readonly kind: "assign";
  readonly variables: readonly Variable[];
  readonly query: Relation;
}

/** What one statement would do, with every name and type resolved. Whether a name is free is left to the run. */
export type Effect =
  | QueryEffect
  | InsertEffect
  | ChangeEffect
  | CreateTableEffect
  | AlterTableEffect
  | CreateObjectEffect
  | AlterDatasetEffect
  | DropEffect
  | AssignEffect
  | { readonly kind: "truncate"; readonly table: TableName }
  /** It means something only to BigQuery the service, as a GRANT does. There it may make an `external` table. */
  | { readonly kind: "notApplied"; readonly construct: string; readonly external?: CatalogTable }
  /** There is nothing to do, or analysis failed. */
  | { readonly kind: "none" };

export const NO_EFFECT: Effect = { kind: "none" };

/** The table, routine or dataset that the effect creates, changes or drops. */
export function subjectOf(effect: Effect): TableName | undefined {
  if ("table" in effect) return effect.table;
  return "name" in effect ? effect.name : undefined;
}
