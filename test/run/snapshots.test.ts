import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { Checker } from "../../compiler/analysis/index.js";
import { sqlFromText } from "../../compiler/base/sql.js";
import { runUnitTests } from "../../compiler/commands/test/index.js";
import { compileProject } from "../../compiler/dataform/compile.js";
import { dataformJson } from "../../compiler/dataform/json.js";
import { diskFiles } from "../../compiler/dataform/project/disk.js";
import { runPlan } from "../../compiler/run/index.js";
import { planRun } from "../../compiler/run/plan.js";
import { LocalWarehouse } from "../../compiler/warehouse/local/index.js";
import { ENGINES, projectOn } from "../support/engines.js";
import { codeBlocks } from "../support/manual.js";
import { planned, wordsOf } from "../support/plan.js";
import { actionIn, project } from "../support/project.js";

const snapshot = (config) => `config { type: "snapshot", uniqueKey: "id", ${config} }\nSELECT * FROM \${ref("people")}`;
const people = (...rows) =>
  `config { type: "view" }\nSELECT * FROM UNNEST(ARRAY<STRUCT<id INT64, city STRING, seen DATE>>[${rows.join(", ")}])`;
/** A time of this century's runs shows as "run", and one that a row gave as its day. */
const shown = (time) => `IF(${time} < '2021-01-01', FORMAT_TIMESTAMP('%d', ${time}), IF(${time} IS NULL, '', 'run'))`;
const VERSIONS = `SELECT FORMAT('%t %t %s-%s', id, city, ${shown("valid_from")}, ${shown("valid_to")})
  FROM analytics.past ORDER BY id, valid_from`;

async function snapshotOn(engine, config) {
  const shop = await projectOn(engine, { past: snapshot(config) });
  const runOn = async (rows, options?) => {
    shop.write({ people: people(...rows) });
    return actionIn(await shop.run(options), "past");
  };
  return { ...shop, runOn, versions: async () => (await shop.rows(VERSIONS)).flat() };
}

const compiled = (files) => compileProject(diskFiles(project(files).folder), {});

describe.each(ENGINES)("on %s", (engine) => {
  test("versions follow updatedAt, through a move, a departure, a return and a full refresh", async () => {
    const shop = await snapshotOn(engine, 'updatedAt: "seen", assertions: { rowConditions: ["city != \'Nowhere\'"] }');
    await shop.runOn(["(1, 'York', '2020-01-01')", "(2, 'Bath', '2020-01-02')", "(NULL, 'Ely', NULL)"]);
    expect(actionIn(await shop.run(), "past").status).toBe("unchanged");
    await shop.runOn(["(1, 'Hull', '2020-01-05')", "(NULL, 'Rye', NULL)"]);
    const late = ["(1, 'Stale', '2020-01-03')", "(2, 'Bath', '2020-01-02')", "(NULL, 'Rye', NULL)"];
    expect(wordsOf((await shop.runOn(late, { fullRefresh: true })).diagnostics)).toContain("is a snapshot");
    const history = [
      ...["NULL Ely run-run", "NULL Rye run-"],
      ...["1 York 01-05", "1 Hull 05-"],
      ...["2 Bath 02-run", "2 Bath run-"],
    ];
    expect(await shop.versions()).toEqual(history);

    for (const [rows, problem] of [
      [[], "gave no rows"],
      [["(1, 'A', '2020-01-08')", "(1, 'B', '2020-01-09')"], "same uniqueKey (id)"],
      [["(1, 'Nowhere', '2020-01-08')"], "was not published"],
    ] as const) {
      expect(wordsOf((await shop.runOn(rows)).diagnostics)).toContain(problem);
    }
    expect(await shop.versions()).toEqual(history);
  });

  test("only checked columns start a version, ignored deletes stay current, and a new column is taken", async () => {
    const storage = 'partitionBy: "DATE(valid_from)", requirePartitionFilter: true';
    const shop = await snapshotOn(engine, `checkColumns: ["city"], deletes: "ignore", ${storage}`);
    await shop.runOn(["(1, NULL, NULL)", "(2, 'Bath', NULL)", "(3, NULL, NULL)"]);
    shop.write({
      people: people("(1, 'York', NULL)", "(3, NULL, '2020-01-01')").replace("SELECT *", "SELECT *, 7 AS age"),
    });
    expect(actionIn(await planned(shop), "past").columnChanges).toMatchObject([{ name: "age" }]);
    await shop.run();
    const all = "SELECT FORMAT('%t', (id, city, seen, age, valid_to IS NULL)) FROM analytics.past";
    expect((await shop.rows(`${all} WHERE valid_from > '2020-01-01' ORDER BY id, valid_from`)).flat()).toEqual([
      "(1, NULL, NULL, NULL, false)",
      "(1, York, NULL, 7, true)",
      "(2, Bath, NULL, NULL, true)",
      "(3, NULL, NULL, NULL, true)",
    ]);
    expect(wordsOf((await shop.runOn(["(1, 'Ely', NULL)"])).diagnostics)).toContain("drops age");
  });
});

test("a first run on an empty source makes no table, and a table that becomes a snapshot keeps its rows", async () => {
  const shop = await snapshotOn("local", 'updatedAt: "seen"');
  expect((await shop.runOn([])).status).toBe("failed");
  await expect(shop.versions()).rejects.toThrow();
  shop.write({ past: 'config { type: "incremental" }\nSELECT * FROM ${ref("people")}' });
  await shop.runOn(["(1, 'York', '2020-01-01')"]);
  shop.write({ past: snapshot('updatedAt: "seen"') });
  await shop.runOn(["(1, 'Hull', '2020-01-05')"]);
  expect(await shop.versions()).toEqual(["1 York 01-05", "1 Hull 05-"]);
});

test.each([
  ["", "either updatedAt or checkColumns"],
  ['updatedAt: "seen", checkColumns: "all"', "Only one of"],
  ['checkColumns: "all", onSchemaChange: "SYNCHRONIZE"', "discard its history"],
])("the config { %s } is refused", (config, problem) => {
  expect(wordsOf(compiled({ people: people(), past: snapshot(config) }).diagnostics)).toContain(problem);
});

test("the compiled graph has a snapshot's keys, and check knows its columns", () => {
  const compilation = compiled({
    people: people(),
    past: snapshot('checkColumns: "all", fields: { id: "INT64", city: "STRING", seen: "DATE" }'),
    typo: snapshot('checkColumns: ["cty"]'),
    reader: 'config { type: "view" }\nSELECT valid_to FROM ${ref("past")}',
  });
  expect(dataformJson(compilation).tables).toContainEqual(
    expect.objectContaining({ type: "snapshot", uniqueKey: ["id"], checkColumns: "all", deletes: "close" }),
  );
  const { actions } = new Checker(compilation, { loads: new Map(), fixtures: new Map(), diagnostics: [] }).checkAll({});
  expect(Object.fromEntries(actions.map(({ action, status }) => [action.target.name, status]))).toEqual({
    people: "passed",
    past: "passed",
    typo: "failed",
    reader: "passed",
  });
});

test("the manual's unit test of a later run passes, and so does one of a first run", async () => {
  const [history, later] = codeBlocks("docs/snapshots.md", "sqlx");
  const { folder } = project({
    customers: 'config { type: "declaration" }',
    history,
    later,
    first: `config { type: "test", dataset: "customer_history" }
      input "customers" { SELECT 1 AS id, 'York' AS city, DATE '2024-01-01' AS updated_at }
      SELECT 1 AS id, TIMESTAMP '2024-01-01' AS valid_from, CAST(NULL AS TIMESTAMP) AS valid_to`,
  });
  const results = await runUnitTests(compileProject(diskFiles(folder), {}), { projectFolder: folder });
  expect(results.map(({ status, diagnostics }) => status + wordsOf(diagnostics))).toEqual(["passed", "passed"]);
});

test("read as of each past run, a snapshot equals its source as it then was", async () => {
  const row = fc.tuple(
    fc.constantFrom("1", "2", "3", "NULL"),
    fc.constantFrom("'a'", "''", "NULL"),
    fc.constantFrom("1.5", "NULL", "CAST('NaN' AS FLOAT64)"),
    fc.constantFrom("[1]", "[1, 2]", "[]", "NULL"),
  );
  const state = fc.uniqueArray(row, { selector: ([id]) => id, maxLength: 4 });
  const { graph } = compiled({ people: 'config { type: "declaration" }', past: snapshot('checkColumns: "all"') });
  const [source, past] = graph.actions.map(({ target }) => `\`${target.project}.${target.dataset}.${target.name}\``);

  const holds = async (states) => {
    const warehouse = await LocalWarehouse.open({ path: ":memory:" });
    const rows = async (sql) => (await warehouse.execute(sqlFromText(sql))).rows.flat();
    const contents = (from) => rows(`SELECT FORMAT('%T', (id, text, number, list)) FROM ${from} ORDER BY 1`);
    const seen = [];
    try {
      for (const state of states) {
        const values = state.map((one) => `(${one.join(", ")})`).join(", ");
        await rows(`CREATE OR REPLACE TABLE ${source} AS SELECT * FROM
          UNNEST(ARRAY<STRUCT<id INT64, text STRING, number FLOAT64, list ARRAY<INT64>>>[${values}])`);
        const { actions } = await runPlan(await planRun(graph, warehouse, { projectFolder: "." }), warehouse, {});
        expect(actions[0].status).toBe(state.length > 0 ? "built" : "failed");
        const [time] = await rows("SELECT CAST(CURRENT_TIMESTAMP() AS STRING)");
        if (state.length > 0) seen.push({ time, expected: await contents(source) });
      }
      for (const { time, expected } of seen) {
        const asOf = `${past} WHERE valid_from <= '${time}' AND (valid_to IS NULL OR valid_to > '${time}')`;
        expect(await contents(asOf)).toEqual(expected);
      }
    } finally {
      await warehouse.close();
    }
  };
  const settings = { numRuns: 3, seed: Number(process.env.SEED ?? 1), endOnFailure: true };
  await fc.assert(fc.asyncProperty(fc.array(state, { minLength: 6, maxLength: 6 }), holds), settings);
});
