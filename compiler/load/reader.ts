import { UserError, type Diagnostic } from "../base/diagnostic.js";
import type { Place } from "../base/source.js";
import { formatType, STRING, type Field, type SqlType } from "../base/types.js";
import type { Connection } from "../duckdb/connection.js";
import type { EngineError } from "../duckdb/errors.js";
import type { LoadSource } from "../model/action.js";
import { originalOf, REASON_COLUMN, REASON_SEPARATOR } from "../model/quarantine.js";
import { duckString, type Translation } from "../translate/translation.js";

export type LoadOptions = Omit<LoadSource, "from" | "fields">;

export interface InputFile {
  readonly path: string;
  readonly bytes: number;
  readonly digest?: string;
  /** Its name in messages. */
  readonly shown: string;
  readonly gzipped: boolean;
  readonly zipped: boolean;
  /** Stops the reading of it. */
  readonly signal: AbortSignal;
}

export interface DeclaredField extends Field {
  readonly headers: readonly string[];
}

/** The files of one load, all of one format, and how to read them. */
export interface Job {
  readonly connection: Connection;
  readonly files: readonly InputFile[];
  readonly fields: readonly DeclaredField[];
  readonly options: LoadOptions;
  /** A fixture has no config, so its errors need other hints. */
  readonly isFixture: boolean;
  /** The query will not be run, so a type that is inferred must be sure. */
  readonly wantsOnlyColumns: boolean;
  /** A new path for a file that is removed when the job ends. */
  scratchFile(): string;
}

/**
 * For each file, a DuckDB query whose columns match `columns` by position. With the option `keepsOriginals`, a value
 * that cannot be read is NULL, and the text of each column that is not a STRING follows the others.
 */
export interface FileRows {
  readonly columns: readonly Field[];
  readonly queries: readonly Translation[];
  readonly warnings?: readonly Diagnostic[];
}

/** A DuckDB query, whose columns match `columns` by position. */
export interface TypedRows {
  readonly columns: readonly Field[];
  readonly query: Translation;
  readonly warnings: readonly Diagnostic[];
}

/** Runs the queries. If it rejects, a reader may call it again with more careful ones. */
export type Consume<T> = (rows: FileRows) => Promise<T>;

export type Reader = <T>(job: Job, consume: Consume<T>) => Promise<T>;

/** The most that one row may hold, as on BigQuery. */
export const MOST_ROW_BYTES = 100 * 2 ** 20;

const LONGEST_VALUE_SHOWN = 80;

export function showValue(text: string): string {
  return JSON.stringify(text.length > LONGEST_VALUE_SHOWN ? `${text.slice(0, LONGEST_VALUE_SHOWN)}...` : text);
}

export interface BadValue {
  readonly place: Place;
  readonly column: string;
  /** As it is to be shown. */
  readonly value: string;
  readonly type: SqlType;
  /** How the column's other values are written, if that matters: " with a decimal comma". */
  readonly manner?: string;
  readonly hint?: string;
}

export function badValue({ place, column, value, type, manner = "", hint }: BadValue): UserError {
  return new UserError({
    code: "bad-value",
    message: `Column ${column} holds ${value}, which is not a valid ${formatType(type)}${manner}.`,
    hint: hint ?? "Correct the value, or give the column another type.",
    place,
  });
}

/** Whether the file is to blame, rather than the machine. */
export const isDataError = ({ diagnostics }: EngineError): boolean =>
  diagnostics.every(({ code }) => !["out-of-memory", "disk-full", "interrupted"].includes(code));

/** DuckDB reads every path as a glob. */
export const literalPath = (path: string): string => path.replace(/[*?[]/g, "[$&]");

/** Whether a column's text can fail to be a value of its type, and so is kept beside it for the error table. */
export const hasOriginal = ({ type }: Field): boolean => type.kind !== "STRING";

/** Names the original texts that follow a reader's columns, and adds the reason why a row could not be read. */
export function withReasons({ columns, queries }: FileRows): FileRows {
  const converted = columns.filter(hasOriginal);
  const reasons = converted.map((column, position) => {
    const isUnread = `v${columns.indexOf(column)} IS NULL AND regexp_matches(v${columns.length + position}, '[^\\s\\pZ]')`;
    // The value stays out of the reason, which is shown in logs.
    return `CASE WHEN ${isUnread} THEN ${duckString(`${column.name} is not a valid ${formatType(column.type)}`)} END`;
  });
  const reason = `nullif(concat_ws(${[duckString(REASON_SEPARATOR), "NULL", ...reasons].join(", ")}), '')`;
  const names = [...columns, ...converted].map((_, index) => `v${index}`).join(", ");
  const added = [...converted.map(({ name }) => originalOf(name)), REASON_COLUMN];
  return {
    columns: [...columns, ...added.map((name) => ({ name, type: STRING }))],
    queries: queries.map((query) => ({ ...query, sql: `SELECT *, ${reason} FROM (${query.sql}) AS rows(${names})` })),
  };
}
