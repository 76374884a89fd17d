import { describe, expect, test } from "@jest/globals";
import { ENGINES, projectOn } from "../support/engines.js";
import { actionIn, project, statusesOf } from "../support/project.js";

const POSITIVE = 'assertions: { rowConditions: ["n > 0"] }';
const auditOf = (name) => `analytics_${name}_assertions_rowConditions`;
const stock = (n, config = "") => `config { type: "table", ${config} }\nSELECT ${n} AS n`;
const reading = (parent, config) => `config { ${config} }\nSELECT n FROM \${ref("${parent}")}`;
const REPORT = 'type: "table", tags: ["daily"]';
const DAILY = { tags: ["daily"] };

describe.each(ENGINES)("on %s, a selection", (engine) => {
  test("is held back by the audit of a view behind other views, until the rows are mended", async () => {
    const shop = await projectOn(engine, {
      stock: stock(1),
      checked: reading("stock", `type: "view", ${POSITIVE}`),
      renamed: reading("checked", 'type: "view"'),
      report: reading("renamed", REPORT),
    });
    await shop.run();
    expect(await shop.statuses(DAILY)).toEqual({ [auditOf("checked")]: "unchanged", report: "unchanged" });

    shop.write({ stock: stock(-1) });
    const report = await shop.run({ actions: ["stock", "report"] });
    expect(statusesOf(report)).toEqual({ stock: "built", [auditOf("checked")]: "failed", report: "blocked" });
    expect(actionIn(report, auditOf("checked")).neededBecause).toBe("guard");
    expect((await shop.statuses({ ...DAILY, force: true })).report).toBe("blocked");
    expect(await shop.rows("SELECT n FROM analytics.report")).toEqual([["1"]]);

    shop.write({ stock: stock(2) });
    await shop.run({ actions: ["stock"] });
    expect(await shop.statuses(DAILY)).toEqual({ [auditOf("checked")]: "passed", report: "built" });
  });

  test("is held back by a source's failed audit, even behind a table", async () => {
    const shop = await projectOn(engine, {
      inbox: `config { type: "source", fields: { n: "INT64" }, ${POSITIVE} }`,
      staged: reading("inbox", 'type: "table"'),
      report: reading("staged", REPORT),
    });
    await shop.run();
    await shop.rows("INSERT analytics.inbox VALUES (-1)");
    expect(await shop.statuses({ actions: ["staged"] })).toEqual({ [auditOf("inbox")]: "failed", staged: "blocked" });
    expect(await shop.statuses(DAILY)).toEqual({ [auditOf("inbox")]: "failed", report: "blocked" });
    await shop.rows("DELETE analytics.inbox WHERE n < 0");
    expect((await shop.run(DAILY)).ok).toBe(true);
    expect(await shop.statuses(DAILY)).toEqual({ report: "unchanged" });
  });

  test("reads a table whose bad rows were held back, but not one whose bad rows were published", async () => {
    const shop = await projectOn(engine, { stock: stock(1, POSITIVE), report: reading("stock", REPORT) });
    await shop.run();
    shop.write({ stock: stock(-1, POSITIVE) });
    await shop.run();
    expect(await shop.statuses(DAILY)).toEqual({ report: "unchanged" });
    await shop.run({ actions: ["stock"], publishFirst: true });
    await shop.run({ force: true });
    expect(await shop.statuses(DAILY)).toEqual({ [auditOf("stock")]: "failed", report: "blocked" });
  });
});

test("an assertion that the selection depends on runs with it, and one that only warns does not", async () => {
  const across = (config) =>
    `config { type: "assertion", ${config} }\nSELECT n FROM \${ref("stock")} JOIN \${ref("banned")} USING (n)`;
  const shop = project({
    stock: stock(1),
    banned: stock(1),
    allowed: across(""),
    advisory: across('severity: "warn"'),
    unrelated: across(""),
    report: reading("stock", `${REPORT}, dependencies: ["allowed", "advisory"]`),
  });
  await shop.run();
  expect(await shop.statuses(DAILY)).toEqual({ allowed: "failed", report: "blocked" });
});

test("in Dataform's order, a view's audit holds back no selection, as it holds back no full run", async () => {
  const shop = project({
    stock: stock(-1),
    checked: reading("stock", `type: "view", ${POSITIVE}`),
    report: reading("checked", REPORT),
  });
  await shop.run({ publishFirst: true });
  expect(await shop.statuses({ ...DAILY, publishFirst: true })).toEqual({ report: "unchanged" });
});
