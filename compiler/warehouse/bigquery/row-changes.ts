import { UserError } from "../../base/diagnostic.js";
import { sumOfChanges, type RowChanges } from "../warehouse.js";
import type { FullName, Job } from "./resources.js";
import type { Service } from "./service.js";

/** What the jobs' DML did to these tables, by BigQuery's own counts, which are free. Undefined if it does not say. */
export async function rowChangesBy(
  { jobs }: Service,
  scripts: readonly Job[],
  tables: readonly FullName[],
): Promise<RowChanges | undefined> {
  const statements: Job[] = [];
  try {
    for (const job of scripts) statements.push(...(job.statistics?.numChildJobs ? await jobs.childrenOf(job) : [job]));
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
  const counts = statements.flatMap(({ configuration, statistics }) => {
    const { datasetId, tableId } = configuration?.query?.destinationTable ?? {};
    const isOwn = tables.some(({ dataset, name }) => dataset === datasetId && name === tableId);
    const stats = isOwn && statistics?.query?.dmlStats;
    if (!stats) return [];
    const { insertedRowCount = 0, updatedRowCount = 0, deletedRowCount = 0 } = stats;
    return { added: Number(insertedRowCount), changed: Number(updatedRowCount), removed: Number(deletedRowCount) };
  });
  return counts.length > 0 ? sumOfChanges(counts) : undefined;
}
