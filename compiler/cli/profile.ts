import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import type { Profile } from "../commands/profile/index.js";
import type { LoadSource } from "../model/action.js";
import { printDiagnostics } from "../terminal/diagnostics.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags, syntheticOption } from "./engine-flags.js";
import { printJson, printLines } from "./output.js";
import { addProjectFlags, type ProjectFlags } from "./project-flags.js";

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

type ProfileFlags = ProjectFlags & EngineOptions & FileFlags;

type NamedProfile = Profile & { readonly name: string; readonly synthetic?: boolean };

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

export function addProfileCommand(program: Command): void {
  const command = program
    .command("profile")
    .description("describe each column of a table or a data file, and point out what looks wrong")
    .argument("<table-or-file>", "a table's name, or a file's path or glob")
    .argument("[dir]", "for a table, the project's folder", ".")
    .option("--json", "print the profile as JSON")
    .addOption(syntheticOption());
  addEngineFlags(addProjectFlags(addFileFlags(command))).action(profile);
}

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

async function profile(subject: string, folder: string, flags: ProfileFlags, command: Command): Promise<void> {
  const { namesFile } = await import("../commands/profile/subject.js");
  if (flags.synthetic && namesFile(subject)) command.error("error: --synthetic is for a table, not for a file");
  const result = namesFile(subject)
    ? await profileOfFile(subject, flags)
    : await profileOfTable(subject, folder, flags);
  if (flags.json) return printJson(result);
  const { formatProfile } = await import("../commands/profile/report.js");
  printLines(formatProfile(result.synthetic ? `${result.name} (synthetic data)` : result.name, result));
}

async function profileOfFile(from: string, flags: FileFlags): Promise<NamedProfile> {
  const { profileFiles } = await import("../commands/profile/subject.js");
  const source = { from, fields: [], ...fileOptionsOf(flags) };
  try {
    const { doubts, ...result } = await profileFiles(source, resolve("."));
    printDiagnostics(doubts.map(withFlagHint));
    return { name: from, ...result };
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.diagnostics.map(withFlagHint)) : error;
  }
}

/** The reader's own hints speak of a load's config, which a profile has none of. */
export function withFlagHint(problem: Diagnostic): Diagnostic {
  return { ...problem, hint: FLAG_HINTS[problem.code] ?? problem.hint };
}

async function profileOfTable(name: string, folder: string, flags: ProfileFlags): Promise<NamedProfile> {
  const { compileOrFail } = await import("./project.js");
  const { withWarehouse } = await import("../warehouse/index.js");
  const { findTable, profileStored } = await import("../commands/profile/subject.js");
  const { graph, settings } = compileOrFail(folder, flags);
  const table = findTable(graph, name);
  const request = { ...flags, settings, projectFolder: resolve(folder), readOnly: true };
  if (flags.synthetic) await (await import("../run/synthetic.js")).ensureSynthetic(() => graph, request);
  const result = await withWarehouse(request, (warehouse) => profileStored(warehouse, graph, table));
  return { name: shortName(table), synthetic: flags.synthetic, ...result };
}
