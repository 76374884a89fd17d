import { UserError } from "../../base/diagnostic.js";
import { hashOf } from "../../base/hash.js";
import { fullName } from "../../base/table-name.js";
import { renderNewsProbe } from "../../lower/probes.js";
import { fromConfig, scriptOf, wholeTableIn } from "../../lower/script.js";
import { buildsTable, type Action, type IncrementalAction } from "../../model/action.js";
import type { Draft, SelectFrom, Session } from "../../warehouse/warehouse.js";
import { findColumnChange } from "../columns.js";
import type { Build, StepContext } from "../context.js";
import { addsRows } from "../history.js";
import { isSettling, type SkipDecision } from "./index.js";
import type { Input } from "./inputs.js";
import type { BatchDecision } from "./keyless.js";
import { mayChangeRows } from "./reading.js";
import { incrementDiffers, type Recipe } from "./recipe.js";
import { recordIn, type BuildRecord } from "./record.js";

/** An incremental table is not done while its own new rows, or SQL that it has not yet run, could give it more. */
export function recordAfterWriting(
  decision: SkipDecision,
  { step: { action }, stored, plan }: Build,
  batchDecision?: BatchDecision,
): BuildRecord {
  const { after, recipe } = decision;
  if (action.kind !== "incremental") return after;
  if (decision.addsNothing) return { ...after, awaitsIncrement: recordIn(stored?.provenance)?.awaitsIncrement };
  const readsNewRows = recipe.usesItself && batchDecision?.rowsToAdd !== 0;
  const awaitsIncrement = addsRows(action, stored, plan) ? readsNewRows : recipe.usesItself || incrementDiffers(action);
  return { ...after, awaitsIncrement, batch: batchDecision?.batch };
}

/** Asks beforehand whether the query would change a keyed table, on an engine that can't compare rows for free later. */
export async function findsNothingNew(decision: SkipDecision, build: Build): Promise<boolean> {
  const { step, stored, warehouse } = build;
  const { action } = step;
  if (!isSettling(decision) || action.kind !== "incremental" || !stored) return false;
  if (decision.recipe.changesItself || !warehouse.capabilities.isBilled || isKeyless(action)) return false;
  const session = warehouse.sessionFor(action);
  const change = await findColumnChange(action, stored.columns, build);
  if (!change || change.added.length + change.dropped.length > 0) return false;
  return (await session.execute(renderNewsProbe(action, change))).rows.length === 0;
}

/** True where the engine can show for free that the draft has the published rows, even if it deleted and added them. */
export async function changesNoRow(draft: Draft, { step: { action }, plan, warehouse }: Build): Promise<boolean> {
  if (warehouse.capabilities.isBilled) return false;
  const table = wholeTableIn(plan.graph, action.target);
  return (await digestOf(table, action, draft)) === (await digestOf(table, action, warehouse));
}

/** An incremental table that neither merges on a key nor overwrites partitions, and so appends what its query gives. */
export function isKeyless(action: Action): boolean {
  return action.kind === "incremental" && action.uniqueKey.length === 0 && action.strategy !== "INSERT_OVERWRITE";
}

/** A keyless table whose statements never look at its own rows, so the same inputs give the same batch. */
export function appendsBlindly(action: Action, { usesItself }: Recipe): boolean {
  return isKeyless(action) && !usesItself;
}

/**
 * Whether the table's operations may change the rows of any lasting table. Its batch is then never withheld: they may
 * have deleted the rows that it replaces, or be about to delete the only other copy.
 */
export function operationsChangeRows({ incrementalBody, target }: IncrementalAction): boolean {
  return [incrementalBody.preOperations, incrementalBody.postOperations].some((operations) =>
    mayChangeRows(scriptOf(operations), target),
  );
}

/**
 * A hash of what the inputs hold, which stays the same when the project rebuilds one with the same rows. Whatever
 * others write is a new delivery. Undefined if an input can't be read whole.
 */
export async function contentsOf(
  action: Action,
  inputs: readonly Input[],
  context: StepContext,
): Promise<string | undefined> {
  const distinct = new Map(inputs.map((input) => [`${input.kind} ${fullName(input.name)}`, input]));
  const contents: unknown[] = [];
  try {
    for (const input of distinct.values()) contents.push(await contentsOfOne(action, input, context));
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
  return hashOf(contents);
}

async function contentsOfOne(action: Action, input: Input, { plan, state, warehouse }: StepContext): Promise<unknown> {
  const maker = input.kind === "table" ? plan.graph.find(input.name) : undefined;
  const stored = maker && buildsTable(maker) && maker.kind !== "source" && (await state.describe(input.name));
  if (!stored) return state.ownVersionOf(input);
  if (stored.kind === "view") return stored.query;
  return digestOf(wholeTableIn(plan.graph, input.name), action, warehouse.sessionFor(action));
}

/** A hash of all the rows of what follows FROM, whatever their order. */
async function digestOf(from: string, action: Action, { digests }: Session): Promise<string> {
  const select: SelectFrom = (list) => fromConfig(action, `SELECT ${list} FROM ${from} AS sqlxc_row`);
  return (await digests.ofGroups(select, "0")).get(0) ?? "";
}
