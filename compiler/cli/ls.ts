import type { Command } from "commander";
import { shortName } from "../base/table-name.js";
import type { Selection } from "../model/select.js";
import { printJson, printLines } from "./output.js";
import { addProjectFlags, addSelectionFlags, projectCommand, type ProjectFlags } from "./project-flags.js";

interface LsFlags extends ProjectFlags, Selection {
  readonly long?: boolean;
}

export function addLsCommand(program: Command): void {
  const command = projectCommand(program, "ls", "list the project's actions, or those of a selection, in run order")
    .option("--long", "also show each one's type, file and tags")
    .option("--json", "list them as JSON, with their dependencies");
  addSelectionFlags(addProjectFlags(command)).action(list);
}

async function list(folder: string, flags: LsFlags): Promise<void> {
  const { compileOrFail } = await import("./project.js");
  const { findRunOrder } = await import("../analysis/order/index.js");
  const { selectActions } = await import("../model/select.js");
  const { printable } = await import("../terminal/text.js");
  // A run's selection also grows along the names that SQL writes without ref.
  const graph = findRunOrder(compileOrFail(folder, flags).graph).byReads;
  const actions = selectActions(graph, flags).map((action) => ({
    name: shortName(action.target),
    type: action.kind,
    file: action.fileName ?? action.place.file,
    tags: action.tags,
    disabled: action.disabled,
    dependencies: graph.dependenciesOf(action).map(({ target }) => shortName(target)),
  }));
  if (flags.json) return printJson({ actions });
  const widthOf = (key: "name" | "type" | "file"): number =>
    actions.reduce((most, action) => Math.max(most, action[key].length), 0);
  const [names, types, files] = [widthOf("name"), widthOf("type"), widthOf("file")];
  const lines = actions.map(({ name, type, file, tags, disabled }) => {
    const notes = [tags.join(", "), disabled ? "(disabled)" : ""].filter(Boolean);
    return flags.long ? [name.padEnd(names), type.padEnd(types), file.padEnd(files), ...notes].join("  ") : name;
  });
  printLines(lines.map((line) => printable(line.trimEnd())));
}
