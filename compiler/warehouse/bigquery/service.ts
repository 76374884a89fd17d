import type { TableName } from "../../base/table-name.js";
import { Api, type Connection } from "./api.js";
import { Datasets } from "./datasets.js";
import { Jobs, type JobSettings } from "./jobs.js";
import type { FullName } from "./resources.js";
import { Tables } from "./tables.js";
import { UserError } from "../../base/diagnostic.js";

export interface ServiceOptions extends Connection, JobSettings {
  /** What `dataset.table` means. */
  readonly defaultProject: string;
  readonly defaultReservation?: string;
  readonly maxBytesBilled?: number;
  readonly lockTimeout?: number;
  /** Data files are named from here in messages. */
  readonly projectFolder: string;
}

/** What all the sessions and drafts on one connection to BigQuery share. */
export class Service {
  readonly api: Api;
  readonly jobs: Jobs;
  readonly tables: Tables;
  readonly datasets: Datasets;
  readonly notices = new Set<string>();
  /** The datasets that were searched for staged tables that a killed run left. */
  readonly swept = new Set<string>();
  /** The staged tables that may hold the only copy of a table's rows, however old they are. */
  readonly irreplaceable = new Set<string>();

  constructor(readonly options: ServiceOptions) {
    const { projectId, authClient, apiEndpoint } = options;
    this.api = new Api({ projectId, authClient, apiEndpoint });
    this.jobs = new Jobs(this.api, options);
    this.tables = new Tables(this.api);
    this.datasets = new Datasets(this.api, options.location);
  }

  qualify({ project, dataset, name }: TableName): FullName {
    return { project: project || this.options.defaultProject, dataset, name };
  }

  /** Does work whose failure harms no table, and so is only reported. `consequence` is a sentence. */
  async tryTo(consequence: string, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.notices.add(`${consequence} ${error.message}`);
    }
  }
}
