import { expect, test } from "@jest/globals";
import { compile } from "../../compiler/index.js";
import { project } from "../support/project.js";

const VARS = "dataform.projectConfig.vars";
const view = (sql, config = "") => `config { type: "view", ${config} }\n${sql}`;

test.each([
  [{ v: view(`SELECT\n'\${${VARS}.contry}' AS c`) }, ["definitions/v.sqlx:3 contry"]],
  [
    { v: view(`js { const { unheard } = ${VARS}; }\nSELECT '\${"at " + unheard}' AS c`) },
    ["definitions/v.sqlx:2 unheard"],
  ],
  [{ v: view("SELECT 1 AS n", `schema: "sales_" + ${VARS}.contry`) }, ["definitions/v.sqlx:1 contry"]],
  [
    { "definitions/v.js": `publish("v").query(\`SELECT '\${${VARS}.unheard}' AS c\`);` },
    ["definitions/v.js:1 unheard"],
  ],
  [
    { "includes/env.js": `module.exports = { where: ${VARS}.unheard };`, v: view("SELECT '${env.where}' AS c") },
    ["includes/env.js:1 unheard"],
  ],
  [{ v: view(`SELECT '\${${VARS}.unheard ?? "UK"}' AS c, 'undefined' AS d, '\${${VARS}.country}' AS e`) }, []],
  [{ v: view(`SELECT \${when(${VARS}.unheard, "'x'", "'undefined'")} AS c`) }, []],
])("a var that is not set is named if it ends up in an action: %j", (files, expected) => {
  const { diagnostics } = compile(project(files).folder, { overrides: { vars: { country: "FR" } } });
  const found = diagnostics.map(({ place, message }) => `${place?.file}:${place?.line} ${message.split(" ")[2]}`);
  expect(found).toEqual(expected);
  expect(diagnostics.filter(({ severity }) => severity !== "warning")).toEqual([]);
});

test("a run refuses an action that would publish the word, and only such a one", async () => {
  const shop = project({ v: view(`SELECT '\${${VARS}.region}' AS c`), other: view("SELECT 1 AS n") });
  await expect(shop.run()).rejects.toThrow("analytics.v cannot run. The var region is not set");
  expect(await shop.statuses({ actions: ["other"] })).toEqual({ other: "built" });
  expect((await shop.run({ overrides: { vars: { region: "undefined" } } })).ok).toBe(true);
});
