import { resolve } from "node:path";
import { Option, type Command } from "commander";
import type { Selection } from "../model/select.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addBigQueryFlags } from "./engine-flags.js";
import { untilInterrupted } from "./interrupt.js";
import { EXIT_FAILURE, printJson, printLines } from "./output.js";
import { addProjectFlags, addSelectionFlags, projectCommand, wholeNumber, type ProjectFlags } from "./project-flags.js";

const MOST_ROWS = 1_000_000;

interface PullFlags extends ProjectFlags, Selection, EngineOptions {
  readonly rows?: number;
}

export function addPullCommand(program: Command): void {
  const command = projectCommand(
    program,
    "pull",
    "save the columns of declared BigQuery tables as fixtures, for check and local runs",
  )
    .option(
      "--rows <count>",
      "also save up to this many rows of each, which git then ignores",
      wholeNumber(1, MOST_ROWS),
    )
    // There is only one engine to pull from, but naming it is no mistake.
    .addOption(new Option("--engine <name>").choices(["bigquery"]).hideHelp())
    .option("--json", "list the tables as JSON");
  addBigQueryFlags(addSelectionFlags(addProjectFlags(command))).action((folder: string, flags: PullFlags) =>
    untilInterrupted((signal) => pull(folder, { ...flags, signal })),
  );
}

async function pull(folder: string, flags: PullFlags & { readonly signal: AbortSignal }): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { formatPulled, pullFixtures } = await import("../commands/pull.js");
  const { printDiagnostics } = await import("../terminal/diagnostics.js");
  const { graph, settings } = compileOrFail(folder, flags);
  const tables = await pullFixtures(graph, { ...flags, settings, projectFolder: resolve(folder) });
  const ok = tables.every(({ status }) => status !== "failed");
  if (!ok) process.exitCode = EXIT_FAILURE;
  if (flags.json) return printJson({ ok, tables });
  printLines(tables.map(formatPulled));
  printDiagnostics(tables.flatMap(({ diagnostics }) => diagnostics));
}
