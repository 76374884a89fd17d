import { getOrAdd } from "../../base/maps.js";
import { formatType } from "../../base/types.js";
import { FUNCTIONS } from "../functions/index.js";
import type { AggregateCall, Expression } from "../typed/expression.js";
import { fold } from "./names.js";

/** Numbers expressions so that two get the same number when grouping counts them as the same. */
export class Fingerprints {
  private readonly byDescription = new Map<string, number>();
  private readonly byExpression = new WeakMap<Expression, number>();
  private readonly byBoundColumn = new Map<number, number>();
  private count = 0;

  of(expression: Expression): number {
    return getOrAdd(this.byExpression, expression, () => this.intern(this.describe(expression)));
  }

  ofAggregate({ name, args, safe, distinct, nulls, having, orderBy, limit }: AggregateCall): number {
    const order = orderBy.map(({ value, descending, nullsFirst }) => [this.of(value), descending, nullsFirst]);
    const clauses = [safe, distinct, nulls, having?.extreme, this.list([having?.value, limit]), order];
    return this.intern(`aggregate ${name}(${this.list(args)}) ${clauses.join(" ")}`);
  }

  /** Makes the body of a user's function count as its call, whatever it holds. */
  declareCall(body: Expression, name: string, args: readonly Expression[]): void {
    this.byExpression.set(body, this.intern(`function ${name}(${this.list(args)})`));
  }

  /** Undefined for what is the same only as itself. */
  private describe(node: Expression): string | undefined {
    switch (node.kind) {
      case "literal":
        return `literal ${formatType(node.type)} ${literalText(node.value)}`;
      case "column":
        return `column ${this.byBoundColumn.get(node.column.id) ?? `#${node.column.id}`}`;
      case "variable":
        return `variable ${node.name}`;
      case "call":
        if (FUNCTIONS.get(node.name)?.varies === "random") return undefined;
        return `call ${node.name} ${node.safe} ${node.type.kind}(${this.list(node.args)})`;
      case "javascript":
        return `javascript ${node.safe}(${this.list(node.args)}) ${node.body} ${node.libraryCode?.join() ?? ""}`;
      case "cast":
        return `cast ${node.safe}(${this.list([node.operand, node.format, node.timeZone])}) ${formatType(node.type)}`;
      case "array":
      case "struct":
        return `${node.kind}(${this.list(node.items)}) ${formatType(node.type)}`;
      case "field":
        return `field ${this.of(node.struct)} ${node.index}`;
      case "let":
        for (const { column, value } of node.bindings) this.byBoundColumn.set(column.id, this.of(value));
        return `let ${this.of(node.body)}`;
      case "unresolved":
        return `unresolved ${fold(node.assumed?.name ?? "")}(${this.list(node.args)})`;
      case "subquery":
        return undefined;
    }
  }

  private list(expressions: readonly (Expression | undefined)[]): string {
    return expressions.map((expression) => expression && this.of(expression)).join();
  }

  private intern(description: string | undefined): number {
    return description === undefined ? this.count++ : getOrAdd(this.byDescription, description, () => this.count++);
  }
}

function literalText(value: unknown): string {
  if (typeof value !== "object" && typeof value !== "string") return Object.is(value, -0) ? "-0" : String(value);
  return JSON.stringify(value, (_key, part: unknown) => (typeof part === "bigint" ? `${part}n` : part));
}
