// `history` reads the table that log.ts writes. For one table it also says where each change began, by following the
// graph up to what was built in the same run for a reason of its own.

import { UserError } from "../../base/diagnostic.js";
import { sqlFromText } from "../../base/sql.js";
import { fullName, quoteString, quoteTable, shortName } from "../../base/table-name.js";
import type { Settings } from "../../dataform/project/settings.js";
import { isBounded, periodsIn, type TimeRange } from "../../lower/periods.js";
import type { Action } from "../../model/action.js";
import { upstreamOf, type Graph } from "../../model/graph.js";
import { selectOne } from "../../model/select.js";
import { formerTablesOf } from "../../run/renames.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import { explain } from "../run/reasons.js";
import { historyTable, pastRunIn, RUN_COLUMNS, type PastAction, type PastRun } from "./log.js";

export interface HistoryRequest extends TimeRange {
  readonly settings: Settings;
  /** How many runs to give, the newest first. */
  readonly limit: number;
}

/** What one run did with a table. */
export interface TableEvent extends PastAction, Pick<PastRun, "runId" | "command" | "rangeFrom" | "rangeTo"> {
  /** Those of its audits that found rows or failed. */
  readonly audits: readonly PastAction[];
  /** What was built upstream in the same run, and not merely because something else was. */
  readonly causes: readonly PastAction[];
}

/** `condition` is about an `action` that the run must have. */
export async function readRuns(warehouse: Warehouse, request: HistoryRequest, condition?: string): Promise<PastRun[]> {
  const table = historyTable(request.settings);
  if (!(await warehouse.describe(table))) return [];
  const text = `SELECT ${RUN_COLUMNS.map(({ name }) => name).join(", ")} FROM ${quoteTable(table)}
${condition ? `WHERE EXISTS (SELECT 1 FROM UNNEST(actions) AS action WHERE ${condition})` : ""}
ORDER BY started_at DESC ${isBounded(request) ? "" : `LIMIT ${request.limit}`}`;
  return (await warehouse.execute(sqlFromText(text))).rows.map(pastRunIn);
}

/** It takes in the table's former names. A table that the project no longer defines is found by its name alone. */
export async function readTableHistory(
  written: string,
  { graph, warehouse }: { graph: Graph; warehouse: Warehouse },
  request: HistoryRequest,
): Promise<TableEvent[]> {
  let [table, unknown]: [Action?, UserError?] = [];
  try {
    table = selectOne(graph, written);
  } catch (error) {
    if (!(error instanceof UserError) || error.diagnostics[0]?.code !== "unknown-action") throw error;
    unknown = error;
  }
  const names = table ? [table.target, ...formerTablesOf(table)].map(shortName) : [written];
  const endings = names.map((name) => `.${name}`);
  const conditions = endings.map((ending) => `ENDS_WITH('.' || action.name, ${quoteString(ending)})`);
  const runs = await readRuns(warehouse, request, conditions.join(" OR "));
  if (unknown && runs.length === 0) throw unknown;

  const upstream = [...upstreamOf(graph, table ? [table] : [])].filter((one) => one !== table);
  const events = runs.flatMap(({ runId, command, rangeFrom, rangeTo, actions }) => {
    const own = actions.filter(({ name }) => endings.some((ending) => `.${name}`.endsWith(ending)));
    return own.map((action) => ({
      ...action,
      runId,
      command,
      rangeFrom,
      rangeTo,
      audits: actions.filter((one) => one.audited === action.name && (one.failingRows ?? one.errorCode)),
      causes: causesAmong(actions, upstream),
    }));
  });
  return events.filter((event) => mayHaveChanged(event, request)).slice(0, request.limit);
}

function causesAmong(actions: readonly PastAction[], upstream: readonly Action[]): PastAction[] {
  const built = actions.filter(({ status }) => status === "built");
  const inputs = upstream.filter(
    ({ kind, target }) => kind === "view" || built.some(({ name }) => name === shortName(target)),
  );
  const passedOn = new Set(
    inputs
      .flatMap(({ target }) => [fullName(target), shortName(target)])
      .map((name) => explain({ code: "input", name })),
  );
  const names = new Set(inputs.map(({ target }) => shortName(target)));
  const all = built.filter(({ name, type }) => names.has(name) && type !== "assertion");
  return all.filter(({ reason = "" }) => !passedOn.has(reason));
}

/** Only partitions and a stated range tell which dates a publishing was about. Any other may have changed them all. */
function mayHaveChanged({ partitions = [], rangeFrom, rangeTo, status }: TableEvent, asked: TimeRange): boolean {
  if (!isBounded(asked)) return true;
  const hoursOf = ({ from, to }: TimeRange): [number, number] => [
    periodsIn(from ?? "", "hour")?.first ?? -Infinity,
    periodsIn(to ?? "", "hour")?.last ?? Infinity,
  ];
  const [first, last] = hoursOf(asked);
  const overlaps = (range: TimeRange): boolean => hoursOf(range)[0] <= last && hoursOf(range)[1] >= first;
  if (partitions.length > 0) return partitions.some((label) => overlaps({ from: label, to: label }));
  return (status === "built" || status === "rolled back") && overlaps({ from: rangeFrom, to: rangeTo });
}
