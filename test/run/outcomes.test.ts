import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { sqlFromText } from "../../compiler/base/sql.js";
import { exportTables } from "../../compiler/commands/export/index.js";
import { runQuery } from "../../compiler/commands/query.js";
import { compile } from "../../compiler/index.js";
import { readLastRun } from "../../compiler/run/last-run.js";
import { ENGINES, projectOn } from "../support/engines.js";

const stock = (units) => `config { type: "table", assertions: { nonNull: ["units"] } }\nSELECT ${units} AS units`;

describe.each(ENGINES)("on %s", (engine) => {
  async function shop() {
    const made = await projectOn(engine, {
      stock: stock(1),
      total: 'config { type: "table" }\nSELECT SUM(units) AS units FROM ${ref("stock")}',
      apart: 'config { type: "table" }\nSELECT 1 AS n',
    });
    await made.run();
    return {
      ...made,
      request: { ...made.options, projectFolder: made.folder, settings: compile(made.folder).settings },
    };
  }

  test("export names the tables that a failure left behind, until it is mended", async () => {
    const { folder, write, run, open, request } = await shop();
    const warnings = async (lastRun?) => {
      const options = { out: join(folder, "out"), format: "csv" as const, lastRun };
      const files = await open((warehouse) => exportTables(compile(folder).graph, warehouse, options));
      return files.flatMap(({ warning }) => warning?.message ?? []);
    };
    write({ stock: stock("CAST(NULL AS INT64)") });
    await run();
    expect(await warnings()).toEqual([
      expect.stringMatching(/^analytics.stock is left from before a failed audit/),
      expect.stringMatching(/^analytics.total depends on analytics.stock, which is left/),
    ]);
    write({ stock: stock("ERROR('no stock') + 1") });
    await run();
    expect((await warnings(readLastRun(request)))[0]).toMatch(/^analytics.stock is left from before/);
    write({ stock: stock(1) });
    await run();
    expect(await warnings(readLastRun(request))).toEqual([]);
  });

  test("a script that fails halfway says which of its changes are stored", async () => {
    const { request } = await shop();
    const script = `INSERT analytics.apart VALUES (2);
      BEGIN TRANSACTION; INSERT analytics.total VALUES (2);
      SELECT ERROR('stop')`;
    const { diagnostics } = await runQuery(sqlFromText(script), request).catch((error) => error);
    expect(diagnostics.at(-1).message).toContain("their changes to analytics.apart are stored");
  });
});

test("an INSERT that BigQuery has committed is no failure, though its result cannot be read", async () => {
  const { rows, open, standIn } = await projectOn("stand-in", {});
  await rows("CREATE SCHEMA d; CREATE TABLE d.t (n INT64)");
  standIn.faultFor = ({ path, query }) =>
    path.includes("/queries/") && query.maxResults !== "0" ? "denied" : undefined;
  const { notices } = await open((warehouse) => warehouse.execute(sqlFromText("INSERT d.t VALUES (1)")));
  standIn.faultFor = undefined;
  expect([notices, await rows("FROM d.t")]).toEqual([[expect.stringContaining("The rows were changed")], [["1"]]]);
});
