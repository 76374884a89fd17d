import { expect, test } from "@jest/globals";
import { project, statusesOf } from "../support/project.js";

const load = (more = "") =>
  `config { type: "load", from: (dataform.projectConfig.vars.folder ?? "toy") + "/*.csv", sample: !dataform.projectConfig.vars.folder, ${more} }`;
const shopWith = (files = {}) =>
  project({
    "toy/sales.csv": "n\n1\n",
    "real/sales.csv": "n\n70\n",
    sales: load(),
    total: 'config { type: "table" }\nSELECT SUM(n) AS n FROM ${ref("sales")}',
    ...files,
  });
const REAL = { overrides: { vars: { folder: "real" } } };
const TOTAL = "SELECT n FROM analytics.total";

test.each([
  ["a full run", {}, ""],
  ["a selection", { actions: ["total"], force: true }, ""],
  ["a full refresh", { fullRefresh: true }, ""],
  ["a load that appends", {}, "append: true"],
])("real rows outlast the sample in %s, which says so", async (_, options, config) => {
  const shop = shopWith({ sales: load(config) });
  await shop.run(REAL);
  const report = await shop.run(options);
  expect([report.ok, report.notices]).toEqual([true, [expect.stringContaining("analytics.sales keeps its real rows")]]);
  expect(await shop.rows(TOTAL)).toEqual([["70"]]);
  // What was built meanwhile is known to come from the real files.
  const again = await shop.run(REAL);
  expect([statusesOf(again), again.notices]).toEqual([{ sales: "unchanged", total: "unchanged" }, []]);
});

test("real rows replace sample ones, but are not added to them", async () => {
  const shop = shopWith({ total: 'config { type: "incremental" }\nSELECT n FROM ${ref("sales")}' });
  await shop.run();
  await expect(shop.run(REAL)).rejects.toThrow("analytics.total holds rows of sample data");
  await shop.run({ ...REAL, fullRefresh: true });
  expect(await shop.rows(TOTAL)).toEqual([["70"]]);
});
