import type { AggregateCall, Computed, Expression, FrameBound, SortKey, WindowCall } from "./expression.js";
import type { Relation } from "./relation.js";

/** What to put in place of each direct child of a node. */
export interface Rewriter {
  expression(expression: Expression): Expression;
  relation(relation: Relation): Relation;
}

export function rewriteExpression(node: Expression, rewriter: Rewriter): Expression {
  const { expression } = rewriter;
  switch (node.kind) {
    case "literal":
    case "column":
    case "variable":
      return node;
    case "call":
    case "javascript":
    case "unresolved":
      return { ...node, args: node.args.map(expression) };
    case "cast":
      return {
        ...node,
        operand: expression(node.operand),
        format: node.format && expression(node.format),
        timeZone: node.timeZone && expression(node.timeZone),
      };
    case "array":
    case "struct":
      return { ...node, items: node.items.map(expression) };
    case "field":
      return { ...node, struct: expression(node.struct) };
    case "subquery": {
      const query = rewriter.relation(node.query);
      return node.form === "in" ? { ...node, operand: expression(node.operand), query } : { ...node, query };
    }
    case "let":
      return { ...node, bindings: rewriteValues(node.bindings, expression), body: expression(node.body) };
  }
}

export function rewriteRelation(node: Relation, { expression, relation }: Rewriter): Relation {
  switch (node.kind) {
    case "singleRow":
    case "table":
    case "named":
      return node;
    case "unnest":
      return {
        ...node,
        input: node.input && relation(node.input),
        array: expression(node.array),
        condition: node.condition && expression(node.condition),
      };
    case "join":
      return {
        ...node,
        left: relation(node.left),
        right: relation(node.right),
        condition: node.condition && expression(node.condition),
      };
    case "filter":
      return { ...node, input: relation(node.input), condition: expression(node.condition) };
    case "project":
      return { ...node, input: relation(node.input), computed: rewriteValues(node.computed, expression) };
    case "aggregate":
      return {
        ...node,
        input: relation(node.input),
        keys: rewriteValues(node.keys, expression),
        aggregates: rewriteValues(node.aggregates, (call) => rewriteAggregateCall(call, expression)),
      };
    case "analytic": {
      const computed = rewriteValues(node.computed, (call) => rewriteWindowCall(call, expression));
      return { ...node, input: relation(node.input), computed };
    }
    case "set":
      return { ...node, inputs: node.inputs.map(relation) };
    case "sort":
      return { ...node, input: relation(node.input), keys: rewriteKeys(node.keys, expression) };
    case "limit":
      return {
        ...node,
        input: relation(node.input),
        count: expression(node.count),
        skip: node.skip && expression(node.skip),
      };
    case "with": {
      const queries = node.queries.map((named) => ({ ...named, query: relation(named.query) }));
      return { ...node, queries, body: relation(node.body) };
    }
  }
}

type Rewrite = Rewriter["expression"];

export function rewriteValues<T>(computed: readonly Computed<T>[], rewrite: (value: T) => T): Computed<T>[] {
  return computed.map(({ column, value }) => ({ column, value: rewrite(value) }));
}

export function rewriteKeys(keys: readonly SortKey[], rewrite: Rewrite): SortKey[] {
  return keys.map((key) => ({ ...key, value: rewrite(key.value) }));
}

export function rewriteAggregateCall(call: AggregateCall, rewrite: Rewrite): AggregateCall {
  return {
    ...call,
    args: call.args.map(rewrite),
    having: call.having && { ...call.having, value: rewrite(call.having.value) },
    orderBy: rewriteKeys(call.orderBy, rewrite),
    limit: call.limit && rewrite(call.limit),
  };
}

export function rewriteWindowCall(call: WindowCall, rewrite: Rewrite): WindowCall {
  const { partitionBy, orderBy, frame } = call.window;
  const bound = (edge: FrameBound): FrameBound => ("offset" in edge ? { ...edge, offset: rewrite(edge.offset) } : edge);
  return {
    ...rewriteAggregateCall(call, rewrite),
    window: {
      partitionBy: partitionBy.map(rewrite),
      orderBy: rewriteKeys(orderBy, rewrite),
      frame: frame && { ...frame, start: bound(frame.start), end: bound(frame.end) },
    },
  };
}

export interface Children {
  readonly expressions: Expression[];
  readonly relations: Relation[];
}

/** A rewriter that changes nothing, and adds each child that it is given to `found`. */
function collectorInto(found: Children): Rewriter {
  const keeping =
    <T>(list: T[]) =>
    (child: T): T => {
      list.push(child);
      return child;
    };
  return { expression: keeping(found.expressions), relation: keeping(found.relations) };
}

/** The direct children of whatever node `visit` rewrites. */
export function childrenOf(visit: (rewriter: Rewriter) => unknown): Children {
  const children: Children = { expressions: [], relations: [] };
  visit(collectorInto(children));
  return children;
}

/** Every node at or below the given ones, in no special order. It uses no recursion, so any depth will do. */
export function descendantsOf(roots: Partial<Children>): Children {
  const found: Children = { expressions: [...(roots.expressions ?? [])], relations: [...(roots.relations ?? [])] };
  const collector = collectorInto(found);
  for (let [nextExpression, nextRelation] = [0, 0]; ;) {
    const [expression, relation] = [found.expressions[nextExpression], found.relations[nextRelation]];
    if (expression) {
      rewriteExpression(expression, collector);
      nextExpression++;
    } else if (relation) {
      rewriteRelation(relation, collector);
      nextRelation++;
    } else {
      return found;
    }
  }
}
