import type { Aliased, Argument, Expression, Invalid, OrderItem, WindowSpecification } from "./expression.js";
import type { Identifier, Node, Path } from "./name.js";

/** `[WITH ...] body [ORDER BY ...] [LIMIT ...] [|> ...]`, each part applied in that order. */
export interface Query extends Node {
  readonly kind: "query";
  readonly with?: WithClause;
  readonly body: QueryBody;
  readonly orderBy: readonly OrderItem[];
  readonly limit?: Limit;
  readonly pipes: readonly PipeOperator[];
}

/** A `Query` here was written in brackets. */
export type QueryBody = Select | SetOperation | FromQuery | Query | Invalid;

export interface WithClause extends Node {
  readonly recursive: boolean;
  readonly queries: readonly NamedQuery[];
}

export interface NamedQuery extends Node {
  readonly name: Identifier;
  readonly query: Query;
}

export interface Limit extends Node {
  readonly count: Expression;
  readonly offset?: Expression;
}

/** `FROM t`, with no SELECT: the start of a pipe. */
export interface FromQuery extends Node {
  readonly kind: "from";
  readonly from: FromItem;
}

export interface SetOperator extends Node {
  readonly operator: "union" | "intersect" | "except";
  readonly distinct: boolean;
  /** BY NAME or CORRESPONDING. Plain BY NAME is `strict`, and plain CORRESPONDING `inner`. */
  readonly byName?: {
    readonly mode: "strict" | "inner" | "left" | "full";
    readonly columns?: readonly Identifier[];
  };
}

/** Flat: two or more inputs, all joined by the same operator. */
export interface SetOperation extends Node {
  readonly kind: "set";
  readonly operator: SetOperator;
  readonly inputs: readonly QueryBody[];
}

export interface ExpressionItem extends Aliased {
  readonly kind: "expression";
}

/** `*` or `operand.*`. */
export interface StarItem extends Node {
  readonly kind: "star";
  readonly operand?: Expression;
  readonly except: readonly Identifier[];
  readonly replace: readonly Assignment[];
}

export type SelectItem = ExpressionItem | StarItem;

/** `value AS name` in REPLACE, or `name = value` in a pipe's SET. */
export interface Assignment extends Node {
  readonly name: Identifier;
  readonly value: Expression;
}

export interface NamedWindow extends Node {
  readonly name: Identifier;
  readonly window: WindowSpecification;
}

/** `(a, b)` is a tuple `struct` here. The empty set `()` is a tuple with no fields. */
export interface GroupingKey extends OrderItem {
  readonly kind: "key";
  /** An alias and an order are only read in a pipe's AGGREGATE. */
  readonly alias?: Identifier;
}

/** Only `sets` may hold a ROLLUP or a CUBE. */
export interface GroupingSets extends Node {
  readonly kind: "rollup" | "cube" | "sets";
  readonly items: readonly GroupingItem[];
}

export type GroupingItem = GroupingKey | GroupingSets;

export interface GroupBy extends Node {
  /** GROUP BY ALL, which has no items. */
  readonly all: boolean;
  /** A pipe's GROUP AND ORDER BY. */
  readonly ordered: boolean;
  readonly items: readonly GroupingItem[];
}

export interface Select extends Node {
  readonly kind: "select";
  /** The word after `SELECT WITH`: DIFFERENTIAL_PRIVACY or AGGREGATION_THRESHOLD. */
  readonly privacy?: Identifier;
  readonly distinct: boolean;
  readonly as?: "struct" | "value";
  readonly items: readonly SelectItem[];
  readonly from?: FromItem;
  readonly where?: Expression;
  readonly groupBy?: GroupBy;
  readonly having?: Expression;
  readonly qualify?: Expression;
  readonly windows: readonly NamedWindow[];
}

/** `WITH OFFSET [AS alias]`. */
export interface WithOffset extends Node {
  readonly alias?: Identifier;
}

/** A table, a named query, or an array reached from an earlier item, as in `FROM t, t.items`. */
export interface TableItem extends Node {
  readonly kind: "table";
  readonly path: Path;
  readonly alias?: Identifier;
  readonly offset?: WithOffset;
  /** FOR SYSTEM_TIME AS OF. */
  readonly systemTime?: Expression;
}

export interface UnnestItem extends Node {
  readonly kind: "unnest";
  /** Written with a subscript and no UNNEST, as in `FROM t, t.a[0].b`. */
  readonly isImplicit?: boolean;
  readonly array: Expression;
  readonly alias?: Identifier;
  readonly offset?: WithOffset;
}

export interface SubqueryItem extends Node {
  readonly kind: "subquery";
  readonly query: Query;
  readonly lateral: boolean;
  readonly alias?: Identifier;
}

export interface TableFunctionItem extends Node {
  readonly kind: "tableFunction";
  readonly name: Path;
  readonly args: readonly Argument[];
  readonly alias?: Identifier;
}

export interface JoinStep extends Node {
  readonly form: "comma" | "cross" | "inner" | "left" | "right" | "full";
  readonly right: FromItem;
  readonly on?: Expression;
  readonly using?: readonly Identifier[];
}

/** Flat: each step joins all that came before it. A `Join` inside another was written in brackets, or acts so. */
export interface Join extends Node {
  readonly kind: "join";
  readonly first: FromItem;
  readonly steps: readonly JoinStep[];
}

export interface Pivot extends Node {
  readonly kind: "pivot";
  readonly aggregates: readonly Aliased[];
  readonly for: Expression;
  readonly values: readonly Aliased[];
  readonly alias?: Identifier;
}

export interface Unpivot extends Node {
  readonly kind: "unpivot";
  readonly includeNulls: boolean;
  readonly valueColumns: readonly Identifier[];
  readonly nameColumn: Identifier;
  readonly groups: readonly (Node & { readonly columns: readonly Expression[]; readonly label?: Expression })[];
  readonly alias?: Identifier;
}

export interface Sample extends Node {
  readonly kind: "sample";
  readonly method: Identifier;
  readonly size: Expression;
  readonly unit: "percent" | "rows";
}

/** Its syntax is checked, but its parts are not kept. */
export interface MatchRecognize extends Node {
  readonly kind: "matchRecognize";
  readonly alias?: Identifier;
}

/** What may follow a table in FROM, and may also be a step of a pipe. */
export type TableOperator = Pivot | Unpivot | Sample | MatchRecognize;

export interface OperatedItem extends Node {
  readonly kind: "operated";
  readonly input: FromItem;
  readonly operator: TableOperator;
}

export type FromItem = TableItem | UnnestItem | SubqueryItem | TableFunctionItem | Join | OperatedItem | Invalid;

/** An item of a pipe's AGGREGATE, which may carry an order. */
export type AggregateItem = SelectItem & Pick<OrderItem, "direction" | "nulls">;

/** A pipe's `select` has no clause but WINDOW. `|> WINDOW` is read as `extend`. */
export type PipeOperator =
  | Select
  | TableOperator
  | Invalid
  | (Node &
      (
        | { readonly kind: "extend"; readonly items: readonly SelectItem[]; readonly windows: readonly NamedWindow[] }
        | { readonly kind: "assign"; readonly assignments: readonly Assignment[] }
        | { readonly kind: "drop"; readonly columns: readonly Identifier[] }
        | {
            readonly kind: "rename";
            readonly renames: readonly { readonly from: Identifier; readonly to: Identifier }[];
          }
        | { readonly kind: "as"; readonly alias: Identifier }
        | { readonly kind: "where"; readonly condition: Expression }
        | { readonly kind: "aggregate"; readonly items: readonly AggregateItem[]; readonly groupBy?: GroupBy }
        | { readonly kind: "distinct" }
        | { readonly kind: "orderBy"; readonly items: readonly OrderItem[] }
        | { readonly kind: "limit"; readonly limit: Limit }
        | { readonly kind: "join"; readonly step: JoinStep }
        | { readonly kind: "set"; readonly operator: SetOperator; readonly inputs: readonly Query[] }
        | { readonly kind: "call"; readonly call: TableFunctionItem }
        | { readonly kind: "with"; readonly with: WithClause }
        | { readonly kind: "assert"; readonly condition: Expression; readonly messages: readonly Expression[] }
      ));
