import { describe, expect, test } from "@jest/globals";
import { check, freshDataset } from "./support.js";

const TABLE = "CREATE TABLE d.t (a INT64 NOT NULL, b STRING DEFAULT 'x') CLUSTER BY a; INSERT d.t (a) VALUES (1);\n";

describe("a table that requires a partition filter", () => {
  const DAYS = `CREATE TABLE d.t PARTITION BY day OPTIONS (require_partition_filter = true)
    AS SELECT DATE '2024-01-01' AS day, 1 AS n; CREATE VIEW d.v AS SELECT day AS sold, n FROM d.t;\n`;
  const UNFILTERED = /^3: .*t requires a filter on its partitioning column, day/;
  test.each([
    ["SELECT n FROM d.t", UNFILTERED],
    ["CREATE TABLE d.u AS SELECT day FROM d.t WHERE n = 1", UNFILTERED],
    ["SELECT n FROM d.v", UNFILTERED],
    ["SELECT n FROM d.t WHERE day > '2023-01-01'", ["1"]],
    ["WITH w AS (FROM d.v) SELECT n FROM w WHERE sold = '2024-01-01'", ["1"]],
    ["WITH a AS (FROM d.t), b AS (FROM a) SELECT 2", ["2"]],
    ["SELECT n FROM d.t LIMIT 0", []],
    ["SELECT n FROM d.t WHERE 1 = 0", []],
    ["SELECT n FROM d.t WHERE 1 = 1", UNFILTERED],
    ["CREATE TABLE d.u CLONE d.t; ALTER TABLE d.t ADD COLUMN m INT64; SELECT 2", ["2"]],
  ])("%s", (script, expected) => check(DAYS + script, expected));
});

describe("tables and views", () => {
  test.each([
    ["CREATE TABLE d.t (z INT64)", /^2: .*already exists/],
    ["CREATE TABLE IF NOT EXISTS d.t AS SELECT 5 AS z; FROM d.t", ["1,x"]],
    ["CREATE OR REPLACE TABLE d.t AS SELECT a + 1 AS z FROM d.t; FROM d.t", ["2"]],
    ["CREATE TABLE d.u LIKE d.t; INSERT d.u (a) VALUES (2); FROM d.u", ["2,x"]],
    ["CREATE TABLE d.u CLONE d.t; DELETE d.t WHERE TRUE; FROM d.u", ["1,x"]],
    ["CREATE TABLE d.u COPY d.t; INSERT d.u (b) VALUES ('y')", /Required field a/],
    ["CREATE TABLE d.u (x FLOAT64, y DATE) AS SELECT 1, '2024-01-01'; SELECT x / 2, y FROM d.u", ["0.5,2024-01-01"]],
    ["CREATE TABLE d.u AS SELECT (1, 2) AS s; SELECT s._field_2 FROM d.u", ["2"]],
    ["CREATE TABLE d.u AS SELECT 1", /column 1 has none/],
    ["CREATE TABLE d.u AS SELECT a, b AS A FROM d.t", /two columns called A/],
    ["CREATE TABLE d.u AS SELECT 1 AS _TABLE_SUFFIX", /keeps names like/],
    ["CREATE TABLE u (a INT64)", /must be qualified/],
    ["CREATE TABLE d.u (at_ TIMESTAMP) PARTITION BY at_", /cannot be partitioned/],
    ["CREATE TABLE d.u (f FLOAT64) CLUSTER BY f", /cannot be clustered/],
    ["CREATE TABLE d.u CLUSTER BY a AS (SELECT a FROM d.t ORDER BY a)", /ORDER BY query cannot be clustered/],
    ["CREATE TABLE d.u (s STRING COLLATE 'de:ci')", /collation de:ci is not supported/],
    ["CREATE TABLE d.u (g GEOGRAPHY); INSERT d.u VALUES (ST_GEOGPOINT(1, 2)); FROM d.u", ["POINT(1 2)"]],
    ["CREATE TEMP TABLE u AS FROM d.t; UPDATE u SET a = 2 WHERE TRUE; FROM _SESSION.u", ["2,x"]],
    ["CREATE VIEW d.v (n) AS SELECT a FROM d.t; INSERT d.t (a) VALUES (2); SELECT SUM(n) FROM d.v", ["3"]],
    ["CREATE MATERIALIZED VIEW d.v AS SELECT COUNT(*) AS n FROM d.t; FROM d.v", ["1"]],
    ["CREATE TEMP TABLE u (a INT64); CREATE VIEW d.v AS FROM u", /Table u was not found/],
    ["BEGIN DECLARE x INT64; CREATE VIEW d.v AS SELECT x; END", /Unrecognized name: x/],
    ["CREATE OR REPLACE VIEW d.t AS SELECT 1 AS a", /is a table, so a view cannot/],
    ["DROP TABLE d.t; FROM d.t", /was not found/],
    ["DROP TABLE IF EXISTS d.u; DROP TABLE d.u", /was not found/],
    ["DROP VIEW IF EXISTS d.t", /is a table, not a view/],
    ["DROP SCHEMA d", /is not empty/],
    ["DROP SCHEMA d CASCADE; CREATE SCHEMA d; FROM d.t", /was not found/],
    ["CREATE SCHEMA IF NOT EXISTS d; CREATE SCHEMA d", /already exists/],
    ["SET @@dataset_id = 'd'; CREATE TABLE u AS FROM t; FROM d.u", ["1,x"]],
  ])("%s", (statements, expected) => check(TABLE + statements, expected));

  test("a temporary table ends with its script", async () => {
    const run = freshDataset();
    await run("CREATE TEMP TABLE u (a INT64)");
    await check("FROM u", /was not found/, run);
  });
});

describe("ALTER", () => {
  test.each([
    ["ADD COLUMN c ARRAY<INT64>, ADD COLUMN IF NOT EXISTS b INT64", "SELECT b, ARRAY_LENGTH(c) FROM d.t", ["x,0"]],
    ["ADD COLUMN b INT64", "", /two columns called b/],
    ["ADD COLUMN c INT64 NOT NULL", "", /cannot be NOT NULL/],
    ["DROP COLUMN b, DROP COLUMN IF EXISTS z", "FROM d.t", ["1"]],
    ["DROP COLUMN a", "", /clustered by it/],
    ["RENAME COLUMN b TO c", "INSERT d.t (a) VALUES (2); SELECT c FROM d.t", ["x", "x"]],
    ["RENAME TO u", "FROM d.u", ["1,x"]],
    [
      "ALTER COLUMN a DROP NOT NULL, ALTER COLUMN b SET DEFAULT 'y'",
      "INSERT d.t (a) VALUES (NULL); FROM d.t",
      ["1,x", "null,y"],
    ],
    ["ALTER COLUMN b SET DATA TYPE INT64", "", /cannot change b from STRING to INT64/],
    ["ADD PRIMARY KEY (a) NOT ENFORCED", "FROM d.t", ["1,x"]],
    ["SET OPTIONS (description = 'kept')", "FROM d.t", ["1,x"]],
  ])("%s", (actions, then, expected) => check(`${TABLE}ALTER TABLE d.t ${actions}; ${then}`, expected));

  test("a temporary table's column widens", () =>
    check(
      "CREATE TEMP TABLE t AS SELECT 3 AS a; ALTER TABLE t ALTER COLUMN a SET DATA TYPE BIGNUMERIC; SELECT a / 2 FROM t",
      ["1.5"],
    ));

  test("IF EXISTS passes over a missing table", () => check("ALTER TABLE IF EXISTS d.t DROP COLUMN a", []));
});

describe("functions", () => {
  test.each([
    ["CREATE TEMP FUNCTION Twice(x ANY TYPE) AS (x + x); SELECT TWICE(2), twice(0.25)", ["4,0.5"]],
    ["CREATE TEMP FUNCTION f(x FLOAT64) RETURNS STRING LANGUAGE js AS 'return `<${x}>`'; SELECT f(1.5)", ["<1.5>"]],
    ["CREATE TEMP AGGREGATE FUNCTION f(x INT64) AS (SUM(x) + 1); SELECT f(x) FROM UNNEST([1, 2]) AS x", ["4"]],
    ["CREATE TABLE FUNCTION d.f(n INT64) AS SELECT x FROM UNNEST([1, 2]) AS x WHERE x > n; FROM d.f(1)", ["2"]],
    ["CREATE FUNCTION d.f(x INT64) AS (\ny)", /^2: Unrecognized name: y/],
    ["CREATE FUNCTION d.f() RETURNS INT64 AS ('a')", /must be INT64/],
    ["CREATE FUNCTION d.f() AS (1); CREATE FUNCTION d.f() AS (2)", /already exists/],
    ["CREATE FUNCTION d.f() AS (1); DROP FUNCTION d.f; DROP FUNCTION d.f", /was not found/],
    ["CREATE TEMP FUNCTION f() AS (KLL_QUANTILES.EXTRACT_POINT_INT64(b'', 0.5)); SELECT 1", ["1"]],
    [
      "CREATE TEMP FUNCTION f() RETURNS INT64 LANGUAGE js OPTIONS (library = ['gs://a/b.js']) AS ''; SELECT f()",
      /not supported/,
    ],
  ])("%s", (script, expected) => check(script, expected));

  test("a stored function outlasts its script", async () => {
    const run = freshDataset();
    await run("CREATE FUNCTION d.f(x INT64) AS ((x + 1) * (x - 1))");
    await check("SELECT `p.d.f`(3)", ["8"], run);
  });
});

describe("INFORMATION_SCHEMA", () => {
  const COLUMNS = "column_name, ordinal_position, is_nullable, data_type, is_partitioning_column, column_default";
  test.each([
    [
      `${TABLE}CREATE VIEW d.v AS FROM d.t;
      SELECT table_catalog, table_name, table_type FROM d.INFORMATION_SCHEMA.TABLES ORDER BY 2`,
      ["p,t,BASE TABLE", "p,v,VIEW"],
    ],
    [
      `CREATE TABLE d.t (a DATE NOT NULL, b ARRAY<STRUCT<c STRING(3)>>, e INT64 DEFAULT 1) PARTITION BY a;
      SELECT ${COLUMNS} FROM \`p.d\`.INFORMATION_SCHEMA.COLUMNS ORDER BY 2`,
      ["a,1,NO,DATE,YES,NULL", "b,2,NO,ARRAY<STRUCT<c STRING(3)>>,NO,NULL", "e,3,YES,INT64,NO,1"],
    ],
    [`${TABLE}SELECT table_name FROM region-us.INFORMATION_SCHEMA.TABLES WHERE table_schema = 'd'`, ["t"]],
    ["CREATE SCHEMA d; SELECT COUNT(*) FROM d.INFORMATION_SCHEMA.TABLES", ["0"]],
    ["SELECT COUNT(*) FROM d.INFORMATION_SCHEMA.TABLES", /Dataset \w+ was not found/],
    ["FROM d.INFORMATION_SCHEMA.JOBS", /INFORMATION_SCHEMA.JOBS is not supported/],
  ])("%s", (script, expected) => check(script, expected));
});

describe("statements for BigQuery alone", () => {
  test("a grant is reported as not applied", async () => {
    const { notices } = await freshDataset()(
      "SELECT 1;\nGRANT `roles/bigquery.dataViewer` ON TABLE d.t TO 'user:a@b.c'",
    );
    expect(notices).toEqual([expect.stringMatching(/^query:2:1: GRANT was not applied/)]);
  });

  test.each([
    ["CREATE MODEL d.m OPTIONS (model_type = 'linear_reg') AS SELECT 1 AS label", /CREATE MODEL is not supported/],
    ["EXPORT DATA OPTIONS (uri = 'gs://a/*') AS SELECT 1", /EXPORT DATA is not supported/],
    ["LOAD DATA INTO d.t FROM FILES (uris = ['gs://a'])", /LOAD DATA is not supported/],
    ["SET @@time_zone = 'Asia/Tokyo'", /time zone other than UTC/],
  ])("%s is refused", (script, expected) => check(script, expected));
});
