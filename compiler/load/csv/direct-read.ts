/**
 * Decides whether DuckDB may read a file where it lies. DuckDB takes every row for data, and drops a last row that is
 * longer than its buffer without a word. So the first rows and the last are judged here, every stretch of the file is
 * checked for a line end, and the query fails on a row in between that may not be data. In any doubt the file goes to
 * the slower reader, which alone has the last word.
 */
import { open } from "node:fs/promises";
import { UserError } from "../../base/diagnostic.js";
import { duckString } from "../../translate/translation.js";
import { unpackedPath } from "../input-file.js";
import { GAP } from "../value-format/survey.js";
import { isBlank, isFigure } from "./cells.js";
import { rowsIn } from "./layout.js";
import type { CsvRow, RowJudge } from "./row-judge.js";
import { RowSieve } from "./row-sieve.js";
import { firstRows, recordsOf, SAMPLE_ROWS, type CsvText } from "./rows.js";
import { TOTAL_LABEL, TOTAL_WORD, USUAL_LABELS } from "./totals.js";

/** DuckDB's default, and a quarter of the buffer that it is given. */
export const USUAL_LINE_BYTES = 2 ** 21;
const WINDOW_BYTES = 2 ** 17;
/** Enough rows to show the kinds of the columns, where no type has to be inferred from them. */
const FEW_ROWS = 60;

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
    const { fields, options } = csv.job;
    const infersTypes = options.otherColumns !== "skip" && fields.length < csv.layout.header.length;
    const count = infersTypes || csv.file.bytes < WINDOW_BYTES ? SAMPLE_ROWS : FEW_ROWS;
    const { rows, areAll } = await firstRows(records, count);
    const sample = rows.slice(0, count);
    const sieve = new RowSieve(csv, sample);
    const judged = areAll ? rows : sample;
    const kept = judged.flatMap((row) => sieve.push(row));
    const direct = { path: csv.file.path, isGzipped: csv.file.gzipped, sample };
    if (areAll) return kept.length + sieve.finish().length === rows.length ? direct : undefined;

    const path = await unpackedPath(csv.job, csv.file);
    const tail = await tailIfLinesAreShort(path);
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

/** The end of a file's text, unless a look at every stretch of it finds a line that may be too long for DuckDB. */
async function tailIfLinesAreShort(path: string): Promise<string | undefined> {
  const handle = await open(path);
  try {
    const { size } = await handle.stat();
    const window = Buffer.alloc(Math.min(size, WINDOW_BYTES));
    for (let start = 0; ; start += USUAL_LINE_BYTES) {
      const isLast = start + window.length >= size;
      await handle.read(window, 0, window.length, isLast ? size - window.length : start);
      if (!window.includes("\n") && !window.includes("\r")) return undefined;
      if (isLast) return window.toString();
    }
  } finally {
    await handle.close();
  }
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

/** Suspects what `RowJudge` may take for a header or a total amid the data. The cheap tests come first. */
function suspectCondition({ job: { options }, layout }: CsvText, { kinds, labelColumn }: RowJudge): string {
  const columns = (isWanted: (index: number) => boolean): string[] => [...kinds.keys()].filter(isWanted).map(cellName);
  // A class of all the letters is slow to compile, and a narrower one only makes more rows suspect.
  const matches = (cell: string, pattern: string): string =>
    `regexp_matches(${cell}, ${duckString(pattern.replaceAll("\\p{L}", "a-z"))}, 'i')`;
  const inTurn = (...tests: string[]): string =>
    tests.reduceRight((rest, test) => `CASE WHEN ${test} THEN ${rest} END`);
  const label = cellName(labelColumn);
  const figures = columns((index) => isFigure(kinds[index]));
  const texts = columns((index) => index !== labelColumn && kinds[index] !== "number");
  const hasWords = (cell: string): string[] => [`${cell} >= 'A'`, `NOT ${matches(cell, `\\d|${GAP.source}`)}`];
  const suspects: string[] = [];
  if (options.repeatedHeader !== "keep" && layout.hasHeader) {
    const name = (layout.header[labelColumn] ?? "").trim().toLowerCase();
    const letters = ["", ...name.split(/[^\p{L}\p{N}]+/u), ""].join("[^a-z0-9]*");
    const isName = matches(`coalesce(${label}, '')`, `^${letters}$`);
    suspects.push(/^\p{L}/u.test(name) ? inTurn(`${label} >= 'A' OR ${label} < '0'`, isName) : isName);
  }
  if (options.noteRow !== "keep" && figures.length > 0) suspects.push(inTurn(...figures.slice(0, 3).flatMap(hasWords)));
  if (options.totalRow !== "keep" && kinds.includes("number")) {
    suspects.push(inTurn(`${label} >= 'A'`, matches(label, TOTAL_LABEL)));
    const isBare = texts.slice(0, 3).map((cell) => `coalesce(${cell} < '0', true)`);
    const isNoName = matches(`coalesce(${label}, '')`, `^[\\s–—-]*$|${TOTAL_WORD}`);
    suspects.push(inTurn(...isBare, isNoName));
    if (isFigure(kinds[labelColumn])) suspects.push(inTurn(...hasWords(label)));
  }
  const hasTotalBeside = `${texts[0] ?? label} IN (${USUAL_LABELS.map(duckString).join(", ")})`;
  const startsWithDigit = /^\d/.test(layout.header[labelColumn] ?? "") ? "false" : `${label} BETWEEN '0' AND ':'`;
  return `CASE WHEN ${hasTotalBeside} THEN ${options.totalRow !== "keep"} WHEN ${startsWithDigit} THEN false ELSE ${suspects.join(" OR ") || "false"} END`;
}
