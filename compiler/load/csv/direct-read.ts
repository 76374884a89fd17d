/**
 * Decides whether DuckDB may read a file where it lies. DuckDB takes every row for data, and drops a last row that is
 * longer than its buffer without a word. So the first rows and the last are judged here, every stretch of the file is
 * checked for a line end, and the query fails on a row in between that may not be data. In any doubt the file goes to
 * the slower reader, which alone has the last word.
 */
import { UserError } from "../../base/diagnostic.js";
import { duckString } from "../../translate/names.js";
import { bytesOf, writeScratch } from "../input-file.js";
import { GAP } from "../spelling/survey.js";
import { isBlank, isFigure } from "./cells.js";
import { rowsIn } from "./layout.js";
import type { CsvRow, RowJudge } from "./row-judge.js";
import { RowSieve } from "./row-sieve.js";
import { firstRows, recordsOf, SAMPLE_ROWS, type CsvText } from "./rows.js";
import { TOTAL_LABEL, TOTAL_WORD } from "./totals.js";

/** DuckDB's default, and a quarter of the buffer that it is given. */
export const USUAL_LINE_BYTES = 2 ** 21;
const TAIL_BYTES = 2 ** 17;

/** The name that a query gives a column of the file. */
export const cellName = (index: number): string => `c${index}`;

export interface DirectRead {
  /** Of the file, unpacked. */
  readonly path: string;
  readonly isGzipped: boolean;
  readonly sample: readonly CsvRow[];
  /** A condition on a row that may not be data. It is absent if all the rows have been judged. */
  readonly isSuspect?: string;
}

/** How DuckDB can read the file, or undefined if the slower reader must. */
export async function planDirectRead(csv: CsvText): Promise<DirectRead | undefined> {
  const records = recordsOf(csv);
  try {
    const { rows, areAll } = await firstRows(records);
    const sample = rows.slice(0, SAMPLE_ROWS);
    const sieve = new RowSieve(csv, sample);
    const judged = areAll ? rows : sample;
    const kept = judged.flatMap((row) => sieve.push(row));
    const direct = { path: csv.file.path, isGzipped: csv.file.gzipped, sample };
    if (areAll) return kept.length + sieve.finish().length === rows.length ? direct : undefined;

    const { path, tail } = await readThrough(csv);
    const last = tail === undefined ? undefined : lastRow(tail, csv);
    if (!last) return undefined;
    sieve.judge.hasMissedRows = true;
    if (kept.length + sieve.push(last).length + sieve.finish().length <= judged.length) return undefined;
    return { path, isGzipped: false, sample, isSuspect: suspectCondition(csv, sieve.judge) };
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  } finally {
    await records.return();
  }
}

/** Gives the end of the text, unless some line is too long for DuckDB. A gzipped file is unpacked on the way. */
async function readThrough({ job, file }: CsvText): Promise<{ path: string; tail?: string }> {
  const last: Buffer[] = [];
  let [lastBytes, unbroken, longest] = [0, 0, 0];
  function see(bytes: Buffer): void {
    unbroken = bytes.includes("\n") || bytes.includes("\r") ? 0 : unbroken + bytes.length;
    longest = Math.max(longest, unbroken);
    last.push(bytes);
    lastBytes += bytes.length;
    while (lastBytes - (last[0]?.length ?? 0) >= TAIL_BYTES) lastBytes -= last.shift()?.length ?? 0;
  }
  async function* seen(): AsyncGenerator<Buffer> {
    for await (const bytes of bytesOf(file, USUAL_LINE_BYTES / 4)) {
      see(bytes);
      yield bytes;
    }
  }
  let path = file.path;
  if (file.gzipped) path = await writeScratch(job, seen());
  else for await (const bytes of bytesOf(file, USUAL_LINE_BYTES / 4)) see(bytes);
  return { path, tail: longest < USUAL_LINE_BYTES ? Buffer.concat(last).subarray(-TAIL_BYTES).toString() : undefined };
}

/** A row starts on a line after which the quotes pair up. The text's first line is only part of one. */
function lastRow(tail: string, { layout }: CsvText): CsvRow | undefined {
  const lines = tail.split(/\r\n?|\n/);
  const isEmpty = (line = ""): boolean => line.replaceAll('""', "").split(layout.delimiter).every(isBlank);
  const end = lines.findLastIndex((line) => !isEmpty(line));
  for (let [start, quotes] = [end, 0]; start > 0; start--) {
    quotes += (lines[start] ?? "").split('"').length - 1;
    if (quotes % 2 === 1) continue;
    const [cells, second] = rowsIn(lines.slice(start, end + 1).join("\n"), layout);
    return cells && !second ? { cells, line: 0, isSetApart: isEmpty(lines[start - 1]) } : undefined;
  }
  return undefined;
}

/** Holds of whatever `RowJudge` may take for a header or a total amid the data. The cheap tests come first. */
function suspectCondition({ job: { options }, layout }: CsvText, { kinds, labelColumn }: RowJudge): string {
  const columns = (isWanted: (index: number) => boolean): string[] => [...kinds.keys()].filter(isWanted).map(cellName);
  const matches = (cell: string, pattern: string): string => `regexp_matches(${cell}, ${duckString(pattern)}, 'i')`;
  const inTurn = (...tests: string[]): string =>
    tests.reduceRight((rest, test) => `CASE WHEN ${test} THEN ${rest} END`);
  const label = cellName(labelColumn);
  const figures = columns((index) => isFigure(kinds[index]));
  const texts = columns((index) => index !== labelColumn && kinds[index] !== "number");
  const hasWords = (cell: string): string[] => [`${cell} >= 'A'`, `NOT ${matches(cell, `\\d|${GAP.source}`)}`];
  const suspects: string[] = [];
  if (options.repeatedHeader !== "keep" && layout.hasHeader) {
    const name = (layout.header[labelColumn] ?? "").trim().toLowerCase();
    const letters = name.replace(/[^\p{L}\p{N}]+/gu, "[^\\pL\\pN]*");
    suspects.push(inTurn(`${label} >= 'A'`, matches(label, `^[^\\pL\\pN]*${letters}[^\\pL\\pN]*$`)));
  }
  if (options.noteRow !== "keep" && figures.length > 0) suspects.push(inTurn(...figures.slice(0, 3).flatMap(hasWords)));
  if (options.totalRow !== "keep" && kinds.includes("number")) {
    const labels = [label, ...texts.slice(0, 1)];
    suspects.push(...labels.map((cell) => inTurn(`${cell} >= 'A'`, matches(cell, TOTAL_LABEL))));
    const isBare = texts.slice(0, 3).map((cell) => `coalesce(${cell} < '0', true)`);
    const isNoName = matches(`coalesce(${label}, '')`, `^[\\s–—-]*$|${TOTAL_WORD}`);
    suspects.push(inTurn(...isBare, isNoName));
    if (isFigure(kinds[labelColumn])) suspects.push(inTurn(...hasWords(label)));
  }
  return suspects.join(" OR ") || "false";
}
