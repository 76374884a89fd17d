// The history is an ordinary table, `sqlxc_history` in the default dataset, with a row for each run and each rollback.
// It holds names, times, counts and codes. It holds no message, as a message may quote a cell. No run reads it, so losing
// it is harmless. Its columns are a stored format: docs/history.md lists them.

import { isError, UserError } from "../../base/diagnostic.js";
import { shortName, type TableName } from "../../base/table-name.js";
import { MICROS_PER_MILLISECOND } from "../../base/temporal/calendar.js";
import { arrayOf, BOOL, INT64, STRING, structOf, TIMESTAMP, type SqlType } from "../../base/types.js";
import type { Value } from "../../base/values.js";
import type { Settings } from "../../dataform/project/settings.js";
import { shownPath } from "../../load/find-files.js";
import { applyNaming } from "../../model/naming.js";
import { ruleNameIn } from "../../run/audits.js";
import { recordRun } from "../../run/last-run.js";
import { hasSucceeded, type ActionResult, type RunResult } from "../../run/result.js";
import type { WarehouseRequest } from "../../warehouse/index.js";
import { historyNameIn } from "../../warehouse/provenance.js";
import type { Log, Warehouse } from "../../warehouse/warehouse.js";
import { explain } from "../run/reasons.js";

/** Long enough to compare a month with the same one of last year. */
const KEPT_DAYS = 400;
const MOST_FILES = 100;

/** What became of an action. Times are milliseconds since 1970. */
export interface PastAction {
  /** `dataset.table`. */
  readonly name: string;
  readonly type: string;
  readonly status: string;
  readonly startedAt: number;
  readonly milliseconds: number;
  readonly reason?: string;
  readonly rowCount?: number;
  readonly rowsAdded?: number;
  readonly rowsChanged?: number;
  readonly rowsRemoved?: number;
  readonly rowsSetAside?: number;
  readonly failingRows?: number;
  readonly bytesBilled?: number;
  readonly errorCode?: string;
  /** The table that an audit is of. */
  readonly audited?: string;
  readonly partitions?: readonly string[];
  readonly files?: readonly string[];
  readonly rules?: readonly { readonly name: string; readonly rowCount: number; readonly outOf: number }[];
}

export interface PastRun {
  readonly runId: string;
  readonly command: "run" | "rollback";
  readonly environment?: string;
  readonly startedAt: number;
  readonly milliseconds: number;
  readonly ok: boolean;
  readonly bytesBilled?: number;
  /** The dates of `--from` and `--to`. */
  readonly rangeFrom?: string;
  readonly rangeTo?: string;
  /** How many actions were skipped. They are not among `actions`. */
  readonly unchanged: number;
  readonly actions: readonly PastAction[];
}

export function totalOf(run: PastRun, key: "rowsAdded" | "rowsChanged" | "rowsRemoved"): number | undefined {
  const counts = run.actions.flatMap((action) => action[key] ?? []);
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
}

const columnsOf = <T>(types: Record<keyof T & string, SqlType>): { name: string; type: SqlType }[] =>
  Object.entries<SqlType>(types).map(([key, type]) => ({ name: key.replace(/[A-Z]/g, "_$&").toLowerCase(), type }));

const keyOf = (column: string): string => column.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

const ACTION_COLUMNS = columnsOf<PastAction>({
  name: STRING,
  type: STRING,
  status: STRING,
  startedAt: TIMESTAMP,
  milliseconds: INT64,
  reason: STRING,
  rowCount: INT64,
  rowsAdded: INT64,
  rowsChanged: INT64,
  rowsRemoved: INT64,
  rowsSetAside: INT64,
  failingRows: INT64,
  bytesBilled: INT64,
  errorCode: STRING,
  audited: STRING,
  partitions: arrayOf(STRING),
  files: arrayOf(STRING),
  rules: arrayOf(structOf(columnsOf({ name: STRING, rowCount: INT64, outOf: INT64 }))),
});

export const RUN_COLUMNS = columnsOf<PastRun>({
  runId: STRING,
  command: STRING,
  environment: STRING,
  startedAt: TIMESTAMP,
  milliseconds: INT64,
  ok: BOOL,
  bytesBilled: INT64,
  rangeFrom: STRING,
  rangeTo: STRING,
  unchanged: INT64,
  actions: arrayOf(structOf(ACTION_COLUMNS)),
});

function toValue(plain: unknown, type: SqlType): Value {
  if (type.kind === "ARRAY") return ((plain ?? []) as unknown[]).map((element) => toValue(element, type.element));
  if (plain === undefined) return null;
  if (type.kind === "STRUCT")
    return type.fields.map((field) => toValue((plain as Record<string, unknown>)[keyOf(field.name)], field.type));
  if (typeof plain !== "number") return plain as string | boolean;
  return BigInt(Math.round(plain)) * (type.kind === "TIMESTAMP" ? MICROS_PER_MILLISECOND : 1n);
}

function fromValue(value: Value, type: SqlType): unknown {
  const items = value as readonly Value[];
  if (value === null) return undefined;
  if (type.kind === "ARRAY") return items.map((element) => fromValue(element, type.element));
  if (type.kind === "STRUCT") {
    const members = type.fields.map((field, index) => [keyOf(field.name), fromValue(items[index] ?? null, field.type)]);
    return Object.fromEntries(members);
  }
  return typeof value === "bigint" ? Number(value / (type.kind === "TIMESTAMP" ? MICROS_PER_MILLISECOND : 1n)) : value;
}

export const pastRunIn = (row: readonly Value[]): PastRun => fromValue(row, structOf(RUN_COLUMNS)) as PastRun;

/** Each environment has its own. */
export function historyTable(settings: Settings): TableName {
  const { defaultDatabase: project, defaultSchema: dataset = "sqlxc" } = settings;
  const name = historyNameIn(settings);
  return { ...applyNaming({ project, dataset, name }, settings), name };
}

/** Gives a notice if it could not be done. */
export async function addToHistory(run: PastRun, warehouse: Warehouse, settings: Settings): Promise<string[]> {
  const log: Log = {
    table: historyTable(settings),
    description: "What each run of sqlxc did. It holds no cell values, and may be dropped.",
    columns: RUN_COLUMNS,
    timeColumn: "started_at",
    keptDays: KEPT_DAYS,
    listColumn: "actions",
  };
  const row = toValue({ ...run, environment: settings.environment?.name }, structOf(RUN_COLUMNS));
  try {
    await warehouse.appendToLog(log, row as readonly Value[]);
    return [];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [`This ${run.command} is missing from the history. ${error.message}`];
  }
}

/** Leaves a run in the history and as the last run. One that found nothing to do writes nothing to the warehouse. */
export async function keepRecords(ran: RunResult, warehouse: Warehouse, request: WarehouseRequest): Promise<RunResult> {
  const result = recordRun(ran, request);
  const { id, plan, startedAt, milliseconds, bytesBilled } = result;
  const eventful = result.actions.filter(({ status }) => status !== "unchanged");
  if (eventful.length === 0) return result;
  const run: PastRun = {
    runId: id,
    command: "run",
    startedAt,
    milliseconds,
    ok: hasSucceeded(result),
    bytesBilled,
    rangeFrom: plan.range.from,
    rangeTo: plan.range.to,
    unchanged: result.actions.length - eventful.length,
    actions: await Promise.all(eventful.map((one) => pastActionOf(one, result, warehouse))),
  };
  return { ...result, notices: [...result.notices, ...(await addToHistory(run, warehouse, request.settings))] };
}

async function pastActionOf(result: ActionResult, run: RunResult, warehouse: Warehouse): Promise<PastAction> {
  const { action, status, startedAt, milliseconds, reason, rowCount, changes, partitions, files, audited } = result;
  const name = shortName(action.target);
  const hasCounts = status === "built" && action.rules?.length;
  const { rules } = (hasCounts && (await warehouse.recall(action.target))) || {};
  return {
    name,
    type: action.kind,
    status,
    startedAt,
    milliseconds,
    reason: reason && explain(reason),
    rowCount,
    rowsAdded: changes?.added,
    rowsChanged: changes?.changed,
    rowsRemoved: changes?.removed,
    rowsSetAside: result.tally?.setAside,
    failingRows: result.failingRows?.count,
    bytesBilled: run.bytesByAction?.get(name),
    errorCode: result.diagnostics.find(isError)?.code,
    audited: audited && shortName(audited.target),
    partitions,
    files: files?.slice(0, MOST_FILES).map(({ path }) => shownPath(path, run.plan.projectFolder)),
    rules: rules?.map(({ rule, rows, outOf }) => ({ name: ruleNameIn(rule), rowCount: rows, outOf })),
  };
}
