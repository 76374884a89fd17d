// Turns a script's rows into what `query` prints, as they come. The text is held back until the script has succeeded and
// the warehouse is closed. So a failure prints no rows, and a slow reader such as a pager keeps no run waiting.

import { tmpdir } from "node:os";
import { UserError } from "../base/diagnostic.js";
import type { Field } from "../base/types.js";
import { counted } from "../base/wording.js";
import type { Rows, RowSink, ScriptResult } from "../warehouse/warehouse.js";
import { csvHeader, csvLines, formatRows, rowObjects } from "./rows.js";
import { Spool } from "./spool.js";

const MOST_ROWS_SHOWN = 1000;

export interface ResultPrinter extends RowSink {
  /** What to print, in pieces. `advice` is added to the error if the rows could not be kept. */
  output(result: ScriptResult, advice?: string): Iterable<string | Buffer>;
}

export function resultPrinter(format: "table" | "csv" | "json"): ResultPrinter {
  return format === "table" ? new TablePrinter() : new TextPrinter(format === "csv" ? CSV : JSON_ARRAY);
}

class TablePrinter implements ResultPrinter {
  private rows: Rows["rows"] = [];
  private finished = { rows: this.rows, rowCount: 0 };

  get isFull(): boolean {
    return this.rows.length === MOST_ROWS_SHOWN;
  }

  start(): void {
    this.rows = [];
  }

  add(rows: Rows["rows"]): void {
    this.rows = [...this.rows, ...rows.slice(0, MOST_ROWS_SHOWN - this.rows.length)];
  }

  finish(rowCount: number): void {
    this.finished = { rows: this.rows, rowCount };
  }

  output({ columns, affectedRows }: ScriptResult): string[] {
    if (columns.length === 0)
      return [affectedRows === undefined ? "Done.\n" : `${counted(affectedRows, "row")} changed.\n`];
    const { rows, rowCount } = this.finished;
    const total = counted(rowCount, "row");
    const footer =
      rows.length < rowCount
        ? `The first ${counted(rows.length, "row")} of ${total}; --csv and --json give all.`
        : total;
    return [[...formatRows({ columns, rows }), "", footer, ""].join("\n")];
  }
}

interface TextFormat {
  /** For a script that ends in no query. */
  readonly nothing: string;
  start(columns: readonly Field[]): string;
  rows(rows: Rows, areFirst: boolean): string;
  end(rowCount: number): string;
}

const CSV: TextFormat = { nothing: "", start: csvHeader, rows: csvLines, end: () => "" };

/** The pieces add up to what `JSON.stringify` would make of all the rows. */
const JSON_ARRAY: TextFormat = {
  nothing: "[]\n",
  start: () => "[",
  rows: (rows, areFirst) => (areFirst ? "" : ",") + JSON.stringify(rowObjects(rows), null, 2).slice(1, -"\n]".length),
  end: (rowCount) => (rowCount === 0 ? "]\n" : "\n]\n"),
};

class TextPrinter implements ResultPrinter {
  private columns: readonly Field[] = [];
  private hasRows = false;
  private spool = new Spool();
  /** That of the last query to succeed, which stands if a later one fails and the script handles the error. */
  private finished = new Spool();

  constructor(private readonly format: TextFormat) {}

  get isFull(): boolean {
    return this.spool.failure !== undefined;
  }

  start(columns: readonly Field[]): void {
    this.spool.discard();
    [this.columns, this.hasRows, this.spool] = [columns, false, new Spool()];
    this.spool.write(this.format.start(columns));
  }

  add(rows: Rows["rows"]): void {
    if (rows.length === 0) return;
    this.spool.write(this.format.rows({ columns: this.columns, rows }, !this.hasRows));
    this.hasRows = true;
  }

  finish(rowCount: number): void {
    this.spool.write(this.format.end(rowCount));
    this.finished.discard();
    [this.finished, this.spool] = [this.spool, new Spool()];
  }

  output({ columns }: ScriptResult, advice = ""): Iterable<string | Buffer> {
    if (columns.length === 0) return [this.format.nothing];
    const { failure } = this.finished;
    if (!failure) return this.finished.pieces();
    throw new UserError({
      code: "disk-full",
      message: `The rows could not be kept in ${tmpdir()} until they are printed (${failure.message}).`,
      hint: `Free some space, or set TMPDIR to a folder that has more. ${advice}`.trim(),
    });
  }
}
