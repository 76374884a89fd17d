import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import { sameType, structOf } from "../../base/types.js";
import { parseScript } from "../../googlesql/syntax/index.js";
import { newRowsQuery } from "../../lower/incremental.js";
import { isPartitionedJob, renderJobProbe } from "../../lower/partitions.js";
import { renderQueryAlone } from "../../lower/probes.js";
import { renderAssertion, scriptOf } from "../../lower/script.js";
import { buildsTable, isRoutine, type Action } from "../../model/action.js";
import { upstreamOf } from "../../model/graph.js";
import type { StoredTable, Warehouse } from "../../warehouse/warehouse.js";
import { addsRows } from "../history.js";
import { actionsOf, type RunPlan } from "../plan.js";
import { problemsOf } from "../result.js";
import { schedule } from "../schedule.js";
import type { Predictions } from "./index.js";

/** What the engine says of an action without running it. */
export type Forecast =
  | { readonly kind: "valid"; readonly bytes?: number }
  | { readonly kind: "invalid"; readonly diagnostics: readonly Diagnostic[] }
  /** The action reads a table that the run has yet to make, or to give other columns. */
  | { readonly kind: "unchecked"; readonly waitsFor: Action };

export type Forecasts = ReadonlyMap<Action, Forecast>;

/** Has the engine validate each action's SQL, if it can, and changes nothing. A load has none. */
export async function forecastPlan(plan: RunPlan, warehouse: Warehouse, predictions: Predictions): Promise<Forecasts> {
  const forecasts = new Map<Action, Forecast>();
  if (!warehouse.capabilities.validatesScripts) return forecasts;
  const { graph } = plan;
  const planned = new Set(plan.steps.flatMap(actionsOf).filter((one) => predictions.get(one)?.outlook !== "skip"));
  const reshaped = new Set<Action>();

  // An operation, or the action's own pre-operations, can make anything without saying so.
  const possibleMaker = (action: Action): Action | undefined => {
    if ("body" in action && action.body.preOperations.length > 0) return action;
    return [...upstreamOf(graph, [action])].find(
      (one) => one !== action && one.kind === "operations" && planned.has(one),
    );
  };

  const forecast = async (action: Action, stored: StoredTable | undefined): Promise<Forecast | undefined> => {
    const script = scriptToCheck(action, stored, plan);
    if (!script) return undefined;
    const waitsFor = graph.dependenciesOf(action).find((parent) => reshaped.has(parent));
    if (waitsFor) return { kind: "unchecked", waitsFor };
    // A dry run makes no temporary table.
    if (parseScript(script).tree.some((node) => node.kind === "createTable" && node.temporary)) {
      return { kind: "unchecked", waitsFor: action };
    }
    try {
      const { bytes, columns } = await warehouse.estimate(script);
      if (stored && columns && !sameType(structOf(columns), structOf(stored.columns))) reshaped.add(action);
      // Defining a view reads nothing.
      return { kind: "valid", bytes: action.kind === "view" && !action.materialized ? 0 : bytes };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const maker = error.diagnostics[0]?.code === "not-found" && possibleMaker(action);
      if (maker) return { kind: "unchecked", waitsFor: maker };
      const diagnostics = problemsOf(action, error);
      return { kind: "invalid", diagnostics };
    }
  };

  const tasks = graph.actions.map((action) => ({ item: action, after: graph.dependenciesOf(action) }));
  await schedule(tasks, warehouse.capabilities.concurrency, async (action) => {
    if (!planned.has(action)) return;
    const stored = buildsTable(action) ? await warehouse.describe(action.target) : undefined;
    const found = await forecast(action, stored);
    if (found) forecasts.set(action, found);
    if (isRoutine(action)) reshaped.add(action);
    if (buildsTable(action) && (!stored || (found && found.kind !== "valid"))) reshaped.add(action);
  });
  return forecasts;
}

function scriptToCheck(action: Action, stored: StoredTable | undefined, plan: RunPlan): Sql | undefined {
  switch (action.kind) {
    case "incremental":
      if (!addsRows(action, stored, plan)) return renderQueryAlone(action.body);
      return renderQueryAlone({ ...action.incrementalBody, query: newRowsQuery(action) });
    case "table":
      // Its table's query is run once, for them both.
      if (action.errorsOf) return undefined;
      // A partitioned job is validated, but its cost is not counted.
      return isPartitionedJob(action) ? renderJobProbe(action) : renderQueryAlone(action.body);
    case "view":
      return renderQueryAlone(action.body);
    case "assertion":
      return renderAssertion(action, plan.graph);
    case "operations":
      // Each runs as a script of its own, and a later one may need what an earlier one makes.
      return action.queries[0]?.text.trim() ? scriptOf([action.queries[0]]) : undefined;
    default:
      return undefined;
  }
}
