import { expect, test } from "@jest/globals";
import { chooseChecks, examine } from "../../compiler/commands/doctor/index.js";
import { formatReport } from "../../compiler/commands/doctor/report.js";
import { checkupOf } from "../../compiler/warehouse/index.js";
import { Refusal } from "../support/bigquery/wire.js";
import { projectOn } from "../support/engines.js";

const POLICY_TAG = "projects/shop/locations/eu/taxonomies/1/policyTags/2";
const SETTINGS = { defaultDatabase: "shop", defaultSchema: "analytics", defaultLocation: "EU", vars: {} };

async function doctorOn(engine = "stand-in") {
  const shop = await projectOn(engine, { t: 'config { type: "table" }\nSELECT 1 AS n' });
  async function doctor(only?, more = {}) {
    const checkup = await checkupOf({ ...shop.options, settings: SETTINGS, projectFolder: shop.folder, ...more });
    const report = await examine(checkup, chooseChecks(checkup, only), more);
    const verdicts = report.checks.map(({ id, status, answer }) => [id, answer ? `${status}: ${answer}` : status]);
    return { ...report, verdicts: Object.fromEntries(verdicts) };
  }
  return { ...shop, doctor, datasets: () => [...shop.standIn.catalog.datasets.keys()] };
}

const sqlOf = (job) => job?.configuration?.query?.query ?? "";
const idsWith = ({ checks }, wanted) => checks.filter(({ status }) => status === wanted).map(({ id }) => id);

/** A BigQuery that changes what it says of each finished job whose SQL matches. */
const amendingJobs = (pattern, amend) => async (_, answer) => {
  const reply = structuredClone(await answer());
  if (reply?.status?.state === "DONE" && pattern.test(sqlOf(reply))) amend(reply);
  return reply;
};

/** One that refuses each job for which `isRefused` holds. */
const refusingJobs =
  (isRefused, reason, message = "No.") =>
  (request, answer) => {
    if (request.body?.configuration && isRefused(request.body)) throw new Refusal(reason, message);
    return answer();
  };

/** One that runs other SQL than it is sent. */
const rewritingJobs = (from, to) => (request, answer) => {
  if (sqlOf(request.body)) request.body.configuration.query.query = sqlOf(request.body).replace(from, to);
  return answer();
};

test("every way of publishing works, each question is asked, and the user's dataset is only looked at", async () => {
  const shop = await doctorOn();
  await shop.run();
  const [datasets, { requests }] = [shop.datasets(), shop.standIn];
  requests.length = 0;
  const report = await shop.doctor(undefined, { policyTag: POLICY_TAG });
  expect(report.checks.filter(({ section, status }) => section !== "questions" && status !== "ok")).toEqual([]);
  expect(report.verdicts).toMatchObject({
    "policies-show": "ok: yes",
    "overwrite-prunes": "warning: no",
    "streaming-shows": "ok: yes",
    "script-limit": "unknown",
    "partitions-view": "ok: yes",
    "assert-in-transaction": "ok: no",
    "fine-grained-list": "ok: no",
    "fine-grained-clone": "ok: no",
    "copy-keeps-index": "ok: yes",
    "copy-carries-options": "ok: no",
    "copy-keeps-views": "ok: yes",
    "copy-ignores-expiry": "ok: no",
    "copy-after-drop": "ok: no",
    "copy-changes-partitions": "ok: yes",
  });
  expect([report.ok, shop.datasets()]).toEqual([true, datasets]);
  expect(report.notices).toEqual([expect.stringMatching(/^The bytes billed leave out/)]);
  expect(formatReport(report).join("\n")).not.toMatch(/shop|example\.com|taxonomies/);

  const ofUser = requests.filter(({ path, body }) => JSON.stringify([path, body]).includes("analytics"));
  expect(
    ofUser.filter(({ method, path }) => !path.endsWith("Permissions") && (method !== "GET" || path.endsWith("/data"))),
  ).toEqual([]);
  // The cost that it announces.
  const queries = requests.map(({ body }) => body).filter(sqlOf);
  expect(queries.length).toBeLessThan(250);
  expect(queries.every(({ configuration }) => configuration.query.maximumBytesBilled <= 200 * 2 ** 20)).toBe(true);
  expect(report.bytesBilled).toBeGreaterThan(0);
  expect(report.bytesBilled).toBeLessThan(5 * 2 ** 30);
}, 240_000);

test("in the sandbox it says what needs billing, and fails nothing", async () => {
  const shop = await doctorOn();
  shop.standIn.catalog.isSandbox = true;
  const report = await shop.doctor(["access", "audit", "load", "append", "row-policies", "streaming-shows"]);
  expect(idsWith(report, "needs billing")).toEqual(["billing", "append", "row-policies", "streaming-shows"]);
  expect(idsWith(report, "ok")).toEqual(["sign-in", "list-jobs", "roles", "audit", "load"]);
  expect([report.ok, shop.datasets()]).toEqual([true, []]);
});

test.each([
  ["policies-show", "failed: no", amendingJobs(/LIMIT 1/, (job) => (job.statistics = { totalBytesProcessed: "0" }))],
  [
    "overwrite-prunes",
    "ok: yes",
    amendingJobs(/IN UNNEST/, (job) => (job.statistics.query.totalBytesProcessed = "16")),
  ],
  ["streaming-shows", "warning: no", ({ path }, answer) => (path.endsWith("/insertAll") ? {} : answer())],
  ["script-limit", "ok: yes", refusingJobs((job) => /\+ 3/.test(sqlOf(job)), "bytesBilledLimitExceeded")],
  ["script-limit", "warning: no", amendingJobs(/\+ 3/, (job) => (job.statistics.query.totalBytesBilled = "31457280"))],
  ["partitions-view", "warning: no", refusingJobs((job) => /INFORMATION_SCHEMA/.test(sqlOf(job)), "accessDenied")],
  ["assert-in-transaction", "ok: yes", rewritingJobs(/ASSERT .*/, "SELECT 1;")],
  ["fine-grained-list", "ok: yes", rewritingJobs(/OPTIONS \(enable.*?\)/, "")],
  ["fine-grained-clone", "ok: yes", rewritingJobs(/OPTIONS \(enable.*?\)/, "")],
  ["copy-keeps-index", "ok: no", rewritingJobs(/INDEX words/, "INDEX IF NOT EXISTS words")],
  ["copy-keeps-index", "failed", rewritingJobs(/INDEX IF NOT EXISTS/, "INDEX")],
  [
    "copy-carries-options",
    "ok: yes",
    rewritingJobs(/DEFAULT COLLATE .*? OPTIONS \(.*?\)/, "OPTIONS (enable_change_history = TRUE)"),
  ],
  ["copy-carries-options", "failed: no", rewritingJobs(/enable_change_history = TRUE/, "friendly_name = 'none'")],
  ["copy-keeps-views", "warning: no", refusingJobs((job) => /^SELECT SUM/.test(sqlOf(job)), "invalid")],
  ["copy-ignores-expiry", "ok: yes", rewritingJobs(/20, require_partition_filter = TRUE/, "30")],
  ["copy-after-drop", "ok: yes", rewritingJobs(/ALTER TABLE .*/, "SELECT 1")],
  ["copy-after-drop", "unknown", refusingJobs((job) => job.configuration.copy, "quotaExceeded")],
  ["copy-changes-partitions", "ok: no", rewritingJobs(/UNIX_MICROS\(last_modified_time\)/, "1")],
  ["replace", "failed", rewritingJobs(/\[12, 13\]/, "[12]")],
  [
    "list-jobs",
    "warning",
    ({ query }, answer) => (query.stateFilter ? Promise.reject(new Refusal("accessDenied", "No.")) : answer()),
  ],
])("on a BigQuery that differs, %s is %j", async (id, verdict, intercept) => {
  const shop = await doctorOn();
  shop.standIn.intercept = intercept;
  const report = await shop.doctor([id]);
  expect([report.verdicts[id], report.ok, shop.datasets()]).toEqual([verdict, !verdict.startsWith("failed"), []]);
});

test("it names the permissions that the account lacks in the project's own dataset", async () => {
  const shop = await doctorOn();
  await shop.run();
  const permissions = ["bigquery.tables.get", "bigquery.tables.getData"];
  shop.standIn.intercept = ({ path }, answer) => (path.endsWith(":testIamPermissions") ? { permissions } : answer());
  const detail = expect.stringMatching(/lacks bigquery.tables.update, .*Data Editor/);
  expect((await shop.doctor(["roles"])).checks[1]).toMatchObject({ status: "failed", detail });
});

test("an account that may run no job fails the first check, in words that name neither it nor the project", async () => {
  const shop = await doctorOn();
  const message = "Access Denied: Project shop: ann@example.com lacks bigquery.jobs.create in projects/123456789012.";
  shop.standIn.intercept = refusingJobs(() => true, "accessDenied", message);
  const report = await shop.doctor();
  expect(report.checks[0].detail).toBe(
    "BigQuery: Access Denied: Project PROJECT: ACCOUNT lacks bigquery.jobs.create in RESOURCE.",
  );
  expect([report.ok, idsWith(report, "not tried").length, shop.datasets()]).toEqual([
    false,
    report.checks.length - 1,
    [],
  ]);
});

test("a dataset that cannot be deleted is named", async () => {
  const shop = await doctorOn();
  shop.standIn.faultFor = ({ query }) => (query.deleteContents ? "denied" : undefined);
  expect((await shop.doctor(["sign-in"])).notices).toEqual([
    expect.stringMatching(/^The dataset sqlxc_doctor_\w+ is left/),
  ]);
});

test("the command says what it will cost first, and after Ctrl-C it cancels its jobs and deletes both datasets", async () => {
  const shop = await doctorOn();
  const listed = await shop.sqlxc(["doctor", "--dry-run"]);
  expect([listed.stdout, shop.standIn.requests]).toEqual([expect.stringMatching(/US cents[^]*rollback/), []]);

  const { child, ended } = shop.start(["doctor", "--json", "--only", "row-policies,append"]);
  shop.standIn.jobMs = (job) => {
    if (!/^MERGE \S*row_policies/.test(sqlOf(job))) return 0;
    child.kill("SIGINT");
    return 600_000;
  };
  const { status, stdout, stderr } = await ended;
  expect([status, shop.datasets(), shop.standIn.jobs.running]).toEqual([130, [], 0]);
  expect(stderr).toMatch(/^This creates a scratch dataset[^]*US cents/);
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, checks: [{ status: "ok" }, {}, { status: "not tried" }] });
});

test("the local engine has the trials alone, and a misspelt check is refused", async () => {
  const shop = await doctorOn("local");
  const { checks } = await shop.doctor();
  expect(new Set(checks.map(({ section, status }) => `${section} ${status}`))).toEqual(new Set(["publishing ok"]));
  await expect(shop.doctor(["rolback"])).rejects.toMatchObject({ diagnostics: [{ hint: "Did you mean rollback?" }] });
});
