import type { Diagnostic } from "../base/diagnostic.js";
import type { Sql } from "../base/sql.js";
import type { BuildPlan } from "../lower/build-plan.js";
import type { Action } from "../model/action.js";
import type { RowChanges, StoredTable, Warehouse } from "../warehouse/warehouse.js";
import type { RunPlan, Step } from "./plan.js";
import type { ActionResult } from "./result.js";
import type { WarehouseState } from "./skipping/inputs.js";

/** What one step has at hand. */
export interface StepContext {
  readonly plan: RunPlan;
  readonly warehouse: Warehouse;
  readonly state: WarehouseState;
  /** Tells this run's publishings from those of any other. Absent where nothing is run. */
  readonly runId?: string;
  readonly signal?: AbortSignal;
  /** Tells the user at once of what the action is about to remove. Absent where nothing is run. */
  readonly warn?: (action: Action, warnings: readonly Diagnostic[]) => void;
  readonly onSql?: (action: Action, script: Sql) => void;
}

/** All that is at hand while one table is built. */
export interface Build extends StepContext {
  readonly step: Step;
  /** The table as the step found it. */
  readonly stored: StoredTable | undefined;
  /** What the step's action does to that table. */
  readonly lowered: BuildPlan;
  /** Receives each audit's result, which stands even if publishing then fails. */
  readonly audits: ActionResult[];
  /** Receives what each publishing of the table did to its rows. */
  readonly changes: RowChanges[];
}
