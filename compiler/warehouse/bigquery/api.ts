import { createReadStream } from "node:fs";
import { STATUS_CODES } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { BigQuery } from "@google-cloud/bigquery";
import type { AuthClient } from "google-auth-library";
import { HOUR_MS } from "../../base/temporal/calendar.js";
import { RequestError } from "./errors.js";
import type { ErrorReason } from "./resources.js";

const GOOGLE = "https://bigquery.googleapis.com";
/** Long enough in all to outlast BigQuery's rate limits, which count over ten seconds. */
const BACKOFF_MS = [50, 250, 1000, 3000, 8000, 20_000];
/** A server that has never answered is more likely out of reach than busy. */
const RETRIES_BEFORE_CONTACT = 2;
/** How an emulator answers for a part of the API that it lacks. */
const NOT_SERVED = [400, 404, 405, 501];
const REQUEST_TIMEOUT_MS = 60_000;
const UPLOAD_TIMEOUT_MS = 6 * HOUR_MS;

export interface Request {
  readonly method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** What follows /bigquery/v2/. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly body?: object;
  /** A file to send after the body. */
  readonly upload?: string;
}

export interface Connection {
  readonly projectId: string;
  readonly authClient: AuthClient;
  /** An emulator's address. */
  readonly apiEndpoint?: string;
}

type ClientRequest = Parameters<BigQuery["request"]>[0];

/** Waits before retry number `retry`, from 0, for a random while, so that clients do not come back together. */
export function backOff(retry: number): Promise<void> {
  const longest = BACKOFF_MS[Math.min(retry, BACKOFF_MS.length - 1)] ?? 0;
  return sleep((longest * (1 + Math.random())) / 2);
}

export const LONGEST_PAUSE_MS = 2000;
const PAUSE_SHARE = 0.1;

/** Waits before looking at a job or a lock again, for a share of the time that has been waited already. */
export function pauseAfter(waitedMs: number, shortestMs: number): Promise<void> {
  return sleep(Math.min(Math.max(shortestMs, waitedMs * PAUSE_SHARE), LONGEST_PAUSE_MS));
}

/** Every page of a list. A page that `ask` does not give ends it. */
export async function allPages<Page extends { readonly nextPageToken?: string }>(
  ask: (pageToken?: string) => Promise<Page | undefined>,
): Promise<Page[]> {
  const pages: Page[] = [];
  for (let page = await ask(); page; page = page.nextPageToken ? await ask(page.nextPageToken) : undefined)
    pages.push(page);
  return pages;
}

/**
 * BigQuery's REST API. The client's own methods and retries are left unused: they round numbers, take an unfinished
 * query for an empty one, and cannot resend a job under our id.
 */
export class Api {
  private readonly client: BigQuery;
  private readonly isEmulator: boolean;
  private hasAnswered = false;

  constructor(connection: Connection) {
    this.client = new BigQuery({ ...connection, apiEndpoint: connection.apiEndpoint ?? GOOGLE, autoRetry: false });
    this.isEmulator = connection.apiEndpoint !== undefined;
    // The client takes BIGQUERY_EMULATOR_HOST as it is, also with no scheme, or a slash at its end.
    if (process.env.BIGQUERY_EMULATOR_HOST) this.client.baseUrl = this.client.apiEndpoint;
  }

  /** As `send`, for a list that an emulator may not keep, such as that of a table's grants. */
  ask<T>(request: Request): Promise<T | undefined> {
    return this.send<T>(request).catch((error: unknown) => {
      if (this.isEmulator && error instanceof RequestError && NOT_SERVED.includes(error.status ?? 0)) return undefined;
      throw error;
    });
  }

  /** Resends the request while its failure may pass, so it must be one that can safely arrive twice. */
  async send<T>(request: Request): Promise<T> {
    for (let retry = 0; ; retry++) {
      try {
        return await this.sendOnce<T>(request);
      } catch (error) {
        const retries = this.hasAnswered ? BACKOFF_MS.length : RETRIES_BEFORE_CONTACT;
        if (!(error instanceof RequestError) || !error.mayPass || retry >= retries) throw error;
        await backOff(retry);
      }
    }
  }

  sendOnce<T>(request: Request): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      // The client's own timeout does nothing.
      const timer = setTimeout(
        () => reject(new RequestError(undefined, { message: "timed out" })),
        request.upload ? UPLOAD_TIMEOUT_MS : REQUEST_TIMEOUT_MS,
      );
      this.client.request(this.forClient(request), (error: unknown, body: unknown) => {
        clearTimeout(timer);
        const isWhole = typeof body === "object" || request.method === "DELETE";
        const failure = error || !isWhole ? asRequestError(error) : undefined;
        this.hasAnswered ||= !failure || failure.status !== undefined;
        if (failure) reject(failure);
        else resolve(body as T);
      });
    });
  }

  private forClient({ method = "GET", path, query = {}, body, upload }: Request): ClientRequest {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const qs = Object.fromEntries(given);
    // The client would put the project's name in place of {{projectId}}, even in the user's SQL.
    const json = body && JSON.stringify(body).replaceAll("{{", "{\\u007b");
    if (!upload) {
      const headers = json ? { "Content-Type": "application/json" } : {};
      return { method, uri: `${this.client.baseUrl}/${path}`, qs, headers, body: json };
    }
    const multipart = [
      { "Content-Type": "application/json", body: json },
      { "Content-Type": "application/octet-stream", body: createReadStream(upload) },
    ];
    const uri = `${this.client.apiEndpoint}/upload/bigquery/v2/${path}`;
    return { method, uri, qs: { ...qs, uploadType: "multipart" }, multipart } as ClientRequest;
  }
}

/** Only BigQuery's own words are kept. Any other error may hold the request's credentials. */
function asRequestError(error: unknown): RequestError {
  const { code, errors, message } = (error ?? {}) as { code?: unknown; errors?: ErrorReason[]; message?: string };
  if (typeof code === "number") {
    // BigQuery always gives a reason, so a reply with none is another server's, such as a proxy's page.
    const [own] = errors ?? [];
    const status = `HTTP ${code} ${STATUS_CODES[code] ?? ""}`.trim();
    const foreign = { message: `the reply was ${status}, with no reason. Check any proxy in HTTPS_PROXY.` };
    return new RequestError(code, own?.reason ? { message: message?.split("\n")[0], ...own } : foreign);
  }
  return new RequestError(undefined, { message: typeof code === "string" ? code : "no whole reply" });
}
