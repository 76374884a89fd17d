import { datasetOf } from "../describe.js";
import { tablePath, type JobList } from "../resources.js";
import { failure, refusalOf, type Probe } from "./bench.js";

const TO_PUBLISH = ["get", "getData", "update", "updateData", "delete"].map((verb) => `bigquery.tables.${verb}`);
const TO_SECURE = ["setCategory", "setIamPolicy"].map((verb) => `bigquery.tables.${verb}`);

/** What the account may do. It owns the scratch dataset, so its rights on the project's own are asked for apart. */
export const ACCESS: readonly Probe[] = [
  {
    id: "sign-in",
    section: "access",
    title: "Sign in, create a dataset and run a query",
    async examine(bench) {
      return (await bench.value("SELECT 1")) === "1" ? { status: "ok" } : failure("SELECT 1 did not give 1.");
    },
  },
  {
    id: "billing",
    section: "access",
    title: "Change stored rows, which the sandbox does not allow",
    async examine(bench) {
      await bench.run(`CREATE TABLE ${bench.name} (n INT64)`);
      await bench.run(`INSERT INTO ${bench.name} (n) VALUES (1)`);
      return { status: "ok" };
    },
  },
  {
    id: "list-jobs",
    section: "access",
    title: "List the account's own jobs",
    async examine({ service: { api, options } }) {
      const path = `projects/${encodeURIComponent(options.projectId)}/jobs`;
      const listing = api.send<JobList>({ path, query: { stateFilter: "running", maxResults: 1 } });
      if ((await refusalOf(listing, "accessDenied")) === undefined) return { status: "ok" };
      return {
        status: "warning",
        detail: "The jobs of a killed run cannot be cancelled. Grant the role BigQuery User.",
      };
    },
  },
  {
    id: "roles",
    section: "access",
    title: "Publish in the project's default dataset",
    async examine({ service }) {
      const { home, api, options } = service;
      const dataset = await datasetOf(service, { ...home, name: "" });
      if (!dataset) return { status: "ok", detail: "It does not exist yet. The first run creates it, and owns it." };
      if (options.location && dataset.location?.toLowerCase() !== options.location.toLowerCase()) {
        return failure(`It is in ${dataset.location}, but jobs run in ${options.location}. Set defaultLocation.`);
      }
      const name = dataset.tables.find((table) => !table.startsWith("sqlxc_lock_"));
      if (!name)
        return { status: "unknown", detail: "BigQuery tells an account's rights on a table, and it has none." };
      const { permissions = [] } = await api.send<{ permissions?: string[] }>({
        method: "POST",
        path: `${tablePath({ ...home, name })}:testIamPermissions`,
        body: { permissions: [...TO_PUBLISH, ...TO_SECURE] },
      });
      const lacking = (needed: string[]): string => needed.filter((one) => !permissions.includes(one)).join(", ");
      if (lacking(TO_PUBLISH)) return failure(`The account lacks ${lacking(TO_PUBLISH)}. Grant BigQuery Data Editor.`);
      if (!lacking(TO_SECURE)) return { status: "ok" };
      const detail = `The account lacks ${lacking(TO_SECURE)}. For secured tables, grant BigQuery Data Owner.`;
      return { status: "warning", detail };
    },
  },
];
