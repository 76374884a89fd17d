import { expect, test } from "@jest/globals";
import { compileProject } from "../../compiler/dataform/compile.js";
import { memoryFiles } from "../../compiler/dataform/project/files.js";
import { laterPlan, lower, renderAction } from "../../compiler/lower/index.js";

function compiled(sqlx) {
  const files = memoryFiles({
    "workflow_settings.yaml": "defaultProject: p\ndefaultDataset: d\n",
    "definitions/t.sqlx": sqlx,
  });
  return compileProject(files).graph.actions[0];
}

function rendered(sqlx) {
  return renderAction(compiled(sqlx))
    .text.replace(/\s*\n\s*/g, "\n")
    .trim();
}

test("a table is created with its layout and options", () => {
  const layout = `partitionBy: "DATE(ts)", clusterBy: ["a", "b"], partitionExpirationDays: 3, labels: { team: "till" }`;
  expect(rendered(`config { type: "table", bigquery: { ${layout} } }\nSELECT 1`))
    .toBe(`CREATE OR REPLACE TABLE \`p.d.t\`
PARTITION BY DATE(ts)
CLUSTER BY a, b
OPTIONS (partition_expiration_days = 3, labels = [('team', 'till')]) AS
SELECT 1;`);
});

test("a materialized view is created as one", () => {
  expect(rendered('config { type: "view", materialized: true }\nSELECT 1')).toMatch(
    /^CREATE OR REPLACE MATERIALIZED VIEW/,
  );
});

test.each([
  ["SELECT 1", "SELECT 1;"],
  ["SELECT 1;", "SELECT 1;"],
  ["SELECT 1; -- done", "SELECT 1; -- done"],
  ["SELECT 1 -- one;", "SELECT 1 -- one;\n;"],
  ["SELECT '--'", "SELECT '--';"],
  ["-- nothing yet", "-- nothing yet"],
])("the statement %j ends as %j", (statement, expected) => {
  expect(rendered(statement)).toBe(expected);
});

test("an operation that comes to a lone semicolon is left out", () => {
  const sqlx =
    'config { type: "view" }\npre_operations { ${when(false, "SELECT 2")}; }\npost_operations { /* none */ ; }\nSELECT 1';
  expect(rendered(sqlx)).toBe("CREATE OR REPLACE VIEW `p.d.t` AS\nSELECT 1;");
});

test.each([
  ['type: "table"', "replace", "replace"],
  ['type: "incremental"', "replace", "append"],
  ['type: "incremental", uniqueKey: ["id"]', "replace", "merge"],
  ['type: "operations"', "script", "script"],
])("with %s, the first run writes by %s, and later ones by %s", (config, first, later) => {
  const action = compiled(`config { ${config} }\nSELECT 1 AS id`);
  expect([lower(action).write.kind, laterPlan(action).write.kind]).toEqual([first, later]);
});

test("a later plan has the operations, the query and the effects of a later run", () => {
  const action = compiled(`config { type: "incremental" }
    pre_operations { \${when(incremental(), "DELETE FROM d.t WHERE id < 0", "SELECT 1")} }
    SELECT id FROM d.events`);
  const { before, effects } = laterPlan(action);
  expect(before.map(({ text }) => text.trim())).toEqual(["DELETE FROM d.t WHERE id < 0"]);
  expect(effects().reading.mentions.map(({ table }) => table.name)).toEqual(["events"]);
  expect([lower(action).effects().usesItself, effects().usesItself]).toEqual([false, true]);
});
