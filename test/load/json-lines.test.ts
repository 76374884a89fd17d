import { gzipSync } from "node:zlib";
import { expect, test } from "@jest/globals";
import { check, failureOf, load } from "./support.js";

test("nested and repeated columns are inferred from all rows", () =>
  check(
    {
      "a.jsonl.gz": gzipSync(
        '\uFEFF{"id":1,"code":"007","price":20.0,"user":{"name":"Ann"},"items":[{"n":1}]}\r\n\n' +
          '{"ID":2,"at":"2024-01-02T10:00:00+01:00","user":{"age":30},"items":null,"any":[[1]]}',
      ),
    },
    {},
    "id INT64, code STRING, price FLOAT64, user STRUCT<name STRING, age INT64>, items ARRAY<STRUCT<n INT64>>, at TIMESTAMP, any JSON",
    [
      ["1", "007", 20, { name: "Ann", age: null }, [{ n: "1" }], null, null],
      ["2", null, null, { name: null, age: "30" }, [], "2024-01-02T09:00:00Z", "[[1]]"],
    ],
  ));

test("no digit is lost", () =>
  check(
    { "a.jsonl": '{"exact":12345678901234567890.123456789,"id":123456789012345678901,"n":9007199254740993}' },
    { fields: { exact: "NUMERIC" } },
    "exact NUMERIC, id STRING, n INT64",
    [["12345678901234567890.123456789", "123456789012345678901", "9007199254740993"]],
  ));

test("fields convert what they name", () =>
  check(
    { "a.ndjson": '{"Sold on":"21/03/2024","n":"12","raw":{"b":1,"a":"1"},"code":5,"big":"1e40"}' },
    { fields: { n: "INT64", SoldOn: "DATE", raw: "JSON", code: "STRING", big: "STRING" }, dateOrder: "DMY" },
    "n INT64, SoldOn DATE, raw JSON, code STRING, big STRING",
    [["12", "2024-03-21", '{"a":"1","b":1}', "5", "1e40"]],
  ));

test("one array of records is read, however it is cut into pieces", async () => {
  const records = Array.from({ length: 2000 }, (_, id) => ({ id, text: 'a "], {\\', tags: ["x"] }));
  const { rows } = await load({ "a.json": JSON.stringify(records, null, 2) });
  expect(rows).toEqual(records.map(({ id, text, tags }) => [String(id), text, tags]));
});

test("a time that is marked as UTC is a TIMESTAMP", async () => {
  const row = { a: "2024-05-01 23:30:00 UTC", b: { c: ["2024-05-01T23:30:00+00:00"] }, d: "2024-05-01T23:30:00" };
  const { columns } = await load({ "a.jsonl": JSON.stringify(row) });
  expect(columns).toBe("a TIMESTAMP, b STRUCT<c ARRAY<TIMESTAMP>>, d DATETIME");
});

test("more rows than one chunk holds", async () => {
  const lines = Array.from({ length: 5000 }, (_, id) => JSON.stringify({ id, tags: [`tag number ${id} of many`] }));
  const { rows } = await load({ "a.jsonl": lines.join("\n") });
  expect([rows.length, rows.at(-1)]).toEqual([5000, ["4999", ["tag number 4999 of many"]]]);
});

test.each([
  ['{"a":1}\n\n{"a":2.5}', { a: "INT64" }, /^a.jsonl:3: Column a holds 2.5, which is not a valid INT64/],
  ['{"a":{"b":["x"]}}', { a: "STRUCT<b ARRAY<DATE>>" }, /^a.jsonl:1: Column a.b holds "x"/],
  ['{"a":{"b":1,"c":2}}', { a: "STRUCT<b INT64>" }, /^a.jsonl:1: The row has a.c/],
  ['{"a":[1,null]}', {}, /^a.jsonl:1: .* cannot hold null/],
  ['{"a":1,"A":2}', {}, /^a.jsonl:1: The row has A twice/],
  ['{"a":1}\n{"a":', {}, /^a.jsonl:2: The line is not one whole JSON object/],
  ['[\n{"a":1},\n{\n"a":"x"}]', { a: "INT64" }, /^a.jsonl:3: Column a holds "x"/],
  ['[\n{"a":1},\n{"a":2}', {}, /^a.jsonl:3: The JSON array is never closed/],
  ['[{"a":1}]\n[{"a":2}]', {}, /^a.jsonl:2: More text follows/],
  ['[{"a":1} {"a":2}]', {}, /^a.jsonl:1: The array's element is not one whole JSON object/],
  ['{"a":1}', { b: "INT64" }, /has no column b/],
  [`{"a":${"[".repeat(600)}${"]".repeat(600)}}`, {}, /nested more than 500/],
  ["", {}, /has no rows/],
])("what cannot be loaded is named: %#", async (contents, fields, expected) => {
  expect(await failureOf(load({ "a.jsonl": contents }, { fields }))).toMatch(expected);
});
