// Where a review builds. Each side gets a branch of a scratch space. What the change leaves alone is read from
// production if the engine holds it, and is otherwise built once, before the branches part.

import { footprintOf, Writers } from "../../analysis/order/footprint.js";
import { findRunOrder } from "../../analysis/order/index.js";
import { fullName, type TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import { leftToGoogle, Relocation, type LeftOut } from "../../environment/relocation.js";
import { wholeTable } from "../../lower/script.js";
import { buildsTable, isHosted, type Action, type Storage } from "../../model/action.js";
import { findAudits } from "../../model/audits.js";
import { buildGraph, withDependencies, type Graph } from "../../model/graph.js";
import { runPlan } from "../../run/index.js";
import { planRun } from "../../run/plan.js";
import { blocked, isFailure, type ActionResult, type RunListener } from "../../run/result.js";
import type { EngineOptions } from "../../warehouse/engine.js";
import { overriding } from "../../warehouse/fence.js";
import { capabilitiesOf, withScratchSpace, type Branch, type ScratchProject } from "../../warehouse/index.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import { makeUpForReview, type MadeUpForReview } from "./made-up.js";
import { refuseSecuredRows, withoutValues } from "./privacy.js";
import type { Findings } from "./result.js";
import { withClockAt, type Scope, type Side } from "./scope/index.js";
import { downstreamNames, type Links } from "./scope/links.js";

export interface BuildRequest extends Omit<EngineOptions, "warehouse"> {
  readonly scope: Scope;
  readonly scratchFolder: string;
  readonly showRows: boolean;
  readonly copySecuredRows?: boolean;
  readonly signal?: AbortSignal;
  readonly listener?: RunListener;
}

/** A place to build and compare in, of which nothing outlasts the review. */
export interface CiEnvironment {
  /** The head's warehouse, where the sides are compared. */
  readonly warehouse: Warehouse;
  /** What became of the shared actions, on an engine that has no production tables to read instead. */
  readonly shared: readonly ActionResult[];
  readonly head: SideEnvironment;
  readonly base: SideEnvironment;
  /** Absent if nothing in the base may come out differently each time. */
  readonly rerun?: SideEnvironment;
  /** A name for a table of the review's own. */
  newTableName(): TableName;
}

/** Where one side is built, apart from the others. */
export interface SideEnvironment {
  readonly side: Side;
  readonly leftOut: readonly LeftOut[];
  readonly warehouse: Warehouse;
  /** What that warehouse calls a table that the side builds. */
  nameOf(table: TableName): TableName;
  /** Runs some of the side's actions. */
  run(actions: readonly Action[], listener?: RunListener): Promise<ActionResult[]>;
  /** Undefined if the side has no such table. */
  read(table: TableName, storage: Storage): Promise<BuiltTable | undefined>;
}

/** A table that one side built, as the head's warehouse can read it. */
export interface BuiltTable {
  /** What follows FROM to read all of it. */
  readonly from: string;
  readonly columns: readonly Field[];
}

export async function withCiEnvironment(
  request: BuildRequest,
  work: (environment: CiEnvironment) => Promise<Findings>,
): Promise<Findings> {
  const { scope } = request;
  const { readsFixtures } = capabilitiesOf({
    ...request,
    projectFolder: scope.head.version.folder,
    settings: scope.head.version.settings,
  });
  const madeUp = readsFixtures ? await makeUpForReview(scope, request.scratchFolder) : undefined;
  const projectOf = ({ version: { folder, settings } }: Side): ScratchProject => ({
    projectFolder: folder,
    settings,
    madeUpFolder: madeUp?.folder,
  });
  const { outcome, notices } = await withScratchSpace({ ...request, ...projectOf(scope.head) }, async (space) => {
    const { warehouse } = await space.main();
    if (warehouse.capabilities.holdsProduction && !request.copySecuredRows) await refuseSecuredRows(scope, warehouse);
    const shared = await buildShared(warehouse, request, madeUp);
    const inBranch = (side: Side, branch: Branch): SideEnvironment =>
      sideEnvironment(side, branch, { request, shared, madeUp });
    const forked = async (side: Side): Promise<SideEnvironment> => inBranch(side, await space.fork(projectOf(side)));
    const base = await forked(scope.base);
    const rerun = scope.rerun.actions.length > 0 ? await forked(scope.rerun) : undefined;
    const head = inBranch(scope.head, await space.main());
    return work({ warehouse: head.warehouse, shared, head, base, rerun, newTableName: () => space.newTableName() });
  });
  return { ...outcome, madeUp: madeUp?.names, notes: [...(madeUp?.notes ?? []), ...outcome.notes, ...notices] };
}

async function buildShared(
  warehouse: Warehouse,
  request: BuildRequest,
  madeUp?: MadeUpForReview,
): Promise<ActionResult[]> {
  if (warehouse.capabilities.holdsProduction) return [];
  const { scope, listener } = request;
  const actions = scope.shared.filter((action) => !isHosted(action));
  await madeUp?.setUp(warehouse);
  const adapt = (action: Action): Action => madeUp?.mark(action, scope.head) ?? action;
  return runPart({ side: scope.head, actions, warehouse, listener, adapt }, request);
}

interface SideContext {
  readonly request: BuildRequest;
  readonly shared: readonly ActionResult[];
  readonly madeUp?: MadeUpForReview;
}

function sideEnvironment(side: Side, branch: Branch, { request, shared, madeUp }: SideContext): SideEnvironment {
  const { warehouse, destination } = branch;
  const gone = side.name === "head" ? removedTables(request.scope) : [];
  const relocation = destination && new Relocation({ ...side, gone, footprintOf }, destination);
  const adapt = (action: Action): Action => relocation?.apply(action) ?? madeUp?.mark(action, side) ?? action;
  const leftOut = relocation?.leftOut ?? side.actions.filter(isHosted).map(leftToGoogle);
  const unrun = new Set(leftOut.filter(({ statement }) => statement === undefined).map(({ action }) => action));
  const failureAbove = failuresAbove(side, shared);
  return {
    side,
    leftOut,
    warehouse,
    nameOf: (table) => relocation?.find(table) ?? table,

    async run(wanted, listener) {
      const runnable = wanted.filter((action) => !unrun.has(action));
      const actions = runnable.filter((action) => !failureAbove(action));
      const held = runnable.filter(failureAbove).map((action) => blocked(action, failureAbove(action)));
      return [...(await runPart({ side, actions, warehouse, listener, adapt }, request)), ...held];
    },

    async read(table, storage) {
      const home = relocation ? relocation.find(table) : table;
      const stored = home && (await warehouse.describe(home));
      return stored && { from: await branch.shareWithMain(wholeTable(home, storage)), columns: stored.columns };
    },
  };
}

function removedTables({ base, head }: Scope): TableName[] {
  return base.actions
    .filter((action) => buildsTable(action) && !head.version.graph.find(action.target))
    .map(({ target }) => target);
}

/** Gives the shared action whose failure blocks an action of the side. */
function failuresAbove({ links }: Side, shared: readonly ActionResult[]): (action: Action) => Action | undefined {
  const failures = shared
    .filter((result) => isFailure(result) && !result.blockedBy)
    .map(({ action }) => ({ action, below: downstreamNames([links], [action]) }));
  return ({ target }) => failures.find(({ below }) => below.has(fullName(target)))?.action;
}

export interface Part {
  readonly side: Side;
  readonly actions: readonly Action[];
  readonly warehouse: Warehouse;
  readonly listener?: RunListener;
  /** The last word on each action of the project, before it goes into the graph. */
  readonly adapt?: (action: Action) => Action;
}

/** Runs just these actions. The results speak of them as the project has them. */
async function runPart(part: Part, { scope, showRows, signal }: BuildRequest): Promise<ActionResult[]> {
  const { side, warehouse, listener, adapt = (action) => action } = part;
  const wanted = new Set(part.actions);
  const order = orderOf(side.links, wanted);
  const originals = new Map<string, Action>();
  const actions = side.version.graph.actions.map((action) => {
    const dependencies = order.dependenciesOf(action).map(({ target }) => target);
    const prepared = wanted.has(action) ? withClockAt(action, scope.now) : { ...action, disabled: true };
    const adapted = adapt({ ...prepared, dependencies });
    originals.set(fullName(adapted.target), action);
    return adapted;
  });
  // Nobody reads these tables, so one that fails its audits is kept, and its difference can still be shown.
  // A repeated batch is appended, since in production it will come mixed with new rows, and not be withheld.
  const options = { projectFolder: side.version.folder, publishFirst: true, force: true, appendAgain: true };
  const plan = await planRun(buildGraph(actions).graph, warehouse, options);

  const original = (action: Action): Action => originals.get(fullName(action.target)) ?? action;
  const results: ActionResult[] = [];
  const finished = (batch: readonly ActionResult[]): void => {
    const named = batch.map((result) => ({
      ...result,
      action: original(result.action),
      blockedBy: result.blockedBy && original(result.blockedBy),
      diagnostics: showRows ? result.diagnostics : result.diagnostics.map(withoutValues),
      failingRows: result.failingRows && { ...result.failingRows, ...(!showRows && { rows: [] }) },
    }));
    results.push(...named);
    listener?.finished?.(named);
  };
  // The review settles once, at its end, so that its bill covers every side.
  const unsettled = overriding(warehouse, { settle: async () => ({ notices: [] }) });
  // Where fixtures are read, a review makes up what the project lacks, as a synthetic run does.
  const madeUp = warehouse.capabilities.readsFixtures ? [] : undefined;
  await runPlan({ ...plan, madeUp, hidesFailingRows: !showRows }, unsettled, { signal, listener: { finished } });
  return results;
}

/** The order of a run. Here audits come after publishing, so an action that changes a table must wait for them too. */
function orderOf(links: Links, wanted: ReadonlySet<Action>): Graph {
  const { byReads, byEffects } = findRunOrder(links.graph);
  const audits = new Writers();
  for (const [audit, { target }] of findAudits(byReads)) audits.add(target, audit);
  const afterAudits = [...wanted].flatMap((action) =>
    footprintOf(action).changes.flatMap((table) => audits.of(table).map((on) => ({ action, on }))),
  );
  return withDependencies(byEffects, afterAudits);
}
