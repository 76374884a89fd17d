import { UserError } from "../../base/diagnostic.js";
import { hashOf } from "../../base/hash.js";
import { fullName } from "../../base/table-name.js";
import { wholeTableIn } from "../../lower/partition-filter.js";
import { scriptOf } from "../../lower/script.js";
import type { Action, IncrementalAction } from "../../model/action.js";
import { buildsTable } from "../../model/audits.js";
import type { Inquiry } from "../inquiry.js";
import { digestOf } from "./digest.js";
import { mayChangeRows } from "./reading.js";
import type { Recipe } from "./recipe.js";
import type { Input } from "./snapshot.js";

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
  inquiry: Inquiry,
): Promise<string | undefined> {
  const distinct = new Map(inputs.map((input) => [`${input.kind} ${fullName(input.name)}`, input]));
  const contents: unknown[] = [];
  try {
    for (const input of distinct.values()) contents.push(await contentsOfOne(action, input, inquiry));
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
  return hashOf(contents);
}

async function contentsOfOne(action: Action, input: Input, { plan, snapshot, warehouse }: Inquiry): Promise<unknown> {
  const maker = input.kind === "table" ? plan.graph.find(input.name) : undefined;
  const stored = maker && buildsTable(maker) && maker.kind !== "source" && (await snapshot.describe(input.name));
  if (!stored) return snapshot.ownStampOf(input);
  if (stored.kind === "view") return stored.query;
  return digestOf(wholeTableIn(plan.graph, input.name), action, warehouse.sessionFor(action));
}
