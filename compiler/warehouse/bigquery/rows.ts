import type { Field, SqlType } from "../../base/types.js";
import { parseValue } from "../../base/value-text.js";
import type { Value } from "../../base/values.js";
import type { RowSink } from "../warehouse.js";
import type { Api, Request } from "./api.js";
import { jobPath } from "./jobs.js";
import { columnsOf, tablePath, type FullName, type Job, type QueryResults, type TableRows } from "./resources.js";

export type Row = readonly Value[];

/** Rows that are fetched a page at a time, as they are taken. */
export interface RowSource {
  readonly columns: readonly Field[];
  readonly pages: AsyncIterable<readonly Row[]>;
}

export interface JobRows extends RowSource {
  readonly affectedRows?: number;
  readonly totalRows?: number;
}

// Without this, a TIMESTAMP comes as a float, which cannot hold every microsecond.
const EXACT = { "formatOptions.useInt64Timestamp": true };
const MICROS_A_SECOND = 1e6;
const UNBOUNDED = ["UNBOUNDED", "NULL"];

/** The result of a query job that has ended. */
export async function rowsOfJob(api: Api, job: Job): Promise<JobRows> {
  const request = { path: jobPath(job, "queries"), query: { ...EXACT, location: job.jobReference?.location } };
  let first: QueryResults;
  // Results that are not ready have no rows either, and must not be taken for an empty answer.
  do first = await api.send<QueryResults>(request);
  while (first.jobComplete === false);
  const columns = columnsOf(first.schema?.fields);
  const affectedRows = first.numDmlAffectedRows === undefined ? undefined : Number(first.numDmlAffectedRows);
  const totalRows = first.totalRows === undefined ? undefined : Number(first.totalRows);
  return { columns, affectedRows, totalRows, pages: pagesOf(api, request, { columns, first }) };
}

/** A table's stored rows, which are free to read. */
export function rowsOfTable(api: Api, table: FullName, columns: readonly Field[], limit?: number): RowSource {
  const request = { path: `${tablePath(table)}/data`, query: { ...EXACT, maxResults: limit } };
  return { columns, pages: pagesOf(api, request, { columns, limit }) };
}

interface Paging {
  readonly columns: readonly Field[];
  readonly first?: TableRows | QueryResults;
  readonly limit?: number;
}

async function* pagesOf(api: Api, request: Request, { columns, first, limit }: Paging): AsyncGenerator<Row[]> {
  let left = limit ?? Infinity;
  let page = first ?? (await api.send<TableRows>(request));
  for (;;) {
    const rows = (page.rows ?? []).slice(0, left).map((row) => readStruct(row, columns));
    yield rows;
    left -= rows.length;
    if (!page.pageToken || left === 0) return;
    page = await api.send<TableRows>({ ...request, query: { ...request.query, pageToken: page.pageToken } });
  }
}

export async function allRows({ pages }: RowSource): Promise<Row[]> {
  const all: (readonly Row[])[] = [];
  for await (const page of pages) all.push(page);
  return all.flat();
}

/** Fetches no more pages than the sink wants, if BigQuery has said how many rows there are. */
export async function sendRows({ columns, pages, totalRows }: JobRows, sink: RowSink): Promise<void> {
  let count = 0;
  sink.start(columns);
  for await (const page of pages) {
    count += page.length;
    if (!sink.isFull) sink.add(page);
    if (sink.isFull && totalRows !== undefined) return sink.finish(totalRows);
  }
  sink.finish(count);
}

interface Cell {
  readonly v?: unknown;
}

function readStruct(struct: unknown, fields: readonly Field[]): Row {
  const { f: cells = [] } = struct as { f?: readonly Cell[] };
  return fields.map(({ type }, index) => readCell(cells[index]?.v, type));
}

function readCell(cell: unknown, type: SqlType): Value {
  if (cell === null || cell === undefined) return type.kind === "ARRAY" ? [] : null;
  if (type.kind === "ARRAY") return (cell as readonly Cell[]).map(({ v }) => readCell(v, type.element));
  if (type.kind === "STRUCT") return readStruct(cell, type.fields);
  const text = cell as string;
  switch (type.kind) {
    case "BYTES":
      return Uint8Array.from(Buffer.from(text, "base64"));
    case "TIMESTAMP":
      // An emulator may give seconds all the same.
      return /^-?\d+$/.test(text) ? BigInt(text) : BigInt(Math.round(Number(text) * MICROS_A_SECOND));
    case "RANGE":
      return text
        .slice(1, -1)
        .split(", ")
        .map((end) => (UNBOUNDED.includes(end) ? null : readCell(end, type.element)));
    case "GEOGRAPHY":
    case "JSON":
      return text;
    default:
      return parseValue(text, type);
  }
}
