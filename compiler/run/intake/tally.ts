import { grouped } from "../../base/counts.js";
import { UserError } from "../../base/diagnostic.js";
import { shortName } from "../../base/table-name.js";
import { wrapQuery } from "../../googlesql/syntax/wrap-query.js";
import { fromConfig } from "../../lower/script.js";
import type { Rule, ScreenedAction } from "../../model/action.js";
import { flaggedRows, REASON_COLUMN, REASON_SEPARATOR, removesDuplicates } from "../../model/quarantine.js";
import type { RuleCount, Tally } from "../../warehouse/provenance.js";
import type { Build } from "../build.js";
import { countRules, ruleKey } from "../rules.js";
import type { Incoming } from "./incoming.js";

export interface Tallied {
  readonly tally: Tally;
  /** Of the rules that take rows away. */
  readonly rules: readonly RuleCount[];
}

const NOTHING: Tally = { rowsIn: 0, kept: 0, setAside: 0, duplicates: 0, reasons: [] };

/** Accounts for every new row, and fails if some cannot be accounted for. */
export async function takeTally(action: ScreenedAction, incoming: Incoming, build: Build): Promise<Tallied> {
  if (incoming.isEmpty) return { tally: NOTHING, rules: [] };
  const { rules = [] } = action;
  const session = build.warehouse.sessionFor(action);
  const byReason = `SELECT ${REASON_COLUMN}, COUNT(*) FROM (${incoming.rows}) GROUP BY 1 ORDER BY 2 DESC, 1`;
  const groups = (await session.execute(fromConfig(action, byReason))).rows;
  const reasons = groups.flatMap(([reason, rows]) =>
    reason === null ? [] : { reason: String(reason), rows: Number(rows) },
  );
  const judged = groups.reduce((sum, [, rows]) => sum + Number(rows), 0);
  const setAside = sumOf(reasons);
  const countOf = (rule: Rule, rows: number): RuleCount => ({ rule: ruleKey(rule), rows, outOf: judged });
  const broken = rules
    .filter((rule) => rule.setAside)
    .map((rule) => countOf(rule, sumOf(reasons.filter(({ reason }) => lists(reason, rule.name)))));

  const [removed = 0, ...byRule] = await countDuplicates(action, incoming, build);
  const removing = rules.filter(removesDuplicates).map((rule, index) => countOf(rule, byRule[index] ?? 0));
  const onInput = rules.filter(({ duplicates, input }) => duplicates && input);
  const [earlier] = (await countRules({ ...action, rules: onInput }, session, build.plan.graph)) ?? [];
  const tally = {
    rowsIn: earlier?.outOf ?? judged,
    kept: judged - setAside - removed,
    setAside,
    duplicates: removed + (earlier?.rows ?? 0),
    reasons,
  };
  if (onInput[0] && tally.rowsIn !== tally.kept + setAside + tally.duplicates) throw unaccounted(onInput[0], tally);
  return { tally, rules: [...broken, ...removing, ...(earlier ? [earlier] : [])] };
}

const sumOf = (reasons: Tally["reasons"]): number => reasons.reduce((sum, { rows }) => sum + rows, 0);

function lists(reason: string, name: string): boolean {
  const delimited = (text: string): string => REASON_SEPARATOR + text + REASON_SEPARATOR;
  return delimited(reason).includes(delimited(name));
}

/** How many rows the rules remove together, then each of them. */
async function countDuplicates(action: ScreenedAction, incoming: Incoming, { warehouse }: Build): Promise<number[]> {
  const { query, flags } = flaggedRows(incoming.rows, action.rules ?? []);
  if (flags.length === 0) return [];
  const counts = [flags.join(" OR "), ...flags].map((flag) => `COUNTIF(${flag})`).join(", ");
  const counting = wrapQuery(fromConfig(action, `SELECT ${counts} FROM (\n`), query, "\n)");
  return (await warehouse.sessionFor(action).execute(counting)).rows[0]?.map(Number) ?? [];
}

function unaccounted({ input, place }: Rule, { rowsIn, kept, setAside, duplicates }: Tally): UserError {
  const gap = rowsIn - kept - setAside - duplicates;
  return new UserError({
    code: "rows-unaccounted",
    message:
      `The rows do not add up: ${input && shortName(input)} has ${grouped(rowsIn)}, but ${grouped(kept)} kept + ` +
      `${grouped(setAside)} set aside + ${grouped(duplicates)} removed as duplicates make ${grouped(rowsIn - gap)}.`,
    hint:
      gap > 0
        ? "A WHERE or a JOIN in the query drops rows. Let them through, and set them aside with a rule."
        : "A JOIN in the query multiplies rows, or the query does not remove the duplicates that this rule counts.",
    place,
  });
}
