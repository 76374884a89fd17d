import { checkRecursiveUnion } from "../restrictions/syntax.js";
import type * as syntax from "../syntax/tree/index.js";
import type { Relation } from "../typed/relation.js";
import { childrenOf, rewriteRelation } from "../typed/rewrite.js";
import { fold, type Output } from "./names.js";
import { tablePaths } from "./expansion.js";
import { readableOf, reproject } from "./output.js";
import type { QueryDefinition, Scope } from "./scope.js";
import { align, combine } from "./set-operation.js";
import { pairwise, zip } from "./type-rules.js";

export interface Self {
  readonly id: number;
  readonly definition: QueryDefinition;
}

/** An entry of WITH RECURSIVE. It may read itself in the last term of a union, whose other terms give its types. */
export function resolveRecursive(node: syntax.Query, self: Self, scope: Scope): Output {
  const union = plainBody(node);
  const lastNode = union.kind === "set" && union.operator.operator === "union" ? union.inputs.at(-1) : undefined;
  if (union.kind !== "set" || !lastNode) return scope.query(node);
  const name = fold(self.definition.name.name);
  if (!tablePaths(asQuery(lastNode)).some(({ parts }) => parts.length === 1 && fold(parts[0]?.name ?? "") === name)) {
    return scope.query(node);
  }

  const { operator } = union;
  checkRecursiveUnion(operator, plainBody(lastNode), scope);
  const terms = union.inputs.slice(0, -1).map((input) => scope.query(asQuery(input)));
  const base = terms.length === 1 && terms[0] ? terms[0] : combine(operator, terms, scope);
  self.definition.readable = readableOf(self.id, base);
  const last = scope.query(asQuery(lastNode));
  if (self.definition.reads === 0 || base.undescribed || last.undescribed) {
    return combine(operator, [base, last], scope);
  }

  const problem = self.definition.reads > 1 ? "more than once" : misplacedRead(last.relation, self.id);
  if (problem) {
    scope.error(
      "invalid-query",
      `The recursive query ${self.definition.name.name} can't read itself ${problem}.`,
      lastNode,
    );
  }
  const alignment = align(operator, [base, last], scope);
  const { columns: baseColumns } = base.relation;
  if (alignment && !pairwise(alignment.names, baseColumns, (aligned, column) => aligned === column.name)) {
    scope.refuse("A recursive union by name that changes the columns of its first term", operator);
  }
  const entries = zip(baseColumns, alignment?.rows[1] ?? []).map(([column, value]) => ({
    name: column.name,
    value: scope.coerce(value, column.type, `In the recursive term, column ${column.name}`),
  }));
  const columns = baseColumns.map((column) => scope.analysis.column(column.name, column.type));
  const inputs = [base.relation, reproject(last, entries, scope)];
  const relation: Relation = {
    kind: "set",
    operator: "union",
    distinct: operator.distinct,
    inputs,
    columns,
    range: node.range,
  };
  return { relation, isValue: base.isValue };
}

/** What stands inside any brackets, unless a clause is attached to them. A pipe's last step may be the union too. */
function plainBody(node: syntax.QueryBody): syntax.QueryBody {
  const lastStep = node.kind === "query" && !node.with ? node.pipes.at(-1) : undefined;
  if (node.kind === "query" && lastStep?.kind === "set") {
    return { ...lastStep, inputs: [{ ...node, pipes: node.pipes.slice(0, -1) }, ...lastStep.inputs] };
  }
  if (node.kind !== "query" || node.with || node.limit || node.orderBy.length > 0 || node.pipes.length > 0) return node;
  return plainBody(node.body);
}

function asQuery(body: syntax.QueryBody): syntax.Query {
  return body.kind === "query" ? body : { kind: "query", body, orderBy: [], pipes: [], range: body.range };
}

const BARRIERS: Partial<Record<Relation["kind"], string>> = {
  aggregate: "under an aggregate, GROUP BY or DISTINCT",
  analytic: "under a window function",
  sort: "under ORDER BY",
  limit: "under LIMIT",
};

/** Says where the term's one read of the recursive query stands, if it may not stand there. */
function misplacedRead(term: Relation, id: number): string | undefined {
  const pending: { relation: Relation; barrier?: string }[] = [{ relation: term }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { relation, barrier } = next;
    if (relation.kind === "named" && relation.id === id) return barrier;
    for (const input of childrenOf((rewriter) => rewriteRelation(relation, rewriter)).relations) {
      pending.push({ relation: input, barrier: barrier ?? barrierBetween(relation, input) });
    }
  }
  return "inside a subquery of an expression";
}

function barrierBetween(relation: Relation, input: Relation): string | undefined {
  switch (relation.kind) {
    case "with":
      return input === relation.body ? undefined : "inside another WITH";
    case "set":
      return relation.distinct || relation.operator !== "union" ? "inside a set operation" : undefined;
    case "join": {
      const isKept = relation.form === "inner" || relation.form === (input === relation.left ? "left" : "right");
      return isKept ? undefined : "on the optional side of an outer join";
    }
    default:
      return BARRIERS[relation.kind];
  }
}
