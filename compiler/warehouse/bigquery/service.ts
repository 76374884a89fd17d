import { PassThroughClient, type AuthClient } from "google-auth-library";
import { UserError } from "../../base/diagnostic.js";
import type { TableName } from "../../base/table-name.js";
import { Api, type Connection } from "./api.js";
import { findAuthClient, readCredentials, signIn, type Credentials } from "./credentials.js";
import { Datasets } from "./datasets.js";
import { Jobs, type JobSettings } from "./jobs.js";
import type { FullName } from "./resources.js";
import { Tables } from "./tables.js";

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

export interface BigQueryOptions {
  readonly projectFolder: string;
  /** What `dataset.table` means. It also pays for jobs, unless the credentials name a project. */
  readonly defaultProject?: string;
  readonly location?: string;
  /** The dataset that holds what is known of the project's tables. */
  readonly home: Omit<TableName, "name">;
  readonly credentialsFile?: string;
  readonly impersonateServiceAccount?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly maxBytesBilled?: number;
  /** How many milliseconds to wait for a table that another run holds. */
  readonly lockTimeout?: number;
  readonly defaultReservation?: string;
  readonly emulatorHost?: string;
}

/** Works out the billing project and the location, and signs in. */
export async function connect(options: BigQueryOptions): Promise<Service> {
  const credentials = options.credentialsFile ? readCredentials(options.credentialsFile) : {};
  const projectId = credentials.projectId ?? options.defaultProject;
  if (!projectId) {
    const hint = "Set defaultProject in workflow_settings.yaml, or pass --default-database.";
    throw new UserError({ code: "no-google-project", message: "No Google Cloud project is named.", hint });
  }
  // The client obeys this variable whatever it is told, and no emulator should be sent a real token.
  const emulatorHost = process.env.BIGQUERY_EMULATOR_HOST || options.emulatorHost;
  return new Service({
    ...options,
    projectId,
    defaultProject: options.defaultProject || projectId,
    location: options.location || credentials.location,
    apiEndpoint: emulatorHost ? withScheme(emulatorHost) : undefined,
    authClient: emulatorHost ? new PassThroughClient() : await signedIn({ ...credentials, projectId }, options),
  });
}

/** Google's other emulators are named as `localhost:9050`, and none speaks TLS. */
function withScheme(host: string): string {
  return host.includes("://") ? host : `http://${host}`;
}

async function signedIn(credentials: Credentials, options: BigQueryOptions): Promise<AuthClient> {
  const client = await findAuthClient(credentials, options.impersonateServiceAccount);
  await signIn(client);
  return client;
}
