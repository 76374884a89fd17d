import { Option, type Command } from "commander";
import type { Selection } from "../model/select.js";
import type { OutputFlags } from "./compile-output.js";
import { addProjectFlags, addSelectionFlags, projectCommand, type ProjectFlags } from "./project-flags.js";

interface CompileFlags extends ProjectFlags, OutputFlags, Pick<Selection, "exclude" | "only"> {
  readonly watch?: boolean;
  readonly outputActions?: readonly string[];
  readonly outputTags?: readonly string[];
  readonly outputIncludeDeps?: boolean;
  readonly outputIncludeDependents?: boolean;
}

export function addCompileCommand(program: Command): void {
  const command = projectCommand(program, "compile", "print the project's BigQuery SQL in run order")
    .addOption(new Option("--json", "print the graph as Dataform's JSON").conflicts(["dot", "out"]))
    .addOption(new Option("--dot", "print the graph for Graphviz").conflicts("out"))
    .option("--out <dir>", "write each action's SQL to a file in this folder")
    .option("--watch", "compile again after each change, and show what it changed")
    .addOption(new Option("--quiet", "print only problems").conflicts("verbose"))
    .addOption(new Option("--verbose", "also list the actions on standard error"));
  addSelectionFlags(addProjectFlags(command), "output-").action(compile);
}

async function compile(folder: string, flags: CompileFlags): Promise<void> {
  const { outputActions: actions, outputTags: tags } = flags;
  const included = { includeDeps: flags.outputIncludeDeps, includeDependents: flags.outputIncludeDependents };
  const selection = { actions, tags, ...included, exclude: flags.exclude, only: flags.only };
  const { compilationPrinter } = await import("./compile-output.js");
  const print = await compilationPrinter(flags, selection);
  if (flags.watch) await (await import("./watch.js")).watchProject(folder, flags, { onCompile: print, isEager: true });
  else print((await import("./project.js")).compileFolder(folder, flags));
}
