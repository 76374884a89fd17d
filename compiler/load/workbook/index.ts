// Reads a sheet of an Excel workbook. Its XML is streamed (book.ts, cells.ts) and written out as CSV, so that its
// titles, headers and values are judged just as those of any other file are.

import { UserError } from "../../base/diagnostic.js";
import { readCsv } from "../csv/index.js";
import { unpackedPath, UTF8, writeScratch } from "../input-file.js";
import { showValue, type Consume, type InputFile, type Job } from "../reader.js";
import { Archive, findSheet } from "./book.js";
import { SheetListener, type SheetRow } from "./cells.js";

/** The widest of so many first rows gives the table its width. */
const ROWS_MEASURED = 1000;

export async function readWorkbook<T>(job: Job, consume: Consume<T>): Promise<T> {
  let { decimalSeparator } = job.options;
  const files: InputFile[] = [];
  for (const file of job.files) {
    const archive = await Archive.open(file, await unpackedPath(job, file));
    try {
      const sheet = await findSheet(archive, job.options.sheet);
      const listener = new SheetListener(file, sheet, {
        is1904: sheet.is1904,
        decimalSeparator: decimalSeparator ?? ".",
      });
      const path = await writeScratch(job, csvOf(file, listener.rows, archive.stream(sheet.part, listener)));
      files.push({ ...file, path, gzipped: false });
      // Otherwise numbers typed as text may have either mark.
      if (listener.hasDoubtfulNumber) decimalSeparator ??= ".";
    } finally {
      archive.close();
    }
  }
  const options = { ...job.options, decimalSeparator, delimiter: ",", encoding: UTF8 };
  return readCsv({ ...job, files, options }, consume);
}

const quoted = (cell: string): string => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

/** Takes the rows as parsing adds them. Empty ones stay as empty lines, so that a line's number is its row's. */
async function* csvOf(file: InputFile, rows: SheetRow[], parsing: AsyncGenerator<void, void>): AsyncGenerator<string> {
  let width = 0;
  let written = 0;
  function takeRows(): string {
    width ||= rows.reduce((widest, { cells }) => Math.max(widest, cells.length), 0);
    let text = "";
    for (const row of rows.splice(0)) {
      if (row.cells.slice(width).some((cell) => cell?.trim())) throw outsideTable(file, row);
      text += "\n".repeat(Math.max(0, row.number - written - 1)) + quoted(row.cells[0] ?? "");
      for (let column = 1; column < width; column++) text += `,${quoted(row.cells[column] ?? "")}`;
      text += "\n";
      written = row.number;
    }
    return text;
  }
  try {
    while (!(await parsing.next()).done) if (width > 0 || rows.length >= ROWS_MEASURED) yield takeRows();
    yield takeRows();
  } finally {
    await parsing.return();
  }
}

const outsideTable = (file: InputFile, { number, cells }: SheetRow): UserError =>
  new UserError({
    code: "bad-row",
    message: `The row has ${showValue(cells.at(-1) ?? "")} to the right of the table's last column.`,
    hint: "Clear the cell, or give its column a header.",
    place: { file: file.shown, line: number },
  });
