// These types are stored with tables as JSON, on both engines: a change to them is a change to the format.
import type { Settings } from "../dataform/project/settings.js";
import { withPrefix } from "../model/naming.js";

/** How many rows a rule touched when its table was built. */
export interface RuleCount {
  /** Tells the rule, as it was then, from every other. */
  readonly rule: string;
  readonly rows: number;
  readonly outOf: number;
}

/** What became of the new rows of a table that has an error table: all that came in are in one of three counts. */
export interface Tally {
  readonly rowsIn: number;
  readonly kept: number;
  readonly setAside: number;
  readonly duplicates: number;
  /** Why rows were set aside, the commonest first. */
  readonly reasons: readonly { readonly reason: string; readonly rows: number }[];
}

/** What a table was built from. It is published together with the table's rows. */
export interface Provenance {
  /** For each load that the rows come from, however far upstream: a hash of its files' paths, sizes and times. */
  readonly files?: Readonly<Record<string, string>>;
  /** One of those loads called its files made-up data. */
  readonly sample?: boolean;
  /** The table holds rows that its query alone might not give again. */
  readonly incremental?: boolean;
  /** Its config was `protected`. Absent if it holds no such rows, or was last built by release 0.1.0. */
  readonly protected?: boolean;
  /** Some of those rows came from other SQL than the latest run's. */
  readonly hasOlderRows?: boolean;
  /** It was rolled back, and no run has built it or found it up to date since. */
  readonly isRolledBack?: boolean;
  /** Its last publishing restated this range, from the SQL that has this fingerprint. */
  readonly restated?: { readonly from?: string; readonly to?: string; readonly sql: string };
  /** A script that could not be staged changed the table and then failed, and no run has published it since. */
  readonly hasHalfRun?: boolean;
  /** For a source, a hash of the descriptions and policy tags that it was last given. */
  readonly sourceNotes?: string;
  /** Its config had a primary or a foreign key, so the keys that it has in the warehouse are sqlxc's to take away. */
  readonly hasKeys?: boolean;
  /** The `renamedFrom` of its config, by which a run tells that a commit with a rename was reverted. */
  readonly renamedFrom?: readonly string[];
  /** For an assertion: it failed on published rows, and has not passed since. */
  readonly hasFailed?: boolean;
  /** For an audit: when it last ran, it kept its table's new rows from being published. */
  readonly heldBack?: boolean;
  /** What lets a later run skip the table. To an engine it is only JSON; the fields above hold whatever its version. */
  readonly build?: { readonly version: number };
  readonly rules?: readonly RuleCount[];
  /** With the version of the error table that was published alongside. */
  readonly tally?: Tally & { readonly errorsStamp?: string };
}

/** The table of past runs. An environment may put a prefix before this name. */
export const HISTORY_TABLE = "sqlxc_history";

export const historyNameIn = ({ environment }: Settings): string => withPrefix(HISTORY_TABLE, environment?.statePrefix);
