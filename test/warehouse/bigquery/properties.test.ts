import { expect, test } from "@jest/globals";
import { action, onStandIn, POSITIVE } from "./support.js";

const DAY_MS = 86_400_000;
const KEY = "projects/shop/locations/eu/keyRings/ring/cryptoKeys/sales";
const MASK = { dataPolicies: [{ name: "projects/shop/locations/eu/dataPolicies/hash" }] };
const row = (n) => `SELECT ${n} AS n, CURRENT_DATE() AS day, 'x' AS email`;
const byDay = (more = "") => `bigquery: { partitionBy: "day", ${more} }`;
const options = (list) => `bigquery: { additionalOptions: { ${list} } }`;
const keyOf = ({ encryptionConfiguration }) => encryptionConfiguration?.kmsKeyName.split("/cryptoKeyVersions")[0];

async function built(text = action("table", row(1))) {
  const shop = await onStandIn({ t: text });
  expect(await shop.problems()).toEqual([]);
  return shop;
}

/** What `look` says of each staged table that has rows, after every job from now on. */
function watchStages(shop, look) {
  const seen = new Set();
  shop.standIn.afterJob = () => {
    for (const table of shop.stages().map((stage) => shop.catalog.resource(stage))) {
      if (table.numRows !== "0") seen.add(JSON.stringify(look(table)) ?? "null");
    }
  };
  return () => [...seen].map((json) => JSON.parse(json));
}

test("a key in the config reaches the table", async () => {
  const shop = await built(action("table", row(1), `${POSITIVE}, ${options(`kms_key_name: "'${KEY}'"`)}`));
  expect(keyOf(shop.resource("t"))).toBe(KEY);
});

test("a table keeps its key and its tags however it is published, and no staged row is without the key", async () => {
  const shop = await built();
  const resourceTags = { "1/privacy": "high" };
  Object.assign(shop.details("t").settings, {
    resourceTags,
    encryptionConfiguration: { kmsKeyName: `${KEY}/cryptoKeyVersions/1` },
  });
  const seen = watchStages(shop, (table) => [keyOf(table), table.resourceTags]);
  for (const files of [
    { t: action("table", row(2)) },
    { t: action("table", row(3), byDay()) },
    { t: action("incremental", row(4), `${byDay()}, ${POSITIVE}`) },
    { t: 'config { type: "load", from: "t.csv" }', "t.csv": "n\n5\n" },
  ]) {
    shop.write(files);
    const fullRefresh = files.t.includes("load");
    expect((await shop.problems({ fullRefresh })).map(({ code }) => code)).toEqual(fullRefresh ? ["loses-rows"] : []);
    expect([keyOf(shop.resource("t")), shop.resource("t").resourceTags]).toEqual([KEY, resourceTags]);
  }
  expect([await shop.numbers(), seen()]).toEqual([[5], [[KEY, resourceTags]]]);
});

test.each([
  MASK,
  { dataPolicyList: MASK },
  { dataGovernanceTagsInfo: { dataGovernanceTags: { "1/kind": "email" } } },
  { futureGuard: { level: "high" } },
])("a column keeps its %j, and has it in a private stage before any row", async (guard) => {
  const shop = await built();
  shop.details("t").notes = [{ name: "email", ...guard }];
  const seen = watchStages(shop, ({ tableReference, schema }) => [tableReference.datasetId, schema.fields[2]]);
  shop.write({ t: action("table", row(2)) });
  expect([await shop.problems(), await shop.numbers()]).toEqual([[], [2]]);
  expect([shop.resource("t").schema.fields[2], seen()]).toMatchObject([guard, [["analytics_sqlxc_private", guard]]]);
});

test("a guard that the stage does not take stops the action before any row is staged", async () => {
  const shop = await built();
  shop.details("t").notes = [{ name: "email", ...MASK }];
  const seen = watchStages(shop, () => "rows");
  shop.standIn.faultFor = ({ method, body }) => void (method === "PATCH" && delete body.schema?.fields[2].dataPolicies);
  shop.write({ t: action("table", row(2)) });
  expect([await shop.problems(), await shop.numbers(), seen()]).toMatchObject([
    [{ code: "would-lose-property", message: expect.stringContaining("dataPolicies of email") }],
    [1],
    [],
  ]);
});

test("an unknown property of a table is kept, and one that cannot be set again stops a change of columns", async () => {
  const shop = await built();
  for (const [n, property] of [
    [2, "futureSetting"],
    [3, "futureReport"],
  ]) {
    shop.details("t").settings[property] = "on";
    shop.write({ t: action("table", row(n)) });
    expect([await shop.problems(), await shop.numbers(), shop.resource("t")[property]]).toEqual([[], [n], "on"]);
  }
  shop.write({ t: action("table", "SELECT 4 AS n") });
  expect([await shop.problems(), await shop.numbers()]).toMatchObject([[{ code: "would-lose-property" }], [3]]);
});

test("a view keeps its tags when it is defined again", async () => {
  const shop = await built(action("view", row(1)));
  shop.details("t").settings.resourceTags = { "1/privacy": "high" };
  shop.write({ t: action("view", row(2)) });
  expect([await shop.problems(), shop.resource("t").resourceTags]).toEqual([[], { "1/privacy": "high" }]);
});

test.each([[[]], [[{ name: "few", members: [] }]]])(
  "with the row policies %j, partitions live longer before the new rows come, and less long only after",
  async (rowPolicies) => {
    const shop = await built(action("table", row(1), byDay("partitionExpirationDays: 7")));
    shop.details("t").rowPolicies = rowPolicies;
    const days = () => Number(shop.resource("t").timePartitioning.expirationMs ?? Infinity) / DAY_MS;
    for (const [n, config, expected] of [
      [2, "partitionExpirationDays: 4000", [4000, 4000]],
      [3, "partitionExpirationDays: 2", [4000, 2]],
      [4, "", [Infinity, Infinity]],
    ]) {
      let onArrival;
      shop.standIn.afterJob = async () => void ((await shop.numbers())[0] === n && (onArrival ??= days()));
      shop.write({ t: action("table", row(n), byDay(config)) });
      expect([await shop.problems(), [onArrival, days()]]).toEqual([[], expected]);
    }
  },
);

test("a table comes to require a partition filter before the copy, which may need the two to match", async () => {
  const shop = await built(action("table", row(1), byDay()));
  shop.write({ t: action("table", row(2), byDay("requirePartitionFilter: true")) });
  expect([await shop.problems(), shop.resource("t").requirePartitionFilter]).toEqual([[], true]);
});

test("the private dataset follows its dataset's partition expiry and owners, and the state outlives its table expiry", async () => {
  const shop = await onStandIn({
    t: action("table", row(1), `${byDay()}, columns: { email: { bigqueryPolicyTags: ["tag"] } }`),
  });
  const owner = { role: "OWNER", userByEmail: "scheduler@example.com" };
  const name = { project: "shop", dataset: "analytics" };
  const dataset = shop.catalog.createDataset(name, {
    location: "EU",
    access: [owner],
    defaultTableExpirationMs: String(DAY_MS),
  });
  for (const days of [30, 10]) {
    dataset.defaultPartitionExpirationMs = String(days * DAY_MS);
    expect(await shop.problems()).toEqual([]);
    expect(shop.resource("t").timePartitioning.expirationMs).toBe(String(days * DAY_MS));
  }
  expect(shop.catalog.dataset({ ...name, dataset: "analytics_sqlxc_private" }).access).toContainEqual(owner);
  expect([shop.resource("t").expirationTime, shop.resource("sqlxc_state").expirationTime]).toEqual([
    undefined,
    undefined,
  ]);
});

test("options, indexes and a table's only row policy come through a second publishing", async () => {
  const config = `${POSITIVE}, ${options(`enable_change_history: "true"`)}`;
  const index = "post_operations { CREATE SEARCH INDEX words ON ${self()} (email) }";
  const policy =
    'post_operations { CREATE ROW ACCESS POLICY few ON ${self()} GRANT TO ("user:a@example.com") FILTER USING (n < 5) }';
  const shop = await onStandIn({
    t: action("table", `${row(1)}\n${index}`, config),
    u: action("table", `${row(1)}\n${policy}`, POSITIVE),
  });
  expect([await shop.problems(), await shop.problems()]).toEqual([[], []]);
  expect(shop.details("t")).toMatchObject({ hiddenOptions: { enable_change_history: true } });
  expect(shop.details("u")).toMatchObject({ rowPolicies: [{ name: "few" }], wasExposed: false });
});

test("row policies that can be neither listed nor tested for count as present", async () => {
  const shop = await built();
  shop.details("t").rowPolicies = [{ name: "few", members: [] }];
  shop.standIn.faultFor = ({ path, body }) =>
    path.endsWith("/rowAccessPolicies") || body?.configuration?.query?.query.startsWith("SELECT 1 FROM")
      ? "denied"
      : undefined;
  shop.write({ t: action("table", row(2)) });
  expect([await shop.problems(), await shop.numbers(), shop.details("t").rowPolicies.length]).toEqual([[], [2], 1]);
});

test.each([
  ["an incremental table", (n) => ({ t: action("incremental", row(n), `uniqueKey: ["n"], ${POSITIVE}`) })],
  [
    "a partitioned job",
    (n) => ({
      days: action(
        "table",
        `SELECT n, DATE '2024-01-01' + n AS day, 'x' AS email FROM UNNEST(GENERATE_ARRAY(1, ${n})) n`,
      ),
      t: action("table", 'SELECT * FROM ${ref("days")}', `${byDay()}, partitionInputs: { days: "day" }, ${POSITIVE}`),
    }),
  ],
])("%s with masking is not copied back, and its new rows wait masked", async (_, files) => {
  const shop = await onStandIn(files(1));
  await shop.run();
  shop.details("t").notes = [{ name: "email", ...MASK }];
  const seen = watchStages(shop, ({ schema }) => schema.fields[2].dataPolicies);
  shop.standIn.faultFor = ({ body }) => (body?.configuration?.copy ? "denied" : undefined);
  shop.write(files(2));
  expect([await shop.problems(), await shop.numbers(), seen(), shop.stages()]).toEqual([
    [],
    [1, 2],
    [MASK.dataPolicies],
    [],
  ]);
});

test("a table with fine-grained DML is changed in place, cannot be audited first, and is exported by a query", async () => {
  const config = `uniqueKey: ["n"], ${options('enable_fine_grained_mutations: "TRUE"')}`;
  const text = (n, more = "") =>
    action(
      "incremental",
      `${row(n)}\npre_operations { \${when(incremental(), \`DELETE \${self()} WHERE n = 1\`)} }`,
      config + more,
    );
  const shop = await built(text(1));
  for (const n of [2, 3]) {
    shop.write({ t: text(n) });
    expect(await shop.problems()).toEqual([]);
  }
  expect(
    await shop.open((warehouse) =>
      warehouse.export({ dataset: "analytics", name: "t" }, `${shop.folder}/t.csv`, "csv"),
    ),
  ).toBe(2);
  shop.write({ t: text(4, `, ${POSITIVE}`) });
  await expect(shop.run()).rejects.toThrow(/fine-grained DML/);
});

test("a materialized view is described, but not its columns", async () => {
  const config = 'materialized: true, description: "Totals.", columns: { n: "The sum." }';
  const shop = await onStandIn({
    t: action("table", "SELECT 1 AS n"),
    m: action("view", 'SELECT SUM(n) AS n FROM ${ref("t")}', config),
  });
  const { ok, notices } = await shop.run();
  expect([ok, shop.resource("m").description, notices]).toEqual([
    true,
    "Totals.",
    [expect.stringContaining("no descriptions")],
  ]);
});

test("our checks hold inside a transaction of the user's", async () => {
  const around = (query) =>
    `${query}\npre_operations { \${when(incremental(), "BEGIN TRANSACTION")} }\npost_operations { \${when(incremental(), "COMMIT")} }`;
  const shop = await built(action("incremental", around("SELECT 1 AS n"), 'uniqueKey: ["n"]'));
  shop.write({ t: action("incremental", around("SELECT 2 AS n"), 'uniqueKey: ["n"]') });
  expect([await shop.problems(), await shop.numbers()]).toEqual([[], [1, 2]]);
  shop.write({ t: action("incremental", around("SELECT 3 AS n FROM UNNEST([1, 2])"), 'uniqueKey: ["n"]') });
  expect(await shop.problems()).toMatchObject([{ message: expect.stringContaining("same uniqueKey") }]);
});

test("a source that may be stale has no version, and partitions that may not be listed have none", async () => {
  const shop = await onStandIn({});
  await shop.rows(`CREATE SCHEMA analytics; CREATE TABLE analytics.t PARTITION BY day AS ${row(1)}`);
  shop.details("t").settings.maxStaleness = "0-0 0 0:15:0";
  shop.standIn.faultFor = ({ body }) => (body?.configuration ? "denied" : undefined);
  const name = { dataset: "analytics", name: "t" };
  const versions = await shop.open(async (warehouse) => [
    (await warehouse.describe(name)).version,
    await warehouse.partitionVersions(name, "day"),
  ]);
  expect(versions).toEqual([undefined, undefined]);
});

test("a proxy's error page is reported with its status", async () => {
  const shop = await onStandIn({});
  shop.standIn.faultFor = () => "proxy page";
  await expect(shop.rows("SELECT 1")).rejects.toThrow(/HTTP 407 Proxy Authentication Required/);
});

test("a stage has its tags before its rows, also after a pre-operation's DML, or the script is refused", async () => {
  const after = (statement) =>
    action(
      "table",
      `pre_operations { ${statement} }\n${row(2)}`,
      'columns: { email: { bigqueryPolicyTags: ["tag"] } }',
    );
  const shop = await built();
  await shop.rows("CREATE TABLE analytics.log (n INT64)");
  const seen = watchStages(shop, ({ schema }) => schema.fields[2].policyTags?.names);
  shop.write({ t: after("DECLARE one DEFAULT 1; INSERT analytics.log VALUES (one)") });
  expect([await shop.problems(), await shop.rows("FROM analytics.log")]).toEqual([[], [["1"]]]);
  shop.write({ t: after("ALTER TABLE analytics.log ADD COLUMN m INT64") });
  expect([await shop.problems(), seen()]).toMatchObject([[{ code: "would-leak-rows" }], [["tag"]]]);
});

test("the rows that fail an audit are hidden, though their table was only about to get its first policy", async () => {
  const policy = 'CREATE ROW ACCESS POLICY few ON ${self()} GRANT TO ("user:a@example.com") FILTER USING (n < 5)';
  const shop = await onStandIn({ t: action("table", `${row(-1)}\npost_operations { ${policy} }`, POSITIVE) });
  await shop.run();
  expect(shop.stages().map((stage) => shop.catalog.get(stage).rowPolicies)).toMatchObject([[{ name: "sqlxc_only" }]]);
});
