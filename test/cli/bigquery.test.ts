import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { codeBlocks } from "../support/manual.js";
import { project } from "../support/project.js";
import { sqlxc } from "../support/command.js";
import { action, onStandIn, POSITIVE } from "../warehouse/bigquery/support.js";

const declared = (name) => `config { type: "declaration", schema: "raw", name: "${name}" }`;

async function shopWithSources() {
  const shop = await onStandIn({
    orders: declared("orders"),
    events: declared("events_*"),
    t: action("table", 'SELECT id AS n FROM ${ref("orders")}', POSITIVE),
    u: action("table", 'SELECT n FROM ${ref("t")} UNION ALL SELECT day FROM ${ref("events_*")}'),
  });
  await shop.rows(`CREATE SCHEMA raw;
    CREATE TABLE raw.orders AS SELECT id, [STRUCT(NUMERIC '0.1' AS price)] AS items, RANGE<DATE> '[2024-01-01, UNBOUNDED)' AS stay,
      JSON '{"a":1}' AS extra, INTERVAL 1 DAY AS wait FROM UNNEST(GENERATE_ARRAY(1, 120)) id;
    CREATE TABLE raw.events_20240101 AS SELECT 1 AS day;
    CREATE TABLE raw.events_20240102 AS SELECT 2 AS day;
    CREATE TABLE raw.events_intraday_20240103 AS SELECT 3 AS day`);
  return shop;
}

test("the commands of docs/bigquery.md", async () => {
  const shop = await shopWithSources();
  const outputs = [];
  for (const line of codeBlocks("docs/bigquery.md").join("").trim().split("\n")) {
    const { status, output } = await shop.sqlxc(line.replace(/ +#.*/, "").split(" ").slice(1));
    expect({ line, output, status }).toMatchObject({ status: 0 });
    outputs.push(output);
  }
  const [dryRun, run, , pull] = outputs;
  expect(dryRun).toMatch(/analytics\.t .* 4\.7 KiB\n.*not checked until analytics\.t is built/);
  expect(run).toMatch(/2 built, 1 passed in .* 30\.0 MiB billed\./);
  expect(pull).toBe("pulled raw.events_20240102: 1 column, 1 row\npulled raw.orders: 5 columns, 100 rows\n");
  expect(readFileSync(join(shop.folder, "fixtures/.gitignore"), "utf8")).toContain("/raw/orders.jsonl*\n");
  const first = "SELECT * FROM raw.orders ORDER BY id LIMIT 1";
  const local = await shop.open((warehouse) => warehouse.execute({ text: first, origins: [] }), { engine: "local" });
  expect(local.rows).toEqual((await shop.catalog.sql(first)).rows);
});

test("pull leaves the user's own fixture, and goes on past a table that is missing", async () => {
  const shop = await shopWithSources();
  shop.write({ "fixtures/raw/orders.jsonl": '{"id": 1}\n', gone: declared("gone") });
  const { status, stdout } = await shop.sqlxc(["pull", "--rows", "5", "--json"]);
  expect([status, JSON.parse(stdout).tables.map((table) => table.status)]).toEqual([1, ["pulled", "failed", "kept"]]);
  expect(readFileSync(join(shop.folder, "fixtures/raw/orders.jsonl"), "utf8")).toBe('{"id": 1}\n');
});

test("a dry run reports invalid SQL at its line, and writes nothing", async () => {
  const shop = await onStandIn({
    t: action("table", "SELECT 1 AS n,\n  nothing"),
    prepare: action("operations", "CREATE TABLE analytics.side (n INT64)"),
    u: action("table", "SELECT n FROM analytics.side", 'dependencies: ["prepare"]'),
  });
  const { status, output } = await shop.sqlxc(["run", "--dry-run"]);
  expect([status, output]).toEqual([1, expect.stringContaining("definitions/t.sqlx:3:3")]);
  expect(output).toMatch(/analytics\.u .* not checked until analytics\.prepare/);
  expect([shop.standIn.jobList, shop.catalog.datasets.size]).toEqual([[], 0]);
});

test.each([
  ["a Ctrl-C that npm repeats", "SIGINT", 130],
  ["closing the terminal", "SIGHUP", 129],
])("%s cancels the running job, and leaves no staged table", async (_, signal, status) => {
  const shop = await onStandIn({ t: action("table", "SELECT 1 AS n", POSITIVE) });
  const { child, ended } = shop.start(["run"]);
  shop.standIn.jobMs = ({ configuration }) => {
    if (!configuration.query?.query.startsWith("SELECT COUNT")) return 0;
    child.kill(signal);
    setTimeout(() => child.kill(signal), 5);
    return 60_000;
  };
  expect((await ended).status).toBe(status);
  const queries = shop.standIn.jobList.filter(({ configuration }) => configuration.query);
  expect(queries.map(({ status }) => status.errorResult?.reason)).toEqual([undefined, "stopped"]);
  expect(shop.catalog.entries().map(({ table, rowCount }) => [table.name, rowCount])).toEqual([["sqlxc_history", 1]]);
});

test("the job that a killed run left is ended before the next run starts its own", async () => {
  const shop = await onStandIn({ t: action("incremental", "SELECT 1 AS n") });
  const { child, ended } = shop.start(["run"]);
  shop.standIn.jobMs = ({ configuration }) => {
    if (!configuration.labels.sqlxc_action) return 0;
    child.kill("SIGKILL");
    return 60_000;
  };
  await ended;
  shop.standIn.jobMs = () => 0;
  await shop.standIn.expireWithin(120_000);
  expect((await shop.run()).ok).toBe(true);
  const left = shop.standIn.jobList.find(({ configuration }) => configuration.labels.sqlxc_action);
  expect([left.status.errorResult?.reason, await shop.numbers()]).toEqual(["stopped", [1]]);
});

test("Dataform's flags are taken by the local engine too, and a bad label is a wrong call", () => {
  const { folder } = project({ t: action("table", "SELECT 1 AS n") });
  const flags = "--job-labels=a=b,c= --action-retry-limit 0 --execution-timeout 1m --jit-timeout 30s --emit-lineage";
  expect(sqlxc(folder, ["run", ...flags.split(" ")]).status).toBe(0);
  expect(sqlxc(folder, ["run", "--job-labels", "Team=x"]).status).toBe(2);
});
