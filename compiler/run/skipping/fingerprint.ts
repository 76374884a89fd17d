// A fingerprint is a hash of what an action says, by its tokens. Warehouses store these hashes, and they take in the names
// of the action's members, so renaming one of those would make every stored table run again.
import { hashOf } from "../../base/hash.js";
import { tokenize } from "../../googlesql/syntax/index.js";
import { bodyOf, hasQuery, type IncrementPlan } from "../../lower/build-plan.js";
import { isSql, SQL_KEYS } from "../../lower/effects.js";
import { lower } from "../../lower/index.js";
import type { Action } from "../../model/action.js";

/** Hashes of an action, in which comments and layout play no part. */
export interface Fingerprints {
  readonly sql: string;
  readonly config: string;
  /** Of its descriptions. */
  readonly notes: string;
}

const NOTE_KEYS = ["description", "columns"];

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
];

export function fingerprintsOf(action: Action): Fingerprints {
  const under = (keys: readonly string[]): string => fingerprint(partOf(action, (key) => keys.includes(key)));
  return { sql: under(SQL_KEYS), config: fingerprint(configOf(action)), notes: under(NOTE_KEYS) };
}

/** The fingerprint that the action's SQL would have if every run were its first. */
export function firstRunFingerprint(action: Action): string {
  return fingerprint(partOf(action, (key) => SQL_KEYS.includes(key) && key !== "incrementalBody"));
}

function partOf(action: Action, isWanted: (key: string) => boolean): object {
  return Object.fromEntries(Object.entries(action).filter(([key]) => isWanted(key)));
}

function configOf(action: Action): object {
  const config = partOf(action, (key) => ![SQL_KEYS, NOTE_KEYS, IDLE_KEYS].some((keys) => keys.includes(key)));
  // Why a rule exists and who owns it changes no row, and nor does the wording of a load's error.
  const source = action.kind === "load" ? { source: { ...action.source, encodingHint: undefined } } : {};
  return {
    ...config,
    ...source,
    rules: action.rules?.map((rule) => ({ ...rule, reason: undefined, owner: undefined })),
  };
}

/** Whether a later run of a table that grows would do anything else than its first. */
export function incrementDiffers(later: IncrementPlan): boolean {
  const first = lower(later.action);
  return !hasQuery(first) || fingerprint(bodyOf(first)) !== fingerprint(bodyOf(later));
}

function fingerprint(value: unknown): string {
  return hashOf(essenceOf(value));
}

/** Only a reserved word is the same in any letter case: another may be a column's alias or a table's name. */
function essenceOf(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(essenceOf);
  if (isSql(value)) return tokenize(value.text).map(({ kind, key, text }) => (kind === "keyword" ? key : text));
  const kept = Object.entries(value).filter(([key, member]) => member !== undefined && !isPlace(key, member));
  return Object.fromEntries(kept.toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([key, one]) => [key, essenceOf(one)]));
}

const isPlace = (key: string, value: unknown): boolean => key === "place" && typeof value === "object";
