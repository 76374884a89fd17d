// To restate an incremental table is to build a range of its rows again from today's SQL. The write is one merge
// (lower/incremental.ts), and takes the usual path through a draft. This file chooses the tables, and guards against the
// loss of rows that the source no longer has.
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { fullName, quoteTable, shortName } from "../base/table-name.js";
import { counted, grouped } from "../base/wording.js";
import { effectsOf } from "../googlesql/statements/script-effects.js";
import { filtered } from "../lower/incremental.js";
import { growsByQuery, type LowerOptions } from "../lower/index.js";
import { periodSql } from "../lower/partitions.js";
import { isBounded, labelOf, rangeCondition, timeColumnOf, type Period, type TimeColumn } from "../lower/periods.js";
import { renderQueryAlone } from "../lower/probes.js";
import { fromConfig, scriptOf } from "../lower/script.js";
import { fullNamesOf, type Action, type IncrementalAction } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { selectActions } from "../model/select.js";
import type { Draft, Session } from "../warehouse/warehouse.js";
import type { Build } from "./context.js";
import type { PlanOptions, RunPlan } from "./plan.js";
import { recordIn, type BuildRecord } from "./skipping/fingerprint.js";
import type { SkipDecision } from "./skipping/index.js";

const PERIODS_NAMED = 5;

export interface Restating {
  /** The full names of the incremental tables whose rows in the run's range are built again. */
  readonly restated: ReadonlySet<string>;
  /** Those of the tables that `--allow-data-loss` names. */
  readonly mayLoseRows: ReadonlySet<string>;
}

/** Only a table that is named in full is restated, or may lose rows. Throws a `UserError` for one that must not be. */
export function planRestating(graph: Graph, selected: ReadonlySet<Action>, options: PlanOptions): Restating {
  const named = (names: readonly string[] = []): Action[] =>
    names.filter((name) => !name.includes("*")).flatMap((name) => selectActions(graph, { actions: [name] }));
  const consenting = named(options.allowDataLoss);
  if (consenting.length < (options.allowDataLoss?.length ?? 0) || !consenting.every(growsByQuery)) {
    throw new UserError({
      code: "unknown-table",
      message: "--allow-data-loss takes the name of one incremental table.",
    });
  }
  const restated = isBounded(options)
    ? named(options.actions)
        .filter(isRestatable)
        .filter((one) => selected.has(one))
    : [];
  const problems = restated.flatMap((action) => refusalsOf(action, consenting.includes(action), options));
  if (problems.length > 0) throw new UserError(problems);
  return { restated: fullNamesOf(restated), mayLoseRows: fullNamesOf(consenting) };
}

const isRestatable = (action: Action): action is IncrementalAction =>
  action.kind === "incremental" && timeColumnOf(action.storage) !== undefined;

function refusalsOf(action: IncrementalAction, mayLoseRows: boolean, { fullRefresh }: PlanOptions): Diagnostic[] {
  const { target, body, place } = action;
  const name = shortName(target);
  const refusal = { code: "cannot-restate", severity: "error", place } as const;
  if (fullRefresh) return [{ ...refusal, message: `${name} cannot be both restated and fully refreshed.` }];
  if (effectsOf(scriptOf(body.preOperations)).changes.some(({ table }) => shortName(table) === name)) {
    const message = `${name} cannot be restated, as the pre-operations of its first run change the table itself.`;
    return [{ ...refusal, message, hint: "Put those statements in when(incremental(), ...), or in an operation." }];
  }
  if (!action.protected || mayLoseRows) return [];
  const message = `${name} is protected, and restating it would replace its rows in the range.`;
  return [{ ...refusal, code: "would-lose-data", message, hint: `To go ahead, add --allow-data-loss ${name}.` }];
}

export const isRestated = ({ target }: Action, { restated }: RunPlan): boolean => restated.has(fullName(target));

/** What the run's flags say of how the action is to be lowered. */
export function restatingOptions(action: Action, plan: RunPlan): Pick<LowerOptions, "restates" | "mayLoseRows"> {
  return {
    restates: isRestated(action, plan) ? plan.range : undefined,
    mayLoseRows: plan.mayLoseRows.has(fullName(action.target)),
  };
}

/** A table that does not exist yet has no range to replace, and is built whole. */
export const restates = ({ lowered, plan }: Build): boolean =>
  lowered.write.kind === "merge" && isRestated(lowered.action, plan);

/**
 * The incremental query has not run, so the record stays, and the next run still takes in what is new outside the range.
 * The last batch is forgotten, so that a table with no key looks for its next batch among its rows.
 */
export function recordAfterRestating({ before }: SkipDecision, { stored }: Build): BuildRecord | undefined {
  const record = recordIn(stored?.provenance);
  return record && { ...record, batch: undefined, isInvalidated: record.isInvalidated ?? (before ? undefined : true) };
}

/** How many rows each day or hour of the range has, in order, and the time of its earliest in microseconds. */
type Coverage = ReadonlyMap<Period, { readonly rows: number; readonly earliest: bigint }>;

/** Compares the draft with the published table, and says what was replaced. Throws if rows would be lost unasked. */
export async function checkCoverage(draft: Draft, build: Build): Promise<Diagnostic[]> {
  const { step, plan, warehouse } = build;
  const { action } = step;
  const time = isRestatable(action) && timeColumnOf(action.storage);
  if (!time) return [];
  const published = warehouse.sessionFor(action);
  const [before, after] = [await coverageIn(published, time, build), await coverageIn(draft, time, build)];
  const name = shortName(action.target);
  const total = (coverage: Coverage): number => [...coverage.values()].reduce((sum, { rows }) => sum + rows, 0);
  const summary = `${name} had ${counted(total(before), "row")} in the range, and now has ${grouped(total(after))}.`;
  const note: Diagnostic = { code: "restated", severity: "note", message: summary };

  const uncovered = [...before.keys()].filter((period) => !after.has(period));
  const [[first, stored] = []] = before;
  const given = first === undefined ? undefined : after.get(first);
  // A source that keeps only its recent rows may begin part of the way through a day.
  if (first !== undefined && stored && given && given.rows < stored.rows && given.earliest > stored.earliest) {
    const reachesBack = fromConfig(action, `${microsOf(time.column)} <= ${stored.earliest} LIMIT 1`);
    const probe = renderQueryAlone({ ...action.body, query: filtered(action.body.query, reachesBack, action) });
    if ((await published.execute(probe)).rows.length === 0) uncovered.unshift(first);
  }
  if (uncovered.length === 0) return [note];

  const lost = uncovered.reduce((sum, one) => sum + (before.get(one)?.rows ?? 0) - (after.get(one)?.rows ?? 0), 0);
  const labels = uncovered.slice(0, PERIODS_NAMED).map((period) => labelOf(period, time.grain));
  const periods = labels.join(", ") + (uncovered.length > labels.length ? " and more" : "");
  const loss = `${counted(lost, "row")}, as its source no longer covers ${periods}`;
  if (restatingOptions(action, plan).mayLoseRows) {
    build.warn?.(action, [{ code: "loses-rows", severity: "warning", message: `${name} loses ${loss}.` }]);
    return [note];
  }
  throw new UserError({
    code: "would-lose-data",
    message: `Restating ${name} would lose ${loss}. It is unchanged.`,
    hint: `Narrow the range, or accept the loss with --allow-data-loss ${name}.`,
  });
}

const microsOf = (time: string): string => `UNIX_MICROS(CAST(${time} AS TIMESTAMP))`;

async function coverageIn(session: Session, time: TimeColumn, { step: { action }, plan }: Build): Promise<Coverage> {
  const query = `SELECT ${periodSql(time, time.grain)}, COUNT(*), ${microsOf(`MIN(${time.column})`)}
FROM ${quoteTable(action.target)} WHERE ${rangeCondition(plan.range, time)} GROUP BY 1 ORDER BY 1`;
  const { rows } = await session.execute(fromConfig(action, query));
  return new Map(
    rows.map(([period, count, earliest]) => [Number(period), { rows: Number(count), earliest: earliest as bigint }]),
  );
}
