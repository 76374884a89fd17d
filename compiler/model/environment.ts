import type { TableName } from "../base/table-name.js";
import type { Action } from "./action.js";

export const ENGINES = ["local", "bigquery"] as const;

export type Engine = (typeof ENGINES)[number];

/** Where an environment keeps its tables, as far as sqlxc.yaml says. */
export interface Location {
  readonly engine?: Engine;
  /** The local engine's file, from the project's folder. Absent for the default one. */
  readonly warehouse?: string;
}

/** The environment that a project was compiled for. Its workflow settings are already among the project's. */
export interface Environment extends Location {
  /** Absent if none is chosen, and the workflow settings hold as they are. */
  readonly name?: string;
  /** Put before the names of sqlxc's own tables, where their dataset may be another environment's too. */
  readonly statePrefix?: string;
  /** How the names of other environments' tables start, for those that have a `namePrefix`. */
  readonly otherPrefixes?: readonly string[];
  /** The environments with the same naming settings, which only their vars or their location keep apart from this one. */
  readonly twins?: readonly OtherEnvironment[];
  /** The environment that is read for what this one has not built. */
  readonly deferTo?: OtherEnvironment;
}

/** An environment other than the chosen one. */
export interface OtherEnvironment extends Location {
  readonly name: string;
  /** What `dataset.table` means there. */
  readonly defaultProject?: string;
  /** Compiles the project for it, once. Throws a `UserError` if it does not compile. */
  counterparts(): Counterparts;
}

/** The actions of two environments, side by side. */
export interface Counterparts {
  readonly here: readonly Action[];
  readonly there: readonly Action[];
  /** What the other environment calls the action that has this target here. */
  nameThere(target: TableName): TableName | undefined;
}
