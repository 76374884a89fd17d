// Where a review builds. Each side gets a branch of a scratch space. What the change leaves alone is read from
// production if the engine holds it, and is otherwise built once, before the branches part.

import { fullName, type TableName } from "../../base/table-name.js";
import type { Field } from "../../base/types.js";
import { leftToGoogle, Relocation, type LeftOut } from "../../environment/relocation.js";
import { wholeTable } from "../../lower/script.js";
import { buildsTable, isHosted, type Action, type Storage } from "../../model/action.js";
import { blocked, isFailure, type ActionResult, type RunListener } from "../../run/result.js";
import type { EngineOptions } from "../../warehouse/engine.js";
import { withScratchSpace, type Branch, type ScratchProject } from "../../warehouse/index.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import type { Findings } from "./result.js";
import { runPart } from "./run-part.js";
import { downstreamNames } from "./scope/links.js";
import type { Scope, Side } from "./scope/scope.js";

export interface BuildRequest extends Omit<EngineOptions, "warehouse"> {
  readonly scope: Scope;
  readonly scratchFolder: string;
  readonly showRows: boolean;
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

const projectOf = ({ version }: Side): ScratchProject => ({
  projectFolder: version.folder,
  settings: version.settings,
});

export async function withCiEnvironment(
  request: BuildRequest,
  work: (environment: CiEnvironment) => Promise<Findings>,
): Promise<Findings> {
  const { scope } = request;
  const { outcome, notices } = await withScratchSpace({ ...request, ...projectOf(scope.head) }, async (space) => {
    const shared = await buildShared((await space.main()).warehouse, request);
    const inBranch = (side: Side, branch: Branch): SideEnvironment =>
      sideEnvironment(side, branch, { request, shared });
    const forked = async (side: Side): Promise<SideEnvironment> => inBranch(side, await space.fork(projectOf(side)));
    const base = await forked(scope.base);
    const rerun = scope.rerun.actions.length > 0 ? await forked(scope.rerun) : undefined;
    const head = inBranch(scope.head, await space.main());
    return work({ warehouse: head.warehouse, shared, head, base, rerun, newTableName: () => space.newTableName() });
  });
  return { ...outcome, notes: [...outcome.notes, ...notices] };
}

async function buildShared(warehouse: Warehouse, request: BuildRequest): Promise<ActionResult[]> {
  if (warehouse.capabilities.holdsProduction) return [];
  const { scope, listener } = request;
  const actions = scope.shared.filter((action) => !isHosted(action));
  return runPart({ side: scope.head, actions, warehouse, listener }, request);
}

function sideEnvironment(
  side: Side,
  branch: Branch,
  { request, shared }: { readonly request: BuildRequest; readonly shared: readonly ActionResult[] },
): SideEnvironment {
  const { warehouse, destination } = branch;
  const gone = side.name === "head" ? removedTables(request.scope) : [];
  const relocation =
    destination && new Relocation({ ...side, gone, footprintOf: (one) => side.links.footprintOf(one) }, destination);
  const adapt = (action: Action): Action => relocation?.apply(action) ?? action;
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
