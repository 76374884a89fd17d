import type { Command } from "commander";
import type { Selection } from "../model/select.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { addEngineFlags } from "./engine-flags.js";
import { printJson, printLines } from "./output.js";
import { addProjectFlags, addSelectionFlags, projectCommand, type ProjectFlags } from "./project-flags.js";

type RulesFlags = ProjectFlags & Selection & EngineOptions;

export function addRulesCommand(program: Command): void {
  const command = projectCommand(
    program,
    "rules",
    "list the project's rules, with their reasons, their owners and the rows that they touched",
  ).option("--json", "print the rules as JSON");
  addEngineFlags(addSelectionFlags(addProjectFlags(command))).action(listRules);
}

async function listRules(folder: string, flags: RulesFlags): Promise<void> {
  const { withProject } = await import("./project.js");
  const { selectActions } = await import("../model/select.js");
  const { formatRegister, readRegister } = await import("../commands/rules.js");
  const rules = await withProject(folder, { ...flags, readOnly: true }, ({ graph }, warehouse) =>
    readRegister(selectActions(graph, flags), warehouse),
  );
  if (flags.json) printJson({ rules });
  else printLines(formatRegister(rules));
}
