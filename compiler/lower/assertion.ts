// The queries that judge a table's rows: those of assertions, and those that count what a rule touches.
import { getOrAdd } from "../base/maps.js";
import { editSql, joinSql, type Sql } from "../base/sql.js";
import { fullName, quoteTable, type TableName } from "../base/table-name.js";
import { partsOf, tableNameOf } from "../googlesql/statements/names.js";
import { parseQuery } from "../googlesql/syntax/index.js";
import { tableMentions } from "../googlesql/syntax/table-mentions.js";
import type { Action, AssertionAction, Rule } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { fromConfig, wholeTableIn } from "./script.js";

export interface RuleQuery {
  readonly rules: readonly Rule[];
  /** Gives one row: how many rows there are, then how many each rule touches. */
  readonly query: Sql;
}

/** One query for each table that the action's rules are about. `read` gives what follows FROM. */
export function renderRuleCounts(action: Action, read: (table: TableName) => string): RuleQuery[] {
  const byTable = new Map<string, { table: TableName; rules: Rule[] }>();
  for (const rule of action.rules ?? []) {
    if (!rule.when) continue;
    const table = rule.input ?? action.target;
    getOrAdd(byTable, fullName(table), () => ({ table, rules: [] })).rules.push(rule);
  }
  return [...byTable.values()].map(({ table, rules }) => {
    const counts = rules.map((_, index) => `COUNTIF(rule_${index})`).join(", ");
    // In a query of their own, the conditions may call window functions.
    const conditions = rules.flatMap(({ when = "" }, index) => ["  (", when, `\n  ) AS rule_${index},\n`]);
    const start = fromConfig(action, `SELECT COUNT(*), ${counts} FROM (SELECT\n`);
    return { rules, query: joinSql([start, ...conditions, fromConfig(action, `FROM ${read(table)} AS ruled_rows)`)]) };
  });
}

/** The assertion's query. One that a table's config made has no filter of its own, and gets what it needs. */
export function assertionQuery({ query, parent, related }: AssertionAction, graph: Graph | undefined): Sql {
  if (!graph) return query;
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
