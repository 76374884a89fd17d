// The reasons to refuse a whole run while it is planned, before it has changed or cost anything.

import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import { hasOutput, isHosted, isRoutine, type Action } from "../model/action.js";
import { fieldProblems, hasContract } from "../model/contract.js";
import type { Graph } from "../model/graph.js";
import type { StoredRoutine, StoredTable, Warehouse } from "../warehouse/warehouse.js";
import { mixingProblems } from "./data-files.js";
import { actionsOf, type RunPlan, type Step } from "./plan.js";
import { asRenamed } from "./renames.js";

export async function refuseWhatCannotRun(
  plan: Pick<RunPlan, "graph" | "steps" | "dataFiles" | "refreshed" | "renamings">,
  warehouse: Warehouse,
): Promise<void> {
  const { graph, steps } = plan;
  const actions = steps.flatMap(actionsOf);
  const { isBilled, holdsProduction } = warehouse.capabilities;
  const problems = [
    ...(holdsProduction
      ? actions.flatMap(sampleProblem)
      : await mixingProblems(actions, plan, asRenamed(warehouse, plan.renamings))),
    ...actions.flatMap(fieldProblems),
    ...actions.flatMap(unsetVarProblems),
    ...steps.flatMap((step) => stagingProblem(step, warehouse)),
  ];
  if (problems.length === 0 && isBilled) problems.push(...(await missingParents(actions, graph, warehouse)));
  if (problems.length > 0) throw new UserError(problems);
}

/** Made-up rows are there to try a project before it is set up, so they may have the word. */
function unsetVarProblems({ unsetVars = [], onMadeUpRows, target }: Action): Diagnostic[] {
  return (onMadeUpRows ? [] : unsetVars).map((warning) => ({
    ...warning,
    severity: "error",
    message: `${shortName(target)} cannot run. ${warning.message}`,
  }));
}

function sampleProblem(action: Action): Diagnostic[] {
  if (action.kind !== "load" || !action.source.sample) return [];
  return [
    {
      code: "sample-data",
      severity: "error",
      message: `${shortName(action.target)} would load sample data (${action.source.from}), which is for local runs only.`,
      hint: "Point the load at the real files, or leave it out with --tags or --actions.",
      place: action.place,
    },
  ];
}

function stagingProblem({ action, audits }: Step, warehouse: Warehouse): Diagnostic[] {
  if (isHosted(action) || audits.some(isHosted)) return [];
  if (action.kind === "source" || isRoutine(action) || (audits.length === 0 && !hasContract(action))) return [];
  const obstacle = warehouse.obstacleToStaging(action, audits);
  if (!obstacle) return [];
  return [
    {
      code: "cannot-stage",
      severity: "error",
      message: `${shortName(action.target)} cannot be audited before it is published: ${obstacle.reason}.`,
      hint: hasContract(action)
        ? "Change that, or take fields out of its config."
        : "Change that, or add --publish-first, which runs assertions after publishing, as Dataform does.",
      place: obstacle.place ?? action.place,
    },
  ];
}

async function missingParents(actions: readonly Action[], graph: Graph, warehouse: Warehouse): Promise<Diagnostic[]> {
  const planned = new Set(actions);
  const parents = [...new Set(actions.flatMap((action) => graph.dependenciesOf(action)))].filter(
    (parent) => !planned.has(parent) && !parent.disabled && hasOutput(parent),
  );
  const stored = await Promise.all(parents.map((parent) => describeOutput(parent, warehouse)));
  const missing = parents.filter((_, index) => !stored[index]).map(({ target }) => shortName(target));
  if (missing.length === 0) return [];
  return [
    {
      code: "missing-ancestors",
      severity: "error",
      message: `The selection depends on what is not built yet: ${missing.join(", ")}.`,
      hint: "Add --include-deps to build that too.",
    },
  ];
}

/** The table, view or routine that the action has left under its own name. */
export function describeOutput(action: Action, warehouse: Warehouse): Promise<StoredTable | StoredRoutine | undefined> {
  const { target } = action;
  return isRoutine(action) ? warehouse.describeRoutine(target, action.routine) : warehouse.describe(target);
}
