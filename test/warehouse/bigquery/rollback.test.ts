import { expect, test } from "@jest/globals";
import { rollBackWithFaults } from "../../support/bigquery/fault-sweep.js";
import { scratchFolder } from "../../support/command.js";
import { action, onStandIn } from "./support.js";

const T = { project: "shop", dataset: "analytics", name: "t" };

async function afterBadPublishing({ isSandbox = false } = {}) {
  const shop = await onStandIn({ t: action("table", "SELECT 1 AS n") });
  shop.catalog.isSandbox = isSandbox;
  await shop.run();
  shop.write({ t: action("table", "SELECT 2 AS n") });
  await shop.run();
  return shop;
}

test.each([[[]], [[{ name: "eu", members: ["group:eu@example.com"] }]]])(
  "what has come to protect the table since stays, with row access policies %j",
  async (rowPolicies) => {
    const shop = await afterBadPublishing();
    const policyTags = { names: ["projects/shop/locations/eu/taxonomies/1/policyTags/2"] };
    const grants = [{ role: "roles/bigquery.dataViewer", members: ["group:sales@example.com"] }];
    shop.catalog.patch(T, { schema: { fields: [{ ...shop.resource("t").schema.fields[0], policyTags }] } });
    Object.assign(shop.details("t"), { grants, rowPolicies });
    await shop.rollBack("t");
    expect([await shop.numbers(), shop.stages()]).toEqual([[1], []]);
    expect(shop.resource("t").schema.fields).toMatchObject([{ policyTags }]);
    expect(shop.resource("t").expirationTime).toBeUndefined();
    expect(shop.details("t")).toMatchObject({ grants, rowPolicies });
  },
);

test("rows that arrive while the past is staged stop the rollback", async () => {
  const shop = await afterBadPublishing();
  shop.standIn.afterJob = async ({ configuration }) => {
    if (!configuration.query?.query.includes("SYSTEM_TIME")) return;
    await shop.catalog.sql("INSERT shop.analytics.t VALUES (3)");
    shop.catalog.touch(T, { isDml: true });
  };
  await expect(shop.rollBack("t")).rejects.toThrow(/changed by someone else/);
  expect([await shop.numbers(), shop.stages()]).toEqual([[2, 3], []]);
});

test("a table that lost its partitioning is left as it is, and the error says how to get the rows", async () => {
  const query = (n) => `SELECT ${n} AS n, DATE '2024-01-01' AS day`;
  const shop = await onStandIn({ t: action("table", query(1), 'bigquery: { partitionBy: "day" }') });
  await shop.run();
  shop.write({ t: action("table", query(2)) });
  await shop.run();
  const hint = expect.stringMatching(/bq cp shop:analytics.t@\d+/);
  await expect(shop.rollBack("t")).rejects.toMatchObject({ diagnostics: [{ hint }] });
  expect([await shop.numbers(), shop.stages()]).toEqual([[2], []]);
});

test("rollback and the history work without billing", async () => {
  const shop = await afterBadPublishing({ isSandbox: true });
  expect((await shop.rollBack("t")).notices).toEqual([]);
  expect(await shop.numbers()).toEqual([1]);
  const commands = await shop.rows("SELECT command FROM analytics.sqlxc_history ORDER BY started_at");
  expect(commands.flat()).toEqual(["run", "run", "rollback"]);
});

/** bench/faults.mjs tries each fault, and a kill, at each request. */
test.each([
  ["lost replies", { faultFor: (_, number) => (number % 3 === 0 ? "lost reply" : undefined) }],
  ["a kill once the rows are copied back", { killAfter: ({ body }) => body?.configuration?.copy }],
  [
    "a kill once the past is staged",
    { killAfter: ({ body }) => /SYSTEM_TIME/.test(body?.configuration?.query?.query) },
  ],
])("a rollback with %s loses and doubles no row", async (_, faults) => {
  expect((await rollBackWithFaults(scratchFolder(), faults)).problems).toEqual([]);
});
