import { fullName } from "../base/table-name.js";
import { wholeTableIn } from "../lower/partition-filter.js";
import { renderRuleCounts } from "../lower/rules.js";
import type { Action, Rule } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import type { RuleCount } from "../warehouse/provenance.js";
import type { Session, Warehouse } from "../warehouse/warehouse.js";

/** Counts the rows that each of the action's rules touches. Given its draft, that is among the new rows. */
export async function countRules(action: Action, session: Session, graph: Graph): Promise<RuleCount[] | undefined> {
  const counts: RuleCount[] = [];
  for (const { rules, query } of renderRuleCounts(action, (table) => wholeTableIn(graph, table))) {
    const [total = 0, ...touched] = (await session.execute(query)).rows[0]?.map(Number) ?? [];
    counts.push(...rules.map((rule, index) => ({ rule: ruleKey(rule), rows: touched[index] ?? 0, outOf: total })));
  }
  return counts.length > 0 ? counts : undefined;
}

/** A rule's condition can fail, so where the engine is able to, it holds the new rows back until they are counted. */
export function waitsForRules(action: Action, warehouse: Warehouse): boolean {
  return (action.rules ?? []).some(({ when }) => when) && !warehouse.obstacleToStaging?.(action, []);
}

/** What a count is of. It no longer holds once any of this changes. */
export function ruleKey({ name, when, input }: Rule): string {
  return JSON.stringify([name, when?.text, input && fullName(input)]);
}
