import type * as syntax from "../syntax/tree/index.js";
import type { Relation } from "../typed/relation.js";
import { analytic, sort } from "./build.js";
import { tableOf, visible, type Output, type Table } from "./names.js";
import { outputOf, unknownOutput } from "./output.js";
import { applyPipes } from "./pipes.js";
import type { Scope, Windows } from "./scope.js";
import { resolveSelect } from "./select.js";
import { combine } from "./set-operation.js";
import { resolveCount, resolveSortKeys } from "./sorting.js";
import { defineQueries, within } from "./with.js";

export function resolveQuery(node: syntax.Query, outer: Scope): Output {
  const { scope, queries } = node.with ? defineQueries(node.with, outer) : { scope: outer, queries: [] };
  const { body, orderBy, limit } = node;
  let table =
    body.kind === "select"
      ? resolveSelect(body, scope, { orderBy })
      : orderRows(resolveBody(body, scope), orderBy, scope);
  if (limit) table = limitRows(table, limit, scope);
  const output = outputOf(applyPipes(table, node.pipes, scope), scope);
  return { ...output, relation: within(queries, output.relation) };
}

function resolveBody(node: syntax.QueryBody, scope: Scope): Table {
  switch (node.kind) {
    case "select":
      return resolveSelect(node, scope, {});
    case "from":
      return scope.from(node.from);
    case "query":
      return tableOf(resolveQuery(node, scope));
    case "set": {
      const inputs = node.inputs.map((input) => outputOf(resolveBody(input, scope), scope));
      return tableOf(combine(node.operator, inputs, scope));
    }
    case "invalid":
      return tableOf(unknownOutput(node.range));
  }
}

/** ORDER BY after a set operation, after brackets or in a pipe, where it sees nothing but the rows. */
export function orderRows(table: Table, items: readonly syntax.OrderItem[], outer: Scope): Table {
  if (items.length === 0) return table;
  const { names, relation } = table;
  const windows: Windows = { calls: [], definitions: [] };
  const positions = { entries: visible(names), isUncertain: names.undescribed !== undefined };
  const keys = resolveSortKeys(items, outer.inner(names, { name: "ORDER BY", windows }), positions);
  const varying = keys.filter(({ value }) => value.kind !== "literal");
  return { names, relation: sort(analytic(relation, windows.calls), varying) };
}

export function limitRows(table: Table, node: syntax.Limit, scope: Scope): Table {
  const input = table.relation;
  const count = resolveCount(node.count, "LIMIT", scope);
  const skip = node.offset && resolveCount(node.offset, "OFFSET", scope);
  const relation: Relation = { kind: "limit", input, count, skip, columns: input.columns, range: input.range };
  return { ...table, relation };
}
