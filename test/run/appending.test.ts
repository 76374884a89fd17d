import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "@jest/globals";
import { ENGINES, projectOn } from "../support/engines.js";
import { actionIn, project } from "../support/project.js";

const load = (more = "") => `config { type: "load", from: "in/*", append: true, fields: { n: "INT64" }, ${more} }`;
const remove = ({ folder }, ...names) => names.forEach((name) => rmSync(join(folder, "in", name)));

/** Runs, and compares the table's numbers. Gives the load's report. */
async function check(shop, numbers, options?) {
  const report = actionIn(await shop.run(options), "sales");
  expect((await shop.rows("SELECT n FROM analytics.sales ORDER BY n")).flat().map(Number)).toEqual(numbers);
  return report;
}

describe.each(ENGINES)("on %s", (engine) => {
  test("each file is taken once, and its rows outlast it until a full refresh", async () => {
    const shop = await projectOn(engine, { sales: load(), "in/a.csv": "n\n1\n1\n" });
    await check(shop, [1, 1]);
    remove(shop, "a.csv");
    expect((await check(shop, [1, 1])).diagnostics[0].message).toBe("No file matches in/*.");
    shop.write({ "in/b.csv": "n,note\n2,x\n", "in/copy.csv.gz": gzipSync("n\n1\n1\n") });
    const report = await check(shop, [1, 1, 2]);
    expect(report.diagnostics[0].message).toBe("in/copy.csv.gz was not taken, as it holds the same as in/a.csv.");
    await check(shop, [1, 1, 2], { force: true });
    expect(await shop.rows("SELECT source_file, note FROM analytics.sales WHERE n = 2")).toEqual([["in/b.csv", "x"]]);
    remove(shop, "copy.csv.gz");
    await check(shop, [2], { fullRefresh: true });
  });

  test("a new file may bring a struct whose field is a reserved word, which an export then writes", async () => {
    const shop = await projectOn(engine, { sales: load(), "in/a.jsonl": '{"n":1}' });
    await check(shop, [1]);
    shop.write({ "in/b.jsonl": '{"n":2,"trip":{"from":"Bath"}}' });
    await check(shop, [1, 2]);
    const [table, path] = [{ dataset: "analytics", name: "sales" }, join(shop.folder, "sales.csv")];
    await shop.open((warehouse) => warehouse.export(table, path, "csv"));
    expect(readFileSync(path, "utf8")).toContain('{""from"":""Bath""}');
  });

  test("a corrected file replaces its own rows and errors, and no others", async () => {
    const sales = load('changedFiles: "replace", errors: { tolerance: 1 }');
    const shop = await projectOn(engine, { sales, "in/a.csv": "n\n1\nx\n" });
    const errors = () => shop.rows("SELECT n, source_file FROM analytics.sales_errors ORDER BY n");
    await check(shop, [1]);
    shop.write({ "in/b.csv": "n\ny\n" });
    await check(shop, [1]);
    await check(shop, [1], { force: true });
    expect(await errors()).toHaveLength(2);
    shop.write({ "in/a.csv": "n\n1\n2\n", "in/b.csv": "n\ny\n" });
    await check(shop, [1, 2]);
    expect(await errors()).toEqual([["y", "in/b.csv"]]);
  });
});

test("a changed file stops the load until the config says what it means", async () => {
  const shop = project({ sales: load(), "in/today.csv": "n\n1\n" });
  await check(shop, [1]);
  shop.write({ "in/today.csv": "n\n2\n" });
  expect((await check(shop, [1])).diagnostics).toMatchObject([
    { code: "changed-file", place: { file: "in/today.csv" } },
  ]);
  shop.write({ sales: load('changedFiles: "append"') });
  await check(shop, [1, 2]);
});

test("a required partition filter stops neither a corrected file nor a new error table", async () => {
  const storage = 'bigquery: { partitionBy: "day", requirePartitionFilter: true }';
  const sales = load(`changedFiles: "replace", errors: { tolerance: 1 }, ${storage}`);
  const shop = await projectOn("stand-in", { sales, "in/a.csv": "n,day\n1,2024-01-01\n" });
  await shop.run();
  shop.write({ "in/a.csv": "n,day\n2,2024-01-01\n" });
  await shop.run();
  await shop.rows("DROP TABLE analytics.sales_errors");
  expect(await shop.statuses()).toEqual({ sales: "built", sales_errors: "built" });
  expect(await shop.rows("SELECT n FROM analytics.sales WHERE day = '2024-01-01'")).toEqual([["2"]]);
  expect(JSON.stringify(shop.standIn.requests)).toMatch(/DELETE FROM [^;]* AND \(`?day`? IS NULL/);
});

test("a file that was moved aside for a new one has not changed", async () => {
  const shop = project({ sales: load('changedFiles: "replace"'), "in/log.csv": "n\n1\n" });
  await check(shop, [1]);
  shop.write({ "in/log.1.csv": "n\n1\n", "in/log.csv": "n\n2\n" });
  await check(shop, [1, 2]);
});

test("later files take the types that the table has", async () => {
  const shop = project({ sales: load(), "in/a.csv": "n,Stock code\n1,A1\n" });
  await check(shop, [1]);
  shop.write({ "in/b.csv": "stockcode,n\n12,2\n" });
  await check(shop, [1, 2]);
  expect(await shop.rows("SELECT Stock_code FROM analytics.sales ORDER BY n")).toEqual([["A1"], ["12"]]);
});

test("taking append out of the config does not discard the rows", async () => {
  const shop = project({ sales: load(), "in/a.csv": "n\n1\n" });
  await check(shop, [1]);
  shop.write({ sales: load().replace("append: true,", ""), "in/a.csv": "n\n2\n" });
  expect((await check(shop, [1])).diagnostics).toMatchObject([{ code: "would-lose-rows" }]);
});

test("with no file and no table, or on a full refresh, there is nothing to load", async () => {
  const shop = project({ sales: load(), "in/a.csv": "n\n1\n" });
  await check(shop, [1]);
  remove(shop, "a.csv");
  expect((await check(shop, [1], { fullRefresh: true })).diagnostics).toMatchObject([{ code: "no-files" }]);
});

test("a column that is named like an error table's is data", async () => {
  const shop = project({ sales: load(), "in/a.csv": "n,error_reason\n1,x\n" });
  await check(shop, [1]);
  shop.write({ "in/b.csv": "n,error_reason\n2,y\n" });
  await check(shop, [1, 2]);
  expect(await shop.rows("SELECT error_reason FROM analytics.sales ORDER BY n")).toEqual([["x"], ["y"]]);
});

test("an error table can be added while there is no new file", async () => {
  const shop = project({ sales: load(), "in/a.csv": "n\n1\n" });
  await check(shop, [1]);
  shop.write({ sales: load("errors: { tolerance: 1 }") });
  expect((await check(shop, [1])).status).toBe("built");
  shop.write({ "in/b.csv": "n\n2\nx\n" });
  await check(shop, [1, 2]);
  expect(await shop.rows("SELECT n FROM analytics.sales_errors")).toEqual([["x"]]);
});
