import { expect, test } from "@jest/globals";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { fenced } from "../../../compiler/warehouse/fence.js";
import { writeFiles } from "../../support/command.js";
import { folderOn } from "../../support/engines.js";
import { branch, byName, namesOf, reportOf, table } from "./support.js";

// All of this runs on the loopback stand-in.

const PRODUCTION = {
  source: table("SELECT n, CONCAT('private', CAST(n AS STRING)) AS who FROM UNNEST([1, 2, 3]) AS n"),
  log: table("SELECT 'first' AS entry"),
  kept: table('SELECT * FROM ${ref("source")} WHERE n < 2', 'assertions: { rowConditions: ["n < 9"] }'),
  total: table("SELECT SUM(kept.n) AS n FROM analytics.kept", 'dependencies: ["kept"]'),
};

async function production(changes) {
  const folder = branch({ ...PRODUCTION, ".gitignore": ".sqlxc" });
  const shop = await folderOn("stand-in", folder);
  expect((await shop.run()).ok).toBe(true);
  writeFiles(
    folder,
    Object.fromEntries(Object.entries(changes).map(([name, text]) => [`definitions/${name}.sqlx`, text])),
  );
  const { catalog } = shop.standIn;
  const state = () =>
    JSON.stringify([[...catalog.datasets], catalog.entries().map(({ table }) => catalog.resource(table))]);
  return { ...shop, state, report: (more?) => reportOf(folder, { ...shop.options, ...more }) };
}

test("only what changed is built, from production's rows, which stay private and untouched", async () => {
  const shop = await production({
    kept: table('SELECT * FROM ${ref("source")}', 'assertions: { rowConditions: ["n < 5"] }'),
  });
  await shop.rows("INSERT analytics.source VALUES (7, 'private7')");
  const before = shop.state();
  const report = await shop.report();
  expect(shop.state()).toBe(before);
  expect(namesOf(report.actions)).toEqual(["analytics_kept_assertions_rowConditions", "kept", "total"]);
  expect(byName(report.tables).total).toMatchObject({ differs: true, totals: [] });
  expect(report.ok).toBe(false);
  expect(JSON.stringify(report)).not.toMatch(/private\d/);
  const shown = await shop.report({ showRows: true });
  expect(JSON.stringify(shown)).toMatch(/private7[^]*private2/);
  expect(byName(shown.tables).total.totals).toEqual([{ column: "n", before: "1", after: "13", change: "12" }]);
});

test("secured rows are not copied unasked, even through a view, and an error quotes no value", async () => {
  const shop = await production({ numbers: table("SELECT CAST(who AS INT64) AS n FROM analytics.outside") });
  await shop.rows("CREATE VIEW analytics.outside AS SELECT who FROM shop.analytics.source");
  const source = shop.standIn.catalog.get({ project: "shop", dataset: "analytics", name: "source" });
  source.rowPolicies = [{ name: "few", members: [] }];
  await expect(shop.report()).rejects.toThrow("would copy rows of analytics.source");
  const report = JSON.stringify(await shop.report({ copySecuredRows: true }));
  expect(report).toContain("only --show-rows shows it");
  expect(report).not.toMatch(/private\d/);
});

test("statements that would write elsewhere are left out and listed, and the rest runs", async () => {
  const statements = [
    "INSERT analytics.log VALUES ('second')",
    "DROP TABLE `shop.analytics.source`",
    "EXECUTE IMMEDIATE 'TRUNCATE TABLE analytics.log'",
    "CALL analytics.tidy()",
    "DROP SCHEMA checks CASCADE",
    "GRANT `roles/viewer` ON TABLE ${self()} TO 'user:a@example.com'",
  ];
  const shop = await production({
    kept: `${table('SELECT * FROM ${ref("source")}')}\npre_operations { BEGIN DECLARE most INT64 DEFAULT 2 }
      post_operations { DELETE analytics.kept WHERE n > most; IF TRUE THEN ${statements.join(";\n")}; END IF; END }`,
    extra:
      'config { type: "operations" }\nCREATE TABLE analytics.side AS SELECT 1 AS n; INSERT analytics.side VALUES (2)',
    sly: `config { type: "operations" }\nSET @@dataset_id = 'analytics'; TRUNCATE TABLE log`,
  });
  const before = shop.state();
  const report = await shop.report();
  expect(shop.state()).toBe(before);
  expect(report.actions.filter(({ status }) => status !== "built")).toEqual([]);
  expect(report.leftOut.map(({ name, statement }) => statement ?? name)).toEqual([
    "analytics.sly",
    ...statements.map((statement) => statement.replace("${self()}", "`shop.analytics.kept`")),
  ]);
  expect(byName(report.tables, ({ rowsAfter }) => rowsAfter)).toEqual({ kept: 2, total: 1, side: 2 });
});

test("unit tests run, but can't write", async () => {
  const unitTest = (expected) =>
    `config { type: "test", dataset: "kept" }\ninput "source" { SELECT 1 AS n }\n${expected}`;
  const shop = await production({ good: unitTest("SELECT 1 AS n"), sly: unitTest("TRUNCATE TABLE analytics.log") });
  const before = shop.state();
  const { tests } = await shop.report();
  expect(shop.state()).toBe(before);
  expect(tests).toMatchObject([{ status: "passed" }, { diagnostics: [{ code: "outside-review" }] }]);
});

test("a dataset that could not be deleted is private, its tables expire, and a later run sweeps it", async () => {
  const shop = await production({
    kept: `${table('SELECT * FROM ${ref("source")}', 'bigquery: { additionalOptions: { expiration_timestamp: "NULL" } }')}
      post_operations { DELETE \${self()} WHERE n = 1 }`,
  });
  const { standIn } = shop;
  const scratch = () =>
    [...standIn.catalog.datasets.values()].filter(({ datasetReference }) =>
      datasetReference.datasetId.startsWith("sqlxc_ci_"),
    );
  const overdue = "sqlxc_ci_1700000000000_0123abcd";
  standIn.catalog.createDataset({ project: "shop", dataset: overdue }, {});
  standIn.faultFor = ({ method, path }) =>
    method === "DELETE" && /sqlxc_ci_\w+$/.test(path) && !path.includes(overdue) ? "denied" : undefined;
  const report = await shop.report();
  expect(report.notes).toEqual([expect.stringContaining("is left for a later run to delete")]);

  const [left, ...others] = scratch();
  expect([others, left.access.filter(({ role, specialGroup }) => specialGroup && role !== "OWNER")]).toEqual([[], []]);
  const tables = standIn.catalog.entries().filter(({ table }) => table.dataset === left.datasetReference.datasetId);
  expect(tables.length).toBeGreaterThan(3);
  expect(tables.filter(({ table }) => !standIn.catalog.resource(table).expirationTime)).toEqual([]);
});

test("the fence lets nothing through that writes outside, whoever asks", async () => {
  const sent = [];
  const session = { execute: async ({ text }) => sent.push(text), assert: async () => sent.push("assert") };
  const inner = { ...session, sessionFor: () => session, draft: async () => session };
  const warehouse = fenced(inner, ({ dataset }) => dataset === "own");
  const outside = { dataset: "live", name: "t" };
  const harmless = "CREATE TEMP TABLE t AS SELECT * FROM live.t; INSERT own.t SELECT * FROM t";
  for (const one of [warehouse, warehouse.sessionFor(), await warehouse.draft({ dataset: "own", name: "t" })]) {
    await expect(one.execute(sqlFromText("BEGIN UPDATE live.t SET a = 1 WHERE TRUE; END"))).rejects.toThrow("live.t");
    await expect(one.execute(sqlFromText("NO SUCH STATEMENT"))).rejects.toThrow();
    await expect(one.assert(outside, sqlFromText("SELECT 1"))).rejects.toThrow("live.t");
    await one.execute(sqlFromText(harmless));
  }
  await expect(warehouse.draft(outside)).rejects.toThrow("live.t");
  expect(sent).toEqual([harmless, harmless, harmless]);
});

test("a changed function is defined in the review's dataset, and production keeps its own", async () => {
  const rate = (factor) =>
    `config { type: "operations", hasOutput: true, description: "Times ${factor}." }\nCREATE OR REPLACE FUNCTION \${self()}(n INT64) AS (n * ${factor})`;
  const folder = branch({ rate: rate(2), paid: table('SELECT ${ref("rate")}(5) AS n'), ".gitignore": ".sqlxc" });
  const shop = await folderOn("stand-in", folder);
  await shop.run();
  writeFiles(folder, { "definitions/rate.sqlx": rate(3) });
  const report = await reportOf(folder, { ...shop.options, showRows: true });
  expect(byName(report.tables).paid.totals).toEqual([{ column: "n", before: "10", after: "15", change: "5" }]);
  expect([report.ok, await shop.rows("SELECT analytics.rate(1)")]).toEqual([true, [["2"]]]);
});
