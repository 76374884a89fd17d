import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { scratchFolder } from "../support/command.js";
import { follow, readPage } from "../support/manual.js";
import { rowsIn } from "../support/project.js";
import { REPOSITORY } from "../support/shared.js";

test("the week goes as its page says, and each developer builds only what they selected", async () => {
  const folder = scratchFolder();
  cpSync(join(REPOSITORY, "examples/team-week"), folder, {
    recursive: true,
    filter: (path) => !path.endsWith(".sqlxc"),
  });
  follow(readPage("examples/team-week/README.md"), folder);

  const tablesIn = async (dataset) =>
    (
      await rowsIn(folder, `SELECT table_name FROM \`example-project\`.${dataset}.INFORMATION_SCHEMA.TABLES ORDER BY 1`)
    ).flat();
  expect(await tablesIn("shop_dev1")).toEqual(["revenue_by_city"]);
  expect(await tablesIn("shop_dev2")).toEqual(["revenue_by_city", "sales"]);
  expect(await tablesIn("shop")).not.toContain("sales");
});
