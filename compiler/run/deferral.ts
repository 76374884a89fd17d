// Deferral lets a run build only its selection. What the selection reads, if it is neither selected nor built in this
// environment, is read from the other one: in the graph it becomes a declaration under its name there, and all SQL is
// pointed at that name. So the rest of the run treats it as any table made elsewhere, and skipping sees it change.
// The other environment may not have run since a rename, so `renamedFrom` is followed there, for tables and for columns.

import { rewriteAction, sqlOf } from "../analysis/order/action-sql.js";
import { distinctDiagnostics, UserError } from "../base/diagnostic.js";
import { formatPlace } from "../base/source.js";
import { editSql, placeInSql, type Edit, type Sql } from "../base/sql.js";
import { fullName, isSameName, isSameTable, shortName, type TableName } from "../base/table-name.js";
import { listSome } from "../base/wording.js";
import type { Boundary, Deferral } from "../environment/deferral.js";
import { redirectWithout } from "../environment/relocation.js";
import type { OutOfScopeWrite } from "../environment/write-scope.js";
import { effectsOf, parseScriptOrExpression } from "../googlesql/statements/script-effects.js";
import { dueRenames } from "../lower/rename.js";
import { columnRenamesOf, hasOutput, isRoutine, type Action } from "../model/action.js";
import { findAudits, writerOf } from "../model/audits.js";
import { buildGraph, type Graph } from "../model/graph.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { formerTablesOf, readsAsRenamed, type Renaming } from "./renames.js";

/** Something that a run reads from the other environment. */
export interface DeferredInput {
  readonly target: TableName;
  readonly nameThere: TableName;
  /** Set if some of its columns still have their former names there. */
  readonly renaming?: Pick<Renaming, "stored" | "columns">;
}

/** The line that tells the user what is read from the other environment, or no line if nothing is. */
export function deferralNotice(
  from: string | undefined,
  deferred: readonly DeferredInput[],
  most = Infinity,
): string[] {
  const names = deferred.map(({ nameThere }) => shortName(nameThere));
  return names.length > 0 ? [`Reading from ${from}: ${listSome(names, most)}.`] : [];
}

export interface DeferredProject {
  readonly graph: Graph;
  /** The selection, as actions of that graph. */
  readonly selected: ReadonlySet<Action>;
  readonly deferred: readonly DeferredInput[];
  /** The statements that were taken out of each action, as sentences, by the action's full name. */
  readonly leftOut: ReadonlyMap<string, readonly string[]>;
}

interface DeferRequest {
  readonly graph: Graph;
  readonly selected: ReadonlySet<Action>;
  readonly warehouse: Warehouse;
  readonly deferral: Deferral;
}

export async function deferInputs(request: DeferRequest): Promise<DeferredProject> {
  const { graph, selected, deferral } = request;
  const { local, deferred } = await findInputs(request);
  const { homeOf, renamings } = homesOf(deferred, deferral);
  const table = (name: TableName): TableName => homeOf(name) ?? name;
  const boundary = deferral.boundary();
  const leftOut = new Map<string, string[]>();

  const actions = graph.actions.map((action): Action => {
    const { target, place, tags, columns } = action;
    const dependencies = graph.dependenciesOf(action).map((parent) => table(parent.target));
    const home = homeOf(target);
    if (home) {
      const names = { target: home, canonicalTarget: action.canonicalTarget };
      return { kind: "declaration", ...names, place, tags, columns, dependencies, disabled: false };
    }
    if (!local.has(action)) return { ...action, dependencies, disabled: true };
    const notices: string[] = [];
    leftOut.set(fullName(target), notices);
    const edits = (sql: Sql): Edit[] => {
      // A grant or an export names production's own readers and buckets, and the table is right without it.
      const dropped = writesOutside(sql, boundary).filter(({ node }) => node.kind === "service");
      for (const { node, reason } of dropped) {
        notices.push(`Left out at ${formatPlace(placeInSql(sql, node.range) ?? place)}, as ${reason}.`);
      }
      return redirectWithout(sql, homeOf, dropped);
    };
    const pointed = rewriteAction(action, { table, edits });
    const renamed = renamings.size > 0 && rewriteAction(pointed, { edits: (sql) => readsAsRenamed(sql, renamings) });
    return { ...(renamed || pointed), canonicalTarget: action.canonicalTarget, dependencies };
  });
  const redirected = buildGraph(actions).graph;
  const found = [...selected].flatMap(({ target }) => redirected.find(target) ?? []);
  return { graph: redirected, selected: new Set(found), deferred, leftOut };
}

/** Points a script that is no action, such as that of `query`, at what it reads and only the other environment has. */
export async function deferReads(
  script: Sql,
  request: Omit<DeferRequest, "selected">,
): Promise<{ script: Sql; deferred: DeferredInput[] }> {
  const { mentions, routines, changes } = effectsOf(script);
  const read = new Set([...mentions, ...routines].flatMap(({ table }) => request.graph.find(table) ?? []));
  const unchanged = [...read].filter(({ target }) => !changes.some(({ table }) => isSameTable(table, target)));
  const deferred = (await Promise.all(unchanged.map((action) => findThere(action, request)))).flatMap(
    (one) => one ?? [],
  );
  const { homeOf, renamings } = homesOf(deferred, request.deferral);
  const pointed = editSql(script, redirectWithout(script, homeOf, []));
  return { script: editSql(pointed, readsAsRenamed(pointed, renamings)), deferred };
}

/** What this warehouse calls each input, and by that name, the renamings through which it is read. */
function homesOf(
  deferred: readonly DeferredInput[],
  deferral: Deferral,
): { homeOf: (name: TableName) => TableName | undefined; renamings: Map<string, Required<DeferredInput>["renaming"]> } {
  const homes = new Map(deferred.map(({ target, nameThere }) => [fullName(target), deferral.nameHere(nameThere)]));
  const renamings = deferred.flatMap(({ nameThere, renaming }) =>
    renaming ? [[fullName(deferral.nameHere(nameThere)), renaming] as const] : [],
  );
  return { homeOf: (name) => homes.get(fullName(name)), renamings: new Map(renamings) };
}

/** Walks up from the selection as far as the first tables that only the other environment has. */
async function findInputs(request: DeferRequest): Promise<{ local: Set<Action>; deferred: DeferredInput[] }> {
  const { graph, selected } = request;
  const audits: ReadonlyMap<Action, Action> = findAudits(graph);
  const ownerOf = (action: Action): Action | undefined =>
    audits.get(action) ?? (action.kind === "table" && action.errorsOf ? graph.find(action.errorsOf) : undefined);
  const companionsOf = (action: Action): Action[] =>
    graph.dependentsOf(action).filter((one) => ownerOf(one) === action);
  // To select an error table is to select its table.
  const chosen = new Set([...selected, ...[...selected].flatMap((one) => (!audits.has(one) && ownerOf(one)) || [])]);

  const local = new Set<Action>();
  const deferred: DeferredInput[] = [];
  const seen = new Set(chosen);
  for (let level = [...chosen]; level.length > 0;) {
    const isBuiltNow = (action: Action): boolean =>
      action.kind !== "declaration" && (chosen.has(action) || chosen.has(ownerOf(action) ?? action));
    const inputs = await Promise.all(level.map((one) => (isBuiltNow(one) ? undefined : findThere(one, request))));
    const next: Action[] = [];
    for (const [index, action] of level.entries()) {
      const input = inputs[index];
      if (input) deferred.push(input);
      else local.add(action);
      for (const neighbour of input ? [] : [...graph.dependenciesOf(action), ...companionsOf(action)]) {
        if (!seen.has(neighbour)) next.push(neighbour);
        seen.add(neighbour);
      }
    }
    level = next;
  }
  // The other environment has audited its own tables.
  for (const [audit, table] of audits) if (!local.has(table) && !selected.has(audit)) local.delete(audit);
  return { local, deferred };
}

/** The action's output in the other environment, if it exists only there. */
async function findThere(
  action: Action,
  { graph, warehouse, deferral }: Omit<DeferRequest, "selected">,
): Promise<DeferredInput | undefined> {
  const { target } = action;
  const counterparts = deferral.other.counterparts();
  const nameThere = counterparts.nameThere(target);
  if (!nameThere || !(hasOutput(action) || action.kind === "declaration")) return undefined;
  // An environment that declares a source of its own means that one, even if it is missing.
  if (action.kind === "declaration" && fullName(nameThere) !== fullName(action.target)) return undefined;
  const exists = async (name: TableName): Promise<boolean> =>
    Boolean(await (isRoutine(action) ? warehouse.describeRoutine(name, action.routine) : warehouse.describe(name)));
  const home = deferral.nameHere(nameThere);
  if (fullName(home) === fullName(action.target) || (await exists(action.target))) return undefined;
  if (isRoutine(action)) return (await exists(home)) ? { target, nameThere } : undefined;

  const counterpart = action.renamedFrom && counterparts.there.find((one) => isSameName(one.target, nameThere));
  for (const name of [nameThere, ...(counterpart ? formerTablesOf(counterpart) : [])]) {
    const stored = await warehouse.describe(deferral.nameHere(name));
    if (!stored) continue;
    const columns = dueRenames(stored.columns, columnRenamesOf(writerOf(action, graph) ?? action));
    return { target, nameThere: name, renaming: columns.length > 0 ? { stored, columns } : undefined };
  }
  return undefined;
}

function writesOutside(sql: Sql, boundary: Boundary | undefined): OutOfScopeWrite[] {
  return boundary?.writesOutside(effectsOf(parseScriptOrExpression(sql).tree)) ?? [];
}

/** Stops a run that would write to the other environment, before any of it has run. */
export function refuseWritesThere(actions: readonly Action[], deferral: Deferral): void {
  const boundary = deferral.boundary();
  if (!boundary) return;
  boundary.requireApart();
  const problems = actions.flatMap((action) =>
    sqlOf(action).flatMap((sql) =>
      writesOutside(sql, boundary).map(({ node, reason }) =>
        boundary.refusal(reason, placeInSql(sql, node.range) ?? action.place, node),
      ),
    ),
  );
  // An incremental table has its operations twice.
  if (problems.length > 0) throw new UserError(distinctDiagnostics(problems));
}
