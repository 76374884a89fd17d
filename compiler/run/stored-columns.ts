import { existsSync } from "node:fs";
import { UserError } from "../base/diagnostic.js";
import { fullName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import { growsByQuery } from "../lower/index.js";
import type { Graph } from "../model/graph.js";
import { warehouseFileOf, withWarehouse, type WarehouseRequest } from "../warehouse/index.js";

/**
 * The columns that the project's incremental tables have in its local warehouse, by full name. There are none if there
 * is no such file, if the next run would not use it, or if it cannot be read just now: `check` must work beside a run.
 */
export async function storedIncrementalColumns(
  graph: Graph,
  request: WarehouseRequest,
): Promise<Map<string, readonly Field[]>> {
  const columns = new Map<string, readonly Field[]>();
  const actions = graph.actions.filter((action) => !action.disabled && growsByQuery(action));
  if (actions.length === 0) return columns;
  try {
    const file = warehouseFileOf(request);
    if (file === undefined || !existsSync(file)) return columns;
    await withWarehouse({ ...request, readOnly: true }, async (warehouse) => {
      for (const { target } of actions) {
        const stored = await warehouse.describe(target);
        if (stored?.kind === "table") columns.set(fullName(target), stored.columns);
      }
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
  return columns;
}
