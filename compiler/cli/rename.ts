import { Option, type Command } from "commander";
import type { Renamed } from "../commands/rename/index.js";
import { printJson, printLines } from "./output.js";
import { addProjectFlags, compileOptionsOf, type ProjectFlags } from "./project-flags.js";

interface RenameFlags extends ProjectFlags {
  readonly to: string;
  readonly column?: string;
  readonly cte?: string;
  readonly dryRun?: boolean;
}

export function addRenameCommand(program: Command): void {
  const command = program
    .command("rename")
    .description("rename a model, or one of its columns, wherever the project's files use it")
    .argument("<name>", "the model, as name or dataset.name")
    .argument("[dir]", "the project's folder", ".")
    .requiredOption("--to <name>", "the new name")
    .option("--column <name>", "rename this column of the model")
    .addOption(new Option("--cte <name>", "rename this WITH query of the model").conflicts("column"))
    .option("--dry-run", "show the edits, and change nothing")
    .option("--json", "print the changed lines as JSON");
  addProjectFlags(command).action(rename);
}

async function rename(name: string, folder: string, flags: RenameFlags): Promise<void> {
  // Loaded for its handling of promises that project code leaves rejected.
  await import("./project.js");
  const { diskFiles } = await import("../dataform/project/disk.js");
  const { findModel, openProject, planRename } = await import("../commands/rename/index.js");
  const { describeRename, renameReport, writeRename } = await import("../commands/rename/write.js");

  const project = await openProject(diskFiles(folder), compileOptionsOf(flags));
  const action = findModel(project, name);
  let renamed: Renamed = { kind: "model", action };
  if (flags.column !== undefined) renamed = { kind: "column", action, name: flags.column };
  if (flags.cte !== undefined) renamed = { kind: "cte", action, name: flags.cte };
  const changes = await planRename(project, renamed, flags.to);
  if (!flags.dryRun) writeRename(project.files, changes);
  if (flags.json) printJson(renameReport(changes, flags.dryRun === true));
  else printLines(describeRename(changes, flags.dryRun === true));
}
