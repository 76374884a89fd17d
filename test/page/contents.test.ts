import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { scratchFolder } from "../support/command.js";
import { projectOn } from "../support/engines.js";
import { actionIn, project } from "../support/project.js";
import { pageOf, table } from "./support.js";

const CHAIN = {
  a: table("SELECT 1 AS n, STRUCT('x' AS city) AS home", 'columns: { home: { columns: { city: "Where." } } }'),
  b: table('SELECT n * 2 AS twice FROM ${ref("a")}'),
};

test("before any run, a page has columns, types and lineage, and makes no warehouse", async () => {
  const { folder } = project(CHAIN);
  const { action, data } = await pageOf(folder);
  expect(action("a").columns).toMatchObject([
    { name: "n", type: "INT64" },
    { name: "home", type: "STRUCT" },
    { name: "home.city", type: "STRING", description: "Where." },
  ]);
  expect(action("b").columns[0].sources).toEqual([{ action: 0, table: "analytics.a", column: "n" }]);
  expect(action("b").sql).toContain("FROM `shop.analytics.a`");
  expect(data.files[action("b").file]).toEqual({ path: "definitions/b.sqlx", text: CHAIN.b });
  expect(data.run).toBeUndefined();
  expect(readFileSync(join(folder, ".sqlxc/.gitignore"), "utf8")).toBe("*\n");
  expect(() => readFileSync(join(folder, ".sqlxc/warehouse.duckdb"))).toThrow("ENOENT");
});

test("lineage has the columns that choose rows, in tables and in assertions", async () => {
  const { action } = await pageOf(
    project({
      a: table("SELECT 1 AS id, 2 AS size, 3 AS kind, 4 AS unused", 'assertions: { nonNull: ["kind"] }'),
      b: table("SELECT 1 AS id"),
      c: table('SELECT COUNT(*) AS n FROM ${ref("a")} JOIN ${ref("b")} USING (id) WHERE size > 1 GROUP BY kind'),
    }).folder,
  );
  const uses = (name) =>
    action(name)
      .rowSources!.map(({ role, table, column }) => `${role} ${table}.${column}`)
      .sort();
  expect(uses("c")).toEqual([
    "filter analytics.a.size",
    "grouping analytics.a.kind",
    "join analytics.a.id",
    "join analytics.b.id",
  ]);
  expect(uses("analytics_a_assertions_rowConditions")).toEqual(["filter analytics.a.kind"]);
});

test("statuses follow partial runs, and belong to one warehouse", async () => {
  const shop = project(CHAIN);
  await shop.run();
  shop.write({ b: table('SELECT 1 / (n - 1) AS twice FROM ${ref("a")}') });
  await shop.run({ actions: ["b"] });
  const { statuses, data, action } = await pageOf(shop.folder);
  expect(statuses).toEqual({ a: "built", b: "failed" });
  expect(data.run!.actions).toEqual([1]);
  expect(action("b").outcome!.error!.line).toBe(2);

  const none = { a: undefined, b: undefined };
  expect((await pageOf(shop.folder, { warehouse: join(shop.folder, "other.duckdb") })).statuses).toEqual(none);
  await shop.rows("DROP TABLE shop.analytics.a");
  expect((await pageOf(shop.folder)).statuses).toEqual({ a: undefined, b: "failed" });
  for (const damaged of ["{", '{"version":2}']) {
    writeFileSync(join(shop.folder, ".sqlxc/warehouse.duckdb.run.json"), damaged);
    expect((await pageOf(shop.folder)).statuses).toEqual(none);
  }
});

test("cells and machine paths are in the page only when asked for", async () => {
  const outside = scratchFolder({ "people.csv": "name,pay\nZebedee,731001\nZEBEDEE,731999\nQuintina,-731555\n" });
  const shop = project({
    people: `config { type: "load", from: ${JSON.stringify(join(outside, "people.csv"))} }`,
    unpaid: 'config { type: "assertion", severity: "warn" }\nSELECT * FROM ${ref("people")} WHERE pay < 0',
    failing: table('SELECT CAST(name AS INT64) AS n FROM ${ref("people")}'),
    pasted: `config { type: "operations" }\nEXECUTE IMMEDIATE (SELECT 'SELECT ' || MAX(name) FROM \${ref("people")})`,
    misspelt: `config { type: "load", from: ${JSON.stringify(join(outside, "people.csv"))}, fields: { nme: "STRING" } }`,
    unreadable: 'config { type: "view" }\nSELECT CAST(name AS INT64) AS n FROM ${ref("people")}',
  });
  const report = await shop.run();
  expect(JSON.stringify(actionIn(report, "pasted"))).toMatch(/Zebedee/);
  const secrets = new RegExp(`Zebedee|Quintina|\\b731\\d{3}\\b|${outside}|${shop.folder}`, "i");

  const shared = await pageOf(shop.folder);
  expect(shared.html).not.toMatch(secrets);
  expect(shared.action("people").sql).toContain('"…/people.csv"');
  const { message, hint } = actionIn(report, "misspelt").diagnostics[0];
  expect(shared.action("misspelt").outcome!.error).toMatchObject({ message, hint });
  expect(shared.action("unpaid").outcome).toMatchObject({ status: "warned", failingRows: 1 });
  expect(shared.action("unreadable").profile).toEqual({ absence: expect.stringContaining("could not be read") });
  const [, pay] = shared.action("people").profile!.found.columns;
  expect(Object.keys(pay)).toEqual(["name", "missing", "distinct", "histogram"]);
  expect(pay.histogram.bins.filter(({ count }) => count > 0)).toEqual([{ count: 1 }, { count: 2 }]);

  const whole = await pageOf(shop.folder, { showValues: true });
  expect(whole.action("people").profile!.found.columns[1].range).toEqual(["-731555", "731999"]);
  expect(whole.action("failing").outcome!.error!.message).toContain("Zebedee");
  expect(whole.action("unpaid").failingRows!.found.rows).toEqual([["Quintina", "-731555"]]);
});

test("a table is synthetic by what it was built from, whatever the vars are now", async () => {
  const shop = project({
    "made-up.csv": "n\n1\n",
    "real.csv": "n\n2\n",
    "includes/input.js":
      "const { real } = dataform.projectConfig.vars;\nmodule.exports = { from: real || 'made-up.csv', sample: !real };",
    raw: 'config { type: "load", ...input }',
    seen: 'config { type: "view" }\nSELECT n FROM ${ref("raw")}',
    summed: table('SELECT SUM(n) AS n FROM ${ref("seen")}'),
  });
  const real = { overrides: { vars: { real: "real.csv" } } };
  const samples = async (options?) => (await pageOf(shop.folder, options)).data.actions.map(({ sample }) => sample);
  await shop.run();
  expect(await samples(real)).toEqual([true, true, true]);
  await shop.run(real);
  expect(await samples()).toEqual([false, false, false]);
});

test("a table too wide to profile quickly is left out, and says how to ask for it", async () => {
  const columns = Array.from({ length: 201 }, (_, index) => `1 AS c${index}`);
  const shop = project({ wide: table(`SELECT ${columns.join(", ")}`), narrow: table("SELECT 1 AS n") });
  await shop.run();
  const { action } = await pageOf(shop.folder);
  expect(action("wide").profile).toEqual({ absence: expect.stringContaining("--scan wide") });
  expect(action("narrow").profile).toMatchObject({ found: { rows: 1 } });
});

test("on BigQuery, only a small charted table is read unasked", async () => {
  const chart = 'chart: { type: "bar", by: "n", values: "n", limit: 1 }';
  const shop = await projectOn("stand-in", {
    large: table("SELECT n FROM UNNEST(GENERATE_ARRAY(1, 10001)) AS n", chart),
    small: table("SELECT 7 AS n", chart),
    viewed: `config { type: "view", ${chart} }\nSELECT n FROM \${ref("large")}`,
    odd: 'config { type: "assertion", severity: "warn" }\nSELECT n FROM ${ref("large")} WHERE n = 1',
  });
  await shop.run();
  async function tablesRead(options) {
    const before = shop.standIn.jobList.length;
    const page = await pageOf(shop.folder, { ...shop.options, showValues: true, ...options });
    const queries = shop.standIn.jobList.slice(before).map(({ configuration }) => configuration.query.query);
    return { page, read: ["large", "small", "viewed", "odd"].filter((name) => queries.join().includes(`.${name}\``)) };
  }
  const unasked = await tablesRead({});
  expect(unasked.read).toEqual(["small"]);
  expect(unasked.page.statuses).toEqual({ large: "built", small: "built", viewed: "built", odd: "warned" });
  const asked = await tablesRead({ scan: ["large"] });
  expect(asked.read).toEqual(["large", "small", "odd"]);
  expect(asked.page.action("large").profile).toMatchObject({ found: { rows: 10001 } });
});

describe("--out", () => {
  test("replaces a page, and fills a folder", async () => {
    const { folder } = project(CHAIN);
    const { path } = await pageOf(folder, { out: join(folder, "site/") });
    expect(path).toBe(join(folder, "site/index.html"));
    expect((await pageOf(folder, { out: join(folder, "site") })).path).toBe(path);
  });

  test("leaves any other file alone", async () => {
    const { folder } = project(CHAIN);
    const out = join(folder, "definitions/a.sqlx");
    await expect(pageOf(folder, { out })).rejects.toThrow("is not a page that sqlxc wrote");
    expect(readFileSync(out, "utf8")).toBe(CHAIN.a);
  });
});
