import { join } from "node:path";
import { runInThisContext } from "node:vm";
import { afterEach, expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { Connection } from "../../../compiler/duckdb/connection.js";
import { scratchFolder, writeFiles } from "../../support/command.js";
import { diagnosticOf, named, numbersIn, open, PUBLICATION, run } from "./support.js";

afterEach(() => jest.restoreAllMocks());

async function withViews(script, options) {
  const warehouse = await open(options);
  await run(warehouse, `CREATE TABLE d.t AS SELECT n FROM UNNEST([1, 2]) AS n; ${script}`);
  return warehouse;
}

/** How many of the statements that `work` sends to DuckDB hold `text`. */
async function timesSent(text, work) {
  // On a busy machine, the time to hold a view could run out. The compiler's timers are outside jest's sandbox.
  jest.spyOn(runInThisContext("globalThis"), "setTimeout").mockImplementation(() => undefined);
  const spies = ["run", "read"].map((method) => jest.spyOn(Connection.prototype, method));
  await work();
  return spies.flatMap(({ mock }) => mock.calls).filter(([one]) => (one.sql ?? one).includes(text)).length;
}

test.each([
  ["a few rows", "SELECT n + 77777 AS n FROM d.t", 1],
  ["many rows", "SELECT n + 77777 AS n FROM UNNEST(GENERATE_ARRAY(1, 20000)) AS n", 4],
  ["the clock", "SELECT 77777 + UNIX_MICROS(CURRENT_TIMESTAMP()) AS n", 3],
  ["random values", "SELECT IF(RAND() < 2, 77777, 0) AS n", 3],
])("three readers of a view of %s", async (_, query, times) => {
  const warehouse = await withViews(`CREATE VIEW d.v AS ${query}; CREATE VIEW d.w AS SELECT n FROM d.v`);
  const script = "SELECT MAX(n) FROM d.v; SELECT MAX(n) FROM d.w; CREATE TABLE d.copy AS SELECT n FROM d.w";
  expect(await timesSent("77777", () => run(warehouse, script))).toBe(times);
});

test.each([
  ["its table's rows", "INSERT d.t VALUES (3)", "10,20,30"],
  ["its table", "CREATE OR REPLACE TABLE d.t AS SELECT 7 AS n", "70"],
  ["its table's type", "CREATE OR REPLACE TABLE d.t AS SELECT 0.25 AS n", "2.5"],
  ["its table, to a view", "DROP TABLE d.t; CREATE VIEW d.t AS SELECT 4 AS n", "40"],
  ["the view behind it", "CREATE OR REPLACE VIEW d.v AS SELECT -n AS n FROM d.t", "-20,-10"],
  ["its function", "CREATE OR REPLACE FUNCTION d.f(x ANY TYPE) AS (x * 3)", "3,6"],
  ["its own text", "CREATE OR REPLACE VIEW d.w AS SELECT 0 AS n", "0"],
])("a view that was read follows a change to %s", async (_, change, expected) => {
  const warehouse = await withViews(`CREATE FUNCTION d.f(x ANY TYPE) AS (x * 10);
    CREATE VIEW d.v AS SELECT n FROM d.t; CREATE VIEW d.w AS SELECT d.f(n) AS n FROM d.v`);
  expect(await numbersIn(warehouse, "d.w")).toBe("10,20");
  await run(warehouse, change);
  expect(await numbersIn(warehouse, "d.w")).toBe(expected);
});

test("a view follows a new shard, and an edit to a fixture", async () => {
  const fixturesFolder = join(scratchFolder(), "fixtures");
  writeFiles(fixturesFolder, { "raw/e_1.csv": "n\n1\n" });
  const warehouse = await withViews("CREATE VIEW d.v AS SELECT n FROM `raw.e_*`", { fixturesFolder });
  expect(await numbersIn(warehouse, "d.v")).toBe("1");
  writeFiles(fixturesFolder, { "raw/e_1.csv": "n\n1\n5\n" });
  expect(await numbersIn(warehouse, "d.v")).toBe("1,5");
  await run(warehouse, "CREATE TABLE raw.e_2 AS SELECT 9 AS n");
  expect(await numbersIn(warehouse, "d.v")).toBe("1,5,9");
});

test.each(["draft", "warehouse"])(
  "a view shows a draft's rows to the draft alone, if the %s reads first",
  async (first) => {
    const warehouse = await withViews("CREATE VIEW d.v AS SELECT n FROM d.t");
    const draft = await warehouse.draft(named("t"));
    await run(draft, "CREATE OR REPLACE TABLE p.d.t AS SELECT 9 AS n");
    await numbersIn({ draft, warehouse }[first], "d.v");
    expect([await numbersIn(draft, "d.v"), await numbersIn(warehouse, "d.v")]).toEqual(["9", "1,2"]);
    await draft.publish(PUBLICATION);
    expect(await numbersIn(warehouse, "d.v")).toBe("9");
  },
);

test("statements that add a view's rows to its own table take turns", async () => {
  const warehouse = await withViews("CREATE VIEW d.next AS SELECT MAX(n) + 1 AS n FROM d.t");
  await Promise.all([1, 2, 3].map(() => run(warehouse, "INSERT d.t SELECT n FROM d.next")));
  expect(await numbersIn(warehouse, "d.t")).toBe("1,2,3,4,5");
});

test("a column that would fail stops only the statements that read it", async () => {
  const warehouse = await withViews("CREATE VIEW d.v AS SELECT n, 1 / (n - 1) AS share FROM d.t");
  expect(await numbersIn(warehouse, "d.v")).toBe("1,2");
  expect((await diagnosticOf(run(warehouse, "SELECT share FROM d.v"))).message).toMatch(/^division by zero/);
});

test("a view that is slow to work out whole is not waited for", async () => {
  const numbers = "UNNEST(GENERATE_ARRAY(1, 1000000))";
  const warehouse = await withViews(
    `CREATE VIEW d.v AS SELECT 1 AS n UNION ALL SELECT 2 FROM ${numbers} a, ${numbers} b WHERE a + b < 0`,
  );
  expect(await numbersIn(warehouse, "(SELECT n FROM d.v WHERE n = 1)")).toBe("1");
});

test("a view keeps its NULL arrays, its order and its columns' names", async () => {
  const warehouse = await withViews(
    "CREATE VIEW d.v (`order`, items) AS SELECT n, IF(n = 1, NULL, [n, NULL]) FROM d.t ORDER BY n DESC",
  );
  expect(await run(warehouse, "SELECT `order`, ARRAY_LENGTH(items) FROM d.v")).toEqual([
    ["2", "2"],
    ["1", null],
  ]);
});

test("views that read each other, or a table that has gone, are errors", async () => {
  const warehouse = await withViews("CREATE VIEW d.v AS SELECT n FROM d.t; CREATE VIEW d.w AS SELECT n FROM d.v");
  await numbersIn(warehouse, "d.w");
  await run(warehouse, "DROP TABLE d.t");
  expect((await diagnosticOf(numbersIn(warehouse, "d.w"))).message).toMatch(/d\.t was not found/);
  await run(warehouse, "CREATE VIEW d.t AS SELECT 1 AS n; CREATE OR REPLACE VIEW d.t AS SELECT n FROM d.w");
  expect((await diagnosticOf(numbersIn(warehouse, "d.w"))).message).toMatch(/reads itself/);
});

// Within a transaction every view is expanded, so that gives the answer to compare with.
test("after any changes, a view gives what expanding it gives", async () => {
  const warehouse = await open();
  const below = fc.nat(3);
  const step = fc.record({ kind: fc.constantFrom("read", "read", "insert", "define"), at: below, a: below, b: below });
  let datasets = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 10 }), async (steps) => {
    const dataset = `d${++datasets}`;
    const input = (level, pick) => (pick >= level ? `${dataset}.t${pick % 2}` : `${dataset}.v${pick}`);
    const define = ({ at, a, b }) => `CREATE OR REPLACE VIEW ${dataset}.v${at} AS
      SELECT n + ${a} AS n FROM ${input(at, a)} UNION ALL SELECT SUM(n) FROM ${input(at, b)};`;
    const tables = [0, 1].map((n) => `CREATE TABLE ${dataset}.t${n} AS SELECT ${n} AS n;`);
    await run(
      warehouse,
      [...tables, ...[0, 1, 2, 3].map((at) => define({ at, a: 0, b: Math.max(at - 1, 0) }))].join(""),
    );
    for (const one of steps) {
      const read = `SELECT n FROM ${dataset}.v${one.at} ORDER BY n`;
      if (one.kind === "define") await run(warehouse, define(one));
      else if (one.kind === "insert") await run(warehouse, `INSERT ${dataset}.t${one.at % 2} VALUES (${one.a})`);
      else expect(await run(warehouse, read)).toEqual(await run(warehouse, `BEGIN TRANSACTION; ${read}`));
    }
  });
  await fc.assert(property, { numRuns: 8 });
});

test("a view whose cast takes the year or the century from the clock reads today's", async () => {
  jest.spyOn(Date, "now").mockReturnValue(Date.UTC(2031, 5, 1));
  const warehouse = await withViews(`CREATE VIEW d.v AS
    SELECT CAST('03-04' AS DATE FORMAT 'MM-DD') AS no_year, CAST('24-03-04' AS DATE FORMAT 'YY-MM-DD') AS short_year`);
  expect(await run(warehouse, "SELECT * FROM d.v")).toEqual([["2031-03-04", "2024-03-04"]]);
});

test("views of wide rows are held only until they take 256 MiB", async () => {
  const warehouse = await open();
  let now = Date.now();
  const holdingsOf = (view) =>
    timesSent(`CREATE TABLE ${warehouse.store.views.placeOf(named(view))} `, async () => {
      jest.spyOn(Date, "now").mockReturnValue((now += 1000));
      await run(
        warehouse,
        `CREATE VIEW d.${view} AS SELECT n, REPEAT(FORMAT('%05d', n), 6000) AS text
        FROM UNNEST(GENERATE_ARRAY(1, 10000)) AS n`,
      );
      expect(await run(warehouse, `SELECT MAX(n) FROM d.${view}`)).toEqual([["10000"]]);
    });
  expect([await holdingsOf("first"), await holdingsOf("second")]).toEqual([1, 0]);
});
