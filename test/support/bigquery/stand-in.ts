import { once } from "node:events";
import { createServer } from "node:http";
import { LocalWarehouse } from "../../../compiler/warehouse/local/index.js";
import { Catalog } from "./catalog.js";
import { Jobs } from "./jobs.js";
import { route } from "./routes.js";
import { demand, Refusal } from "./wire.js";

const REFUSALS = {
  429: () => new Refusal("rateLimitExceeded", "Too many requests.", 429),
  500: () => new Refusal("internalError", "An internal error occurred.", 500),
  503: () => new Refusal("backendError", "The service is unavailable.", 503),
  "rate limit": () => new Refusal("rateLimitExceeded", "Exceeded rate limits: too many table update operations.", 403),
  denied: () => new Refusal("accessDenied", "Access Denied.", 403),
  "not served": () => new Refusal("notImplemented", "This server lacks that method.", 501),
  401: () => new Refusal("authError", "Invalid Credentials", 401),
};

/** What may befall any request, and that a client should get over. */
export const REQUEST_FAULTS = ["429", "500", "503", "rate limit", "lost reply", "reset"];
/** What may befall a job. */
export const JOB_FAULTS = ["slow job", "failed job"];

/**
 * A loopback server that speaks BigQuery's REST API and runs SQL on the local engine. It is written from Google's
 * documentation, and is no proof of how BigQuery behaves. It enforces neither access nor quotas. With
 * `catalog.isSandbox` it is a project without billing.
 */
export class StandIn {
  /** Each request so far: `{ method, path, query, body }`. */
  requests = [];
  /** Errors of the stand-in's own, or requests that it does not know. */
  bugs = [];
  /** Small, so that ordinary results have several pages. */
  pageSize = 50;
  /** Given a request and its number, may name a fault: one of those above, "denied", "not served", "401", "proxy page" or "conflict". */
  faultFor;
  /** How long a job takes, besides its work. */
  jobMs = () => 0;
  /** Given its number, whether a quick query is done by the time that its insertion is answered. */
  answersDone = (number) => number % 2 === 0;
  /** Awaited after each job, before anything else happens. It may look at the tables with `catalog.sql`. */
  afterJob;
  /** Given a request and a function that answers it, gives the reply. With this, a test plays a BigQuery that differs. */
  intercept = (_, answer) => answer();
  catalog;
  jobs = new Jobs(this);
  host;
  server = createServer((request, response) => void this.answer(request, response));
  turn = Promise.resolve();

  static async start() {
    const standIn = new StandIn();
    standIn.catalog = new Catalog(await LocalWarehouse.open({ path: ":memory:" }));
    await once(standIn.server.listen(0, "127.0.0.1"), "listening");
    standIn.host = `http://127.0.0.1:${standIn.server.address().port}`;
    return standIn;
  }

  /** The jobs so far, as the API gives them. */
  get jobList() {
    return [...this.jobs.byId.values()].map(({ resource }) => resource);
  }

  /** Deletes what would have expired `milliseconds` from now. */
  async expireWithin(milliseconds) {
    for (const { table } of this.catalog.entries()) {
      if (Number(this.catalog.get(table).settings.expirationTime) <= Date.now() + milliseconds)
        await this.catalog.delete(table);
    }
  }

  /** To BigQuery, a run whose every request is refused from some moment on is one that was killed then. Says if it was. */
  async killingAfter(isLast, run) {
    let isDead = false;
    this.faultFor = (request) => {
      // The lock of a killed run would expire.
      if (isDead) return request.path.includes("/sqlxc_lock_") ? undefined : "denied";
      isDead = isLast(request);
      return undefined;
    };
    await run().catch((error) => {
      if (!error.diagnostics) throw error;
    });
    await Promise.all([...this.jobs.byId.values()].map(({ ended }) => ended));
    this.faultFor = undefined;
    return isDead;
  }

  async stop() {
    this.server.closeAllConnections();
    this.server.close();
    for (const job of this.jobs.byId.values()) job.cancelled.abort("stopped");
    await this.inTurn(() => this.catalog.engine.close());
  }

  /** Work on the tables happens one piece at a time. */
  inTurn(work) {
    const done = this.turn.then(work);
    this.turn = done.catch(() => {});
    return done;
  }

  asRefusal(error) {
    if (error instanceof Refusal) return error;
    this.bugs.push(error);
    return new Refusal("invalid", `The stand-in failed: ${error.stack}`);
  }

  async answer(incoming, response) {
    let [status, reply, fault] = [200, undefined, undefined];
    try {
      const request = await readRequest(incoming);
      fault = this.faultFor?.(request, this.requests.length);
      this.requests.push(request);
      if (fault === "proxy page")
        return void response.writeHead(407, { "Content-Type": "text/html" }).end("<h1>No</h1>");
      if (fault in REFUSALS) throw REFUSALS[fault]();
      if (fault !== "reset") reply = await this.intercept(request, () => route(this, { ...request, fault }));
    } catch (error) {
      if (incoming.errored) return;
      const refusal = this.asRefusal(error);
      status = refusal.status;
      reply = refusal.body;
    }
    if (fault === "reset" || fault === "lost reply") return void incoming.socket.resetAndDestroy();
    response.writeHead(reply ? status : 204, reply && { "Content-Type": "application/json; charset=UTF-8" });
    response.end(reply && JSON.stringify(reply));
  }
}

async function readRequest(incoming) {
  const url = new URL(incoming.url, "http://127.0.0.1");
  // With BIGQUERY_EMULATOR_HOST, the client leaves the prefix out.
  const path = url.pathname.replace(/^(\/upload)?\/bigquery\/v2/, "");
  const request = { method: incoming.method, path, query: Object.fromEntries(url.searchParams) };
  const bytes = Buffer.concat(await incoming.toArray());
  const type = incoming.headers["content-type"] ?? "";
  if (url.pathname.startsWith("/upload/")) {
    demand(request.query.uploadType === "multipart", "The stand-in takes only multipart uploads.");
    const [, job, file] = bytes.toString("latin1").split(`--${type.split("boundary=")[1]}`);
    const contentOf = (part) =>
      Buffer.from(part.slice(part.indexOf("\r\n\r\n") + "\r\n\r\n".length, -"\r\n".length), "latin1");
    return { ...request, body: JSON.parse(contentOf(job)), upload: contentOf(file) };
  }
  demand(bytes.length === 0 || type.startsWith("application/json"), "The body is not marked as JSON.");
  return { ...request, body: bytes.length > 0 ? JSON.parse(bytes) : undefined };
}
