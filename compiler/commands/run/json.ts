import type { Diagnostic } from "../../base/diagnostic.js";
import type { PlainValue } from "../../base/plain-value.js";
import { shortName } from "../../base/table-name.js";
import type { Action } from "../../model/action.js";
import type { Need, RunPlan } from "../../run/plan.js";
import { hasSucceeded, type ActionResult, type RunResult, type Status } from "../../run/result.js";
import { rowObjects } from "../../terminal/rows.js";
import type { Tally } from "../../warehouse/provenance.js";
import { explain } from "./reasons.js";
import { tallyReport } from "./text.js";

export interface ActionReport {
  /** `dataset.table`. */
  readonly name: string;
  readonly type: Action["kind"];
  readonly status: Status;
  readonly milliseconds: number;
  /** How many rows the published table has. */
  readonly rows?: number;
  /** Why it was not skipped, as a clause. */
  readonly reason?: string;
  /** The partitions that a partitioned job replaced, such as `2024-12-13`. */
  readonly partitions?: readonly string[];
  /** What became of the new rows when the table was last built, if it has an error table. */
  readonly tally?: Tally;
  /** The absolute paths that a load read. */
  readonly files?: readonly string[];
  /** Why an action that was not selected ran. */
  readonly neededBecause?: Need;
  /** For an audit, the table whose new rows it checked before they were published. */
  readonly audited?: string;
  readonly failingRows?: { readonly count: number; readonly first: readonly Record<string, PlainValue>[] };
  readonly blockedBy?: string;
  readonly diagnostics: readonly Diagnostic[];
}

/** Each member is absent where it does not apply. */
export interface EnvironmentReport {
  readonly environment?: string;
  readonly deferTo?: string;
  /** What was read from that environment, by its `dataset.table` there. */
  readonly deferred?: readonly string[];
}

export function environmentReport({ environment, deferred }: RunPlan): EnvironmentReport {
  const deferTo = environment?.deferTo?.name;
  return {
    ...(environment?.name && { environment: environment.name }),
    ...(deferTo && { deferTo, deferred: deferred.map(({ nameThere }) => shortName(nameThere)) }),
  };
}

/** What `run --json` prints, and the library's `run` gives. */
export interface RunReport extends EnvironmentReport {
  /** False if an action failed or was blocked, or under `warnError` if one warned. */
  readonly ok: boolean;
  readonly milliseconds: number;
  /** Absent on an engine that charges nothing. */
  readonly bytesBilled?: number;
  /** What to know of the run as a whole, such as real rows that were kept, or housekeeping that failed. */
  readonly notices: readonly string[];
  /** Set for a run in the synthetic warehouse, with the tables and functions that were made up. */
  readonly synthetic?: { readonly madeUp: readonly string[] };
  readonly actions: readonly ActionReport[];
}

export function runReport(run: RunResult): RunReport {
  const { plan, actions, milliseconds, bytesBilled, notices } = run;
  const needs = new Map<Action, Need | undefined>(plan.steps.map((step) => [step.action, step.need]));
  return {
    ok: hasSucceeded(run),
    ...environmentReport(plan),
    milliseconds,
    bytesBilled,
    notices,
    synthetic: plan.madeUp && { madeUp: plan.madeUp },
    actions: actions.map((result) => actionReport(result, needs.get(result.action))),
  };
}

/** The report with only the number of each assertion's failing rows. */
export function withoutCells(report: RunReport): RunReport {
  const actions = report.actions.map(({ failingRows, ...action }) => ({
    ...action,
    failingRows: failingRows && { count: failingRows.count, first: [] },
  }));
  return { ...report, actions };
}

export function actionReport(result: ActionResult, neededBecause?: Need): ActionReport {
  const { action, audited, blockedBy, failingRows } = result;
  return {
    name: shortName(action.target),
    type: action.kind,
    status: result.status,
    milliseconds: result.milliseconds,
    rows: result.rowCount,
    reason: result.reason && explain(result.reason),
    partitions: result.partitions,
    tally: result.tally && tallyReport(result.tally),
    files: result.files?.map(({ path }) => path),
    neededBecause,
    audited: audited && shortName(audited.target),
    failingRows: failingRows && { count: failingRows.count, first: rowObjects(failingRows) },
    blockedBy: blockedBy && shortName(blockedBy.target),
    diagnostics: result.diagnostics,
  };
}
