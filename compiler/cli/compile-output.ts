import { isError } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import { counted } from "../base/wording.js";
import type { Compilation } from "../dataform/compile.js";
import { dataformJson } from "../dataform/json.js";
import type { Action } from "../model/action.js";
import { isNarrowing, selectActions, type Selection } from "../model/select.js";
import { printJson } from "./output.js";
import { requireSound } from "./project.js";

export interface OutputFlags {
  readonly json?: boolean;
  readonly dot?: boolean;
  readonly out?: string;
  readonly quiet?: boolean;
  readonly verbose?: boolean;
}

/** A function that prints each compilation as the flags ask, and throws a `UserError` for one with errors. */
export async function compilationPrinter(
  flags: OutputFlags,
  selection: Selection,
): Promise<(compilation: Compilation) => void> {
  if (flags.json) return (compilation) => printGraph(compilation, selection);
  const print = flags.dot ? printDot : (await import("./compile-sql.js")).sqlPrinter(flags);
  return (compilation) => {
    const actions = selectActions(requireSound(compilation).graph, selection);
    const notes = print(actions);
    if (flags.verbose)
      process.stderr.write(actions.map(({ kind, target }) => `${shortName(target)} (${kind})\n`).join(""));
    const summary = actions.length === 0 && isNarrowing(selection) ? "The selection is empty." : summaryOf(actions);
    if (!flags.quiet) process.stderr.write(`${[summary, ...notes].join(" ")}\n`);
  };
}

function printDot(actions: readonly Action[]): string[] {
  process.stdout.write(formatDot(actions));
  return [];
}

/** The graph is printed even with errors, which are then part of it. */
function printGraph(compilation: Compilation, selection: Selection): void {
  const { graph, defined, diagnostics } = compilation;
  const selects = isNarrowing(selection) && !diagnostics.some(isError);
  const selected = selects ? new Set(selectActions(graph, selection)) : undefined;
  // As in Dataform, a selection leaves declarations and unit tests in.
  const shown = defined.filter(
    (action) => !selected || selected.has(action) || ["declaration", "test"].includes(action.kind),
  );
  printJson(dataformJson(compilation, shown));
  requireSound(compilation);
}

const NOUN_BY_KIND: Readonly<Record<Action["kind"], string>> = {
  source: "source",
  load: "load",
  table: "table",
  incremental: "incremental table",
  snapshot: "snapshot",
  view: "view",
  operations: "operation",
  assertion: "assertion",
  declaration: "declaration",
  notebook: "notebook",
  dataPreparation: "data preparation",
  test: "test",
};

function summaryOf(actions: readonly Action[]): string {
  if (actions.length === 0) return "The project has no actions yet. Add a .sqlx file to definitions/.";
  const kinds = Object.entries(NOUN_BY_KIND).flatMap(([kind, noun]) => {
    const count = actions.filter((action) => action.kind === kind).length;
    return count === 0 ? [] : counted(count, noun);
  });
  return `Compiled ${counted(actions.length, "action")}: ${kinds.join(", ")}.`;
}

const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** The actions and their dependencies for Graphviz, as `dataform compile --dot` draws them. */
function formatDot(actions: readonly Action[]): string {
  const drawn = actions.filter(({ kind }) => kind !== "declaration" && kind !== "test");
  const nodes = drawn.map((action) => {
    const name = shortName(action.target);
    return `${quote(name)} [label=${quote("storage" in action ? `${name} [${action.kind}]` : name)}]`;
  });
  const edges = drawn.flatMap(({ target, dependencies }) =>
    dependencies.map((dependency) => `${quote(shortName(dependency))} -> ${quote(shortName(target))}`),
  );
  return `digraph {\n${[...nodes, ...edges].map((line) => `${line};\n`).join("")}}\n`;
}
