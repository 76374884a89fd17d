// What a node of the syntax tree says as it is written, before any name in it is resolved.

import type { Expression, Node, Path, WithClause } from "./tree/index.js";

export const isBareNull = (node: Expression): boolean => node.kind === "literal" && node.type === "NULL";

/** In its own letter case. */
export const lastPartOf = ({ parts }: Pick<Path, "parts">): string => parts.at(-1)?.name ?? "";

/** The name that an expression gives its column or field when it has no alias. */
export function implicitName(node: Expression): string {
  if (node.kind === "field") return node.field.name;
  return node.kind === "name" ? lastPartOf(node) : "";
}

/** The WITH clauses of these nodes. Besides a query, a pipe operator may have one. */
export function withClausesOf(nodes: readonly Node[]): WithClause[] {
  return nodes.map((node) => (node as { with?: WithClause }).with).filter((clause) => clause !== undefined);
}
