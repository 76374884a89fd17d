import { createVerify, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { afterEach, expect, test } from "@jest/globals";
import { Api } from "../../../compiler/warehouse/bigquery/api.js";
import { findAuthClient, readCredentials, signIn } from "../../../compiler/warehouse/bigquery/credentials.js";
import { scratchFolder } from "../../support/command.js";
import { action, onStandIn, POSITIVE } from "./support.js";

const SECRET = "very-secret";
const KEY = { type: "authorized_user", client_id: "id", client_secret: SECRET, refresh_token: SECRET };
const fileOf = (text) => join(scratchFolder({ "key.json": text }), "key.json");

/** The one problem that the work ends in, which must not give the secret away. */
async function problemOf(work) {
  const { diagnostics } = await Promise.resolve()
    .then(work)
    .catch((error) => error);
  expect(JSON.stringify(diagnostics)).not.toContain(SECRET.slice(0, 6));
  return diagnostics.map(({ message }) => message).join();
}

const environment = { ...process.env };
afterEach(() => {
  for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, environment);
});

test.each([
  [`\uFEFF{"projectId": "p", "location": "EU"}`, { projectId: "p", location: "EU" }],
  [JSON.stringify({ projectId: "p", credentials: JSON.stringify(KEY) }), { projectId: "p", key: KEY }],
  [JSON.stringify(KEY), { key: KEY }],
])("the credentials file %s is read", (text, expected) => expect(readCredentials(fileOf(text))).toEqual(expected));

test.each([
  [`{"credentials": ${SECRET}}`, "The credentials file is not a JSON object."],
  [`{"credentials": "${SECRET}"}`, "The credentials file names no projectId."],
  [
    `{"projectId": "p", "credentials": "${SECRET}"}`,
    'The credentials file has "credentials" that are not the JSON of a key.',
  ],
])("the credentials file %s is refused", async (text, message) => {
  expect(await problemOf(() => readCredentials(fileOf(text)))).toBe(message);
});

test("default credentials that are missing or broken are named", async () => {
  const home = scratchFolder();
  Object.assign(process.env, { HOME: home, APPDATA: home, CLOUDSDK_CONFIG: home, GOOGLE_APPLICATION_CREDENTIALS: "" });
  expect(await problemOf(() => findAuthClient({ projectId: "p" }))).toBe("No Google credentials were found.");
  process.env.GOOGLE_APPLICATION_CREDENTIALS = join(home, "gone.json");
  expect(await problemOf(() => findAuthClient({ projectId: "p" }))).toMatch(/gone\.json holds no usable key/);
});

/** Lends `work` a loopback server, and a way to get clients whose every request to Google goes there. */
async function withGoogle(answer, work) {
  const server = createServer(async (request, response) => {
    const [status, reply] = answer({
      url: request.url,
      bearer: request.headers.authorization,
      body: await textOf(request),
    });
    response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `http://127.0.0.1:${server.address().port}`;
  async function signedIn(credentials, account?) {
    const client = await findAuthClient(credentials, account);
    for (const { transporter } of [client, client.sourceClient].filter(Boolean)) {
      const send = transporter.request.bind(transporter);
      transporter.request = (options) => send({ ...options, url: host + new URL(options.url).pathname });
    }
    await signIn(client);
    return client;
  }
  await work(signedIn, host).finally(() => server.close());
}

test("a refused key is one message, also when impersonating", () =>
  withGoogle(
    () => [400, { error: "invalid_grant", error_description: SECRET }],
    async (signedIn) => {
      const signInAs = (account?) => problemOf(() => signedIn({ projectId: "p", key: KEY }, account));
      expect(await signInAs()).toBe("Signing in to Google failed (invalid_grant).");
      expect(await signInAs("etl@example.com")).toMatch(/^Signing in to Google as etl@example\.com failed/);
    },
  ));

test("a service account's key signs in, and BigQuery gets its token, or that of the account that it acts as", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const key = {
    type: "service_account",
    client_email: "runner@example.com",
    private_key: privateKey.export({ type: "pkcs8", format: "pem" }),
  };
  const credentials = readCredentials(fileOf(JSON.stringify({ projectId: "p", credentials: JSON.stringify(key) })));
  function answer({ url, bearer, body }) {
    if (url.startsWith("/bigquery/v2/")) return [200, { bearer }];
    if (url === "/token") {
      const [header, claims, signature] = new URLSearchParams(body).get("assertion").split(".");
      const isSigned = createVerify("sha256").update(`${header}.${claims}`).verify(publicKey, signature, "base64url");
      return isSigned ? [200, { access_token: "own", expires_in: 3600 }] : [400, { error: "invalid_grant" }];
    }
    const mayAct = bearer === "Bearer own" && url.endsWith("/etl@example.com:generateAccessToken");
    return mayAct ? [200, { accessToken: "borrowed", expireTime: "2100-01-01T00:00:00Z" }] : [403, {}];
  }
  await withGoogle(answer, async (signedIn, apiEndpoint) => {
    const seenAs = async (account?) =>
      new Api({ projectId: "p", apiEndpoint, authClient: await signedIn(credentials, account) }).send({ path: "any" });
    expect([await seenAs(), await seenAs("etl@example.com")]).toEqual([
      { bearer: "Bearer own" },
      { bearer: "Bearer borrowed" },
    ]);
  });
});

test("an emulator needs no credentials, no scheme in its address, and no lists of jobs, grants or policies", async () => {
  const shop = await onStandIn({
    "n.csv": "n\n1\n",
    loaded: 'config { type: "load", from: "n.csv" }',
    t: action("table", 'SELECT n FROM ${ref("loaded")}', POSITIVE),
  });
  await shop.rows("CREATE SCHEMA analytics; CREATE TABLE analytics.t (n INT64)");
  const isExtra = ({ method, path }) =>
    /^GET .*\/(jobs|tables|rowAccessPolicies)$|IamPolicy$/.test(`${method} ${path}`);
  shop.standIn.faultFor = (request) => (isExtra(request) ? "not served" : undefined);
  const { status } = await shop.sqlxc(["run"], { BIGQUERY_EMULATOR_HOST: `${new URL(shop.standIn.host).host}/` });
  expect([status, await shop.numbers()]).toEqual([0, [1]]);
});

test("the credentials' project pays, the project's own holds the tables, and a refusal by BigQuery is one message", async () => {
  const shop = await onStandIn({
    ".df-credentials.json": JSON.stringify({ projectId: "payer", credentials: JSON.stringify(KEY) }),
    a: action("table", "SELECT 1 AS n"),
    b: action("table", "SELECT 2 AS n"),
  });
  await shop.run();
  expect(await shop.rows("FROM analytics.a")).toEqual([["1"]]);
  expect(new Set(shop.standIn.jobList.map(({ jobReference }) => jobReference.projectId))).toEqual(new Set(["payer"]));
  shop.standIn.faultFor = () => "401";
  expect(await problemOf(() => shop.run())).toBe("BigQuery refused the credentials.");
});
