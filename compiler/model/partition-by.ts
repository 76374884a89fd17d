// The one reading of a `partitionBy` expression, such as `d`, `DATE(t)` or `TIMESTAMP_TRUNC(t, HOUR)`.

import { sqlFromText } from "../base/sql.js";
import { partsOf } from "../googlesql/statements/names.js";
import { parseExpression } from "../googlesql/syntax/index.js";
import type { Expression } from "../googlesql/syntax/tree/index.js";
import type { Partitioning } from "./action.js";

/** What a table is partitioned by. Two ways to write one partitioning have the same key. */
export interface PartitionKey {
  readonly column: string;
  /** HOUR, DAY, MONTH or YEAR; for a range of integers, its start, end and step, as in "0, 100, 10". */
  readonly unit: string;
}

const GRAINS = ["hour", "day", "month", "year"] as const;
const TIME_TYPES = ["DATE", "DATETIME", "TIMESTAMP"] as const;

export function partitionKeyOf(expression: string): PartitionKey {
  return readPartitionBy(expression).key;
}

/** The column that the expression reads. Undefined if it reads anything else, such as a field. */
export function partitionedColumnOf(expression: string): string | undefined {
  return readPartitionBy(expression).name;
}

/** The period of time that each partition holds. A bare column counts as a DATE. Undefined for any other expression. */
export function partitionPeriodOf(expression: string): Pick<Partitioning, "grain" | "type"> | undefined {
  const { key, form } = readPartitionBy(expression);
  if (form === "column" || form === "DATE/1") return { grain: "day", type: "DATE" };
  const type = TIME_TYPES.find((one) => form === `${one}_TRUNC/2`);
  const grain = GRAINS.find((one) => one === key.unit.toLowerCase());
  return grain && type && { grain, type };
}

/** The form is `column`, or a function's name and how many arguments it is given, as in `DATE/1`. */
function readPartitionBy(expression: string): { key: PartitionKey; form?: string; name?: string } {
  const { tree, diagnostics } = parseExpression(sqlFromText(expression));
  const [column, unit] = tree.kind === "call" ? tree.args.map(({ value }) => value) : [tree];
  // GENERATE_ARRAY steps by 1 unless it is told otherwise.
  const step = unit?.kind === "call" && unit.args.length === 2 ? ", 1" : "";
  const key = { column: column ? textOf(column) : expression, unit: unit ? textOf(unit).toUpperCase() + step : "DAY" };
  if (diagnostics.length > 0) return { key };
  const name = column?.kind === "name" && column.parts.length === 1 ? key.column : undefined;
  if (tree.kind === "call")
    return { key, name, form: `${partsOf(tree.name).join(".").toUpperCase()}/${tree.args.length}` };
  return { key, name, form: name && "column" };
}

function textOf(node: Expression): string {
  if (node.kind === "name") return node.parts.map(({ name }) => name).join(".");
  if (node.kind === "call") return node.args.map(({ value }) => textOf(value)).join(", ");
  return node.kind === "literal" ? String(node.value) : "";
}
