// Finds the tables that a failure has left with old rows, so that `export` and the page can say so.

import type { Diagnostic } from "../base/diagnostic.js";
import { fullName, shortName } from "../base/table-name.js";
import type { Action } from "../model/action.js";
import { findAudits } from "../model/audits.js";
import type { Graph } from "../model/graph.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import type { LastRun } from "./last-run.js";

/** Why a table's rows are not what the project would publish. */
interface Cause {
  readonly table: Action;
  readonly code: "left-from-before" | "failed-audit";
  /** What follows the table's name. */
  readonly predicate: string;
}

/**
 * A warning for each of the tables that a failure has left behind, its own or that of something it is built from. The
 * warehouse knows of failed audits, whichever machine ran them. This machine's last run tells of other failures.
 */
export async function findOutdated(
  tables: readonly Action[],
  { graph, warehouse, lastRun }: { graph: Graph; warehouse: Warehouse; lastRun?: LastRun },
): Promise<Map<Action, Diagnostic>> {
  const causes = new Map<Action, Cause>();
  const outcomes = new Map([...(lastRun?.earlier ?? []), ...(lastRun?.actions ?? [])].map((one) => [one.name, one]));
  for (const [audit, table] of findAudits(graph)) {
    const { heldBack, hasFailed } = (await warehouse.recall(audit.target)) ?? {};
    const { name } = audit.target;
    if (hasFailed) causes.set(table, { table, code: "failed-audit", predicate: `failed its audit ${name}` });
    else if (heldBack) {
      const predicate = `is left from before a failed audit: its new rows failed ${name}, and were not published`;
      causes.set(table, { table, code: "left-from-before", predicate });
    }
  }
  for (const table of graph.actions) {
    const inherited = graph.dependenciesOf(table).flatMap((parent) => causes.get(parent) ?? [])[0];
    const cause = causes.get(table) ?? inherited;
    const status = outcomes.get(fullName(table.target))?.status;
    if (cause) causes.set(table, cause);
    else if (table.kind !== "assertion" && (status === "failed" || status === "blocked")) {
      const predicate = `is left from before its last run, in which it ${status === "failed" ? status : "was blocked"}`;
      causes.set(table, { table, code: "left-from-before", predicate });
    }
  }
  return new Map(
    tables.flatMap((table) => {
      const cause = causes.get(table);
      return cause ? [[table, warningOf(table, cause)] as const] : [];
    }),
  );
}

function warningOf(table: Action, { table: failed, code, predicate }: Cause): Diagnostic {
  const subject = failed === table ? "" : ` depends on ${shortName(failed.target)}, which`;
  return {
    code,
    severity: "warning",
    message: `${shortName(table.target)}${subject} ${predicate}.`,
    hint: "Mend what failed, run again, and then export again.",
  };
}
