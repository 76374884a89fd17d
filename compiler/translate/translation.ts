import type { Sql } from "../base/sql.js";
import type { SqlType } from "../base/types.js";
import type { Variable } from "../googlesql/typed/expression.js";
import type { TableScan } from "../googlesql/typed/relation.js";
import type { JavaScriptRoutine, Operand, Routine } from "./functions/form.js";

/** One routine with one set of types: a function to register with DuckDB before the SQL runs. */
export interface RoutineUse {
  /** The function's name in the SQL. The same name always means the same function, so register it once. */
  readonly name: string;
  readonly routine: Routine | JavaScriptRoutine;
  /** Never empty. */
  readonly argumentTypes: readonly SqlType[];
  readonly resultType: SqlType;
}

/** DuckDB SQL, and the functions of our own that it calls. */
export interface Translation {
  readonly sql: string;
  readonly routines: readonly RoutineUse[];
}

/** What only the caller knows about the statement being translated. */
export interface Surroundings {
  /** The statement's text, so that a refusal can name its place. */
  readonly source: Sql;
  /** The statement's one instant, in microseconds since 1970. It is asked for only by SQL that depends on it. */
  readonly now: () => bigint;
  /** What follows FROM to read the table: a quoted name, or a query in brackets. Columns are read by their names. */
  table(scan: TableScan): string;
  /** About how many rows the table holds. It only chooses between forms that give the same answer. */
  rowCount?(scan: TableScan): number | undefined;
  /** Each call that can fail is tried first, and fails with its place. That is slow, so it is only for finding a failure. */
  readonly probes?: boolean;
  /** A script's variable, usually as a literal. Outside a script there are none. */
  variable?(variable: Variable): Operand;
}

/** A DuckDB identifier, safe whatever it holds. */
export function duckName(name: string): string {
  return `"${name.replaceAll('"', '""').replaceAll("\0", "\\0")}"`;
}

/** A DuckDB string, safe whatever it holds. */
export function duckString(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  // A NUL would end the statement's text.
  return text.includes("\0") ? `concat(${quoted.replaceAll("\0", "', chr(0), '")})` : quoted;
}

/** Columns are named by id, so DuckDB never has a question of scope to answer. */
export function columnName({ id }: { readonly id: number }): string {
  return `c${id}`;
}

/** Joins the parts with an operator as a balanced tree, since DuckDB would recurse once for each link of a chain. */
export function joinInHalves(parts: readonly string[], operator: string): string {
  if (parts.length <= 1) return parts.join("");
  const middle = Math.ceil(parts.length / 2);
  return [parts.slice(0, middle), parts.slice(middle)]
    .map((half) => `(${joinInHalves(half, operator)})`)
    .join(operator);
}
