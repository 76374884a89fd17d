import type { Sql } from "../../../base/sql.js";
import { isSameName } from "../../../base/table-name.js";
import { fold } from "../../../googlesql/analysis/names.js";
import { FUNCTIONS } from "../../../googlesql/functions/index.js";
import { partsOf } from "../../../googlesql/statements/names.js";
import { parseQuery, tokenize } from "../../../googlesql/syntax/index.js";
import { nodesIn } from "../../../googlesql/syntax/table-mentions.js";
import type { Expression, ExpressionItem, Node, Select } from "../../../googlesql/syntax/tree/index.js";
import type { Action } from "../../../model/action.js";
import type { Graph } from "../../../model/graph.js";

const UNIQUE_KEY_ASSERTION = /_assertions_uniqueKey_\d+$/;

/** Lists of columns that may tell a table's rows apart, the surest first. Only the rows can show that one does. */
export function candidateKeys(action: Action, graph: Graph): string[][] {
  // A table that filters or widens another keeps that one's key.
  return [action, ...graph.dependenciesOf(action)].flatMap((one) => keysOf(one, graph)).filter((key) => key.length > 0);
}

function keysOf(action: Action, graph: Graph): string[][] {
  const asserted = graph
    .dependentsOf(action)
    .filter((other) => other.kind === "assertion")
    .filter(
      ({ parent, target }) => parent && isSameName(parent, action.target) && UNIQUE_KEY_ASSERTION.test(target.name),
    );
  return [
    "uniqueKey" in action ? action.uniqueKey.map((column) => column.replaceAll("`", "")) : [],
    ...asserted.flatMap(({ query }) => groupingsIn(query)),
    ...("body" in action ? groupingsIn(action.body.query) : []),
  ];
}

/** The columns of each GROUP BY, those of outer queries first. */
function groupingsIn(sql: Sql): string[][] {
  const nodes: readonly Node[] = nodesIn(parseQuery(sql).tree);
  return nodes.filter(isSelect).map((select) => groupedColumns(select, sql));
}

// A pipe's SELECT has the same kind.
const isSelect = (node: Node): node is Select => "kind" in node && node.kind === "select" && "groupBy" in node;

function groupedColumns(select: Select, sql: Sql): string[] {
  if (!select.groupBy) return [];
  const grouped = select.groupBy.all
    ? expressionsOf(select).filter(isNoAggregate)
    : select.groupBy.items.map((key) => (key.kind === "key" ? itemFor(key.value, select, sql) : undefined));
  return grouped.flatMap((item) => (item && nameOf(item)) ?? []);
}

const expressionsOf = ({ items }: Select): ExpressionItem[] => items.filter((item) => item.kind === "expression");

/** A key is an item's position, its name, or its expression once more. */
function itemFor(key: Expression, select: Select, { text }: Sql): ExpressionItem | undefined {
  const spelling = ({ range }: Expression): string => {
    const words = tokenize(text.slice(range.start, range.end)).map((token) => token.text.replaceAll("`", ""));
    return fold(words.join(" ").trim());
  };
  const wanted = spelling(key);
  const items = expressionsOf(select);
  if (key.kind === "literal") return items.find((item) => item === select.items[Number(wanted) - 1]);
  return (
    items.find((item) => fold(nameOf(item) ?? "") === wanted) ?? items.find(({ value }) => spelling(value) === wanted)
  );
}

function nameOf({ alias, value }: ExpressionItem): string | undefined {
  return alias?.name ?? (value.kind === "name" ? value.parts.at(-1)?.name : undefined);
}

function isNoAggregate({ value }: ExpressionItem): boolean {
  return nodesIn(value)
    .flatMap((node) => (node.kind === "call" && "safe" in node ? [partsOf(node.name).join(".").toUpperCase()] : []))
    .every((name) => (FUNCTIONS.get(name)?.kind ?? "scalar") === "scalar");
}
