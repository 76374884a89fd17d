import type { Range } from "../../base/source.js";
import { BOOL, formatType, type SqlType } from "../../base/types.js";
import { nearestName } from "../../base/wording.js";
import type { Problem } from "../restrictions/limits.js";
import type * as syntax from "../syntax/tree/index.js";
import type { AggregateCall, Computed, Expression, Unresolved, WindowCall } from "../typed/expression.js";
import { UNSUPPORTED, type Analysis, type Readable } from "./analysis.js";
import { unresolved } from "./build.js";
import { coercionCost, convert } from "./coercion.js";
import { DEEPEST_TYPE, isTooLarge, MOST_FIELDS } from "./limits.js";
import { NO_NAMES, type Entry, type Names, type Output, type Table } from "./names.js";
import { supports, type Capability } from "./type-rules.js";

export type ErrorCode =
  | "ambiguous-column"
  | "bigquery-rejects"
  | "invalid-call"
  | "invalid-literal"
  | "invalid-query"
  | "mismatched-union"
  | "type-mismatch"
  | "ungrouped-column"
  | "unknown-column"
  | "unknown-function"
  | "unknown-table"
  | "unknown-type"
  | "unknown-variable";

/** Gathers the aggregate calls of one query, each of which its expressions then read as a column. */
export class Aggregates {
  /** By fingerprint. */
  readonly calls = new Map<number, Computed<AggregateCall>>();
  /** The arguments of GROUPING. */
  readonly groupings: Computed[] = [];
  /** Counts repeated calls too. */
  uses = 0;
}

/** Gathers window calls likewise. */
export interface Windows {
  readonly calls: Computed<WindowCall>[];
  readonly definitions: readonly syntax.NamedWindow[];
}

/** Where an expression stands, and so what it may hold. */
export interface Clause {
  /** As in "not allowed in WHERE". */
  readonly name: string;
  readonly aggregates?: Aggregates;
  readonly windows?: Windows;
}

/** An entry of a WITH clause. */
export interface QueryDefinition {
  readonly name: syntax.Identifier;
  /** Absent while the entry can't be read yet. */
  readable?: Readable;
  reads: number;
}

export interface QueryDefinitions {
  /** By folded name. */
  readonly byName: ReadonlyMap<string, QueryDefinition>;
  readonly outer?: QueryDefinitions;
}

interface Layer {
  readonly names: Names;
  /** Those of the select list, which hide `names`. */
  readonly aliases?: readonly Entry[];
  readonly outer?: Scope;
  /** The names are the variables of a WITH expression. */
  readonly isBinding?: boolean;
  readonly queries?: QueryDefinitions;
  readonly clause: Clause;
}

/** What an expression or a query can see. It is also the way to analyse one there, and to report on it. */
export class Scope {
  constructor(
    readonly analysis: Analysis,
    readonly layer: Layer = { names: NO_NAMES, clause: { name: "this place" } },
  ) {}

  /** A scope inside this one, whose names hide those outside. */
  inner(names: Names, clause: Clause | string): Scope {
    const own = typeof clause === "string" ? { name: clause } : clause;
    return new Scope(this.analysis, { names, outer: this, queries: this.layer.queries, clause: own });
  }

  with(changes: Partial<Layer>): Scope {
    return new Scope(this.analysis, { ...this.layer, ...changes });
  }

  expression(node: syntax.Expression): Expression {
    this.analysis.listener?.expression?.(node, this);
    const value = this.analysis.rules.expression(node, this);
    if (!isTooLarge(value.type)) return value;
    return this.refuse(
      `A STRUCT more than ${DEEPEST_TYPE} levels deep, or with more than ${MOST_FIELDS} fields,`,
      node,
    );
  }

  condition(node: syntax.Expression): Expression {
    return this.coerce(this.expression(node), BOOL, `The condition of ${this.layer.clause.name}`);
  }

  query(node: syntax.Query): Output {
    const output = this.analysis.rules.query(node, this.inner(NO_NAMES, "a query"));
    this.analysis.listener?.query?.(node, output);
    return output;
  }

  from(node: syntax.FromItem): Table {
    return this.analysis.rules.from(node, this);
  }

  /** Gives `value` the type, or reports that `subject` ("The condition of WHERE") can't have it. */
  coerce(value: Expression, type: SqlType, subject: string): Expression {
    if (coercionCost(value, type) !== undefined) return this.convert(value, type);
    this.error("type-mismatch", `${subject} must be ${formatType(type)}, but is ${formatType(value.type)}.`, value);
    return unresolved(value.range, [value], type);
  }

  /** Gives `value` a type that it is known to fit. */
  convert(value: Expression, type: SqlType): Expression {
    return convert(value, type, (invalid, wanted) => {
      const text = typeof invalid.value === "string" ? JSON.stringify(invalid.value) : invalid.numeral;
      this.error("invalid-literal", `Could not cast the literal ${text} to ${formatType(wanted)}.`, invalid);
      return unresolved(invalid.range, [], wanted);
    });
  }

  /** Reports a value whose type `user` ("ORDER BY") can't work with. */
  require(value: { type: SqlType; range: Range }, capability: Capability, user: string): void {
    if (supports(value.type, capability)) return;
    this.error("type-mismatch", `${user} does not support values of type ${formatType(value.type)}.`, value);
  }

  error(code: ErrorCode, message: string, { range }: syntax.Node, hint?: string): Unresolved {
    this.analysis.report({ code, severity: "error", message, hint }, range);
    return unresolved(range);
  }

  /** Reports GoogleSQL that BigQuery rejects. A stored view was judged when it was made, and stays readable. */
  reject(message: string, node: syntax.Node, hint: string): void {
    if (!this.analysis.isInView) this.error("bigquery-rejects", message, node, hint);
  }

  rejectAll(problems: readonly Problem[], node: syntax.Node): void {
    for (const { message, hint } of problems) this.reject(message, node, hint);
  }

  /** Warns of GoogleSQL that BigQuery may reject: where it is written, and not again wherever it is used. */
  doubt(message: string, { range }: syntax.Node, hint: string): void {
    if (this.analysis.expanding.length > 0) return;
    this.analysis.report({ code: "bigquery-may-reject", severity: "warning", message, hint }, range);
  }

  /** Gives up on a construct that BigQuery may well accept. */
  refuse(construct: string, { range }: syntax.Node, hint?: string): Unresolved {
    const message = `${construct} is not supported by the local engine.`;
    this.analysis.report({ code: UNSUPPORTED, severity: "error", message, hint }, range);
    return unresolved(range);
  }

  /** A hint that names the likeliest of `candidates`. */
  suggest(typed: string, candidates: Iterable<string>): string | undefined {
    const nearest = this.analysis.isFull ? undefined : nearestName(typed, candidates);
    return nearest ? `Did you mean ${nearest}?` : undefined;
  }
}
