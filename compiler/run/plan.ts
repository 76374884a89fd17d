// A run plan lists the steps of a run, in order: the selection, with the ancestors, audits and guards that it needs. It
// does not say which steps will be skipped, as that depends on what the earlier ones do. A run that the engine could not
// see through is refused before anything has changed (refusals.ts).

import { findRunOrder } from "../analysis/order/index.js";
import { getOrAdd } from "../base/maps.js";
import { fullName } from "../base/table-name.js";
import type { Overrides, Settings } from "../dataform/project/settings.js";
import type { Deferral } from "../environment/deferral.js";
import { checkRange, type TimeRange } from "../lower/periods.js";
import {
  fullNamesOf,
  hasOutput,
  isRoutine,
  type Action,
  type AssertionAction,
  type TableAction,
} from "../model/action.js";
import { findAudits, writerOf } from "../model/audits.js";
import type { Environment } from "../model/environment.js";
import { upstreamOf, withDependencies, type Graph } from "../model/graph.js";
import { excludedActions, selectActions, type Selection } from "../model/select.js";
import { syntheticNotice } from "../synthetic/notices.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { deferralOf } from "../warehouse/index.js";
import type { StoredTable, Warehouse } from "../warehouse/warehouse.js";
import { DataFiles, findRealRows, realRowsNotice } from "./data-files.js";
import { deferInputs, refuseWritesThere, type DeferredInput, type DeferredProject } from "./deferral.js";
import { findGuards } from "./guards.js";
import { findForgotten, forgottenNotices } from "./leftovers.js";
import { findOnlyRenamed } from "./only-renamed.js";
import { describeOutput, refuseWhatCannotRun } from "./refusals.js";
import { asRenamed, findRenamings, type Renamings } from "./renames.js";
import { planRestating, type Restating } from "./restate.js";
import { feeding, findRolledBack, rolledBackNotice, type RolledBack } from "./rolled-back.js";

/** Why an action that was not selected runs all the same. */
export type Need = "missing" | "otherFiles" | "guard";

export interface Step {
  readonly action: Action;
  /** These see the new rows before anyone else does. */
  readonly audits: readonly AssertionAction[];
  /** Its error table, which has no step of its own. */
  readonly errors?: TableAction;
  readonly need?: Need;
}

export interface RunPlan extends Restating {
  /** The compiled graph, with the dependencies that only the SQL shows, and those on the selection's guards. */
  readonly graph: Graph;
  /** In run order. */
  readonly steps: readonly Step[];
  readonly projectFolder: string;
  readonly dataFiles: DataFiles;
  /** One of these has a step only if it must be renamed, or lacks its error table. Even then it keeps its rows. */
  readonly rolledBack: RolledBack;
  /** The full names of the actions that may not be skipped. */
  readonly forced: ReadonlySet<string>;
  /** Those of the tables whose stored rows may be discarded. A table that was not selected is never among them. */
  readonly refreshed: ReadonlySet<string>;
  /** Those of the selected actions that, if they are keyless incremental tables, run and append even a repeated batch. */
  readonly appending: ReadonlySet<string>;
  /** Partitioned jobs build only the partitions in it, and so do the tables that are restated. */
  readonly range: TimeRange;
  /** Failing rows are counted, but their values are not fetched. */
  readonly hidesFailingRows: boolean;
  /** Absent if the project has no environments. */
  readonly environment?: Environment;
  /** What the run reads from the environment that this one defers to. */
  readonly deferred: readonly DeferredInput[];
  readonly failsOnWarnings: boolean;
  /** What was still to be renamed when the run was planned. A step looks again, once it holds its tables. */
  readonly renamings: Renamings;
  /** The full names of the incremental tables whose SQL has changed only in the names of their renamed columns. */
  readonly onlyRenamed: ReadonlySet<string>;
  /** The tables that earlier runs built, and that the project no longer defines. */
  readonly forgotten: readonly StoredTable[];
  /** What the user should know of the run as a whole. */
  readonly notices: readonly string[];
  /** Set in the synthetic warehouse: the tables and functions that are made up. */
  readonly madeUp?: readonly string[];
}

export interface PlanOptions extends Selection, TimeRange, EngineOptions {
  readonly projectFolder: string;
  /** Those that the warehouse was opened with. Without them, nothing is deferred. */
  readonly settings?: Settings;
  /** Those of the settings that the command gave. */
  readonly overrides?: Overrides;
  /** A run that warns of anything counts as failed. */
  readonly warnError?: boolean;
  /** Runs the selection even where nothing has changed. */
  readonly force?: boolean;
  /** Runs the selected keyless incremental tables, and appends their rows even if the last run stored the same. */
  readonly appendAgain?: boolean;
  /** Rebuilds incremental tables from nothing, unless they are protected. */
  readonly fullRefresh?: boolean;
  /** The incremental tables that may lose rows to a restatement, or to a merge that deletes. */
  readonly allowDataLoss?: readonly string[];
  /** Dataform's order: assertions run after their table is published, and hold back only what depends on them. */
  readonly publishFirst?: boolean;
  /** Reports the values of failing rows, even from an engine whose rows are private. */
  readonly showFailingRows?: boolean;
  readonly madeUp?: RunPlan["madeUp"];
}

/** Decides what a run does. It reads the warehouse, and changes nothing. */
export async function planRun(compiled: Graph, warehouse: Warehouse, options: PlanOptions): Promise<RunPlan> {
  const { settings, projectFolder, force, fullRefresh, madeUp, from, to } = options;
  const scope = await findScope(compiled, warehouse, options);
  const { graph, selected, deferral, redirected } = scope;
  const upstream = upstreamOf(graph, selected);
  const renamings = await findRenamings(withErrorTables(upstream, graph), graph, warehouse);
  const renamed = asRenamed(warehouse, renamings);
  const realRows = await findRealRows(upstream, renamed);
  const rolledBack = await findRolledBack(selected, graph, renamed);
  const dataFiles = new DataFiles(graph, projectFolder, { realRows, rolledBack }, warehouse.capabilities.readsFixtures);
  const { ordered, steps, needs } = await chooseSteps(scope, { dataFiles, rolledBack }, warehouse, options);
  const actions = steps.flatMap(actionsOf);

  const range = { from, to };
  const restating = planRestating(graph, selected, options);
  const refreshed = fullNamesOf(fullRefresh ? selected : []);
  checkRange(range, actions, restating.restated.size > 0);
  if (deferral) refuseWritesThere(actions, deferral);
  await refuseWhatCannotRun({ graph, steps, dataFiles, refreshed, renamings }, warehouse);

  const forgotten =
    settings && !madeUp ? await findForgotten({ ...options, settings, graph: compiled }, actions, warehouse) : [];
  return {
    graph: ordered,
    steps,
    projectFolder,
    dataFiles,
    rolledBack,
    forced: fullNamesOf(force || fullRefresh ? actions.filter((action) => !needs.has(action)) : []),
    refreshed,
    appending: fullNamesOf(options.appendAgain ? selected : []),
    range,
    ...restating,
    renamings,
    onlyRenamed: await findOnlyRenamed(actions, renamings, renamed),
    forgotten,
    hidesFailingRows: warehouse.capabilities.rowsArePrivate && !options.showFailingRows,
    environment: settings?.environment && { ...settings.environment, deferTo: deferral?.other },
    deferred: redirected?.deferred ?? [],
    failsOnWarnings: options.warnError ?? false,
    notices: [
      ...[...realRows.keys()].filter((load) => dataFiles.keepsRealRows(load)).map(realRowsNotice),
      ...[...rolledBack].map(rolledBackNotice),
      ...(madeUp ? [syntheticNotice(madeUp)] : []),
      ...new Set(actions.flatMap(({ target }) => redirected?.leftOut.get(fullName(target)) ?? [])),
      ...forgottenNotices(forgotten),
    ],
    madeUp,
  };
}

/** The selection, in a graph whose reads point at the other environment where the run defers to one. */
interface Scope {
  /** Ordered by what each action reads. */
  readonly graph: Graph;
  /** Also ordered by what each one changes. */
  readonly byEffects: Graph;
  readonly selected: ReadonlySet<Action>;
  /** The full names of the actions that `--exclude` names. */
  readonly excluded: ReadonlySet<string>;
  readonly deferral?: Deferral;
  readonly redirected?: DeferredProject;
}

async function findScope(compiled: Graph, warehouse: Warehouse, options: PlanOptions): Promise<Scope> {
  const { settings } = options;
  const deferral = settings && (await deferralOf({ ...options, settings }));
  const order = findRunOrder(compiled);
  const wanted = new Set(selectActions(order.byReads, options).filter(({ disabled }) => !disabled));
  const redirected = deferral && (await deferInputs({ graph: order.byReads, selected: wanted, warehouse, deferral }));
  const { byReads: graph, byEffects } = redirected ? findRunOrder(redirected.graph) : order;
  const excluded = fullNamesOf(excludedActions(order.byReads, options));
  return { graph, byEffects, selected: redirected?.selected ?? wanted, excluded, deferral, redirected };
}

/** Adds the ancestors, guards and audits that the selection needs, and puts each audit in its table's step. */
async function chooseSteps(
  { graph, byEffects, selected, excluded }: Scope,
  origins: Pick<RunPlan, "dataFiles" | "rolledBack">,
  warehouse: Warehouse,
  { publishFirst }: PlanOptions,
): Promise<{ ordered: Graph; steps: Step[]; needs: ReadonlyMap<Action, Need> }> {
  const needs = warehouse.capabilities.isBilled
    ? new Map<Action, Need>()
    : await findNeededAncestors(selected, { graph, ...origins }, warehouse);
  for (const ancestor of needs.keys()) if (excluded.has(fullName(ancestor.target))) needs.delete(ancestor);
  const chosen = new Set([...selected, ...needs.keys()]);
  const errorTables = pairErrorTables(graph, chosen);

  const audits = findAudits(graph);
  const guards = await findGuards({ graph, chosen, audits, publishFirst }, warehouse);
  for (const guard of guards.assertions.filter((one) => !chosen.has(one))) {
    chosen.add(guard);
    needs.set(guard, "guard");
  }

  const auditsOf = new Map<Action, AssertionAction[]>();
  for (const [audit, table] of audits) {
    if (!chosen.has(table)) continue;
    if (publishFirst) chosen.add(audit);
    else {
      chosen.delete(audit);
      getOrAdd(auditsOf, table, () => []).push(audit);
    }
  }

  const ordered = withDependencies(byEffects, guards.dependencies);
  const steps = ordered.actions
    .filter((action) => chosen.has(action) && action.kind !== "declaration")
    .map((action) => ({
      action,
      audits: auditsOf.get(action) ?? [],
      errors: errorTables.get(action),
      need: needs.get(action),
    }));
  return { ordered, steps, needs };
}

export const isForced = ({ target }: Action, { forced }: RunPlan): boolean => forced.has(fullName(target));

/** Whether the run leaves the table's rows as they are, whatever has changed. */
export const isLeftAlone = (action: Action, { dataFiles, rolledBack }: RunPlan): boolean =>
  dataFiles.keepsRealRows(action) || rolledBack.has(action);

export const isRefreshed = ({ target }: Action, { refreshed }: RunPlan): boolean => refreshed.has(fullName(target));

export const appendsAgain = ({ target }: Action, plan: RunPlan): boolean => plan.appending.has(fullName(target));

const withErrorTables = (actions: ReadonlySet<Action>, graph: Graph): Action[] =>
  graph.actions.filter((action) => actions.has(writerOf(action, graph) ?? action));

/** Each table's error table. To choose one of those is to choose its table instead. */
function pairErrorTables(graph: Graph, chosen: Set<Action>): Map<Action, TableAction> {
  const pairs = new Map<Action, TableAction>();
  for (const errors of graph.actions) {
    const table = writerOf(errors, graph);
    if (!table || errors.kind !== "table") continue;
    pairs.set(table, errors);
    if (chosen.delete(errors) && !table.disabled) chosen.add(table);
  }
  return pairs;
}

/** The step's action, then its error table and its audits. */
export const actionsOf = ({ action, errors, audits }: Step): Action[] => [
  action,
  ...(errors ? [errors] : []),
  ...audits,
];

async function findNeededAncestors(
  selected: ReadonlySet<Action>,
  { graph, dataFiles, rolledBack }: Pick<RunPlan, "graph" | "dataFiles" | "rolledBack">,
  warehouse: Warehouse,
): Promise<Map<Action, Need>> {
  const upstream = feeding(selected, graph, rolledBack);
  const ancestors = graph.actions.filter(
    (action) => upstream.has(action) && !selected.has(action) && !action.disabled && hasOutput(action),
  );
  const stored = await Promise.all(ancestors.map((action) => describeOutput(action, warehouse)));
  const needs = new Map<Action, Need>();
  ancestors.forEach((action, index) => {
    const table = stored[index];
    if (table && (isRoutine(action) || rolledBack.has(writerOf(action, graph) ?? action))) return;
    // What an operation or somebody else made has no record of its files, so it follows its parents.
    const isStale = table?.provenance
      ? dataFiles.comesFromOtherFiles(action, table.provenance)
      : graph.dependenciesOf(action).some((parent) => needs.get(parent) === "otherFiles");
    if (!table) needs.set(action, "missing");
    else if (isStale) needs.set(action, "otherFiles");
  });
  return needs;
}
