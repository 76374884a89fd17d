import { describe, expect, test } from "@jest/globals";
import { FUNCTIONS } from "../../../compiler/googlesql/functions/index.js";
import { signaturesOf } from "../../../compiler/googlesql/functions/signature.js";
import { analyse, outcome } from "./support.js";

function check(cases: [string, string][]) {
  test.each(cases)("%s", (sql, expected) => expect(outcome(sql)).toBe(expected));
}

test("every signature can be read", () => {
  for (const definition of FUNCTIONS.values())
    expect(signaturesOf(definition)).toHaveLength(definition.signatures.length);
});

describe("names", () => {
  check([
    [
      "SELECT ID, o.Shop, address.CITY, 1, 2, id FROM d.orders o",
      "ID INT64, Shop INT64, CITY STRING, f0_ INT64, f1_ INT64, id_1 INT64",
    ],
    ["SELECT nmae, idd FROM d.shops", "unknown-column@nmae; unknown-column@idd"],
    ["SELECT id FROM d.orders, d.shops", "ambiguous-column@id"],
    ["SELECT shop FROM d.orders JOIN d.shops USING (shop)", "shop INT64"],
    ["SELECT 1 FROM d.orders JOIN d.shops USING (name)", "unknown-column@name"],
    ["SELECT 1 FROM d.orders JOIN d.shops", "invalid-query@JOIN d.shops"],
    ["SELECT 1 FROM d.orders t, d.shops T", "invalid-query@T"],
    ["SELECT 1 FROM d.Orders", "unknown-table@d.Orders"],
    ["SELECT name FROM d.shops name", "name STRUCT<shop INT64, name STRING, id INT64>"],
    ["SELECT shops.id FROM d.shops", "id INT64"],
    ["SELECT shops.id FROM `d.shops`", "unknown-column@shops"],
    ["SELECT id + 1 AS x FROM d.shops WHERE x > 1", "unknown-column@x"],
    ["SELECT 1 AS x FROM d.shops s, (SELECT s.id)", "unknown-column@s"],
    ["SELECT sku, i.price, n FROM d.orders o, o.items i WITH OFFSET n", "sku STRING, price FLOAT64, n INT64"],
    ["SELECT items.sku FROM d.orders", "type-mismatch@sku"],
    ["SELECT 1 FROM d.orders o FULL JOIN UNNEST(o.items) ON TRUE", "invalid-query@UNNEST(o.items)"],
    ["SELECT * EXCEPT (id) REPLACE (1.5 AS name) FROM d.shops", "shop INT64, name FLOAT64"],
    ["SELECT * EXCEPT (nope) FROM d.shops", "unknown-column@nope"],
    ["SELECT address.*, doc.a[0] AS j FROM d.orders", "city STRING, zip INT64, j JSON"],
    ["SELECT t FROM (SELECT AS VALUE 'a') t", "t STRING"],
    ["SELECT AS STRUCT 1 AS a, 'x' AS b", "a INT64, b STRING"],
    ["SELECT _PARTITIONTIME AS t, cutoff FROM d.shops", "t TIMESTAMP, cutoff DATE"],
    ["SELECT *, _table_suffix AS s FROM `d.log_*`", "a INT64, b STRING, s STRING"],
    ["WITH a AS (SELECT * FROM b), b AS (SELECT 1) SELECT 1", "unknown-table@b"],
    ["WITH RECURSIVE a AS (SELECT * FROM b), b AS (SELECT 1 AS x) SELECT * FROM A", "x INT64"],
    ["SELECT WITH(a AS 1, b AS a / 2, b) AS x", "x FLOAT64"],
  ]);
});

describe("types", () => {
  check([
    [
      "SELECT total * 1.5 a, id * 1.5 b, id / 2 c, total / id d, SQRT(id) e FROM d.orders",
      "a NUMERIC, b FLOAT64, c FLOAT64, d NUMERIC, e FLOAT64",
    ],
    ["SELECT MOD(1.5, 2)", "type-mismatch@MOD(1.5, 2)"],
    ["SELECT day = '2024-01-01' AS x FROM d.orders", "x BOOL"],
    ["SELECT day = note FROM d.orders", "type-mismatch@day = note"],
    ["SELECT day = 'soon' FROM d.orders", "invalid-literal@'soon'"],
    ["SELECT day < CURRENT_TIMESTAMP FROM d.orders", "type-mismatch@day < CURRENT_TIMESTAMP"],
    ["SELECT COALESCE(NULL, day, CURRENT_DATETIME()) x FROM d.orders", "x DATETIME"],
    ["SELECT IF(TRUE, ERROR('no'), 'a') a, IF(TRUE, [], ['a']) b, NULL c", "a STRING, b ARRAY<STRING>, c INT64"],
    ["SELECT [STRUCT(1 AS a, NULL AS b), (2.5, 'x')] x", "x ARRAY<STRUCT<a FLOAT64, b STRING>>"],
    ["SELECT CASE WHEN TRUE THEN 1 ELSE 'a' END", "type-mismatch@CASE WHEN TRUE THEN 1 ELSE 'a' END"],
    ["SELECT [[1]]", "type-mismatch@[[1]]"],
    ["SELECT ARRAY_AGG(items) FROM d.orders", "invalid-call@ARRAY_AGG(items)"],
    ["SELECT [1] = [1]", "type-mismatch@[1] = [1]"],
    ["SELECT DISTINCT doc FROM d.orders", "type-mismatch@doc"],
    ["SELECT 1 FROM d.orders ORDER BY address", "type-mismatch@address"],
    ["SELECT 1 FROM d.orders WHERE id", "type-mismatch@id"],
    ["SELECT CAST(TRUE AS DATE)", "type-mismatch@CAST(TRUE AS DATE)"],
    ["SELECT CAST(1 AS FLOAT)", "unknown-type@FLOAT"],
    ["SELECT 9223372036854775808", "invalid-literal@9223372036854775808"],
    [
      "SELECT DATE_TRUNC(day, WEEK(MONDAY)) a, DATE_ADD(day, INTERVAL id DAY) b, note.UPPER() c FROM d.orders",
      "a DATE, b DATE, c STRING",
    ],
    ["SELECT (SELECT 1, 2)", "invalid-query@SELECT 1, 2"],
    ["SELECT 1 IN (SELECT 'a')", "type-mismatch@1 IN (SELECT 'a')"],
    ["SELECT id FROM d.shops LIMIT -1", "invalid-query@-1"],
  ]);
});

describe("grouping and windows", () => {
  check([
    ["SELECT shop, note FROM d.orders GROUP BY shop", "ungrouped-column@note"],
    ["SELECT note, COUNT(*) FROM d.orders", "ungrouped-column@note"],
    ["SELECT (shop + 1) * 2 AS x FROM d.orders o GROUP BY o.shop + 1", "x INT64"],
    ["SELECT address.city FROM d.orders GROUP BY address", "city STRING"],
    ["SELECT (SELECT shop) a, (SELECT id) b FROM d.orders GROUP BY shop", "ungrouped-column@id"],
    ["SELECT (SELECT MIN(sku) FROM UNNEST(items)) s FROM d.orders GROUP BY s ORDER BY 1", "s STRING"],
    ["SELECT SUM(total) total FROM d.orders HAVING SUM(total) > 1", "invalid-query@total"],
    ["SELECT COUNT(*) FROM d.orders GROUP BY 1", "invalid-query@1"],
    ["SELECT id FROM d.orders GROUP BY 2", "invalid-query@2"],
    ["SELECT 1 FROM d.orders WHERE COUNT(*) > 1", "invalid-query@COUNT(*)"],
    ["SELECT id FROM d.orders HAVING id > 1", "invalid-query@id > 1"],
    ["SELECT DISTINCT shop FROM d.orders ORDER BY id", "ungrouped-column@id"],
    ["SELECT GROUPING(id) FROM d.orders GROUP BY ROLLUP (shop)", "invalid-call@id"],
    ["SELECT SUM(SUM(total)) OVER (ORDER BY shop) x FROM d.orders GROUP BY shop", "x NUMERIC"],
    ["SELECT RANK() OVER (ORDER BY id) FROM d.orders GROUP BY shop", "ungrouped-column@id"],
    ["SELECT SUM(id) OVER () s FROM d.orders ORDER BY (SELECT MAX(z) FROM UNNEST([s]) z)", "s INT64"],
    ["SELECT SUM(id) OVER (PARTITION BY id / 2) FROM d.orders", "type-mismatch@id / 2"],
    ["SELECT RANK() OVER () FROM d.orders", "invalid-call@()"],
    ["SELECT 1 FROM d.orders WHERE ROW_NUMBER() OVER () = 1", "invalid-query@ROW_NUMBER() OVER ()"],
    ["SELECT id FROM d.orders QUALIFY id = 1", "invalid-query@id = 1"],
    ["SELECT SUM(id) OVER w FROM d.orders", "invalid-query@w"],
    ["SELECT SUM(id) OVER (ORDER BY day RANGE 1 PRECEDING) FROM d.orders", "type-mismatch@RANGE 1 PRECEDING"],
    ["SELECT STRING_AGG(DISTINCT note ORDER BY id) FROM d.orders", "invalid-call@id"],
  ]);
});

describe("set operations", () => {
  check([
    ["SELECT NULL a, 1 b, '2024-01-01' c UNION ALL SELECT 'x', 2.5, CURRENT_DATE", "a STRING, b FLOAT64, c DATE"],
    ["SELECT * FROM (SELECT NULL a) UNION ALL SELECT 'x'", "mismatched-union@'x'"],
    ["SELECT 1 UNION ALL SELECT 1, 2", "mismatched-union@SELECT 1, 2"],
    ["SELECT 1 a UNION ALL BY NAME SELECT 1 b", "mismatched-union@SELECT 1 a"],
    ["SELECT 1 a, 2 b FULL UNION ALL BY NAME SELECT 'x' c, 1.5 a", "a FLOAT64, b INT64, c STRING"],
    ["SELECT 1 a, 2 b UNION ALL CORRESPONDING SELECT 3 c, 4 b", "b INT64"],
    ["WITH RECURSIVE r AS (SELECT 1 n UNION ALL SELECT n / 2 FROM r) SELECT 1", "type-mismatch@n / 2"],
    ["WITH RECURSIVE r AS (SELECT 1 n UNION ALL SELECT MAX(n) FROM r) SELECT 1", "invalid-query@SELECT MAX(n) FROM r"],
    ["WITH RECURSIVE r AS (SELECT * FROM r) SELECT 1", "invalid-query@r"],
  ]);
});

describe("table operators and pipes", () => {
  check([
    [
      "SELECT * FROM d.shops PIVOT (COUNT(name) FOR shop IN (1, -2, 3 AS third))",
      "id INT64, _1 INT64, minus_2 INT64, third INT64",
    ],
    ["SELECT * FROM d.shops PIVOT (MAX(name) top FOR shop IN (1))", "id INT64, top_1 STRING"],
    ["SELECT * FROM d.shops UNPIVOT (n FOR what IN (shop, id))", "name STRING, n INT64, what STRING"],
    ["SELECT * FROM d.shops UNPIVOT (n FOR what IN (shop, name))", "type-mismatch@name"],
    [
      "FROM d.shops s |> SET id = 'x' |> DROP shop |> RENAME name AS n |> EXTEND s.id AS old",
      "n STRING, id STRING, old INT64",
    ],
    ["FROM d.orders |> AGGREGATE SUM(total) t GROUP BY day |> AS x |> WHERE x.t > 1", "day DATE, t NUMERIC"],
    ["FROM d.shops s |> SELECT id |> WHERE s.id = 1", "unknown-column@s"],
    ["FROM d.shops s |> DISTINCT |> SELECT s.name", "name STRING"],
  ]);
});

describe("views and users' functions", () => {
  check([
    ["SELECT * FROM d.big_orders", "id INT64, total NUMERIC"],
    ["SELECT * FROM d.broken", "unknown-column@d.broken"],
    ["SELECT * FROM d.circular", "invalid-query@d.circular"],
    ["SELECT twice(total) a, twice(x => 1.5) b, shout(note) c FROM d.orders", "a NUMERIC, b FLOAT64, c STRING"],
    ["SELECT twice('a')", "type-mismatch@twice('a')"],
    ["SELECT twice(1, 2)", "invalid-call@twice(1, 2)"],
    ["SELECT forever()", "invalid-call@forever()"],
    [
      "SELECT twice(id + 1) a, first_sku(items) b FROM d.orders GROUP BY twice(id + 1), first_sku(items)",
      "a INT64, b STRING",
    ],
    ["SELECT spread(total) x FROM d.orders", "x NUMERIC"],
    ["SELECT * FROM of_shop(1), counted(TABLE d.shops)", "id INT64, n INT64"],
    ["FROM d.shops |> CALL counted()", "n INT64"],
  ]);

  test("a view that is read twice is expanded once", () => {
    const { query, tables } = analyse("SELECT 1 FROM d.big_orders a, d.big_orders b");
    expect(query).toMatchObject({ kind: "with", queries: [{ name: "big_orders" }] });
    expect(tables.map(({ name }) => name)).toEqual(["big_orders", "orders"]);
  });
});

describe("what is not known raises no alarm", () => {
  check([
    ["SELECT a, b.c + 1 AS d, LENGTH(e) AS n, m.* FROM d.mystery m", "a UNKNOWN, d UNKNOWN, n INT64, ..."],
    [
      "SELECT a, m.b, COUNT(*) n FROM d.mystery m JOIN d.enigma USING (a) GROUP BY a, b",
      "a UNKNOWN, b UNKNOWN, n INT64",
    ],
    ["SELECT *, 1 AS x FROM d.mystery UNION ALL SELECT 'a', 'b', 'c' ORDER BY 3", "x UNKNOWN, ..."],
    ["SELECT (SELECT 1 FROM d.mystery WHERE id = 'a') x FROM d.shops GROUP BY name", "x INT64"],
    ["SELECT k FROM d.mystery m, m.list l, UNNEST(l.more) WHERE (SELECT * FROM d.enigma)", "k UNKNOWN"],
    ["SELECT DISTINCT m.* FROM d.mystery m, d.shops, d.orders ORDER BY id", "..."],
    ["SELECT name + 1, a FROM d.shops, d.mystery", "type-mismatch@name + 1"],
    ["SELECT agg(id, MONTH) FROM d.shops GROUP BY name", "unsupported@agg"],
    ["SELECT a FROM ML.PREDICT(MODEL d.m, TABLE d.shops)", "unsupported@ML.PREDICT"],
  ]);

  test("but is noted", () => {
    expect(analyse("SELECT a FROM d.mystery").diagnostics).toMatchObject([
      { code: "undescribed-table", severity: "note" },
    ]);
  });
});

test("a listener hears what is in scope, and what each name means", () => {
  const scopes: string[][] = [];
  const meanings: string[] = [];
  analyse("WITH t AS (SELECT name FROM d.shops) SELECT t. FROM t", {
    expression: (_node, scope) => scopes.push(scope.layer.names.entries.map(({ name }) => name)),
    name: (_range, { kind }) => meanings.push(kind),
  });
  expect(scopes).toEqual([["shop", "name", "id", "_PARTITIONTIME", "_PARTITIONDATE"], ["name"]]);
  expect(meanings).toEqual(["table", "value", "namedQuery", "rangeVariable"]);
});

describe("long queries", () => {
  const repeat = (count: number, item: (index: number) => string, separator: string) =>
    Array.from({ length: count }, (_, index) => item(index)).join(separator);
  test.each([
    ["UNION", repeat(5000, (n) => `SELECT ${n} AS id`, " UNION ALL ")],
    ["OR", `SELECT id FROM d.shops WHERE ${repeat(5000, (n) => `id = ${n}`, " OR ")}`],
    ["+", `SELECT ${repeat(5000, () => "shop", " + ")} AS id FROM d.shops GROUP BY shop`],
    ["WITH", `WITH t0 AS (SELECT 1 id), ${repeat(3000, (n) => `t${n + 1} AS (FROM t${n})`, ", ")} FROM t3000`],
    ["views", "SELECT * FROM d.chain2000"],
  ])("%s", (_name, sql) => expect(outcome(sql)).toBe("id INT64"));

  test.each([
    ["pipe", `FROM d.shops ${"|> WHERE TRUE ".repeat(5000)}`],
    [
      "struct",
      `WITH t0 AS (SELECT 1 a), ${repeat(40, (n) => `t${n + 1} AS (SELECT (a, a) a FROM t${n})`, ", ")} FROM t40 |> DISTINCT`,
    ],
  ])("a %s past the limit is refused", (_name, sql) => expect(outcome(sql)).toMatch(/^unsupported@/));
});
