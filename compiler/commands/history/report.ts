import { counted, formatDuration, grouped, listSome } from "../../base/wording.js";
import { formatRange } from "../../lower/periods.js";
import type { LastRun } from "../../run/last-run.js";
import { formatGrid } from "../../terminal/grid.js";
import { formatBytes, formatMoment } from "../../terminal/text.js";
import { formatPartitions } from "../run/reasons.js";
import type { TableEvent } from "./index.js";
import { totalOf, type PastAction, type PastRun } from "./log.js";

const NAMES_SHOWN = 3;

type Column<T> = readonly [title: string, cell: (row: T) => string | number | undefined];

/** Numbers go to the right, and a column with nothing in it is left out. */
function gridOf<T>(all: readonly Column<T>[], rows: readonly T[]): string[] {
  const columns = all.filter(([, cell]) => rows.some((row) => (cell(row) ?? "") !== ""));
  const text = (cell: string | number = ""): string => (typeof cell === "number" ? grouped(cell) : cell);
  return formatGrid(
    columns.map(([title, cell]) => ({ title, alignRight: rows.some((row) => typeof cell(row) === "number") })),
    rows.map((row) => columns.map(([, cell]) => text(cell(row)))),
  );
}

const some = (names: readonly string[]): string => listSome(names, NAMES_SHOWN);

const billed = ({ bytesBilled }: PastRun | PastAction): string | undefined =>
  bytesBilled === undefined ? undefined : formatBytes(bytesBilled);

function outcomeOf({ actions, unchanged }: PastRun): string {
  const statuses = [...new Set(actions.map(({ status }) => status))];
  const parts = statuses.map((status) => {
    const names = actions.filter((action) => action.status === status).map(({ name }) => name);
    return status === "failed" || status === "rolled back" ? `${some(names)} ${status}` : `${names.length} ${status}`;
  });
  return [...parts, ...(unchanged > 0 ? [`${unchanged} unchanged`] : [])].join(", ");
}

export function formatRuns(runs: readonly PastRun[], lastRun: LastRun | undefined): string[] {
  const wasIdle = lastRun?.actions.every(({ status }) => status === "unchanged");
  const isNewer = lastRun && wasIdle && lastRun.startedAt > (runs[0]?.startedAt ?? 0);
  const idle = isNewer
    ? [`The last run from here, at ${formatMoment(lastRun.startedAt)} UTC, found nothing to do.`]
    : [];
  if (runs.length === 0) return ["The history has no run yet.", ...idle];
  const columns: Column<PastRun>[] = [
    ["started (UTC)", ({ startedAt }) => formatMoment(startedAt)],
    ["took", ({ milliseconds }) => formatDuration(milliseconds)],
    ["added", (run) => totalOf(run, "rowsAdded")],
    ["changed", (run) => totalOf(run, "rowsChanged")],
    ["removed", (run) => totalOf(run, "rowsRemoved")],
    ["billed", billed],
    ["actions", outcomeOf],
  ];
  return [...gridOf(columns, runs), ...(idle.length > 0 ? ["", ...idle] : [])];
}

function whyOf({ reason, files = [] }: PastAction): string {
  const unnamed = files.filter((file) => !reason?.includes(file));
  return [reason ?? [], unnamed.length > 0 ? `read ${some(files)}` : []].flat().join("; ");
}

function storyOf(event: TableEvent): string {
  const {
    partitions = [],
    rangeFrom,
    rangeTo,
    causes,
    audits,
    rules = [],
    rowsSetAside,
    failingRows,
    errorCode,
  } = event;
  const range = formatRange({ from: rangeFrom, to: rangeTo });
  const roots = some(causes.map((cause) => `${cause.name}: ${whyOf(cause)}`));
  const failing = ({ name, failingRows: rows = 0, errorCode: code }: PastAction): string =>
    code ? `${name}: ${code}` : `${name} found ${counted(rows, "row")}`;
  return [
    whyOf(event) + (roots && ` (${roots})`),
    partitions.length > 0 ? formatPartitions(partitions) : range,
    failingRows ? `found ${counted(failingRows, "row")}` : "",
    audits.length > 0 ? some(audits.map(failing)) : errorCode && `error ${errorCode}`,
    rowsSetAside ? `${grouped(rowsSetAside)} set aside` : "",
    some(
      rules.filter(({ rowCount }) => rowCount > 0).map(({ name, rowCount }) => `rule ${name}: ${grouped(rowCount)}`),
    ),
  ]
    .filter(Boolean)
    .join("; ");
}

export function formatTableHistory(events: readonly TableEvent[], name: string): string[] {
  if (events.length === 0) return [`The history has no such run of ${name}.`];
  const columns: Column<TableEvent>[] = [
    ["started (UTC)", ({ startedAt }) => formatMoment(startedAt)],
    ["status", ({ status }) => status],
    ["took", ({ milliseconds }) => formatDuration(milliseconds)],
    ["rows", ({ rowCount }) => rowCount],
    ["added", ({ rowsAdded }) => rowsAdded],
    ["changed", ({ rowsChanged }) => rowsChanged],
    ["removed", ({ rowsRemoved }) => rowsRemoved],
    ["billed", billed],
    ["why", storyOf],
  ];
  return gridOf(columns, events);
}

/** What `history --json` prints, with times as text. */
export function historyReport(runs: readonly (PastRun | TableEvent)[]): unknown {
  const withTimes = (key: string, value: unknown): unknown =>
    key === "startedAt" ? new Date(value as number).toISOString() : value;
  return { ok: true, runs: JSON.parse(JSON.stringify(runs, withTimes)) as unknown };
}
