import type { Value } from "../../../base/values.js";
import type { OrderKey } from "../../ordering.js";
import type { FormContext, Operand } from "../form.js";

/** What the forms of aggregates and of window functions both have. */
interface Context extends FormContext {
  readonly nulls?: "ignore" | "respect";
  /** Rejects an argument that BigQuery checks before it reads a row. */
  reject(message: string): never;
}

/** What the form of an aggregate has to work with, whether its rows are a group, a window's frame or an array. */
export interface AggregateContext extends Context {
  /** A name for the result of one of DuckDB's aggregates, given SQL for its arguments in each row. */
  aggregate(name: string, ...values: string[]): string;
  /** SQL for the list of a value, after DISTINCT, ORDER BY and LIMIT. It is NULL if there are no rows. */
  collect(value: Operand, nulls: "ignore" | "respect"): string;
}

/** An argument is SQL for each row, cheap to repeat. The result may use it only through the context, or if constant. */
export type AggregateForm = (context: AggregateContext, ...args: Operand[]) => string;

export interface WindowContext extends Context {
  /** The rows of the tables that the window may draw on, as a guide to its size. */
  readonly rowsRead: number;
  /** A name for the result of one of DuckDB's window functions over the call's window. */
  over(call: string): string;
  /** Likewise over the whole of the call's partition, in the given order. */
  overPartition(call: string, order?: readonly OrderKey[]): string;
}

export type WindowForm = (context: WindowContext, ...args: Operand[]) => string;

/** Farther than any partition reaches, and near enough that DuckDB's arithmetic on positions can't overflow. */
export const MOST_ROWS = 2n ** 61n;

/** The value of an argument that must be known before the query runs, and not NULL. */
export function fixedValue(context: Context, { constant }: Operand, name: string): NonNullable<Value> {
  if (constant === undefined) return context.reject(`${name} must be a literal or a variable.`);
  return constant ?? context.reject(`${name} must not be NULL.`);
}

/** SQL for a number of rows, which fails if it is NULL or less than `least`. */
export function checkedCount(
  context: Pick<Context, "fail" | "reject">,
  { sql, constant }: Operand,
  name: string,
  least: bigint,
): string {
  const problem = `${name} must be at least ${least}, and not NULL.`;
  if (constant === undefined) {
    return `(CASE WHEN ${sql} >= ${least} THEN least(${sql}, ${MOST_ROWS}) ELSE ${context.fail(problem)} END)`;
  }
  if (typeof constant !== "bigint" || constant < least) return context.reject(problem);
  return String(constant < MOST_ROWS ? constant : MOST_ROWS);
}
