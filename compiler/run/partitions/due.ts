import { UserError } from "../../base/diagnostic.js";
import { hashOf } from "../../base/hash.js";
import { shortName } from "../../base/table-name.js";
import { sameType, structOf } from "../../base/types.js";
import { renderJobProbe, type PartitionedJob } from "../../lower/partitions.js";
import { labelOf, periodsIn, type Period } from "../../lower/periods.js";
import type { PartitionInput } from "../../model/action.js";
import type { Inquiry } from "../inquiry.js";
import { isForced, isRefreshed } from "../plan.js";
import type { Verdict } from "../skipping/verdict.js";
import { isBounded, within } from "./range.js";
import { stampPeriods, type PeriodStamps } from "./stamps.js";

/** The partitions of a job: those that it has, those that it should have, and those that this run will replace. */
export interface Workload {
  /** Each with a hash of what it was built from, or would be. */
  readonly built: PeriodStamps;
  readonly wanted: PeriodStamps;
  /** Oldest first. One that is not wanted is emptied. */
  readonly due: readonly Period[];
  /** The table is made anew. */
  readonly recreates: boolean;
  /** What to record as the table's layout. */
  readonly layout?: string;
}

/** Stands in the record for a partition that has rows, but must be built again. */
export const STALE = "";

/** It reads the warehouse, and changes nothing. */
export async function findWorkload(job: PartitionedJob, verdict: Verdict, inquiry: Inquiry): Promise<Workload> {
  const { plan } = inquiry;
  const { range } = plan;
  const { grain } = job.partitioning;
  refuseToUseItself(job, verdict);
  const wanted = await wantedPartitions(job, verdict, inquiry);
  const recorded = verdict.before?.partitions;
  const layout = hashOf([job.storage, grain]);
  const fits = await fitsStoredTable(job, inquiry);
  const isKnown = fits && recorded?.layout === layout;
  const recreates = !fits || (!isBounded(range) && (!isKnown || isRefreshed(job, plan)));
  if (recreates && isBounded(range) && (await inquiry.snapshot.describe(job.target))) throw cannotKeepOthers(job);

  const built = recreates ? new Map<Period, string>() : builtPartitions(job, recorded?.built ?? {});
  const rebuildsAll = isForced(job, plan) || verdict.whole.doubt !== undefined;
  const due = [...new Set([...wanted.keys(), ...built.keys()])]
    .filter(within(range, grain))
    .filter((period) => rebuildsAll || built.get(period) !== wanted.get(period))
    .sort((a, b) => a - b);
  return { built, wanted, due, recreates, layout: recreates || isKnown ? layout : undefined };
}

function builtPartitions({ partitioning: { grain } }: PartitionedJob, record: Record<string, string>): PeriodStamps {
  const built = new Map<Period, string>();
  for (const [label, hash] of Object.entries(record)) {
    const period = periodsIn(label, grain)?.first;
    if (period !== undefined && labelOf(period, grain) === label) built.set(period, hash);
  }
  return built;
}

/** A partition is wanted if a window of it has rows, but windows don't stretch the table beyond its inputs' ends. */
async function wantedPartitions(job: PartitionedJob, verdict: Verdict, inquiry: Inquiry): Promise<PeriodStamps> {
  const seen = new Map<Period, string[]>();
  const ends = { first: Infinity, last: -Infinity };
  const inputs: [PartitionInput, PeriodStamps][] = [];
  for (const input of job.partitioning.inputs) inputs.push([input, await stampPeriods(job, input, inquiry)]);
  for (const period of inputs.flatMap(([, stamps]) => [...stamps.keys()])) {
    ends.first = Math.min(ends.first, period);
    ends.last = Math.max(ends.last, period);
  }
  for (const [position, [{ before, after }, stamps]] of inputs.entries()) {
    for (const [period, stamp] of stamps) {
      const part = `${position} ${period} ${stamp}`;
      const last = Math.min(period + before, ends.last);
      for (let reader = Math.max(period - after, ends.first); reader <= last; reader++) {
        if (!seen.get(reader)?.push(part)) seen.set(reader, [part]);
      }
    }
  }
  const { sqlxc, sql, config } = verdict.after;
  const shared = hashOf([sqlxc, sql, config, verdict.whole.stamps]);
  return new Map([...seen].map(([period, parts]) => [period, hashOf([shared, parts.sort()])]));
}

/** Whether the query's rows could go into the table that is there. */
async function fitsStoredTable(job: PartitionedJob, inquiry: Inquiry): Promise<boolean> {
  const stored = await inquiry.snapshot.describe(job.target);
  if (stored?.kind !== "table") return false;
  const { columns } = await inquiry.warehouse.sessionFor(job).execute(renderJobProbe(job));
  const namesOf = (fields: typeof columns): string => fields.map(({ name }) => name).join();
  return sameType(structOf(columns), structOf(stored.columns)) && namesOf(columns) === namesOf(stored.columns);
}

function refuseToUseItself({ target }: PartitionedJob, { recipe }: Verdict): void {
  if (!recipe.usesItself) return;
  throw new UserError({
    code: "job-uses-itself",
    message: `${shortName(target)} is built by partition, so its SQL cannot read or change its own rows.`,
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
