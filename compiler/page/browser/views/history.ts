import { formatDuration, grouped } from "../../../base/wording.js";
import type { PageAction, PageChart, PagePast } from "../../page-data.js";
import { drawing } from "../charts/chart.js";
import { html, type Child } from "../dom.js";
import { moment } from "../format.js";
import { card, grid, stateLabel } from "../parts.js";
import { project } from "../project.js";

const BYTES_PER_MIB = 2 ** 20;
const MS_PER_SECOND = 1000;

interface Measure {
  readonly label: string;
  readonly suffix?: string;
  readonly of: (past: PagePast) => number | undefined;
}

const ROWS: Measure = { label: "Rows", of: ({ rowCount }) => rowCount };
const CHANGES: readonly Measure[] = [
  { label: "Added", of: ({ rowsAdded }) => rowsAdded },
  { label: "Changed", of: ({ rowsChanged }) => rowsChanged },
  { label: "Removed", of: ({ rowsRemoved }) => rowsRemoved },
];
const TIME: Measure = { label: "Time", suffix: " s", of: ({ milliseconds }) => milliseconds / MS_PER_SECOND };
const BILLED: Measure = {
  label: "Billed",
  suffix: " MiB",
  of: ({ bytesBilled }) => bytesBilled && bytesBilled / BYTES_PER_MIB,
};

export const pastOf = ({ dataset, name }: PageAction): readonly PagePast[] =>
  project.history?.tables[`${dataset}.${name}`] ?? [];

const isKnown = ({ of }: Measure, runs: readonly PagePast[]): boolean => runs.some((past) => of(past) !== undefined);

function chartOf(
  title: string,
  type: PageChart["type"],
  measures: readonly Measure[],
  runs: readonly PagePast[],
): Child {
  if (!measures.some((measure) => isKnown(measure, runs))) return false;
  const rows = runs.map((past) => ({
    label: moment(past.startedAt),
    cells: measures.map(({ of }) => of(past)?.toString() ?? null),
  }));
  const found = { rows, total: rows.length, numeric: measures.map(() => true) };
  const chart = { action: -1, type, title, ranked: false, series: measures, data: { found } };
  const made = card(title, undefined, drawing(chart, found));
  made.classList.add(type);
  return made;
}

/** Charts of past runs, and then a line for each, the newest first. */
export function historyOf(runs: readonly PagePast[]): Child {
  const counts = [ROWS, ...CHANGES].filter((measure) => isKnown(measure, runs));
  const hasReasons = runs.some(({ reason }) => reason);
  const columns = [
    { title: "Started" },
    { title: "Status" },
    ...[TIME, ...counts].map(({ label }) => ({ title: label, isNumber: true })),
    ...(hasReasons ? [{ title: "Why" }] : []),
  ];
  const lineOf = (past: PagePast): Child[] => [
    moment(past.startedAt),
    stateLabel(past.status),
    formatDuration(past.milliseconds),
    ...counts.map(({ of }) => of(past)).map((count) => count !== undefined && grouped(count)),
    ...(hasReasons ? [past.reason] : []),
  ];
  const charts = [
    chartOf("Rows after each run", "line", [ROWS], runs),
    chartOf("Rows that each run wrote", "bar", CHANGES, runs),
    chartOf("Time of each run", "bar", [TIME], runs),
    chartOf("Bytes billed for each run", "bar", [BILLED], runs),
  ];
  return [
    runs.length > 1 && html("div", "charts", charts),
    card("History", undefined, grid(columns, runs.toReversed().map(lineOf))),
  ];
}
