import type { Range } from "../../../base/source.js";
import type { Expression, Option } from "./expression.js";

/** Every part of the tree knows where it stands in the SQL text. */
export interface Node {
  readonly range: Range;
}

export interface Identifier extends Node {
  /** As written, without backticks or escapes. Empty where a half-written query lacks the name. */
  readonly name: string;
  /** In a path, this part stands in the same backticks as the one before it. */
  readonly sharesQuotes?: boolean;
}

/**
 * The dotted name of a table, a dataset or a routine. It is split at every dot, also inside backticks, so
 * `` `a.b.c` `` and `a.b.c` have the same parts. A part may hold dashes, and the last of a wildcard table ends in `*`.
 */
export interface Path extends Node {
  readonly parts: readonly Identifier[];
}

/** `INT64`, `STRING(10)`, `NUMERIC(10, 2)`. The parser does not know which names are types. */
export interface NamedType extends Node {
  readonly kind: "named";
  /** In upper case. Empty where a half-written query lacks it. */
  readonly name: string;
  readonly parameters: readonly number[];
  readonly collation?: string;
}

export interface ElementType extends Node {
  readonly kind: "array" | "range";
  readonly element: TypeNode;
}

export interface StructTypeNode extends Node {
  readonly kind: "struct";
  readonly fields: readonly FieldNode[];
}

/** A struct's field. Only in a table's schema may it say more than its name and type. */
export interface FieldNode extends Node {
  readonly name?: Identifier;
  readonly type: TypeNode;
  readonly notNull?: boolean;
  readonly options?: readonly Option[];
  readonly default?: Expression;
}

export type TypeNode = NamedType | ElementType | StructTypeNode;
