import { PassThroughClient, type AuthClient } from "google-auth-library";
import { UserError } from "../../base/diagnostic.js";
import type { TableName } from "../../base/table-name.js";
import { findAuthClient, readCredentials, signIn, type Credentials } from "./credentials.js";
import type { ServiceOptions } from "./service.js";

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

/** Works out who pays and where, and signs in. */
export async function connect(options: BigQueryOptions): Promise<ServiceOptions> {
  const credentials = options.credentialsFile ? readCredentials(options.credentialsFile) : {};
  const projectId = credentials.projectId ?? options.defaultProject;
  if (!projectId) {
    const hint = "Set defaultProject in workflow_settings.yaml, or pass --default-database.";
    throw new UserError({ code: "no-google-project", message: "No Google Cloud project is named.", hint });
  }
  // The client obeys this variable whatever it is told, and no emulator should be sent a real token.
  const emulatorHost = process.env.BIGQUERY_EMULATOR_HOST || options.emulatorHost;
  return {
    ...options,
    projectId,
    defaultProject: options.defaultProject || projectId,
    location: options.location || credentials.location,
    apiEndpoint: emulatorHost ? withScheme(emulatorHost) : undefined,
    authClient: emulatorHost ? new PassThroughClient() : await signedIn({ ...credentials, projectId }, options),
  };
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
