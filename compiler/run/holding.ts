import { UserError } from "../base/diagnostic.js";
import type { TableName } from "../base/table-name.js";
import type { Action } from "../model/action.js";
import { buildsTable } from "../model/audits.js";
import type { Graph } from "../model/graph.js";
import type { Inquiry } from "./inquiry.js";
import { actionsOf, type Step } from "./plan.js";
import { attempt, blocked, type ActionResult } from "./result.js";
import { appendsBlindly } from "./skipping/appending.js";
import { recipeOf } from "./skipping/recipe.js";

interface Surroundings extends Pick<Inquiry, "plan" | "warehouse"> {
  readonly onWait: (message: string) => void;
}

/** Does a step's work while no other run has its tables. If they can't be had, its action fails. */
export async function holdingTables(
  step: Step,
  { plan, warehouse, onWait }: Surroundings,
  work: () => Promise<ActionResult[]>,
): Promise<ActionResult[]> {
  if (!warehouse.hold) return work();
  try {
    return await warehouse.hold(tablesToHold(step, plan.graph), work, onWait);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const others = actionsOf(step).filter((action) => action !== step.action);
    return [await attempt(step.action, () => Promise.reject(error)), ...others.map((one) => blocked(one, step.action))];
  }
}

/** An assertion changes no table. An operation is held under its own name, so that it never runs twice at once. */
function tablesToHold(step: Step, graph: Graph): TableName[] {
  const written = actionsOf(step).filter(({ kind }) => kind !== "assertion");
  const { action } = step;
  // If an input changed between the look at it and the query, the next run would add the same rows again.
  const needsStillInputs = action.kind === "incremental" && appendsBlindly(action, recipeOf(action));
  return [...written, ...(needsStillInputs ? builtInputsOf(action, graph) : [])].map(({ target }) => target);
}

/** What the action reads of the project's own making, also through views. */
function builtInputsOf(action: Action, graph: Graph): Action[] {
  const inputs = new Set(graph.dependenciesOf(action));
  // The loop also visits what it adds.
  for (const input of inputs) {
    if (input.kind === "view") for (const next of graph.dependenciesOf(input)) inputs.add(next);
  }
  return [...inputs].filter((input) => buildsTable(input) && input.kind !== "source");
}
