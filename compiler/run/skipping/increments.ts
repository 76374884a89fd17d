import { renderNewsProbe } from "../../lower/column-probe.js";
import { wholeTableIn } from "../../lower/partition-filter.js";
import type { Draft } from "../../warehouse/warehouse.js";
import type { Build } from "../build.js";
import { findColumnChange } from "../columns.js";
import { addsRows } from "../history.js";
import { isKeyless } from "./appending.js";
import { digestOf } from "./digest.js";
import { incrementDiffers } from "./recipe.js";
import { recordIn, type BuildRecord } from "./record.js";
import type { BatchDecision } from "./repeats.js";
import { isSettling, type Verdict } from "./verdict.js";

/** An incremental table is not done while its own new rows, or SQL that it has not yet run, could give it more. */
export function recordAfterWriting(
  verdict: Verdict,
  { step: { action }, stored, plan }: Build,
  decision?: BatchDecision,
): BuildRecord {
  const { after, recipe } = verdict;
  if (action.kind !== "incremental") return after;
  if (verdict.addsNothing) return { ...after, awaitsIncrement: recordIn(stored?.provenance)?.awaitsIncrement };
  const readsNewRows = recipe.usesItself && decision?.rowsToAdd !== 0;
  const awaitsIncrement = addsRows(action, stored, plan) ? readsNewRows : recipe.usesItself || incrementDiffers(action);
  return { ...after, awaitsIncrement, batch: decision?.batch };
}

/** Asks beforehand whether the query would change a keyed table, on an engine that can't compare rows for free later. */
export async function findsNothingNew(verdict: Verdict, build: Build): Promise<boolean> {
  const { step, stored, warehouse } = build;
  const { action } = step;
  if (!isSettling(verdict) || action.kind !== "incremental" || !stored) return false;
  if (verdict.recipe.changesItself || warehouse.digest || isKeyless(action)) return false;
  const session = warehouse.sessionFor(action);
  const change = await findColumnChange(action, stored.columns, build);
  if (!change || change.added.length + change.dropped.length > 0) return false;
  return (await session.execute(renderNewsProbe(action, change))).rows.length === 0;
}

/** True where the engine can show for free that the draft has the published rows, even if it deleted and added them. */
export async function changesNoRow(draft: Draft, { step: { action }, plan, warehouse }: Build): Promise<boolean> {
  if (!warehouse.digest) return false;
  const table = wholeTableIn(plan.graph, action.target);
  return (await digestOf(table, action, draft)) === (await digestOf(table, action, warehouse));
}
