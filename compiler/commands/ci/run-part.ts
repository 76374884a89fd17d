import { Writers } from "../../analysis/order/footprint.js";
import { findRunOrder } from "../../analysis/order/index.js";
import { fullName } from "../../base/table-name.js";
import type { Action } from "../../model/action.js";
import { findAudits } from "../../model/audits.js";
import { buildGraph, withDependencies, type Graph } from "../../model/graph.js";
import { runPlan } from "../../run/index.js";
import { planRun } from "../../run/plan.js";
import type { ActionResult, RunListener } from "../../run/result.js";
import { overriding } from "../../warehouse/fence.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import { withClockAt } from "./clock.js";
import type { BuildRequest } from "./environment.js";
import type { Links } from "./scope/links.js";
import type { Side } from "./scope/scope.js";

export interface Part {
  readonly side: Side;
  readonly actions: readonly Action[];
  readonly warehouse: Warehouse;
  readonly listener?: RunListener;
  /** The last word on each action of the project, before it goes into the graph. */
  readonly adapt?: (action: Action) => Action;
}

/** Runs just these actions. The results speak of them as the project has them. */
export async function runPart(part: Part, { scope, showRows, signal }: BuildRequest): Promise<ActionResult[]> {
  const { side, warehouse, listener, adapt = (action) => action } = part;
  const wanted = new Set(part.actions);
  const order = orderOf(side.links, wanted);
  const originals = new Map<string, Action>();
  const actions = side.version.graph.actions.map((action) => {
    const dependencies = order.dependenciesOf(action).map(({ target }) => target);
    const prepared = wanted.has(action) ? withClockAt(action, scope.now) : { ...action, disabled: true };
    const adapted = adapt({ ...prepared, dependencies });
    originals.set(fullName(adapted.target), action);
    return adapted;
  });
  // Nobody reads these tables, so one that fails its audits is kept, and its difference can still be shown.
  // A repeated batch is appended, since in production it will come mixed with new rows, and not be withheld.
  const options = { projectFolder: side.version.folder, publishFirst: true, force: true, appendAgain: true };
  const plan = await planRun(buildGraph(actions).graph, warehouse, options);

  const original = (action: Action): Action => originals.get(fullName(action.target)) ?? action;
  const results: ActionResult[] = [];
  const finished = (batch: readonly ActionResult[]): void => {
    const named = batch.map((result) => ({
      ...result,
      action: original(result.action),
      blockedBy: result.blockedBy && original(result.blockedBy),
      failingRows: result.failingRows && { ...result.failingRows, ...(!showRows && { rows: [] }) },
    }));
    results.push(...named);
    listener?.finished?.(named);
  };
  // The review settles once, at its end, so that its bill covers every side.
  const unsettled = overriding(warehouse, { settle: async () => ({ notices: [] }) });
  await runPlan({ ...plan, hidesFailingRows: !showRows }, unsettled, { signal, listener: { finished } });
  return results;
}

/** The order of a run. Here audits come after publishing, so an action that changes a table must wait for them too. */
function orderOf(links: Links, wanted: ReadonlySet<Action>): Graph {
  const { byReads, byEffects } = findRunOrder(links.graph);
  const audits = new Writers();
  for (const [audit, { target }] of findAudits(byReads)) audits.add(target, audit);
  const afterAudits = [...wanted].flatMap((action) =>
    links.footprintOf(action).changes.flatMap((table) => audits.of(table).map((on) => ({ action, on }))),
  );
  return withDependencies(byEffects, afterAudits);
}
