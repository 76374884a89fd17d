import { fenced } from "../fence.js";
import type { Branch, ScratchSpace } from "../index.js";
import { BigQueryWarehouse } from "./bigquery-warehouse.js";
import type { BigQueryOptions } from "./connect.js";
import { withScratchDataset } from "./scratch-dataset.js";

/** All branches share one new dataset, from which they can read production but never write to it. */
export function withScratchSpace<T>(
  options: BigQueryOptions,
  work: (space: ScratchSpace) => Promise<T>,
): Promise<{ outcome: T; notices: string[] }> {
  return withScratchDataset(options, async (destination) => {
    const { dataset } = destination;
    // The record of what was built, and the locks, go in that dataset too.
    const unfenced = await BigQueryWarehouse.open({ ...options, home: dataset });
    const warehouse = fenced(unfenced, (name) => name.project === dataset.project && name.dataset === dataset.dataset);
    const branch = async (): Promise<Branch> => ({ warehouse, destination, shareWithMain: async (from) => from });
    let tables = 0;
    try {
      return await work({
        main: branch,
        fork: branch,
        newTableName: () => ({ ...dataset, name: `difference_${++tables}` }),
      });
    } finally {
      await warehouse.close();
    }
  });
}
