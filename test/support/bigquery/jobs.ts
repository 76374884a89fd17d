import { setTimeout as sleep } from "node:timers/promises";
import { QueryJob } from "./query-job.js";
import { logging } from "./statement-log.js";
import { copyTable, loadTable } from "./table-jobs.js";
import { demand, Refusal, wirePage, wireSchema } from "./wire.js";

const JOB_ID = /^[\w-]{1,1024}$/;
const LABEL = /^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}=[\p{Ll}\p{Lo}\p{N}_-]{0,63}$/u;
const SLOW_JOB_MS = 150;

/** A job takes effect at its end. Only a quick query may be done when its insertion is answered. */
export class Jobs {
  standIn;
  byId = new Map();
  running = 0;
  mostAtOnce = 0;

  constructor(standIn) {
    this.standIn = standIn;
  }

  async insert(project, { body, upload, fault }) {
    const { configuration } = body;
    const jobReference = { location: "US", ...body.jobReference };
    demand(JOB_ID.test(jobReference.jobId ?? "") && jobReference.projectId === project, "The job has no valid id.");
    demand(
      !configuration.query || configuration.query.useLegacySql === false,
      "The query would be read as legacy SQL.",
    );
    for (const label of Object.entries(configuration.labels ?? {}))
      demand(LABEL.test(label.join("=")), `The label ${label[0]} is invalid.`);
    // A query's rows go to a table of BigQuery's own.
    const destinationTable = { projectId: project, datasetId: "_results", tableId: `anon${this.byId.size}` };
    const resource = {
      kind: "bigquery#job",
      jobReference,
      configuration: {
        ...configuration,
        ...(configuration.query && { query: { destinationTable, ...configuration.query } }),
      },
      status: { state: "RUNNING" },
      principal_subject: "user:runner@example.com",
    };
    if (configuration.dryRun) {
      const statistics = await this.standIn.inTurn(() => {
        const query = new QueryJob(this.standIn.catalog, resource);
        return logging(query, () => query.dryRun());
      });
      return { ...resource, statistics, status: { state: "DONE" } };
    }
    demand(!this.byId.has(jobReference.jobId), `Already Exists: Job ${project}:${jobReference.jobId}`, "duplicate");
    const creationTime = this.standIn.catalog.now();
    const job = { resource, creationTime, upload, fault, cancelled: new AbortController() };
    this.byId.set(jobReference.jobId, job);
    job.ended = this.run(job);
    const isQuick = configuration.query && !fault && this.standIn.jobMs(resource) === 0;
    if (isQuick && this.standIn.answersDone(this.byId.size)) await job.ended;
    return structuredClone(resource);
  }

  find({ id, query }) {
    const job = this.byId.get(id);
    const { location } = job?.resource.jobReference ?? {};
    const isFound = job && (query.location ? query.location === location : ["US", "EU"].includes(location));
    demand(isFound, `Not found: Job ${id}`, "notFound");
    return job;
  }

  list({ stateFilter, maxResults = this.standIn.pageSize, pageToken, parentJobId }) {
    if (parentJobId) return { kind: "bigquery#jobList", jobs: this.byId.get(parentJobId).children };
    const all = this.standIn.jobList.toReversed();
    // A token names a job, so that none is skipped when others end between two pages.
    const rest = pageToken ? all.slice(all.findIndex(({ jobReference }) => jobReference.jobId === pageToken)) : all;
    const found = rest.filter(({ status }) => status.state === stateFilter.toUpperCase());
    const page = found.slice(0, Number(maxResults));
    const jobs = page.map(({ kind, jobReference, status, statistics }) => ({
      kind,
      jobReference,
      state: status.state,
      status,
      statistics,
    }));
    return {
      kind: "bigquery#jobList",
      ...(jobs.length > 0 && { jobs }),
      nextPageToken: found[page.length]?.jobReference.jobId,
    };
  }

  /** A copy cannot be stopped. */
  cancel(job) {
    if (!job.resource.configuration.copy) job.cancelled.abort();
    return { kind: "bigquery#jobCancelResponse", job: job.resource };
  }

  async results(job, query) {
    const { jobReference, status } = job.resource;
    if (status.state !== "DONE" && job.fault !== "slow job") {
      await Promise.race([job.ended, sleep(Number(query.timeoutMs ?? 10_000), undefined, { ref: false })]);
    }
    const { state, errorResult } = job.resource.status;
    if (state !== "DONE") return { jobReference, jobComplete: false };
    if (errorResult) throw new Refusal(errorResult.reason, errorResult.message, 400);
    const { columns, affectedRows } = job.result;
    return {
      jobReference,
      kind: "bigquery#getQueryResultsResponse",
      jobComplete: true,
      ...(columns.length > 0 && { schema: { fields: wireSchema(columns) } }),
      ...(affectedRows !== undefined && { numDmlAffectedRows: String(affectedRows) }),
      ...wirePage(job.result, query, this.standIn.pageSize),
    };
  }

  async run(job) {
    const { resource, fault, cancelled } = job;
    this.mostAtOnce = Math.max(this.mostAtOnce, ++this.running);
    const milliseconds = this.standIn.jobMs(resource) + (fault === "slow job" ? SLOW_JOB_MS : 0);
    try {
      await sleep(milliseconds, undefined, { signal: cancelled.signal }).catch(() => {
        throw new Refusal("stopped", "Job execution was cancelled: User requested cancellation");
      });
      demand(
        fault !== "failed job",
        "Error encountered during execution. Retrying may solve the problem.",
        "backendError",
      );
      demand(fault !== "conflict", "Could not serialize access to table due to concurrent update", "invalidQuery");
      const { statistics, result, children = [] } = (await this.standIn.inTurn(() => this.perform(job))) ?? {};
      Object.assign(job, { result, children });
      if (children.length === 1 && !statistics.numChildJobs) {
        Object.assign(resource.configuration.query, children[0].configuration.query);
        Object.assign(statistics.query, children[0].statistics.query);
      }
      // A job that succeeds may list errors all the same.
      const errors = [{ reason: "invalid", message: "This is only a warning." }];
      Object.assign(resource, { statistics, status: { state: "DONE", errors } });
    } catch (error) {
      const { proto } = this.standIn.asRefusal(error);
      resource.status = { state: "DONE", errorResult: proto, errors: [proto] };
    } finally {
      resource.statistics = {
        ...resource.statistics,
        creationTime: job.creationTime,
        endTime: this.standIn.catalog.now(),
      };
      this.running--;
    }
  }

  async perform({ resource, upload }) {
    const { catalog } = this.standIn;
    const { copy, load } = resource.configuration;
    try {
      if (copy) return await copyTable(catalog, copy, resource.jobReference.location);
      if (load) return await loadTable(catalog, load, upload);
      const query = new QueryJob(catalog, resource);
      return await logging(query, () => query.run());
    } finally {
      await this.standIn.afterJob?.(resource);
    }
  }
}
