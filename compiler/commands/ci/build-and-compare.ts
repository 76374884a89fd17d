import { compareTables, type Builds, type BuiltSide } from "./compare/index.js";
import type { BuildRequest, CiEnvironment, SideEnvironment } from "./environment.js";
import { tryIncrements } from "./increments.js";
import type { Findings } from "./result.js";

export async function buildAndCompare(
  environment: CiEnvironment,
  request: BuildRequest,
  facts: Builds["facts"],
): Promise<Findings> {
  const { scope, showRows, signal, listener } = request;
  const build = async (place: SideEnvironment): Promise<BuiltSide> => {
    const { side } = place;
    return { ...place, results: await place.run(side.actions, side === scope.head ? listener : undefined) };
  };
  const head = await build(environment.head);
  const base = await build(environment.base);
  const rerun = environment.rerun && (await build(environment.rerun));

  const interrupt = (): void => environment.warehouse.interrupt();
  signal?.addEventListener("abort", interrupt);
  const builds = { environment, head, base, rerun, facts, showRows, signal };
  const { results, tables, notes } = await compareTables(builds)
    .then((compared) => tryIncrements(builds, compared))
    .finally(() => signal?.removeEventListener("abort", interrupt));

  const needed = scope.head.links.upstreamOf(scope.head.actions);
  const { bytesBilled, notices } = await environment.warehouse.settle();
  return {
    results: [...environment.shared.filter(({ action }) => needed.has(action)), ...results],
    tables,
    leftOut: head.leftOut,
    bytesBilled,
    notes: [...notes, ...notices],
  };
}
