import { expect, test } from "@jest/globals";
import { statusesOf } from "../../support/project.js";
import { action, onStandIn } from "./support.js";

const [T, U] = ["t", "u"].map((name) => ({ dataset: "analytics", name }));
const BOTH = { t: action("table", "SELECT 1 AS n"), u: action("table", "SELECT 2 AS n") };
const locksOn = ({ catalog }) => catalog.entries().filter(({ table }) => table.name.startsWith("sqlxc_lock"));
const holding = (shop, tables, work, options?) => shop.open((warehouse) => warehouse.hold(tables, work), options);
const isStateWrite = ({ body }) => body?.configuration?.query?.query.startsWith("MERGE `shop.analytics.sqlxc_state`");

/** Resolves when some run next looks at a lock, which it does once it has found it taken. */
function someoneWaits({ standIn }) {
  return new Promise((resolve) => {
    standIn.faultFor = ({ method, path }) =>
      void (method === "GET" && path.includes("/sqlxc_lock") && resolve(undefined));
  });
}

test("a held table fails at the time limit, even from this host, and the others are built", async () => {
  const shop = await onStandIn(BOTH);
  const report = await holding(shop, [T], () => {
    const { settings } = shop.catalog.get(locksOn(shop)[0].table);
    // No process here has this id, but another machine of the same name may.
    settings.description = settings.description.replace(/process \d+/, "process 4999999");
    return shop.run({ lockTimeout: 100 });
  });
  expect(statusesOf(report)).toEqual({ t: "failed", u: "built" });
  expect(report.actions[0].diagnostics).toMatchObject([
    {
      message: expect.stringMatching(/process 4999999 on .* analytics\.t/),
      hint: expect.stringContaining("--lock-timeout"),
    },
  ]);
});

test("a run waits for a held table, and can be stopped meanwhile", async () => {
  const shop = await onStandIn({ t: BOTH.t });
  let waiting;
  await holding(shop, [T], async () => {
    const stop = new AbortController();
    void someoneWaits(shop).then(() => stop.abort());
    expect(await shop.problems({ signal: stop.signal })).toMatchObject([{ code: "interrupted" }]);
    const waits = someoneWaits(shop);
    waiting = shop.statuses();
    await waits;
    expect(shop.standIn.jobList.filter(({ configuration }) => configuration.query)).toEqual([]);
  });
  expect([await waiting, locksOn(shop)]).toEqual([{ t: "built" }, []]);
});

test("a table that is appended to whole has its inputs held too", async () => {
  const shop = await onStandIn({
    u: BOTH.u,
    v: action("view", 'SELECT n FROM ${ref("u")}'),
    t: action("incremental", 'SELECT n FROM ${ref("v")}'),
  });
  await shop.run();
  expect(await holding(shop, [U], () => shop.statuses({ actions: ["t"], lockTimeout: 50 }))).toEqual({ t: "failed" });
});

test("of several that want the same tables in any order, one has them at a time, also after a lock has expired", async () => {
  const shop = await onStandIn({});
  let [inside, most] = [0, 0];
  const work = async () => {
    most = Math.max(most, ++inside);
    await shop.rows("SELECT 1");
    inside--;
  };
  await holding(shop, [T], async () => {
    shop.catalog.get(locksOn(shop)[0].table).settings.expirationTime = "1";
    await Promise.all(
      [
        [T, U],
        [U, T],
        [U, T],
      ].map((tables) => holding(shop, tables, work)),
    );
  });
  expect([most, locksOn(shop)]).toEqual([1, []]);
});

test("two runs that each finish with the table that the other wants do not hold each other up", async () => {
  const shop = await onStandIn({});
  let arrive;
  const bothHaveOne = new Promise((resolve) => (arrive = resolve));
  let arrivals = 0;
  const inOrder = (first, second) =>
    shop.open(
      async (warehouse) => {
        await warehouse.hold([first], async () => {
          await warehouse.remember(first, { sample: true });
          if (++arrivals === 2) arrive();
          await bothHaveOne;
        });
        return warehouse.hold([second], () => warehouse.recall(second));
      },
      { lockTimeout: 10_000 },
    );
  expect(await Promise.all([inOrder(T, U), inOrder(U, T)])).toEqual([{ sample: true }, { sample: true }]);
});

test("runs on different tables keep each other's jobs and records, though their writes conflict", async () => {
  const shop = await onStandIn(BOTH);
  let conflicts = 2;
  shop.standIn.faultFor = (request) => (isStateWrite(request) && conflicts-- > 0 ? "conflict" : undefined);
  let second;
  shop.standIn.jobMs = ({ configuration }) => {
    if (configuration.labels.sqlxc_action !== "t") return 0;
    second ??= shop.statuses({ actions: ["u"] });
    return 300;
  };
  expect([await shop.statuses({ actions: ["t"] }), await second]).toEqual([{ t: "built" }, { u: "built" }]);
  expect(await shop.statuses()).toEqual({ t: "unchanged", u: "unchanged" });
});

test("a record that arrives late does not replace a newer one, and one from a clock that runs ahead is replaced", async () => {
  const shop = await onStandIn({ t: BOTH.t });
  await shop.run();
  const late = shop.standIn.requests.find(isStateWrite).body.configuration.query.query;
  await shop.rows("UPDATE analytics.sqlxc_state SET written_at = TIMESTAMP '2100-01-01' WHERE TRUE");
  shop.write({ t: BOTH.u });
  await shop.run();
  await shop.rows(late);
  expect(await shop.statuses()).toEqual({ t: "unchanged" });
});
