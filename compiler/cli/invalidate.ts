import type { Command } from "commander";
import { shortName } from "../base/table-name.js";
import type { TimeRange } from "../lower/periods.js";
import type { Selection } from "../model/select.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags } from "./engine-flags.js";
import { printJson, printLines } from "./output.js";
import { addProjectFlags, addRangeFlags, addSelectionFlags, folderAmong, type ProjectFlags } from "./project-flags.js";

type InvalidateFlags = ProjectFlags & EngineOptions & Selection & TimeRange;

export function addInvalidateCommand(program: Command): void {
  const command = program
    .command("invalidate")
    .description("mark tables, or a range of their partitions, to be built again by the next run")
    .usage("[options] [dir] [tables...]")
    .argument("[tables...]", "the project's folder, unless it is this one, and then the tables")
    .option("--json", "list what was marked as JSON");
  command.hook("preAction", takeNamesAsActions);
  addSelectionFlags(addProjectFlags(addRangeFlags(command)), "", ({ args }) => folderAmong(args) ?? ".");
  addEngineFlags(command).action((words: readonly string[], flags: InvalidateFlags) =>
    invalidateIn(folderAmong(words) ?? ".", flags),
  );
}

function takeNamesAsActions(command: Command): void {
  const { actions = [], tags, changedSince } = command.opts<Selection & { changedSince?: string }>();
  const names = [...command.args.slice(folderAmong(command.args) ? 1 : 0), ...actions];
  if (names.length > 0) command.setOptionValue("actions", names);
  else if (!tags && !changedSince) command.error('error: name the tables to invalidate, or "*" for all');
}

async function invalidateIn(folder: string, flags: InvalidateFlags): Promise<void> {
  const { withProject } = await import("./project.js");
  const { invalidate } = await import("../run/invalidate.js");
  const { formatInvalidations } = await import("../commands/run/text.js");
  const marked = await withProject(folder, { ...flags, recovers: true }, ({ graph }, warehouse) =>
    invalidate(graph, warehouse, flags),
  );
  if (!flags.json) return printLines(formatInvalidations(marked));
  printJson({ actions: marked.map(({ action, partitions }) => ({ name: shortName(action.target), partitions })) });
}
