import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { migrate } from "../commands/migrate/support.js";
import { scratchFolder } from "../support/command.js";
import { folderOn } from "../support/engines.js";
import { codeBlocks, typeIn } from "../support/manual.js";
import { REPOSITORY } from "../support/shared.js";

const EXAMPLE = join(REPOSITORY, "examples/shop");
const TUTORIAL = "examples/shop/README.md";

function copyOfShop() {
  const folder = scratchFolder();
  cpSync(EXAMPLE, folder, { recursive: true, filter: (path) => !path.endsWith(".sqlxc") });
  return folder;
}

const withoutTimes = (output) => output.replace(/ +[\d.]+ m?s$/gm, "").replace(/ +/g, " ");

test("each step of the tutorial prints what it shows", () => {
  const folder = copyOfShop();
  const shown = codeBlocks(TUTORIAL, "text");
  expect(codeBlocks(TUTORIAL)).toHaveLength(shown.length);
  codeBlocks(TUTORIAL).forEach((commands, step) => {
    expect(withoutTimes(typeIn(folder, commands))).toContain(withoutTimes(shown[step]));
  });
});

test("its first half gives the same on the stand-in for BigQuery", async () => {
  const shop = await folderOn("stand-in", copyOfShop());
  await migrate(shop);
  await shop.rows(/"(INSERT[^"]*)"/.exec(codeBlocks(TUTORIAL).join(""))[1]);
  expect(await shop.statuses()).toEqual({ raw_transactions: "unchanged", aggregated_sales: "built" });
  expect(await shop.rows("SELECT * FROM shop.aggregated_sales ORDER BY product_id")).toEqual([
    ["prod1", 21],
    ["prod2", 20],
  ]);
  expect(await shop.statuses()).toEqual({ raw_transactions: "unchanged", aggregated_sales: "unchanged" });
});

test("its TypeScript passes the type checker", () => {
  const { status, stdout } = spawnSync(process.execPath, [require.resolve("typescript/bin/tsc"), "-p", EXAMPLE], {
    encoding: "utf8",
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
