import { formatPlace, type Place } from "../base/source.js";
import { shortName } from "../base/table-name.js";
import { counted, grouped } from "../base/wording.js";
import type { Action } from "../model/action.js";
import { ruleKey } from "../run/audits.js";
import { colours, printable } from "../terminal/text.js";
import type { Warehouse } from "../warehouse/warehouse.js";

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

const LABEL_WIDTH = "touched".length;

const labelled = (label: string, text: string): string =>
  `  ${colours.dim(label.padEnd(LABEL_WIDTH))}  ${printable(text.replace(/\s+/g, " ").trim())}`;

export function formatRegister(rules: readonly RegisteredRule[]): string[] {
  if (rules.length === 0)
    return ["There are no rules. A table lists them in its config, as rules: [{ name, reason, owner }]."];
  const entries = rules.flatMap(({ name, reason, owner, appliedIn }) => [
    colours.bold(printable(name)),
    labelled("reason", reason),
    labelled("owner", owner),
    ...appliedIn.flatMap(formatUse),
    "",
  ]);
  const tables = new Set(rules.flatMap(({ appliedIn }) => appliedIn.map(({ table }) => table)));
  return [...entries, `${counted(rules.length, "rule")} in ${counted(tables.size, "table")}.`];
}

function formatUse({ table, place, when, input, touched }: RuleUse): string[] {
  const applied = labelled("in", `${table} (${formatPlace(place)})`);
  if (when === undefined) return [applied];
  const count = touched
    ? `${grouped(touched.rows)} of ${counted(touched.outOf, "row")}${input ? ` of ${input}` : ""}`
    : "not counted yet: the next run counts them";
  return [applied, labelled("when", when), labelled("touched", count)];
}
