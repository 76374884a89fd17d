import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { exportTables } from "../../compiler/commands/export/index.js";
import { planMigration } from "../../compiler/commands/migrate/index.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { invalidate } from "../../compiler/run/invalidate.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { project } from "../support/project.js";

const routine = (sql, config = "") => `config { type: "operations", hasOutput: true, ${config} }\n${sql}`;
const fee = (cents, config?) => routine(`CREATE OR REPLACE FUNCTION \${self()}(n INT64) AS (n + ${cents})`, config);
const FILES = {
  fee: fee(5),
  orders: `config { type: "table" }\nSELECT n FROM UNNEST([10, 20]) AS n`,
  above: routine(
    'CREATE OR REPLACE TABLE FUNCTION ${self()}(least INT64) AS SELECT ${ref("fee")}(n) AS n FROM ${ref("orders")} WHERE n > least',
  ),
  tidy: routine(
    "CREATE OR REPLACE PROCEDURE ${self()}() BEGIN SELECT 1; END",
    'schema: "tools", description: "Tidies."',
  ),
  bills: 'config { type: "table" }\nSELECT n FROM ${ref("above")}(10)',
};
const compiled = (folder) => compileProject(diskFiles(folder));
const builtIn = (statuses) =>
  Object.keys(statuses)
    .filter((name) => statuses[name] === "built")
    .sort();

describe.each(ENGINES)("routines on %s", (engine) => {
  test("they are skipped until they change, and then their readers are rebuilt", async () => {
    const { statuses, write, rows, open, folder } = await projectOn(engine, FILES);
    expect(builtIn(await statuses())).toEqual(["above", "bills", "fee", "orders", "tidy"]);
    expect(builtIn(await statuses())).toEqual([]);

    write({ fee: fee(7) });
    expect(builtIn(await statuses({ actions: ["bills"] }))).toEqual([]);
    expect(builtIn(await statuses())).toEqual(["above", "bills", "fee"]);
    expect(await rows("SELECT n FROM analytics.bills")).toEqual([["27"]]);

    write({ fee: fee(7, 'description: "Adds the fee."') });
    expect(builtIn(await statuses())).toEqual(["fee"]);
    const { graph } = compiled(folder);
    const { target } = graph.actions.find((action) => action.target.name === "fee")!;
    expect(await open((warehouse) => warehouse.describeRoutine(target, "function"))).toMatchObject({
      description: "Adds the fee.",
    });

    await rows("CREATE OR REPLACE FUNCTION analytics.fee(n INT64) AS (0)");
    await open((warehouse) => invalidate(graph, warehouse, { actions: ["tidy"] }));
    expect(builtIn(await statuses())).toEqual(["fee", "tidy"]);
    expect(await rows("SELECT analytics.fee(1)")).toEqual([["8"]]);
  });

  test("export and migrate take them for no tables", async () => {
    const { run, open, folder } = await projectOn(engine, FILES);
    await run();
    const compilation = compiled(folder);
    const out = join(folder, "out");
    await open(async (warehouse) => {
      const files = await exportTables(compilation.graph, warehouse, { out, format: "csv" });
      expect(files.map(({ name }) => name)).toEqual(["analytics.orders", "analytics.bills"]);
      expect((await planMigration(compilation, warehouse, {})).unbuilt).toEqual([]);
    });
    expect(existsSync(join(out, "bills.csv"))).toBe(true);
  });

  test("a function that fails its assertion is not kept, and other statements run every time", async () => {
    const { statuses, write, rows } = await projectOn(engine, {
      ...FILES,
      adds_six: 'config { type: "assertion" }\nSELECT 1 AS wrong FROM UNNEST([1]) WHERE ${ref("fee")}(0) != 6',
      noisy: routine(
        "CREATE OR REPLACE FUNCTION ${self()}() AS (1); CREATE OR REPLACE TABLE analytics.log AS SELECT 1 AS n",
      ),
    });
    const refused = { fee: "failed", adds_six: "failed", bills: "blocked", noisy: "built" };
    expect(await statuses()).toMatchObject(refused);
    await expect(rows("SELECT analytics.fee(0)")).rejects.toThrow();
    write({ fee: fee(6) });
    expect(await statuses()).toMatchObject({ fee: "built", adds_six: "passed", bills: "built" });
    write({ fee: fee(7) });
    expect(await statuses()).toMatchObject(refused);
    expect(await rows("SELECT analytics.fee(0)")).toEqual([["6"]]);
    write({ fee: fee(6) });
    expect(await statuses()).toMatchObject({ fee: "unchanged", adds_six: "passed", bills: "unchanged" });
  });
});

test("a selection defines a function that is missing", async () => {
  expect(builtIn(await project(FILES).statuses({ actions: ["bills"] }))).toEqual(["above", "bills", "fee", "orders"]);
});

test.each([
  ["create aggregate function if not exists analytics.it(n INT64) AS (SUM(n))", "function"],
  ["CREATE /* new */ TABLE FUNCTION `shop`.analytics.`it`() AS SELECT 1 AS n", "table function"],
  ['EXECUTE IMMEDIATE "CREATE PROCEDURE ${self()}() BEGIN END"', "procedure"],
  ["CREATE FUNCTION analytics.helper() AS (1); CREATE TABLE ${self()} AS SELECT 1 AS n", undefined],
  ["-- CREATE FUNCTION ${self()}()\nCREATE TABLE ${self()} (n INT64)", undefined],
])("the output of %s is known without running it", (sql, kind) => {
  expect(compiled(project({ it: routine(sql) }).folder).graph.actions[0]).toMatchObject({ routine: kind });
});

test("a definition that fails its audit never has the routine's name", async () => {
  const audit = 'config { type: "assertion" }\nSELECT 1 AS wrong FROM UNNEST([1]) WHERE ${ref("fee")}(0) != 5';
  const shop = await projectOn("stand-in", { fee: fee(5), audit });
  await shop.run();
  const defined = [];
  shop.standIn.faultFor = ({ body }) =>
    void defined.push(
      ...(/CREATE OR REPLACE FUNCTION (`.*?`)/.exec(body?.configuration?.query?.query)?.slice(1) ?? []),
    );
  shop.write({ fee: fee(7) });
  expect(await shop.statuses()).toEqual({ fee: "failed", audit: "failed" });
  expect(defined).toEqual(["`shop.analytics.sqlxc_stage_fee`"]);
  await expect(shop.rows("SELECT analytics.sqlxc_stage_fee(0)")).rejects.toThrow();
});
