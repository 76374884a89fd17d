// Lowering turns an action into a `BuildPlan`, which is plain data. Running, the dry run, skipping, `check` and the unit
// tests all read that plan, so what is checked is what is run, and none of them needs to know the kinds of action. Each
// kind has a file here, and a case in `writePlanOf`.
//
// Nothing in this folder reads a warehouse. What depends on the stored table comes in through `LowerOptions`, or is put
// into the plan afterwards with `withWrite`.
import { getOrAdd } from "../base/maps.js";
import { joinSql, type Sql } from "../base/sql.js";
import type { Action, AssertionAction } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { assertionQuery } from "./assertion.js";
import { isIncrement, planOf, type BuildPlan, type WritePlan } from "./build-plan.js";
import { effectsOfPlan, type PlanEffects } from "./effects.js";
import { lowerIncremental } from "./incremental.js";
import { isPartitionedJob, lowerJob } from "./partitions.js";
import type { TimeRange } from "./periods.js";
import { renderPlan } from "./render.js";
import { fromConfig } from "./script.js";
import { lowerSnapshot } from "./snapshot.js";
import { lowerSource } from "./source.js";
import { lowerTable, lowerView } from "./table.js";

export interface LowerOptions {
  /** A check may read a whole table, as nobody is billed for that. */
  readonly readsAreFree?: boolean;
  /** The table exists and keeps its rows. This matters only to a table that grows by its query. */
  readonly adds?: boolean;
  /** The query gives the rows that are set aside too, each with its reason. */
  readonly withErrorRows?: boolean;
  /** The error for a repeated key may give its value. */
  readonly showsValues?: boolean;
  /** An incremental table's rows in this range are built again, and it gets no others. */
  readonly restates?: TimeRange;
  /** The user has accepted that the run may lose stored rows. */
  readonly mayLoseRows?: boolean;
  readonly audits?: readonly AssertionAction[];
  /** With it, a generated assertion gets the partition filters that its tables require. */
  readonly graph?: Graph;
}

/** With no options, this is what the action does in an empty warehouse. */
export function lower(action: Action, options: LowerOptions = {}): BuildPlan {
  const plan = writePlanOf(action, options);
  let effects: PlanEffects | undefined;
  return { ...plan, audits: options.audits ?? [], effects: () => (effects ??= effectsOfPlan(plan)) };
}

function writePlanOf(action: Action, options: LowerOptions): WritePlan {
  switch (action.kind) {
    case "table":
      return isPartitionedJob(action) ? lowerJob(action) : lowerTable(action, options);
    case "view":
      return lowerView(action);
    case "incremental":
      return lowerIncremental(action, options);
    case "snapshot":
      return lowerSnapshot(action, options);
    case "load":
      return planOf(action, { kind: "load", source: action.source });
    case "source":
      return lowerSource(action);
    case "assertion":
      return planOf(action, { kind: "script", scripts: [assertionQuery(action, options.graph)] });
    case "operations":
      return planOf(action, { kind: "script", scripts: action.queries });
    case "declaration":
    case "test":
    case "notebook":
    case "dataPreparation":
      return planOf(action, { kind: "script", scripts: [] });
  }
}

const firstPlans = new WeakMap<Action, BuildPlan>();
const laterPlans = new WeakMap<Action, BuildPlan>();

/** What the action does once its table exists. Whether it can be skipped depends on this plan. */
export const laterPlan = (action: Action): BuildPlan =>
  getOrAdd(laterPlans, action, () => lower(action, { adds: true }));

/** Whether later runs add the rows of the action's query to those that its table has. */
export const growsByQuery = (action: Action): boolean => isIncrement(laterPlan(action));

/** Whether the action's table is a record of the past, which no run may rebuild. */
export function keepsHistory(action: Action): boolean {
  const plan = laterPlan(action);
  return isIncrement(plan) && plan.schemaPolicy.keepsHistory === true;
}

/** The plan of the action's first run, and that of its later runs if it is another. */
export function possiblePlans(action: Action): BuildPlan[] {
  if (!growsByQuery(action)) return [laterPlan(action)];
  return [getOrAdd(firstPlans, action, () => lower(action)), laterPlan(action)];
}

/** The BigQuery SQL that an action runs in an empty warehouse, as people are shown it, if it runs any. */
export function renderAction(action: Action): Sql | undefined {
  if (action.kind === "source") return fromConfig(action, "-- Created from its fields, and filled by others.\n");
  const plan = lower(action);
  const { write } = plan;
  if (write.kind === "script" && write.scripts.length === 0) return undefined;
  if (write.kind !== "replacePartitions") return renderPlan(plan);
  const note = `-- Built one ${write.partitioning.grain} at a time. The first of 1970 stands for each.\n`;
  return joinSql([fromConfig(action, note), renderPlan(plan)]);
}
