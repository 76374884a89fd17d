import { UserError } from "../../base/diagnostic.js";
import { hashOf } from "../../base/hash.js";
import { shortName } from "../../base/table-name.js";
import { formatType } from "../../base/types.js";
import { periodSql, selectFromInput, type PartitionedJob } from "../../lower/partitions.js";
import { periodsIn, type Period } from "../../lower/periods.js";
import { fromConfig } from "../../lower/script.js";
import type { Grain, PartitionInput } from "../../model/action.js";
import type { RowStamps, Session } from "../../warehouse/warehouse.js";
import type { Inquiry } from "../inquiry.js";
import { digestBy } from "../skipping/digest.js";

export type PeriodStamps = ReadonlyMap<Period, string>;

const TIME_TYPES = ["DATE", "DATETIME", "TIMESTAMP"];
const PARTITION_ID = /^(\d{4})(\d\d)?(\d\d)?(\d\d)?$/;

/** A stamp for each period in which the input has rows. It changes whenever those rows do. */
export async function stampPeriods(
  job: PartitionedJob,
  input: PartitionInput,
  inquiry: Inquiry,
): Promise<PeriodStamps> {
  const session = inquiry.warehouse.sessionFor(job);
  const stamps = (await fromMetadata(input, job.partitioning.grain, inquiry)) ?? (await fromRows(job, input, session));
  if (!stamps.has(null)) return stamps as PeriodStamps;
  throw new UserError({
    code: "no-partition",
    message: `Some rows of ${shortName(input.table)} have no ${input.column}, so they belong to no partition.`,
    hint: "Give them one, or read the table through a view that leaves them out.",
  });
}

/** Publishing may rewrite every partition of a table, so only those of tables that others fill say what has changed. */
async function fromMetadata(input: PartitionInput, grain: Grain, inquiry: Inquiry): Promise<RowStamps | undefined> {
  const stored = await inquiry.snapshot.describe(input.table);
  if (stored?.kind !== "table" || stored.provenance?.build || stored.stamp === undefined) return undefined;
  const column = /^\s*(?:DATE\s*\(\s*`?(\w+)`?\s*\)|`?(\w+)`?)\s*$/i.exec(input.column)?.slice(1).find(Boolean);
  const partitions = column ? await inquiry.warehouse.stampPartitions?.(input.table, column) : undefined;
  if (!partitions || (grain === "hour" && /\(/.test(input.column))) return undefined;
  const shape = hashOf(stored.columns);
  const stamps = new Map<Period | null, string>();
  for (const [id, stamp] of [...partitions].sort()) {
    const periods = periodsIn(labelOfId(id), grain);
    // A partition that is larger than ours doesn't say which of its periods have rows.
    if (!periods || periods.first !== periods.last) return undefined;
    stamps.set(periods.first, `${stamps.get(periods.first) ?? shape} ${id} ${stamp}`);
  }
  return stamps;
}

function labelOfId(id: string): string {
  const [, year = "", month, day, hour] = PARTITION_ID.exec(id) ?? [];
  return [year, month, day].filter(Boolean).join("-") + (hour ? `T${hour}` : "");
}

async function fromRows(job: PartitionedJob, input: PartitionInput, session: Session): Promise<RowStamps> {
  const shape = await shapeOf(job, input, session);
  const period = periodSql(input, job.partitioning.grain);
  const stamps = await digestBy(period, (list) => fromConfig(job, selectFromInput(list, input)), session);
  return new Map([...stamps].map(([key, stamp]) => [key, `${shape} ${stamp}`]));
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
