/**
 * Says what a row is, by its wording, the kinds of its columns and the rows before it. Taking data for a total is as bad
 * as the reverse, so no single sign is enough, except the label "Total" below the table. A sum counts only beside a
 * label that is empty, speaks of a total, or is a word in a column of figures.
 */
import { looseName } from "../headers.js";
import { isFigure, kindOf, kindOfColumn, type CellKind } from "./cells.js";
import type { Layout } from "./layout.js";
import { hasTotalWord, isProperName, isTotalLabel, Sums, type Match } from "./totals.js";

export interface CsvRow {
  readonly cells: readonly string[];
  /** Where it starts, from 1. */
  readonly line: number;
  /** An empty row stands right above it. */
  readonly isSetApart?: boolean;
}

/**
 * What a row is, if it may not be data. A "sum" or an "aside" is none wherever it stands. A "total" or a "note" is one only if no
 * data follows. A "heading" is a row of names other than the header, which starts another table if data follows.
 */
export type Verdict = "header" | "heading" | "sum" | "total" | "aside" | "note";

/** What is known of the rows between the last row of data and this one. */
export interface Surroundings {
  readonly followsTotal: boolean;
  readonly followsNote: boolean;
}

const NOTE_WORDING = new RegExp(
  [
    String.raw`^(#[\s-]|#$|\*+\s?\p{L}|©|copyright\b|end of (report|file|data|statement))`,
    String.raw`^(data )?(sources?|notes?|quelle|fuente|fonte|generated|exported|printed|created|filters?)\s*:`,
    String.raw`^(\p{L}+ )?(exported|generated|printed|created|downloaded|updated|prepared) (on|at|by|from|with|\d)`,
    String.raw`^\(?\d+ (rows?|records?)\b|^page \d+ of`,
  ].join("|"),
  "iu",
);
/** Words of a remark on the table. They count only in a last row that holds nothing else. */
const REMARK_WORDING = new RegExp(
  String.raw`\b(confidential|provisional|preliminary|unaudited|estimated?s?|approx\w*|rounded|revised|internal use|` +
    String.raw`(in|ex)cl(\.|ud\w+)?|subject to|as (of|at)|vat|figures|prices|amounts|disclaimer|` +
    String.raw`rights reserved|thank you|please|do not|are|were|(checked|approved) by|in (thousands|millions|euros|usd|eur|gbp)|` +
    String.raw`vertraulich|vorläufig|angaben|confidentiel|provisoire|confidencial)\b|^\s*(n\.?b\b|[(\[].*[)\]]\s*$)|\s\p{L}{5,}[.!]\s*$`,
  "iu",
);
const PLAIN_TOTAL = /^\s*((grand )?total|sum)/i;
const SUBTOTAL = /^\s*(sub|grand)[ -]?totals?:?\s*$/i;
const GROUP_TOTAL = /\S[ -]+(sub)?totals?:?\s*$/i;
const SHORTEST_SENTENCE = 3;

/** Reports fill the cells that a total has no value for with dashes. */
const isFilled = (cell: string | undefined): boolean => cell !== undefined && /[^\s\u2013\u2014-]/.test(cell);
const wordsIn = (cell: string): number => cell.trim().split(/\s+/, 100).length;

export class RowJudge {
  readonly kinds: readonly CellKind[];
  private readonly figureColumns: readonly number[];
  private readonly numberColumns: readonly number[];
  private readonly names: readonly string[];
  /** The first column that has values. */
  readonly labelColumn: number;
  /** Of all the table's rows, and of those since its last total. */
  private all: Sums;
  private group: Sums;
  private hasTotals = false;
  dataRows = 0;
  private fewestFilled = Infinity;
  private mostWords = 0;
  private hasGaps = false;
  /** Every label so far is a code, such as `R-101`. */
  private hasOnlyCodes = true;
  private hasUnlabelledData = false;
  /** Rows have been passed over, so any numbers may be their sums. */
  hasMissedRows = false;

  constructor(
    private readonly layout: Layout,
    firstRows: readonly CsvRow[],
  ) {
    const gap = firstRows.findIndex(({ isSetApart }, at) => isSetApart && at > 1);
    const rows = (gap < 0 ? firstRows : firstRows.slice(0, gap)).filter(
      ({ cells }) => layout.header.length === 1 || cells.filter(isFilled).length > 1,
    );
    this.kinds = layout.header.map((name, column) => {
      const cells = new Set(rows.map((row) => row.cells[column] ?? ""));
      return kindOfColumn([...cells].filter((cell) => !cell.endsWith(name.trim() || "\0") && !hasTotalWord(cell)));
    });
    this.figureColumns = [...this.kinds.keys()].filter((column) => isFigure(this.kinds[column]));
    this.numberColumns = this.figureColumns.filter((column) => this.kinds[column] === "number");
    this.labelColumn = Math.max(
      0,
      layout.header.findIndex((name, at) => isFilled(name) || this.kinds[at] !== "empty"),
    );
    this.names = layout.hasHeader ? layout.header.map(looseName) : [];
    [this.all, this.group] = [new Sums(this.numberColumns), new Sums(this.numberColumns)];
  }

  get hasData(): boolean {
    return this.dataRows > 0;
  }

  /** Takes a row as data, which later rows are then compared with. */
  accept({ cells, isSetApart = false }: CsvRow): void {
    const numbers = this.all.numbersOf(cells);
    this.all.add(numbers);
    this.group.add(numbers);
    this.hasGaps ||= isSetApart && this.hasData;
    this.hasUnlabelledData ||= this.hasData && !isFilled(cells[this.labelColumn]);
    this.hasOnlyCodes &&= kindOf(cells[this.labelColumn] ?? "") === "code";
    this.dataRows++;
    this.fewestFilled = Math.min(this.fewestFilled, cells.filter(isFilled).length);
    this.mostWords = Math.max(this.mostWords, wordsIn(cells[this.labelColumn] ?? ""));
  }

  /** The next rows add up to a total of their own: after a subtotal, or with the whole table after a header. */
  startAgain(part: "group" | "table"): void {
    this.group = new Sums(this.numberColumns);
    if (part === "table") this.all = new Sums(this.numberColumns);
    else this.hasTotals = true;
  }

  judge(row: CsvRow, around: Surroundings): Verdict | undefined {
    if (this.isHeader(row.cells)) return "header";
    if (this.isHeading(row, around) || this.isUnits(row.cells)) return "heading";
    const signs = this.signsOf(row.cells);
    const total = this.totalVerdict(row.cells, signs, around);
    if (total || !this.isNote(row, signs, around)) return total;
    return signs.breaksType && signs.filled === 1 && this.fewestFilled > 1 ? "aside" : "note";
  }

  /** Whether a row would be a total, if only its numbers were sums. */
  mayBeSum(cells: readonly string[]): boolean {
    const { label, isBare, isUnlabelled, breaksType } = this.signsOf(cells);
    return isUnlabelled || breaksType || (isBare && hasTotalWord(label)) || cells.some(isTotalLabel);
  }

  /** Whether a row that was accepted holds the sums of all the others. */
  isSumOfAll(cells: readonly string[]): boolean {
    if (this.hasMissedRows) return true;
    const { rows, equal, unequal } = this.all.without(cells).match(cells);
    if (equal < 2 && cells.some((cell) => hasTotalWord(cell) && isProperName(cell, this.names))) return false;
    return rows > 1 && equal > 0 && (cells.some(isTotalLabel) || rows > 2 || (equal > 1 && equal > unequal));
  }

  private isHeader(cells: readonly string[]): boolean {
    const { names } = this;
    if (!names.some(Boolean)) return false;
    // Most rows start with a digit where the header has none, which spares them the rest.
    if (/^\d/.test(cells[0] ?? "") && !/^\d/.test(names[0] ?? "")) return false;
    return names.every((name, at) => looseName(cells[at] ?? "") === name) && !cells.slice(names.length).some(isFilled);
  }

  private isHeading({ cells, isSetApart }: CsvRow, { followsNote }: Surroundings): boolean {
    const [firstFigure] = this.figureColumns;
    const isOtherWidth = cells.length !== this.kinds.length;
    const standsApart = (isSetApart && !this.hasGaps) || followsNote;
    if (!isOtherWidth && firstFigure !== undefined && /^\s*[\d+-]/.test(cells[firstFigure] ?? "")) return false;
    const filled = cells.filter(isFilled);
    if (filled.length < 2 || new Set(filled).size < filled.length) return false;
    const known = this.names.length > 0 ? filled.filter((cell) => this.names.includes(looseName(cell))).length : 0;
    const hasKnownNames = known > 1 && known * 2 > filled.length;
    const namesFigures = this.figureColumns.every((column) => kindOf(cells[column] ?? "") === "words");
    // Cells that are merged above the real header leave gaps in the row that was taken for it.
    const isBelowGroups =
      !this.hasData && this.names.some((name, at) => at > this.labelColumn && !name && isFilled(cells[at]));
    const enoughFigures = standsApart || isBelowGroups ? 1 : this.hasData ? 3 : 2;
    const isHeading =
      hasKnownNames || (standsApart && isOtherWidth) || (namesFigures && this.figureColumns.length >= enoughFigures);
    return isHeading && !filled.some((cell) => isFigure(kindOf(cell)));
  }

  /** A first row with no label and no figures, but a word or a sign above some of them. */
  private isUnits(cells: readonly string[]): boolean {
    if (this.hasData || isFilled(cells[this.labelColumn])) return false;
    const kinds = cells.map(kindOf);
    return !kinds.some(isFigure) && this.numberColumns.some((column) => kinds[column] === "words");
  }

  private signsOf(cells: readonly string[]): Signs {
    const filled = [...cells.keys()].filter((column) => isFilled(cells[column]));
    const [first = 0] = filled;
    const label = cells[first] ?? "";
    const others = filled.filter((column) => column !== first && !this.numberColumns.includes(column));
    const isBare = others.every((column) => ["empty", "number"].includes(kindOf(cells[column] ?? "")));
    return {
      label,
      filled: filled.length,
      isBare,
      isUnlabelled: isBare && first > this.labelColumn && this.numberColumns.includes(first),
      breaksType: isFigure(this.kinds[first]) && /\p{L}/u.test(label) && kindOf(label) === "words",
    };
  }

  private matchesOf(cells: readonly string[]): Match[] {
    return this.hasMissedRows
      ? [{ rows: Infinity, equal: this.numberColumns.length, unequal: 0 }]
      : [this.all.match(cells), this.group.match(cells)];
  }

  private totalVerdict(cells: readonly string[], signs: Signs, { followsTotal }: Surroundings): Verdict | undefined {
    const { label, isBare, isUnlabelled, breaksType } = signs;
    const isLabelled = isTotalLabel(label);
    const isHinted = isBare && hasTotalWord(label);
    if (!isLabelled && !isHinted && !isUnlabelled && !breaksType && !cells.some(isTotalLabel)) return undefined;
    const hasNumbers = signs.filled > 1;
    if (this.hasData && hasNumbers && ((breaksType && (isLabelled || isHinted)) || (isBare && SUBTOTAL.test(label))))
      return "sum";

    // Where the data could have such a label too, one number that is a sum may be so by chance.
    const isName = isHinted && !breaksType && signs.filled >= this.fewestFilled && isProperName(label, this.names);
    const leastEqual = isName || (isUnlabelled && this.hasUnlabelledData) ? 2 : 1;
    const matches = this.matchesOf(cells).filter(({ equal }) => equal >= leastEqual);
    const isBeyondChance = ({ rows, equal }: Match): boolean =>
      equal > 1 || rows > 1 || this.hasTotals || GROUP_TOTAL.test(label);
    const isMostlySums = ({ equal, unequal }: Match): boolean => equal > unequal || !isUnlabelled;
    if (matches.some((match) => isBeyondChance(match) && isMostlySums(match))) return "sum";
    // Its other numbers may be averages or rates.
    if (matches.some(({ rows }) => rows > 2)) return "total";
    if (this.figureColumns.length === 0 && !cells.some((cell) => /\d/.test(cell))) return undefined;
    return (isLabelled && (isBare || PLAIN_TOTAL.test(label))) || (isHinted && followsTotal) ? "total" : undefined;
  }

  private isNote({ cells, isSetApart }: CsvRow, signs: Signs, around: Surroundings): boolean {
    const { label, filled, breaksType } = signs;
    const leavesCellsOut = filled < this.kinds.length;
    if (!this.hasData || (!leavesCellsOut && !breaksType)) return false;
    const isSparse = filled < this.fewestFilled;
    if (filled <= 2 && (isSparse || filled === 1) && NOTE_WORDING.test(label.trim())) return true;
    const standsApart = (isSetApart && !this.hasGaps && this.dataRows > 1) || around.followsTotal || around.followsNote;
    if (breaksType) return isSparse || standsApart;
    if (!isSparse || filled > 2 || kindOf(label) !== "words") return false;
    const words = wordsIn(label);
    const isInLowerCase = (label.match(/\s\p{Ll}/gu) ?? []).length * 2 >= words;
    const isSentence = isInLowerCase && words >= Math.max(SHORTEST_SENTENCE, this.mostWords * 2 + 1);
    const isAmongCodes = this.hasOnlyCodes && this.dataRows > 1;
    if (filled === 1) return standsApart || isSentence || isAmongCodes || REMARK_WORDING.test(label);
    const hasMisfit = this.figureColumns.some(
      (at) => isFilled(cells[at]) && kindOf(cells[at] ?? "") !== this.kinds[at],
    );
    return standsApart && (around.followsTotal || cells.length === filled || hasMisfit);
  }
}

interface Signs {
  /** The first filled cell. */
  readonly label: string;
  /** How many cells are filled. */
  readonly filled: number;
  /** Besides the label, the row holds only numbers. */
  readonly isBare: boolean;
  /** The row holds only numbers, and its first column is empty. */
  readonly isUnlabelled: boolean;
  /** The label is words, in a column of numbers or dates. */
  readonly breaksType: boolean;
}
