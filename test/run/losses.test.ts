import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { migrate } from "../commands/migrate/support.js";
import { sqlxc } from "../support/command.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { planned, wordsOf } from "../support/plan.js";
import { actionIn, project } from "../support/project.js";

const LOG = 'config { type: "incremental" }\nSELECT id, 0 AS fee FROM UNNEST([1, 2, 3]) AS id';
const GUARDED = 'config { type: "incremental", protected: true }\nSELECT 1 AS id';
const REFRESH = { fullRefresh: true };

/** What the plan and then the run say of an action. */
async function planAndRun(shop, name, options = {}) {
  const plan = await planned(shop, options);
  const run = actionIn(await shop.run(options), name);
  return [wordsOf([...(actionIn(plan, name).warnings ?? []), ...plan.diagnostics]), wordsOf(run.diagnostics)];
}

const both = (pattern) => [expect.stringMatching(pattern), expect.stringMatching(pattern)];

describe.each(ENGINES)("on %s", (engine) => {
  async function built(files) {
    const shop = await projectOn(engine, files);
    expect((await shop.run()).ok).toBe(true);
    return {
      ...shop,
      count: async (name) => Number((await shop.rows(`SELECT COUNT(*) FROM analytics.${name}`))[0][0]),
    };
  }

  test("a full refresh names the rows and columns that go, also on a change of kind", async () => {
    const shop = await built({ log: LOG });
    shop.write({ log: 'config { type: "table" }\nSELECT 1 AS id' });
    expect(await planAndRun(shop, "log", REFRESH)).toEqual(both(/3 rows that analytics.log .* column fee/));
    expect(await planAndRun(shop, "log", REFRESH)).toEqual(["", ""]);
  });

  test("an operation takes over an incremental table, but replaces it only on a full refresh", async () => {
    const operation = (sql) => ({ log: `config { type: "operations", hasOutput: true }\n${sql}` });
    const shop = await built({ log: LOG });
    shop.write(operation("INSERT INTO ${self()} VALUES (4, 0)"));
    await shop.run();
    shop.write(operation("DROP TABLE ${self()};\nCREATE TABLE ${self()} AS SELECT 9 AS id"));
    expect(await planAndRun(shop, "log")).toEqual(both(/may lose rows for good. It has 4 rows/));
    expect(await shop.count("log")).toBe(4);
    expect(await planAndRun(shop, "log", REFRESH)).toEqual(both(/discards the 4 rows/));
    expect([(await shop.run()).ok, await shop.count("log")]).toEqual([true, 1]);
  });

  test.each(['TRUNCATE TABLE ${ref("log")}', "DROP SCHEMA analytics CASCADE"])(
    "%s names the history that it takes",
    async (sql) => {
      const shop = await built({ log: LOG });
      shop.write({ tidy: `config { type: "operations", dependencies: ["log"] }\n${sql}` });
      expect(await planAndRun(shop, "tidy")).toEqual(both(/removes the 3 rows of analytics.log/));
    },
  );

  test("a load names the files that it cannot read again, and keeps their rows if it is protected", async () => {
    const load = (more) => ({ raw: `config { type: "load", from: "*.csv", append: true, ${more} }` });
    const shop = await built({ "may.csv": "id\n1\n2\n", "june.csv": "id\n3\n", ...load("protected: true") });
    rmSync(join(shop.folder, "may.csv"));
    expect(await planAndRun(shop, "raw", REFRESH)).toEqual(both(/is protected/));
    expect(await shop.count("raw")).toBe(3);
    shop.write(load(""));
    expect(await planAndRun(shop, "raw", REFRESH)).toEqual(both(/2 rows of analytics.raw .* from may.csv\./));
    shop.write({ "june.csv": "id\n4\n", ...load('changedFiles: "replace"') });
    expect(await planAndRun(shop, "raw")).toEqual(both(/1 row from the earlier contents of june.csv/));
  });

  test("migrate drops a table that was protected only with --allow-data-loss", async () => {
    const shop = await built({ log: GUARDED, plain: LOG, other: 'config { type: "table" }\nSELECT 1 AS id' });
    for (const name of ["log", "plain"]) rmSync(join(shop.folder, "definitions", `${name}.sqlx`));
    expect(await migrate(shop, { drop: ["log", "plain"] })).toMatchObject({ ok: false, applied: false });
    expect(await migrate(shop, { drop: ["log", "plain"], allowDataLoss: ["log"] })).toMatchObject({
      applied: true,
      dropLosses: { "analytics.plain": ["3 rows that no run can make again"] },
    });
    expect((await migrate(shop)).leftovers).toEqual([]);
  });
});

test.each([
  [{ schemaSuffix: "dev" }, "analytics_dev.gone"],
  [{ tablePrefix: "dev" }, "analytics.dev_gone"],
  [{ defaultSchema: "mine" }, "mine.gone"],
])("migrate with %j offers only the tables of that copy", async (overrides, leftover) => {
  const shop = await projectOn("local", { log: GUARDED, gone: LOG });
  await shop.run();
  await shop.run({ overrides });
  rmSync(join(shop.folder, "definitions", "gone.sqlx"));
  const copy = { ...shop, options: { overrides } };
  expect((await migrate(copy, { overrides })).leftovers).toEqual([leftover]);
  await expect(migrate(copy, { overrides, drop: ["analytics.log"] })).rejects.toThrow("is none");
});

test("a run prints a loss once, before the table's result", async () => {
  const shop = project({ log: LOG });
  await shop.run();
  const { stdout } = sqlxc(shop.folder, ["run", "--full-refresh"]);
  expect(stdout.match(/discards|^built/gm)).toEqual(["discards", "built"]);
});

test("only a load that appends can be protected", async () => {
  const shop = project({ "a.csv": "id\n1\n", raw: 'config { type: "load", from: "a.csv", protected: true }' });
  await expect(shop.run()).rejects.toThrow("append: true");
});
