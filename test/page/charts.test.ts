import { expect, test } from "@jest/globals";
import { Checker } from "../../compiler/analysis/index.js";
import { compileFiles } from "../support/compile.js";
import { project } from "../support/project.js";
import { pageOf, table } from "./support.js";

const SALES = `SELECT * FROM UNNEST([
  STRUCT(2 AS month, 'Feb' AS name, 30 AS total), (10, 'Oct', NULL), (1, 'Jan', 10), (3, 'Mar', 20)])`;

test.each([
  ['{ values: "total" }', "A chart needs a type"],
  ['{ type: "pie", values: "total" }', 'chart.type must be one of "figure", "bar", "line"'],
  ['{ type: "figure" }', "A chart needs values"],
  ['{ type: "figure", values: { label: "Total" } }', "needs a column"],
  ['{ type: "figure", values: "total", by: "name" }', "takes no by"],
  ['{ type: "line", values: "total" }', "A line chart needs by"],
  ['{ type: "bar", values: "total", by: "name", limit: 101 }', "from 1 to 100"],
  ['{ type: "bar", values: "total", by: "name", titel: "x" }', 'There is no key "chart.titel"'],
])("compiling refuses %s", (chart, message) => {
  const [problem] = compileFiles({ "sales.sqlx": table(SALES, `\nchart: ${chart}`) }).diagnostics;
  expect(problem).toMatchObject({ severity: "error", message: expect.stringContaining(message), place: { line: 2 } });
});

test.each([
  ['{ type: "bar", by: "NAME", values: "Total" }', []],
  ['{ type: "figure", values: "name" }', []],
  ['{ type: "bar", by: "name", values: "totl" }', ["The table has no column totl to chart."]],
  ['{ type: "line", by: "month", values: "name" }', ["A line chart needs numbers, and name is STRING."]],
])("check knows the columns of %s", (chart, messages) => {
  const compilation = compileFiles({ "sales.sqlx": table(SALES, `chart: ${chart}`) });
  const { diagnostics } = new Checker(compilation, {
    loads: new Map(),
    fixtures: new Map(),
    diagnostics: [],
  }).checkAll();
  expect(diagnostics.map(({ message }) => message)).toEqual(messages);
});

test("each kind of chart takes its rows in its own order, and a new chart rebuilds nothing", async () => {
  const shop = project({ sales: table(SALES) });
  await shop.run();
  const charts = [
    { type: "figure", values: "total" },
    { type: "bar", by: "name", values: "total", limit: 2, position: 1 },
    { type: "bar", by: "name", orderBy: "month", values: "total", position: 2 },
    { type: "line", by: ["month", "name"], values: "total", limit: 3, position: 3 },
  ];
  shop.write({ sales: table(SALES, `chart: ${JSON.stringify(charts)}`) });
  expect(await shop.statuses()).toEqual({ sales: "unchanged" });
  const { data } = await pageOf(shop.folder);
  const shown = data.charts.map(
    ({ data: { found, absence } }) =>
      absence ?? found.rows.map(({ label, cells }) => `${label}=${cells[0]}`).join(", "),
  );
  expect(shown).toEqual([
    "Feb=30, Mar=20",
    "Jan=10, Feb=30, Mar=20, Oct=null",
    "2 Feb=30, 3 Mar=20, 10 Oct=null",
    "A figure needs a table of one row, and this one has 4.",
  ]);
});
