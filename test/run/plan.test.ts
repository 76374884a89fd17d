import { expect, test } from "@jest/globals";
import { SETTINGS, sqlxc } from "../support/command.js";
import { actionIn, project, statusesOf } from "../support/project.js";

const chain = (more = {}) =>
  project({
    "workflow_settings.yaml": `${SETTINGS}vars:\n  file: sample.csv\n`,
    "sample.csv": "n\n1\n",
    "real.csv": "n\n20\n30\n",
    raw: 'config { type: "load", from: dataform.projectConfig.vars.file }',
    staged: 'config { type: "table" }\nSELECT n FROM ${ref("raw")}',
    total: 'config { type: "table", tags: ["marts"] }\nSELECT SUM(n) AS n FROM ${ref("staged")}',
    ...more,
  });
const REAL = { overrides: { vars: { file: "real.csv" } } };

test("ancestors that don't exist yet are built too, and then left alone", async () => {
  const shop = chain();
  const first = await shop.run({ tags: ["marts"] });
  expect(first.actions.map(({ neededBecause }) => neededBecause)).toEqual(["missing", "missing", undefined]);
  expect(Object.keys(await shop.statuses({ tags: ["marts"] }))).toEqual(["total"]);
});

test("ancestors that come from other files are rebuilt", async () => {
  const shop = chain();
  await shop.run();
  const report = await shop.run({ tags: ["marts"], ...REAL });
  expect(actionIn(report, "staged").neededBecause).toBe("otherFiles");
  expect(await shop.rows("SELECT n FROM analytics.total")).toEqual([["50"]]);
});

test("so is an ancestor whose load has been run since, on other files", async () => {
  const shop = chain();
  await shop.run();
  await shop.run({ actions: ["raw"], ...REAL });
  expect(await shop.statuses({ tags: ["marts"], ...REAL })).toEqual({ staged: "built", total: "built" });
  expect(await shop.rows("SELECT n FROM analytics.total")).toEqual([["50"]]);
});

test("a load that names no file fails, and the old rows stay", async () => {
  const shop = chain();
  await shop.run();
  const report = await shop.run({ tags: ["marts"], overrides: { vars: { file: "typo.csv" } } });
  expect(statusesOf(report)).toEqual({ raw: "failed", staged: "blocked", total: "blocked" });
  expect(actionIn(report, "raw").diagnostics[0].message).toContain("typo.csv");
  expect(await shop.rows("SELECT n FROM analytics.raw")).toEqual([["1"]]);
});

test("order and failure pass through an action that is not selected", async () => {
  const shop = chain({
    staged: 'config { type: "view" }\nSELECT n FROM ${ref("raw")}',
    raw: 'config { type: "table" }\nSELECT 1 AS n',
  });
  await shop.run();
  shop.write({ raw: 'config { type: "table" }\nSELECT 1 / 0 AS n' });
  expect(await shop.statuses({ actions: ["raw", "total"] })).toEqual({ raw: "failed", total: "blocked" });
});

test("an operation with no output runs only when it is selected", async () => {
  const shop = project({
    purge: "SELECT ERROR('ran')",
    kept: 'config { type: "table", dependencies: ["purge"] }\nSELECT 1 AS n',
  });
  expect(await shop.statuses({ actions: ["kept"] })).toEqual({ kept: "built" });
});

test("a stopped run starts nothing more", async () => {
  const report = await chain().run({ signal: AbortSignal.abort() });
  expect([report.ok, statusesOf(report)]).toEqual([false, { raw: "blocked", staged: "blocked", total: "blocked" }]);
});

test("a plan follows a name that has no project, and is unsure of a view whose input is missing", async () => {
  const shop = chain({
    named: 'config { type: "table" }\nSELECT n FROM analytics.staged',
    shown: 'config { type: "view" }\nSELECT n FROM ${ref("total")}',
  });
  await shop.run();
  await shop.rows("DELETE analytics.raw WHERE TRUE; DROP TABLE analytics.total");
  const plan = JSON.parse(sqlxc(shop.folder, ["plan", "--json"]).stdout);
  expect(["named", "shown"].map((name) => actionIn(plan, name).outlook)).toEqual(["run", "maybe"]);
});
