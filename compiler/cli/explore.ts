import { basename, resolve } from "node:path";
import { Option, type Command } from "commander";
import { UserError } from "../base/diagnostic.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags, syntheticOption } from "./engine-flags.js";
import { addFileFlags, fileOptionsOf, withFlagHint, type FileFlags } from "./file-flags.js";
import { untilInterrupted } from "./interrupt.js";
import { printLines } from "./output.js";
import { addProjectFlags, compileOptionsOf, parsePort, type ProjectFlags } from "./project-flags.js";

interface ExploreFlags extends ProjectFlags, EngineOptions, FileFlags {
  readonly port?: number;
}

export function addExploreCommand(program: Command): void {
  const command = program
    .command("explore")
    .description("look at a table or a data file in the browser, clean it by clicking, and save the steps as SQL")
    .argument("[table-or-file]", "a table's name, a recipe's .sqlx file, or a data file's path or glob")
    .argument("[dir]", "the project's folder", ".")
    .addOption(new Option("--port <number>", "the port to serve on (default: any free one)").argParser(parsePort))
    .addOption(syntheticOption());
  addEngineFlags(addProjectFlags(addFileFlags(command))).action(explore);
}

async function explore(subject: string | undefined, folder: string, flags: ExploreFlags): Promise<void> {
  const { run } = await import("../library/run.js");
  const { Workbench } = await import("../page/explore/index.js");
  const { serveWorkbench } = await import("../page/explore/serve.js");
  const [projectFolder, compileOptions] = [resolve(folder), compileOptionsOf(flags)];
  if (flags.synthetic) {
    const { graph, settings } = (await import("./project.js")).compileOrFail(folder, flags);
    await (await import("../run/synthetic.js")).ensureSynthetic(() => graph, { ...flags, settings, projectFolder });
  }
  await untilInterrupted(async (signal) => {
    const stopped = new Promise((stop) => signal.addEventListener("abort", stop));
    const workbench = new Workbench({
      ...flags,
      projectFolder,
      compileOptions,
      fileOptions: fileOptionsOf(flags),
      run: (actions) => run(projectFolder, { ...flags, ...compileOptions, actions, signal }),
    });
    try {
      // What can't be opened is an error here, and not a page that says so.
      await (subject === undefined ? workbench.choices() : workbench.open({ subject })).catch((error: unknown) => {
        throw error instanceof UserError ? new UserError(error.diagnostics.map(withFlagHint)) : error;
      });
      const { address, close } = await serveWorkbench(
        workbench,
        { title: basename(projectFolder), subject },
        flags.port ?? 0,
      );
      printLines([
        `Open ${address}`,
        "Keep this address to yourself, as it can read rows and save files. Ctrl-C stops it.",
      ]);
      await stopped;
      close();
    } finally {
      await workbench.close();
    }
  });
}
