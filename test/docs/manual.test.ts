import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { copyOfRetail } from "../retail/copy.js";
import { scratchFolder } from "../support/command.js";
import { codeBlocks, typeIn } from "../support/manual.js";
import { REPOSITORY } from "../support/shared.js";

const README = readFileSync(join(REPOSITORY, "README.md"), "utf8");

/** The retail project as it stands after `npm ci`. */
function checkout() {
  const folder = copyOfRetail();
  cpSync(join(REPOSITORY, "package.json"), join(folder, "package.json"));
  symlinkSync(join(REPOSITORY, "dist"), join(folder, "dist"));
  return folder;
}

test("the README's commands build the retail project in part and in whole", () => {
  const folder = checkout();
  const [compile, part] = [...README.matchAll(/`(npm run [^`]+)`/g)].map(([, command]) => command);
  expect(typeIn(folder, compile)).toContain("CREATE OR REPLACE TABLE `detleng.detleng_retail.kpi_summary`");
  expect(typeIn(folder, part)).toMatch(/^built +detleng_retail\.retail_staging +1,508 rows/m);
  const [, whole] = /^npm ci && (.*)/.exec(codeBlocks("README.md")[0]);
  expect(typeIn(folder, whole)).toMatch(/TotalRevenue +TotalRevenueExOverlap.*\n.*\n +\d/);
});

test("the README's new project runs, and so do the commands of docs/running.md in it", () => {
  const folder = scratchFolder();
  expect(typeIn(folder, codeBlocks("README.md")[3])).toMatch(/2025-03-01 +2 +37\.3/);
  const shop = join(folder, "shop");
  expect(typeIn(shop, codeBlocks("README.md")[2])).toContain("Synthetic warehouse");
  expect(typeIn(shop, codeBlocks("docs/running.md").join(""))).toContain('"latest": "2025-03-03"');
  expect(readdirSync(join(shop, "for-power-bi")).sort()).toEqual(["daily_sales.parquet", "orders.parquet"]);
});

test("the commands of docs/retail.md", () => {
  expect(typeIn(checkout(), codeBlocks("docs/retail.md").join(""))).toContain("exports/top_products.parquet: 10 rows");
});
