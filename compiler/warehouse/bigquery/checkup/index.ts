// BigQuery's part of `sqlxc doctor`. Its probes ask a real project what Google's documentation leaves open, and publish
// the tables that no SQLX file can describe. They call the engine's own code wherever it has any, write only to a
// scratch dataset, and read no row of the user's.

import { UserError } from "../../../base/diagnostic.js";
import type { Checkup, CheckupOptions } from "../../checkup.js";
import type { WarehouseRequest } from "../../index.js";
import { failedFor } from "../errors.js";
import { inScratchDataset } from "../scratch-space.js";
import { connect, type Service } from "../service.js";
import { ACCESS } from "./access.js";
import { Bench, type Probe } from "./bench.js";
import { ABOUT_COPIES } from "./copies.js";
import { ABOUT_QUERIES } from "./queries.js";
import { SECURED } from "./secured.js";

const PROBES: readonly Probe[] = [...ACCESS, ...SECURED, ...ABOUT_QUERIES, ...ABOUT_COPIES];

/** Room for a script of ours, each of whose statements bills BigQuery's minimum of 10 MB for each table. */
const MOST_BYTES_A_JOB = 200 * 2 ** 20;

const ANNOUNCEMENT = [
  "This creates a scratch dataset in BigQuery, builds tables of a few made-up rows there, and deletes it. It reads none of your rows.",
  "It runs about 200 small queries, which BigQuery bills at 10 MB or so each: under 5 GB in all, or about 3 US cents on demand.",
  "No job may bill over 200 MB. In the sandbox, or within the free terabyte a month, it costs nothing.",
];

export function bigQueryCheckup(request: WarehouseRequest & CheckupOptions): Checkup {
  const options = { ...request, maxBytesBilled: Math.min(request.maxBytesBilled ?? Infinity, MOST_BYTES_A_JOB) };
  let service: Service | undefined;
  return {
    announcement: ANNOUNCEMENT,
    checks: PROBES.map(({ id, section, title }) => ({ id, section, title })),
    needsBilling: (problem) => failedFor(new UserError([problem]), "billingNotEnabled"),
    redact: (text) =>
      redact(text, [service?.options.projectId, service?.home.project, request.settings.defaultDatabase]),
    async withSpace(work, notices) {
      const connected = (service = await connect(options));
      const interrupt = (): void => connected.jobs.interrupt();
      request.signal?.addEventListener("abort", interrupt);
      if (request.signal?.aborted) interrupt();
      return inScratchDataset(connected, "doctor", (warehouse, dataset) =>
        work({
          warehouse: warehouse.fenced,
          dataset,
          async examine(id) {
            const probe = PROBES.find((one) => one.id === id);
            if (!probe) throw new Error(`BigQuery has no check called ${id}.`);
            connected.jobs.stopIfInterrupted();
            const surroundings = { service: connected, warehouse: warehouse.unfenced, dataset, options };
            return probe.examine(new Bench(id.replaceAll("-", "_"), surroundings));
          },
          takeBytesBilled: () => connected.jobs.takeBill().bytesBilled ?? 0,
        }),
      ).finally(() => {
        request.signal?.removeEventListener("abort", interrupt);
        for (const notice of connected.notices) notices.add(notice);
      });
    },
  };
}

/** BigQuery's messages name accounts, projects and resources, and a report is meant to be passed on. */
function redact(text: string, projects: readonly (string | undefined)[]): string {
  const general = text
    .replace(/ ?The job: \S+/g, "")
    .replace(/[\w.+%-]+@[\w-]+(\.[\w-]+)+|principal(Set)?:\/\/\S+/g, "ACCOUNT")
    .replace(/https?:\/\/\S+/g, "URL")
    .replace(/\bprojects\/[\w/:.-]*\w/g, "RESOURCE")
    .replace(/\b\d{10,12}\b/g, "NUMBER");
  const names = projects.flatMap((project) => project?.replace(/\W/g, "\\$&") || []);
  return names.length === 0
    ? general
    : general.replace(new RegExp(`(?<![\\w-])(${names.join("|")})(?![\\w-])`, "g"), "PROJECT");
}
