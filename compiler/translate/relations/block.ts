import type { Column } from "../../googlesql/typed/expression.js";
import { orderBySql, type OrderKey } from "../ordering.js";
import { columnName } from "../translation.js";

/** One SELECT in the making. Each step of a query adds to it if it can, and otherwise starts another that reads it. */
export interface Block {
  /** `WITH ...`, to stand before the SELECT. */
  readonly with?: string;
  /** The SQL of each column, by name. A column of `from` has its own name as its SQL. */
  readonly outputs: ReadonlyMap<string, string>;
  /** Empty for a single row. */
  readonly from: string;
  readonly where?: string;
  /** What follows GROUP BY; empty where all the rows are one group. */
  readonly groupBy?: string;
  /** The order that the rows must have. Each key is a column of `from`, and stays among the outputs. */
  readonly order: readonly OrderKey[];
  /** The order of an array's elements, which holds in an ARRAY subquery unless it asks for another. */
  readonly naturalOrder?: readonly OrderKey[];
  readonly limit?: string;
}

export function blockOf(from: string, names: Iterable<string>): Block {
  return { from, outputs: new Map(Array.from(names, (name) => [name, name])), order: [] };
}

/** The block with another list after SELECT, and no ORDER BY. */
export function selectSql(block: Block, list: string): string {
  const clauses = [block.with, `SELECT ${list || "1"}`, block.from && `FROM ${block.from}`];
  if (block.where) clauses.push(`WHERE ${block.where}`);
  if (block.groupBy) clauses.push(`GROUP BY ${block.groupBy}`);
  return clauses.filter(Boolean).join(" ");
}

function blockSql(block: Block, outputs: Iterable<readonly [string, string]>): string {
  const list = Array.from(outputs, ([name, sql]) => (name === sql ? name : `${sql} AS ${name}`)).join(", ");
  return `${selectSql(block, list)}${orderBySql(block.order)}${block.limit ?? ""}`;
}

/** A block that reads this one. The order is remembered, and only applied where it is needed. */
export function wrapped(block: Block): Block {
  return { ...blockOf(sourceSql(block), block.outputs.keys()), order: block.order, naturalOrder: block.naturalOrder };
}

function isOpen(block: Block): boolean {
  if (block.with || block.groupBy !== undefined || block.limit) return false;
  for (const [name, sql] of block.outputs) if (name !== sql) return false;
  return true;
}

/** The same rows, in a block whose columns can be read by name in its own clauses. */
export function opened(block: Block): Block {
  return isOpen(block) ? block : wrapped(block);
}

/** The same rows, in an open block that no longer tracks their order. They arrive sorted, as BigQuery's tend to. */
export function unordered(block: Block): Block {
  if (block.order.length === 0) return { ...opened(block), naturalOrder: undefined };
  return blockOf(`(${blockSql(block, block.outputs)})`, block.outputs.keys());
}

/** What can follow JOIN to give the block's rows. */
export function sourceSql(block: Block): string {
  return `(${blockSql(block.limit ? block : { ...block, order: [] }, block.outputs)})`;
}

export function filtered(block: Block, condition: string): Block {
  const rows = opened(block);
  return { ...rows, where: rows.where ? `${rows.where} AND ${condition}` : condition };
}

/** Adds columns computed from the block's own. */
export function extended(block: Block, columns: ReadonlyMap<string, string>): Block {
  if (columns.size === 0) return block;
  const rows = opened(block);
  return { ...rows, outputs: new Map([...rows.outputs, ...columns]) };
}

/** A block with these outputs, each of which is SQL on the given block's columns. The order is kept. */
export function projected(block: Block, outputs: ReadonlyMap<string, string>): Block {
  const rows = canPick(block, [...outputs.values()]) ? block : opened(block);
  const keys = [...rows.order, ...(rows.naturalOrder ?? [])].map(({ sql }): [string, string] => [sql, sql]);
  const picked = Array.from(outputs, ([name, sql]): [string, string] => [name, rows.outputs.get(sql) ?? sql]);
  return { ...rows, outputs: new Map([...picked, ...keys]) };
}

/** Whether a choice among the block's columns can be made in its own SELECT list. */
function canPick(block: Block, names: readonly string[]): boolean {
  // With no GROUP BY, it is only its aggregates that make a query aggregate.
  if (block.groupBy === "" && names.length === 0) return false;
  return new Set(names).size === names.length && names.every((name) => block.outputs.has(name));
}

/** A query of these columns, named `p0`, `p1` and so on, with the rows in their order. */
export function resultSql(block: Block, columns: readonly Column[]): string {
  const outputs = new Map(columns.map((column, index) => [`p${index}`, columnName(column)]));
  const result = projected({ ...block, naturalOrder: undefined }, outputs);
  return blockSql(
    result,
    Array.from(result.outputs).filter(([name]) => outputs.has(name)),
  );
}
