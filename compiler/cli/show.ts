import { resolve } from "node:path";
import { Option, type Command } from "commander";
import type { ShowOptions } from "../commands/show/index.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags, syntheticOption } from "./engine-flags.js";
import { untilInterrupted } from "./interrupt.js";
import { printJson, printLines } from "./output.js";
import { addProjectFlags, addRangeFlags, wholeNumber, type ProjectFlags } from "./project-flags.js";

type ShowFlags = ProjectFlags & EngineOptions & ShowOptions;

/** The rows are held in memory. `export` is for whole tables. */
const MOST_ROWS = 1_000_000;

export function addShowCommand(program: Command): void {
  const command = program
    .command("show")
    .description("print the rows that a model would have, and publish nothing")
    .argument("<name>", "a table, a view or an assertion, or its file")
    .argument("[dir]", "the project's folder", ".")
    .addOption(new Option("--cte <name>", "the rows of this WITH query of the model").conflicts("rejected"))
    .option("--where <sql>", "only the rows that meet this condition")
    .option("--limit <n>", "at most this many rows (default: 50)", wholeNumber(0, MOST_ROWS))
    .option("--rejected", "only the rows that fail the table's audits")
    .option("--full-refresh", "the rows of an incremental table's first run, even if the table exists")
    .option("--json", "print the rows as an array of objects")
    .addOption(syntheticOption());
  addEngineFlags(addProjectFlags(addRangeFlags(command))).action(showRows);
}

async function showRows(name: string, folder: string, flags: ShowFlags): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { formatPreview, show } = await import("../commands/show/index.js");
  const { selectOne } = await import("../model/select.js");
  const { printDiagnostics } = await import("../terminal/diagnostics.js");
  const { rowObjects } = await import("../terminal/rows.js");
  const { printable } = await import("../terminal/text.js");
  const { graph, settings } = compileOrFail(folder, flags);
  const action = selectOne(graph, name);
  const request = { ...flags, settings, projectFolder: resolve(folder) };
  if (settings.environment?.name) process.stderr.write(`Environment: ${settings.environment.name}.\n`);
  if (flags.synthetic) {
    const { prepareSynthetic } = await import("../run/synthetic.js");
    await prepareSynthetic(graph, request);
    process.stderr.write("Synthetic data: these rows are computed from made-up ones.\n");
  }
  const preview = await untilInterrupted((signal) => show({ graph, action }, flags, { ...request, signal }));
  printDiagnostics(preview.notes);
  for (const remark of preview.remarks) process.stderr.write(`${printable(remark)}\n`);
  if (!flags.json) return printLines(formatPreview(preview));
  if (preview.hasMore) process.stderr.write("There are more rows; --limit gives them.\n");
  printJson(rowObjects(preview));
}
