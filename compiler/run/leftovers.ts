// Finds the stored tables that the project does not define. `migrate` offers to drop them, and `run` and `plan` mention
// those that sqlxc built.
import { unlessUserError, UserError, type Diagnostic } from "../base/diagnostic.js";
import { suggest } from "../base/suggest.js";
import { fullName, isSameTable, shortName, type TableName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import { listSome } from "../base/wording.js";
import type { Overrides, Settings } from "../dataform/project/settings.js";
import { buildsTable, writtenTarget, type Action } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { followsNaming, withPrefix } from "../model/naming.js";
import { diffColumns } from "../model/schema-diff.js";
import type { StoredTable, Warehouse } from "../warehouse/warehouse.js";
import { keepsEarlierRows } from "./kept-rows.js";
import { formerTablesOf } from "./renames.js";
import { describeDatasets, type ProjectDataset } from "./source.js";

/** What an engine keeps for itself: state, and work under way. */
const OWN_NAME = /^_?sqlxc_/;

const MOST_NAMED = 5;

/** Which copy of the project is meant. */
export interface ProjectCopy {
  readonly settings: Settings;
  /** Those of the settings that the command gave. */
  readonly overrides?: Overrides;
}

/** The tables in the project's datasets, or that it once published, that no action now names. */
export async function findLeftovers(
  { graph, ...naming }: ProjectCopy & { readonly graph: Graph },
  datasets: readonly ProjectDataset[],
  warehouse: Warehouse,
): Promise<TableName[]> {
  const inDatasets = datasets.flatMap(({ name: dataset, stored }) =>
    (stored?.tables ?? []).map((name) => ({ ...dataset, name })),
  );
  const published = await warehouse.listPublished();
  const tables = new Map([...inDatasets, ...published].map((table) => [fullName(table), table]));
  const isOwn = ownershipIn(graph, naming, new Set(inDatasets.map(fullName)));
  // A table that an action is about to take over is as good as defined.
  const awaited = graph.actions.filter(({ target }) => !tables.has(fullName(target))).flatMap(formerTablesOf);
  for (const table of awaited) tables.delete(fullName(table));
  return [...tables.keys()]
    .sort()
    .flatMap((name) => tables.get(name) ?? [])
    .filter((table) => !graph.find(table) && !isBookkeeping(table, naming.settings) && isOwn(table));
}

function isBookkeeping({ name }: TableName, { environment }: Settings): boolean {
  const prefix = withPrefix("", environment?.statePrefix);
  return OWN_NAME.test(name) || (name.startsWith(prefix) && OWN_NAME.test(name.slice(prefix.length)));
}

/** The leftovers that a run once built as tables or views. On a shared engine, only the datasets of `actions` are listed. */
export async function findForgotten(
  project: ProjectCopy & { readonly graph: Graph },
  actions: readonly Action[],
  warehouse: Warehouse,
): Promise<StoredTable[]> {
  const look = async (): Promise<StoredTable[]> => {
    const datasets = await describeDatasets(actions.filter(buildsTable), warehouse);
    const found: StoredTable[] = [];
    for (const table of await findLeftovers(project, datasets, warehouse)) {
      // Only the provenance of an assertion does not say whether its rows can be built again.
      const stored = (await warehouse.recall(table))?.incremental !== undefined && (await warehouse.describe(table));
      if (stored) found.push(stored);
    }
    return found;
  };
  // An account may build tables in a dataset that it may not list.
  return (await unlessUserError(look())) ?? [];
}

export function forgottenNotices(tables: readonly StoredTable[]): string[] {
  if (tables.length === 0) return [];
  const names = tables.map(({ table }) => shortName(table));
  return [
    `Still stored, but no longer defined: ${listSome(names, MOST_NAMED)}. To drop one, run ${suggest("migrate", "--drop", "TABLE")}.`,
  ];
}

/** To revert a commit does not undo its rename. The table would start from nothing, and its readers lose the past. */
export async function refuseRevertedRename(
  action: Action,
  forgotten: readonly StoredTable[],
  warehouse: Warehouse,
): Promise<void> {
  const { target, place } = action;
  const holder = forgotten.find(
    ({ table, provenance }) =>
      isSameTable(target, { ...table, name: target.name }) &&
      provenance?.incremental &&
      provenance.renamedFrom?.includes(target.name),
  );
  if (!holder || !keepsEarlierRows(action)) return;
  const own = await warehouse.describe(target);
  if (own?.kind === "table") return;
  const other = shortName(holder.table);
  throw new UserError({
    code: "reverted-rename",
    message: `${shortName(target)} would start from nothing, as it was renamed and its rows are now in ${other}.`,
    hint: `To take them back, ${own ? "drop the view of this name, and " : ""}add renamedFrom: "${asWritten(holder.table, action)}" to its config. To start anew, first use ${suggest("migrate", "--drop", other)}.`,
    place,
  });
}

/** The name of a table beside the action's, without the environment's prefix. */
const asWritten = ({ name }: TableName, action: Action): string =>
  name.slice(action.target.name.length - writtenTarget(action).name.length);

/** For an action that has no table yet: a warning if a forgotten table beside it has just the columns that it will have. */
export function suspectedRenames(
  action: Action,
  columns: readonly Field[] | undefined,
  forgotten: readonly StoredTable[],
): Diagnostic[] {
  const { target } = action;
  return forgotten
    .filter(({ kind, table }) => kind === "table" && table.dataset === target.dataset)
    .filter((stored) => columns && diffColumns(stored.columns, columns).length === 0)
    .map(({ table }) => ({
      code: "possible-rename",
      severity: "warning",
      message: `${shortName(target)} starts from nothing, but has the columns of ${shortName(table)}, which the project no longer defines.`,
      hint: `If it was renamed, keep its rows with renamedFrom: "${asWritten(table, action)}".`,
    }));
}

/** A copy of the project for development sees production's tables as undefined, and must not offer to drop them. */
function ownershipIn(
  graph: Graph,
  { settings, overrides = {} }: ProjectCopy,
  inDatasets: ReadonlySet<string>,
): (table: TableName) => boolean {
  const { defaultDatabase, defaultSchema, assertionSchema, vars = {} } = overrides;
  const isMoved =
    Boolean(settings.environment || defaultDatabase || defaultSchema || assertionSchema) ||
    Object.keys(vars).length > 0;
  const inProduction = new Set(graph.actions.map((action) => fullName(writtenTarget(action))));
  const names = new Set(graph.actions.map(({ target }) => target.name));
  // Production, which has no prefix, sees the tables of the environments that have one.
  const ownPrefix = withPrefix("", settings.tablePrefix);
  const foreign = (settings.environment?.otherPrefixes ?? []).filter((prefix) => !ownPrefix.startsWith(prefix));
  return (table) => {
    if (foreign.some((prefix) => table.name.startsWith(prefix))) return false;
    // Where other settings have moved the actions, nothing says where they were. So a namesake may be production's.
    const mayBeOriginal = isMoved && (!inDatasets.has(fullName(table)) || names.has(table.name));
    return followsNaming(table, settings) && !inProduction.has(fullName(table)) && !mayBeOriginal;
  };
}
