import { UserError } from "../base/diagnostic.js";
import type { Range } from "../base/source.js";
import { placeInSql } from "../base/sql.js";
import type { Expression } from "../googlesql/typed/expression.js";
import type { Relation } from "../googlesql/typed/relation.js";
import type { Operand } from "./functions/form.js";
import type { Block } from "./relations/block.js";
import type { RoutineUse, Surroundings } from "./translation.js";

/** What one statement's translation gathers as it goes. */
export interface Statement {
  readonly surroundings: Surroundings;
  readonly routines: Map<string, RoutineUse>;
  /** The SQL of each subquery, by the name in its mark. */
  readonly subqueries: Map<string, string>;
  /** Columns that stand for something other than their own name, by id. */
  readonly aliases: Map<number, Operand>;
  /** The rows of the tables that have been read so far. */
  readonly read: { rows: number };
  /** A name that nothing else in the statement has. */
  fresh(prefix: string): string;
}

/** Where in the statement the translation is. */
export interface Position {
  /** Inside IFERROR and its kin, where a failure must be one that `TRY` accepts. */
  readonly catching?: boolean;
  /** Inside a branch of CASE or its kin: SQL that is true for the rows that reach it. */
  readonly reached?: string;
  /** Inside a subquery of such a branch: a column that is true for those rows. */
  readonly gate?: string;
  /** Inside a subquery, where a condition may read the columns of an enclosing query. */
  readonly nested?: boolean;
  /**
   * Inside a subquery that does read them. DuckDB runs it once for each distinct set of their values, but once for each
   * row if it holds anything volatile, so it must not.
   */
  readonly correlated?: boolean;
}

/** Expressions hold queries and queries hold expressions; each reaches the other through this. */
export interface Translator extends Statement, Position {
  /** The SQL may hold marks for subqueries, so it must pass through `placeSubqueries` on its way into a clause. */
  expression(expression: Expression): Operand;
  relation(relation: Relation): Block;
  at(position: Position): Translator;
}

export function refuse({ surroundings }: Statement, construct: string, range: Range): never {
  throw new UserError({
    code: "unsupported",
    message: `The local engine does not support ${construct}.`,
    hint: "Write it another way, or run it with --engine bigquery.",
    place: placeInSql(surroundings.source, range),
  });
}

/** Reports what BigQuery rejects before it reads a row. */
export function reject({ surroundings }: Statement, message: string, range: Range): never {
  throw new UserError({ code: "invalid-query", message, place: placeInSql(surroundings.source, range) });
}
