import type { Diagnostic } from "../../base/diagnostic.js";
import { suggest } from "../../base/suggest.js";
import { shortName } from "../../base/table-name.js";
import { counted, formatDuration, grouped } from "../../base/wording.js";
import { shownPath } from "../../load/find-files.js";
import { fromConfig, wholeTableIn } from "../../lower/script.js";
import { buildsTable, type Action } from "../../model/action.js";
import { deferralNotice } from "../../run/deferral.js";
import type { Invalidation } from "../../run/invalidate.js";
import { actionsOf, type Need, type RunPlan } from "../../run/plan.js";
import { hasSucceeded, isFailure, type ActionResult, type RunResult, type Status } from "../../run/result.js";
import { formatDiagnostics } from "../../terminal/diagnostics.js";
import { formatRows } from "../../terminal/rows.js";
import { colours, formatBytes, printable } from "../../terminal/text.js";
import type { Tally } from "../../warehouse/provenance.js";
import type { Rows, Warehouse } from "../../warehouse/warehouse.js";
import { formatPartitions } from "./reasons.js";

const COLOURS: Readonly<Record<Status, (text: string) => string>> = {
  built: colours.green,
  unchanged: colours.dim,
  substituted: colours.yellow,
  passed: colours.green,
  warned: colours.yellow,
  failed: colours.red,
  blocked: colours.magenta,
};

const NEEDS: Readonly<Record<Need, string>> = {
  missing: "it does not exist yet",
  otherFiles: "it comes from other files than the loads now name",
  guard: "it guards what the selection reads",
};

const STATUS_WIDTH = "unchanged".length;
const ROWS_WIDTH = "10,000,000 rows".length;
const TIME_WIDTH = "100 ms".length;
// One very long name should not push every line's figures off the screen.
const WIDEST_NAME = 56;
const FILES_SHOWN = 5;
const BLOCKED_SHOWN = 2;
const DETAIL_INDENT = " ".repeat(STATUS_WIDTH + 1);

export const nameOf = ({ target }: Action): string => printable(shortName(target));

/** Says what the run does beyond its selection. */
export function formatNeeds({ steps }: RunPlan): string[] {
  return steps.flatMap(({ action, need }) =>
    need ? [`Also ${action.kind === "assertion" ? "checking" : "building"} ${nameOf(action)}: ${NEEDS[need]}.`] : [],
  );
}

const DEFERRED_SHOWN = 10;

/** Which environment the run is in, and what it reads from another. There are no lines if the project has none. */
export function formatEnvironment({ environment, deferred }: RunPlan): string[] {
  if (!environment) return [];
  const { name, deferTo } = environment;
  const own = name ? colours.bold(name) : "none, so the workflow settings hold";
  return [
    `Environment: ${own}${deferTo ? `, deferring to ${deferTo.name}` : ""}.`,
    ...deferralNotice(deferTo?.name, deferred, DEFERRED_SHOWN).map((line) => printable(line)),
  ];
}

export function nameWidthOf({ steps }: RunPlan): number {
  const longest = steps.flatMap(actionsOf).reduce((most, action) => Math.max(most, nameOf(action).length), 0);
  return Math.min(longest, WIDEST_NAME);
}

/** Makes the lines for each result of one run, with their figures in columns. */
export function resultFormatter(plan: RunPlan): (result: ActionResult) => string[] {
  const nameWidth = nameWidthOf(plan);
  return (result) => {
    const status = COLOURS[result.status](result.status.padEnd(STATUS_WIDTH));
    // The one status that is wider than the column is rare, so it takes its room from the name.
    const room = nameWidth - Math.max(0, result.status.length - STATUS_WIDTH);
    const name = nameOf(result.action).padEnd(room);
    const headline = `${status} ${name} ${figuresOf(result, name.length - room)}`;
    return [
      headline.trimEnd(),
      ...detailsOf(result, plan.projectFolder).map((line) => (DETAIL_INDENT + line).trimEnd()),
    ];
  };
}

/** Whether the result would only crowd out the others. It is then counted at the end, unless the run is verbose. */
export function isCollapsed({ action, status, failingRows, diagnostics }: ActionResult): boolean {
  const isQuiet = diagnostics.length === 0 && !failingRows;
  return isQuiet && (status === "blocked" || (status === "unchanged" && action.kind === "assertion"));
}

/** One line for the unchanged assertions, and one for all that each failure blocked. */
export function formatCollapsed(results: readonly ActionResult[]): string[] {
  const line = (status: Status, text: string): string => `${COLOURS[status](status.padEnd(STATUS_WIDTH))} ${text}`;
  const unchanged = results.filter(({ status }) => status === "unchanged").length;
  const blocked = results.filter(({ status }) => status === "blocked");
  const blockedLines = [...new Set(blocked.map(({ blockedBy }) => blockedBy))].map((cause) => {
    const names = blocked.filter(({ blockedBy }) => blockedBy === cause).map(({ action }) => nameOf(action));
    const more = names.length > BLOCKED_SHOWN ? ` and ${grouped(names.length - BLOCKED_SHOWN)} more,` : "";
    return line("blocked", `${names.slice(0, BLOCKED_SHOWN).join(", ")}${more} ${causeOf(cause)}`);
  });
  return [...(unchanged > 0 ? [line("unchanged", counted(unchanged, "assertion"))] : []), ...blockedLines];
}

const causeOf = (failure?: Action): string => colours.dim(failure ? `by ${nameOf(failure)}` : "as the run was stopped");

/** A name that overruns its column takes the room from that of the rows. */
function figuresOf(result: ActionResult, overrun: number): string {
  const { action, status, rowCount, failingRows, blockedBy, milliseconds } = result;
  if (status === "blocked") return causeOf(blockedBy);
  const count = rowCount ?? failingRows?.count;
  const size = count === undefined ? (action.kind === "view" ? "view" : "") : counted(count, "row");
  return `${size.padStart(ROWS_WIDTH - overrun)}  ${colours.dim(formatDuration(milliseconds).padStart(TIME_WIDTH))}`;
}

function detailsOf(result: ActionResult, projectFolder: string): string[] {
  const { action, status, files = [], partitions, failingRows, diagnostics } = result;
  const lines = files.slice(0, FILES_SHOWN).map(({ path }) => `from ${printable(shownPath(path, projectFolder))}`);
  if (files.length > FILES_SHOWN) lines.push(`and ${counted(files.length - FILES_SHOWN, "more file")}`);
  if (result.tally) lines.push(...formatTally(result.tally, status));
  if (partitions?.length) lines.push(formatPartitions(partitions));
  if (failingRows && status === "passed")
    lines.push(`These are within its tolerance, and kept for ${suggest("query")}.`);
  else if (failingRows) {
    const { file, line } = action.place;
    lines.push(printable(`${file}:${line ?? 1}: ${action.description ?? "The assertion found these rows."}`));
    if (failingRows.rows.length > 0) lines.push(...formatRows(failingRows));
    const unseen = failingRows.count - failingRows.rows.length;
    if (unseen === failingRows.count) lines.push(`To see them, query ${nameOf(action)}, or pass --show-failing-rows.`);
    else if (unseen > 0)
      lines.push(`and ${counted(unseen, "more row")}, kept in ${nameOf(action)} for ${suggest("query")}`);
  }
  return [...lines, ...diagnosticLines(diagnostics)];
}

export function sqlLines(text = ""): string[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "");
  return lines.map((line) => DETAIL_INDENT + colours.dim(printable(line.replaceAll("\t", "  "))));
}

export function diagnosticLines(diagnostics: readonly Diagnostic[]): string[] {
  if (diagnostics.length === 0) return [];
  return formatDiagnostics(diagnostics, { colour: colours.isColorSupported }).trimEnd().split("\n");
}

export function formatPreview(preview: Preview): string[] {
  return ["", colours.bold(nameOf(preview.action)), ...formatRows(preview)];
}

export function formatInvalidations(marked: readonly Invalidation[]): string[] {
  const lines = marked.map(
    ({ action, partitions }) => `invalidated ${nameOf(action)}${partitions ? `, ${formatPartitions(partitions)}` : ""}`,
  );
  return lines.length > 0 ? lines : ["There is nothing to invalidate."];
}

export function formatSummary(run: RunResult): string[] {
  const { actions, milliseconds, bytesBilled, notices } = run;
  if (actions.length === 0) return ["There is nothing to run."];
  const counts = Object.entries(COLOURS).flatMap(([status, colour]) => {
    const { length } = actions.filter((result) => result.status === status);
    return length > 0 ? [colour(`${grouped(length)} ${status}`)] : [];
  });
  const failed = actions.filter(({ status }) => status === "failed").map(({ action }) => nameOf(action));
  const cost = bytesBilled === undefined ? "" : ` ${formatBytes(bytesBilled)} billed.`;
  const total = `${counts.join(", ")} in ${formatDuration(milliseconds)}.${cost}`;
  const verdict = failed.length > 0 ? [`Failed: ${failed.join(", ")}`] : [];
  if (!hasSucceeded(run) && !actions.some(isFailure)) verdict.push("Failed by --warn-error. What was published stays.");
  return ["", ...notices.map(printable), total, ...verdict];
}

const REASONS_SHOWN = 10;

/** Where every row went, then how many were set aside for each reason. */
function formatTally({ rowsIn, kept, setAside, duplicates, reasons }: Tally, status: Status): string[] {
  const aside = `${grouped(setAside)} set aside`;
  const parts = [
    `${grouped(kept)} kept`,
    setAside > 0 ? colours.yellow(aside) : aside,
    `${counted(duplicates, "duplicate")} removed`,
  ];
  const width = grouped(reasons[0]?.rows ?? 0).length;
  const unshown = reasons.length - REASONS_SHOWN;
  return [
    `${status === "unchanged" ? "when last built, " : ""}${counted(rowsIn, "row")} in = ${parts.join(" + ")}`,
    ...reasons
      .slice(0, REASONS_SHOWN)
      .map(({ reason, rows }) => `  ${grouped(rows).padStart(width)}  ${printable(reason)}`),
    ...(unshown > 0 ? [`  and ${counted(unshown, "more reason")}`] : []),
  ];
}

/** Without what is stored alongside. */
export function tallyReport({ rowsIn, kept, setAside, duplicates, reasons }: Tally): Tally {
  return { rowsIn, kept, setAside, duplicates, reasons };
}

const PREVIEW_ROWS = 10;

export interface Preview extends Rows {
  readonly action: Action;
}

/** The first rows of those of `wanted` that the run left up to date. An older table would pass for a new one. */
export function previewTables(
  wanted: readonly Action[],
  { actions, plan }: RunResult,
  warehouse: Warehouse,
): Promise<Preview[]> {
  const upToDate = new Set(actions.filter((result) => !isFailure(result)).map(({ action }) => action));
  return Promise.all(
    wanted
      .filter((action) => upToDate.has(action) && buildsTable(action))
      .map(async (action) => {
        const query = fromConfig(
          action,
          `SELECT * FROM ${wholeTableIn(plan.graph, action.target)} LIMIT ${PREVIEW_ROWS}`,
        );
        return { action, ...(await warehouse.execute(query)) };
      }),
  );
}
