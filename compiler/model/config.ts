// The parts of an action that its config gives, each in one plain form, however it was written. action.ts puts them
// together. Stored fingerprints hash the names of these members too.

import type { Place } from "../base/source.js";
import type { Sql } from "../base/sql.js";
import type { TableName } from "../base/table-name.js";
import type { Field } from "../base/types.js";

export interface ColumnNote {
  /** The column's name, then those of the fields that lead to a nested one. */
  readonly path: readonly string[];
  readonly description?: string;
  readonly tags?: readonly string[];
  readonly policyTags?: readonly string[];
  /** Its former names, the latest first. */
  readonly renamedFrom?: readonly string[];
}

/** A column, or a field within one, that may still be stored under a former name. */
export type ColumnRename = Required<Pick<ColumnNote, "path" | "renamedFrom">>;

/** A decision that a table's SQL carries out. */
export interface Rule {
  readonly name: string;
  readonly reason: string;
  readonly owner: string;
  /** True for the rows that the rule touches. */
  readonly when?: Sql;
  /** The table that `when` is about, if not the rule's own. */
  readonly input?: TableName;
  /** The rows that it touches go to the error table. */
  readonly setAside?: boolean;
  /** The rows that it touches are removed as duplicates; those of an input, by the table's own query. */
  readonly duplicates?: boolean;
  readonly place: Place;
}

export interface ChartValue {
  readonly column: string;
  readonly label: string;
  readonly prefix?: string;
  readonly suffix?: string;
}

/** Cells of a table that the project chooses to show on its page. */
export interface Chart {
  readonly type: "figure" | "bar" | "line";
  readonly title?: string;
  readonly description?: string;
  readonly values: readonly ChartValue[];
  /** The columns that name a row. */
  readonly by: readonly string[];
  readonly orderBy: readonly string[];
  /** How many rows are shown at most. */
  readonly limit: number;
  readonly position?: number;
  readonly place: Place;
}

/** A primary key or, with `references`, a foreign key. */
export interface TableKey {
  readonly columns: readonly string[];
  readonly references?: { readonly table: TableName; readonly columns: readonly string[] };
  /** The assertion that proves it. */
  readonly audit: TableName;
}

/** How BigQuery stores a table. */
export interface Storage {
  readonly partitionBy?: string;
  readonly clusterBy?: readonly string[];
  readonly partitionExpirationDays?: number;
  readonly requirePartitionFilter?: boolean;
  readonly labels?: Readonly<Record<string, string>>;
  readonly additionalOptions?: Readonly<Record<string, string>>;
  /** Set for an Iceberg table, whose files are Parquet. */
  readonly iceberg?: { readonly connection: string; readonly storageUri: string };
  readonly preserveGovernanceControls?: boolean;
}

export type Grain = "hour" | "day" | "month" | "year";

/** A table of which a partitioned job reads only the rows near the partition that it is building. */
export interface PartitionInput {
  readonly table: TableName;
  /** SQL that gives a row's date or time. */
  readonly column: string;
  /** How many partitions are read besides the matching one. */
  readonly before: number;
  readonly after: number;
}

/** How a table is built one partition at a time. */
export interface Partitioning {
  readonly grain: Grain;
  /** The table's `partitionBy`, and the type that it gives. */
  readonly expression: string;
  readonly type: "DATE" | "DATETIME" | "TIMESTAMP";
  readonly inputs: readonly PartitionInput[];
}

/** How a table sets rows aside. Its body is then that of the rows which it keeps. */
export interface Errors {
  readonly tolerance: Tolerance;
  /** The query's columns that only the error table has. */
  readonly originals: readonly string[];
  /** All of the query's rows, each with its reason. A load has no query. */
  readonly judged?: Sql;
  readonly judgedIncrement?: Sql;
}

/** How many rows may fail: so many, and on top of that a share of the table's. */
export interface Tolerance {
  readonly rows: number;
  readonly percent: number;
}

/** An entry of the config key `fields`. */
export interface FieldConfig {
  readonly name: string;
  /** A BigQuery type, as written. A struct's fields may be NOT NULL. */
  readonly type: string;
  readonly required?: boolean;
  /** Other names that the column may have in a file. */
  readonly headers?: readonly string[];
  /** The former names of the column, and of the fields within it. */
  readonly renames?: readonly ColumnRename[];
}

/** What a load reads, and how. */
export interface LoadSource {
  /** A path or glob, absolute or from the project's folder. */
  readonly from: string;
  /** Another, for when the first matches no file. */
  readonly orFrom?: string;
  /** Of a workbook. Other files ignore it. */
  readonly sheet?: string;
  readonly fields: readonly FieldConfig[];
  /** A column to add, holding each row's file. */
  readonly sourceFileColumn?: string;
  /** The files are made-up data, which must not reach a shared warehouse. */
  readonly sample?: boolean;
  /** Rows are added for each new file, and stay when it is removed. */
  readonly append?: boolean;
  /** What becomes of the rows of a file that has changed since it was appended. */
  readonly changedFiles?: "replace" | "append";
  /** What to tell the user when the order of day and month is in doubt. */
  readonly dateOrderHint?: string;
  /** What to tell the user when a file is not in the encoding. */
  readonly encodingHint?: string;
  /** Whether columns that `fields` does not list are loaded. */
  readonly otherColumns?: "keep" | "skip";
  /** A value that cannot be read is no failure: the rows come with their original texts and the reason. */
  readonly keepsOriginals?: boolean;
  /** An undeclared column whose dates or numbers could be read in two ways is a STRING, and no failure. */
  readonly keepsDoubtsAsText?: boolean;
  /** Those of the table that the rows will join, whose names and types they take. */
  readonly storedColumns?: readonly Field[];
  // The rest are worked out from each file unless they are given.
  readonly format?: "csv" | "jsonl" | "parquet" | "xlsx";
  readonly encoding?: string;
  readonly delimiter?: string;
  /** How many lines lie above the header. */
  readonly skipRows?: number;
  /** Whether the first row holds the names of the columns. */
  readonly header?: boolean;
  /** Whether rows that look like totals are data, or are left out. The next two say so of notes and of headers. */
  readonly totalRow?: "keep" | "skip";
  readonly noteRow?: "keep" | "skip";
  readonly repeatedHeader?: "keep" | "skip";
  readonly decimalSeparator?: "." | ",";
  readonly dateOrder?: "DMY" | "MDY" | "YMD";
  /** Cells that mean NULL, besides empty ones. */
  readonly nullMarkers?: readonly string[];
}
