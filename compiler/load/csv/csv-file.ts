import { duckString } from "../../translate/translation.js";
import type { Header } from "../headers.js";
import { openText, textOf, UTF8, writeScratch, type TextFile } from "../input-file.js";
import { literalPath, type InputFile, type Job } from "../reader.js";
import { escapeIn } from "./dialect.js";
import { cellName, planDirectRead, USUAL_LINE_BYTES, type DirectRead } from "./direct-read.js";
import { layoutOf, type Layout } from "./layout.js";
import type { CsvRow } from "./row-judge.js";
import { firstRows, recordsOf, rowsOf, SAMPLE_ROWS, type CsvText } from "./rows.js";

export { cellName };

const HEAD_LENGTH = 2 ** 17;

/** What DuckDB is given to read. A copy has a length for its longest row. */
type Readable = DirectRead & { readonly longestRow?: number };

/**
 * A CSV file as DuckDB can read it. A tidy one is read where it lies. One with another encoding, titles, totals, mixed
 * line ends or stray quotes is first copied into a tidy one, by a slower reader that also knows the line of each row.
 */
export class CsvFile {
  private readable: Readable;
  private isPrepared = false;

  private constructor(
    private readonly text: TextFile,
    public layout: Layout,
  ) {
    this.readable = { path: text.file.path, isGzipped: text.file.gzipped, sample: [] };
  }

  static async open(job: Job, file: InputFile): Promise<CsvFile> {
    const text = await openText(job, file);
    let head = "";
    for await (const piece of textOf(text)) if ((head += piece).length >= HEAD_LENGTH) break;
    const csv = new CsvFile(text, layoutOf(head, file, job));
    await (job.wantsOnlyColumns ? csv.takeSample() : csv.prepare());
    return csv;
  }

  get file(): InputFile {
    return this.text.file;
  }

  get header(): Header {
    return { names: this.layout.header, place: { file: this.file.shown, line: this.layout.firstLine } };
  }

  /** Enough of the first rows for most columns to show their type. */
  get sample(): readonly CsvRow[] {
    return this.readable.sample;
  }

  get isCopied(): boolean {
    return this.readable.longestRow !== undefined;
  }

  /** What follows FROM to read the rows that are not empty, every cell as text. It needs `prepare` first. */
  get source(): string {
    const { layout } = this;
    const { path, isGzipped, longestRow = 0, isSuspect } = this.readable;
    const cells = layout.header.map((_, index) => cellName(index));
    const lineBytes = Math.max(USUAL_LINE_BYTES, longestRow);
    const options = [
      `columns = {${cells.map((cell) => `${cell}: 'VARCHAR'`).join(", ")}}`,
      this.isCopied
        ? String.raw`delim = ',', new_line = '\n', header = false`
        : `delim = ${duckString(layout.delimiter)}, header = ${layout.hasHeader}`,
      `quote = '"', escape = '"'`,
      `nullstr = [${["", ...(this.text.job.options.nullMarkers ?? [])].map(duckString).join(", ")}]`,
      `compression = '${isGzipped ? "gzip" : "none"}'`,
      `max_line_size = ${lineBytes}, buffer_size = ${lineBytes * 4}`,
      // Threads that start within a long value can take its lines for rows, and DuckDB then gives up.
      `parallel = ${longestRow < USUAL_LINE_BYTES / 4}`,
      "auto_detect = false, strict_mode = true, hive_partitioning = false",
    ];
    // The first cell settles it for nearly every row, and at little cost.
    const isFilled = `CASE WHEN ${cellName(0)} >= '!' THEN true ELSE regexp_matches(concat(${cells.join(", ")}), '\\S') END`;
    const isKept = isSuspect
      ? `CASE WHEN NOT (${isFilled}) THEN false WHEN ${isSuspect} THEN error('The row may not be data') ELSE true END`
      : isFilled;
    return `(FROM read_csv(${duckString(literalPath(path))}, ${options.join(", ")}) WHERE ${isKept})`;
  }

  /** Settles what DuckDB reads: the file itself, or a copy. */
  async prepare(): Promise<void> {
    if (this.isPrepared) return;
    this.isPrepared = true;
    const { delimiter, escape, padding, firstLine } = this.layout;
    const isUsualDialect = delimiter.length === 1 && escape === '"' && padding === "";
    const isTidy = this.text.encoding === UTF8 && firstLine === 1 && isUsualDialect;
    const direct = isTidy ? await planDirectRead(this.csv) : undefined;
    if (direct) this.readable = direct;
    else await this.tidy();
  }

  /** Makes the tidy copy, or says on which line the file is broken. */
  async tidy(): Promise<void> {
    this.layout = { ...this.layout, escape: await this.firstEscape() };
    const sample: CsvRow[] = [];
    let longestRow = 0;
    async function* lines(batches: AsyncIterable<CsvRow[]>): AsyncGenerator<string> {
      for await (const rows of batches) {
        if (sample.length === 0) sample.push(...rows.slice(0, SAMPLE_ROWS));
        let text = "";
        for (const { cells } of rows) {
          const line = `${cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",")}\n`;
          longestRow = Math.max(longestRow, Buffer.byteLength(line) + 1);
          text += line;
        }
        yield text;
      }
    }
    const path = await writeScratch(this.text.job, lines(rowsOf(this.csv)));
    this.readable = { path, isGzipped: false, sample, longestRow };
  }

  /** The file's text in pieces. */
  skim(): AsyncGenerator<string> {
    return textOf(this.text);
  }

  /** The rows of data, with their lines. */
  async *rows(): AsyncGenerator<CsvRow> {
    for await (const rows of rowsOf(this.csv)) yield* rows;
  }

  private get csv(): CsvText {
    return { ...this.text, layout: this.layout };
  }

  /** A sample whose rows have not been judged, which is enough to name declared columns. */
  private async takeSample(): Promise<void> {
    const records = recordsOf(this.csv);
    const { rows } = await firstRows(records).finally(() => records.return());
    this.readable = { ...this.readable, sample: rows };
  }

  /** A quote within quotes may first show far into the file. */
  private async firstEscape(): Promise<string> {
    for await (const text of this.skim()) {
      const escape = escapeIn(text);
      if (escape) return escape;
    }
    return this.layout.escape;
  }
}
