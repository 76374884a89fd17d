import { join } from "node:path";
import { listSome } from "../../base/wording.js";
import type { Action } from "../../model/action.js";
import { setUp } from "../../run/synthetic.js";
import { fixtureTexts, writeFixtures } from "../../synthetic/folder.js";
import { makeUpSources, markIfReached, reachOf } from "../../synthetic/sources.js";
import { setUpStatements } from "../../synthetic/statements.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import type { Scope, Side } from "./scope/index.js";

const MOST_NAMED = 20;

/** The rows that both sides of a review get for the sources that have no fixture. */
export interface MadeUpForReview {
  /** Holds the fixtures. */
  readonly folder: string;
  /** `dataset.name` of what is made up, among all that the review's actions read, directly or not. */
  readonly names: readonly string[];
  readonly notes: readonly string[];
  setUp(warehouse: Warehouse): Promise<void>;
  mark(action: Action, side: Side): Action;
}

export async function makeUpForReview({ head, base }: Scope, scratchFolder: string): Promise<MadeUpForReview> {
  const sources = await makeUpSources(head.version, { alongside: base.version, borrowsKeys: true });
  const folder = join(scratchFolder, "made-up");
  writeFixtures(folder, fixtureTexts(sources));

  const [inHead, inBase] = [reachOf(sources, head.version), reachOf(sources, base.version)];
  const reachIn = ({ name }: Side): typeof inHead => (name === "head" ? inHead : inBase);
  const read = [head, base].flatMap((side) => {
    const built = [...side.links.upstreamOf(side.actions)];
    const named = new Set(built.flatMap((action) => [...(sources.inference.namesUsed.get(action)?.named ?? [])]));
    return reachIn(side).names.filter((name) => named.has(name));
  });
  const names = [...new Set(read)].sort();
  const note =
    `Synthetic data: both sides read the same made-up rows for ${listSome(names, MOST_NAMED)}. ` +
    "So a difference shows what the change does to such rows, and says nothing of real figures.";
  return {
    folder,
    names,
    notes: names.length > 0 ? [note] : [],
    setUp: (warehouse) => setUp(warehouse, setUpStatements(sources)),
    mark: (action, side) => markIfReached(action, reachIn(side)),
  };
}
