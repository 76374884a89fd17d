import type { Sql } from "../../base/sql.js";
import { parseQuery } from "../../googlesql/syntax/index.js";
import type { OrderItem, Query } from "../../googlesql/syntax/tree/index.js";
import type { Rows } from "../../warehouse/warehouse.js";
import { cellKey } from "./cells.js";
import { indexOfColumn, type Ranks } from "./compare.js";

/** The steps of a pipe that keep the order of their input. */
const KEEP_ORDER: ReadonlySet<string> = new Set(["select", "extend", "assign", "drop", "rename", "as", "limit"]);

/** Undefined if the query promises no order. Rows tie only where the keys of its ORDER BY are among its columns. */
export function ranksOf(query: Sql, { columns, rows }: Rows): Ranks | undefined {
  const keys = orderKeys(parseQuery(query).tree);
  if (keys.length === 0) return undefined;
  const indexes = keys.map(({ value }) => {
    if (value.kind === "literal" && value.type === "INT64") return Number(value.value) - 1;
    return value.kind === "name" ? indexOfColumn(columns, value.parts.at(-1)?.name ?? "") : -1;
  });
  if (indexes.includes(-1)) return rows.map((_, index) => index);
  const rowKeys = rows.map((row) =>
    columns.map(({ type }, at) => (indexes.includes(at) ? cellKey(row[at] ?? null, type) : "")).join(),
  );
  let rank = 0;
  return rowKeys.map((key, index) => (key === rowKeys[index - 1] ? rank : ++rank));
}

function orderKeys({ body, orderBy, pipes }: Query): readonly OrderItem[] {
  const last = pipes.findLast(({ kind }) => !KEEP_ORDER.has(kind));
  if (last) return last.kind === "orderBy" ? last.items : [];
  return orderBy.length === 0 && body.kind === "query" ? orderKeys(body) : orderBy;
}
