import { parse } from "csv-parse/sync";
import { UserError } from "../../base/diagnostic.js";
import { matchesOf } from "../headers.js";
import type { InputFile, Job } from "../reader.js";
import { filledCells } from "./cells.js";
import { escapeIn, linesOf, parserOptions, type Dialect } from "./dialect.js";
import {
  dataAsHeader,
  holdsTable,
  namesByPosition,
  rowBelowTitles,
  rowNamingFields,
  tableInTitles,
  tableWidth,
  valueAmongWords,
  valueInHeader,
} from "./header-row.js";

/** How a file lays out its table. */
export interface Layout extends Dialect {
  /** The names of the columns, even if the file has no header. */
  readonly header: readonly string[];
  readonly hasHeader: boolean;
  /** The line of the header, or else of the first row, from 1. */
  readonly firstLine: number;
}

const DELIMITERS = [",", ";", "\t", "|"];
const ROWS_EXAMINED = 60;
/** A file with more lines than this above its header needs `skipRows`. */
const MOST_TITLE_LINES = 1000;

/** Up to so many of the first rows of a text, which may be cut off. */
export function rowsIn(text: string, dialect: Dialect, count = -1): string[][] {
  const rows: string[][] = [];
  parse(text, { ...parserOptions(dialect, (row) => rows.push(row)), to: count, skip_records_with_error: true });
  return rows;
}

/** Works out the layout from the start of a file's text. */
export function layoutOf(head: string, file: InputFile, job: Job): Layout {
  const { options, fields } = job;
  // Excel reads the delimiter from a first line like `sep=;`.
  const announced = /^"?sep=(.)"?[,;\t|]*[\r\n]/i.exec(head)?.[1];
  const skipped = options.skipRows ?? (announced ? 1 : 0);
  const text =
    skipped > 0
      ? head
          .split(/\r\n?|\n/)
          .slice(skipped)
          .join("\n")
      : head;
  const escape = escapeIn(text) ?? '"';

  const usual = /\.tsv(\.gz)?$/i.test(file.path) ? ["\t"] : [];
  const given = options.delimiter ?? announced;
  const [likeliest = ",", ...others] = new Set([...usual, ...DELIMITERS]);
  const delimiters = given ? [given] : [likeliest, ...others.filter((delimiter) => text.includes(delimiter))];
  const split = (count: number): Split =>
    mostRegular(delimiters, (delimiter) => rowsIn(text, { delimiter, escape, padding: "" }, count));
  const short = split(ROWS_EXAMINED);
  const mayBeAllTitles =
    short.rows.length === ROWS_EXAMINED && short.rows.slice(-2).some((row) => filledCells(row).length <= 2);
  const { delimiter: mark, rows } = mayBeAllTitles ? split(MOST_TITLE_LINES) : short;
  const first = rows.findIndex((row) => filledCells(row).length > 0);
  if (first < 0) throw noHeader(file);

  const hasHeader = options.header !== false;
  const seeksHeader = hasHeader && options.skipRows === undefined;
  const named = hasHeader ? rowNamingFields(rows, fields) : undefined;
  const index = seeksHeader ? (named ?? rowBelowTitles(rows, first)) : first;
  const names = rows[index] ?? [];
  const isSpaced =
    names.length > 1 && names.slice(1).every((name) => name.startsWith(" ")) && !names[0]?.startsWith(" ");
  const [padding = ""] = (names.length > 1 && /;+$/.exec(names.at(-1) ?? "")) || [];
  const dialect = { delimiter: isSpaced ? `${mark} ` : mark, escape, padding };
  const header = rowsIn(text, dialect, index + 1)[index] ?? [];
  const firstLine = rows.slice(0, index).reduce((line, row) => line + linesOf(row), skipped + 1);
  if (header.some((name) => name.includes("\0"))) throw notText(file);
  if (!hasHeader) return { ...dialect, header: namesByPosition(header.length, fields), hasHeader, firstLine };

  const place = { file: file.shown, line: firstLine };
  const isKnownHeader = options.header === true || options.skipRows === 0 || named === index;
  const below = rows.slice(index + 1, index + ROWS_EXAMINED);
  // A fixture has no key with which to vouch for its header, and the SQL that reads it names its columns.
  const isInDoubt = !job.isFixture && !fields.some((field) => matchesOf(field, header).length > 0);
  const value = isKnownHeader
    ? undefined
    : (valueInHeader(header, below) ?? (isInDoubt ? valueAmongWords(header, below) : undefined));
  if (value !== undefined) throw dataAsHeader(job, value, place);
  if (named !== index && holdsTable(rows.slice(0, index))) throw tableInTitles(job, place);
  return { ...dialect, header, hasHeader, firstLine };
}

interface Split {
  readonly delimiter: string;
  readonly rows: string[][];
}

/** The delimiter that gives the most rows one number of cells. */
function mostRegular(delimiters: readonly string[], rowsWith: (delimiter: string) => string[][]): Split {
  const splits = delimiters.map((delimiter) => {
    const rows = rowsWith(delimiter);
    const { width, count } = tableWidth(rows);
    return { delimiter, rows, width, count: width > 1 ? count : 0 };
  });
  return splits.reduce((best, split) => ((split.count - best.count || split.width - best.width) > 0 ? split : best));
}

const noHeader = (file: InputFile): UserError =>
  new UserError({
    code: "empty-file",
    message: "The file has no header: it is empty, or a quote in its first row is never closed.",
    hint: "Export it again. A file with no rows still needs its header.",
    place: { file: file.shown },
  });

const notText = (file: InputFile): UserError =>
  new UserError({
    code: "unsupported-file",
    message: "The file is not CSV text, or is UTF-16 without a byte order mark.",
    hint: 'Save it as UTF-8, or say what it is in the load: encoding: "utf-16le", or format: "parquet".',
    place: { file: file.shown },
  });
