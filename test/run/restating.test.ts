import { describe, expect, test } from "@jest/globals";
import { ENGINES, projectOn } from "../support/engines.js";
import { planned, wordsOf } from "../support/plan.js";
import { actionIn } from "../support/project.js";

/** Each order is written as its id, its day and hour of January, and its amount. */
const orders = (...rows) => {
  const values = rows.map(([id, time, amount]) => `(${id}, TIMESTAMP '2024-01-${time}:00:00', ${amount})`);
  return `config { type: "view" }\nSELECT * FROM UNNEST(ARRAY<STRUCT<id INT64, placed TIMESTAMP, amount INT64>>[${values}])`;
};
const NEWER =
  "${when(incremental(), `WHERE placed > (SELECT MAX(placed) FROM ${self()} WHERE placed > '2000-01-01')`)}";
const sales = (config, factor = 1, filter = NEWER) =>
  `config { type: "incremental", partitionBy: "DATE(placed)", ${config} }
  SELECT id, placed, amount * ${factor} AS amount FROM \${ref("orders")} ${filter}`;
const STORED = [[1, "01 08", 1], [2, "01 20", 2], [3, "02 08", 3], [4, "03 08", 4]]; // prettier-ignore
const range = (from, to = from) => ({ actions: ["orders", "sales"], from: `2024-01-${from}`, to: `2024-01-${to}` });

async function built(engine, definition) {
  const shop = await projectOn(engine, { orders: orders(...STORED), sales: definition });
  await shop.run();
  const query = "SELECT STRING_AGG(FORMAT('%d:%d', id, amount), ' ' ORDER BY id) FROM analytics.sales";
  return {
    ...shop,
    contents: async () => (await shop.rows(`${query} WHERE placed > '2000-01-01'`))[0][0],
    said: async (options?) => wordsOf(actionIn(await shop.run(options), "sales").diagnostics),
  };
}

describe.each(ENGINES)("on %s", (engine) => {
  test("a range is built again from today's SQL, and the next run still adds what is new", async () => {
    const shop = await built(engine, sales("requirePartitionFilter: true"));
    shop.write({
      sales: sales("requirePartitionFilter: true", 10),
      orders: orders(...STORED, [5, "02 09", 5], [6, "04 08", 6]),
    });
    expect(actionIn(await planned(shop, range("02")), "sales").reason).toContain("built again");
    expect(await shop.said(range("02"))).toContain("had 1 row in the range, and now has 2");
    expect(await shop.contents()).toBe("1:1 2:2 3:30 4:4 5:50");
    expect(await shop.said()).toContain("older SQL");
    expect(await shop.contents()).toBe("1:1 2:2 3:30 4:4 5:50 6:60");
  });

  test("rows that the source no longer covers are lost only by consent", async () => {
    const shop = await built(engine, sales('uniqueKey: "id"'));
    shop.write({ orders: orders([2, "01 20", 20], [4, "03 08", 40]) });
    expect(await shop.said(range("01", "03"))).toContain(
      "lose 2 rows, as its source no longer covers 2024-01-01, 2024-01-02",
    );
    expect(await shop.contents()).toBe("1:1 2:2 3:3 4:4");
    expect(await shop.said({ ...range("02"), allowDataLoss: ["sales"] })).toContain("loses 1 row");
    expect(await shop.contents()).toBe("1:1 2:2 4:4");
  });

  test("a merge deletes what has left the source within its range, but not for an empty source", async () => {
    const recent = "placed >= '2024-01-02'";
    const config = `uniqueKey: "id", deleteMissingWhere: "${recent}", assertions: { nonNull: "id" }`;
    const shop = await built(engine, sales(config, 1, `\${when(incremental(), "WHERE ${recent}")}`));
    shop.write({ orders: orders([4, "03 08", 40], [5, "04 08", 5]) });
    await shop.run();
    shop.write({ orders: orders() });
    expect(await shop.said()).toContain("--allow-data-loss analytics.sales");
    expect(await shop.contents()).toBe("1:1 2:2 4:40 5:5");
    await shop.run({ allowDataLoss: ["sales"] });
    expect(await shop.contents()).toBe("1:1 2:2");
  });
});

test("a protected table must be named, a failed audit changes nothing, and a key that moves is stored once", async () => {
  const config = 'uniqueKey: "id", protected: true, assertions: { rowConditions: "amount > 0" }';
  const shop = await built("local", sales(config));
  await expect(shop.run(range("02"))).rejects.toThrow("is protected");
  await expect(shop.run({ ...range("02"), allowDataLoss: ["*"] })).rejects.toThrow("one incremental table");
  await expect(shop.run({ from: "2024-01-02" })).rejects.toThrow("none of these tables");
  const consenting = { ...range("02"), allowDataLoss: ["analytics.sales"] };
  shop.write({ sales: sales(config, -1) });
  expect(await shop.said(consenting)).toContain("was not published");
  expect(await shop.contents()).toBe("1:1 2:2 3:3 4:4");
  shop.write({ sales: sales(config), orders: orders(...STORED.slice(0, 3), [4, "02 10", 44]) });
  await shop.run(consenting);
  expect(await shop.contents()).toBe("1:1 2:2 3:3 4:44");
});

test("a row that the SQL now leaves out of a day which the source covers needs no consent", async () => {
  const shop = await built("local", sales(""));
  shop.write({ sales: sales("", 1, "WHERE id != 1"), orders: orders([0, "01 01", 0], ...STORED) });
  await shop.run(range("01"));
  expect(await shop.contents()).toBe("0:0 2:2 3:3 4:4");
});

test("restating sets the range's bad rows aside", async () => {
  const config = `errors: { tolerance: 5 },
    rules: [{ name: "negative", reason: "No refunds.", owner: "Sales", when: "amount < 0", setAside: true }]`;
  const shop = await built("local", sales(config));
  shop.write({ orders: orders([1, "01 08", 10], [2, "01 20", -2], [3, "02 08", -3]) });
  await shop.run(range("01"));
  expect(await shop.contents()).toBe("1:10 3:3 4:4");
  expect(await shop.rows("SELECT id FROM analytics.sales_errors")).toEqual([["2"]]);
});
