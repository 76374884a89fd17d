import { expect, test } from "@jest/globals";
import { compileProject } from "../../compiler/dataform/compile.js";
import { memoryFiles } from "../../compiler/dataform/project/files.js";
import { renderAction } from "../../compiler/lower/index.js";

function rendered(sqlx) {
  const files = memoryFiles({
    "workflow_settings.yaml": "defaultProject: p\ndefaultDataset: d\n",
    "definitions/t.sqlx": sqlx,
  });
  return renderAction(compileProject(files).graph.actions[0])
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
