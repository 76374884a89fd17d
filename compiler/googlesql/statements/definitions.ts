import type { TableName } from "../../base/table-name.js";
import type { SqlType } from "../../base/types.js";
import type { CatalogColumn } from "../analysis/catalog.js";

// The local warehouse stores these as JSON: a change to them is a change to its format.

/** Each option's GoogleSQL, by its name in lower case. */
export type Options = Readonly<Record<string, string>>;

/** What DDL says of a column, a field or a variable beyond its type. For an array, it is about the elements. */
export interface ColumnRules {
  readonly required?: boolean;
  /** The numbers of `STRING(10)` or `NUMERIC(10, 2)`. */
  readonly parameters?: readonly number[];
  /** A struct's, by position. */
  readonly fields?: readonly ColumnRules[];
  /** GoogleSQL. */
  readonly default?: string;
  /** For `_PARTITIONTIME`: each value must be the start of such a unit, such as DAY. */
  readonly startOf?: string;
  readonly options?: Options;
}

/** A primary key, or with `references` a foreign one. None is enforced. */
export interface TableKey {
  /** What follows the table's name in BigQuery's name for it: `pk$`, `fk$1`, or the user's own. */
  readonly name: string;
  readonly columns: readonly string[];
  readonly references?: {
    readonly table: TableName;
    readonly columns: readonly string[];
    /** Where each of those stands in that table's primary key, from 1, if that is known. */
    readonly positions?: readonly number[];
  };
}

export interface TableDetails {
  /** By position. */
  readonly columns?: readonly ColumnRules[];
  readonly options?: Options;
  readonly partition?: { readonly expression: string; readonly column: string };
  readonly clusterBy?: readonly string[];
  readonly keys?: readonly TableKey[];
  readonly materialized?: boolean;
  /** The table of which this is a clone or a snapshot. */
  readonly base?: TableName;
  readonly snapshot?: boolean;
}

/** A table or a view, without its name and its rows. */
export interface TableShape {
  readonly kind: "table" | "view";
  readonly columns: readonly CatalogColumn[];
  /** A view's GoogleSQL. */
  readonly query?: string;
  /** The names of `CREATE VIEW v (a, b)`, which replace those of the query. */
  readonly columnNames?: readonly string[];
  readonly description?: string;
  readonly details?: TableDetails;
}

export interface Procedure {
  readonly parameters: readonly {
    readonly name: string;
    readonly type: SqlType;
    readonly mode: "IN" | "OUT" | "INOUT";
  }[];
  /** GoogleSQL, from BEGIN to END. */
  readonly body: string;
}

export interface Dataset {
  readonly options: Options;
}

export const ingestionUnitOf = (details: TableDetails | undefined): string | undefined =>
  details?.columns?.find(({ startOf }) => startOf)?.startOf;
