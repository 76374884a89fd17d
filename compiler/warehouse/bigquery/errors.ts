import type { DiagnosticCode } from "../../base/catalogue.js";
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import type { Place } from "../../base/source.js";
import { placeInSql, type Sql } from "../../base/sql.js";
import { SIGN_IN_HINT } from "./credentials.js";
import type { ErrorReason, Job } from "./resources.js";

export const STATUS = { unauthorised: 401, forbidden: 403, notFound: 404, conflict: 409 } as const;

const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];
const PASSING_REASONS = [
  "backendError",
  "internalError",
  "rateLimitExceeded",
  "jobBackendError",
  "jobInternalError",
  "jobRateLimitExceeded",
];

const HINTS: Readonly<Record<string, string>> = {
  bytesBilledLimitExceeded: "Read fewer columns or partitions, or raise --max-bytes-billed.",
  billingNotEnabled:
    "The project is in BigQuery's free sandbox, which changes no stored rows and keeps nothing over 60 days. " +
    "Incremental tables, partitioned jobs, loads that append and secured tables need billing to be enabled.",
};

/** BigQuery did not carry out a request, or its answer never came. */
export class RequestError extends UserError {
  constructor(
    /** Absent if there was no answer. */
    readonly status: number | undefined,
    readonly failure: ErrorReason,
  ) {
    super(requestProblem(status, failure));
  }

  /** The same request may well succeed later. */
  get mayPass(): boolean {
    return this.status === undefined || PASSING_STATUSES.includes(this.status) || mayPass(this.failure);
  }
}

function requestProblem(status: number | undefined, { reason, message }: ErrorReason): Omit<Diagnostic, "severity"> {
  if (status === undefined) {
    const hint = "Check the network, and any proxy in HTTPS_PROXY.";
    return { code: "bigquery-unreachable", message: `BigQuery did not answer (${message}).`, hint };
  }
  if (status === STATUS.unauthorised) {
    return { code: "credentials-refused", message: "BigQuery refused the credentials.", hint: SIGN_IN_HINT };
  }
  return { code: codeFor(reason), message: `BigQuery: ${message}`, hint: HINTS[reason ?? ""] };
}

export function mayPass({ reason = "" }: ErrorReason): boolean {
  return PASSING_REASONS.includes(reason);
}

function codeFor(reason = "error"): DiagnosticCode {
  if (reason === "notFound") return "not-found";
  return `bigquery-${reason.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

/** For a `catch`: turns a refusal with this status into no result. */
export function unless(status: number): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof RequestError && error.status === status) return undefined;
    throw error;
  };
}

/** Whether BigQuery refused a request, or failed a job, for one of these reasons. */
export function failedFor(error: unknown, ...reasons: string[]): boolean {
  return error instanceof UserError && reasons.some((reason) => error.diagnostics[0]?.code === codeFor(reason));
}

/** For a `catch`: turns what the free sandbox refuses into no result. */
export function unlessUnbilled(error: unknown): undefined {
  if (failedFor(error, "billingNotEnabled")) return undefined;
  throw error;
}

export function interrupted(): UserError {
  return new UserError({ code: "interrupted", message: "The run was stopped." });
}

export function linkTo({ jobReference }: Job): string {
  const { projectId, location = "US", jobId } = jobReference ?? {};
  return `https://console.cloud.google.com/bigquery?project=${projectId}&j=bq:${location}:${jobId}&page=queryresults`;
}

// A script's failure names its place in the whole script too, so its child jobs need not be listed.
const POSITION = / at \[(?<line>\d+):(?<column>\d+)\]/;

/** Why SQL or another job failed, at the place in the user's files that BigQuery points to. */
export function failureOf({ reason, message = "" }: ErrorReason, { sql, job }: { sql?: Sql; job?: Job }): UserError {
  const { line, column } = POSITION.exec(message)?.groups ?? {};
  const place = sql && line ? placeAt(sql, Number(line), Number(column)) : undefined;
  const hints = [HINTS[reason ?? ""], job && `The job: ${linkTo(job)}`].filter(Boolean);
  return new UserError({
    code: codeFor(reason),
    message: `BigQuery: ${place ? message.replace(POSITION, "") : message}`,
    hint: hints.join(" ") || undefined,
    place,
  });
}

function placeAt(sql: Sql, line: number, column: number): Place | undefined {
  const lines = sql.text.split(/(?<=\n|\r(?!\n))/);
  const inLine = Math.min(column - 1, lines[line - 1]?.trimEnd().length ?? 0);
  const start = lines.slice(0, line - 1).join("").length + inLine;
  return placeInSql(sql, { start, end: start + 1 });
}

/** A bug of ours stays as it is. */
export function withHint(error: unknown, hint: string): unknown {
  return error instanceof UserError ? new UserError(error.diagnostics.map((problem) => ({ ...problem, hint }))) : error;
}

/** For a `catch`: adds the hint to a failure for one of these reasons. */
export function hintingAt(hint: string, ...reasons: string[]): (error: unknown) => never {
  return (error) => {
    throw failedFor(error, ...reasons) ? withHint(error, hint) : error;
  };
}
