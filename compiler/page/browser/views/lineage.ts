import type { PageAction } from "../../page-data.js";
import { diagram, type NodeLook } from "../diagram/diagram.js";
import { MOST_NODES, reach } from "../diagram/layout.js";
import { html, type Child } from "../dom.js";
import { whole } from "../format.js";
import { note } from "../parts.js";
import { actionAt, project } from "../project.js";
import { actionAddress } from "../routes.js";

interface ColumnNode {
  /** Absent for a table outside the project. */
  readonly action?: PageAction;
  readonly table: string;
  readonly column: string;
  readonly before: ColumnNode[];
  readonly after: ColumnNode[];
}

const nodes = new Map<string, ColumnNode>();

/** A struct counts as one column, whichever of its fields is read. */
function nodeFor(action: PageAction | undefined, table: string, path: string): ColumnNode {
  const [column = path] = path.split(".");
  const key = JSON.stringify([action?.id ?? table, column.toLowerCase()]);
  const node = nodes.get(key) ?? { action, table, column, before: [], after: [] };
  nodes.set(key, node);
  return node;
}

function linkAllColumns(): void {
  for (const action of project.actions) {
    for (const { name, sources = [] } of action.columns) {
      const node = nodeFor(action, action.id, name);
      for (const source of new Set(sources.map((one) => nodeFor(actionAt(one.action), one.table, one.column)))) {
        node.before.push(source);
        source.after.push(node);
      }
    }
  }
}

const lookOf = ({ action, table, column }: ColumnNode): NodeLook => ({
  title: column,
  subtitle: action?.name ?? table,
  href: action && actionAddress(action, "lineage", column),
});

export function lineageTab(action: PageAction, name = action.columns[0]?.name): Child {
  if (name === undefined) return note("Its columns are not known, and so neither is their lineage.");
  if (nodes.size === 0) linkAllColumns();
  const chosen = nodeFor(action, action.id, name);
  const connected = reach(chosen, { before: (node) => node.before, after: (node) => node.after });
  const choices = [...new Set(action.columns.map((column) => nodeFor(action, action.id, column.name)))].map((node) =>
    html("a", { class: "chip", href: lookOf(node).href, "aria-current": node === chosen && "true" }, node.column),
  );
  const items = connected.slice(0, MOST_NODES);
  return html(
    "div",
    "lineage",
    html("nav", { class: "choices", "aria-label": "Columns" }, choices),
    diagram({ label: `The lineage of ${chosen.column}`, items, chosen, before: (node) => node.before, lookOf }),
    note(
      "To the left are the columns that it is computed from, and to the right those computed from it.",
      connected.length > items.length && ` These are the nearest ${items.length} of ${whole(connected.length)}.`,
    ),
  );
}
