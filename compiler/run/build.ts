import type { QueryAction } from "../lower/create.js";
import type { Provenance } from "../warehouse/provenance.js";
import { usingDraft } from "../warehouse/using-draft.js";
import type { Draft, StoredTable } from "../warehouse/warehouse.js";
import { hasContract } from "./contract.js";
import type { Inquiry } from "./inquiry.js";
import type { BuildStep } from "./plan.js";
import type { ActionResult, Outcome } from "./result.js";
import { waitsForRules } from "./rules.js";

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
export interface Build extends Inquiry {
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
