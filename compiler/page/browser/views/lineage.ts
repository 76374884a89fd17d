import { grouped } from "../../../base/wording.js";
import type { PageAction, PageSource } from "../../page-data.js";
import { actionLink } from "../action-parts.js";
import { diagram, type NodeLook } from "../diagram/diagram.js";
import { MOST_NODES, reach } from "../diagram/layout.js";
import { html, type Child } from "../dom.js";
import { card, longList, note } from "../parts.js";
import { actionAt, addTo, isAssertion, project } from "../project.js";
import { actionAddress } from "../routes.js";

/** More than these can't be read without scrolling. The lists have them all. */
const MOST_DRAWN = 12;

/** A column; or, with `isUse`, a part that columns play in choosing an action's rows, such as "filter". */
interface LineageNode {
  /** Absent for a table outside the project. */
  readonly action?: PageAction;
  readonly table: string;
  readonly name: string;
  readonly isUse: boolean;
  readonly before: Set<LineageNode>;
  readonly after: Set<LineageNode>;
}

const nodes = new Map<string, LineageNode>();

/** A struct counts as one column, whichever of its fields is read. */
function nodeFor(action: PageAction | undefined, table: string, path: string, isUse = false): LineageNode {
  const [name = path] = path.split(".");
  const key = JSON.stringify([action?.id ?? table, name.toLowerCase(), isUse]);
  const node = nodes.get(key) ?? { action, table, name, isUse, before: new Set(), after: new Set() };
  nodes.set(key, node);
  return node;
}

const columnOf = ({ action, table, column }: PageSource): LineageNode => nodeFor(actionAt(action), table, column);

function link(source: LineageNode, node: LineageNode): void {
  node.before.add(source);
  source.after.add(node);
}

function linkAllColumns(): void {
  for (const action of project.actions) {
    for (const { name, sources = [] } of action.columns) {
      for (const source of sources) link(columnOf(source), nodeFor(action, action.id, name));
    }
    for (const source of action.rowSources ?? []) {
      link(columnOf(source), nodeFor(action, action.id, isAssertion(action) ? "assertion" : source.role, true));
    }
  }
}

const addressOf = ({ action, name, isUse }: LineageNode): string | undefined =>
  action && (isUse ? actionAddress(action, "sql") : actionAddress(action, "lineage", name));

function lookOf(node: LineageNode): NodeLook {
  const [table, href] = [node.action?.name ?? node.table, addressOf(node)];
  if (!node.isUse) return { title: node.name, subtitle: table, href };
  return { title: table, subtitle: node.name === "assertion" ? node.name : `in its ${node.name}`, href };
}

/** The nodes, a line for each table. */
function listOf(title: string, listed: readonly LineageNode[]): Child {
  const byTable = new Map<PageAction | string, LineageNode[]>();
  for (const node of listed) addTo(byTable, node.action ?? node.table, node);
  const chipOf = (node: LineageNode): HTMLElement =>
    html("a", { class: node.isUse ? "chip use-of" : "chip", href: addressOf(node) }, node.name);
  const list = longList([...byTable], ([table, within]) => [
    html(
      "div",
      "entry",
      typeof table === "string" ? table : actionLink(table),
      html("span", "choices", within.map(chipOf)),
    ),
  ]);
  return listed.length > 0 && card(title, html("span", "soft", grouped(listed.length)), list);
}

export function lineageTab(action: PageAction, name = action.columns[0]?.name): Child {
  if (name === undefined) return note("Its columns are not known, and so neither is their lineage.");
  if (nodes.size === 0) linkAllColumns();
  const chosen = nodeFor(action, action.id, name);
  const before = (node: LineageNode): LineageNode[] => [...node.before];
  const after = (node: LineageNode): LineageNode[] => [...node.after];
  const connected = reach(chosen, { before, after });
  const choices = [...new Set(action.columns.map((column) => nodeFor(action, action.id, column.name)))].map((node) =>
    html("a", { class: "chip", href: addressOf(node), "aria-current": node === chosen && "true" }, node.name),
  );
  const items = reach(chosen, { before, after }, MOST_DRAWN).slice(0, MOST_NODES);
  return html(
    "div",
    "lineage",
    html("nav", { class: "choices", "aria-label": "Columns" }, choices),
    diagram({ label: `The lineage of ${chosen.name}`, items, chosen, before, lookOf }),
    note(
      "To the left are the columns that it is computed from, and to the right all that uses it.",
      connected.length > items.length && ` These are the nearest ${items.length} of ${grouped(connected.length)}.`,
    ),
    html(
      "div",
      "lists",
      listOf("A change to it reaches", reach(chosen, { before: () => [], after }).slice(1)),
      listOf("It is computed from", reach(chosen, { before, after: () => [] }).slice(1)),
      listOf("This table's rows are chosen by", [...new Set(action.rowSources?.map(columnOf))]),
    ),
  );
}
