import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, jest, test } from "@jest/globals";
import { sqlxc } from "../support/command.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { project } from "../support/project.js";

const SECRET = "s3cret";
const HEADER = "id,day,amount,note\n";
const SHOP = {
  "sales.csv": `${HEADER}1,2024-09-30,5,${SECRET}\n2,2024-10-01,7,${SECRET}\n`,
  raw: 'config { type: "load", from: "sales.csv" }',
  sales: `config { type: "incremental", uniqueKey: ["id"], assertions: { rowConditions: ["amount < 100"] },
      rules: [{ name: "Small", reason: "Test", owner: "Sales", when: "amount < 6" }] }
    SELECT * FROM \${ref("raw")}`,
  daily: `config { type: "table", bigquery: { partitionBy: "day" }, partitionInputs: { sales: "day" } }
    SELECT day, SUM(amount) AS amount FROM \${ref("sales")} GROUP BY day`,
};

describe.each(ENGINES)("on %s", (engine) => {
  test("the history counts what each run did, tells why October changed, and holds no cell", async () => {
    const shop = await projectOn(engine, SHOP);
    await shop.run();
    shop.write({ "sales.csv": `${HEADER}2,2024-10-01,8,${SECRET}\n3,2024-10-02,1,${SECRET}\n` });
    await shop.run();
    await shop.run();
    shop.write({ "sales.csv": `${HEADER}4,2024-11-01,500,${SECRET}\n` });
    await shop.run();

    const ofSales = await shop.rows(`SELECT run.ok, a.status, a.row_count, a.rows_added, a.rows_changed, a.error_code,
        a.rules[SAFE_OFFSET(0)].row_count, run.bytes_billed IS NULL
      FROM analytics.sqlxc_history AS run, UNNEST(actions) AS a WHERE a.name = 'analytics.sales' ORDER BY run.started_at`);
    const isFree = engine === "local";
    expect(ofSales).toEqual([
      [true, "built", "2", "2", "0", null, "1", isFree],
      [true, "built", "3", "1", "1", null, "2", isFree],
      [false, "failed", null, null, null, "audit-failed", null, isFree],
    ]);
    expect(JSON.stringify(await shop.rows("FROM analytics.sqlxc_history"))).not.toContain(SECRET);

    const { stdout } = await shop.sqlxc(["history", "daily", "--from", "2024-10-02", "--to", "2024-10"]);
    expect(stdout.trim().split("\n").slice(2)).toEqual([
      expect.stringMatching(/built .*analytics.sales changed \(analytics.raw: sales.csv changed\).*2024-10-02/),
    ]);
  });
});

test("a table's history goes on across a rename, and a rollback there keeps the new name", async () => {
  const config = 'type: "incremental", uniqueKey: ["n"]';
  const shop = await projectOn("local", { t: `config { ${config} }\nSELECT 1 AS n` });
  await shop.run();
  shop.write({ t: `config { ${config}, name: "u", renamedFrom: "t" }\nSELECT 2 AS n` });
  await shop.run();
  await shop.rollBack("u");
  expect(await shop.rows("FROM analytics.u")).toEqual([["1"]]);
  const { runs } = JSON.parse((await shop.sqlxc(["history", "u", "--json"])).stdout);
  expect(runs.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "analytics.u rolled back",
    "analytics.u built",
    "analytics.t built",
  ]);
});

test("the local history drops its oldest runs", async () => {
  const shop = await projectOn("local", { t: 'config { type: "table" }\nSELECT 1 AS n' });
  const count = async () => (await shop.rows("SELECT COUNT(*) FROM analytics.sqlxc_history"))[0][0];
  await shop.run();
  await shop.run({ force: true });
  await shop.rows(`INSERT analytics.sqlxc_history SELECT run.* REPLACE (TIMESTAMP_SUB(started_at, INTERVAL n SECOND) AS started_at)
    FROM analytics.sqlxc_history AS run, UNNEST(GENERATE_ARRAY(1, 11000)) AS n`);
  await shop.run({ force: true });
  expect(await count()).toBe("20001");
  const now = Date.now;
  jest.spyOn(Date, "now").mockImplementation(() => now() + 401 * 86_400_000);
  await shop.run({ force: true });
  jest.restoreAllMocks();
  expect(await count()).toBe("1");
});

test("a table of the user's own with that name is left as it is", async () => {
  const shop = await projectOn("local", { sqlxc_history: 'config { type: "table" }\nSELECT 1 AS n' });
  expect((await shop.run()).notices).toEqual([expect.stringContaining("missing from the history")]);
  expect(await shop.rows("FROM analytics.sqlxc_history")).toEqual([["1"]]);
});

test("a run that is stopped is in the history", async () => {
  const shop = await projectOn("local", { t: 'config { type: "table" }\nSELECT 1 AS n' });
  await shop.run({ signal: AbortSignal.abort() });
  expect(await shop.rows("SELECT ok, actions[0].status FROM analytics.sqlxc_history")).toEqual([[false, "blocked"]]);
});

test("--on-failure gets the JSON of a run that fails or cannot start, and of no other", async () => {
  const shop = await projectOn("local", { t: 'config { type: "table" }\nSELECT 1 AS n' });
  const file = join(shop.folder, "failure.json");
  const run = () => shop.sqlxc(["run", "--json", "--on-failure", "cat > failure.json; echo sent; exit 3"]);
  expect([(await run()).status, existsSync(file)]).toEqual([0, false]);

  shop.write({ t: 'config { type: "table" }\nSELECT ERROR("$(touch ran) `touch ran`") AS n' });
  const { status, stdout, stderr } = await run();
  expect([status, stderr]).toEqual([1, expect.stringMatching(/sent\n.*exit code 3/)]);
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ ...JSON.parse(stdout), ok: false });
  expect(existsSync(join(shop.folder, "ran"))).toBe(false);

  shop.write({ t: "config { type: " });
  await run();
  expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({
    ok: false,
    diagnostics: [{ code: "unclosed-brace" }],
  });
});

test("the local INFORMATION_SCHEMA hides the history, but no table whose name ends as its does", async () => {
  const shop = project({
    "sqlxc.yaml": "environments: { dev: { namePrefix: dev } }",
    old_sqlxc_history: 'config { type: "table" }\nSELECT 1 AS n',
  });
  await shop.run({ env: "dev" });
  const sql = "SELECT table_name FROM analytics.INFORMATION_SCHEMA.TABLES";
  expect(sqlxc(shop.folder, ["query", sql, "--csv", "--env", "dev"]).stdout).toBe(
    "table_name\ndev_old_sqlxc_history\n",
  );
});
