import type { Identifier, Node, Path, TypeNode } from "./name.js";
import type { Query } from "./query.js";

/** A minus sign directly before a number is part of its literal. An integer's range is not checked. */
export type Literal = Node & { readonly kind: "literal" } & (
    | { readonly type: "NULL"; readonly value: null }
    | { readonly type: "BOOL"; readonly value: boolean }
    | { readonly type: "INT64"; readonly value: bigint }
    | { readonly type: "FLOAT64"; readonly value: number; readonly text: string }
    | { readonly type: "STRING"; readonly value: string }
    | { readonly type: "BYTES"; readonly value: Uint8Array }
  );

/** `DATE '2020-01-01'`, `NUMERIC '1.5'`, `JSON '{}'`, `RANGE<DATE> '[..)'`. */
export interface TypedLiteral extends Node {
  readonly kind: "typedLiteral";
  readonly type: TypeNode;
  readonly text: string;
}

/** `a` or `a.b.c`: a column, a range variable, a script's variable or a bare date part, then fields. */
export interface Name extends Node {
  readonly kind: "name";
  readonly parts: readonly Identifier[];
}

/** `@name`, or `?`, whose name is `?1` for the first in the text, then `?2` and so on. */
export interface Parameter extends Node {
  readonly kind: "parameter";
  readonly name: string;
}

/** `@@row_count`, `@@error.message`. */
export interface SystemVariable extends Node {
  readonly kind: "systemVariable";
  /** In lower case, with its `@@` and every dotted part. */
  readonly name: string;
}

/** A field of anything but a plain name: `f(x).a`, `a[0].b`. */
export interface FieldAccess extends Node {
  readonly kind: "field";
  readonly operand: Expression;
  readonly field: Identifier;
}

export interface Subscript extends Node {
  readonly kind: "subscript";
  readonly operand: Expression;
  readonly mode?: "OFFSET" | "SAFE_OFFSET" | "ORDINAL" | "SAFE_ORDINAL";
  readonly index: Expression;
}

export interface Unary extends Node {
  readonly kind: "unary";
  readonly operator: "+" | "-" | "~" | "NOT";
  readonly operand: Expression;
}

export type ChainOperator = "*" | "/" | "||" | "+" | "-" | "<<" | ">>" | "&" | "^" | "|";

export interface ChainLink {
  readonly operator: ChainOperator;
  readonly operand: Expression;
}

/** Operators of one precedence, applied from left to right. Flat, so that a long one needs no deep recursion. */
export interface Chain extends Node {
  readonly kind: "chain";
  readonly first: Expression;
  readonly rest: readonly ChainLink[];
}

export interface Logical extends Node {
  readonly kind: "logical";
  readonly operator: "AND" | "OR";
  readonly operands: readonly Expression[];
}

/** `<>` is read as `!=`. */
export type ComparisonOperator = "=" | "!=" | "<" | "<=" | ">" | ">=";

export interface Comparison extends Node {
  readonly kind: "comparison";
  readonly operator: ComparisonOperator;
  readonly left: Expression;
  readonly right: Expression;
}

interface Predicate extends Node {
  readonly operand: Expression;
  readonly negated: boolean;
}

export interface Is extends Predicate {
  readonly kind: "is";
  readonly test: "NULL" | "TRUE" | "FALSE" | "UNKNOWN";
}

export interface IsDistinct extends Predicate {
  readonly kind: "isDistinct";
  readonly other: Expression;
}

export interface Between extends Predicate {
  readonly kind: "between";
  readonly low: Expression;
  readonly high: Expression;
}

/** What stands after IN, or after ANY, SOME or ALL. */
export type Candidates =
  | { readonly kind: "list"; readonly items: readonly Expression[] }
  | { readonly kind: "query"; readonly query: Query }
  | { readonly kind: "unnest"; readonly array: Expression };

export interface In extends Predicate {
  readonly kind: "in";
  readonly candidates: Candidates;
}

export interface Like extends Predicate {
  readonly kind: "like";
  readonly pattern: Expression;
}

/** `x [NOT] LIKE ANY (...)`, `x > ALL (...)`. SOME is read as ANY. */
export interface Quantified extends Predicate {
  readonly kind: "quantified";
  readonly operator: "LIKE" | ComparisonOperator;
  readonly quantifier: "ANY" | "ALL";
  readonly candidates: Candidates;
}

export interface Case extends Node {
  readonly kind: "case";
  readonly operand?: Expression;
  readonly branches: readonly { readonly when: Expression; readonly then: Expression }[];
  readonly else?: Expression;
}

export interface Cast extends Node {
  readonly kind: "cast";
  readonly safe: boolean;
  readonly operand: Expression;
  readonly type: TypeNode;
  readonly format?: Expression;
  readonly timeZone?: Expression;
}

export interface Extract extends Node {
  readonly kind: "extract";
  /** A name such as `MONTH`, or the call `WEEK(MONDAY)`: as a date part is in any other call. */
  readonly part: Expression;
  readonly operand: Expression;
  readonly timeZone?: Expression;
}

/** `INTERVAL n DAY`, `INTERVAL '1:2' HOUR TO MINUTE`. The parts are in upper case. */
export interface Interval extends Node {
  readonly kind: "interval";
  readonly value: Expression;
  readonly part: string;
  readonly toPart?: string;
}

export interface ArrayConstructor extends Node {
  readonly kind: "array";
  readonly elementType?: TypeNode;
  readonly items: readonly Expression[];
}

export interface Aliased extends Node {
  readonly value: Expression;
  readonly alias?: Identifier;
}

/** `STRUCT(1 AS a)`, `STRUCT<a INT64>(1)`, or the tuple `(1, 2)`. */
export interface StructConstructor extends Node {
  readonly kind: "struct";
  readonly tuple: boolean;
  readonly type?: TypeNode;
  readonly fields: readonly Aliased[];
}

export interface Subquery extends Node {
  readonly kind: "subquery";
  readonly form: "scalar" | "array" | "exists";
  readonly query: Query;
}

/** `WITH(a AS 1, b AS a + 1, a + b)`. */
export interface WithExpression extends Node {
  readonly kind: "with";
  readonly bindings: readonly { readonly name: Identifier; readonly value: Expression }[];
  readonly body: Expression;
}

/** `(a, b) -> a + b`. Only ever an argument. */
export interface Lambda extends Node {
  readonly kind: "lambda";
  readonly parameters: readonly Identifier[];
  readonly body: Expression;
}

/** `TABLE a.b`, `MODEL a.b`, `CONNECTION a.b`. Only ever an argument. */
export interface ObjectArgument extends Node {
  readonly kind: "object";
  readonly object: "TABLE" | "MODEL" | "CONNECTION";
  readonly path: Path;
}

export interface Argument extends Node {
  /** Of `name => value`. */
  readonly name?: Identifier;
  readonly value: Expression;
}

export interface OrderItem extends Node {
  readonly value: Expression;
  readonly collation?: Expression;
  readonly direction?: "ASC" | "DESC";
  readonly nulls?: "first" | "last";
}

export type FrameBound =
  | { readonly kind: "unboundedPreceding" | "currentRow" | "unboundedFollowing" }
  | { readonly kind: "preceding" | "following"; readonly offset: Expression };

/** `ROWS 1 PRECEDING` gets the current row as its end. */
export interface Frame extends Node {
  readonly unit: "rows" | "range";
  readonly start: FrameBound;
  readonly end: FrameBound;
}

export interface WindowSpecification extends Node {
  /** The named window that this one is, or extends. */
  readonly base?: Identifier;
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly OrderItem[];
  readonly frame?: Frame;
}

/** Also IF, GROUPING, LEFT and RIGHT. `CURRENT_DATE` without brackets is a `Name`; `x.f()` is a call named `x.f`. */
export interface Call extends Node {
  readonly kind: "call";
  /** Without the `SAFE.` prefix. */
  readonly name: Path;
  readonly safe: boolean;
  readonly args: readonly Argument[];
  /** `COUNT(*)`, which has no `args`. */
  readonly star: boolean;
  readonly distinct: boolean;
  readonly nulls?: "ignore" | "respect";
  /** `SUM(x WHERE y)`. */
  readonly where?: Expression;
  /** `SUM(AVG(x) GROUP BY y HAVING z)`. */
  readonly groupBy?: { readonly keys: readonly Expression[]; readonly having?: Expression };
  readonly having?: { readonly extreme: "max" | "min"; readonly value: Expression };
  readonly orderBy: readonly OrderItem[];
  readonly limit?: Expression;
  readonly over?: WindowSpecification;
}

/** DEFAULT, as a value in INSERT or UPDATE. */
export interface Default extends Node {
  readonly kind: "default";
}

/** Stands where the parser reported an error. Later stages stay silent about it. */
export interface Invalid extends Node {
  readonly kind: "invalid";
}

/** Brackets around an expression leave no node, and are not in its range. */
export type Expression =
  | Literal
  | TypedLiteral
  | Name
  | Parameter
  | SystemVariable
  | FieldAccess
  | Subscript
  | Unary
  | Chain
  | Logical
  | Comparison
  | Is
  | IsDistinct
  | Between
  | In
  | Like
  | Quantified
  | Case
  | Cast
  | Extract
  | Interval
  | ArrayConstructor
  | StructConstructor
  | Subquery
  | WithExpression
  | Lambda
  | ObjectArgument
  | Call
  | Default
  | Invalid;

/** One entry of `OPTIONS(name = value)`. */
export interface Option extends Node {
  readonly name: Identifier;
  readonly value: Expression;
}
