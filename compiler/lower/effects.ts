// A plan's effects as skipping needs them: which inputs decide its outcome, and when equal inputs prove nothing. The facts
// come from `effectsOf`. Besides the plan's own SQL they cover the SQL in the action's config, which is found by its
// members and not by its key, so that a new key is never overlooked.

import { isSql, joinSql, type Sql } from "../base/sql.js";
import { isSameTable, quoteTable, shortName, type TableName } from "../base/table-name.js";
import {
  effectsOf,
  runsHiddenSql,
  type Change,
  type Mention,
  type OpaqueStatement,
} from "../googlesql/statements/script-effects.js";
import type { Action } from "../model/action.js";
import { isIncrement, type Write, type WritePlan } from "./build-plan.js";
import { inputAt } from "./partitions.js";
import { fromConfig, scriptOf } from "./script.js";
import { createStatement } from "./table.js";

export interface PlanEffects {
  /** Its mentions are of what counts as a whole: not a partitioned job's windows, nor its own table. */
  readonly reading: Reading;
  /** Its statements read or change rows that its table had before. */
  readonly usesItself: boolean;
  /** Its pre- or post-operations change its table. */
  readonly changesItself: boolean;
}

/** The members of an action that lowering turns into its plan's SQL. */
export const SQL_KEYS = ["body", "incrementalBody", "where", "query", "queries", "clock"];

export function effectsOfPlan(plan: WritePlan): PlanEffects {
  const { action, write } = plan;
  const before = scriptOf(plan.before);
  const upToQueryEnd = joinSql([before, scriptOf(usersSqlIn(write, action))]);
  const reading = readSql(joinSql([upToQueryEnd, scriptOf([...plan.after, ...queriesInConfig(plan)])]), action.target);
  const isOwn = ({ table }: Mention): boolean => isSameTable(table, action.target);
  const comesAfterQuery = ({ path }: Mention): boolean => path.range.start >= upToQueryEnd.text.length;
  const isWindow = (mention: Mention): boolean =>
    write.kind === "replacePartitions" &&
    mention.path.range.start >= before.text.length &&
    !comesAfterQuery(mention) &&
    inputAt(mention, write) !== undefined;
  // A table that is made anew has only its new rows by then.
  const isMadeAnew = !isIncrement(plan) && write.kind !== "replacePartitions";
  const usesItself = reading.mentions.some(
    (mention) =>
      isOwn(mention) && ["read", "change"].includes(mention.use) && !(isMadeAnew && comesAfterQuery(mention)),
  );
  const mentions = reading.mentions.filter((mention) => !isOwn(mention) && !isWindow(mention));
  const changesItself = reading.mentions.some((one) => isOwn(one) && ["change", "define"].includes(one.use));
  return { reading: { ...reading, mentions }, usesItself, changesItself };
}

/** The write without our own statements. A CREATE is kept, as its options are the user's SQL. */
function usersSqlIn(write: Write, action: Action): readonly Sql[] {
  switch (write.kind) {
    case "replace":
      return [createStatement(write, action)];
    case "replacePartitions":
      return [createStatement({ ...write, object: "TABLE" }, action)];
    case "load":
      return [];
    case "script":
      return write.scripts;
    default:
      return [write.query];
  }
}

/** Queries that read all that the config's own SQL does. */
function queriesInConfig({ action, write }: WritePlan): Sql[] {
  const config = Object.keys(action)
    .filter((key) => !SQL_KEYS.includes(key) && key !== "metadata")
    .map((key) => action[key as keyof Action]);
  const expressions = [...sqlWithin(config), ...filtersIn(write).map((filter) => fromConfig(action, filter))];
  const counted = (action.rules ?? []).flatMap(({ input }) => input ?? []);
  return [
    ...expressions.map((sql) => joinSql(["SELECT (", sql, "\n)"])),
    ...counted.map((table) => fromConfig(action, `SELECT 1 FROM ${quoteTable(table)}`)),
  ];
}

function sqlWithin(value: unknown, found: Sql[] = []): Sql[] {
  if (typeof value !== "object" || value === null) return found;
  if (isSql(value)) found.push(value);
  else for (const key in value) sqlWithin((value as Record<string, unknown>)[key], found);
  return found;
}

function filtersIn(write: Write): readonly string[] {
  if (write.kind === "replacePartitions") return write.partitioning.inputs.map(({ column }) => column);
  if (write.kind !== "merge") return [];
  const narrowing = write.updatePartitionFilter ? [write.updatePartitionFilter] : write.predicates;
  return write.deletesWhere ? [...narrowing, write.deletesWhere] : narrowing;
}

/** All that the outcome of some SQL depends on. The variation and the doubt are clauses, such as "it calls RAND". */
export interface Reading {
  /** Of lasting tables and views. */
  readonly mentions: readonly Mention[];
  /** The stored ones that it calls. */
  readonly functions: readonly TableName[];
  /** Why the same inputs may give other rows. */
  readonly variation?: string;
  /** Why we can't tell all that it reads or does. */
  readonly doubt?: string;
}

/** The SQL may change `own` without that raising a doubt. */
export function readSql(sql: Sql, own?: TableName): Reading {
  const { syntaxErrors, mentions, routines, changes, opaque, variation, unknownInput } = effectsOf(sql);
  if (syntaxErrors.length > 0) return { mentions: [], functions: [], doubt: "its SQL could not be parsed" };
  const doubts = [
    ...opaque.map(doubtAboutStatement),
    ...changes.map(doubtAboutChange),
    ...mentions.map((mention) => doubtAboutTable(mention, own)),
    unknownInput,
  ];
  const isDefinedHere = ({ table }: Mention): boolean =>
    changes.some((change) => change.statement.kind === "createFunction" && isSameTable(change.table, table));
  const functions = routines.filter((one) => one.use === "read" && !isDefinedHere(one)).map(({ table }) => table);
  return { mentions, functions, variation, doubt: doubts.find(Boolean) };
}

/** Whether a script may change the rows of a lasting table. Altering `own`, as to set its options, does not count. */
export function mayChangeRows(sql: Sql, own: TableName): boolean {
  const effects = effectsOf(sql);
  return (
    runsHiddenSql(effects) ||
    effects.opaque.some((one) => one.kind === "service" && one.construct.startsWith("LOAD")) ||
    effects.changes.some((one) => isOfTable(one) && !(one.verb === "alter" && isSameTable(one.table, own)))
  );
}

const isOfTable = ({ object }: Change): boolean => object === "TABLE" || object.endsWith("VIEW");

function doubtAboutStatement(statement: OpaqueStatement): string | undefined {
  switch (statement.kind) {
    case "execute":
      return "it uses EXECUTE IMMEDIATE";
    case "call":
      return "it calls a procedure";
    case "set":
      return "it sets a system variable";
    case "service": {
      const { target, query, construct } = statement;
      return target && !query && /^(?:GRANT|REVOKE)|POLIC|INDEX/.test(construct) ? undefined : `it runs ${construct}`;
    }
  }
}

function doubtAboutChange(change: Change): string | undefined {
  if (isOfTable(change)) return undefined;
  if (change.verb !== "create") return `it changes a ${change.object.toLowerCase()}`;
  return change.statement.kind === "createFunction" ? "it creates a stored function" : "it creates more than its table";
}

function doubtAboutTable({ table, use, isInThePast }: Mention, own: TableName | undefined): string | undefined {
  if (isInThePast) return `it reads the past of ${shortName(table)}`;
  return use === "read" || (own && isSameTable(table, own)) ? undefined : `it changes ${shortName(table)}`;
}
