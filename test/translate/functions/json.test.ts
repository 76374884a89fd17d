import { describe, test } from "@jest/globals";
import fc from "fast-check";
import { agreeOn, expectFailures, expectValues } from "./text-checks.js";

const raw = String.raw;

describe("extracting from a STRING", () => {
  expectValues([
    [`JSON_QUERY('{"z": [1.50, 1E2], "z": null}', '$')`, `'{"z":[1.50,1E2],"z":null}'`],
    [
      `[JSON_VALUE('{"p": 9.90}', '$.p'), JSON_VALUE('{"p": [1]}', '$.p'), JSON_QUERY('[null]', '$[0]')]`,
      "['9.90', NULL, NULL]",
    ],
    [
      `[JSON_VALUE('{"p": 1, oops', '$.p'), JSON_VALUE('{"n": NaN, "p": 1}', '$.p'), JSON_VALUE("{'p': 1}", '$.p')]`,
      "['1', NULL, '1']",
    ],
    [`JSON_VALUE('{"p": {}, "p": {"q": 2}}', '$.p.q')`, "'2'"],
    [
      `[JSON_VALUE('{"x.y/": [5]}', '$."x.y/"[0]'), JSON_EXTRACT_SCALAR('{"x.y": {"z": 6}}', "$['x.y'][z]")]`,
      "['5', '6']",
    ],
    [`JSON_QUERY_ARRAY('[{"k": 1}, null, "s"]')`, `['{"k":1}', 'null', '"s"']`],
    [`JSON_VALUE_ARRAY('[true, null, "s"]')`, "['true', NULL, 's']"],
    ["JSON_VALUE_ARRAY('[1, [2]]') IS NULL", "TRUE"],
  ]);
  expectFailures([
    ["JSON_VALUE('{}', 'p')", "must start with $"],
    [`JSON_VALUE('{}', "$['p']")`, "not valid"],
    ["JSON_EXTRACT('{}', '$..p')", "not valid"],
    ["JSON_QUERY(REPEAT('[', 5000), '$')", "levels deep"],
  ]);
});

describe("extracting from JSON", () => {
  expectValues([
    [`[(JSON '{"p": [1e30, null]}').p[0], (JSON '{"p": [1e30, null]}')['p'][1]]`, "[JSON '1e+30', JSON 'null']"],
    [`[(JSON '[7]')['0'] IS NULL, (JSON '{"0": 7}')[0] IS NULL, (JSON '[7]')[-1] IS NULL]`, "[TRUE, TRUE, TRUE]"],
    ["[JSON_VALUE(JSON '1.50'), JSON_VALUE(JSON '1e-7'), JSON_VALUE(JSON 'null')]", "['1.5', '1e-07', NULL]"],
    [`JSON_QUERY(JSON '[{"k": 1}, [{"k": 2}]]', 'lax $.k')`, "JSON '[1]'"],
    [`JSON_QUERY(JSON '[{"k": 1}, [{"k": 2}]]', 'lax recursive $.k[0]')`, "JSON '[1, 2]'"],
    [
      `JSON_KEYS(JSON '{"b": [{"c": 1}], "a.x": {"d": {"e": 1}}}', 2, mode => 'lax')`,
      `['"a.x"', '"a.x".d', 'b', 'b.c']`,
    ],
    [
      `[JSON_CONTAINS(JSON '[1, {"k": [2, 3]}]', JSON '[{"k": [3.0]}]'), JSON_CONTAINS(JSON '[[1]]', JSON '1')]`,
      "[TRUE, FALSE]",
    ],
    [`JSON_FLATTEN(JSON '[[1], {"k": [2]}]')`, `[JSON '1', JSON '{"k": [2]}']`],
    ["[JSON_TYPE(JSON '-1'), JSON_TYPE(JSON 'null'), JSON_TYPE(NULL)]", "['number', 'null', NULL]"],
  ]);
});

describe("converting", () => {
  expectValues([
    [`(INT64(JSON '2e1'), FLOAT64(JSON '3'), BOOL(JSON 'false'), STRING(JSON '"é"'))`, "(20, 3.0, FALSE, 'é')"],
    [
      `[LAX_INT64(JSON '-2.5'), LAX_INT64(JSON '"7.5"'), LAX_INT64(JSON 'true'), LAX_INT64(JSON '1e19')]`,
      "[-3, 8, 1, NULL]",
    ],
    [`[LAX_STRING(JSON '2.0'), LAX_STRING(JSON '[]'), LAX_STRING(JSON 'true')]`, "['2', NULL, 'true']"],
    [`LAX_BOOL_ARRAY(JSON '["TRUE", "yes", 0.0]')`, "[TRUE, NULL, FALSE]"],
    [`[LAX_FLOAT64(JSON '"-inf"'), LAX_FLOAT64(JSON 'true')]`, "[CAST('-inf' AS FLOAT64), NULL]"],
    ["SAFE.STRING(JSON '1')", "NULL"],
    ["PARSE_JSON('[0.12345678901234567890]', wide_number_mode => 'round')", "JSON '[0.12345678901234568]'"],
  ]);
  expectFailures([
    ["INT64(JSON '9223372036854775808')", "INT64"],
    ["BOOL(JSON 'null')", "BOOL"],
    ["FLOAT64(JSON '9007199254740993', wide_number_mode => 'exact')", "FLOAT64"],
    ["FLOAT64(JSON '1', wide_number_mode => 'Round')", "wide_number_mode"],
    ["PARSE_JSON('[0.12345678901234567890]')", "loss of precision"],
    ["PARSE_JSON('[1,]')", "not valid JSON"],
  ]);
});

describe("encoding", () => {
  expectValues([
    [
      "TO_JSON_STRING(STRUCT(9007199254740993 AS z, NUMERIC '1.5' AS a, 2.0, CAST('nan' AS FLOAT64), b'fo' AS b))",
      `'{"z":"9007199254740993","a":"1.5","":2,"":"NaN","b":"Zm8="}'`,
    ],
    [
      "TO_JSON_STRING((TIMESTAMP '2020-01-02 03:04:05.6', INTERVAL 90 MINUTE, RANGE<DATE> '[2020-01-02, NULL)'))",
      `'{"":"2020-01-02T03:04:05.600Z","":"PT1H30M","":{"start":"2020-01-02","end":null}}'`,
    ],
    [
      `TO_JSON_STRING(JSON '{"k": [1, {}], "s": ",["}', TRUE)`,
      raw`'{\n  "k": [\n    1,\n    {}\n  ],\n  "s": ",["\n}'`,
    ],
    [
      raw`TO_JSON_STRING(STRUCT('a"\n\u2028' AS s, 'é' AS t, [DATE '0001-02-03', NULL] AS d, ARRAY<BOOL>[] AS e, (-1, TRUE)))`,
      raw`'{"s":"a\\"\\n\\u2028","t":"é","d":["0001-02-03",null],"e":[],"":{"":-1,"":true}}'`,
    ],
    ["[TO_JSON_STRING(NULL), TO_JSON_STRING(1, NULL)]", "['null', NULL]"],
    ["TO_JSON(STRUCT(NUMERIC '1.5' AS z, 2.0 AS a, 3 AS a))", `JSON '{"a": 2.0, "z": 1.5}'`],
    ["TO_JSON([1, 9007199254740993], stringify_wide_numbers => TRUE)", `JSON '[1, "9007199254740993"]'`],
    ["[JSON_ARRAY(), JSON_ARRAY(NULL, [1]), JSON_OBJECT()]", "[JSON '[]', JSON '[null, [1]]', JSON '{}']"],
    ["[JSON_OBJECT('k', 1, 'k', 2), JSON_OBJECT(['k'], [TRUE])]", `[JSON '{"k": 1}', JSON '{"k": true}']`],
  ]);
  expectFailures([
    ["TO_JSON(NUMERIC '123456789012.123456789')", "loss of precision"],
    ["JSON_OBJECT(NULL, 1)", "cannot be NULL"],
    ["JSON_OBJECT(1, 1)", "must be a STRING"],
    ["JSON_OBJECT(['k'], [1, 2])", "as many keys as values"],
  ]);
});

describe("changing", () => {
  expectValues([
    [`JSON_SET(JSON '{"n": 1}', '$.k[1].m', 2, '$.n.m', 3, NULL, 4)`, `JSON '{"k": [null, {"m": 2}], "n": 1}'`],
    [`JSON_SET(JSON '{"n": null}', '$.n', 2, '$.k', 3, create_if_missing => FALSE)`, `JSON '{"n": 2}'`],
    ["JSON_ARRAY_APPEND(JSON '[null, 1]', '$[0]', [2, 3], '$[1]', 4)", "JSON '[[2, 3], 1]'"],
    ["JSON_ARRAY_INSERT(JSON '[1]', '$[2]', [2], insert_each_element => FALSE)", "JSON '[1, null, [2]]'"],
    ["JSON_ARRAY_INSERT(JSON 'null', '$[1]', CAST(NULL AS ARRAY<INT64>))", "JSON 'null'"],
    [`JSON_REMOVE(JSON '[1, {"k": 2}, 3]', '$[0]', '$[0].k', '$[9]')`, "JSON '[{}, 3]'"],
    [
      `JSON_STRIP_NULLS(JSON '{"j": null, "k": [null, {"m": null}]}', '$.k', remove_empty => TRUE)`,
      `JSON '{"j": null, "k": null}'`,
    ],
    [`JSON_STRIP_NULLS(JSON '[null, {"m": null}]', include_arrays => FALSE)`, "JSON '[null, {}]'"],
  ]);
  expectFailures([
    ["JSON_REMOVE(JSON '[]', '$')", "cannot be $"],
    ["JSON_SET(JSON '[]', '$[99999999999]', 1)", "at most"],
    ["JSON_SET(JSON '[]', '$[0]', 1, '$[1]')", "followed by a value"],
  ]);
});

const SCALARS =
  raw`0 -0 7 1.5 1.50 10.0 1E2 1e-7 0.00001 0.0000001 1e15 1e21 123456789012345678901 0.1234567890123456789 true null
  NaN 'q' "s" "" "\u00e9\/\n" "\u001f" "\ud83d\ude00" "\u2028" "null" "[1.50]"`.split(/\s+/);

const { document } = fc.letrec<{ document: string; member: string }>((tie) => ({
  document: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...SCALARS),
    fc.array(tie("document"), { maxLength: 2 }).map((elements) => `[${elements.join(", ")}]`),
    fc.array(tie("member"), { maxLength: 3 }).map((members) => `{${members.join(",")}}`),
  ),
  member: fc.tuple(fc.constantFrom("k", "k", "0"), tie("document")).map(([key, value]) => `"${key}": ${value}`),
}));

// A path that is not a constant goes to the routine.
test.each(["$", "$.k", "$[0]", "$.k.k", "$[1].k"])("DuckDB and the routines agree at %s", async (path) => {
  const calls = (at: string) =>
    ["JSON_QUERY", "JSON_VALUE", "JSON_QUERY_ARRAY", "JSON_VALUE_ARRAY"]
      .flatMap((name) => [`${name}(a, ${at})`, `${name}(SAFE.PARSE_JSON(a, wide_number_mode => 'round'), ${at})`])
      .join(", ");
  const rows = fc.sample(document, { numRuns: 400 }).map((a) => ({ a }));
  await agreeOn(rows, `(${calls(`'${path}'`)})`, `(${calls(`IF(a = '', '', '${path}')`)})`);
});
