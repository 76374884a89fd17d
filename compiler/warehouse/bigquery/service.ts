import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { PassThroughClient, type AuthClient } from "google-auth-library";
import { UserError } from "../../base/diagnostic.js";
import type { TableName } from "../../base/table-name.js";
import { applyNaming } from "../../model/naming.js";
import { CREDENTIALS_FILE } from "../engine.js";
import type { WarehouseRequest } from "../index.js";
import { Api, type Connection } from "./api.js";
import { findAuthClient, readCredentials, signIn, type Credentials } from "./credentials.js";
import { Datasets } from "./datasets.js";
import { Jobs, type JobSettings } from "./jobs.js";
import type { FullDatasetName, FullName } from "./resources.js";
import { Tables } from "./tables.js";

const FALLBACK_DATASET = "sqlxc";

interface ServiceOptions extends WarehouseRequest, Connection, JobSettings {
  /** What `dataset.table` means. */
  readonly defaultProject: string;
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

  /** The dataset that holds what is known of the project's tables. */
  get home(): FullDatasetName {
    const { settings } = this.options;
    const written = {
      project: settings.defaultDatabase,
      dataset: settings.defaultSchema ?? FALLBACK_DATASET,
      name: "",
    };
    return this.qualify(applyNaming(written, settings));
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

/** Works out the billing project and the location, and signs in. */
export async function connect(options: WarehouseRequest): Promise<Service> {
  const { defaultDatabase, defaultLocation } = options.settings;
  const credentialsFile = credentialsFileOf(options);
  const credentials = credentialsFile ? readCredentials(credentialsFile) : {};
  const projectId = credentials.projectId ?? defaultDatabase;
  if (!projectId) {
    const hint = "Set defaultProject in workflow_settings.yaml, or pass --default-database.";
    throw new UserError({ code: "no-google-project", message: "No Google Cloud project is named.", hint });
  }
  // The client obeys this variable whatever it is told, and no emulator should be sent a real token.
  const emulatorHost = process.env.BIGQUERY_EMULATOR_HOST || options.emulatorHost;
  return new Service({
    ...options,
    projectId,
    defaultProject: defaultDatabase || projectId,
    location: defaultLocation || credentials.location,
    labels: options.jobLabels,
    apiEndpoint: emulatorHost ? withScheme(emulatorHost) : undefined,
    authClient: emulatorHost ? new PassThroughClient() : await signedIn({ ...credentials, projectId }, options),
  });
}

/** As in Dataform, a relative path starts at the project's folder. Failing that, it starts at the current one. */
function credentialsFileOf({ credentials, projectFolder }: WarehouseRequest): string | undefined {
  const inProject = resolve(projectFolder, credentials ?? CREDENTIALS_FILE);
  return existsSync(inProject) ? inProject : credentials;
}

/** Google's other emulators are named as `localhost:9050`, and none speaks TLS. */
function withScheme(host: string): string {
  return host.includes("://") ? host : `http://${host}`;
}

async function signedIn(credentials: Credentials, options: WarehouseRequest): Promise<AuthClient> {
  const client = await findAuthClient(credentials, options.impersonateServiceAccount);
  await signIn(client);
  return client;
}
