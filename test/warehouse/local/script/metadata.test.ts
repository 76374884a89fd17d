import { describe, expect, test } from "@jest/globals";
import { Checker } from "../../../../compiler/analysis/index.js";
import { readSources } from "../../../../compiler/analysis/sources.js";
import { metadataColumns, SCHEMA_VIEWS } from "../../../../compiler/googlesql/analysis/metadata.js";
import { compile } from "../../../../compiler/index.js";
import { table } from "../../../commands/ci/support.js";
import { actionIn, project } from "../../../support/project.js";
import { check } from "./support.js";

describe("keys", () => {
  const KEYS = `CREATE TABLE d.shop (town STRING, n INT64, PRIMARY KEY (town, n) NOT ENFORCED);
    CREATE TABLE d.sale (id INT64 PRIMARY KEY NOT ENFORCED, n INT64, town STRING,
      CONSTRAINT at_shop FOREIGN KEY (n, town) REFERENCES d.shop (n, town) NOT ENFORCED);\n`;
  const NAMES = "SELECT constraint_name, constraint_type FROM d.INFORMATION_SCHEMA.TABLE_CONSTRAINTS ORDER BY 1";
  test.each([
    [NAMES, ["sale.at_shop,FOREIGN KEY", "sale.pk$,PRIMARY KEY", "shop.pk$,PRIMARY KEY"]],
    [`ALTER TABLE d.sale DROP PRIMARY KEY, DROP CONSTRAINT at_shop; ${NAMES}`, ["shop.pk$,PRIMARY KEY"]],
    [
      `CREATE OR REPLACE TABLE d.sale AS SELECT 1 AS n;
        ALTER TABLE d.sale ADD FOREIGN KEY (n) REFERENCES d.shop (n) NOT ENFORCED; ${NAMES}`,
      ["sale.fk$1,FOREIGN KEY", "shop.pk$,PRIMARY KEY"],
    ],
    [
      `SELECT column_name, ordinal_position, position_in_unique_constraint FROM d.INFORMATION_SCHEMA.KEY_COLUMN_USAGE
        WHERE table_name = 'sale' ORDER BY 1`,
      ["id,1,null", "n,1,2", "town,2,1"],
    ],
    [
      `SELECT table_name, column_name FROM d.INFORMATION_SCHEMA.CONSTRAINT_COLUMN_USAGE
        WHERE constraint_name = 'sale.at_shop' ORDER BY 2`,
      ["shop,n", "shop,town"],
    ],
  ])("%s", (script, expected) => check(KEYS + script, expected));
});

describe("metadata", () => {
  const TABLES = "CREATE TABLE d.t AS SELECT 1 AS n; INSERT d.t VALUES (2); CREATE VIEW d.v AS FROM d.t;\n";
  test.each([
    [
      "SELECT table_id, row_count, type, last_modified_time >= creation_time, size_bytes FROM d.__TABLES__ ORDER BY 1",
      ["t,2,1,true,null", "v,0,2,true,null"],
    ],
    ["SELECT COUNT(*) FROM d.__TABLES_SUMMARY__", ["2"]],
    ["FROM e.__TABLES__", /Dataset e was not found/],
    ["SELECT total_rows, total_logical_bytes FROM d.INFORMATION_SCHEMA.PARTITIONS", ["2,null"]],
    [
      `CREATE TABLE d.c (s STRING COLLATE 'und:ci');
        SELECT collation_name FROM d.INFORMATION_SCHEMA.COLUMNS WHERE table_name = 'c'`,
      ["und:ci"],
    ],
  ])("%s", (script, expected) => check(TABLES + script, expected));

  test("a run gives each view the columns that check expects", async () => {
    const views = Object.keys(SCHEMA_VIEWS);
    const from = (view: string) => `${view.startsWith("SCHEMATA") ? "`region-eu`" : "analytics"}.INFORMATION_SCHEMA`;
    const shop = project(Object.fromEntries(views.map((view) => [view, table(`SELECT * FROM ${from(view)}.${view}`)])));
    expect((await shop.run()).ok).toBe(true);
    const built = await shop.rows(`SELECT table_name, STRING_AGG(column_name ORDER BY ordinal_position)
      FROM analytics.INFORMATION_SCHEMA.COLUMNS GROUP BY 1`);
    const namesIn = (name: string) => metadataColumns({ dataset: "INFORMATION_SCHEMA", name }).map((one) => one.name);
    expect(Object.fromEntries(built)).toEqual(Object.fromEntries(views.map((view) => [view, namesIn(view).join()])));
  });

  test("a dataset exists if the run builds in it or it has fixtures, and no other does", async () => {
    const counts = (dataset: string) => table(`SELECT SUM(row_count) AS n FROM ${dataset}.__TABLES__`);
    const files = {
      "fixtures/raw/t.csv": "n\n1\n2\n",
      own: counts("analytics"),
      raw: counts("raw"),
      crm: counts("crm"),
    };
    const shop = project(files);
    expect(await shop.statuses({ actions: ["own"] })).toEqual({ own: "built" });
    const report = await shop.run();
    expect(actionIn(report, "own").status).toBe("built");
    expect(actionIn(report, "crm").diagnostics).toMatchObject([{ message: "Dataset crm was not found." }]);
    expect(await shop.rows("FROM analytics.raw")).toEqual([["2"]]);
  });
});

const external = (rest: string) =>
  `config { type: "operations", hasOutput: true }
  CREATE EXTERNAL TABLE \${self()} (sku STRING) ${rest} OPTIONS (format = "CSV", uris = ["gs://b/*"])`;

test.each([
  ["SELECT table_name, ddl, nmae FROM raw.INFORMATION_SCHEMA.TABLES", "", ["nmae"]],
  ["SELECT row_count, nmae FROM `p.raw.__TABLES__`", "", ["nmae"]],
  ["SELECT nmae FROM `region-eu`.INFORMATION_SCHEMA.JOBS", "", []],
  ['SELECT sku, _FILE_NAME AS path, nmae FROM ${ref("files")}', "", ["nmae"]],
  ['SELECT sku, day, nmae FROM ${ref("files")}', "WITH CONNECTION us.c WITH PARTITION COLUMNS (day DATE)", ["nmae"]],
  ['SELECT sku, nmae FROM ${ref("files")}', "WITH PARTITION COLUMNS", []],
])("check knows the columns in %s %s", async (sql, rest, unknown) => {
  const { folder } = project({ files: external(rest), reader: table(sql) });
  const compilation = compile(folder);
  const { diagnostics } = new Checker(compilation, await readSources(compilation.graph, folder)).checkAll();
  const errors = diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
  expect(errors).toEqual(unknown.map((name) => expect.stringContaining(name)));
});
