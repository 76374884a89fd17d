// Invalidating marks a table's record, or some of its partitions, so that the next skip decision says to build them.

import { UserError } from "../base/diagnostic.js";
import { isPartitionedJob } from "../lower/partitions.js";
import { checkRange, periodsIn, within, type TimeRange } from "../lower/periods.js";
import { hasOutput, isRoutine, type Action } from "../model/action.js";
import { writerOf } from "../model/audits.js";
import type { Graph } from "../model/graph.js";
import { selectActions, type Selection } from "../model/select.js";
import type { Provenance } from "../warehouse/provenance.js";
import type { Warehouse } from "../warehouse/warehouse.js";
import { STALE } from "./partitions/due.js";
import { recordIn, type BuildRecord } from "./skipping/fingerprint.js";

export interface Invalidation {
  readonly action: Action;
  /** The labels of the partitions that were marked, if the table is built by partition. */
  readonly partitions?: readonly string[];
}

/** Makes the next run build the selection again, or its partitions in the range. No row changes until then. */
export async function invalidate(
  graph: Graph,
  warehouse: Warehouse,
  request: Selection & TimeRange,
): Promise<Invalidation[]> {
  const actions = [...new Set(selectActions(graph, request).flatMap((action) => markedFor(action, graph)))];
  checkRange(request, actions);
  const marked: Invalidation[] = [];
  const markOne = async (action: Action): Promise<void> => {
    const provenance = isRoutine(action)
      ? (await warehouse.describeRoutine(action.target, action.routine))?.provenance
      : await warehouse.recall(action.target);
    const record = recordIn(provenance);
    // With no record, it runs anyway.
    const { build, partitions } = record ? mark(action, record, request) : { build: undefined, partitions: undefined };
    if (provenance && build) await remember(action, { ...provenance, build }, warehouse);
    marked.push({ action, partitions });
  };
  for (const action of actions) await warehouse.hold([action.target], () => markOne(action));
  const { notices } = await warehouse.settle();
  // To a run a record that could not be saved is only a notice, but here it is the whole job.
  if (notices.length > 0) throw new UserError({ code: "not-invalidated", message: notices.join(" ") });
  return marked;
}

function remember(action: Action, provenance: Provenance, warehouse: Warehouse): Promise<void> {
  return isRoutine(action)
    ? warehouse.publishRoutine(action.target, action.routine, { provenance })
    : warehouse.remember(action.target, provenance);
}

/** An error table stands for its table, and one that others fill for the actions that read it. */
function markedFor(action: Action, graph: Graph): Action[] {
  const isRun = (one: Action): boolean => !one.disabled && (one.kind === "assertion" || hasOutput(one));
  const writer = writerOf(action, graph);
  if (writer) return [writer].filter(isRun);
  const isFilledByOthers = ["declaration", "source"].includes(action.kind);
  return (isFilledByOthers ? graph.dependentsOf(action) : [action]).filter(isRun);
}

function mark(action: Action, record: BuildRecord, range: TimeRange): { build: BuildRecord; partitions?: string[] } {
  if (!isPartitionedJob(action) || !record.partitions) return { build: { ...record, isInvalidated: true } };
  const { grain } = action.partitioning;
  const isIn = (label: string): boolean => within(range, grain)(periodsIn(label, grain)?.first ?? Number.NaN);
  const labels = Object.keys(record.partitions.built).filter(isIn).sort();
  const built = { ...record.partitions.built, ...Object.fromEntries(labels.map((label) => [label, STALE])) };
  const isComplete = record.partitions.isComplete && labels.length === 0;
  return { build: { ...record, partitions: { ...record.partitions, built, isComplete } }, partitions: labels };
}
