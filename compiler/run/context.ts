import type { Diagnostic } from "../base/diagnostic.js";
import type { QueryAction } from "../lower/table.js";
import { isRoutine, type Action } from "../model/action.js";
import { hasContract } from "../model/contract.js";
import type { Provenance } from "../warehouse/provenance.js";
import { usingDraft } from "../warehouse/using-draft.js";
import type { Draft, StoredRoutine, StoredTable, Warehouse } from "../warehouse/warehouse.js";
import { waitsForRules } from "./audits.js";
import type { BuildStep, RunPlan } from "./plan.js";
import type { ActionResult, Outcome } from "./result.js";
import type { WarehouseState } from "./skipping/inputs.js";

/** What one step has at hand. */
export interface StepContext {
  readonly plan: RunPlan;
  readonly warehouse: Warehouse;
  readonly state: WarehouseState;
  readonly signal?: AbortSignal;
  /** Tells the user at once of what the action is about to remove. Absent where nothing is run. */
  readonly warn?: (action: Action, warnings: readonly Diagnostic[]) => void;
}

export type Written = Pick<Outcome, "files" | "diagnostics">;

/** New rows that wait in a table of their own, from which a table and its error table are both written. */
export interface Intake {
  /** The action, with a query that gives the rows that are kept. Absent for a load. */
  readonly kept?: QueryAction;
  write(draft: Draft): Promise<Written>;
  /** Publishes the error table. That comes first, so that a run which is cut short loses no row. */
  publishErrors(): Promise<Pick<Provenance, "tally" | "rules">>;
}

/** All that is at hand while one table is built. */
export interface Build extends StepContext {
  readonly step: BuildStep;
  /** The table as the step found it. */
  readonly stored: StoredTable | undefined;
  /** Receives each audit's result, which stands even if publishing then fails. */
  readonly audits: ActionResult[];
  readonly intake?: Intake;
  /** An incremental table is audited and published again, but its query would only repeat rows. */
  readonly addsNothing?: boolean;
}

/** Lends `work` a draft of the table. */
export function withDraft<T>({ step, warehouse }: Build, work: (draft: Draft) => Promise<T>): Promise<T> {
  const { action, audits } = step;
  const audited = audits.length > 0 || hasContract(action) || waitsForRules(action, warehouse);
  return usingDraft(warehouse.draft(action.target, { action, audited }), work);
}

/** The table, view or routine that the action has left under its own name. */
export function describeOutput(action: Action, warehouse: Warehouse): Promise<StoredTable | StoredRoutine | undefined> {
  const { target } = action;
  return isRoutine(action) ? warehouse.describeRoutine(target, action.routine) : warehouse.describe(target);
}
