import { INT64 } from "../../base/types.js";
import type { SetOperation } from "../../googlesql/typed/relation.js";
import { columnName, joinInHalves } from "../translation.js";
import type { Translator } from "../translator.js";
import { blockOf, resultSql, type Block } from "./block.js";

export function setBlock(translator: Translator, set: SetOperation): Block {
  const names = set.columns.map(columnName);
  const inputs = set.inputs.map((input) => ({ block: translator.relation(input), columns: input.columns }));
  const aliased = (sql: string): string => `(${sql}) AS ${translator.fresh("t")}(${names.join(", ")})`;

  const rows = inputs.map(({ block, columns }) => valuesOf(block, columns.map(columnName)));
  if (set.operator === "union" && rows.every((row) => row !== undefined)) {
    // One VALUES is far cheaper to plan than a query a row, and keeps the rows in order.
    if (translator.nested && !set.distinct) return numberedValues(translator, rows, names);
    const values = blockOf(aliased(`VALUES ${rows.map((row) => `(${row})`).join(", ")}`), names);
    return set.distinct ? { ...values, groupBy: names.join(", ") } : values;
  }

  const operator = ` ${set.operator.toUpperCase()}${set.distinct ? "" : " ALL"} `;
  const [first = "", ...others] = inputs.map(({ block, columns }) => resultSql(block, columns));
  // What is in none of several sets is not in their union. That keeps the nesting shallow, however long the chain.
  const sql =
    set.operator === "except"
      ? joinInHalves([first, joinInHalves(others, " UNION ALL ")], operator)
      : joinInHalves([first, ...others], operator);
  return blockOf(aliased(sql), names);
}

/** The values of a block that is a single row and holds no subquery. */
function valuesOf(block: Block, names: readonly string[]): string | undefined {
  if (block.from || block.where || block.with || block.limit || block.groupBy !== undefined) return undefined;
  const values = names.map((name) => block.outputs.get(name)).join(", ");
  return values.includes("(SELECT ") || new Set(names).size < names.length ? undefined : values;
}

function numberedValues(translator: Translator, rows: readonly string[], names: readonly string[]): Block {
  const position = translator.fresh("k");
  const values = rows.map((row, index) => `(${row}, ${index})`).join(", ");
  const from = `(VALUES ${values}) AS ${translator.fresh("t")}(${names.join(", ")}, ${position})`;
  const key = { sql: position, type: INT64, descending: false, nullsFirst: true };
  return { ...blockOf(from, [...names, position]), naturalOrder: [key] };
}
