import { Option, type Command } from "commander";
import { counted } from "../base/wording.js";
import type { ExportOptions } from "../commands/export/index.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags } from "./engine-flags.js";
import { untilInterrupted } from "./interrupt.js";
import { EXIT_FAILURE, printJson, printLines } from "./output.js";
import { addProjectFlags, addSelectionFlags, projectCommand, type ProjectFlags } from "./project-flags.js";

type ExportFlags = ProjectFlags & EngineOptions & ExportOptions;

export function addExportCommand(program: Command): void {
  const command = projectCommand(
    program,
    "export",
    "write tables as files for Power BI, Looker Studio, Excel or Tableau",
  )
    .addOption(
      new Option("--format <format>", "the files' format").choices(["csv", "parquet", "duckdb"]).default("csv"),
    )
    .option("--out <dir>", "the folder to write them in; for duckdb, or a file that ends in .duckdb", "exports")
    .option("--json", "list the files as JSON");
  addEngineFlags(addSelectionFlags(addProjectFlags(command))).action(exportFrom);
}

async function exportFrom(folder: string, flags: ExportFlags): Promise<void> {
  const { withProject } = await import("./project.js");
  const { exportTables } = await import("../commands/export/index.js");
  const { readLastRun } = await import("../run/last-run.js");
  const { printDiagnostics } = await import("../terminal/diagnostics.js");
  const { printable } = await import("../terminal/text.js");
  const files = await untilInterrupted((signal) =>
    withProject(folder, { ...flags, readOnly: true, signal }, ({ graph }, warehouse, request) =>
      exportTables(graph, warehouse, { ...flags, lastRun: readLastRun(request) }),
    ),
  );
  const lines = files.map(({ name, path, rows }) => {
    const written = flags.format === "duckdb" ? `${name} in ${path}` : path;
    return `wrote ${printable(written)}: ${counted(rows, "row")}`;
  });
  if (flags.json) printJson({ files });
  else printLines(lines);
  const warnings = files.flatMap(({ warning }) => warning ?? []);
  printDiagnostics(warnings);
  if (flags.warnError && warnings.length > 0) process.exitCode = EXIT_FAILURE;
}
