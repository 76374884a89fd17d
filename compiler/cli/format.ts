import type { Command } from "commander";
import { isError } from "../base/diagnostic.js";
import type { FormatOptions } from "../format/project.js";
import { EXIT_FAILURE, printLines } from "./output.js";
import { parseList, projectCommand } from "./project-flags.js";

export function addFormatCommand(program: Command): void {
  projectCommand(program, "format", "lay out the project's SQLX and JavaScript files, changing nothing that they mean")
    .option("--check", "change nothing, and fail if a file is not formatted")
    .option("--actions <files...>", "only these files: paths or globs from the project's folder, or names", parseList)
    .option("--ignore-js-files", "only .sqlx files")
    .action(format);
}

async function format(folder: string, flags: FormatOptions): Promise<void> {
  // It reports failures of the project's asynchronous code, which runs when formatting compares compiled SQL.
  await import("./project.js");
  const { describeOutcomes, formatProject } = await import("../format/project.js");
  const { printDiagnostics } = await import("../terminal/diagnostics.js");

  const outcomes = await formatProject(folder, flags);
  const diagnostics = outcomes.flatMap(({ problem }) => problem ?? []);
  printDiagnostics(diagnostics);
  printLines(describeOutcomes(outcomes, flags));
  const isUnformatted = flags.check && outcomes.some(({ status }) => status === "changed");
  if (isUnformatted || diagnostics.some(isError)) process.exitCode = EXIT_FAILURE;
}
