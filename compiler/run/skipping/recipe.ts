import { hashOf } from "../../base/hash.js";
import { joinSql, type Sql } from "../../base/sql.js";
import { quoteTable } from "../../base/table-name.js";
import { tokenize } from "../../googlesql/syntax/index.js";
import { newRowsQuery } from "../../lower/incremental.js";
import { inputAt, isPartitionedJob } from "../../lower/partitions.js";
import { fromConfig, scriptOf } from "../../lower/script.js";
import { renderCreate, type QueryAction } from "../../lower/table.js";
import type { Action, AssertionAction, Body, IncrementalAction, LoadAction } from "../../model/action.js";
import { isSameTable, readSql, type Mention, type Reading } from "./reading.js";

export type Skippable = QueryAction | LoadAction | AssertionAction;

/** Hashes of an action, in which comments and layout play no part. */
export interface Fingerprints {
  readonly sql: string;
  readonly config: string;
  /** Of its descriptions. */
  readonly notes: string;
}

interface Uses {
  /** Its mentions are of what counts as a whole: not a partitioned job's windows, nor its own table. */
  readonly reading: Reading;
  /** Its statements read or change rows that its table had before. */
  readonly usesItself: boolean;
  /** Its pre- or post-operations change its table. */
  readonly changesItself: boolean;
}

/** What an action does, apart from the data that it does it to. */
export type Recipe = Fingerprints & Uses;

const SQL_KEYS = ["body", "incrementalBody", "where", "query", "queries"];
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

export function recipeOf(action: Skippable): Recipe {
  return { ...fingerprintsOf(action), ...usesOf(action) };
}

export function fingerprintsOf(action: Action): Fingerprints {
  const under = (keys: readonly string[]): string => fingerprint(partOf(action, (key) => keys.includes(key)));
  return { sql: under(SQL_KEYS), config: fingerprint(configOf(action)), notes: under(NOTE_KEYS) };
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

/** Whether a later run of an incremental table would do anything else than its first. */
export function incrementDiffers(action: IncrementalAction): boolean {
  return fingerprint(action.body) !== fingerprint({ ...action.incrementalBody, query: newRowsQuery(action) });
}

const isSql = (value: object): value is Sql => "text" in value && "origins" in value;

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

function sqlWithin(value: unknown): Sql[] {
  if (typeof value !== "object" || value === null) return [];
  return isSql(value) ? [value] : Object.values(value).flatMap(sqlWithin);
}

function usesOf(action: Skippable): Uses {
  const { preOperations, query, postOperations } = bodyOf(action);
  const before = scriptOf(preOperations);
  const upToQueryEnd = joinSql([before, scriptOf([query])]);
  const reading = readSql(
    joinSql([upToQueryEnd, scriptOf([...postOperations, ...queriesInConfig(action)])]),
    action.target,
  );

  const isOwn = ({ table }: Mention): boolean => isSameTable(table, action.target);
  const comesAfterQuery = ({ path }: Mention): boolean => path.range.start >= upToQueryEnd.text.length;
  const isWindow = (mention: Mention): boolean =>
    isPartitionedJob(action) &&
    mention.path.range.start >= before.text.length &&
    !comesAfterQuery(mention) &&
    inputAt(mention, action.partitioning) !== undefined;
  // A table that is made anew has only its new rows by then.
  const isMadeAnew = action.kind !== "incremental" && !isPartitionedJob(action);
  const usesItself = reading.mentions.some(
    (mention) =>
      isOwn(mention) && ["read", "change"].includes(mention.use) && !(isMadeAnew && comesAfterQuery(mention)),
  );
  const mentions = reading.mentions.filter((mention) => !isOwn(mention) && !isWindow(mention));
  const changesItself = reading.mentions.some((one) => isOwn(one) && ["change", "define"].includes(one.use));
  return { reading: { ...reading, mentions }, usesItself, changesItself };
}

/** Queries that read all that the config's own SQL does. */
function queriesInConfig(action: Skippable): Sql[] {
  const expressions = [...sqlWithin(configOf(action)), ...filtersOf(action)];
  const counted = (action.rules ?? []).flatMap(({ input }) => input ?? []);
  return [
    ...expressions.map((sql) => joinSql(["SELECT (", sql, "\n)"])),
    ...counted.map((table) => fromConfig(action, `SELECT 1 FROM ${quoteTable(table)}`)),
  ];
}

/** What the next run would send. */
function bodyOf(action: Skippable): Body {
  switch (action.kind) {
    case "load":
      return { preOperations: [], query: fromConfig(action, ""), postOperations: [] };
    case "assertion":
      return { preOperations: [], query: action.query, postOperations: [] };
    case "incremental":
      return { ...action.incrementalBody, query: newRowsQuery(action) };
    default:
      return { ...action.body, query: renderCreate(action) };
  }
}

function filtersOf(action: Action): Sql[] {
  if (isPartitionedJob(action)) return action.partitioning.inputs.map(({ column }) => fromConfig(action, column));
  if (action.kind !== "incremental") return [];
  const { updatePartitionFilter, incrementalPredicates } = action;
  return (updatePartitionFilter ? [updatePartitionFilter] : incrementalPredicates).map((sql) =>
    fromConfig(action, sql),
  );
}
