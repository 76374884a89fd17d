import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { profileFiles } from "../../compiler/commands/profile/subject.js";
import { readRegister } from "../../compiler/commands/rules.js";
import { compile } from "../../compiler/index.js";
import { scratchFolder } from "../support/command.js";
import { folderOn } from "../support/engines.js";
import { codeBlocks, typeIn } from "../support/manual.js";
import { describeWithShared, REPOSITORY, sharedPath } from "../support/shared.js";

const EXAMPLE = "examples/web-sessions";

function copyOfExample() {
  const folder = scratchFolder();
  cpSync(join(REPOSITORY, EXAMPLE), folder, { recursive: true, filter: (path) => !path.endsWith(".sqlxc") });
  return folder;
}

test("the README's commands profile, test and build the sample", () => {
  const output = typeIn(copyOfExample(), codeBlocks(`${EXAMPLE}/README.md`)[0]);
  expect(output).toContain("6 rows repeat another in every column.");
  expect(output).toContain("3 of 3 tests passed");
  expect(output).toMatch(/built +ecommerce\.revenue_reporting +36 rows/);
  expect(output).toContain("touched  4 of 200 rows of ecommerce.distinct_sessions");
});

describeWithShared("the real sessions", () => {
  const sessionsFile = sharedPath("data/web-sessions/all_sessions.csv.gz");
  const expected = () => JSON.parse(readFileSync(sharedPath("data/web-sessions/expected.json"), "utf8"));

  test("have the expected profile", async () => {
    const { rows, columns, duplicateRows, findings } = await profileFiles({ from: sessionsFile, fields: [] }, ".");
    const counts = columns.map(({ name, missing, distinct }) => [name, { rows, missing, distinct }]);
    expect(Object.fromEntries(counts)).toEqual(expected().columns);
    expect(duplicateRows).toBe(0);
    const columnsWith = (wanted) => findings.filter(({ kind }) => kind === wanted).map(({ column }) => column);
    expect(columnsWith("empty-column")).toEqual([
      "productRefundAmount",
      "itemQuantity",
      "itemRevenue",
      "searchKeyword",
    ]);
    expect(columnsWith("code")).toContain("fullVisitorId");
  });

  test("give the expected table, and the rules account for every other row", async () => {
    const shop = await folderOn("local", copyOfExample());
    const overrides = { vars: { sessionsFile } };
    expect((await shop.run({ overrides })).ok).toBe(true);
    const { rows, sumRevenue, distinctVisits, rowsAfterStep } = expected().recipe;
    const totals = "COUNT(*), SUM(totalTransactionRevenue), COUNT(DISTINCT unique_session_id)";
    const [figures] = await shop.rows(`SELECT ${totals} FROM ecommerce.revenue_reporting`);
    expect(figures.map(Number)).toEqual([rows, sumRevenue, distinctVisits]);

    const { graph } = compile(shop.folder, { overrides });
    const rules = await shop.open((warehouse) => readRegister(graph.actions, warehouse));
    let left = expected().rows;
    const steps = rules.flatMap(({ appliedIn: [{ touched }] }) => (touched ? (left -= touched.rows) : []));
    expect(steps).toEqual(rowsAfterStep);
  });
});
