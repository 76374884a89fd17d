import { shortName } from "../../base/table-name.js";
import type { Action } from "../../model/action.js";

const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** The actions and their dependencies for Graphviz, as `dataform compile --dot` draws them. */
export function formatDot(actions: readonly Action[]): string {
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
