import type { DiagnosticCode } from "../../base/catalogue.js";
import type { TableName } from "../../base/table-name.js";
import type { Field, SqlType } from "../../base/types.js";
import type { Collation } from "../typed/expression.js";

export interface CatalogColumn extends Field {
  readonly collation?: Collation;
}

export interface CatalogTable {
  readonly kind: "table";
  readonly table: TableName;
  /** Absent when nobody described the table. */
  readonly columns?: readonly CatalogColumn[];
  /** The table may have further columns, which nobody described. */
  readonly incomplete?: boolean;
  /** Can be named, but are no part of `*`: `_PARTITIONTIME`. */
  readonly pseudoColumns?: readonly Field[];
  /** The length of its partitions, such as DAY, if it is known to be partitioned by ingestion time. */
  readonly ingestionUnit?: string;
}

/** A view that is to be expanded where it is read. */
export interface CatalogView {
  readonly kind: "view";
  readonly table: TableName;
  /** GoogleSQL text. */
  readonly query: string;
  /** The names of `CREATE VIEW v (a, b)`, which replace those of the query. */
  readonly columnNames?: readonly string[];
  /** If this gives columns, the view's text is not looked at, and it is read as a table of them. */
  readonly standIn?: () => readonly Field[] | undefined;
}

/** What `dataset.prefix*` matches. */
export interface CatalogWildcard {
  readonly kind: "wildcard";
  /** Oldest first: the last one gives the columns. */
  readonly members: readonly { readonly suffix: string; readonly table: CatalogTable }[];
}

/** Says why a table can't be read, where there is more to say than that it was not found. */
export interface CatalogProblem {
  readonly kind: "problem";
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly hint?: string;
}

export type CatalogRelation = CatalogTable | CatalogView | CatalogWildcard | CatalogProblem;

export interface RoutineParameter {
  readonly name: string;
  /** Absent for ANY TYPE. A table parameter's type is a struct of the columns that it needs. */
  readonly type?: SqlType;
  readonly isTable?: boolean;
  /** NOT AGGREGATE, in an aggregate function. */
  readonly notAggregate?: boolean;
}

/** A function that the user made with CREATE FUNCTION, CREATE AGGREGATE FUNCTION or CREATE TABLE FUNCTION. */
export interface CatalogFunction {
  /** The body of an `external` function, a remote one for instance, is not ours to run. */
  readonly kind: "sql" | "aggregate" | "table" | "javascript" | "external";
  readonly parameters: readonly RoutineParameter[];
  /** For a table function, a struct of its columns. */
  readonly returns?: SqlType;
  /** A GoogleSQL expression or query, or JavaScript. */
  readonly body: string;
  /** The addresses of a JavaScript function's libraries. It is `external` until their code is at hand. */
  readonly libraries?: readonly string[];
  readonly libraryCode?: readonly string[];
}

/** What the names in a statement mean. A path is split at every dot, and its letter case is as written. */
export interface Catalog {
  /** A path of one part is a temporary table, or lies in the default dataset. A wildcard's ends in `*`. */
  table(path: readonly string[]): CatalogRelation | undefined;
  function?(path: readonly string[]): CatalogFunction | undefined;
  /** Statements that we can't see may have made temporary functions. */
  readonly mayHaveOtherFunctions?: boolean;
  /** The name is in lower case; a system variable's starts with `@@`, and a query parameter's with `@`. */
  variable?(name: string): SqlType | undefined;
}
