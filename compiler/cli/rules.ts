import { resolve } from "node:path";
import type { Command } from "commander";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags } from "./engine-flags.js";
import { printJson, printLines, withJsonErrors } from "./output.js";
import {
  addProjectFlags,
  addSelectionFlags,
  selectionOf,
  type ProjectFlags,
  type SelectionFlags,
} from "./project-flags.js";

interface RulesFlags extends ProjectFlags, SelectionFlags, EngineOptions {
  readonly json?: boolean;
}

export function addRulesCommand(program: Command): void {
  const command = program
    .command("rules")
    .description("list the project's rules, with their reasons, their owners and the rows that they touched")
    .argument("[dir]", "the project's folder", ".")
    .option("--json", "print the rules as JSON");
  addEngineFlags(addSelectionFlags(addProjectFlags(command))).action((folder: string, flags: RulesFlags) => {
    selectionOf(flags, command);
    return withJsonErrors(flags, () => listRules(folder, flags));
  });
}

async function listRules(folder: string, flags: RulesFlags): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { selectActions } = await import("../model/select.js");
  const { withWarehouse } = await import("../warehouse/index.js");
  const { formatRegister, readRegister } = await import("../commands/rules.js");
  const { graph, settings } = compileOrFail(folder, flags);
  const actions = selectActions(graph, flags);
  const request = { ...flags, settings, projectFolder: resolve(folder), readOnly: true };
  const rules = await withWarehouse(request, (warehouse) => readRegister(actions, warehouse));
  if (flags.json) printJson({ rules });
  else printLines(formatRegister(rules));
}
