import type { Diagnostic } from "../base/diagnostic.js";
import type { Action } from "../model/action.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import type { Plan } from "./plan.js";
import type { Snapshot } from "./skipping/snapshot.js";

/** What one step has at hand. */
export interface Inquiry {
  readonly plan: Plan;
  readonly warehouse: Warehouse;
  readonly snapshot: Snapshot;
  readonly signal?: AbortSignal;
  /** Tells the user at once of what the action is about to remove. Absent where nothing is run. */
  readonly warn?: (action: Action, warnings: readonly Diagnostic[]) => void;
}
