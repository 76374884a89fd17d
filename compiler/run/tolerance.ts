import { NUMERIC_SCALE } from "../base/values.js";
import { wholeTableIn } from "../lower/partition-filter.js";
import { fromConfig } from "../lower/script.js";
import type { AssertionAction } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import type { Session } from "../warehouse/warehouse.js";

/** Whether so many failing rows are within the assertion's tolerance. `session` is the one that found them. */
export async function isTolerated(
  assertion: AssertionAction,
  failing: number,
  { session, graph }: { readonly session: Session; readonly graph: Graph },
): Promise<boolean> {
  const { tolerance, parent } = assertion;
  const excess = failing - (tolerance?.rows ?? 0);
  if (excess <= 0) return true;
  if (!tolerance?.percent || !parent) return false;
  // In NUMERIC, so that 29 rows of 100 are exactly 29%.
  const share = `COUNT(*) * NUMERIC '${tolerance.percent.toFixed(NUMERIC_SCALE)}'`;
  const query = `SELECT ${excess} * 100 <= ${share} FROM ${wholeTableIn(graph, parent)}`;
  const { rows } = await session.execute(fromConfig(assertion, query));
  return rows[0]?.[0] === true;
}
