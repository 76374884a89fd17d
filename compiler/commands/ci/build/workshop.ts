import type { Place } from "../../../base/source.js";
import type { TableName } from "../../../base/table-name.js";
import type { Field } from "../../../base/types.js";
import type { Action, Storage } from "../../../model/action.js";
import type { ActionResult, RunListener } from "../../../run/result.js";
import type { EngineOptions } from "../../../warehouse/engine.js";
import type { Warehouse } from "../../../warehouse/warehouse.js";
import type { Scope, Side } from "../scope/scope.js";

/** Something that a review did not run. */
export interface LeftOut {
  readonly action: Action;
  /** The first words of one statement. Absent if the whole action was left out. */
  readonly statement?: string;
  /** A clause, with no capital and no full stop. */
  readonly reason: string;
  readonly place: Place;
}

export function leftToGoogle(action: Action): LeftOut {
  return { action, reason: "only Google's Dataform service can run it", place: action.place };
}

/** A table that one side built, as the workshop's warehouse can read it. */
export interface BuiltTable {
  /** What follows FROM to read all of it. */
  readonly from: string;
  readonly columns: readonly Field[];
}

/** Where one side is built, apart from the others. */
export interface Site {
  readonly leftOut: readonly LeftOut[];
  readonly warehouse: Warehouse;
  /** What that warehouse calls a table that the side builds. */
  nameOf(table: TableName): TableName;
  /** Runs some of the side's actions. */
  run(actions: readonly Action[], listener?: RunListener): Promise<ActionResult[]>;
  /** Undefined if the side has no such table. */
  read(table: TableName, storage: Storage): Promise<BuiltTable | undefined>;
}

/** A place to build and compare in, of which nothing outlasts the review. */
export interface Workshop {
  readonly warehouse: Warehouse;
  /** What became of the shared actions, on an engine that has no production tables to read instead. */
  readonly shared: readonly ActionResult[];
  siteFor(side: Side): Promise<Site>;
  /** A name for a table of the review's own. */
  newTableName(): TableName;
}

export interface WorkshopRequest extends Omit<EngineOptions, "warehouse"> {
  readonly scope: Scope;
  readonly scratchFolder: string;
  readonly showRows: boolean;
  readonly signal?: AbortSignal;
  readonly listener?: RunListener;
}

/** A workshop adds to the notes if it can't clean up. */
export interface Noted {
  readonly notes: readonly string[];
}

export type WithWorkshop = <T extends Noted>(
  request: WorkshopRequest,
  work: (workshop: Workshop) => Promise<T>,
) => Promise<T>;
