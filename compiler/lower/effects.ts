// What a plan reads and changes, as skipping needs it. Besides the plan's own SQL, this covers the SQL in the action's
// config, which is found by its shape, so that a new key is never overlooked.
import { joinSql, type Sql } from "../base/sql.js";
import { isSameTable, quoteTable } from "../base/table-name.js";
import type { Action } from "../model/action.js";
import type { Mention } from "../googlesql/statements/script-effects.js";
import { isIncrement, type Write, type WritePlan } from "./build-plan.js";
import { inputAt } from "./partitions.js";
import { readSql, type Reading } from "./reading.js";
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
export const SQL_KEYS = ["body", "incrementalBody", "where", "query", "queries"];

export const isSql = (value: object): value is Sql => "text" in value && "origins" in value;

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
    case "append":
    case "merge":
      return [write.query];
    case "load":
      return [];
    case "script":
      return write.scripts;
  }
}

/** Queries that read all that the config's own SQL does. */
function queriesInConfig({ action, write }: WritePlan): Sql[] {
  const config = Object.entries(action).filter(([key]) => !SQL_KEYS.includes(key) && key !== "metadata");
  const expressions = [...sqlWithin(config), ...filtersIn(write).map((filter) => fromConfig(action, filter))];
  const counted = (action.rules ?? []).flatMap(({ input }) => input ?? []);
  return [
    ...expressions.map((sql) => joinSql(["SELECT (", sql, "\n)"])),
    ...counted.map((table) => fromConfig(action, `SELECT 1 FROM ${quoteTable(table)}`)),
  ];
}

function sqlWithin(value: unknown): Sql[] {
  if (typeof value !== "object" || value === null) return [];
  return isSql(value) ? [value] : Object.values(value).flatMap(sqlWithin);
}

function filtersIn(write: Write): readonly string[] {
  if (write.kind === "replacePartitions") return write.partitioning.inputs.map(({ column }) => column);
  if (write.kind !== "merge") return [];
  return write.updatePartitionFilter ? [write.updatePartitionFilter] : write.predicates;
}
