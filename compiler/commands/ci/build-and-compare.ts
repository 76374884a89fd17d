import type { Workshop, WorkshopRequest } from "./build/workshop.js";
import { compareTables, type Builds } from "./compare/tables.js";
import type { BuiltSide } from "./compare/written.js";
import { tryIncrements } from "./increments.js";
import type { Findings } from "./result.js";
import type { Side } from "./scope/scope.js";

export async function buildAndCompare(
  workshop: Workshop,
  request: WorkshopRequest,
  facts: Builds["facts"],
): Promise<Findings> {
  const { scope, showRows, signal, listener } = request;
  const build = async (side: Side): Promise<BuiltSide> => {
    const site = await workshop.siteFor(side);
    return { side, site, results: await site.run(side.actions, side === scope.head ? listener : undefined) };
  };
  const head = await build(scope.head);
  const base = await build(scope.base);
  const rerun = scope.rerun.actions.length > 0 ? await build(scope.rerun) : undefined;

  const interrupt = (): void => workshop.warehouse.interrupt();
  signal?.addEventListener("abort", interrupt);
  const builds = { workshop, head, base, rerun, facts, showRows, signal };
  const { results, tables, notes } = await compareTables(builds)
    .then((compared) => tryIncrements(builds, compared))
    .finally(() => signal?.removeEventListener("abort", interrupt));

  const needed = scope.head.links.upstreamOf(scope.head.actions);
  const { bytesBilled, notices } = await workshop.warehouse.settle();
  return {
    results: [...workshop.shared.filter(({ action }) => needed.has(action)), ...results],
    tables,
    leftOut: head.site.leftOut,
    bytesBilled,
    notes: [...notes, ...notices],
  };
}
