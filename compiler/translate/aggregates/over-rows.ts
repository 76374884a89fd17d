import type { AggregateCall, Expression } from "../../googlesql/typed/expression.js";
import { contextOf, siteOf } from "../expressions/calls.js";
import { STATISTICAL_FORMS } from "../functions/aggregate/statistics.js";
import type { Operand } from "../functions/form.js";
import { distinctList } from "../lists.js";
import { isPlainlyOrdered, orderable, orderBySql, sortKeySql, type OrderKey } from "../ordering.js";
import type { Translator } from "../translator.js";
import { aggregateSql, limited, plainCall } from "./calls.js";
import { aggregateOfList } from "./over-list.js";

/** Up to this LIMIT, keeping only the first values of each group is far quicker than sorting them all. */
const MOST_KEPT_IN_HEAP = 100n;

/** The rows of a group or of a window's frame. */
export interface RowSet {
  /** The expression's value in each row, as SQL that is cheap to repeat. */
  operandOf(expression: Expression): Operand;
  /** A name for the result of a call of one of DuckDB's aggregates over the rows. */
  run(call: string): string;
}

/** SQL for an aggregate's result, in terms of DuckDB's own aggregates over the rows. */
export function aggregateOfRows(translator: Translator, given: AggregateCall, rows: RowSet): string {
  const call = plainCall(given);
  const [first] = call.args;
  if (call.name === "ANY_VALUE" && call.having && first) {
    return rows.run(valueAtExtreme(rows.operandOf(first), call.having.extreme, rows.operandOf(call.having.value)));
  }
  if (call.having || (call.distinct && !takesDistinct(call))) {
    return aggregateOfList(translator, call, (element) => rows.run(`list(${element(rows.operandOf)})`));
  }
  return aggregateSql(translator, call, call.args.map(rows.operandOf), {
    aggregate: (name, ...values) => rows.run(`${name}(${call.distinct ? "DISTINCT " : ""}${values.join(", ")})`),
    collect: (value, nulls) => collected(translator, call, rows, { ...value, skipsNull: nulls === "ignore" }),
  });
}

/** The greatest or least of floats is NaN if any is, and no row equals that. */
function valueAtExtreme(value: Operand, extreme: "max" | "min", { sql, type }: Operand): string {
  if (type.kind !== "FLOAT64") return `arg_${extreme}_null(${value.sql}, ${orderable(sql, type)})`;
  return `arg_max_null(CASE WHEN NOT isnan(${sql}) THEN ${value.sql} END, ${extreme === "min" ? "-" : ""}${sql})`;
}

/** False where the form aggregates something made from the value, such as its square, which distinct values can share. */
function takesDistinct({ name, args }: AggregateCall): boolean {
  const kind = args[0]?.type.kind;
  if (name in STATISTICAL_FORMS) return kind === "FLOAT64";
  return kind !== "INTERVAL" || name === "COUNT";
}

/** The list of the first `limit` values in the order of the keys. */
function firstValues(value: Operand, keys: readonly OrderKey[], limit: bigint, run: RowSet["run"]): string {
  const [key, ...others] = keys;
  if (key?.descending && !key.nullsFirst && others.length === 0 && isPlainlyOrdered(key.type)) {
    return run(`arg_max_nulls_last(${value.sql}, ${key.sql}, ${limit})`);
  }
  return run(`arg_min_nulls_last(${value.sql}, ${sortKeySql(keys)}, ${limit})`);
}

function collected(
  translator: Translator,
  call: AggregateCall,
  rows: RowSet,
  value: Operand & { skipsNull: boolean },
): string {
  const keys = call.orderBy
    .map((key) => ({ ...key, ...rows.operandOf(key.value) }))
    .filter((key) => key.constant === undefined);
  const filter = value.skipsNull ? ` FILTER (WHERE ${value.sql} IS NOT NULL)` : "";
  const limit = call.limit && translator.expression(call.limit).constant;
  if (keys.length > 0 && !call.distinct && typeof limit === "bigint" && limit > 0n && limit <= MOST_KEPT_IN_HEAP) {
    return firstValues(value, keys, limit, (sql) => rows.run(sql + filter));
  }
  const list = rows.run(`list(${value.sql}${orderBySql(keys)})${filter}`);
  // DuckDB's own DISTINCT would shuffle the values differently from run to run.
  const context = contextOf(siteOf(translator, call));
  return limited(translator, call, call.distinct ? distinctList(context, list, (element) => element) : list);
}
