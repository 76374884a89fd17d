import { fullName, type TableName } from "../../base/table-name.js";
import type { Overrides, Settings } from "../../dataform/project/settings.js";
import { writtenTarget } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import { followsNaming } from "../../model/naming.js";
import type { ProjectDataset } from "../../run/source.js";
import type { Warehouse } from "../../warehouse/warehouse.js";

/** What an engine keeps for itself: state, and work under way. */
const OWN_NAME = /^_?sqlxc_/;

/** Which copy of the project is meant. */
export interface Naming {
  readonly settings: Settings;
  /** Those of the settings that the command gave. */
  readonly overrides?: Overrides;
}

/** The tables in the project's datasets, or that it once published, that no action now names. */
export async function findLeftovers(
  { graph, ...naming }: Naming & { readonly graph: Graph },
  datasets: readonly ProjectDataset[],
  warehouse: Warehouse,
): Promise<TableName[]> {
  const inDatasets = datasets.flatMap(({ name: dataset, stored }) =>
    (stored?.tables ?? []).map((name) => ({ ...dataset, name })),
  );
  const published = await warehouse.listPublished();
  const tables = new Map([...inDatasets, ...published].map((table) => [fullName(table), table]));
  const isOwn = ownershipIn(graph, naming, new Set(inDatasets.map(fullName)));
  return [...tables.keys()]
    .sort()
    .flatMap((name) => tables.get(name) ?? [])
    .filter((table) => !graph.find(table) && !OWN_NAME.test(table.name) && isOwn(table));
}

/** A copy of the project for development sees production's tables as undefined, and must not offer to drop them. */
function ownershipIn(
  graph: Graph,
  { settings, overrides = {} }: Naming,
  inDatasets: ReadonlySet<string>,
): (table: TableName) => boolean {
  const { defaultDatabase, defaultSchema, assertionSchema, vars = {} } = overrides;
  const isMoved =
    Boolean(settings.environment || defaultDatabase || defaultSchema || assertionSchema) ||
    Object.keys(vars).length > 0;
  const inProduction = new Set(graph.actions.map((action) => fullName(writtenTarget(action))));
  const names = new Set(graph.actions.map(({ target }) => target.name));
  return (table) => {
    // Where other settings have moved the actions, nothing says where they were. So a namesake may be production's.
    const mayBeOriginal = isMoved && (!inDatasets.has(fullName(table)) || names.has(table.name));
    return followsNaming(table, settings) && !inProduction.has(fullName(table)) && !mayBeOriginal;
  };
}
