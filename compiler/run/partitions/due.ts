// Each partition of a job has a hash of all that it is built from: the job's fingerprints, the inputs that it reads whole,
// and the version of each period in its windows. A partition is due when that hash differs from the recorded one.
import { UserError } from "../../base/diagnostic.js";
import { hashOf } from "../../base/hash.js";
import { getOrAdd } from "../../base/maps.js";
import { shortName } from "../../base/table-name.js";
import { formatType, sameType, structOf } from "../../base/types.js";
import { laterPlan } from "../../lower/index.js";
import { lowerJob, periodSql, selectFromInput, type PartitionedJob } from "../../lower/partitions.js";
import { isBounded, labelOf, labelOfPartitionId, periodsIn, within, type Period } from "../../lower/periods.js";
import { renderColumnProbe } from "../../lower/probes.js";
import { fromConfig } from "../../lower/script.js";
import type { Grain, PartitionInput } from "../../model/action.js";
import type { GroupHashes, Session } from "../../warehouse/warehouse.js";
import type { StepContext } from "../context.js";
import { isForced, isRefreshed } from "../plan.js";
import type { SkipDecision } from "../skipping/index.js";

/** The partitions of a job: those that it has, those that it should have, and those that this run will replace. */
export interface Workload {
  /** Each with a hash of what it was built from, or would be. */
  readonly built: PeriodVersions;
  readonly wanted: PeriodVersions;
  /** Oldest first. One that is not wanted is emptied. */
  readonly due: readonly Period[];
  /** The table is made anew. */
  readonly recreates: boolean;
  /** What to record as the table's layout. */
  readonly layout?: string;
}

/** Stands in the record for a partition that has rows, but must be built again. */
export const STALE = "";

/** Works out which of the job's partitions this run must build. It reads the warehouse, and changes nothing. */
export async function findWorkload(
  job: PartitionedJob,
  decision: SkipDecision,
  context: StepContext,
): Promise<Workload> {
  const { plan } = context;
  const { range } = plan;
  const { grain } = job.partitioning;
  refuseToUseItself(job);
  const wanted = await wantedPartitions(job, decision, context);
  const recorded = decision.before?.partitions;
  const layout = hashOf([job.storage, grain]);
  const fits = await fitsStoredTable(job, context);
  const isKnown = fits && recorded?.layout === layout;
  const recreates = !fits || (!isBounded(range) && (!isKnown || isRefreshed(job, plan)));
  if (recreates && isBounded(range) && (await context.state.describe(job.target))) throw cannotKeepOthers(job);

  const built = recreates ? new Map<Period, string>() : builtPartitions(job, recorded?.built ?? {});
  const rebuildsAll = isForced(job, plan) || decision.whole.doubt !== undefined;
  const due = [...new Set([...wanted.keys(), ...built.keys()])]
    .filter(within(range, grain))
    .filter((period) => rebuildsAll || built.get(period) !== wanted.get(period))
    .sort((a, b) => a - b);
  return { built, wanted, due, recreates, layout: recreates || isKnown ? layout : undefined };
}

function builtPartitions({ partitioning: { grain } }: PartitionedJob, record: Record<string, string>): PeriodVersions {
  const built = new Map<Period, string>();
  for (const [label, hash] of Object.entries(record)) {
    const period = periodsIn(label, grain)?.first;
    if (period !== undefined && labelOf(period, grain) === label) built.set(period, hash);
  }
  return built;
}

/** A partition is wanted if a window of it has rows, but windows don't stretch the table beyond its inputs' ends. */
async function wantedPartitions(
  job: PartitionedJob,
  decision: SkipDecision,
  context: StepContext,
): Promise<PeriodVersions> {
  const seen = new Map<Period, string[]>();
  const ends = { first: Infinity, last: -Infinity };
  const inputs: [PartitionInput, PeriodVersions][] = [];
  for (const input of job.partitioning.inputs) inputs.push([input, await versionsByPeriod(job, input, context)]);
  for (const period of inputs.flatMap(([, versions]) => [...versions.keys()])) {
    ends.first = Math.min(ends.first, period);
    ends.last = Math.max(ends.last, period);
  }
  for (const [position, [{ before, after }, versions]] of inputs.entries()) {
    for (const [period, version] of versions) {
      const part = `${position} ${period} ${version}`;
      const last = Math.min(period + before, ends.last);
      for (let reader = Math.max(period - after, ends.first); reader <= last; reader++) {
        getOrAdd(seen, reader, () => []).push(part);
      }
    }
  }
  const { sqlxc, sql, config } = decision.after;
  const shared = hashOf([sqlxc, sql, config, decision.whole.versions]);
  return new Map([...seen].map(([period, parts]) => [period, hashOf([shared, parts.sort()])]));
}

/** Whether the query's rows could go into the table that is there. */
async function fitsStoredTable(job: PartitionedJob, context: StepContext): Promise<boolean> {
  const stored = await context.state.describe(job.target);
  if (stored?.kind !== "table") return false;
  const { columns } = await context.warehouse.sessionFor(job).execute(renderColumnProbe(lowerJob(job)));
  const namesOf = (fields: typeof columns): string => fields.map(({ name }) => name).join();
  return sameType(structOf(columns), structOf(stored.columns)) && namesOf(columns) === namesOf(stored.columns);
}

function refuseToUseItself(job: PartitionedJob): void {
  if (!laterPlan(job).effects().usesItself) return;
  throw new UserError({
    code: "job-uses-itself",
    message: `${shortName(job.target)} is built by partition, so its SQL cannot read or change its own rows.`,
    hint: 'Read earlier days from an input, with "before", or make the table incremental.',
  });
}

function cannotKeepOthers({ target }: PartitionedJob): UserError {
  return new UserError({
    code: "would-lose-rows",
    message: `The columns of ${shortName(target)} have changed, so it can't be rebuilt in part.`,
    hint: "Run once without --from and --to.",
  });
}

type PeriodVersions = ReadonlyMap<Period, string>;

const TIME_TYPES = ["DATE", "DATETIME", "TIMESTAMP"];

/** A version for each period in which the input has rows. It changes whenever those rows do. */
async function versionsByPeriod(
  job: PartitionedJob,
  input: PartitionInput,
  context: StepContext,
): Promise<PeriodVersions> {
  const session = context.warehouse.sessionFor(job);
  const versions =
    (await fromMetadata(input, job.partitioning.grain, context)) ?? (await fromRows(job, input, session));
  if (!versions.has(null)) return versions as PeriodVersions;
  throw new UserError({
    code: "no-partition",
    message: `Some rows of ${shortName(input.table)} have no ${input.column}, so they belong to no partition.`,
    hint: "Give them one, or read the table through a view that leaves them out.",
  });
}

/** Publishing may rewrite every partition of a table, so only those of tables that others fill say what has changed. */
async function fromMetadata(
  input: PartitionInput,
  grain: Grain,
  context: StepContext,
): Promise<GroupHashes | undefined> {
  const stored = await context.state.describe(input.table);
  if (stored?.kind !== "table" || stored.provenance?.build || stored.version === undefined) return undefined;
  const column = /^\s*(?:DATE\s*\(\s*`?(\w+)`?\s*\)|`?(\w+)`?)\s*$/i.exec(input.column)?.slice(1).find(Boolean);
  const partitions = column ? await context.warehouse.partitionVersions(input.table, column) : undefined;
  if (!partitions || (grain === "hour" && /\(/.test(input.column))) return undefined;
  const shape = hashOf(stored.columns);
  const versions = new Map<Period | null, string>();
  for (const [id, version] of [...partitions].sort()) {
    const periods = periodsIn(labelOfPartitionId(id), grain);
    // A partition that is larger than ours doesn't say which of its periods have rows.
    if (!periods || periods.first !== periods.last) return undefined;
    versions.set(periods.first, `${versions.get(periods.first) ?? shape} ${id} ${version}`);
  }
  return versions;
}

async function fromRows(job: PartitionedJob, input: PartitionInput, session: Session): Promise<GroupHashes> {
  const shape = await shapeOf(job, input, session);
  const period = periodSql(input, job.partitioning.grain);
  const versions = await session.digests.ofGroups((list) => fromConfig(job, selectFromInput(list, input)), period);
  return new Map([...versions].map(([key, version]) => [key, `${shape} ${version}`]));
}

/** A hash of the input's columns. Throws unless its `column` is a time: text would be cast, yet compared as text. */
async function shapeOf(job: PartitionedJob, input: PartitionInput, session: Session): Promise<string> {
  const probe = `${selectFromInput(`(${input.column}\n) AS sqlxc_time, *`, input)}\nLIMIT 0`;
  const { columns } = await session.execute(fromConfig(job, probe));
  const [time] = columns;
  if (!time || TIME_TYPES.includes(time.type.kind)) return hashOf(columns);
  throw new UserError({
    code: "type-mismatch",
    message: `${input.column} of ${shortName(input.table)} is ${formatType(time.type)}, so it can't say which partition a row is in.`,
    hint: "In partitionInputs, give a DATE, DATETIME or TIMESTAMP column, or SQL such as DATE(written_on).",
  });
}
