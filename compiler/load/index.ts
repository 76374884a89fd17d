// Turns data files into typed rows, for either engine. Each format has a reader (reader.ts), which settles the columns
// and gives a DuckDB query for each file's rows. The caller stores or uploads what those queries give. A value that
// does not fit its column is never silently dropped: it fails the load with its place in the file, or is kept beside
// its row for the error table. Files are streamed, and scratch copies are removed when the reading ends.

import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../base/diagnostic.js";
import { STRING, type Field } from "../base/types.js";
import type { Connection } from "../duckdb/connection.js";
import { typeFromText } from "../googlesql/analysis/index.js";
import { DIGEST_COLUMN, type FieldConfig, type LoadSource } from "../model/action.js";
import { duckString, type Translation } from "../translate/translation.js";
import { duckType } from "../translate/types.js";
import { readCsv } from "./csv/index.js";
import type { DataFile } from "./find-files.js";
import { gathered } from "./gather.js";
import { inspectFile } from "./input-file.js";
import { readJsonLines } from "./json/index.js";
import { withinParameters } from "./parameters.js";
import { readParquet } from "./parquet/index.js";
import {
  withReasons,
  type DeclaredField,
  type FileRows,
  type InputFile,
  type Job,
  type Reader,
  type TypedRows,
} from "./reader.js";

export interface ReadRequest {
  readonly files: readonly DataFile[];
  readonly source: Omit<LoadSource, "from">;
  /** Files are named from here in messages. */
  readonly projectFolder: string;
  readonly isFixture?: boolean;
  /** `consume` will not run the query. */
  readonly wantsOnlyColumns?: boolean;
}

type Format = NonNullable<LoadSource["format"]>;

const READERS: Readonly<Record<Format, Reader>> = {
  csv: readCsv,
  jsonl: readJsonLines,
  parquet: readParquet,
  // Its libraries are loaded only when there is a workbook.
  xlsx: async (job, consume) => (await import("./workbook/index.js")).readWorkbook(job, consume),
};

/** With no files, a table has its fields and no rows. */
const readNothing: Reader = ({ fields }, consume) => {
  const nulls = fields.map(({ type }) => `CAST(NULL AS ${duckType(type)})`);
  const columns = fields.map(({ name, type }) => ({ name, type }));
  return consume({ columns, queries: [{ sql: `SELECT ${nulls.join(", ")} WHERE false`, routines: [] }] });
};

/**
 * Reads data files as one table. `consume` runs the query on `connection`, which must not be in a transaction; it is
 * called a second time if a quick first attempt fails, so it must leave nothing behind when it rejects.
 */
export async function readFiles<T>(
  connection: Connection,
  request: ReadRequest,
  consume: (rows: TypedRows) => Promise<T>,
): Promise<T> {
  const { fields, ...options } = request.source;
  const files: InputFile[] = [];
  for (const file of request.files) files.push(await inspectFile(file, request.projectFolder, connection.signal));
  let scratchFolder: string | undefined;
  const job: Job = {
    connection,
    files,
    fields: fields.map(declared),
    options,
    isFixture: request.isFixture ?? false,
    wantsOnlyColumns: request.wantsOnlyColumns ?? false,
    scratchFile: () => join((scratchFolder ??= mkdtempSync(join(tmpdir(), "sqlxc-load-"))), randomUUID()),
  };
  try {
    const read = files.length === 0 ? readNothing : READERS[options.format ?? formatOf(files)];
    return await read(job, (rows) => {
      const { columns, queries, warnings = [] } = withAddedColumns(rows, job);
      return gathered(job, { columns, queries }, (query) =>
        withinParameters({ columns, query, warnings }, request.source, consume),
      );
    });
  } finally {
    if (scratchFolder) await rm(scratchFolder, { recursive: true, force: true });
  }
}

function declared({ name, type, headers = [] }: FieldConfig): DeclaredField {
  try {
    return { name, type: typeFromText(type), headers };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError({
      code: "bad-field-type",
      message: `The field ${name} has the type "${type}": ${error.message}`,
      hint: "Use a BigQuery type, such as STRING, INT64, NUMERIC or DATE.",
    });
  }
}

function formatOf(files: readonly InputFile[]): Format {
  const formats = files.map(({ path, zipped }): Format => {
    if (zipped || /\.xls[xm]\.gz$/i.test(path)) return "xlsx";
    if (/\.(jsonl|ndjson|json)(\.gz)?$/i.test(path)) return "jsonl";
    return /\.(parquet|pq)(\.gz)?$/i.test(path) ? "parquet" : "csv";
  });
  const [format = "csv"] = formats;
  const other = files.find((_, index) => formats[index] !== format);
  if (!other) return format;
  throw new UserError({
    code: "mixed-formats",
    message: `A load reads one format, but it matches both ${files[0]?.shown} and ${other.shown}.`,
    hint: 'Narrow the pattern in "from", or write a load for each format.',
  });
}

function withAddedColumns(read: FileRows, { files, options }: Job): FileRows {
  const { columns, queries } = options.keepsOriginals ? withReasons(read) : read;
  const added: { name: string; valueOf: (file: InputFile) => string }[] = [];
  if (options.sourceFileColumn) added.push({ name: options.sourceFileColumn, valueOf: ({ shown }) => shown });
  if (options.append) added.push({ name: DIGEST_COLUMN, valueOf: ({ digest = "" }) => digest });
  const all = [...columns, ...added.map(({ name }) => ({ name, type: STRING }))];
  refuseRepeatedNames(all);
  const selects = queries.map(({ sql, routines }, index): Translation => {
    const file = files[index];
    const values = added.map(({ valueOf }) => duckString(file ? valueOf(file) : ""));
    return { sql: values.length > 0 ? `SELECT *, ${values.join(", ")} FROM (${sql})` : sql, routines };
  });
  return { columns: all, queries: selects, warnings: read.warnings };
}

function refuseRepeatedNames(columns: readonly Field[]): void {
  const names = columns.map(({ name }) => name.toLowerCase());
  const repeated = columns.find(({ name }, index) => names.indexOf(name.toLowerCase()) < index);
  if (!repeated) return;
  throw new UserError({
    code: "duplicate-column",
    message: `The files already have a column ${repeated.name}.`,
    hint: "Give sourceFileColumn another name, or rename the files' column with headers in fields.",
  });
}
