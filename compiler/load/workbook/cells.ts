import { UserError } from "../../base/diagnostic.js";
import type { InputFile } from "../reader.js";
import { damaged, StringText, unescaped, type Attributes, type Sheet, type XmlListener } from "./book.js";
import { numberText, PLAIN_NUMBER, type NumberWriting } from "./numbers.js";

export interface SheetRow {
  /** From 1. */
  readonly number: number;
  /** Up to the last that is filled. An empty one is a hole. */
  readonly cells: readonly (string | undefined)[];
}

const MOST_COLUMNS = 16_384;
const MOST_ROWS = 10_000_000;
const LETTERS = 26;
const CODE_OF_A = "A".charCodeAt(0);

/** The index of the column in a name like `AB12`. */
function columnOf(cellName: string): number {
  let column = 0;
  for (let at = 0; cellName.charCodeAt(at) >= CODE_OF_A; at++) {
    column = column * LETTERS + cellName.charCodeAt(at) - CODE_OF_A + 1;
  }
  return column - 1;
}

/** Turns a sheet's XML into rows of text. */
export class SheetListener implements XmlListener {
  /** The rows that are complete, and not empty. */
  readonly rows: SheetRow[] = [];
  /** Some number cell, such as 1.234, would be a thousand times more if read with the other decimal mark. */
  hasDoubtfulNumber = false;
  private rowNumber = 0;
  private cells: string[] = [];
  private column = -1;
  private cell: Attributes = {};
  private stored?: string;
  private isInValue = false;
  private hasFormula = false;
  private readonly inline = new StringText();

  constructor(
    private readonly file: InputFile,
    private readonly sheet: Sheet,
    private readonly writing: NumberWriting,
  ) {}

  open(element: string, attributes: Attributes): void {
    switch (element) {
      case "c":
        this.column = attributes.r ? columnOf(attributes.r) : this.column + 1;
        this.cell = attributes;
        this.stored = undefined;
        this.hasFormula = false;
        return;
      case "v":
        this.isInValue = true;
        this.stored = "";
        return;
      case "f":
        this.hasFormula = true;
        return;
      case "row":
        this.rowNumber = Number(attributes.r ?? this.rowNumber + 1);
        this.cells = [];
        this.column = -1;
        return;
      default:
        this.inline.pass(element, true);
    }
  }

  text(text: string): void {
    if (this.isInValue) this.stored += text;
    else this.inline.add(text);
  }

  close(element: string): void {
    if (element === "v") this.isInValue = false;
    else if (element === "c") this.endCell();
    else if (element !== "row") this.inline.pass(element, false);
    else if (this.cells.length > 0) this.rows.push({ number: this.rowNumber, cells: this.cells });
  }

  private endCell(): void {
    const isInSheet = this.column < MOST_COLUMNS && this.rowNumber <= MOST_ROWS;
    if (!isInSheet) throw damaged(this.file, "a cell lies outside the sheet");
    const text = this.cellText();
    if (text !== "") this.cells[this.column] = text;
  }

  private cellText(): string {
    const { stored, sheet } = this;
    const { t: type = "n", s: style = "0" } = this.cell;
    if (type === "inlineStr") return this.inline.take();
    if (!stored) {
      const givesEmptyText = stored === "" && type === "str";
      if (this.hasFormula && !givesEmptyText) throw this.neverCalculated();
      return "";
    }
    // XlsxWriter, which pandas uses, saves 0 for every formula.
    if (this.hasFormula && stored === "0" && sheet.awaitsCalculation) throw this.neverCalculated();
    switch (type) {
      case "n": {
        const text = numberText(stored, sheet.styles[Number(style)] ?? PLAIN_NUMBER, this.writing);
        this.hasDoubtfulNumber ||= text.at(-".000".length) === ".";
        return text;
      }
      case "s": {
        const text = sheet.strings[Number(stored)];
        if (text === undefined) throw damaged(this.file, "a cell's text is missing");
        return text;
      }
      case "b":
        return String(stored === "1" || stored === "true");
      case "d":
        // A workbook has no time zones, whatever the program that wrote it adds.
        return stored.replace(/Z$/, "");
      default:
        return unescaped(stored);
    }
  }

  private neverCalculated(): UserError {
    return new UserError({
      code: "bad-workbook",
      message: `The formula in ${this.cell.r ?? "this row"} has never been calculated, so the workbook has no value for it.`,
      hint: "Open the workbook in a spreadsheet program, and save it.",
      place: { file: this.file.shown, line: this.rowNumber },
    });
  }
}
