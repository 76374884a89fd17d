import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { serves } from "../../support/bigquery/routes.js";
import { startStandIn } from "../../support/engines.js";

const RECORDINGS = join(__dirname, "../../../../shared/googlesql/recorded-http.jsonl");
const JOBS = "/bigquery/v2/projects/test-project/jobs";
/** What the recorder put in place of a value that differs from run to run. */
const MASKED = "<*>";
/** Members that the stand-in leaves out, and that the engine never reads. */
const LEFT_OUT =
  /^(etag|id|selfLink|user_email|jobType|jobCreationReason|priority|writeDisposition|cacheHit|startTime|totalBytesProcessedAccuracy|num\w+Bytes)$|^(creationTime|endTime|lastModifiedTime|totalBytesProcessed|totalBytesBilled)$/;

const exchanges = existsSync(RECORDINGS)
  ? readFileSync(RECORDINGS, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
  : [];

/** The engine never calls jobs.query, nor uses Cloud Storage. */
function isServed({ request: { method, path, body }, before = [] }) {
  const isQuery = !body?.configuration || body.configuration.query;
  const usesStorage = JSON.stringify([body, before]).includes("gs://");
  return isQuery && !usesStorage && serves({ method, path: path.replace("/bigquery/v2", "").split("?")[0] });
}

/** Where `found` departs from the recording. It may have more members, but not for a column. */
function differences(recorded, found, path = "") {
  if (recorded === MASKED)
    return found !== undefined || LEFT_OUT.test(path.split(".").at(-1)) ? [] : [`${path} is missing`];
  if (typeof recorded !== "object" || typeof found !== "object") {
    const isLeftOut = found === undefined && LEFT_OUT.test(path.split(".").at(-1));
    return recorded === found || isLeftOut
      ? []
      : [`${path} is ${JSON.stringify(found)}, not ${JSON.stringify(recorded)}`];
  }
  const isExact = Array.isArray(recorded) || path.includes(".fields.");
  const paging = ["pageToken", "nextPageToken", "rows"].filter((key) => key in found);
  const keys = new Set([...Object.keys(recorded), ...(isExact ? Object.keys(found) : paging)]);
  return [...keys].flatMap((key) => differences(recorded[key], found[key], `${path}.${key}`));
}

async function replay({ setup, before = [], request }) {
  const standIn = await startStandIn();
  standIn.answersDone = () => true;
  const captured = {};
  let jobs = 0;
  async function send({ method, path, body }) {
    const jobReference = { projectId: "test-project", jobId: `job_${++jobs}` };
    const reply = await fetch(standIn.host + path.replace(/\$\{(\w+)\}/g, (_, name) => captured[name]), {
      method,
      headers: { "Content-Type": "application/json" },
      body: body && JSON.stringify(body.configuration ? { jobReference, ...body } : body),
    });
    return { status: reply.status, body: await reply.json() };
  }
  /** Does what jobs.query does, in the two requests that the engine uses. */
  async function query({ query, maxResults = 10 }) {
    const { body } = await send({
      method: "POST",
      path: JOBS,
      body: { configuration: { query: { query, useLegacySql: false } } },
    });
    return send({
      method: "GET",
      path: `${JOBS.replace(/jobs$/, "queries")}/${body.jobReference.jobId}?maxResults=${maxResults}`,
    });
  }
  // The recorded project had run other jobs.
  await query({ query: setup ?? "SELECT 1" });
  for (const earlier of before) {
    const { body } = await (earlier.path.endsWith("/queries") ? query(earlier.body) : send(earlier));
    for (const [name, path] of Object.entries(earlier.capture ?? {}))
      captured[name] = path.split(".").reduce((value, key) => value[key], body);
  }
  return send(request);
}

if (exchanges.length === 0) {
  console.warn(`The stand-in was not compared with BigQuery's recorded replies, as ${RECORDINGS} is missing.`);
  test.skip("the stand-in answers as BigQuery did", () => {});
} else {
  test.each(exchanges.filter(isServed))("the stand-in answers $id as BigQuery did", async (exchange) => {
    const { status, body } = exchange.response;
    expect(differences({ status, body }, await replay(exchange))).toEqual([]);
  });
}
