import { afterAll, beforeAll, expect, test } from "@jest/globals";
import fc from "fast-check";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { compareColumns } from "../../../compiler/commands/ci/compare/columns.js";
import { compareData } from "../../../compiler/commands/ci/compare/data.js";
import { candidateKeys } from "../../../compiler/commands/ci/compare/keys.js";
import { LocalWarehouse } from "../../../compiler/warehouse/local/index.js";
import { compileFiles } from "../../support/compile.js";
import { countsOf, table } from "./support.js";

let warehouse;
beforeAll(async () => (warehouse = await LocalWarehouse.open({ path: ":memory:", defaultProject: "p" })));
afterAll(() => warehouse.close());

let tables = 0;
const newTableName = () => ({ dataset: "d", name: `t${++tables}` });

async function check(beforeSql, afterSql, key?) {
  const built = async (sql) => ({ from: `(${sql})`, columns: (await warehouse.execute(sqlFromText(sql))).columns });
  const [before, after] = [await built(beforeSql), await built(afterSql)];
  const data = await compareData(
    { before, after, candidateKeys: key ? [key] : [], showRows: true },
    { warehouse, newTableName },
  );
  return { ...data, counts: countsOf(data), columns: compareColumns(before.columns, after.columns) };
}

const rows = (type, values) => `SELECT * FROM UNNEST(ARRAY<STRUCT<${type}>>[${values}])`;
const SAME = { added: 0, removed: 0, changed: 0 };

test("without a key, the columns in which removed and added rows differ are named", async () => {
  const type = "name STRING, size INT64, share FLOAT64, isBig BOOL";
  const found = await check(
    rows(type, "('a', 1, 0.3, FALSE), ('b', NULL, 1, FALSE), ('b', NULL, 1, FALSE)"),
    rows(type, "('a', 1, 0.1 + 0.2, TRUE), ('b', NULL, 1, NULL), ('b', NULL, 1, FALSE)"),
  );
  expect(found.rows).toMatchObject({ added: 2, removed: 2, unlikeColumns: ["isBig"] });
});

test("rows are matched by a key, NULL included, and shown before and after", async () => {
  const type = "id INT64, v STRING";
  const found = await check(
    rows(type, "(1, 'a'), (2, 'b'), (NULL, NULL)"),
    rows(type, "(1, 'a'), (3, 'c'), (NULL, '')"),
    ["ID"],
  );
  expect(found.rows).toMatchObject({
    key: ["id"],
    added: 1,
    removed: 1,
    changed: 1,
    changedColumns: [{ column: "v", rows: 1 }],
  });
  expect(found.rows.examples.rows).toEqual([
    { kind: "changed", before: [null, null], after: [null, ""] },
    { kind: "added", after: [3n, "c"] },
    { kind: "removed", before: [2n, "b"] },
  ]);
});

test("without a key that holds, the counts are those of two bags of rows", async () => {
  const bag = fc.array(
    fc.tuple(fc.constantFrom("1", "2", "NULL"), fc.constantFrom("0.5", "1.5", "NULL")).map((row) => `(${row})`),
  );
  const surplus = (these, those) =>
    those.reduce((left, row) => (left.includes(row) ? left.toSpliced(left.indexOf(row), 1) : left), these).length;
  const repeated = "(9, 9), (9, 9)";
  await fc.assert(
    fc.asyncProperty(bag, bag, async (before, after) => {
      const [old, now] = [before, after].map((some) => rows("id INT64, x FLOAT64", [repeated, ...some]));
      expect((await check(old, now, ["id"])).counts).toEqual({
        added: surplus(after, before),
        removed: surplus(before, after),
        changed: 0,
      });
    }),
    { numRuns: 12 },
  );
});

test.each([[["id"]], [undefined]])(
  "with the key %j, floating-point noise is no change, but a penny is",
  async (key) => {
    const amounts = (list) =>
      rows(
        "id INT64, x FLOAT64",
        list.map((x, id) => `(${id}, ${x})`),
      );
    const before = amounts(["0.1 + 0.2", "0.1 + 0.2 - 0.3", "20972968.14"]);
    const noisy = await check(before, amounts(["0.3", "0", "20972968.140000008"]), key);
    expect([noisy.counts, noisy.totals.at(-1)]).toEqual([
      SAME,
      { column: "x", before: "20972968.44", after: "20972968.44", change: "0" },
    ]);
    const penny = await check(before, amounts(["0.3", "0", "20972968.15"]), key);
    expect([penny.counts, penny.totals.at(-1).change]).toEqual([
      key ? { ...SAME, changed: 1 } : { ...SAME, added: 1, removed: 1 },
      "0.01",
    ]);
  },
);

test("NaN and infinities equal only themselves, and integers sum past INT64", async () => {
  const row = (a, b) =>
    `SELECT id, CAST(IF(id = 1, '${a}', '${b}') AS FLOAT64) AS x, 9223372036854775807 AS big FROM UNNEST([1, 2]) AS id`;
  expect((await check(row("nan", "inf"), row("nan", "inf"))).counts).toEqual(SAME);
  const flipped = await check(row("nan", "inf"), row("nan", "-inf"), ["id"]);
  expect(flipped.counts.changed).toBe(1);
  expect(flipped.totals).toMatchObject([{ before: "NaN", change: "0" }, { before: "18446744073709551614" }]);
});

test.each([
  ["[1, 2]", "[2, 1]", "v"],
  ["[0.1 + 0.2]", "[0.3]", undefined],
  ["CAST(NULL AS ARRAY<INT64>)", "ARRAY<INT64>[]", undefined],
  ["[STRUCT(0.1 + 0.2 AS x, [1.5] AS ys)]", "[STRUCT(0.3 AS x, [1.5] AS ys)]", undefined],
  ["[STRUCT(0.3 AS x, [1.5] AS ys)]", "[STRUCT(0.3 AS x, [1.6] AS ys)]", "v"],
  ["STRUCT(1 AS a, STRUCT('x' AS `order`) AS b)", "STRUCT(1 AS a, STRUCT('y' AS `order`) AS b)", "v.b.order"],
  ["CAST(NULL AS STRUCT<a INT64>)", "STRUCT(CAST(NULL AS INT64) AS a)", "v"],
  [`JSON '{"a": 1, "b": 2}'`, `JSON '{"b": 2, "a": 1}'`, undefined],
  ["JSON 'null'", "CAST(NULL AS JSON)", "v"],
  ["b'a'", "b'b'", "v"],
  ["TRUE", "FALSE", "v"],
  ["INTERVAL 1 DAY", "INTERVAL 2 DAY", "v"],
  ["RANGE<DATE> '[2024-01-01, NULL)'", "RANGE<DATE> '[2024-01-02, NULL)'", "v"],
  ["BIGNUMERIC '1e-38'", "BIGNUMERIC '2e-38'", "v"],
  ["1", "NUMERIC '1.0'", undefined],
  ["12", "'12'", undefined],
])("%s against %s differs in %s", async (before, after, column) => {
  const found = await check(`SELECT ${before} AS v`, `SELECT ${after} AS v`);
  expect(found.rows.changedColumns).toEqual(column ? [{ column, rows: 1 }] : []);
});

test("a struct's fields are columns of their own", async () => {
  const found = await check("SELECT STRUCT(1 AS a, 2 AS b) AS s", "SELECT STRUCT(5 AS a, STRUCT(1 AS d) AS c) AS s");
  expect(found.columns.map(({ column, change }) => `${column} ${change}`)).toEqual(["s.b removed", "s.c added"]);
  expect(found.totals[0]).toEqual({ column: "s.a", before: "1", after: "5", change: "4" });
});

test.each([
  [table("SELECT 1 AS a, 2 AS b", 'assertions: { uniqueKey: ["a", "b"] }'), ["a", "b"]],
  ['config { type: "incremental", uniqueKey: ["a"] }\nSELECT 1 AS a', ["a"]],
  [table("SELECT x.a, DATE(b) AS day, c AS d, COUNT(*) AS n FROM x GROUP BY 1, date(b), d"), ["a", "day", "d"]],
  [table("WITH g AS (SELECT a, ROUND(SUM(b)) AS n FROM x GROUP BY ALL) SELECT * FROM g"), ["a"]],
  [table("SELECT a FROM x"), undefined],
])("the key of %j is %j", (text, key) => {
  const { graph } = compileFiles({ "t.sqlx": text });
  expect(candidateKeys(graph.actions[0], graph)[0]).toEqual(key);
});
