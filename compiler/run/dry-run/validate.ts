// The engine validates SQL against the tables as they are now. So an action that reads a table which the run has yet to
// make, or to give other columns, is left unchecked, and is not reported as wrong.

import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import { fullName } from "../../base/table-name.js";
import { sameType, structOf } from "../../base/types.js";
import { parseScript } from "../../googlesql/syntax/index.js";
import { bodyOf, hasQuery, operationsOf } from "../../lower/build-plan.js";
import { lower } from "../../lower/index.js";
import { renderColumnProbe, renderQueryAlone } from "../../lower/probes.js";
import { scriptOf } from "../../lower/script.js";
import { buildsTable, isHosted, isRoutine, type Action } from "../../model/action.js";
import { writerOf } from "../../model/audits.js";
import { upstreamOf } from "../../model/graph.js";
import type { StoredTable, Warehouse } from "../../warehouse/warehouse.js";
import { addsRows } from "../kept-rows.js";
import type { RunPlan } from "../plan.js";
import { restatingOptions } from "../restate.js";
import { problemsOf } from "../result.js";
import { schedule } from "../schedule.js";
import type { DryRun } from "./index.js";

/** What the engine says of an action without running it. */
export type Validation =
  | { readonly kind: "valid"; readonly bytes?: number }
  | { readonly kind: "invalid"; readonly diagnostics: readonly Diagnostic[] }
  /** The action reads a table that the run has yet to make, or to give other columns. */
  | { readonly kind: "unchecked"; readonly waitsFor: Action };

/** Has the engine validate each action's SQL, if it can, and changes nothing. A load has none. */
export async function withValidations(decided: DryRun, plan: RunPlan, warehouse: Warehouse): Promise<DryRun> {
  if (!warehouse.capabilities.validatesScripts) return decided;
  const { graph } = plan;
  const results = new Map(decided);
  const planned = new Map([...decided].filter(([, { outlook }]) => outlook !== "skip"));
  const reshaped = new Set<Action>();

  // An operation, or the action's own pre-operations, can make anything without saying so.
  const possibleMaker = (action: Action): Action | undefined => {
    if (lower(action).before.length > 0) return action;
    return [...upstreamOf(graph, [action])].find(
      (one) => one !== action && one.kind === "operations" && planned.has(one),
    );
  };

  const validate = async (action: Action, stored: StoredTable | undefined): Promise<Validation | undefined> => {
    const script = scriptToCheck(action, stored, plan);
    if (!script) return undefined;
    if (plan.renamings.has(fullName(action.target))) return { kind: "unchecked", waitsFor: action };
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

  await schedule(graph, warehouse.capabilities.concurrency, async (action) => {
    const result = planned.get(action);
    if (!result) return;
    const stored = buildsTable(action) ? await warehouse.describe(action.target) : undefined;
    const found = await validate(action, stored);
    if (found) results.set(action, { ...result, validation: found });
    if (isRoutine(action)) reshaped.add(action);
    if (buildsTable(action) && (!stored || (found && found.kind !== "valid"))) reshaped.add(action);
  });
  return results;
}

function scriptToCheck(action: Action, stored: StoredTable | undefined, plan: RunPlan): Sql | undefined {
  // An error table has no query of its own, and a source's dataset may be yet to be made.
  if (writerOf(action, plan.graph) || action.kind === "source" || isHosted(action)) return undefined;
  const lowered = lower(action, {
    adds: addsRows(action, stored, plan),
    graph: plan.graph,
    ...restatingOptions(action, plan),
  });
  if (hasQuery(lowered)) {
    // A partitioned job is validated, but its cost is not counted.
    return lowered.write.kind === "replacePartitions" ? renderColumnProbe(lowered) : renderQueryAlone(bodyOf(lowered));
  }
  // Each script runs on its own, and a later one may need what an earlier one makes.
  const [first] = operationsOf(lowered).flat();
  return first?.text.trim() ? scriptOf([first]) : undefined;
}
