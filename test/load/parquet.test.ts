import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { scratchFolder } from "../support/command.js";
import { failureOf, load, loadFrom, runDuck } from "./support.js";

async function loadQueries(queries, config) {
  const folder = scratchFolder();
  for (const [index, query] of queries.entries()) await runDuck(`COPY (${query}) TO '${folder}/${index}.parquet'`);
  return loadFrom(folder, config);
}

test("Parquet's types become BigQuery's", async () => {
  const { columns, rows } = await loadQueries([
    `SELECT 1::INT AS "Order id", 1.5::FLOAT AS f, 1.25 AS d, 0.123456789012 AS fine, TIMESTAMPTZ '2024-01-02 03:04:05Z' AS ts,
      [{n: 1::SMALLINT}] AS items, MAP {'k': 1} AS m, '{"b":1,"a":2}'::JSON AS j, 'x'::BLOB AS b`,
  ]);
  expect(columns).toBe(
    "Order_id INT64, f FLOAT64, d NUMERIC, fine BIGNUMERIC, ts TIMESTAMP, items ARRAY<STRUCT<n INT64>>, " +
      "m ARRAY<STRUCT<key STRING, value INT64>>, j JSON, b BYTES",
  );
  expect(rows).toEqual([
    [
      "1",
      1.5,
      "1.25",
      "0.123456789012",
      "2024-01-02T03:04:05Z",
      [{ n: "1" }],
      [{ key: "k", value: "1" }],
      '{"a":2,"b":1}',
      "eA==",
    ],
  ]);
});

test("fields convert, and files are lined up", async () => {
  const { columns, rows } = await loadQueries(
    ["SELECT '2024-01-02' AS d, 1 AS n", "SELECT 2.5 AS N, NULL::DATE AS d"],
    {
      fields: { d: "DATE" },
    },
  );
  expect([columns, rows]).toEqual([
    "d DATE, n NUMERIC",
    [
      ["2024-01-02", "1"],
      [null, "2.5"],
    ],
  ]);
});

test("what cannot be loaded is named", async () => {
  expect(await failureOf(loadQueries(["SELECT unnest([1.0, NULL, 2.5]) AS n"], { fields: { n: "INT64" } }))).toMatch(
    /^0.parquet: Column n holds "2.5" in row 3, which is not a valid INT64/,
  );
  expect(await failureOf(loadQueries(["SELECT [[1]] AS n"]))).toMatch(/a type that BigQuery lacks/);
  expect(await failureOf(load({ "a.parquet": "a,b\n1,2\n" }))).toMatch(/^a.parquet: The file is not Parquet/);
  expect(await failureOf(load({ "a.parquet": "", "b.csv": "" }))).toMatch(/one format/);
});

test("a column that cannot be decoded is named, with its file and encoding", async () => {
  const folder = scratchFolder();
  const path = `${folder}/a.parquet`;
  await runDuck(`COPY (SELECT range AS price, 1 AS id FROM range(500)) TO '${path}'`);
  writeFileSync(path, readFileSync(path).fill(0xff, 4, 40));
  expect(await failureOf(loadFrom(folder))).toMatch(/^a.parquet: Column price cannot be read: .* encoding \(PLAIN\)/);
});

test("for an error table, a value that cannot be converted comes with its text and the reason", async () => {
  const config = { fields: { n: "INT64" }, keepsOriginals: true };
  expect((await loadQueries(["SELECT unnest(['1', 'x', NULL]) AS n"], config)).rows).toEqual([
    ["1", "1", null],
    [null, "x", "n is not a valid INT64"],
    [null, null, null],
  ]);
});
