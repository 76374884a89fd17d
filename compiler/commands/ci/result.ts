import { isError, type Diagnostic } from "../../base/diagnostic.js";
import type { LeftOut } from "../../environment/relocation.js";
import type { Action } from "../../model/action.js";
import { isFailure, type ActionResult } from "../../run/result.js";
import type { Engine } from "../../warehouse/engine.js";
import type { TestResult } from "../test/index.js";
import type { TableChange } from "./compare/index.js";
import type { Change } from "./scope/changes.js";

/** What building the two sides showed. */
export interface Findings {
  /** What became of the head's actions, and of the unchanged ones that they need. */
  readonly results: readonly ActionResult[];
  readonly tables: readonly TableChange[];
  readonly leftOut: readonly LeftOut[];
  /** The tables and functions whose values were made up, the same for both sides. */
  readonly madeUp?: readonly string[];
  /** Absent on an engine that charges nothing. */
  readonly bytesBilled?: number;
  /** What a reader should know to judge the rest. */
  readonly notes: readonly string[];
}

export interface Review extends Findings {
  readonly base: { readonly ref: string; readonly commit: string };
  /** The project's folder from the top of the repository, with `/`; empty at the top. */
  readonly projectPath: string;
  readonly engine: Engine;
  /** Those of compiling and checking the head. */
  readonly diagnostics: readonly Diagnostic[];
  /** Whether the head compiles. If not, nothing else was done. */
  readonly compiles: boolean;
  readonly tests: readonly TestResult[];
  readonly changes: readonly Change[];
  /** The tables, as `dataset.table`, whose fixtures differ. */
  readonly changedFixtures: readonly string[];
  /** The actions that are as they were, but come after something that is not. */
  readonly downstream: readonly Action[];
}

/** A difference in the data is for people to judge, and never fails a review. */
export function hasPassed({ diagnostics, tests, results }: Review): boolean {
  return !diagnostics.some(isError) && tests.every(({ status }) => status === "passed") && !results.some(isFailure);
}
