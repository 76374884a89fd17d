// The tally says what became of a table's new rows: each is kept, set aside, or removed as a duplicate. Nothing is
// published if the counts do not add up, or if more rows are set aside than the table's tolerance allows.
import { UserError } from "../../base/diagnostic.js";
import { shortName } from "../../base/table-name.js";
import { grouped } from "../../base/wording.js";
import { wrapQuery } from "../../googlesql/syntax/wrap-query.js";
import { isIncrement } from "../../lower/build-plan.js";
import { onlyRowsNotIn } from "../../lower/load.js";
import { fromConfig } from "../../lower/script.js";
import type { QuarantiningAction, Rule } from "../../model/action.js";
import {
  errorTableOf,
  flaggedRows,
  REASON_COLUMN,
  REASON_SEPARATOR,
  removesDuplicates,
} from "../../model/quarantine.js";
import type { RuleCount, Tally } from "../../warehouse/provenance.js";
import { countRules, ruleKey } from "../audits.js";
import type { Build } from "../context.js";
import type { Incoming } from "./incoming.js";

export interface Tallied {
  readonly tally: Tally;
  /** Of the rules that take rows away. */
  readonly rules: readonly RuleCount[];
}

const NOTHING: Tally = { rowsIn: 0, kept: 0, setAside: 0, duplicates: 0, reasons: [] };

/** Accounts for every new row, and fails if some cannot be accounted for. */
export async function takeTally(action: QuarantiningAction, incoming: Incoming, build: Build): Promise<Tallied> {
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
async function countDuplicates(
  action: QuarantiningAction,
  incoming: Incoming,
  { warehouse }: Build,
): Promise<number[]> {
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

/** Percentages are compared in billionths, so that 29 rows of 100 are exactly 29%. */
const BILLION = 1e9;
const REASONS_SHOWN = 5;

/** The error to fail with, if too many of the new rows are set aside. */
export async function overTolerance(
  action: QuarantiningAction,
  tally: Tally,
  { incoming, build, areAllNew }: { readonly incoming: Incoming; readonly build: Build; readonly areAllNew: boolean },
): Promise<UserError | undefined> {
  const { rows, percent } = action.errors.tolerance;
  const isWithin = (known: number): boolean =>
    BigInt(tally.setAside - known - rows) * BigInt(100 * BILLION) <=
    BigInt(tally.rowsIn - known) * BigInt(Math.round(percent * BILLION));
  if (isWithin(0)) return undefined;
  const unknown = areAllNew ? undefined : await countUnknownErrors(action, incoming, build);
  if (unknown !== undefined && isWithin(tally.setAside - unknown)) return undefined;

  const { rowsIn, setAside, reasons } = tally;
  const causes = reasons.slice(0, REASONS_SHOWN).map((one) => `${one.reason} (${grouped(one.rows)})`);
  return new UserError({
    code: "too-many-errors",
    message:
      `${shortName(action.target)} was not published, as it would set aside ${grouped(setAside)} of ${grouped(rowsIn)} rows, and its ` +
      `tolerance is ${percent ? `${percent}%` : grouped(rows)}: ${causes.join(", ")}.${build.stored ? " The old table stays." : ""}`,
    hint: `To see them: SELECT * FROM ${shortName(incoming.table)} WHERE ${REASON_COLUMN} IS NOT NULL`,
  });
}

/** An incremental query that asks for what its table lacks gives the rows that were set aside again, on every run. */
async function countUnknownErrors(
  action: QuarantiningAction,
  incoming: Incoming,
  build: Build,
): Promise<number | undefined> {
  if (!isIncrement(build.lowered)) return undefined;
  const table = errorTableOf(action.target);
  const stored = await build.warehouse.describe(table);
  const names = [REASON_COLUMN, ...incoming.dataColumns.map(({ name }) => name)];
  if (!names.every((name) => stored?.columns.some((column) => column.name === name))) return undefined;
  const setAside = `SELECT * FROM (${incoming.rows}) WHERE ${REASON_COLUMN} IS NOT NULL`;
  const query = `SELECT COUNT(*) FROM (SELECT 1 FROM (${setAside}) AS sqlxc_new_rows${onlyRowsNotIn(table, names)})`;
  const { rows } = await build.warehouse.sessionFor(action).execute(fromConfig(action, query));
  return Number(rows[0]?.[0]);
}
