import { text } from "node:stream/consumers";
import { Option, type Command } from "commander";
import { SETTINGS_FILES } from "../dataform/project/layout.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags, syntheticOption } from "./engine-flags.js";
import { untilInterrupted } from "./interrupt.js";
import { printJson, printLines, setOutputStakes } from "./output.js";
import { compileOptionsOf, environmentOptions, type EnvironmentFlags } from "./project-flags.js";

interface QueryFlags extends EngineOptions, EnvironmentFlags {
  readonly defaultDatabase?: string;
  readonly json?: boolean;
  readonly csv?: boolean;
}

export function addQueryCommand(program: Command): void {
  const command = program
    .command("query")
    .description("run GoogleSQL on the warehouse of the project in this folder")
    .argument("<sql>", "a query, a statement or a script; - reads it from standard input")
    .addOption(new Option("--json", "print the rows as an array of objects").conflicts("csv"))
    .option("--csv", "print the rows as CSV")
    .addOption(syntheticOption())
    .option("--default-database <project>", "the project of tables that name none");
  for (const option of environmentOptions()) command.addOption(option);
  addEngineFlags(command).action(query);
}

async function query(sql: string, flags: QueryFlags): Promise<void> {
  const { diskFiles } = await import("../dataform/project/disk.js");
  const { projectSettings } = await import("../dataform/compile.js");
  const { onlyReads, runQuery } = await import("../commands/query.js");
  const { formatCsv, formatScriptResult, rowObjects } = await import("../terminal/rows.js");
  const files = diskFiles(".");
  // A warehouse that is named needs no project around it.
  const standsAlone =
    flags.warehouse && !flags.env && !flags.deferTo && SETTINGS_FILES.every((path) => files.read(path) === undefined);
  const settings = standsAlone
    ? { defaultDatabase: flags.defaultDatabase, vars: {} }
    : projectSettings(files, compileOptionsOf(flags));
  if (flags.synthetic) {
    const { compileOrFail } = await import("./project.js");
    const { ensureSynthetic } = await import("../run/synthetic.js");
    await ensureSynthetic(() => compileOrFail(".", flags).graph, { ...flags, settings, projectFolder: files.root });
    process.stderr.write("Synthetic data: this warehouse is built from made-up rows.\n");
  }
  const script = sql === "-" ? await text(process.stdin) : sql;
  const result = await untilInterrupted((signal) =>
    runQuery(script, { ...flags, settings, signal, projectFolder: files.root }),
  );
  if (!onlyReads(script)) {
    const advice = "The SQL itself ran to its end, and its changes are stored. Running it again would repeat them.";
    setOutputStakes({ isOnlyReport: result.columns.length === 0, advice });
  }
  for (const notice of result.notices) process.stderr.write(`${notice}\n`);
  if (flags.json) printJson(rowObjects(result));
  else if (flags.csv) process.stdout.write(formatCsv(result));
  else printLines(formatScriptResult(result));
}
