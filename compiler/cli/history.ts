import { resolve } from "node:path";
import type { Command } from "commander";
import type { Settings } from "../dataform/project/settings.js";
import type { TimeRange } from "../lower/periods.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags } from "./engine-flags.js";
import { untilInterrupted } from "./interrupt.js";
import { printJson, printLines, setOutputStakes } from "./output.js";
import { addProjectFlags, addRangeFlags, folderAmong, wholeNumber, type ProjectFlags } from "./project-flags.js";

type Flags = ProjectFlags & EngineOptions;

const RUNS_SHOWN = 20;

function folderAndTable(words: readonly string[], command: Command): { folder: string; table?: string } {
  const folder = folderAmong(words);
  const [table, ...others] = words.slice(folder ? 1 : 0);
  if (others.length > 0) command.error("error: name one table");
  return { folder: folder ?? ".", table };
}

function environmentLines({ environment }: Settings): string[] {
  return environment?.name ? [`Environment: ${environment.name}.`, ""] : [];
}

export function addHistoryCommand(program: Command): void {
  const command = program
    .command("history")
    .description("list past runs, or what each did to one table and why")
    .usage("[options] [dir] [table]")
    .argument("[table...]", "the table, after the project's folder if that is not the current one")
    .option("--limit <count>", "how many runs to list", wholeNumber(1), RUNS_SHOWN)
    .option("--json", "print the runs as JSON");
  addEngineFlags(addProjectFlags(addRangeFlags(command))).action(history);
}

async function history(words: string[], flags: Flags & TimeRange & { limit: number }, command: Command): Promise<void> {
  const { folder, table } = folderAndTable(words, command);
  if (!table && (flags.from ?? flags.to)) command.error("error: --from and --to are dates of one table, so name it");
  const { compileFolder, requireSound } = await import("./project.js");
  const { withWarehouse } = await import("../warehouse/index.js");
  const { readLastRun } = await import("../run/last-run.js");
  const { readRuns, readTableHistory } = await import("../commands/history/index.js");
  const { formatRuns, formatTableHistory, historyReport } = await import("../commands/history/report.js");
  const compilation = compileFolder(folder, flags);
  // The history may be what tells when a project broke, so its settings are enough.
  const { graph, settings } = compilation.graph.actions.length > 0 ? compilation : requireSound(compilation);
  const request = { ...flags, settings, projectFolder: resolve(folder), readOnly: true };
  await withWarehouse(request, async (warehouse) => {
    if (!flags.json) printLines(environmentLines(settings));
    if (table) {
      const events = await readTableHistory(table, { graph, warehouse }, request);
      return flags.json ? printJson(historyReport(events)) : printLines(formatTableHistory(events, table));
    }
    const runs = await readRuns(warehouse, request);
    return flags.json ? printJson(historyReport(runs)) : printLines(formatRuns(runs, readLastRun(request)));
  });
}

export function addRollbackCommand(program: Command): void {
  const command = program
    .command("rollback")
    .description("put a table back as it was before its last publishing")
    .usage("[options] [dir] <table>")
    .argument("[table...]", "the table, after the project's folder if that is not the current one")
    .option("--json", "print the result as JSON");
  addEngineFlags(addProjectFlags(command)).action(rollback);
}

async function rollback(words: string[], flags: Flags, command: Command): Promise<void> {
  const { folder, table = command.error("error: name the table to roll back") } = folderAndTable(words, command);
  const { withProject } = await import("./project.js");
  const { printDiagnostics } = await import("../terminal/diagnostics.js");
  const { rollBack } = await import("../commands/rollback/index.js");
  const { formatRollback, rollbackReport } = await import("../commands/rollback/report.js");
  await untilInterrupted((signal) =>
    withProject(folder, { ...flags, signal, recovers: true }, async ({ graph }, warehouse, request) => {
      if (!flags.json) printLines(environmentLines(request.settings));
      const done = await rollBack(table, { graph, warehouse }, request);
      setOutputStakes({ isOnlyReport: true, advice: "The table was rolled back." });
      if (flags.json) return printJson(rollbackReport(done));
      printLines(formatRollback(done));
      printDiagnostics(done.warnings);
    }),
  );
}
