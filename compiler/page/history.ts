import { unlessUserError } from "../base/diagnostic.js";
import { readRuns } from "../commands/history/index.js";
import { totalOf } from "../commands/history/log.js";
import type { Settings } from "../dataform/project/settings.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import type { PageHistory, PagePast } from "./page-data.js";

const RUNS_CHARTED = 30;

/** A history that cannot be read does not stop the page. */
export async function readHistory(warehouse: Warehouse, settings: Settings): Promise<PageHistory> {
  const newestFirst = (await unlessUserError(readRuns(warehouse, { settings, limit: RUNS_CHARTED }))) ?? [];
  const tables: Record<string, PagePast[]> = {};
  const runs = newestFirst.toReversed().map((run): PagePast => {
    for (const action of run.actions.filter(({ type }) => type !== "assertion")) {
      const { startedAt, milliseconds, status, reason, rowCount, rowsAdded, rowsChanged, rowsRemoved } = action;
      const counts = { rowCount, rowsAdded, rowsChanged, rowsRemoved, bytesBilled: action.bytesBilled };
      (tables[action.name] ??= []).push({ startedAt, milliseconds, status, reason, ...counts });
    }
    const { startedAt, milliseconds, bytesBilled, command, ok } = run;
    const status = command === "rollback" ? "rolled back" : ok ? "built" : "failed";
    const [rowsAdded, rowsChanged, rowsRemoved] = [
      totalOf(run, "rowsAdded"),
      totalOf(run, "rowsChanged"),
      totalOf(run, "rowsRemoved"),
    ];
    return { startedAt, milliseconds, status, rowsAdded, rowsChanged, rowsRemoved, bytesBilled };
  });
  return { runs, tables };
}
