import { shortName } from "../../base/table-name.js";
import { versionOf } from "./describe.js";
import { keyOf } from "./properties.js";
import { copyJob } from "./publish-rows.js";
import type { FullName, Job, Table } from "./resources.js";
import type { Service } from "./service.js";
import type { Attempt, State, TableRecord } from "./state.js";
import { patchFor, settingsOf } from "./table-settings.js";

/** A run sets a table's descriptions and options within this time of publishing its rows. */
const FINISHING_MS = 60_000;

/**
 * A table and its record cannot be written in one step. So a change that must not be made twice, or left half made, is
 * recorded first, and whoever finds that record finds out how the change ended.
 */
export class Attempts {
  constructor(
    private readonly service: Service,
    private readonly state: State,
  ) {}

  /** Records that a job is about to change the table. Failing that, the run goes on, unless it is to drop the table. */
  async begin(attempt: Attempt): Promise<void> {
    const { state } = this;
    state.put(attempt.table, { ...(await state.get(attempt.table)), attempt });
    await (attempt.replacement ? state.write() : state.flush());
  }

  /** Brings the table's record in line with what became of its attempt, if it has one. Only for the table's holder. */
  async conclude(name: FullName): Promise<void> {
    const { service, state } = this;
    const { attempt, ...earlier } = (await state.get(name)) ?? {};
    if (!attempt) return;
    const job = await service.jobs.outcomeOf(attempt.job);
    const restored = attempt.replacement && (await this.restore(attempt, attempt.replacement, job));
    const table = await service.tables.get(name);
    const record = table && (restored ? { stamp: versionOf(table) } : recordAfter(job, table, attempt));
    const { provenance } = attempt;
    // The job may have copied over the table, which breaks the materialized views on it.
    const copiedAt = record ? Date.now() : earlier.copiedAt;
    const hasHalfRun = provenance && !record && table && failedAfterChange(job, table, attempt);
    const kept = hasHalfRun
      ? { ...earlier, provenance: { ...earlier.provenance, incremental: true, hasHalfRun } }
      : earlier;
    state.put(name, { ...(record && provenance ? { ...record, provenance } : kept), copiedAt });
    if (!record) return;
    const caveat = "Statements that follow its publishing, such as grants, may not have run.";
    service.notices.add(`A run was cut short while it published ${shortName(name)}, which has its new rows. ${caveat}`);
  }

  /** Finishes the replacing of a table that was dropped, and says whether its rows had yet to be copied. */
  private async restore({ table, stampBefore }: Attempt, stage: FullName, job: Job | undefined): Promise<boolean> {
    const { tables, jobs } = this.service;
    const [found, staged] = await Promise.all([tables.get(table), tables.get(stage)]);
    const wasNeverDropped = found && (!job || versionOf(found) === stampBefore);
    if (!staged || wasNeverDropped) return false;
    if (!found) {
      await jobs.run({
        owner: table,
        configuration: copyJob(stage, table, keyOf(staged)),
        isAtomic: true,
        mustFinish: true,
      });
      const patch = patchFor((await tables.get(table)) ?? {}, { settings: settingsOf(staged, undefined), notes: [] });
      if (Object.keys(patch).length > 0) await tables.patch(table, patch);
    }
    await tables.restoreGrants(table, await tables.grantsOn(stage));
    await tables.delete(stage);
    return !found;
  }
}

/** A script that fails keeps what its earlier statements did. */
function failedAfterChange(job: Job | undefined, table: Table, { stampBefore, isUnstaged }: Attempt): boolean {
  return isUnstaged === true && job?.status?.errorResult !== undefined && versionOf(table) !== stampBefore;
}

/** Undefined if the job left the table as it was. It has no stamp if someone has changed the table since. */
function recordAfter(job: Job | undefined, table: Table, { stampBefore }: Attempt): TableRecord | undefined {
  const stamp = versionOf(table);
  if (!job || (stamp !== undefined && stamp === stampBefore)) return undefined;
  const sinceEnd = Number(table.lastModifiedTime) - Number(job.statistics?.endTime ?? Infinity);
  const failure = job.status?.errorResult;
  // A script that is cancelled keeps what it has done.
  if (failure) return failure.reason === "stopped" && sinceEnd <= 0 ? { stamp } : undefined;
  return sinceEnd <= FINISHING_MS ? { stamp } : {};
}
