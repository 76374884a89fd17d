// A dry run lists the partitions that a job would replace: those that are due now, and those whose windows hold a partition
// that a job upstream would replace. Where it can't tell which those are, it lists none.

import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { isPartitionedJob, type PartitionedJob } from "../../lower/partitions.js";
import { labelOf, periodsIn, within, type Period, type TimeRange } from "../../lower/periods.js";
import type { Action, PartitionInput } from "../../model/action.js";
import type { StepContext } from "../context.js";
import { findWorkload, type Workload } from "../partitions/due.js";
import type { SkipDecision } from "../skipping/index.js";
import type { DryRunResult } from "./index.js";

export interface Upstream {
  readonly action: Action;
  readonly result: DryRunResult;
}

interface JobSoFar {
  readonly decision: SkipDecision;
  /** What would be said of the job if it were built whole. */
  readonly outlook: DryRunResult;
  /** Gives what the run may do to a table before the job, unless it leaves the table alone. */
  readonly upstream: (table: TableName) => Upstream | undefined;
}

/** Adds the partitions concerned: those that are due now, and those that jobs before it may make due. */
export async function withPartitions(
  job: PartitionedJob,
  soFar: JobSoFar,
  context: StepContext,
): Promise<DryRunResult> {
  const { decision, outlook, upstream } = soFar;
  const changing = decision.reached.flatMap(({ name }) => upstream(name) ?? []);
  const cause = changing[0] && ({ code: "upstream", name: shortName(changing[0].action.target) } as const);
  if (decision.whole.reached.some(({ name }) => upstream(name))) return outlook;
  // What differs in an input now may be put right before the job's turn comes.
  const hangsOnInputs =
    !decision.whole.doubt && ["input", "partitions", "unknown", undefined].includes(decision.reason?.code);
  const ifInputsChange: DryRunResult | undefined =
    cause && hangsOnInputs ? { outlook: "maybe", reason: cause } : undefined;
  // An input that is yet to get its columns can't be read now.
  if (changing.some(({ result }) => result.columns?.length !== 0)) return ifInputsChange ?? outlook;

  const workload = await findWorkload(job, decision, context);
  const { due, recreates } = workload;
  const isDue = recreates || due.length > 0;
  if (!isDue && !cause) {
    if (decision.before?.notes !== decision.after.notes) return { outlook: "run", reason: { code: "notes" } };
    return outlook.outlook === "maybe" ? outlook : { outlook: "skip" };
  }
  const isSure = isDue && (recreates || !ifInputsChange);
  const result: DryRunResult = isSure
    ? { outlook: "run", reason: decision.reason, recreates }
    : { outlook: "maybe", reason: cause };
  return { ...result, partitions: partitionsConcerned(job, { ...workload, range: context.plan.range }, changing) };
}

function partitionsConcerned(
  job: PartitionedJob,
  { due, wanted, range }: Workload & { readonly range: TimeRange },
  changing: readonly Upstream[],
): string[] | undefined {
  const { grain, inputs } = job.partitioning;
  const passedOn = changing.map((one) => periodsFrom(one, job, inputs));
  if (passedOn.includes(undefined)) return undefined;

  // Windows reach no further than the inputs do, so those at the table's ends grow with them.
  const present = [...wanted.keys()].sort((a, b) => a - b);
  const known = [...present, ...passedOn.flatMap((found) => found?.own ?? [])].sort((a, b) => a - b);
  const beyondEnds = inputs.flatMap(({ before, after }) => [
    ...present.slice(0, 1).flatMap((first) => fromTo(first - after, first - 1)),
    ...present.slice(-1).flatMap((last) => fromTo(last + 1, last + before)),
  ]);
  const possible = [...beyondEnds, ...passedOn.flatMap((found) => found?.readers ?? [])]
    .filter((period) => period >= (known[0] ?? 0) && period <= (known.at(-1) ?? 0))
    .filter(within(range, grain));
  const periods = [...new Set([...due, ...possible])].sort((a, b) => a - b);
  return periods.map((period) => labelOf(period, grain));
}

/** The job's periods that another job will replace rows in, and those that read them. Undefined if we can't tell. */
function periodsFrom(
  { action, result }: Upstream,
  { partitioning: { grain } }: PartitionedJob,
  inputs: readonly PartitionInput[],
): { own: Period[]; readers: Period[] } | undefined {
  const input = inputs.find(({ table }) => fullName(table) === fullName(action.target));
  if (!input || !result.partitions || result.recreates || !isPartitionedJob(action)) return undefined;
  if (!wordsOf(action.partitioning.expression).includes(input.column.replaceAll("`", "").toLowerCase()))
    return undefined;
  const spans = result.partitions.flatMap((label) => periodsIn(label, grain) ?? []);
  return {
    own: spans.flatMap(({ first, last }) => [first, last]),
    readers: spans.flatMap(({ first, last }) => fromTo(first - input.after, last + input.before)),
  };
}

const wordsOf = (sql: string): string[] => sql.toLowerCase().match(/\w+/g) ?? [];

const fromTo = (first: number, last: number): number[] =>
  Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
