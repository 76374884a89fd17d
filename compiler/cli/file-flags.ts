// The flags with which `profile` and `explore` are told how to read a data file.

import { Option, type Command } from "commander";
import type { Diagnostic } from "../base/diagnostic.js";
import type { LoadSource } from "../model/action.js";

export type FileFlags = Pick<
  LoadSource,
  | "delimiter"
  | "encoding"
  | "decimalSeparator"
  | "dateOrder"
  | "sheet"
  | "header"
  | "totalRow"
  | "noteRow"
  | "repeatedHeader"
>;

const FLAG_HINTS: Readonly<Record<string, string>> = {
  "no-files": "A path is absolute, or starts at the current folder. Quote a glob, as in 'exports/*.csv'.",
  "total-row": "Pass --total-row skip to leave it out, or --total-row keep if it is data.",
  "unknown-sheet": "Name one with --sheet.",
  "unknown-encoding": "Save it as UTF-8, or pass --encoding with the one that it was saved in.",
  "no-header": "Pass --no-header if the file has none, or --header if this row is one.",
  "note-row": "Pass --note-row skip to leave it out, or --note-row keep if it is data.",
  "repeated-header": "Pass --repeated-header skip to leave it out, or --repeated-header keep if it is data.",
  "several-tables": "Give each table a file of its own.",
  "ambiguous-date": "It is profiled as text. To read it as dates, pass --date-order DMY, MDY or YMD.",
  "ambiguous-number": "It is profiled as text. To read it as numbers, pass --decimal-separator with . or , after it.",
};

export function addFileFlags(command: Command): Command {
  return command
    .optionsGroup("For a file that leaves it in doubt:")
    .addOption(new Option("--date-order <order>", "the order of a date's parts").choices(["DMY", "MDY", "YMD"]))
    .addOption(new Option("--decimal-separator <mark>", "the character before a fraction").choices([".", ","]))
    .addOption(new Option("--total-row <use>", "what to do with rows of totals").choices(["keep", "skip"]))
    .addOption(new Option("--note-row <use>", "what to do with notes below the table").choices(["keep", "skip"]))
    .addOption(new Option("--repeated-header <use>", "what to do with a second header").choices(["keep", "skip"]))
    .option("--header", "the first row is the header, though it looks like data")
    .option("--no-header", "the first row is data")
    .option("--sheet <name>", "the sheet of a workbook")
    .option("--delimiter <character>", "the character between cells")
    .option("--encoding <name>", "the text's encoding, such as windows-1252");
}

export function fileOptionsOf(flags: FileFlags): FileFlags {
  const { delimiter, encoding, decimalSeparator, dateOrder, sheet, header, totalRow, noteRow, repeatedHeader } = flags;
  return { delimiter, encoding, decimalSeparator, dateOrder, sheet, header, totalRow, noteRow, repeatedHeader };
}

/** The reader's own hints speak of a load's config, which these commands have none of. */
export function withFlagHint(problem: Diagnostic): Diagnostic {
  return { ...problem, hint: FLAG_HINTS[problem.code] ?? problem.hint };
}
