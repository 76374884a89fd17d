import { resolve } from "node:path";
import type { Command } from "commander";
import { isError, warningsAsErrors } from "../base/diagnostic.js";
import type { Selection } from "../model/select.js";
import { EXIT_FAILURE, printJson } from "./output.js";
import { addProjectFlags, addSelectionFlags, projectCommand, type ProjectFlags } from "./project-flags.js";

type CheckFlags = ProjectFlags & Selection;

export function addCheckCommand(program: Command): void {
  const command = projectCommand(program, "check", "find errors in the project's SQL, without running it").option(
    "--json",
    "print each table's columns, their types and their sources",
  );
  addSelectionFlags(addProjectFlags(command)).action(check);
}

async function check(folder: string, flags: CheckFlags): Promise<void> {
  const { compileFolder } = await import("./project.js");
  const { isNarrowing, selectActions } = await import("../model/select.js");
  const { Checker, readSources } = await import("../analysis/index.js");
  const { storedIncrementalColumns } = await import("../run/catalog.js");
  const { withInference } = await import("../analysis/guesses.js");
  const { checkJson, checkSummary } = await import("../commands/check.js");
  const { printDiagnostics } = await import("../terminal/diagnostics.js");

  const compilation = compileFolder(folder, flags);
  const { graph, settings } = compilation;
  const wanted = isNarrowing(flags) ? new Set(selectActions(graph, flags)) : undefined;
  const stored = await storedIncrementalColumns(graph, { settings, projectFolder: resolve(folder) });
  const sources = await readSources(graph, folder);
  const checked = new Checker(compilation, sources).checkAll({ lineage: flags.json, lint: true, stored }, wanted);
  const inferred = withInference(checked, { compilation, sources }, flags.json);

  const result = flags.warnError ? { ...inferred, diagnostics: warningsAsErrors(inferred.diagnostics) } : inferred;
  const problems = result.diagnostics.filter(({ severity }) => severity !== "note");
  printDiagnostics(problems);
  if (flags.json) printJson(checkJson(result));
  else process.stdout.write(`${problems.length > 0 ? "\n" : ""}${checkSummary(result)}`);
  if (problems.some(isError)) process.exitCode = EXIT_FAILURE;
}
