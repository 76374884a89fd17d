import { resolve } from "node:path";
import type { Command } from "commander";
import { UserError } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import type { Profile } from "../commands/profile/index.js";
import { printDiagnostics } from "../terminal/diagnostics.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags, syntheticOption } from "./engine-flags.js";
import { addFileFlags, fileOptionsOf, withFlagHint, type FileFlags } from "./file-flags.js";
import { printJson, printLines } from "./output.js";
import { addProjectFlags, type ProjectFlags } from "./project-flags.js";

type ProfileFlags = ProjectFlags & EngineOptions & FileFlags;

type NamedProfile = Profile & { readonly name: string; readonly synthetic?: boolean };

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
