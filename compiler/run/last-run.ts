// The record of the last run lies beside the warehouse, for the page and for `export`. It is only a report: no run reads it
// to decide anything, so losing it is harmless.

import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isError } from "../base/diagnostic.js";
import { writeWhole } from "../base/files.js";
import { fullName } from "../base/table-name.js";
import { isRecord } from "../base/validate.js";
import { prepareFolder, WORK_FOLDER } from "../base/work-folder.js";
import type { Action } from "../model/action.js";
import { chooseEngine, warehouseFileOf, type WarehouseRequest } from "../warehouse/index.js";
import type { ActionResult, RunResult, Status } from "./result.js";
import { fingerprintsOf } from "./skipping/fingerprint.js";

const VERSION = 1;

/** How an action last ended. */
export interface RecordedAction {
  /** With its project. */
  readonly name: string;
  readonly status: Status;
  /** Milliseconds since 1970. */
  readonly startedAt: number;
  readonly milliseconds: number;
  readonly failingRows?: number;
  readonly blockedBy?: string;
  readonly error?: RecordedError;
  /** Of its SQL and config as they were then. Release 0.1.0 left none. */
  readonly fingerprint?: string;
}

/** An action's first error. Its words may quote a cell or a path, so a page must choose which to show. */
export interface RecordedError {
  readonly code: string;
  /** The line of the action's own file that it is about. */
  readonly line?: number;
  /** Release 0.1.0 left none. */
  readonly message?: string;
  readonly hint?: string;
}

/** Of the action as the project has it, without the mark that a synthetic run gives it. */
export function recordedFingerprint(action: Action): string {
  const { sql, config } = fingerprintsOf(action.onMadeUpRows ? { ...action, onMadeUpRows: undefined } : action);
  return sql + config;
}

export interface LastRun {
  readonly version: typeof VERSION;
  readonly startedAt: number;
  readonly milliseconds: number;
  readonly bytesBilled?: number;
  readonly actions: readonly RecordedAction[];
  /** All other actions, as earlier runs left them. Those of another schema suffix or other vars are among them. */
  readonly earlier: readonly RecordedAction[];
}

/** Each environment in each warehouse has a record of its own. One that lives in memory has none. */
export function lastRunFile(request: WarehouseRequest): string | undefined {
  const file = warehouseFileOf(request);
  const { name } = request.settings.environment ?? {};
  const ending = name ? `${name}.run.json` : "run.json";
  if (file === undefined) return join(request.projectFolder, WORK_FOLDER, `${chooseEngine(request)}.${ending}`);
  return existsSync(file) ? `${file}.${ending}` : undefined;
}

/** A record that is missing, damaged or of another version counts as none: the next run writes a new one. */
export function readLastRun(request: WarehouseRequest): LastRun | undefined {
  const file = lastRunFile(request);
  try {
    const stored: unknown = file && JSON.parse(readFileSync(file, "utf8"));
    return isLastRun(stored) ? stored : undefined;
  } catch {
    return undefined;
  }
}

function isLastRun(stored: unknown): stored is LastRun {
  if (!isRecord(stored) || stored.version !== VERSION) return false;
  return [stored.actions, stored.earlier].every((list) => Array.isArray(list) && list.every(isRecord));
}

/** Leaves the record of a run. If it cannot be written, the result comes back with a notice. */
export function recordRun(result: RunResult, request: WarehouseRequest): RunResult {
  const file = lastRunFile(request);
  if (!file || result.actions.length === 0) return result;
  const record = recordOf(result, readLastRun(request));
  try {
    prepareFolder(dirname(file));
    writeWhole(file, JSON.stringify(record));
    return result;
  } catch (error) {
    const notice = `No record of this run was left for the page: ${(error as Error).message}`;
    return { ...result, notices: [...result.notices, notice] };
  }
}

function recordOf({ actions: results, startedAt, milliseconds, bytesBilled }: RunResult, before?: LastRun): LastRun {
  const actions = results.map(recordedAction);
  const ran = new Set(actions.map(({ name }) => name));
  const earlier = [...(before?.earlier ?? []), ...(before?.actions ?? [])].filter(({ name }) => !ran.has(name));
  return { version: VERSION, startedAt, milliseconds, bytesBilled, actions, earlier };
}

function recordedAction(result: ActionResult): RecordedAction {
  const { action, status, startedAt, milliseconds, failingRows, blockedBy } = result;
  const error = result.diagnostics.find(isError);
  return {
    name: fullName(action.target),
    status,
    startedAt,
    milliseconds,
    failingRows: failingRows?.count,
    blockedBy: blockedBy && fullName(blockedBy.target),
    error: error && {
      code: error.code,
      line: error.place?.file === action.place.file ? error.place.line : undefined,
      message: error.message,
      hint: error.hint,
    },
    fingerprint: recordedFingerprint(action),
  };
}
