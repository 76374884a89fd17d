import { finished } from "node:stream/promises";
import { CsvError, parse } from "csv-parse";
import { UserError } from "../../base/diagnostic.js";
import { textOf, type TextFile } from "../input-file.js";
import { MOST_ROW_BYTES, type InputFile } from "../reader.js";
import { isBlank } from "./cells.js";
import { linesOf, parserOptions } from "./dialect.js";
import type { CsvRow } from "./row-judge.js";
import { RowSieve, type CsvTable } from "./row-sieve.js";

export type CsvText = CsvTable & TextFile;

/** Enough of the first rows for most columns to show their type. */
export const SAMPLE_ROWS = 1000;
/** Small, so that a reader who wants only the first rows has few more parsed. */
const PIECE_BYTES = 2 ** 13;
const SAMPLE_LENGTH = 2 ** 20;

/** The rows of data, in batches, each as wide as the header. */
export async function* rowsOf(csv: CsvText): AsyncGenerator<CsvRow[]> {
  const records = recordsOf(csv);
  try {
    const { rows } = await firstRows(records);
    const sieve = new RowSieve(csv, rows.slice(0, SAMPLE_ROWS));
    yield rows.flatMap((row) => sieve.push(row));
    for await (const batch of records) yield batch.flatMap((row) => sieve.push(row));
    yield sieve.finish();
  } finally {
    await records.return();
  }
}

/** Takes batches until they make a sample, and leaves the rest to be read. */
export async function firstRows(
  records: AsyncGenerator<CsvRow[], void>,
  count = SAMPLE_ROWS,
): Promise<{ rows: CsvRow[]; areAll: boolean }> {
  const rows: CsvRow[] = [];
  for (let length = 0; rows.length <= count && length < SAMPLE_LENGTH;) {
    const { done, value } = await records.next();
    if (done) return { rows, areAll: true };
    for (const row of value) {
      rows.push(row);
      for (const cell of row.cells) length += cell.length;
    }
  }
  return { rows, areAll: false };
}

/** Every row below the header that is not empty, in batches. */
export async function* recordsOf(csv: CsvText): AsyncGenerator<CsvRow[], void> {
  const { file, layout } = csv;
  let line = layout.firstLine;
  let isSetApart = false;
  // Driven by hand, since a stream that fails drops the rows that it holds, and with them the count of lines.
  const parsed: CsvRow[] = [];
  const parser = parse(
    parserOptions(layout, (cells) => {
      const isEmpty = cells.every(isBlank);
      if (!isEmpty && (line > layout.firstLine || !layout.hasHeader)) parsed.push({ cells, line, isSetApart });
      isSetApart = isEmpty;
      line += linesOf(cells);
    }),
  );
  const ended = finished(parser.resume()).catch((error: unknown) => error);
  for await (const text of inSmallPieces(fromLine(textOf(csv), layout.firstLine))) {
    const failure = await new Promise((resolve) => parser.write(text, resolve));
    yield parsed.splice(0);
    if (failure) break;
  }
  // Padding is known by the line end after it.
  parser.end(parser.writable ? "\n" : undefined);
  const failure = await ended;
  yield parsed;
  if (failure) throw failure instanceof CsvError ? brokenQuote(file, line, failure) : failure;
}

async function* inSmallPieces(texts: AsyncIterable<string>): AsyncGenerator<Buffer> {
  for await (const text of texts) {
    const bytes = Buffer.from(text);
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) yield bytes.subarray(start, start + PIECE_BYTES);
  }
}

/** The text from a line on. What lies above the header need not be CSV. */
async function* fromLine(pieces: AsyncIterable<string>, firstLine: number): AsyncGenerator<string> {
  let above = firstLine - 1;
  let rest = "";
  for await (const piece of pieces) {
    rest += piece;
    for (let end; above > 0 && (end = /\r\n|\n|\r(?=[^])/.exec(rest)); above--)
      rest = rest.slice(end.index + end[0].length);
    if (above > 0) continue;
    yield rest;
    rest = "";
  }
}

function brokenQuote(file: InputFile, line: number, { code }: CsvError): UserError {
  const isLong = code === "CSV_MAX_RECORD_SIZE";
  return new UserError({
    code: "bad-row",
    message: isLong
      ? `The row is longer than ${MOST_ROW_BYTES / 2 ** 20} MB.`
      : "A quote opens in this row and is never closed.",
    hint: 'Close the quote. A quote within a quoted value is written twice, as in "12"" pipe".',
    place: { file: file.shown, line },
  });
}
