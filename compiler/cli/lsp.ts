import { Option, type Command } from "commander";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags } from "./engine-flags.js";
import { addProjectFlags, compileOptionsOf, type ProjectFlags } from "./project-flags.js";

export function addLspCommand(program: Command): void {
  const command = program
    .command("lsp")
    .description("serve an editor, by the Language Server Protocol")
    .option("--stdio", "speak on standard input and output, which is the only way")
    // Some editors add this. The protocol's library reads it, and stops when that process does.
    .addOption(new Option("--clientProcessId <id>").hideHelp());
  addEngineFlags(addProjectFlags(command)).action(async (flags: ProjectFlags & EngineOptions) => {
    // Loaded for its handling of promises that project code leaves rejected.
    await import("./project.js");
    const { serve } = await import("../lsp/server.js");
    serve(compileOptionsOf(flags), flags);
  });
}
