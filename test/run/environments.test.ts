import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "@jest/globals";
import { sqlFromText } from "../../compiler/base/sql.js";
import { compileQuery, runQuery } from "../../compiler/commands/query.js";
import { projectSettings } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { compile, dataformJson } from "../../compiler/index.js";
import { withWarehouse } from "../../compiler/warehouse/index.js";
import { sqlxc } from "../support/command.js";
import { projectOn } from "../support/engines.js";
import { project, statusesOf } from "../support/project.js";
import { rollBackIn } from "../support/rollback.js";

const orders = (amounts) =>
  `config { type: "table", assertions: { nonNull: ["amount"] } }\nSELECT amount FROM UNNEST([${amounts}]) AS amount`;

const SHOP = {
  orders: orders("1, 2"),
  twice: `config { hasOutput: true }\nCREATE OR REPLACE FUNCTION \${self()}(x INT64) AS (x * 2)`,
  staged: `config { type: "view" }\nSELECT amount FROM \${ref("orders")}`,
  mart: `config { type: "table", assertions: { rowConditions: ["total > 0"] } }
    SELECT \${ref("twice")}(SUM(staged.amount)) AS total FROM \${ref("staged")} AS staged`,
};

const yaml = (dev) => ({ "sqlxc.yaml": `environments:\n  prod:\n  dev: { ${dev} }\n` });
const PROD = { env: "prod" };
const codesOf = (work) =>
  work.then(
    () => [],
    ({ diagnostics }) => diagnostics.map(({ code }) => code),
  );

async function shopOn(engine, dev, files = {}) {
  const shop = await projectOn(engine, { ...SHOP, ...yaml(dev), ...files });
  const query = (env, sql) => {
    const settings = projectSettings(diskFiles(shop.folder), { env });
    return withWarehouse({ ...shop.options, settings, projectFolder: shop.folder }, async (warehouse) => {
      const { rows } = await warehouse.execute(sqlFromText(sql));
      return rows.map((row) => row.map((value) => (typeof value === "bigint" ? Number(value) : value)));
    });
  };
  return { ...shop, query, inDev: (...actions) => shop.run({ env: "dev", actions }) };
}

afterEach(() => {
  delete process.env.SQLXC_USER;
  delete process.env.SQLXC_ENV;
});

describe.each([
  ["local", "datasetSuffix: dev", "analytics_dev.mart"],
  ["local", "defaultDataset: mine, warehouse: dev.duckdb", "mine.mart"],
  ["local", "vars: { unused: x }", "analytics.mart"],
  ["stand-in", "namePrefix: dev", "analytics.dev_mart"],
])("deferring on %s, with %s", (engine, settings, mart) => {
  test("reads a table and a column that production still has under their former names", async () => {
    const reader = (table, column) =>
      `config { type: "table" }\nSELECT SUM(${column}) AS total FROM \${ref("${table}")}`;
    const shop = await shopOn(engine, `${settings}, deferTo: prod`, {
      staged: "SELECT 1",
      mart: reader("orders", "amount"),
    });
    await shop.run({ ...PROD, actions: ["orders"] });
    shop.write({
      orders: `config { type: "table", name: "sales", renamedFrom: "orders", columns: { paid: { renamedFrom: "amount" } } }
        SELECT 100 AS paid`,
      mart: reader("sales", "paid"),
    });
    expect(await shop.inDev("mart")).toMatchObject({ actions: [{ status: "built" }], deferred: ["analytics.orders"] });
    expect(await shop.query("dev", `FROM ${mart}`)).toEqual([[3]]);
  });

  test("builds only the selection, follows production's changes, and prefers what is built here", async () => {
    const shop = await shopOn(engine, `${settings}, deferTo: prod`);
    const totals = async () => [
      ...(await shop.query("dev", `SELECT total FROM ${mart}`)),
      ...(await shop.query("prod", "SELECT total FROM analytics.mart")),
    ];
    await shop.run(PROD);

    const first = await shop.inDev("mart");
    expect(first).toMatchObject({ ok: true, environment: "dev", deferTo: "prod" });
    expect(first.deferred.toSorted()).toEqual(["analytics.staged", "analytics.twice"]);
    expect(first.actions.map(({ status }) => status)).toEqual(["built", "passed"]);
    expect((await shop.inDev("mart")).actions[0].status).toBe("unchanged");

    shop.write({ orders: orders("10") });
    await shop.run({ ...PROD, actions: ["orders"] });
    expect((await shop.inDev("mart")).actions[0].status).toBe("built");
    expect(await totals()).toEqual([[20], [6]]);

    // Production's view still reads production's orders.
    shop.write({ orders: orders("100") });
    await shop.inDev("orders", "mart");
    expect(await totals()).toEqual([[20], [6]]);
    await shop.inDev("staged", "mart");
    expect(await totals()).toEqual([[200], [6]]);
    expect((await shop.inDev("mart")).deferred).toEqual(["analytics.twice"]);
  });
});

describe.each(["local", "stand-in"])("nothing is written to production on %s", (engine) => {
  test("by a ref, a written name, dynamic SQL, a shared name or a query", async () => {
    const shop = await shopOn(engine, "datasetSuffix: dev, deferTo: prod");
    await shop.run(PROD);
    shop.write({
      by_ref: `DELETE FROM \${ref("orders")} WHERE TRUE`,
      by_name: `config { type: "table" }\nSELECT 1 AS n\npost_operations { CREATE TABLE analytics.extra AS SELECT 1 AS n }`,
      dynamic: `EXECUTE IMMEDIATE "DROP TABLE analytics.orders"`,
      granted: `config { type: "table" }\nSELECT 1 AS n
        post_operations { GRANT \`roles/bigquery.dataViewer\` ON SCHEMA analytics TO "user:a@example.com" }`,
    });
    for (const name of ["by_ref", "by_name", "dynamic"]) {
      expect(await codesOf(shop.inDev(name))).toEqual(["outside-environment"]);
    }
    shop.write({ dataset: "CREATE SCHEMA IF NOT EXISTS analytics" });
    const refusal = await shop.inDev("dataset").catch(({ diagnostics }) => diagnostics[0]);
    expect(refusal).toMatchObject({ code: "outside-environment", hint: expect.stringContaining("${schema()}") });
    shop.write({ dataset: "CREATE SCHEMA IF NOT EXISTS ${schema()}" });
    expect((await shop.inDev("dataset")).ok).toBe(true);
    expect(await shop.inDev("granted")).toMatchObject({ ok: true, notices: [expect.stringContaining("GRANT")] });
    expect(await codesOf(shop.query("dev", "DROP SCHEMA analytics CASCADE"))).toEqual(["outside-environment"]);
    expect(await codesOf(shop.run({ env: "dev", overrides: { schemaSuffix: "" } }))).toEqual(["environments-overlap"]);
    expect(await shop.query("prod", "SELECT COUNT(*) FROM analytics.orders")).toEqual([[2]]);
  });
});

test("another file is left byte for byte as it was, and an incremental table of the same name starts anew", async () => {
  const log = `config { type: "incremental" }\nSELECT amount, \${incremental()} AS later FROM \${ref("orders")}`;
  const shop = await shopOn("local", "deferTo: prod", { log });
  await shop.run(PROD);
  const bytes = () => readFileSync(join(shop.folder, ".sqlxc/warehouse.duckdb"));
  const before = bytes();
  shop.write({ wipe: `DELETE FROM \${ref("orders")} WHERE TRUE` });
  const report = await shop.inDev("log", "wipe");
  expect(statusesOf(report)).toEqual({ log: "built", wipe: "failed" });
  expect(await shop.query("dev", "SELECT COUNT(*), LOGICAL_OR(later) FROM analytics.log")).toEqual([[2, false]]);
  expect(await shop.query("dev", "SELECT COUNT(*) FROM analytics.staged")).toEqual([[2]]);
  for (const sql of ["DELETE FROM analytics.orders WHERE TRUE", "DROP TABLE `prod:shop.analytics.orders`"]) {
    await expect(shop.query("dev", sql)).rejects.toThrow();
  }
  expect(bytes().equals(before)).toBe(true);
  expect(existsSync(join(shop.folder, ".sqlxc/env.dev.duckdb.dev.run.json"))).toBe(true);
});

test("what neither environment has built is built here, and another engine is out of reach", async () => {
  const shop = await shopOn("local", "datasetSuffix: dev, deferTo: prod");
  expect(statusesOf(await shop.inDev("staged"))).toMatchObject({ orders: "built", staged: "built" });
  shop.write({ "sqlxc.yaml": "environments: { prod: { engine: bigquery }, dev: { deferTo: prod } }" });
  expect(await codesOf(shop.inDev("mart"))).toEqual(["cannot-defer"]);
});

test("a local environment can't be moved onto production's names on BigQuery", async () => {
  const shop = await projectOn("stand-in", {
    ...SHOP,
    "sqlxc.yaml": "environments: { prod: { engine: bigquery }, dev: {} }",
  });
  expect(await codesOf(shop.run({ env: "dev" }))).toEqual(["environments-overlap"]);
  expect((await shop.run({ env: "dev", actions: ["orders"], overrides: { schemaSuffix: "mine" } })).ok).toBe(true);
});

test.each([
  ["stand-in", "engine: bigquery"],
  ["local", "warehouse: team.duckdb"],
])("two environments on %s with %s may not build one table", async (engine, place) => {
  const shop = await projectOn(engine, {
    t: 'config { type: "table", schema: dataform.projectConfig.vars.set }\nSELECT 1 AS n',
  });
  const runWith = (set) => {
    shop.write({
      "sqlxc.yaml": `environments: { prod: { ${place}, vars: { set: a } }, qa: { ${place}, vars: { set: ${set} } } }`,
    });
    return codesOf(shop.run({ env: "qa" }));
  };
  expect(await runWith("a")).toEqual(["environments-overlap"]);
  expect(await runWith("b")).toEqual([]);
});

test("rollback does not take production's name for the developer's table", async () => {
  const shop = await shopOn("local", "datasetSuffix: dev");
  await shop.inDev("orders");
  shop.write({ orders: orders("7") });
  await shop.inDev("orders");
  const rollBack = (name) => codesOf(rollBackIn(shop.folder, name, { env: "dev" }));
  expect(await rollBack("analytics.orders")).toEqual(["cannot-roll-back"]);
  expect(await shop.query("dev", "FROM analytics_dev.orders")).toEqual([[7]]);
  expect(await rollBack("analytics_dev.orders")).toEqual([]);
});

test("a suggested command repeats the flags that chose the tables, and SQLXC_ENV", async () => {
  const { folder } = await shopOn("local", "datasetSuffix: dev");
  const flags = ["--warehouse", "my copy.duckdb", "--vars=price=$5", "--timeout", "9s", "--json"];
  const { stdout } = sqlxc(folder, ["profile", "orders", ...flags], { SQLXC_ENV: "dev" });
  expect(JSON.parse(stdout).diagnostics[0].hint).toBe(
    `Build it with sqlxc run --actions orders --env dev --warehouse "my copy.duckdb" --vars 'price=$5', or profile a file.`,
  );
});

test("a ref in a query is deferred as in a run, unless the query changes that table", async () => {
  const shop = await shopOn("local", "datasetSuffix: dev, deferTo: prod");
  await shop.run(PROD);
  const options = { env: "dev" };
  const files = diskFiles(shop.folder);
  const request = { ...shop.options, settings: projectSettings(files, options), projectFolder: shop.folder };
  const query = (text) => runQuery(compileQuery(text, files, options), request);
  expect(await query('SELECT ${ref("twice")}(SUM(amount)) FROM ${ref("orders")}')).toMatchObject({
    rows: [[6n]],
    notices: ["Reading from prod: analytics.orders, analytics.twice."],
  });
  expect(await codesOf(query('DELETE FROM ${ref("orders")} WHERE TRUE'))).toEqual(["unknown-table"]);
});

test("neither a prefixed environment's tables nor its history are offered for dropping", async () => {
  process.env.SQLXC_USER = "ana";
  const shop = await shopOn("local", 'namePrefix: "dev_${user}", deferTo: prod', { spare: orders("1") });
  await shop.run(PROD);
  await shop.inDev("mart");
  shop.write({ spare: 'config { type: "view", name: "other" }\nSELECT 1 AS n' });
  expect((await shop.run(PROD)).notices).toEqual([expect.stringContaining("no longer defined: analytics.spare.")]);
  const { status, output } = sqlxc(shop.folder, ["migrate", "--plan", "--env", "dev"], { SQLXC_USER: "ana" });
  expect([status, output]).toEqual([0, expect.not.stringContaining("sqlxc_history")]);
});

test("the rollback that a rollback suggests is in the same environment", async () => {
  const shop = await shopOn("local", "datasetSuffix: dev", {
    log: 'config { type: "incremental" }\nSELECT amount FROM ${ref("orders")}',
  });
  await shop.inDev("orders", "log");
  shop.write({ orders: orders("7") });
  await shop.inDev("orders", "log");
  expect(sqlxc(shop.folder, ["rollback", "orders", "--env", "dev"]).output).toContain("sqlxc rollback log --env dev");
});

describe("settings", () => {
  const TEAM = `defaultEnvironment: dev
environments:
  prod: { vars: { days: "90" } }
  dev: { datasetSuffix: "dev_\${user}", vars: { days: "7" } }`;
  const team = () =>
    project({ "sqlxc.yaml": TEAM, t: `config { type: "view" }\nSELECT \${dataform.projectConfig.vars.days}` });
  const described = ({ graph: { actions } }) => `${actions[0].target.dataset} ${actions[0].body.query.text.trim()}`;

  test("a flag wins over SQLXC_ENV, and that over the default", () => {
    const { folder } = team();
    process.env.SQLXC_USER = "Zoë.Lee";
    expect(described(compile(folder))).toBe("analytics_dev_zoe_lee SELECT 7");
    expect(JSON.stringify(dataformJson(compile(folder)))).not.toContain("environment");
    process.env.SQLXC_ENV = "prod";
    expect(described(compile(folder))).toBe("analytics SELECT 90");
    expect(described(compile(folder, { env: "dev", overrides: { vars: { days: "1" }, schemaSuffix: "x" } }))).toBe(
      "analytics_x SELECT 1",
    );
  });

  test("a user name that can't be told from others is refused, but only where it is used", () => {
    const { folder } = team();
    process.env.SQLXC_USER = "Аня";
    expect(compile(folder).diagnostics).toMatchObject([{ code: "no-user-name" }]);
    expect(compile(folder, PROD).diagnostics).toEqual([]);
  });

  test.each([
    ["defaultEnvironment: dv\nenvironments: { dev: {} }", "defaultEnvironment must be one of the environments"],
    ["environments: { dev: { deferTo: dev } }", "must be another of the environments"],
    ["environments: { ../dev: {} }", "named with a letter"],
    ['environments: { dev: { datasetSuffix: "${USER}" } }', "cannot be part of a name"],
    ["environments: { dev: { engine: duck } }", 'one of "local", "bigquery"'],
  ])("refuses %s", (text, message) => {
    expect(compile(project({ "sqlxc.yaml": text }).folder).diagnostics).toMatchObject([
      { message: expect.stringContaining(message), place: { file: "sqlxc.yaml" } },
    ]);
  });

  test.each([[["check", "--env", "prd"]], [["query", "SELECT 1", "--env", "prod", "--defer-to", "prd"]]])(
    "an unknown name exits with 2: %s",
    (args) => {
      expect(sqlxc(team().folder, args)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('Did you mean "prod"'),
      });
    },
  );
});
