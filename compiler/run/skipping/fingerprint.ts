// A fingerprint is a hash of what an action says, by its tokens. Warehouses store these hashes, and they take in the names
// of the action's members, so renaming one of those would make every stored table run again.
import { hashOf } from "../../base/hash.js";
import { isSql } from "../../base/sql.js";
import { tokenize } from "../../googlesql/syntax/index.js";
import type { IncrementPlan } from "../../lower/build-plan.js";
import { SQL_KEYS } from "../../lower/effects.js";
import type { Action } from "../../model/action.js";
import type { Provenance } from "../../warehouse/provenance.js";

/** Hashes of an action, in which comments and layout play no part. */
export interface Fingerprints {
  readonly sql: string;
  readonly config: string;
  /** Of its descriptions. */
  readonly notes: string;
}

const NOTE_KEYS = ["description", "columns", "keys"];

/** These have no bearing on what is stored. Any other key does, so a new one is safe without being listed. */
const IDLE_KEYS = [
  "place",
  "canonicalTarget",
  "plainTarget",
  "dependencies",
  "tags",
  "fileName",
  "hermetic",
  "reservation",
  "metadata",
  "charts",
  "protected",
  "addsNamedColumns",
  "severity",
  "unsetVars",
];

const KEYS_OUTSIDE_CONFIG = new Set([...SQL_KEYS, ...NOTE_KEYS, ...IDLE_KEYS]);

const fingerprintsByAction = new WeakMap<Action, Fingerprints>();

export function fingerprintsOf(action: Action): Fingerprints {
  const under = (keys: readonly string[]): string => fingerprint(partOf(action, (key) => keys.includes(key)));
  const known = fingerprintsByAction.get(action);
  const prints = known ?? { sql: under(SQL_KEYS), config: fingerprint(configOf(action)), notes: under(NOTE_KEYS) };
  fingerprintsByAction.set(action, prints);
  return prints;
}

/** The fingerprint that the action's SQL would have if every run were its first. */
export function firstRunFingerprint(action: Action): string {
  return fingerprint(partOf(action, (key) => SQL_KEYS.includes(key) && key !== "incrementalBody"));
}

function partOf(action: Action, isWanted: (key: string) => boolean): object {
  const part: Record<string, unknown> = {};
  for (const key of Object.keys(action)) if (isWanted(key)) part[key] = action[key as keyof Action];
  return part;
}

function configOf(action: Action): object {
  const config = partOf(action, (key) => !KEYS_OUTSIDE_CONFIG.has(key));
  // Why a rule exists and who owns it changes no row, and nor does the wording of a load's error.
  const source = action.kind === "load" ? { source: { ...action.source, encodingHint: undefined } } : {};
  return {
    ...config,
    ...source,
    rules: action.rules?.map((rule) => ({ ...rule, reason: undefined, owner: undefined })),
  };
}

/** Whether the user's SQL for a later run of a table that grows is other than that for its first. */
export function incrementDiffers({ schemaPolicy: { body, incrementalBody, where } }: IncrementPlan): boolean {
  return where !== undefined || fingerprint(body) !== fingerprint(incrementalBody);
}

function fingerprint(value: unknown): string {
  return hashOf(essenceOf(value));
}

/** Only a reserved word is the same in any letter case: another may be a column's alias or a table's name. */
function essenceOf(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(essenceOf);
  if (isSql(value)) return tokenize(value.text).map(({ kind, key, text }) => (kind === "keyword" ? key : text));
  const kept = Object.entries(value).filter(([key, member]) => member !== undefined && !isIdle(key, member));
  return Object.fromEntries(kept.toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([key, one]) => [key, essenceOf(one)]));
}

/** Neither where something is written nor what it was once called changes a row. A label may have any of these names. */
const isIdle = (key: string, value: unknown): boolean =>
  ["place", "renamedFrom", "renames"].includes(key) && typeof value === "object";

// These types are stored with tables, as docs/contributing/stored-formats.md describes.
// To change what a field means, raise the version.

export const RECORD_VERSION = 1;

/** What a table was built from, or what an assertion passed on. */
export interface BuildRecord {
  readonly version: typeof RECORD_VERSION;
  readonly sqlxc: string;
  /** Hashes of the action's SQL, of its config, and of its descriptions. */
  readonly sql: string;
  readonly config: string;
  readonly notes: string;
  /** What has a description or a policy tag. */
  readonly described?: readonly string[];
  /** A version for each table and function by its full name, and for each file by its path. */
  readonly inputs: Readonly<Record<string, string>>;
  /** For a table that appends blindly, a hash of the rows of those inputs. */
  readonly contents?: string;
  /** For a keyless incremental table, the rows that its query last gave. */
  readonly batch?: BatchRecord;
  /** The hash of each file's contents, by what the file system said of it. It only spares reading the file. */
  readonly fileHashes?: Readonly<Record<string, string>>;
  /** An incremental table's query has yet to run on the rows as they now are. */
  readonly awaitsIncrement?: boolean;
  readonly isInvalidated?: boolean;
  /** For a function or a procedure, its version just after it was defined. */
  readonly definition?: string;
  readonly partitions?: PartitionsRecord;
}

export interface BatchRecord {
  readonly rows: number;
  /** A hash of the rows' values in `columns`, whatever their order. */
  readonly hash: string;
  readonly columns: readonly string[];
  /** A hash of those columns' names and types. Hashes of rows are comparable only if it is the same. */
  readonly types: string;
  /** The columns that the stored rows have values in, if they were stored before the others were added. */
  readonly filled?: readonly string[];
  /** Someone has changed the table since, so it may have lost some of the rows. */
  readonly isDisturbed?: boolean;
}

export interface PartitionsRecord {
  /** A hash of how the table is stored. Absent if it may hold rows outside the partitions listed. */
  readonly layout?: string;
  /** A hash of all that each partition was built from, by the partition's label. */
  readonly built: Readonly<Record<string, string>>;
  /** None was left to build. */
  readonly isComplete: boolean;
}

/** A record of another version counts as none, so the action runs. */
export function recordIn(provenance: Provenance | undefined): BuildRecord | undefined {
  return provenance?.build?.version === RECORD_VERSION ? (provenance.build as BuildRecord) : undefined;
}
