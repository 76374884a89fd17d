import { isRoutine, type Action } from "../model/action.js";
import type { StoredRoutine, StoredTable, Warehouse } from "../warehouse/warehouse.js";

/** The table, view or routine that the action has left under its own name. */
export function describeOutput(action: Action, warehouse: Warehouse): Promise<StoredTable | StoredRoutine | undefined> {
  const { target } = action;
  return isRoutine(action) ? warehouse.describeRoutine(target, action.routine) : warehouse.describe(target);
}
