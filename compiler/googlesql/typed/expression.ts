import type { Range } from "../../base/source.js";
import type { TableName } from "../../base/table-name.js";
import type { SqlType } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import type { Relation } from "./relation.js";

/** Whether a value's strings have the collation `und:ci`. An array has that of its elements, and a struct one for each field. */
export type Collation = boolean | readonly Collation[];

/** One column of one relation. `id` is unique in its statement, so no later stage needs the rules of name scope. */
export interface Column {
  readonly id: number;
  readonly name: string;
  readonly type: SqlType;
  /** Only a table's own columns say this. `collation.ts` works it out for the others. */
  readonly collation?: Collation;
}

interface Typed {
  readonly type: SqlType;
  readonly range: Range;
}

export interface Literal extends Typed {
  readonly kind: "literal";
  readonly value: Value;
  /** Written with no type, so it may still take the one that its place asks for. Only analysis cares. */
  readonly loose?: boolean;
  /** The digits of a FLOAT64 as written, from which it becomes a NUMERIC exactly. */
  readonly numeral?: string;
}

/** A column of the input, of an enclosing query, or bound by a `let`. */
export interface ColumnReference extends Typed {
  readonly kind: "column";
  readonly column: Column;
}

/** A script's variable, in lower case; a system variable starts with `@@`. */
export interface Variable extends Typed {
  readonly kind: "variable";
  readonly name: string;
}

/** A function or an operator. Arguments are in the order of the signature, and already have its types. */
export interface Call extends Typed {
  readonly kind: "call";
  /** The key in the function table. */
  readonly name: string;
  readonly args: readonly Expression[];
  /** Called with the `SAFE.` prefix. */
  readonly safe: boolean;
}

/** Every change of type is a cast, also a coercion and a mere renaming of a struct's fields. */
export interface Cast extends Typed {
  readonly kind: "cast";
  readonly operand: Expression;
  readonly safe: boolean;
  readonly format?: Expression;
  readonly timeZone?: Expression;
}

/** An array's elements or a struct's fields. */
export interface Construct extends Typed {
  readonly kind: "array" | "struct";
  readonly items: readonly Expression[];
}

export interface FieldAccess extends Typed {
  readonly kind: "field";
  readonly struct: Expression;
  /** From 0. */
  readonly index: number;
}

/** All but `exists` read the query's single column; `in` compares `operand` with it. */
export type Subquery = Typed & { readonly kind: "subquery"; readonly query: Relation } & (
    { readonly form: "scalar" | "array" | "exists" } | { readonly form: "in"; readonly operand: Expression }
  );

/** Evaluates each binding once, in order: a `WITH` expression, or the call of a SQL function. */
export interface Let extends Typed {
  readonly kind: "let";
  readonly bindings: readonly Computed[];
  readonly body: Expression;
}

/** The call of a function that the user wrote in JavaScript. */
export interface JavaScriptCall extends Typed {
  readonly kind: "javascript";
  /** Scripts that run once, before the first call. */
  readonly libraryCode?: readonly string[];
  readonly parameters: readonly string[];
  readonly body: string;
  readonly args: readonly Expression[];
  readonly safe: boolean;
}

/** Stands where analysis failed or had too little to go on. A tree that holds one is never translated. */
export interface Unresolved extends Typed {
  readonly kind: "unresolved";
  readonly args: readonly Expression[];
  /** A name taken on trust as a column of tables that nobody described. No tables means that it could be any. */
  readonly assumed?: { readonly name: string; readonly tables: readonly TableName[] };
}

export type Expression =
  | Literal
  | ColumnReference
  | Variable
  | Call
  | Cast
  | Construct
  | FieldAccess
  | Subquery
  | Let
  | JavaScriptCall
  | Unresolved;

export interface Computed<T = Expression> {
  readonly column: Column;
  readonly value: T;
}

export interface SortKey {
  readonly value: Expression;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface AggregateCall extends Typed {
  readonly name: string;
  readonly args: readonly Expression[];
  readonly safe: boolean;
  readonly distinct: boolean;
  readonly nulls?: "ignore" | "respect";
  readonly having?: { readonly extreme: "max" | "min"; readonly value: Expression };
  readonly orderBy: readonly SortKey[];
  readonly limit?: Expression;
}

export type FrameBound =
  | { readonly kind: "unboundedPreceding" | "currentRow" | "unboundedFollowing" }
  | { readonly kind: "preceding" | "following"; readonly offset: Expression };

export interface Window {
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly SortKey[];
  readonly frame?: { readonly unit: "rows" | "range"; readonly start: FrameBound; readonly end: FrameBound };
}

export interface WindowCall extends AggregateCall {
  readonly window: Window;
}
