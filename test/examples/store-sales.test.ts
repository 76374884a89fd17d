import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { pageOf } from "../page/support.js";
import { scratchFolder, writeFiles } from "../support/command.js";
import { folderOn } from "../support/engines.js";
import { codeBlocks, typeIn } from "../support/manual.js";
import { actionIn, rowsIn } from "../support/project.js";
import { REPOSITORY } from "../support/shared.js";

const EXAMPLE = "examples/store-sales";

function copyOfExample() {
  const folder = scratchFolder();
  cpSync(join(REPOSITORY, EXAMPLE), folder, { recursive: true, filter: (path) => !path.endsWith(".sqlxc") });
  return folder;
}

const BY_DAY = "SELECT sale_date, SUM(units), SUM(net_sales) FROM curated.daily_sales GROUP BY 1 ORDER BY 1";
const DAYS = [
  ["2024-03-09", "18", "826"],
  ["2024-03-10", "13", "34.2"],
];

test("the README's commands test and build the sample, and then a day again", async () => {
  const folder = copyOfExample();
  const check = async (sql, rows) => expect(await rowsIn(folder, sql)).toEqual(rows);
  const output = typeIn(folder, codeBlocks(`${EXAMPLE}/README.md`).join(""));
  expect(output).toContain("5 of 5 tests passed");
  expect(output).toContain(codeBlocks(`${EXAMPLE}/README.md`, "text")[0]);
  expect(output).toContain("touched  2 of 17 rows of raw.till_lines");
  expect(output).toContain("1 partition: 2024-03-09");
  await check(BY_DAY, DAYS);
  expect((await pageOf(folder)).action("daily_sales").sample).toBe(true);
  // Clocks in Denver went forward between the two days, and those in Honolulu never do.
  const times = "SELECT basket_id, FORMAT_TIMESTAMP('%d %T', sold_at) FROM staging.sales";
  await check(`${times} WHERE basket_id IN ('B1001', 'B1004', 'B3001') ORDER BY 1, 2`, [
    ["B1001", "09 16:12:05"],
    ["B1001", "09 16:12:40"],
    ["B1004", "10 15:30:15"],
    ["B3001", "10 05:45:00"],
  ]);
  await check("SELECT basket_id, error_reason FROM staging.sales_errors ORDER BY 1", [
    ["B1003", "Impossible quantity"],
    ["B2005", "Impossible quantity"],
    ["B9001", "Unknown store"],
  ]);
  await check("SELECT error_reason, typed_amount, typed_time FROM staging.returns_errors ORDER BY 1", [
    ["Unreadable amount", "three dollars", "2024-03-10 13:02:00"],
    ["Unreadable time", "18.00", "yesterday"],
  ]);
});

test("on a stand-in for BigQuery, a new day adds to the days whose files are gone", async () => {
  const shop = await folderOn("stand-in", copyOfExample());
  const real = { overrides: { vars: { dataDir: "data" } } };
  expect((await shop.run(real)).ok).toBe(true);
  rmSync(join(shop.folder, "data/till"), { recursive: true });
  writeFiles(shop.folder, {
    "data/till/2024-03-11.csv": `store_id,basket_id,sold_at,sku,quantity,unit_price,discount,tender
002,B2006,2024-03-11 09:00:00,STK-AL-08,2,1.50,,cash`,
  });
  expect(actionIn(await shop.run(real), "daily_sales").partitions).toEqual(["2024-03-11"]);
  expect(await shop.rows(BY_DAY)).toEqual([...DAYS, ["2024-03-11", "2", "3"]]);
});
