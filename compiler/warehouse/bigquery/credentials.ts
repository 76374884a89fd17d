import { readFileSync } from "node:fs";
import { GoogleAuth, Impersonated, type AuthClient, type JWTInput } from "google-auth-library";
import { UserError } from "../../base/diagnostic.js";
import { isRecord } from "../../base/validate.js";

// Tables backed by Google Sheets need Drive.
const SCOPES = ["https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/drive"];
const SIGN_IN_TIMEOUT_MS = 20_000;

export const SIGN_IN_HINT =
  "Sign in with `gcloud auth application-default login`, or name a key with --credentials or GOOGLE_APPLICATION_CREDENTIALS.";

export interface Credentials {
  /** The project that pays for jobs. */
  readonly projectId?: string;
  readonly location?: string;
  /** Secret. Without it, application default credentials are used. */
  readonly key?: JWTInput;
}

/** Reads Dataform's .df-credentials.json, or a bare key file. No message quotes what the file holds. */
export function readCredentials(path: string): Credentials {
  const refuse = (problem: string): UserError =>
    new UserError({
      code: "bad-credentials",
      message: `The credentials file ${problem}.`,
      hint: 'It must be a key file, or JSON with "projectId", "location" and, to use a key, "credentials".',
      place: { file: path },
    });
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw refuse(code === "ENOENT" ? "does not exist" : `cannot be read (${code})`);
  }
  const file = objectIn(text);
  if (!file) throw refuse("is not a JSON object");
  if (typeof file.type === "string") return { key: file };
  const { projectId, location, credentials } = file;
  if (typeof projectId !== "string" || projectId === "") throw refuse("names no projectId");
  const key = objectIn(credentials);
  if (credentials && !key) throw refuse('has "credentials" that are not the JSON of a key');
  return { projectId, location: (typeof location === "string" && location) || undefined, key };
}

function objectIn(json: unknown): Readonly<Record<string, unknown>> | undefined {
  try {
    const value: unknown = typeof json === "string" ? JSON.parse(json) : json;
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A client for the key, or else for the machine's own credentials, acting as `serviceAccount` if there is one. */
export async function findAuthClient({ key, projectId }: Credentials, serviceAccount?: string): Promise<AuthClient> {
  const auth = new GoogleAuth({ credentials: key, projectId, scopes: SCOPES });
  // The library's own messages may quote the file that it could not read.
  const sourceClient = await auth.getClient().catch(() => {
    const source = key ? "The credentials file" : process.env.GOOGLE_APPLICATION_CREDENTIALS;
    const message = source ? `${source} holds no usable key.` : "No Google credentials were found.";
    throw new UserError({ code: "no-credentials", message, hint: SIGN_IN_HINT });
  });
  if (!serviceAccount) return sourceClient;
  return new Impersonated({ sourceClient, targetPrincipal: serviceAccount, targetScopes: SCOPES });
}

/** Asks for a token now, so that a refusal is reported once, and not for every action. */
export async function signIn(client: AuthClient): Promise<void> {
  const timeout = AbortSignal.timeout(SIGN_IN_TIMEOUT_MS);
  const timedOut = new Promise((_, reject) => timeout.addEventListener("abort", () => reject({ code: "timed out" })));
  try {
    await Promise.race([client.getAccessToken(), timedOut]);
  } catch (error) {
    const actingAs = client instanceof Impersonated ? client.getTargetPrincipal() : undefined;
    throw new UserError({
      code: "credentials-refused",
      message: `Signing in to Google${actingAs ? ` as ${actingAs}` : ""} failed${causeOf(error)}.`,
      hint: actingAs ? "You need the role Service Account Token Creator on that account." : SIGN_IN_HINT,
    });
  }
}

/** Only a code, such as invalid_grant or ENOTFOUND: the error itself holds the request, and so the secret. */
function causeOf(error: unknown): string {
  const { code, response } = error as { code?: unknown; response?: { status?: number; data?: { error?: unknown } } };
  const cause = [response?.data?.error, response?.status, code].find(
    (candidate) =>
      (typeof candidate === "string" || typeof candidate === "number") && /^[\w ]{1,40}$/.test(`${candidate}`),
  );
  return cause === undefined ? "" : ` (${String(cause)})`;
}
