import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { shortName } from "../base/table-name.js";
import { fieldProblems } from "../lower/declared-columns.js";
import { isRoutine, type Action, type AssertionAction } from "../model/action.js";
import { hasOutput } from "../model/audits.js";
import type { Graph } from "../model/graph.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { hasContract } from "./contract.js";
import { describeOutput } from "./outputs.js";
import { mixingProblems, type Loading } from "./samples.js";

interface Intention extends Loading {
  readonly graph: Graph;
  readonly auditsOf: ReadonlyMap<Action, readonly AssertionAction[]>;
}

/** Stops a run that the engine could not see through, before it has changed or cost anything. */
export async function refuseWhatCannotRun(intention: Intention, warehouse: Warehouse): Promise<void> {
  const { graph, actions, auditsOf } = intention;
  const { buildsUnasked, takesSamples } = warehouse.traits;
  const problems = [
    ...(takesSamples ? await mixingProblems(intention, warehouse) : actions.flatMap(sampleProblem)),
    ...actions.flatMap(fieldProblems),
    ...actions.flatMap((action) => stagingProblem(action, auditsOf.get(action) ?? [], warehouse)),
  ];
  if (problems.length === 0 && !buildsUnasked) problems.push(...(await missingParents(actions, graph, warehouse)));
  if (problems.length > 0) throw new UserError(problems);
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

function stagingProblem(action: Action, audits: readonly AssertionAction[], warehouse: Warehouse): Diagnostic[] {
  if (action.kind === "source" || isRoutine(action) || (audits.length === 0 && !hasContract(action))) return [];
  const obstacle = warehouse.obstacleToStaging?.(action, audits);
  if (!obstacle) return [];
  return [
    {
      code: "cannot-stage",
      severity: "error",
      message: `${shortName(action.target)} cannot be audited before it is published: ${obstacle.reason}.`,
      hint: hasContract(action)
        ? "Change that, or take fields out of its config."
        : "Change that, or run with --publish-first, which runs assertions after publishing, as Dataform does.",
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
