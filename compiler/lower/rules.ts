import { joinSql, type Sql } from "../base/sql.js";
import { fullName, type TableName } from "../base/table-name.js";
import type { Action, Rule } from "../model/action.js";
import { fromConfig } from "./script.js";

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
    byTable.set(fullName(table), { table, rules: [...(byTable.get(fullName(table))?.rules ?? []), rule] });
  }
  return [...byTable.values()].map(({ table, rules }) => {
    const counts = rules.map((_, index) => `COUNTIF(rule_${index})`).join(", ");
    // In a query of their own, the conditions may call window functions.
    const conditions = rules.flatMap(({ when = "" }, index) => ["  (", when, `\n  ) AS rule_${index},\n`]);
    const start = fromConfig(action, `SELECT COUNT(*), ${counts} FROM (SELECT\n`);
    return { rules, query: joinSql([start, ...conditions, fromConfig(action, `FROM ${read(table)} AS ruled_rows)`)]) };
  });
}
