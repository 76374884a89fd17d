import { text } from "node:stream/consumers";
import { Option, type Command } from "commander";
import { sqlFromText } from "../base/sql.js";
import { SETTINGS_FILES } from "../dataform/project/layout.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags, syntheticOption } from "./engine-flags.js";
import { untilInterrupted } from "./interrupt.js";
import { printPieces, setOutputStakes } from "./output.js";
import { addProjectFlags, compileOptionsOf, type ProjectFlags } from "./project-flags.js";

interface QueryFlags extends EngineOptions, ProjectFlags {
  readonly readOnly?: boolean;
  readonly csv?: boolean;
}

const CHANGES_ARE_STORED =
  "The SQL itself ran to its end, and its changes are stored. Running it again would repeat them.";

export function addQueryCommand(program: Command): void {
  const command = program
    .command("query")
    .description("run GoogleSQL on the warehouse of the project in this folder")
    .argument("<sql>", "a query, a statement or a script, which may hold ${ref(...)}; - reads it from standard input")
    .addOption(new Option("--json", "print the rows as an array of objects").conflicts("csv"))
    .option("--csv", "print the rows as CSV")
    .option("--read-only", "refuse a script that could change anything")
    .addOption(syntheticOption());
  addEngineFlags(addProjectFlags(command)).action(query);
}

async function query(sql: string, flags: QueryFlags): Promise<void> {
  const { diskFiles } = await import("../dataform/project/disk.js");
  const { projectSettings } = await import("../dataform/compile.js");
  const { compileQuery, hasPlaceholder, onlyReads, runQuery } = await import("../commands/query.js");
  const { resultPrinter } = await import("../terminal/result-printer.js");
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
  const written = sql === "-" ? await text(process.stdin) : sql;
  const script = hasPlaceholder(written) ? compileQuery(written, files, compileOptionsOf(flags)) : sqlFromText(written);
  const printer = resultPrinter(flags.json ? "json" : flags.csv ? "csv" : "table");
  const result = await untilInterrupted((signal) =>
    runQuery(script, { ...flags, settings, signal, projectFolder: files.root }, printer),
  );
  const mayHaveWritten = !flags.readOnly && !onlyReads(script);
  if (mayHaveWritten) setOutputStakes({ isOnlyReport: result.columns.length === 0, advice: CHANGES_ARE_STORED });
  for (const notice of result.notices) process.stderr.write(`${notice}\n`);
  await printPieces(printer.output(result, mayHaveWritten ? CHANGES_ARE_STORED : undefined));
}
