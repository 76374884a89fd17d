/**
 * Lets through the rows that are data. A row that may be a total or a note is held until the next row of data, or the
 * end of the table, settles it. Each row is then given out, left out because an option says so, or named in an error.
 */
import type { DiagnosticCode } from "../../base/catalogue.js";
import { UserError } from "../../base/diagnostic.js";
import { showValue, type InputFile, type Job } from "../reader.js";
import { filledCells, isBlank, isFigure, kindOf } from "./cells.js";
import type { Layout } from "./layout.js";
import { RowJudge, type CsvRow, type Verdict } from "./row-judge.js";
import { isTotalLabel } from "./totals.js";

export interface CsvTable {
  readonly job: Job;
  readonly file: InputFile;
  readonly layout: Layout;
}

/** The kinds of row that are not data, each under the name of its option. */
type Stray = "totalRow" | "noteRow" | "repeatedHeader";

const STRAY_OF: Readonly<Record<Verdict, Stray>> = {
  sum: "totalRow",
  total: "totalRow",
  note: "noteRow",
  aside: "noteRow",
  heading: "noteRow",
  header: "repeatedHeader",
};

const PROBLEMS: Readonly<Record<Stray, { code: DiagnosticCode; looksLike: string }>> = {
  totalRow: { code: "total-row", looksLike: "looks like a total of other rows" },
  noteRow: { code: "note-row", looksLike: "looks like a note, not a row of the table" },
  repeatedHeader: { code: "repeated-header", looksLike: "repeats the header, as when files are joined" },
};

/** No table has more totals and notes below it. */
const MOST_HELD_ROWS = 1000;

interface Held {
  readonly row: CsvRow;
  /** Absent for a row that is only of the wrong width, which may be the title of a joined file. */
  readonly verdict?: Verdict;
}

export class RowSieve {
  readonly judge: RowJudge;
  private held: Held[] = [];
  /** The first row, if it may be the total of those below it. */
  private top?: CsvRow;
  private isAtTop = true;
  private hasSkippedTotal = false;

  constructor(
    private readonly table: CsvTable,
    firstRows: readonly CsvRow[],
  ) {
    this.judge = new RowJudge(table.layout, firstRows);
  }

  /** The rows that are now known to be data, each as wide as the header. */
  push(row: CsvRow): CsvRow[] {
    const verdict = this.verdictOn(row);
    const { totalRow } = this.table.job.options;
    const mayBeTopTotal = this.isAtTop && totalRow !== "keep" && verdict !== "header" && verdict !== "heading";
    this.isAtTop = false;
    if (mayBeTopTotal && this.judge.mayBeSum(row.cells)) {
      this.top = row;
      this.judge.accept(row);
      return totalRow === "skip" || !this.fits(row) ? [] : [this.fitted(row)];
    }
    if (verdict === "header") return this.startJoinedFile(row);
    if (verdict === "sum") this.judge.startAgain("group");
    const isUnderHeading =
      this.held.at(-1)?.verdict === "heading" &&
      verdict !== "total" &&
      verdict !== "sum" &&
      row.cells.map(kindOf).some(isFigure);
    if ((verdict || !this.fits(row)) && !isUnderHeading && this.held.length < MOST_HELD_ROWS) {
      this.held.push({ row, verdict });
      return [];
    }
    const rows = [...this.release(), this.accepted(row)];
    this.hasSkippedTotal = false;
    return rows;
  }

  /** The last rows of data. */
  finish(): CsvRow[] {
    const rows = this.settleTop();
    this.hasSkippedTotal = false;
    for (const { row, verdict } of this.held.splice(0)) {
      if (verdict) this.leaveOut(row, STRAY_OF[verdict]);
      else rows.push(this.accepted(row));
    }
    return rows;
  }

  private verdictOn(row: CsvRow): Verdict | undefined {
    const { options } = this.table.job;
    const holds = (stray: Stray): boolean => this.held.some(({ verdict }) => verdict && STRAY_OF[verdict] === stray);
    const around = { followsTotal: holds("totalRow"), followsNote: holds("noteRow") };
    const verdict = this.judge.judge(row, around);
    // An error table is there for rows whose values are of the wrong type.
    const isForErrorTable =
      options.keepsOriginals && (verdict === "heading" || verdict === "aside") && !row.isSetApart && this.fits(row);
    return verdict && options[STRAY_OF[verdict]] !== "keep" && !isForErrorTable ? verdict : undefined;
  }

  private startJoinedFile(header: CsvRow): CsvRow[] {
    const totals = this.held.filter(({ verdict }) => verdict === "sum" || verdict === "total");
    const cutShort = this.held.filter(({ verdict, row }) => !verdict && /^\s*\S+\s*$/.test(row.cells.join("")));
    this.leaveOut(header, "repeatedHeader");
    // The rest are the notes of one file and the titles of the next.
    this.held = [...totals, ...cutShort];
    const rows = this.finish();
    this.judge.startAgain("table");
    return rows;
  }

  /** Data follows the held rows, so they were not below the table. */
  private release(): CsvRow[] {
    if (this.held.length === 0) return [];
    const heading = this.held.find(({ verdict }) => verdict === "heading");
    if (heading && this.judge.hasData) throw this.anotherTable(heading.row);
    return this.held.splice(0).flatMap(({ row, verdict }) => {
      if (verdict !== "sum" && verdict !== "aside" && verdict !== "heading") return this.accepted(row);
      this.leaveOut(row, STRAY_OF[verdict]);
      return [];
    });
  }

  private settleTop(): CsvRow[] {
    const { top, judge } = this;
    this.top = undefined;
    if (!top) return [];
    const { totalRow } = this.table.job.options;
    const isLoneTotal = totalRow === "skip" && judge.dataRows === 1 && isTotalLabel(filledCells(top.cells)[0] ?? "");
    if (!isLoneTotal && !judge.isSumOfAll(top.cells))
      return totalRow === "skip" || !this.fits(top) ? [this.fitted(top)] : [];
    this.leaveOut(top, "totalRow");
    return [];
  }

  private accepted(row: CsvRow): CsvRow {
    this.judge.accept(row);
    return this.fitted(row);
  }

  /** A delimiter at the end of the rows but not of the header, or the other way round, is of no account. */
  private fits({ cells }: CsvRow): boolean {
    const { header } = this.table.layout;
    if (cells.length === header.length) return true;
    return cells.slice(header.length).every(isBlank) && header.slice(cells.length).every(isBlank);
  }

  private fitted(row: CsvRow): CsvRow {
    const { header } = this.table.layout;
    if (!this.fits(row)) throw this.wrongWidth(row);
    return row.cells.length === header.length ? row : { ...row, cells: header.map((_, at) => row.cells[at] ?? "") };
  }

  private leaveOut(row: CsvRow, stray: Stray): void {
    const { job, file } = this.table;
    // What stands below a total is no more data than the total is.
    this.hasSkippedTotal ||= stray === "totalRow";
    if (job.options[stray] === "skip" || (stray === "noteRow" && this.hasSkippedTotal)) return;
    const mayBeHeader = stray === "noteRow" && !this.judge.hasData;
    const ifHeader = mayBeHeader ? ` If it is the header, add skipRows: ${row.line - 1}.` : "";
    throw new UserError({
      code: PROBLEMS[stray].code,
      message: `The row ${this.shown(row)} ${PROBLEMS[stray].looksLike}.`,
      hint: job.isFixture
        ? "Remove the row. If it is data, write the fixture as JSON Lines, whose rows are all taken as they are."
        : `Add ${stray}: "skip" to the load's config to leave such rows out, or ${stray}: "keep" if it is data.${ifHeader}`,
      place: { file: file.shown, line: row.line },
    });
  }

  private anotherTable(row: CsvRow): UserError {
    const { job, file } = this.table;
    return new UserError({
      code: "several-tables",
      message: `The file seems to hold several tables: the row ${this.shown(row)} looks like the header of another.`,
      hint: `Give each table a file of its own.${job.isFixture ? "" : ` If the row is data, add noteRow: "keep" to the load's config.`}`,
      place: { file: file.shown, line: row.line },
    });
  }

  private wrongWidth(row: CsvRow): UserError {
    const { header, hasHeader, delimiter, firstLine } = this.table.layout;
    const { length } = row.cells;
    return new UserError({
      code: "bad-row",
      message: `The row has ${length} value${length === 1 ? "" : "s"}, but the ${hasHeader ? "header" : "first row"} has ${header.length}: ${this.shown(row)}.`,
      hint:
        length > header.length
          ? `Put quotes around any value that holds a ${JSON.stringify(delimiter[0])}. If the table does not start on line ${firstLine}, set skipRows.`
          : "Complete or remove the row. If it is the last, the file may have been cut short.",
      place: { file: this.table.file.shown, line: row.line },
    });
  }

  private shown({ cells }: CsvRow): string {
    return showValue(cells.join(this.table.layout.delimiter.slice(0, 1)));
  }
}
