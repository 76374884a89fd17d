import { fromConfig, wholeTableIn } from "../../lower/script.js";
import { buildsTable, type Action } from "../../model/action.js";
import { isFailure, type RunResult } from "../../run/result.js";
import type { Rows, Warehouse } from "../../warehouse/warehouse.js";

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
