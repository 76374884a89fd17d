import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { scratchFolder, writeFiles } from "../../support/command.js";
import { projectOn } from "../../support/engines.js";
import { diagnosticOf, named, numbersIn, open, run } from "./support.js";

async function withFixtures(files, options = {}) {
  const fixturesFolder = join(scratchFolder(), "fixtures");
  writeFiles(fixturesFolder, files);
  return { warehouse: await open({ fixturesFolder, ...options }), edit: (edits) => writeFiles(fixturesFolder, edits) };
}

test("a fixture stands in for a table of any project, and an edit is seen at once", async () => {
  const { warehouse, edit } = await withFixtures({ "raw/t.csv": "n\n1\n" }, { readOnly: true });
  expect(await numbersIn(warehouse, "`else-where.raw.t`")).toBe("1");
  edit({ "raw/t.csv": "n\n1\n2.5\n" });
  expect(await numbersIn(warehouse, "raw.t")).toBe("1,2.5");
  expect(await warehouse.describe(named("t", "raw"))).toBeUndefined();
});

test("nested and repeated columns, through a wildcard", async () => {
  const { warehouse } = await withFixtures({
    "ga/events_20240101.jsonl": '{"params":[{"key":"a","value":{"n":1}}]}',
    "ga/events_20240102.jsonl": '{"params":[{"key":"b","value":{"n":2}},{"key":"c"}]}',
  });
  const sql = "SELECT _TABLE_SUFFIX, key, value.n FROM `ga.events_*`, UNNEST(params) ORDER BY key";
  expect(await run(warehouse, sql)).toEqual([
    ["20240101", "a", "1"],
    ["20240102", "b", "2"],
    ["20240102", "c", null],
  ]);
});

test("a fixture's _PARTITIONTIME is a pseudo-column, and gives _PARTITIONDATE", async () => {
  const { warehouse } = await withFixtures({
    "raw/t_1.csv": "n,_PARTITIONTIME\n1,2024-01-01 00:00:00 UTC\n2,2024-01-02 00:00:00 UTC\n",
    "raw/plain.csv": "n\n1\n",
  });
  await run(warehouse, "CREATE TABLE raw.copied CLONE raw.t_1");
  for (const table of ["raw.t_1", "`raw.t_*`", "raw.copied"]) {
    expect(await run(warehouse, `SELECT * FROM ${table} WHERE _PARTITIONTIME < '2024-01-02'`)).toEqual([["1"]]);
    expect(await run(warehouse, `SELECT * FROM ${table} t WHERE t._PARTITIONDATE = '2024-01-02'`)).toEqual([["2"]]);
  }
  const { hint } = await diagnosticOf(run(warehouse, "SELECT _PARTITIONTIME FROM raw.plain"));
  expect(hint).toMatch(/add a column _PARTITIONTIME/);
});

test("a schema beside a fixture gives its types", async () => {
  const schema = [
    { name: "id", type: "STRING" },
    { name: "items", type: "RECORD", mode: "REPEATED", fields: [{ name: "price", type: "NUMERIC" }] },
    { name: "absent", type: "INTEGER" },
  ];
  const { warehouse } = await withFixtures({
    "raw/t.jsonl": '{"id":1,"items":[{"price":0.1}]}',
    "raw/t.schema.json": JSON.stringify(schema),
  });
  expect(await run(warehouse, "SELECT id || '', items, absent + 1 FROM raw.t")).toEqual([
    ["1", [{ price: "0.1" }], null],
  ]);
});

test.each([
  "INSERT raw.t VALUES (2)",
  "ALTER TABLE raw.t SET OPTIONS (description = 'x'); INSERT raw.t VALUES (2)",
  "CREATE OR REPLACE TABLE raw.t AS SELECT n FROM raw.t UNION ALL SELECT 2",
])("after %s a copy is read, until the file changes too", async (script) => {
  const { warehouse, edit } = await withFixtures({ "raw/t.csv": "n\n1\n" });
  await run(warehouse, script);
  edit({ "raw/t.csv": "n\n1\n" });
  expect(await numbersIn(warehouse, "raw.t")).toBe("1,2");
  edit({ "raw/t.csv": "n\n50\n" });
  for (const sql of ["FROM raw.t", "FROM `raw.t*`", "INSERT raw.t VALUES (3)"]) {
    expect(await diagnosticOf(run(warehouse, sql))).toMatchObject({
      code: "stale-fixture",
      message: expect.stringContaining("fixtures/raw/t.csv"),
    });
  }
  await run(warehouse, "DROP TABLE raw.t");
  expect(await numbersIn(warehouse, "raw.t")).toBe("50");
});

test.each([
  "ALTER TABLE raw.t SET OPTIONS (description = 'x')",
  "ALTER TABLE raw.t ADD COLUMN IF NOT EXISTS note STRING; UPDATE raw.t SET n = n WHERE TRUE",
  "DELETE raw.t WHERE n < 0",
  "INSERT raw.t SELECT 1 LIMIT 0",
  "MERGE raw.t USING (SELECT -1 AS k) ON n = k WHEN MATCHED THEN DELETE",
])("an edit is still seen after %s", async (script) => {
  const { warehouse, edit } = await withFixtures({ "raw/t.csv": "n\n1\n" });
  for (const n of ["20", "300"]) {
    await run(warehouse, script);
    edit({ "raw/t.csv": `n\n${n}\n` });
    expect([await numbersIn(warehouse, "raw.t"), await numbersIn(warehouse, "`raw.t*`")]).toEqual([n, n]);
  }
});

test.each(["RENAME COLUMN m TO k", "DROP COLUMN m", "ALTER COLUMN m SET DATA TYPE NUMERIC"])(
  "an edit does not undo %s in silence",
  async (change) => {
    const { warehouse, edit } = await withFixtures({ "raw/t.csv": "n,m\n1,2\n" });
    await run(warehouse, `ALTER TABLE raw.t ${change}`);
    edit({ "raw/t.csv": "n,m\n10,20\n" });
    expect(await diagnosticOf(run(warehouse, "FROM raw.t"))).toMatchObject({ code: "stale-fixture" });
  },
);

test("a run skips no reader of a stored copy whose file has changed", async () => {
  const { statuses, rows, write } = await projectOn("local", {
    "fixtures/raw/t.csv": "n\n1\n",
    total: 'config { type: "table" }\nSELECT SUM(n) AS n FROM raw.t',
  });
  await rows("ALTER TABLE raw.t SET OPTIONS (description = 'x')");
  await statuses();
  write({ "fixtures/raw/t.csv": "n\n20\n" });
  expect(await statuses()).toEqual({ total: "built" });
  await rows("INSERT raw.t VALUES (1)");
  await statuses();
  expect(await rows("FROM analytics.total")).toEqual([["21"]]);
  write({ "fixtures/raw/t.csv": "n\n300\n" });
  expect(await statuses()).toEqual({ total: "failed" });
});

test("a missing fixture names the file to create, and a bad one its line", async () => {
  const { warehouse } = await withFixtures({
    "raw/bad.csv": "a,b\n1,2\n1,2\n3\n",
    "raw/two.csv": "",
    "raw/two.jsonl": "",
  });
  expect(await diagnosticOf(run(warehouse, "SELECT *\nFROM raw.orders"))).toMatchObject({
    hint: expect.stringContaining("fixtures/raw/orders.csv"),
    place: { line: 2 },
  });
  expect((await diagnosticOf(run(warehouse, "FROM raw.bad"))).place).toEqual({ file: "fixtures/raw/bad.csv", line: 4 });
  expect((await diagnosticOf(run(warehouse, "FROM raw.two"))).code).toBe("ambiguous-fixture");
});

test("shards share the columns and types that any of them shows", async () => {
  const { warehouse } = await withFixtures({
    "ga/e_20240101.jsonl": '{"n":1,"value":{"a":1}}',
    "ga/e_20240102.jsonl": '{"n":2.5,"value":{"b":"x"}}',
  });
  expect(await numbersIn(warehouse, "`ga.e_*`")).toBe("1,2.5");
  expect(await run(warehouse, "FROM ga.e_20240101")).toEqual([[1, { a: "1", b: null }]]);
});

test("a schema on its own is an empty table", async () => {
  const { warehouse } = await withFixtures({ "raw/t.schema.json": '[{"name":"day","type":"DATE"}]' });
  expect(await run(warehouse, "SELECT COUNT(*), MAX(EXTRACT(YEAR FROM day)) FROM raw.t")).toEqual([["0", null]]);
});

test("a table named without its dataset is pointed out", async () => {
  const { warehouse } = await withFixtures({});
  await run(warehouse, "CREATE TABLE shop.sales (n INT64)");
  expect((await diagnosticOf(run(warehouse, "SELECT * FROM sales"))).hint).toBe("Did you mean shop.sales?");
});
