import { distinctDiagnostics, isWarning, UserError, type Diagnostic } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import { buildsTable, type Action } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import type { Tally } from "../warehouse/provenance.js";
import type { FailingRows, LoadedFile, RowChanges, ScriptResult, Settlement } from "../warehouse/warehouse.js";
import type { RunPlan } from "./plan.js";
import type { Reason } from "./skipping/index.js";

export type Status = "built" | "unchanged" | "substituted" | "passed" | "warned" | "failed" | "blocked";

export interface ActionResult {
  readonly action: Action;
  readonly status: Status;
  /** Milliseconds since 1970. */
  readonly startedAt: number;
  readonly milliseconds: number;
  /** How many rows the published table has. */
  readonly rowCount?: number;
  readonly changes?: RowChanges;
  /** Why it was not skipped. */
  readonly reason?: Reason;
  /** The labels of the partitions that a partitioned job replaced. */
  readonly partitions?: readonly string[];
  /** What a load read. */
  readonly files?: readonly LoadedFile[];
  /** What became of the new rows when the table was last built, if it has an error table. */
  readonly tally?: Tally;
  readonly failingRows?: FailingRows;
  /** For an audit, the table whose unpublished rows it saw. */
  readonly audited?: Action;
  /** The failure that kept this action from running. Absent if the run was stopped. */
  readonly blockedBy?: Action;
  readonly diagnostics: readonly Diagnostic[];
}

export interface RunResult extends Settlement {
  readonly id: string;
  readonly plan: RunPlan;
  /** In run order, each table followed by its audits. */
  readonly actions: readonly ActionResult[];
  /** Milliseconds since 1970. */
  readonly startedAt: number;
  readonly milliseconds: number;
}

/** Told of a run's progress. A table and its audits finish together. */
export interface RunListener {
  started?(action: Action): void;
  /** An action cannot go on until another run lets go of a table. */
  waiting?(message: string): void;
  /** Comes before the action removes rows or columns for good. If it then succeeds, its result has these too. */
  warned?(action: Action, warnings: readonly Diagnostic[]): void;
  finished?(results: readonly ActionResult[]): void;
}

export function isFailure({ status }: Pick<ActionResult, "status">): boolean {
  return status === "failed" || status === "blocked";
}

export function blocked(action: Action, blockedBy: Action | undefined): ActionResult {
  return { action, status: "blocked", startedAt: Date.now(), milliseconds: 0, blockedBy, diagnostics: [] };
}

/** An engine knows only that a table is missing, and not that the project has disabled it. */
export function explainDisabled(result: ActionResult, graph: Graph): ActionResult {
  const disabled = graph.dependenciesOf(result.action).filter((parent) => parent.disabled);
  const diagnostics = result.diagnostics.map((problem) => {
    const isMissing = problem.code === "unknown-table" || problem.code === "not-found";
    const cause = isMissing && disabled.find(({ target }) => problem.message.includes(`${shortName(target)} `));
    if (!cause) return problem;
    const hint = `It is disabled in ${cause.place.file}, so no run builds it. Enable it, or disable this action too.`;
    return { ...problem, hint };
  });
  return { ...result, diagnostics };
}

/** Nor does it know that the missing table is the one which this action is about to make. */
export function explainOwnTable(result: ActionResult): ActionResult {
  const { kind, target } = result.action;
  const remedy =
    kind === "incremental"
      ? "Put the statement inside ${when(incremental(), `...`)}, which leaves it out of a first run."
      : "Create it earlier in the action, with CREATE TABLE IF NOT EXISTS.";
  const hint = `This action makes that table, so on a first run it does not exist yet. ${remedy}`;
  const isOwn = ({ code, message }: Diagnostic): boolean =>
    code === "unknown-table" && message.includes(` ${shortName(target)} `);
  if (!buildsTable(result.action) || !result.diagnostics.some(isOwn)) return result;
  return { ...result, diagnostics: result.diagnostics.map((one) => (isOwn(one) ? { ...one, hint } : one)) };
}

export type Outcome = Pick<ActionResult, "status"> & Partial<Omit<ActionResult, "action">>;

/** A problem with no place is the action's as a whole. Being stopped is no fault of any line. */
export function problemsOf(action: Action, { diagnostics }: UserError): Diagnostic[] {
  return distinctDiagnostics(
    diagnostics.map(({ place = action.place, ...problem }) =>
      problem.code === "interrupted" ? problem : { ...problem, place },
    ),
  );
}

/** Times an action's work. A problem of the user's is its outcome, and no longer an exception. */
export async function attempt(action: Action, work: () => Promise<Outcome>): Promise<ActionResult> {
  const startedAt = Date.now();
  const outcome = await work().catch((error: unknown): Outcome => {
    if (!(error instanceof UserError)) throw error;
    return { status: "failed", diagnostics: problemsOf(action, error) };
  });
  const isWarned = outcome.status === "built" && outcome.diagnostics?.some(({ code }) => code === "assert-failed");
  const status = isWarned ? "warned" : outcome.status;
  return { action, startedAt, milliseconds: Date.now() - startedAt, diagnostics: [], ...outcome, status };
}

export const notice = (message: string): Diagnostic => ({ code: "notice", severity: "note", message });

export const noticesOf = ({ notices, warnings = [] }: ScriptResult): Diagnostic[] => [
  ...warnings,
  ...notices.map(notice),
];

/** Whether the run as a whole counts as a success. */
export function hasSucceeded({ plan, actions }: RunResult): boolean {
  const hasWarned = actions.some(({ diagnostics }) => diagnostics.some(isWarning));
  return !actions.some(isFailure) && !(plan.failsOnWarnings && hasWarned);
}
