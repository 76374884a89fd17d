// What an engine offers to `sqlxc doctor`: a place where tables can be built and nothing lasts, and the checks that only
// that engine can make of itself. The command adds the checks that are the same on every engine.

import type { Diagnostic } from "../base/diagnostic.js";
import type { DatasetName } from "../model/schema.js";
import type { Warehouse } from "./warehouse.js";

export interface Check {
  readonly id: string;
  readonly section: "access" | "publishing" | "questions";
  readonly title: string;
}

export interface Finding {
  /** `failed` means that sqlxc is not safe to rely on for this. `unknown` is a question that got no answer. */
  readonly status: "ok" | "warning" | "failed" | "needs billing" | "unknown" | "not tried";
  /** What the engine said to a question. */
  readonly answer?: "yes" | "no";
  /** Whole sentences. */
  readonly detail?: string;
}

export interface CheckupSpace {
  /** It writes nothing outside `dataset`. */
  readonly warehouse: Warehouse;
  readonly dataset: Required<DatasetName>;
  /** Makes one of the engine's own checks. It rejects with a `UserError` if the engine refuses a step of it. */
  examine(id: string): Promise<Finding>;
  /** What the engine's own checks have billed, beyond what the warehouse counts. */
  takeBytesBilled(): number;
}

export interface Checkup {
  /** What it will do and cost, in sentences. Nothing has been sent yet. */
  readonly announcement: readonly string[];
  /** The first of them says whether any job runs at all. */
  readonly checks: readonly Check[];
  needsBilling(problem: Diagnostic): boolean;
  /** The text without the names of the user's project and accounts. */
  redact(text: string): string;
  /** The space is removed however `work` ends. What could not be removed is added to `notices`. */
  withSpace(work: (space: CheckupSpace) => Promise<void>, notices: Set<string>): Promise<void>;
}

export interface CheckupOptions {
  /** The full name of a policy tag that the account may attach. No checkup can make one for itself. */
  readonly policyTag?: string;
}
