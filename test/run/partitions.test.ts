import { describe, expect, test } from "@jest/globals";
import { compileProject } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { invalidate } from "../../compiler/run/invalidate.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { actionIn, project } from "../support/project.js";

const job = (inputs, sql, { by = "day", more = "" } = {}) =>
  `config { type: "table", bigquery: { partitionBy: "${by}" }, partitionInputs: ${inputs}, ${more} }\n${sql}`;
const DAILY = 'SELECT DATE(sold_at) AS day, SUM(n) AS n FROM ${ref("sales")} GROUP BY day';
const daily = (sql = DAILY, options?) => job('{ sales: "sold_at" }', sql, options);

/** One sale of 1 at noon on each of the first `days` days of 2024. */
async function started(engine, files, days = 5) {
  const shop = await projectOn(engine, { sales: 'config { type: "declaration", schema: "analytics" }', ...files });
  await shop.rows(`CREATE SCHEMA IF NOT EXISTS analytics;
    CREATE TABLE analytics.sales PARTITION BY DATE(sold_at) AS
    SELECT DATETIME_ADD(DATETIME '2024-01-01 12:00:00', INTERVAL i DAY) AS sold_at, 1 AS n
    FROM UNNEST(GENERATE_ARRAY(0, ${days - 1})) AS i`);
  /** Runs, and gives for each action that was not skipped its partitions, or else its status. */
  async function ran(options?) {
    const { actions } = await shop.run(options);
    const summaryOf = ({ status, partitions }) =>
      status === "built" && partitions ? partitions.join(" ").replaceAll("2024-", "") : status;
    const busy = actions.filter(({ status }) => status !== "unchanged");
    return Object.fromEntries(busy.map((action) => [action.name.split(".")[1], summaryOf(action)]));
  }
  const numbers = async (name) => (await shop.rows(`SELECT n FROM analytics.${name} ORDER BY day`)).join(" ");
  const sell = (at, n) => shop.rows(`INSERT analytics.sales VALUES (${at && `'${at}'`}, ${n})`);
  return { ...shop, ran, numbers, sell };
}

describe.each(ENGINES)("on %s", (engine) => {
  test("an input that is named without ref is cut to its window too", async () => {
    const shop = await started(
      engine,
      {
        daily: daily("SELECT @partition_start AS day, SUM(sales.n) AS n FROM analytics.sales"),
      },
      3,
    );
    await shop.ran();
    expect(await shop.numbers("daily")).toBe("1 1 1");
    await shop.sell("2024-01-02 08:00:00", 10);
    expect(await shop.ran()).toEqual({ daily: "01-02" });
    expect(await shop.numbers("daily")).toBe("1 11 1");
  });

  test("a late row rebuilds its day down the chain, and a deleted day is emptied", async () => {
    const shop = await started(engine, {
      daily: daily(),
      rolling: job(
        '{ daily: { column: "day", before: 1 } }',
        'SELECT @partition_start AS day, SUM(n) AS n FROM ${ref("daily")}',
      ),
      total: 'config { type: "table" }\nSELECT SUM(n) AS n FROM ${ref("daily")}',
    });
    expect(await shop.ran({ to: "2024-01-02" })).toEqual({
      daily: "01-01 01-02",
      rolling: "01-01 01-02",
      total: "built",
    });
    expect(await shop.ran()).toMatchObject({ daily: "01-03 01-04 01-05", rolling: "01-03 01-04 01-05" });
    expect(await shop.ran()).toEqual({});
    await shop.sell("2024-01-02 23:59:59", 10);
    await shop.rows("DELETE analytics.sales WHERE DATE(sold_at) = '2024-01-05'");
    expect(await shop.ran()).toEqual({ daily: "01-02 01-05", rolling: "01-02 01-03 01-05", total: "built" });
    expect([await shop.numbers("daily"), await shop.numbers("rolling")]).toEqual(["1 11 1 1", "1 12 12 2"]);

    const wish = { actions: ["sales"], from: "2024-01-03", to: "2024-01-03" };
    const { graph } = compileProject(diskFiles(shop.folder), shop.options);
    await shop.open((warehouse) => invalidate(graph, warehouse, wish));
    expect(await shop.ran()).toEqual({ daily: "01-03", total: "built" });
  });
});

test("hours and months, and a query that sees only its own partition", async () => {
  const ranked = 'SELECT @partition_start AS day, @partition_end AS next, COUNT(*) AS n FROM ${ref("sales")}';
  const shop = await started(
    "local",
    {
      hourly: daily(`${ranked} WHERE n > 1 HAVING n > 0`, { by: "TIMESTAMP_TRUNC(day, HOUR)" }),
      monthly: daily(ranked, { by: "DATE_TRUNC(day, MONTH)" }),
    },
    33,
  );
  await shop.run();
  await shop.sell("2024-02-01 05:30:00", 2);
  expect(await shop.ran()).toEqual({ hourly: "02-01T05", monthly: "02" });
  expect(await shop.rows("SELECT STRING(day), STRING(next) FROM analytics.hourly")).toEqual([
    ["2024-02-01 05:00:00+00", "2024-02-01 06:00:00+00"],
  ]);
  expect(await shop.numbers("monthly")).toBe("31 3");
});

test("a backfill stops at a bad day, keeps those before it, and resumes there", async () => {
  const shop = await started("local", { daily: daily(DAILY.replace("SUM(n)", "DIV(1, SUM(n))")) }, 36);
  await shop.sell("2024-02-03", -1);
  const failed = actionIn(await shop.run(), "daily");
  expect([failed.status, failed.partitions.length]).toEqual(["failed", 33]);
  expect(failed.diagnostics[0].message).toMatch(/^Building 2024-02-03: .*zero/);
  await shop.rows("DELETE analytics.sales WHERE n < 0");
  expect(await shop.ran()).toEqual({ daily: "02-03 02-04 02-05" });
});

test("a failure after a batch was written is not blamed on the next batch", async () => {
  const more = 'rules: [{ name: "Odd", reason: "Because.", owner: "Finance", when: "1 / (n - 1) > 0" }]';
  const shop = await started("local", { daily: daily(DAILY, { more }) }, 33);
  expect(actionIn(await shop.run(), "daily").diagnostics[0].message).toMatch(/^division by zero/i);
});

test("an audit of the whole table waits for the last batch, and a bad batch is not published", async () => {
  const complete = 'SELECT 1 FROM (SELECT SUM(n) AS n FROM ${ref("daily")}) WHERE n != 36';
  const shop = await started("local", { daily: daily(), complete: `config { type: "assertion" }\n${complete}` }, 36);
  expect(await shop.ran()).toMatchObject({ complete: "passed" });
  await shop.sell("2024-01-02", 5);
  expect(await shop.ran()).toEqual({ daily: "failed", complete: "failed" });
  expect(await shop.rows("SELECT SUM(n) FROM analytics.daily")).toEqual([["36"]]);
});

test("an input that is not listed, new columns and stray rows each rebuild everything", async () => {
  const rate = (n) => `config { type: "table" }\nSELECT ${n} AS rate`;
  const rated = DAILY.replace("SUM(n)", 'SUM(n * (SELECT rate FROM ${ref("rate")}))');
  const shop = await started("local", { rate: rate(2), daily: daily(rated) }, 2);
  await shop.run();
  shop.write({ rate: rate(3) });
  expect(await shop.ran()).toEqual({ rate: "built", daily: "01-01 01-02" });
  await shop.rows("INSERT analytics.daily VALUES ('2020-01-01', 9)");
  expect(await shop.ran({ from: "2024-01-02" })).toEqual({ daily: "01-02" });
  expect(await shop.ran()).toEqual({ daily: "01-01 01-02" });
  shop.write({ daily: daily(DAILY.replace("AS n", "AS n, 1 AS more")) });
  expect(actionIn(await shop.run({ from: "2024-01-02" }), "daily").diagnostics[0].code).toBe("would-lose-rows");
  expect(await shop.numbers("daily")).toBe("3 3");
  await shop.run();
  expect(await shop.rows("SELECT SUM(more) FROM analytics.daily")).toEqual([["2"]]);
});

test("what would lose or misplace rows fails", async () => {
  const shop = await started("local", {
    stray: daily('SELECT DATE(sold_at) + 1 AS day FROM ${ref("sales")}'),
    undated: job("{ sales: \"NULLIF(sold_at, '2024-01-01 12:00:00')\" }", DAILY),
    textual: job('{ sales: "CAST(sold_at AS STRING)" }', DAILY),
    selfish: daily(`${DAILY}\npost_operations { UPDATE \${self()} SET n = n + 1 WHERE TRUE }`),
  });
  const report = await shop.run();
  const messageOf = (name) => actionIn(report, name).diagnostics[0].message;
  expect(messageOf("stray")).toContain("rows outside the day being built");
  expect(messageOf("undated")).toContain("belong to no partition");
  expect(messageOf("textual")).toContain("is STRING");
  expect(messageOf("selfish")).toContain("cannot read or change its own rows");
});

test("an input with no rows gives an empty table", async () => {
  const shop = await started("local", { daily: daily() }, 0);
  expect(actionIn(await shop.run(), "daily")).toMatchObject({ status: "built", rows: 0, partitions: [] });
  await shop.sell("9999-12-31", 4);
  expect(await shop.ran()).toEqual({ daily: "9999-12-31" });
});

test("a wrong config or range is refused before anything runs", async () => {
  const problemIn = (text) => compileProject(diskFiles(project({ daily: text }).folder)).diagnostics[0].message;
  expect(problemIn(job('{ nothing: "day" }', "SELECT 1"))).toBe('There is no action named "nothing".');
  expect(problemIn(job('{ daily: "day" }', "SELECT 1", { by: "RANGE_BUCKET(n, [1])" }))).toContain("a date or a time");
  const plain = project({ plain: 'config { type: "table" }\nSELECT 1 AS n' });
  await expect(plain.run({ from: "2024-02-30" })).rejects.toThrow("is no date");
  await expect(plain.run({ from: "2024-02", to: "2024-01-31" })).rejects.toThrow("after it ends");
  await expect(plain.run({ from: "2024-02" })).rejects.toThrow("none of these tables is built by partition");
});
