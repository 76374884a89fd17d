import { expect, test } from "@jest/globals";
import { action, onStandIn, POSITIVE } from "./support.js";

const DAY_MS = 86_400_000;
const TAG = "projects/shop/locations/eu/taxonomies/1/policyTags/2";
const GRANT = { role: "roles/bigquery.dataViewer", members: ["user:ann@example.com"] };
const row = (n) => `SELECT ${n} AS n, DATE '2024-01-01' AS day, STRUCT('x' AS email) AS who`;
const tagsOf = ({ schema }) => schema.fields[2].fields[0].policyTags?.names;

test("a published table has its layout, labels and descriptions, no expiry, and few updates", async () => {
  const storage = 'partitionBy: "day", clusterBy: ["n"], partitionExpirationDays: 2, labels: { team: "sales" }';
  const columns = `n: "The count.", who: { columns: { email: { bigqueryPolicyTags: ["${TAG}"] } } }`;
  const shop = await onStandIn({
    t: action("table", row(1), `${POSITIVE}, description: "Sales.", columns: { ${columns} }, bigquery: { ${storage} }`),
  });
  const updates = [];
  shop.standIn.afterJob = () => updates.push(...shop.stages().map((stage) => shop.catalog.get(stage).updates));
  expect(await shop.problems()).toEqual([]);
  const table = shop.resource("t");
  expect(table).toMatchObject({
    location: "EU",
    description: "Sales.",
    labels: { team: "sales" },
    clustering: { fields: ["n"] },
    timePartitioning: { type: "DAY", field: "day", expirationMs: String(2 * DAY_MS) },
  });
  expect([table.expirationTime, table.schema.fields[0].description, tagsOf(table)]).toEqual([
    undefined,
    "The count.",
    [TAG],
  ]);
  expect(Math.max(...updates, shop.details("t").updates)).toBeLessThanOrEqual(5);
  expect(shop.stages()).toEqual([]);
});

test("an expiry that the config asks for is the one that the table gets", async () => {
  const options = `bigquery: { additionalOptions: { expiration_timestamp: "TIMESTAMP '2100-01-01'" } }`;
  const shop = await onStandIn({ t: action("table", row(1), `${POSITIVE}, ${options}`) });
  await shop.run();
  expect(shop.resource("t").expirationTime).toBe(String(Date.UTC(2100, 0)));
});

test.each([
  ["replaced", "table", ""],
  ["audited", "table", POSITIVE],
  ["partitioned anew", "table", 'bigquery: { partitionBy: "day" }'],
  ["added to", "incremental", POSITIVE],
  ["made a view", "view", POSITIVE],
])("a table that is %s keeps its grants, and never loses its policy tags", async (_, type, config) => {
  const shop = await onStandIn({ t: action("table", row(1)), u: action("table", row(1)) });
  await shop.run();
  const { schema } = shop.resource("t");
  schema.fields[2].fields[0].policyTags = { names: [TAG] };
  Object.assign(shop.details("t"), { grants: [GRANT], notes: schema.fields });
  shop.details("u").grants = [GRANT];
  const tags = [];
  shop.standIn.afterJob = () => shop.resource("t").type === "TABLE" && tags.push(tagsOf(shop.resource("t")));
  shop.write({ t: action(type, row(2), config), u: action(type, row(2), config) });
  expect(await shop.problems({ concurrency: 1 })).toEqual([]);
  expect([shop.details("t").grants, shop.details("u").grants, (await shop.numbers()).at(-1)]).toEqual([
    [GRANT],
    [GRANT],
    2,
  ]);
  expect(new Set(tags.map(String))).toEqual(new Set([TAG]));
});

test("row access policies stay, and staged rows are hidden from all but the runner until they expire", async () => {
  const policy =
    'post_operations { CREATE ROW ACCESS POLICY few ON ${self()} GRANT TO ("user:ann@example.com") FILTER USING (n < 5) }';
  const shop = await onStandIn({ t: action("table", `${row(1)}\n${policy}`, POSITIVE) });
  await shop.run();
  shop.write({ t: action("table", `${row(2)}\n${policy}`, POSITIVE) });
  expect(await shop.problems()).toEqual([]);
  // From here on, as someone who may write the table but not list its policies.
  shop.standIn.faultFor = ({ path }) => (path.endsWith("/rowAccessPolicies") ? "denied" : undefined);
  shop.write({ t: action("table", row(3), POSITIVE) });
  expect(await shop.problems()).toEqual([]);
  expect([await shop.numbers(), shop.details("t").rowPolicies.map(({ name }) => name)]).toEqual([[3], ["few"]]);

  shop.write({ t: action("table", row(-1), POSITIVE) });
  await shop.run();
  const [stage] = shop.stages();
  expect(shop.catalog.dataset(stage).access.map(({ role }) => role)).toEqual(["OWNER", "OWNER"]);
  expect(shop.catalog.get(stage).rowPolicies[0].members).toEqual(["user:runner@example.com"]);
  await shop.standIn.expireWithin(DAY_MS);
  expect([shop.stages(), await shop.numbers()]).toEqual([[], [3]]);

  shop.write({ t: action("table", "SELECT 4 AS n") });
  expect(await shop.problems()).toMatchObject([{ code: "would-lose-policies" }]);
});

test("grants and views of the table follow the publishing, and not a failed audit", async () => {
  const after =
    'post_operations { GRANT `roles/bigquery.dataViewer` ON TABLE ${self()} TO "user:ann@example.com"; CREATE OR REPLACE VIEW analytics.v AS SELECT n FROM ${self()} }';
  const shop = await onStandIn({ t: action("table", `${row(-1)}\n${after}`, POSITIVE) });
  await shop.run();
  expect(JSON.stringify(shop.standIn.requests)).not.toContain("GRANT");
  shop.write({ t: action("table", `${row(1)}\n${after}`, POSITIVE) });
  expect(await shop.problems()).toEqual([]);
  expect([shop.details("t").grants, await shop.rows("FROM analytics.v")]).toEqual([[GRANT], [["1"]]]);
});

test.each([" CLONE ", "attempt"])(
  "rows that someone else adds after the job with %j are not copied over",
  async (word) => {
    const shop = await onStandIn({ t: action("incremental", "SELECT 1 AS n", POSITIVE) });
    await shop.run();
    shop.write({
      t: action("incremental", "SELECT 2 AS n\npost_operations { UPDATE ${self()} SET n = 3 WHERE n = 2 }", POSITIVE),
    });
    shop.standIn.afterJob = async ({ configuration }) => {
      if (!configuration.query?.query.includes(word)) return;
      await shop.catalog.sql("INSERT shop.analytics.t VALUES (7)");
      shop.catalog.touch(shop.details("t").table);
    };
    expect([await shop.problems(), await shop.numbers()]).toMatchObject([[{ code: "changed-meanwhile" }], [1, 7]]);
  },
);

test("an unaudited increment is one job on the table itself, and a staged table that a killed run left is removed", async () => {
  const shop = await onStandIn({ t: action("incremental", "SELECT 1 AS n") });
  await shop.run();
  await shop.rows("CREATE TABLE analytics.sqlxc_stage_1000_0123abcd_t (n INT64)");
  shop.write({ t: action("incremental", "SELECT 2 AS n") });
  await shop.run();
  const own = shop.standIn.jobList.filter(({ configuration }) => configuration.labels.sqlxc_action);
  // The others only read, to compare the batch with the last.
  expect(own.filter(({ configuration }) => !configuration.query.query.startsWith("SELECT"))).toHaveLength(2);
  shop.write({ t: action("incremental", "SELECT 3 AS n", POSITIVE) });
  await shop.run();
  expect([await shop.numbers(), shop.stages()]).toEqual([[1, 2, 3], []]);
});

test.each([
  ["pre_operations { EXECUTE IMMEDIATE 'SELECT 1' }", "EXECUTE IMMEDIATE"],
  [
    'post_operations { IF TRUE THEN GRANT `roles/viewer` ON TABLE ${self()} TO "user:a@example.com"; END IF }',
    "inside another",
  ],
])("an audited action with %s is refused before any job", async (operations, reason) => {
  const shop = await onStandIn({ t: action("table", `SELECT 1 AS n\n${operations}`, POSITIVE) });
  const { diagnostics } = await shop.run().catch((error) => error);
  expect(diagnostics).toMatchObject([
    { message: expect.stringContaining(reason), hint: expect.stringContaining("--publish-first"), place: { line: 3 } },
  ]);
  expect(shop.standIn.jobList).toEqual([]);
  expect((await shop.run({ publishFirst: true })).ok).toBe(true);
});

test("a dataset in another location is named", async () => {
  const shop = await onStandIn({ t: action("table", "SELECT 1 AS n") });
  shop.catalog.createDataset({ project: "shop", dataset: "analytics" }, { location: "US" });
  const failure = await shop.problems().catch(({ diagnostics }) => diagnostics);
  expect(failure).toMatchObject([{ message: "The dataset analytics is in US, but jobs run in EU." }]);
});

test("a table is not dropped if its grants could not be given back", async () => {
  const shop = await onStandIn({ t: action("table", row(1)) });
  await shop.run();
  shop.details("t").grants = [GRANT];
  shop.standIn.faultFor = ({ path }) => (path.endsWith(":setIamPolicy") ? "denied" : undefined);
  shop.write({ t: action("table", row(2), 'bigquery: { partitionBy: "day" }') });
  expect([await shop.problems(), await shop.numbers()]).toMatchObject([[{ code: "bigquery-access-denied" }], [1]]);
});

test("a description that is too long costs no query", async () => {
  const shop = await onStandIn({ t: action("table", row(1), 'columns: { n: "x".repeat(1025) }') });
  const ofHistory = { configuration: { load: { destinationTable: { tableId: "sqlxc_history" } } } };
  expect([await shop.problems(), shop.standIn.jobList]).toMatchObject([[{ code: "bigquery-rejects" }], [ofHistory]]);
});

test("an Iceberg table is created with its connection and storage, and cannot be audited first", async () => {
  const iceberg = 'iceberg: { bucketName: "lake", connection: "eu.link" }';
  const shop = await onStandIn({ t: action("table", row(1), `${iceberg}, ${POSITIVE}`) });
  await expect(shop.run()).rejects.toThrow(/Iceberg/);
  await shop.run({ publishFirst: true });
  expect(shop.standIn.jobList[0].configuration.query.query).toContain(
    "WITH CONNECTION `eu.link`\nOPTIONS (file_format = 'PARQUET', table_format = 'ICEBERG', storage_uri = 'gs://lake/_dataform/analytics/t')",
  );
});

test.each([
  ["appended", "", "", [1, 2, 7]],
  ["merged", 'uniqueKey: ["n"], bigquery: { updatePartitionFilter: "day < CURRENT_DATE()" },', "", [1, 2, 7]],
  [
    "put in the place of deleted ones",
    "",
    "pre_operations { DECLARE low DEFAULT (SELECT MAX(n) FROM ${self()}); DELETE ${self()} WHERE n = low }",
    [2, 7],
  ],
])("rows that someone else adds just as audited ones are %s stay", async (_, config, operations, expected) => {
  const shop = await onStandIn({ t: action("incremental", row(1), POSITIVE) });
  await shop.run();
  shop.write({ t: action("incremental", `${row(2)}\n${operations}`, config + POSITIVE) });
  // The attempt is recorded after the last look at the table.
  shop.standIn.afterJob = async ({ configuration }) => {
    if (configuration.query?.query.includes("attempt")) await shop.catalog.sql(`INSERT shop.analytics.t ${row(7)}`);
  };
  expect([await shop.problems(), await shop.numbers(), shop.stages()]).toEqual([[], expected, []]);
});

test.each([
  ["pre_operations { DELETE ${self()} WHERE RAND() < 2 }", [2]],
  ["post_operations { IF TRUE THEN RETURN; END IF; DELETE ${self()} WHERE n = 1 }", [1, 2]],
  ["pre_operations { BEGIN TRANSACTION; DELETE ${self()} WHERE n = 1; ROLLBACK }", [1, 2]],
])("%s could come out otherwise a second time, so the audited clone is published", async (operations, expected) => {
  const shop = await onStandIn({ t: action("incremental", row(1), POSITIVE) });
  await shop.run();
  shop.write({ t: action("incremental", `${row(2)}\n${operations}`, POSITIVE) });
  expect([await shop.problems(), await shop.numbers()]).toEqual([[], expected]);
  const deletions = shop.standIn.jobList.filter(({ configuration }) => configuration.query?.query.includes("DELETE"));
  expect(deletions).toHaveLength(1);
});

test("a stage has its protection before it has a row", async () => {
  const shop = await onStandIn({ t: action("table", row(1)) });
  await shop.run();
  shop.details("t").rowPolicies = [{ name: "few", members: [] }];
  const columns = `columns: { who: { columns: { email: { bigqueryPolicyTags: ["${TAG}"] } } } }`;
  shop.write({ t: action("table", `pre_operations { DECLARE two DEFAULT 2 }\n(${row("two")})`, columns) });
  const seen = new Set();
  shop.standIn.afterJob = () => {
    for (const stage of shop.stages()) {
      const table = shop.catalog.resource(stage);
      if (table.numRows !== "0") seen.add(`${tagsOf(table)} ${shop.catalog.get(stage).rowPolicies.length}`);
    }
  };
  expect([await shop.problems(), await shop.numbers(), [...seen]]).toEqual([[], [2], [`${TAG} 1`]]);
});

test("rows that are yet to get their first row access policy wait in the private dataset", async () => {
  const policy =
    'post_operations { CREATE ROW ACCESS POLICY few ON ${self()} GRANT TO ("user:a@example.com") FILTER USING (n < 5) }';
  const shop = await onStandIn({ t: action("table", `${row(-1)}\n${policy}`, POSITIVE) });
  await shop.run();
  expect(shop.stages()).toMatchObject([{ dataset: "analytics_sqlxc_private" }]);
});

test.each([
  ["CREATE TABLE IF NOT EXISTS ${self()} AS SELECT 2 AS n", [1]],
  ["DELETE ${self()} WHERE FALSE\n---\nCREATE OR REPLACE TABLE ${self()} AS SELECT n + 1 AS n FROM ${self()}", [2]],
])("on a protected table, %j does what it says", async (statements, expected) => {
  const check = 'config { type: "assertion" }\nSELECT n FROM ${ref("t")} WHERE n < 0';
  const shop = await onStandIn({ t: action("operations", statements, "hasOutput: true"), check });
  await shop.rows("CREATE SCHEMA analytics; CREATE TABLE analytics.t AS SELECT 1 AS n");
  shop.details("t").notes = [{ name: "n", policyTags: { names: [TAG] } }];
  const tags = new Set();
  shop.standIn.afterJob = () => {
    const filled = shop
      .stages()
      .map((stage) => shop.catalog.resource(stage))
      .filter(({ numRows }) => numRows !== "0");
    for (const { schema } of filled) tags.add(schema.fields[0].policyTags?.names[0]);
  };
  expect([await shop.problems(), await shop.numbers(), shop.stages(), [...tags]]).toEqual([[], expected, [], [TAG]]);
});
