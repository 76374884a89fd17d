import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { shortName } from "../base/table-name.js";
import type { TimeRange } from "../lower/periods.js";
import type { Selection } from "../model/select.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags } from "./engine-flags.js";
import { printJson, printLines, withJsonErrors } from "./output.js";
import { addProjectFlags, addRangeFlags, addSelectionFlags, selectionOf, type ProjectFlags } from "./project-flags.js";

interface InvalidateFlags extends ProjectFlags, EngineOptions, Selection, TimeRange {
  readonly json?: boolean;
}

export function addInvalidateCommand(program: Command): void {
  const command = program
    .command("invalidate")
    .description("mark tables, or a range of their partitions, to be built again by the next run")
    .usage("[options] [dir] [tables...]")
    .argument("[tables...]", "the project's folder, unless it is this one, and then the tables")
    .option("--json", "list what was marked as JSON");
  addEngineFlags(addSelectionFlags(addProjectFlags(addRangeFlags(command)))).action(invalidateNamed);
}

async function invalidateNamed(words: readonly string[], given: InvalidateFlags, command: Command): Promise<void> {
  const { SETTINGS_FILES } = await import("../dataform/project/settings.js");
  const [first = ".", ...rest] = words;
  const isFolder = statSync(first, { throwIfNoEntry: false })?.isDirectory();
  const isProject = isFolder && SETTINGS_FILES.some((name) => statSync(join(first, name), { throwIfNoEntry: false }));
  const names = [...(isProject ? rest : words), ...(given.actions ?? [])];
  if (names.length === 0 && !given.tags) command.error('error: name the tables to invalidate, or "*" for all');
  const flags = { ...given, actions: names.length > 0 ? names : undefined };
  selectionOf(flags, command);
  return withJsonErrors(flags, () => invalidateIn(isProject ? first : ".", flags));
}

async function invalidateIn(folder: string, flags: InvalidateFlags): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { withWarehouse } = await import("../warehouse/index.js");
  const { invalidate } = await import("../run/invalidate.js");
  const { formatInvalidations } = await import("../commands/run/run-text.js");
  const { graph, settings } = compileOrFail(folder, flags);
  const request = { ...flags, settings, projectFolder: resolve(folder), recovers: true };
  const marked = await withWarehouse(request, (warehouse) => invalidate(graph, warehouse, flags));
  if (!flags.json) return printLines(formatInvalidations(marked));
  printJson({ actions: marked.map(({ action, partitions }) => ({ name: shortName(action.target), partitions })) });
}
