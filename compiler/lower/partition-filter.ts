import { editSql } from "../base/edit-sql.js";
import { quoteName } from "../base/quote.js";
import { sqlFromText, type Sql } from "../base/sql.js";
import { fullName, quoteTable, type TableName } from "../base/table-name.js";
import { partsOf, tableNameOf } from "../googlesql/statements/names.js";
import { parseExpression, parseQuery } from "../googlesql/syntax/index.js";
import { tableMentions } from "../googlesql/syntax/table-mentions.js";
import type { AssertionAction, Storage } from "../model/action.js";
import type { Graph } from "../model/graph.js";

/** Keeps every row, yet counts as the filter that a table may require. */
export function everyPartition(column: string): string {
  return `(${column} IS NULL OR ${column} IS NOT NULL)`;
}

/** The quoted column that each query of the table must filter on, if there is one. */
export function columnToFilter({
  partitionBy,
  requirePartitionFilter,
  additionalOptions,
}: Storage): string | undefined {
  const isRequired = requirePartitionFilter || additionalOptions?.require_partition_filter?.toUpperCase() === "TRUE";
  return isRequired && partitionBy ? columnIn(partitionBy) : undefined;
}

/** The quoted column of a partitioning such as `DATE(ts)`. Only a test of that for NULL is sure to prune partitions. */
export function columnIn(partitioning: string): string | undefined {
  const { tree } = parseExpression(sqlFromText(partitioning));
  const column = tree.kind === "call" ? tree.args[0]?.value : tree;
  const [name, field] = column?.kind === "name" ? column.parts : [];
  return name && !field ? quoteName(name.name) : undefined;
}

/** What follows FROM to read all of a table. */
export function wholeTable(table: TableName, storage: Storage): string {
  const column = columnToFilter(storage);
  return column ? `(SELECT * FROM ${quoteTable(table)} WHERE ${everyPartition(column)})` : quoteTable(table);
}

/** What follows FROM to read all of a table, which the project may have configured. */
export function wholeTableIn(graph: Graph, table: TableName): string {
  const action = graph.find(table);
  return wholeTable(table, action && "storage" in action ? action.storage : {});
}

/** The assertion's query. One that a table's config made has no filter of its own, and gets what it needs. */
export function renderAssertion({ query, parent, related }: AssertionAction, graph: Graph): Sql {
  const filtered = [parent, related]
    .flatMap((table) => table ?? [])
    .filter((table) => wholeTableIn(graph, table) !== quoteTable(table));
  if (filtered.length === 0) return query;
  const edits = tableMentions(parseQuery(query).tree).flatMap(({ path }) => {
    const table = filtered.find((known) => fullName(known) === fullName(tableNameOf(partsOf(path))));
    return table ? [{ range: path.range, text: wholeTableIn(graph, table) }] : [];
  });
  return editSql(query, edits);
}
