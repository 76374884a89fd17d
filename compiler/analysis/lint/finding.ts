// What the rules share: the form of a finding, and what the syntax tells of conditions and of the items in a FROM clause.

import type { LintCode } from "../../base/catalogue.js";
import type { Edit, Sql } from "../../base/sql.js";
import type { Range } from "../../base/source.js";
import type { TableName } from "../../base/table-name.js";
import type { Catalog } from "../../googlesql/analysis/index.js";
import { fold } from "../../googlesql/analysis/names.js";
import { partsOf } from "../../googlesql/statements/names.js";
import { lastPartOf, withClausesOf } from "../../googlesql/syntax/nodes.js";
import { nodesIn } from "../../googlesql/syntax/table-mentions.js";
import type * as syntax from "../../googlesql/syntax/tree/index.js";

export type SyntaxNode = ReturnType<typeof nodesIn>[number] | syntax.QueryBody | syntax.PipeOperator;

/** One statement, as a rule sees it. */
export interface Subject {
  readonly sql: Sql;
  readonly nodes: readonly SyntaxNode[];
  readonly catalog: Catalog;
}

export interface Finding {
  readonly code: LintCode;
  readonly message: string;
  readonly hint: string;
  readonly range: Range;
  readonly fix?: { readonly title: string; readonly edits: readonly Edit[] };
  /** It is no finding if the project promises that this column is never NULL. */
  readonly unlessRequired?: { readonly table: TableName; readonly column: string };
}

export const textOf = ({ sql }: Subject, { range }: syntax.Node): string => sql.text.slice(range.start, range.end);

export const lastName = (path: Pick<syntax.Path, "parts">): string => fold(lastPartOf(path));

export const namesIn = (node: syntax.Node): syntax.Name[] => nodesIn(node).filter((one) => one.kind === "name");

/** The conditions that AND joins. */
export function conjunctsOf(condition: syntax.Expression | undefined): syntax.Expression[] {
  if (!condition) return [];
  const isAnd = condition.kind === "logical" && condition.operator === "AND";
  return isAnd ? condition.operands.flatMap(conjunctsOf) : [condition];
}

/** Each gives NULL for a NULL first argument. */
const PASSING_NULL = new Set(["date", "datetime", "timestamp", "lower", "upper", "trim", "length", "abs"]);

/** Whether the condition cannot be true while the names that `isNull` picks are NULL. In doubt, it can. */
export function rejectsNull(condition: syntax.Expression, isNull: (name: syntax.Name) => boolean): boolean {
  const givesNull = (node: syntax.Expression | undefined): boolean => {
    switch (node?.kind) {
      case "name":
        return isNull(node);
      case "comparison":
        return givesNull(node.left) || givesNull(node.right);
      case "chain":
        return givesNull(node.first) || node.rest.some(({ operand }) => givesNull(operand));
      case "in":
        // NULL NOT IN an empty set is true.
        return (!node.negated || node.candidates.kind === "list") && givesNull(node.operand);
      case "between":
      case "like":
      case "cast":
      case "extract":
      case "unary":
        return !isNegatedSet(node) && givesNull(node.operand);
      case "call":
        return node.name.parts.length === 1 && PASSING_NULL.has(lastName(node.name)) && givesNull(node.args[0]?.value);
      default:
        return false;
    }
  };
  if (condition.kind === "logical") {
    const rejects = (operand: syntax.Expression): boolean => rejectsNull(operand, isNull);
    return condition.operator === "AND" ? condition.operands.some(rejects) : condition.operands.every(rejects);
  }
  if (condition.kind !== "is") return givesNull(condition);
  return (
    condition.negated === (condition.test === "NULL" || condition.test === "UNKNOWN") && givesNull(condition.operand)
  );
}

const isNegatedSet = (node: syntax.Expression): boolean =>
  node.kind === "unary" && node.operand.kind === "in" && node.operand.candidates.kind !== "list";

/** The name that stands for the item's rows. */
export function aliasOf(item: syntax.FromItem): string | undefined {
  if ("alias" in item && item.alias) return fold(item.alias.name);
  return item.kind === "table" ? lastName(item.path) : undefined;
}

/** The query behind a subquery, or behind the name of a CTE that comes earlier. */
export function queryBehind(item: syntax.FromItem, subject: Subject): syntax.Query | undefined {
  if (item.kind === "subquery") return item.query;
  if (item.kind !== "table" || item.path.parts.length > 1) return undefined;
  return withClausesOf(subject.nodes)
    .flatMap(({ queries }) => queries)
    .findLast(({ name, range }) => fold(name.name) === lastName(item.path) && range.end <= item.range.start)?.query;
}

/** The one SELECT that gives a query's rows, if it is that plain. */
export function selectOf({ body, pipes }: syntax.Query): syntax.Select | undefined {
  if (pipes.length > 0) return undefined;
  return body.kind === "query" ? selectOf(body) : body.kind === "select" ? body : undefined;
}

export function itemNamed({ items }: syntax.Select, column: string): syntax.ExpressionItem | undefined {
  return items
    .filter((item) => item.kind === "expression")
    .find(({ alias, value }) => (alias ? fold(alias.name) : value.kind === "name" && lastName(value)) === column);
}

/** Whether the name is sure to be one of the item's columns, or a field of one. */
export function belongsTo({ parts }: syntax.Name, item: syntax.FromItem, subject: Subject): boolean {
  const first = fold(parts[0]?.name ?? "");
  if (parts.length > 1) return first === aliasOf(item);
  const query = queryBehind(item, subject);
  const select = query && selectOf(query);
  if (select) return itemNamed(select, first) !== undefined;
  const table = item.kind === "table" && !query ? subject.catalog.table(partsOf(item.path)) : undefined;
  return table?.kind === "table" && (table.columns ?? []).some(({ name }) => fold(name) === first);
}
