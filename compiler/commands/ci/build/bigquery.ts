import type { TableName } from "../../../base/table-name.js";
import { wholeTable } from "../../../lower/script.js";
import { buildsTable } from "../../../model/action.js";
import { BigQueryWarehouse } from "../../../warehouse/bigquery/bigquery-warehouse.js";
import { withScratchDataset, type ScratchDataset } from "../../../warehouse/bigquery/scratch-dataset.js";
import { bigQueryOptionsOf } from "../../../warehouse/index.js";
import type { Warehouse } from "../../../warehouse/warehouse.js";
import type { Scope, Side } from "../scope/scope.js";
import { Relocation } from "./relocation.js";
import { runPart } from "./run-part.js";
import { fenced } from "./trespass.js";
import type { Noted, Site, Workshop, WorkshopRequest } from "./workshop.js";

/** Builds each side's changed part in one new dataset, and reads all the rest from production. */
export async function withBigQueryWorkshop<T extends Noted>(
  request: WorkshopRequest,
  work: (workshop: Workshop) => Promise<T>,
): Promise<T> {
  const { folder, settings } = request.scope.head.version;
  const options = bigQueryOptionsOf({ ...request, projectFolder: folder, settings });
  const { outcome, notices } = await withScratchDataset(options, async (destination) => {
    const { dataset } = destination;
    // The record of what was built, and the lock, go in that dataset too.
    const unfenced = await BigQueryWarehouse.open({ ...options, home: dataset });
    const warehouse = fenced(unfenced, (name) => name.project === dataset.project && name.dataset === dataset.dataset);
    let tables = 0;
    try {
      return await work({
        warehouse,
        shared: [],
        siteFor: async (side) => bigQuerySite(side, { request, warehouse, destination }),
        newTableName: () => ({ ...dataset, name: `difference_${++tables}` }),
      });
    } finally {
      await warehouse.close();
    }
  });
  return { ...outcome, notes: [...outcome.notes, ...notices] };
}

interface Surroundings {
  readonly request: WorkshopRequest;
  readonly warehouse: Warehouse;
  readonly destination: ScratchDataset;
}

function bigQuerySite(side: Side, { request, warehouse, destination }: Surroundings): Site {
  const relocation = new Relocation(side, destination, side.name === "head" ? removedTables(request.scope) : []);
  return {
    leftOut: relocation.leftOut,
    warehouse,
    nameOf: (table) => relocation.find(table) ?? table,

    run(wanted, listener) {
      const actions = wanted.filter((action) => relocation.runs(action));
      return runPart({ side, actions, warehouse, listener, adapt: (action) => relocation.apply(action) }, request);
    },

    async read(table, storage) {
      const home = relocation.find(table);
      const stored = home && (await warehouse.describe(home));
      return stored && { from: wholeTable(home, storage), columns: stored.columns };
    },
  };
}

function removedTables({ base, head }: Scope): TableName[] {
  return base.actions
    .filter((action) => buildsTable(action) && !head.version.graph.find(action.target))
    .map(({ target }) => target);
}
