import { describe, test } from "@jest/globals";
import { check } from "./support.js";

describe("a snapshot", () => {
  const TAKEN = "CREATE TABLE d.t AS SELECT 1 AS n; CREATE SNAPSHOT TABLE d.s CLONE d.t; INSERT d.t VALUES (2);\n";
  test.each([
    ["FROM d.s", ["1"]],
    ["CREATE SNAPSHOT TABLE IF NOT EXISTS d.s CLONE d.t; FROM d.s", ["1"]],
    ["CREATE SNAPSHOT TABLE d.s CLONE d.t", /already exists/],
    ["CREATE OR REPLACE TABLE d.t CLONE d.s; INSERT d.t VALUES (3); SELECT SUM(n) FROM d.t", ["4"]],
    ["DELETE d.s WHERE TRUE", /is a snapshot, so it cannot be changed/],
    ["ALTER TABLE d.s ADD COLUMN m INT64", /is a snapshot, so it cannot be changed/],
    ["DROP TABLE d.s", /is a snapshot table, not a table/],
    ["DROP SNAPSHOT TABLE d.t", /is a table, not a snapshot table/],
    ["DROP SNAPSHOT TABLE d.s; DROP SNAPSHOT TABLE IF EXISTS d.s; FROM d.s", /was not found/],
    ["CREATE SNAPSHOT TABLE d.u CLONE d.t FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP()", /not supported/],
    [
      "SELECT table_name, table_type, base_table_name FROM d.INFORMATION_SCHEMA.TABLES ORDER BY 1",
      ["s,SNAPSHOT,t", "t,BASE TABLE,null"],
    ],
    ["SELECT table_name FROM d.INFORMATION_SCHEMA.TABLE_SNAPSHOTS", ["s"]],
  ])("%s", (script, expected) => check(TAKEN + script, expected));
});

describe("a table partitioned by ingestion time", () => {
  const LOG = `CREATE TABLE d.t (n INT64) PARTITION BY DATE(_PARTITIONTIME);
    INSERT d.t (_PARTITIONTIME, n) VALUES (TIMESTAMP '2021-03-04', 1);\n`;
  test.each([
    ["SELECT *, _PARTITIONDATE FROM d.t", ["1,2021-03-04"]],
    ["INSERT d.t (n) VALUES (2); SELECT n FROM d.t WHERE _PARTITIONDATE >= CURRENT_DATE() - 1", ["2"]],
    [
      "ALTER TABLE d.t ADD COLUMN m INT64; UPDATE d.t SET m = 5 WHERE TRUE; SELECT *, _PARTITIONDATE FROM d.t",
      ["1,5,2021-03-04"],
    ],
    ["CREATE TABLE d.u CLONE d.t; SELECT _PARTITIONDATE FROM d.u", ["2021-03-04"]],
    ["INSERT d.t VALUES (2)", /needs a list of columns/],
    ["INSERT d.t (_PARTITIONTIME) VALUES ('2021-03-04 05:00:00')", /must be the start of a partition/],
    [
      "CREATE TABLE d.u (n INT64) PARTITION BY TIMESTAMP_TRUNC(_PARTITIONTIME, HOUR); SELECT _PARTITIONDATE FROM d.u",
      /_PARTITIONDATE/,
    ],
    ["CREATE TABLE d.u PARTITION BY _PARTITIONDATE AS FROM d.t", /cannot be partitioned by ingestion time/],
    ["ALTER TABLE d.t SET OPTIONS (require_partition_filter = TRUE); FROM d.t", /requires a filter/],
    [
      "SELECT column_name, ordinal_position, is_hidden FROM d.INFORMATION_SCHEMA.COLUMNS",
      ["n,1,NO", "_PARTITIONTIME,null,YES"],
    ],
  ])("%s", (script, expected) => check(LOG + script, expected));
});

describe("INFORMATION_SCHEMA", () => {
  const partitions = (
    partitionBy,
    values,
  ) => `CREATE TABLE d.t ${partitionBy} AS SELECT x FROM UNNEST([${values}]) AS x;
    SELECT partition_id, total_rows FROM d.INFORMATION_SCHEMA.PARTITIONS ORDER BY 1`;
  const OPTIONS = `CREATE TABLE d.t (s STRUCT<a INT64 OPTIONS (description = 'first')>)
    OPTIONS (description = 'a "b"', labels = [('k', 'v')], expiration_timestamp = CURRENT_TIMESTAMP() + INTERVAL 1 DAY);`;
  test.each([
    [partitions("", "1, 2"), ["null,2"]],
    [
      partitions(
        "PARTITION BY DATE_TRUNC(x, MONTH) OPTIONS (require_partition_filter = TRUE)",
        "DATE '2020-05-01', '2020-05-31', '1950-01-01', NULL",
      ),
      ["202005,2", "__NULL__,1", "__UNPARTITIONED__,1"],
    ],
    [
      partitions("PARTITION BY RANGE_BUCKET(x, GENERATE_ARRAY(-5, 20, 10))", "-5, 4, 5, 20"),
      ["-5,2", "5,1", "__UNPARTITIONED__,1"],
    ],
    [
      `${OPTIONS} SELECT option_value FROM d.INFORMATION_SCHEMA.TABLE_OPTIONS WHERE option_type != 'TIMESTAMP' ORDER BY option_name`,
      ['"a \\"b\\""', '[STRUCT("k", "v")]'],
    ],
    [
      `${OPTIONS} FROM d.INFORMATION_SCHEMA.TABLE_OPTIONS`,
      /does not keep the value of the option expiration_timestamp/,
    ],
    [
      `${OPTIONS} SELECT field_path, data_type, description FROM d.INFORMATION_SCHEMA.COLUMN_FIELD_PATHS`,
      ["s,STRUCT<a INT64>,null", "s.a,INT64,first"],
    ],
    ["CREATE VIEW d.v AS SELECT 1 AS n; SELECT view_definition FROM d.INFORMATION_SCHEMA.VIEWS", ["SELECT 1 AS n"]],
    [
      "CREATE FUNCTION d.f(n INT64) RETURNS INT64 AS (n); SELECT routine_type, data_type FROM d.INFORMATION_SCHEMA.ROUTINES",
      ["FUNCTION,INT64"],
    ],
    [
      "CREATE SCHEMA d OPTIONS (location = 'EU'); SELECT location FROM `region-eu`.INFORMATION_SCHEMA.SCHEMATA WHERE schema_name = 'd'",
      ["EU"],
    ],
    ["CREATE SCHEMA d OPTIONS (location = 'EU'); FROM INFORMATION_SCHEMA.SCHEMATA |> WHERE schema_name = 'd'", []],
  ])("%s", (script, expected) => check(script, expected));
});
