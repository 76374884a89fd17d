import type { Place } from "../../base/source.js";
import { shortName } from "../../base/table-name.js";
import type { Action } from "../../model/action.js";
import { ruleKey } from "../../run/rules.js";
import type { Warehouse } from "../../warehouse/warehouse.js";

export interface RuleUse {
  /** `dataset.table`. */
  readonly table: string;
  readonly place: Pick<Place, "file" | "line" | "column">;
  readonly when?: string;
  /** The table that `when` is about, if it is another. */
  readonly input?: string;
  /** As of the table's last build. Absent without a condition, or if that build did not count this very rule. */
  readonly touched?: { readonly rows: number; readonly outOf: number };
}

export interface RegisteredRule {
  readonly name: string;
  readonly reason: string;
  readonly owner: string;
  readonly appliedIn: readonly RuleUse[];
}

/** The actions' rules, in run order. A rule that several tables share is listed once. No table's rows are read. */
export async function readRegister(
  actions: readonly Action[],
  warehouse?: Pick<Warehouse, "describe">,
): Promise<RegisteredRule[]> {
  const ruled = actions.filter(({ rules, disabled }) => rules && !disabled);
  const stored = await Promise.all(ruled.map(({ target }) => warehouse?.describe(target)));
  const register = new Map<string, RegisteredRule & { appliedIn: RuleUse[] }>();
  for (const [index, { target, rules = [] }] of ruled.entries()) {
    for (const rule of rules) {
      const { name, reason, owner, when, input, place } = rule;
      const identity = JSON.stringify([name, reason, owner]);
      const entry = register.get(identity) ?? { name, reason, owner, appliedIn: [] };
      const count = stored[index]?.provenance?.rules?.find((counted) => counted.rule === ruleKey(rule));
      entry.appliedIn.push({
        table: shortName(target),
        place: { file: place.file, line: place.line, column: place.column },
        when: when?.text,
        input: input && shortName(input),
        touched: count && { rows: count.rows, outOf: count.outOf },
      });
      register.set(identity, entry);
    }
  }
  return [...register.values()];
}
