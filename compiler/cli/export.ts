import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { counted } from "../base/counts.js";
import type { ExportOptions } from "../commands/export.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags } from "./engine-flags.js";
import { untilInterrupted } from "./interrupt.js";
import { printJson, printLines, withJsonErrors } from "./output.js";
import { addProjectFlags, addSelectionFlags, selectionOf, type ProjectFlags } from "./project-flags.js";

interface ExportFlags extends ProjectFlags, EngineOptions, ExportOptions {
  readonly json?: boolean;
}

export function addExportCommand(program: Command): void {
  const command = program
    .command("export")
    .description("write tables as files for Power BI, Looker Studio, Excel or Tableau")
    .argument("[dir]", "the project's folder", ".")
    .addOption(new Option("--format <format>", "the files' format").choices(["csv", "parquet"]).default("csv"))
    .option("--out <dir>", "the folder to write them in", "exports")
    .option("--json", "list the files as JSON");
  addEngineFlags(addSelectionFlags(addProjectFlags(command))).action((folder: string, flags: ExportFlags) => {
    selectionOf(flags, command);
    return withJsonErrors(flags, () => exportFrom(folder, flags));
  });
}

async function exportFrom(folder: string, flags: ExportFlags): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { withWarehouse } = await import("../warehouse/index.js");
  const { exportTables } = await import("../commands/export.js");
  const { readLastRun } = await import("../run/last-run.js");
  const { printDiagnostics } = await import("../terminal/diagnostics.js");
  const { printable } = await import("../terminal/text.js");
  const { graph, settings } = compileOrFail(folder, flags);
  const request = { ...flags, settings, projectFolder: resolve(folder), readOnly: true };
  const files = await untilInterrupted((signal) =>
    withWarehouse({ ...request, signal }, (warehouse) =>
      exportTables(graph, warehouse, { ...flags, lastRun: readLastRun(request) }),
    ),
  );
  if (flags.json) printJson({ files });
  else printLines(files.map(({ path, rows }) => `wrote ${printable(path)}: ${counted(rows, "row")}`));
  printDiagnostics(files.flatMap(({ warning }) => warning ?? []));
}
