// A run plan lists the steps of a run, in order: the selection, with the ancestors, audits and guards that it needs. It
// does not say which steps will be skipped, as that depends on what the earlier ones do. A run that the engine could not
// see through is refused here, before anything has changed.
import { findRunOrder } from "../analysis/order/index.js";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { fullName, shortName } from "../base/table-name.js";
import type { Overrides, Settings } from "../dataform/project/settings.js";
import { checkRange, type TimeRange } from "../lower/periods.js";
import {
  hasOutput,
  isHosted,
  isRoutine,
  type Action,
  type AssertionAction,
  type TableAction,
} from "../model/action.js";
import { findAudits } from "../model/audits.js";
import { fieldProblems, hasContract } from "../model/contract.js";
import type { Environment } from "../model/environment.js";
import { upstreamOf, withDependencies, type Graph } from "../model/graph.js";
import { excludedActions, selectActions, type Selection } from "../model/select.js";
import { syntheticNotice } from "../synthetic/notices.js";
import type { EngineOptions } from "../warehouse/engine.js";
import { deferralOf } from "../warehouse/index.js";
import type { StoredRoutine, StoredTable, Warehouse } from "../warehouse/warehouse.js";
import { DataFiles, findRealRows, mixingProblems, realRowsNotice } from "./data-files.js";
import { deferInputs, refuseWritesThere, type DeferredInput } from "./deferral.js";
import { findGuards } from "./guards.js";
import { findForgotten, forgottenNotices } from "./leftovers.js";
import { asRenamed, findRenamings, type Renamings } from "./renames.js";
import { planRestating, type Restating } from "./restate.js";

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
  const { settings } = options;
  const deferral = settings && (await deferralOf({ ...options, settings }));
  const order = findRunOrder(compiled);
  const wanted = new Set(selectActions(order.byReads, options).filter(({ disabled }) => !disabled));
  const redirected = deferral && (await deferInputs({ graph: order.byReads, selected: wanted, warehouse, deferral }));
  const { byReads: graph, byEffects } = redirected ? findRunOrder(redirected.graph) : order;
  const selected = redirected?.selected ?? wanted;
  const renamings = await findRenamings(withErrorTables(upstreamOf(graph, selected), graph), graph, warehouse);
  const realRows = await findRealRows(upstreamOf(graph, selected), asRenamed(warehouse, renamings));
  const dataFiles = new DataFiles(graph, options.projectFolder, realRows, warehouse.capabilities.readsFixtures);
  const needs = warehouse.capabilities.isBilled
    ? new Map<Action, Need>()
    : await findNeededAncestors(selected, { graph, dataFiles }, warehouse);
  const excluded = namesOf(excludedActions(order.byReads, options));
  for (const ancestor of needs.keys()) if (excluded.has(fullName(ancestor.target))) needs.delete(ancestor);
  const chosen = new Set([...selected, ...needs.keys()]);
  const errorTables = pairErrorTables(graph, chosen);

  const audits = findAudits(graph);
  const guards = await findGuards({ graph, chosen, audits, publishFirst: options.publishFirst }, warehouse);
  for (const guard of guards.assertions.filter((one) => !chosen.has(one))) {
    chosen.add(guard);
    needs.set(guard, "guard");
  }
  const ordered = withDependencies(byEffects, guards.dependencies);

  const auditsOf = new Map<Action, AssertionAction[]>();
  for (const [audit, table] of audits) {
    if (!chosen.has(table)) continue;
    chosen.add(audit);
    if (!options.publishFirst) auditsOf.set(table, [...(auditsOf.get(table) ?? []), audit]);
  }
  for (const audit of [...auditsOf.values()].flat()) chosen.delete(audit);

  const steps = ordered.actions
    .filter((action) => chosen.has(action) && action.kind !== "declaration")
    .map((action) => ({
      action,
      audits: auditsOf.get(action) ?? [],
      errors: errorTables.get(action),
      need: needs.get(action),
    }));
  const actions = steps.flatMap(actionsOf);
  const { projectFolder, force, fullRefresh, from, to } = options;
  const range = { from, to };
  const restating = planRestating(graph, selected, options);
  checkRange(range, [...chosen], restating.restated.size > 0);
  const forced = namesOf(force || fullRefresh ? actions.filter((action) => !needs.has(action)) : []);
  const refreshed = namesOf(fullRefresh ? [...selected] : []);
  const appending = namesOf(options.appendAgain ? [...selected] : []);
  if (deferral) refuseWritesThere(actions, deferral);
  await refuseWhatCannotRun({ graph, steps, dataFiles, refreshed, renamings }, warehouse);
  const notices = [...realRows.keys()].filter((load) => dataFiles.keepsRealRows(load)).map(realRowsNotice);
  const { madeUp } = options;
  if (madeUp) notices.push(syntheticNotice(madeUp));
  notices.push(...new Set(actions.flatMap(({ target }) => redirected?.leftOut.get(fullName(target)) ?? [])));
  const forgotten =
    settings && !madeUp ? await findForgotten({ ...options, settings, graph: compiled }, actions, warehouse) : [];
  notices.push(...forgottenNotices(forgotten));
  const hidesFailingRows = warehouse.capabilities.rowsArePrivate && !options.showFailingRows;
  return {
    graph: ordered,
    steps,
    projectFolder,
    dataFiles,
    forced,
    refreshed,
    appending,
    range,
    ...restating,
    renamings,
    forgotten,
    hidesFailingRows,
    environment: settings?.environment && { ...settings.environment, deferTo: deferral?.other },
    deferred: redirected?.deferred ?? [],
    failsOnWarnings: options.warnError ?? false,
    notices,
    madeUp,
  };
}

const namesOf = (actions: readonly Action[]): Set<string> => new Set(actions.map(({ target }) => fullName(target)));

export const isForced = ({ target }: Action, { forced }: RunPlan): boolean => forced.has(fullName(target));

export const isRefreshed = ({ target }: Action, { refreshed }: RunPlan): boolean => refreshed.has(fullName(target));

export const appendsAgain = ({ target }: Action, plan: RunPlan): boolean => plan.appending.has(fullName(target));

/** If the action is an error table, the table whose step writes it. */
export function writerOf(action: Action, graph: Graph): Action | undefined {
  return action.kind === "table" && action.errorsOf ? graph.find(action.errorsOf) : undefined;
}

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
  { graph, dataFiles }: Pick<RunPlan, "graph" | "dataFiles">,
  warehouse: Warehouse,
): Promise<Map<Action, Need>> {
  const upstream = upstreamOf(graph, selected);
  const ancestors = graph.actions.filter(
    (action) => upstream.has(action) && !selected.has(action) && !action.disabled && hasOutput(action),
  );
  const stored = await Promise.all(ancestors.map((action) => describeOutput(action, warehouse)));
  const needs = new Map<Action, Need>();
  ancestors.forEach((action, index) => {
    const table = stored[index];
    if (table && isRoutine(action)) return;
    // What an operation or somebody else made has no record of its files, so it follows its parents.
    const isStale = table?.provenance
      ? dataFiles.comesFromOtherFiles(action, table.provenance)
      : graph.dependenciesOf(action).some((parent) => needs.get(parent) === "otherFiles");
    if (!table) needs.set(action, "missing");
    else if (isStale) needs.set(action, "otherFiles");
  });
  return needs;
}

/** Stops a run that the engine could not see through, before it has changed or cost anything. */
async function refuseWhatCannotRun(
  plan: Pick<RunPlan, "graph" | "steps" | "dataFiles" | "refreshed" | "renamings">,
  warehouse: Warehouse,
): Promise<void> {
  const { graph, steps } = plan;
  const actions = steps.flatMap(actionsOf);
  const { isBilled, holdsProduction } = warehouse.capabilities;
  const problems = [
    ...(holdsProduction
      ? actions.flatMap(sampleProblem)
      : await mixingProblems(actions, plan, asRenamed(warehouse, plan.renamings))),
    ...actions.flatMap(fieldProblems),
    ...actions.flatMap(unsetVarProblems),
    ...steps.flatMap((step) => stagingProblem(step, warehouse)),
  ];
  if (problems.length === 0 && isBilled) problems.push(...(await missingParents(actions, graph, warehouse)));
  if (problems.length > 0) throw new UserError(problems);
}

/** Made-up rows are there to try a project before it is set up, so they may have the word. */
function unsetVarProblems({ unsetVars = [], onMadeUpRows, target }: Action): Diagnostic[] {
  return (onMadeUpRows ? [] : unsetVars).map((warning) => ({
    ...warning,
    severity: "error",
    message: `${shortName(target)} cannot run. ${warning.message}`,
  }));
}

function sampleProblem(action: Action): Diagnostic[] {
  if (action.kind !== "load" || !action.source.sample) return [];
  return [
    {
      code: "sample-data",
      severity: "error",
      message: `${shortName(action.target)} would load sample data (${action.source.from}), which is for local runs only.`,
      hint: "Point the load at the real files, or leave it out with --tags or --actions.",
      place: action.place,
    },
  ];
}

function stagingProblem({ action, audits }: Step, warehouse: Warehouse): Diagnostic[] {
  if (isHosted(action) || audits.some(isHosted)) return [];
  if (action.kind === "source" || isRoutine(action) || (audits.length === 0 && !hasContract(action))) return [];
  const obstacle = warehouse.obstacleToStaging(action, audits);
  if (!obstacle) return [];
  return [
    {
      code: "cannot-stage",
      severity: "error",
      message: `${shortName(action.target)} cannot be audited before it is published: ${obstacle.reason}.`,
      hint: hasContract(action)
        ? "Change that, or take fields out of its config."
        : "Change that, or add --publish-first, which runs assertions after publishing, as Dataform does.",
      place: obstacle.place ?? action.place,
    },
  ];
}

async function missingParents(actions: readonly Action[], graph: Graph, warehouse: Warehouse): Promise<Diagnostic[]> {
  const planned = new Set(actions);
  const parents = [...new Set(actions.flatMap((action) => graph.dependenciesOf(action)))].filter(
    (parent) => !planned.has(parent) && !parent.disabled && hasOutput(parent),
  );
  const stored = await Promise.all(parents.map((parent) => describeOutput(parent, warehouse)));
  const missing = parents.filter((_, index) => !stored[index]).map(({ target }) => shortName(target));
  if (missing.length === 0) return [];
  return [
    {
      code: "missing-ancestors",
      severity: "error",
      message: `The selection depends on what is not built yet: ${missing.join(", ")}.`,
      hint: "Add --include-deps to build that too.",
    },
  ];
}

/** The table, view or routine that the action has left under its own name. */
function describeOutput(action: Action, warehouse: Warehouse): Promise<StoredTable | StoredRoutine | undefined> {
  const { target } = action;
  return isRoutine(action) ? warehouse.describeRoutine(target, action.routine) : warehouse.describe(target);
}
