import { expect, test } from "@jest/globals";
import { action, onStandIn, POSITIVE } from "./support.js";

const DAY_MS = 86_400_000;

async function inSandbox(files) {
  const shop = await onStandIn(files);
  shop.catalog.isSandbox = true;
  return shop;
}

test("tables, views, loads and assertions are built, skipped and built again without billing", async () => {
  const shop = await inSandbox({
    "raw.csv": "n\n1\n",
    raw: 'config { type: "load", from: "raw.csv" }',
    t: action("table", 'SELECT n FROM ${ref("raw")}', POSITIVE),
    days: action(
      "table",
      "SELECT n, DATE '2024-01-01' AS day FROM ${ref(\"t\")}",
      `bigquery: { partitionBy: "day" }, ${POSITIVE}`,
    ),
    v: action("view", 'SELECT n FROM ${ref("t")}', POSITIVE),
    check: action("assertion", 'SELECT n FROM ${ref("v")} WHERE n > 5'),
  });
  expect(await shop.run()).toMatchObject({ ok: true, notices: [expect.stringContaining("dated over 60 days ago")] });
  shop.write({ "raw.csv": "n\n2\n3\n" });
  expect([await shop.problems(), await shop.numbers()]).toEqual([[], [2, 3]]);
  expect(new Set(Object.values(await shop.statuses()))).toEqual(new Set(["unchanged"]));
  await shop.standIn.expireWithin(59 * DAY_MS);
  expect([await shop.rows("FROM analytics.v"), await shop.rows("SELECT COUNT(*) FROM analytics.days")]).toEqual([
    [["2"], ["3"]],
    [["2"]],
  ]);

  // The records that were appended still count once there is billing.
  shop.catalog.isSandbox = false;
  shop.write({ "raw.csv": "n\n4\n" });
  expect(await shop.problems()).toEqual([]);
  expect(new Set(Object.values(await shop.statuses()))).toEqual(new Set(["unchanged"]));
});

test.each(["", POSITIVE])("adding rows says that it needs billing, with config {%s}", async (config) => {
  const shop = await inSandbox({ t: action("incremental", "SELECT 1 AS n", config) });
  expect(await shop.problems()).toEqual([]);
  shop.write({ t: action("incremental", "SELECT 2 AS n", config) });
  expect([await shop.problems(), await shop.numbers()]).toMatchObject([
    [{ hint: expect.stringMatching(/sandbox.*need billing/) }],
    [1],
  ]);
});
