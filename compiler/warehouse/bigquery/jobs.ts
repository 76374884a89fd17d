import { createHash, randomUUID } from "node:crypto";
import { UserError } from "../../base/diagnostic.js";
import type { Sql } from "../../base/sql.js";
import { fullName, shortName } from "../../base/table-name.js";
import type { Settlement } from "../warehouse.js";
import { allPages, backOff, LONGEST_PAUSE_MS, pauseAfter, type Api } from "./api.js";
import { failureOf, interrupted, linkTo, mayPass, RequestError, STATUS, unless } from "./errors.js";
import type { FullName, Job, JobConfiguration, JobList, JobReference } from "./resources.js";

const RERUNS = 5;
/** BigQuery holds a request for a query's results this long, and answers at once when the query ends. */
const LONG_POLL_MS = 10_000;
const SHORTEST_PAUSE_MS = 20;
/** A killed run sent its last job at least 90 seconds before its lock expired, so a list this old has that job. */
const LIST_LIFETIME_MS = 60_000;

export interface JobSettings {
  /** The project that pays. */
  readonly projectId: string;
  readonly location?: string;
  readonly labels?: Readonly<Record<string, string>>;
}

export interface JobRequest {
  readonly configuration: JobConfiguration;
  /** A failure leaves nothing done, so the work may be tried again. */
  readonly isAtomic: boolean;
  /** Stopping the run now would leave a table half published, so this job is neither refused nor cancelled. */
  readonly mustFinish?: boolean;
  /** The table that the job works for. */
  readonly owner?: FullName;
  /** The SQL that an error's position refers to. */
  readonly sql?: Sql;
  readonly upload?: string;
  /** Awaited before each job is sent. */
  readonly announce?: (job: JobReference) => Promise<void>;
}

/** Runs jobs to their end. Each has an id of our making, so that sending it again cannot run it twice. */
export class Jobs {
  /** Who we are to BigQuery, as a grant names us. It is known once a job has run. */
  principal?: string;
  /** BigQuery does not say what it bills for a query of a table with row access policies. */
  hasHiddenBytes = false;
  /** How the ids of jobs start, for each table that we hold. */
  private readonly prefixes = new Map<string, string>();
  private listing?: { readonly madeAt: number; readonly jobs: Promise<Job[]> };
  /** When each of our jobs was created, by its id and by BigQuery's clock. */
  private readonly creationTimes = new Map<string | undefined, number>();
  private bytesBilled = 0;
  private bytesByAction = new Map<string, number>();
  private isInterrupted = false;
  private readonly running = new Set<Job>();

  constructor(
    private readonly api: Api,
    private readonly settings: JobSettings,
  ) {}

  /** Gives the job that succeeded. */
  async run(request: JobRequest): Promise<Job> {
    for (let rerun = 0; ; rerun++) {
      if (!request.mustFinish) this.stopIfInterrupted();
      const job = await this.runOnce(request);
      // A failure comes in a reply that says 200 OK. Entries in `errors` alone are warnings.
      const failure = job.status?.errorResult;
      if (!failure) return job;
      if (this.isInterrupted && failure.reason === "stopped") throw interrupted();
      if (!request.isAtomic || !mayPass(failure) || rerun === RERUNS) throw failureOf(failure, { ...request, job });
      await backOff(rerun + 1);
    }
  }

  /** The reply to a dry run is all there is: no job exists afterwards. */
  async dryRun(configuration: JobConfiguration, sql: Sql): Promise<Job> {
    this.stopIfInterrupted();
    try {
      const job = await this.insert(this.newJob({ ...configuration, dryRun: true }));
      if (job.status?.errorResult) throw failureOf(job.status.errorResult, { sql });
      return job;
    } catch (error) {
      throw error instanceof RequestError && error.failure.reason ? failureOf(error.failure, { sql }) : error;
    }
  }

  /** Cancelling is only a request. Each job is still followed to its end, and one that succeeds counts. */
  interrupt(): void {
    this.isInterrupted = true;
    for (const job of this.running) void this.cancel(job);
  }

  /**
   * Marks our jobs for a table as its holder's, and ends any that an earlier holder left: a killed run's job goes on,
   * and could add its rows after we have looked for them. Without the right to list jobs, that cannot be done.
   */
  async takeOver(table: FullName, { isContested }: { isContested: boolean }): Promise<void> {
    const prefix = `sqlxc_${idOf(fullName(table))}_`;
    if (!this.listing || isContested || Date.now() - this.listing.madeAt > LIST_LIFETIME_MS) {
      this.listing = { madeAt: Date.now(), jobs: this.listUnfinished() };
      this.listing.jobs.catch(() => (this.listing = undefined));
    }
    const left = (await this.listing.jobs).filter(({ jobReference }) => jobReference?.jobId?.startsWith(prefix));
    await Promise.all(left.map((job) => this.cancel(job).then(() => this.awaitEnd(job))));
    this.prefixes.set(fullName(table), prefix);
  }

  disown(table: FullName): void {
    this.prefixes.delete(fullName(table));
  }

  /** Follows an earlier job to its end. Undefined if it never arrived, and bare if we may not see it. */
  async outcomeOf(jobReference: JobReference): Promise<Job | undefined> {
    const hidden = { jobReference };
    try {
      return await this.awaitEnd(await this.get(hidden));
    } catch (error) {
      if (error instanceof RequestError && error.status === STATUS.forbidden && !error.mayPass) return hidden;
      return unless(STATUS.notFound)(error);
    }
  }

  stopIfInterrupted(): void {
    if (this.isInterrupted) throw interrupted();
  }

  takeBill(): Omit<Settlement, "notices"> {
    const { bytesBilled, bytesByAction } = this;
    this.bytesBilled = 0;
    this.bytesByAction = new Map();
    return { bytesBilled, bytesByAction };
  }

  creationTimeOf({ jobId }: JobReference): number | undefined {
    return this.creationTimes.get(jobId);
  }

  /** The jobs that a script's statements ran as. */
  async childrenOf({ jobReference }: Job): Promise<Job[]> {
    const query = { parentJobId: jobReference?.jobId, projection: "full" };
    const pages = await allPages((pageToken) =>
      this.api.send<JobList>({ path: this.jobsPath, query: { ...query, pageToken } }),
    );
    return pages.flatMap((page) => page.jobs ?? []);
  }

  private get jobsPath(): string {
    return `projects/${encodeURIComponent(this.settings.projectId)}/jobs`;
  }

  private async listUnfinished(): Promise<Job[]> {
    const jobs: Job[] = [];
    // A job goes from pending to running and never back, so listing in this order misses none.
    for (const stateFilter of ["pending", "running"]) {
      const pages = await allPages((pageToken) =>
        this.api
          .ask<JobList>({ path: this.jobsPath, query: { stateFilter, pageToken } })
          .catch(unless(STATUS.forbidden)),
      );
      jobs.push(...pages.flatMap((page) => page.jobs ?? []).map(({ jobReference }) => ({ jobReference })));
    }
    return jobs;
  }

  private newJob(configuration: JobConfiguration, owner?: FullName): Job {
    const prefix = (owner && this.prefixes.get(fullName(owner))) ?? "sqlxc_";
    const { projectId, location, labels } = this.settings;
    return {
      jobReference: { projectId, location, jobId: prefix + randomUUID() },
      configuration: { ...configuration, labels: { ...configuration.labels, ...labels } },
    };
  }

  private insert(job: Job, upload?: string): Promise<Job> {
    return this.api.send<Job>({ method: "POST", path: this.jobsPath, body: job, upload });
  }

  private async runOnce({ configuration, upload, mustFinish, sql, announce, owner }: JobRequest): Promise<Job> {
    let job = this.newJob(configuration, owner);
    await announce?.(job.jobReference ?? {});
    let started: Job | undefined;
    try {
      // A conflict means that an earlier send arrived, though its reply did not.
      job = started = (await this.insert(job, upload).catch(unless(STATUS.conflict))) ?? (await this.get(job));
      if (!mustFinish) this.running.add(started);
      if (this.isInterrupted && !mustFinish) await this.cancel(started);
      job = await this.awaitEnd(job);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (!started && !error.mayPass)
        throw error.status === STATUS.unauthorised ? error : failureOf(error.failure, { sql });
      if (!mustFinish) await this.cancel(job);
      const message = `${error.message} It is not known how the job ended.`;
      throw new UserError({ code: "job-lost", message, hint: `The job: ${linkTo(job)}` });
    } finally {
      if (started) this.running.delete(started);
    }
    this.hasHiddenBytes ||= job.statistics?.rowLevelSecurityStatistics?.rowLevelSecurityApplied === true;
    const billed = Number(job.statistics?.query?.totalBytesBilled ?? 0);
    this.bytesBilled += billed;
    if (owner) this.bytesByAction.set(shortName(owner), (this.bytesByAction.get(shortName(owner)) ?? 0) + billed);
    if (job.statistics?.creationTime)
      this.creationTimes.set(job.jobReference?.jobId, Number(job.statistics.creationTime));
    this.principal = job.principal_subject ?? this.principal;
    return job;
  }

  private async awaitEnd(started: Job): Promise<Job> {
    const startedAt = Date.now();
    let job = started;
    for (let poll = 0; job.status?.state !== "DONE"; poll++) {
      const wasHeld = job.configuration?.query !== undefined && (await this.longPoll(job));
      if (!wasHeld && (poll > 0 || !job.configuration?.query))
        await pauseAfter(Date.now() - startedAt, SHORTEST_PAUSE_MS);
      job = await this.get(job);
    }
    return job;
  }

  /** Only waits, and says whether it did. How the query ended is for the job itself to say. */
  private async longPoll(job: Job): Promise<boolean> {
    const startedAt = Date.now();
    const query = { location: job.jobReference?.location, timeoutMs: LONG_POLL_MS, maxResults: 0 };
    await this.api.sendOnce({ path: jobPath(job, "queries"), query }).catch(() => {});
    return Date.now() - startedAt >= LONGEST_PAUSE_MS;
  }

  private get(job: Job): Promise<Job> {
    return this.api.send<Job>({ path: jobPath(job, "jobs"), query: { location: job.jobReference?.location } });
  }

  private async cancel(job: Job): Promise<void> {
    const query = { location: job.jobReference?.location };
    await this.api.send({ method: "POST", path: `${jobPath(job, "jobs")}/cancel`, query }).catch(() => {});
  }
}

export function jobPath({ jobReference }: Job, collection: "jobs" | "queries"): string {
  return `projects/${encodeURIComponent(jobReference?.projectId ?? "")}/${collection}/${jobReference?.jobId}`;
}

const ID_LENGTH = 16;

/** A short name for any text, which may be part of a table's name or a job's. */
export const idOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, ID_LENGTH);
