import { describe, expect, test } from "@jest/globals";
import { withInference } from "../../compiler/analysis/guesses.js";
import { Checker } from "../../compiler/analysis/index.js";
import { checkJson } from "../../compiler/commands/check.js";
import { inferSources } from "../../compiler/analysis/infer/index.js";
import { likeExample, regexpExample } from "../../compiler/analysis/infer/pattern-example.js";
import { formatType } from "../../compiler/base/types.js";
import { compileFiles } from "../support/compile.js";

const view = (sql: string): string => `config { type: "view" }\n${sql}`;
const script = (sql: string): string => `config { type: "operations" }\n${sql}`;

function inferenceOf(...files: string[]) {
  const named = files.map((text, index) => [`v${index}.sqlx`, text.startsWith("config") ? text : view(text)]);
  const { graph, diagnostics } = compileFiles(Object.fromEntries(named));
  expect(diagnostics).toEqual([]);
  return inferSources(graph);
}

/** The columns of each outside table. The files are named v0, v1 and so on. */
function columnsOf(...files: string[]): Record<string, string> {
  const text = ({ name, type }): string => `${name} ${formatType(type)}`;
  return Object.fromEntries(
    inferenceOf(...files).tables.map(({ table, columns }) => [table.name, columns.map(text).join(", ")]),
  );
}

describe("types", () => {
  test.each([
    ["SELECT UPPER(x) FROM raw.t", "x STRING"],
    ["SELECT 1 FROM raw.t WHERE x", "x BOOL"],
    ["SELECT 1 FROM raw.t WHERE x > 3", "x INT64"],
    ["SELECT 1 FROM raw.t WHERE x > 0.5", "x FLOAT64"],
    ["SELECT 1 FROM raw.t WHERE x >= '2024-01-01'", "x DATE"],
    ["SELECT 1 FROM raw.t WHERE x IN ('2024-01-01', '2024-01-02')", "x DATE"],
    ["SELECT 1 FROM raw.t WHERE x < CURRENT_TIMESTAMP", "x TIMESTAMP"],
    ["SELECT DATE_TRUNC(x, MONTH) FROM raw.t", "x DATE"],
    ["SELECT EXTRACT(HOUR FROM x) FROM raw.t", "x TIMESTAMP"],
    ["SELECT SAFE_CAST(x AS FLOAT64) FROM raw.t", "x STRING"],
    ["SELECT FORMAT('%s: %d', x, y) FROM raw.t", "x STRING, y INT64"],
    ["SELECT CASE x WHEN 1 THEN y ELSE DATE '2024-01-01' END FROM raw.t", "x INT64, y DATE"],
    ["SELECT x FROM raw.t UNION ALL SELECT TRUE", "x BOOL"],
    ["SELECT x.a.b + 1 FROM raw.t", "x STRUCT<a STRUCT<b INT64>>"],
    ["SELECT i.sku FROM raw.t AS t, t.x AS i", "x ARRAY<STRUCT<sku STRING>>"],
    ["SELECT 1 FROM raw.t WHERE 7 IN UNNEST(x.n)", "x STRUCT<n ARRAY<INT64>>"],
    [
      "SELECT (SELECT value FROM UNNEST(x) WHERE key = 'a') > 1 FROM raw.t",
      "x ARRAY<STRUCT<value FLOAT64, key STRING>>",
    ],
    ["SELECT JSON_VALUE(x.a) FROM raw.t", "x JSON"],
    ["SELECT JSON_VALUE(x, '$.a') FROM raw.t", "x STRING"],
    ["FROM raw.t |> WHERE x |> AGGREGATE SUM(y) AS n GROUP BY z", "x BOOL, z STRING, y INT64"],
  ])("%s", (sql, columns) => {
    expect(columnsOf(sql)).toEqual({ t: columns });
  });

  test("a name decides only what the uses leave open", () => {
    expect(columnsOf("SELECT created_at, unit_price, is_open, shipDate FROM raw.t").t).toBe(
      "created_at TIMESTAMP, unit_price FLOAT64, is_open BOOL, shipDate DATE",
    );
    expect(columnsOf("SELECT TRIM(created_at), MOD(unit_price, 2), is_open = 'Y' FROM raw.t").t).toBe(
      "created_at STRING, unit_price NUMERIC, is_open STRING",
    );
  });

  test("what a later table needs of a sum reaches the column", () => {
    const total = "SELECT SUM(amount) + 1 AS total FROM raw.t";
    expect(columnsOf(total).t).toBe("amount FLOAT64");
    expect(columnsOf(total, 'SELECT TIMESTAMP_SECONDS(total) FROM ${ref("v0")}').t).toBe("amount INT64");
  });

  test("a join, a function's parameter, an INSERT and partitionBy each give a type", () => {
    expect(columnsOf("SELECT LOWER(a.id) FROM raw.a a JOIN raw.b b ON a.id = b.a_id").b).toBe("a_id STRING");
    const statements = [
      "CREATE TEMP FUNCTION f(v ANY TYPE, w BYTES) AS (NOT v); SELECT f(x, y) FROM raw.t",
      "CREATE TEMP TABLE times (at_noon TIME); INSERT times SELECT z FROM raw.t",
    ];
    expect(columnsOf(script(statements.join(";\n"))).t).toBe("x BOOL, y BYTES, z TIME");
    expect(columnsOf('config { type: "table", bigquery: { partitionBy: "x" } }\nSELECT * FROM raw.t').t).toBe("x DATE");
  });
});

describe("columns", () => {
  test("a name reaches its table through views, named queries and stars, with or without ref", () => {
    const reader = "WITH again AS (SELECT v.* FROM d.v1 AS v) SELECT city, added FROM again";
    expect(columnsOf(reader, "SELECT * EXCEPT (secret), 1 AS added FROM raw.t")).toEqual({
      t: "secret STRING, city STRING",
    });
  });

  test("aliases, variables and date parts are no columns", () => {
    const sql = "DECLARE since DATE; SELECT DATE_TRUNC(d, WEEK(MONDAY)) AS w FROM raw.t WHERE d > since ORDER BY w";
    expect(columnsOf(script(sql))).toEqual({ t: "d DATE" });
  });

  test("a name that two tables could have goes to the one that another file reads it from", () => {
    const joined = "SELECT colour FROM raw.a JOIN raw.b USING (k)";
    expect(columnsOf(joined, "SELECT colour FROM raw.b")).toEqual({ a: "k STRING", b: "k STRING, colour STRING" });
  });

  test("tables whose stars are united get the same columns in the same order", () => {
    const united = "SELECT * FROM raw.a UNION ALL SELECT * FROM raw.b";
    const { a, b } = columnsOf("SELECT y FROM raw.b", united, 'SELECT x + 1 FROM ${ref("v1")}', "SELECT z FROM raw.a");
    expect(a.split(", ").sort()).toEqual(["x INT64", "y STRING", "z STRING"]);
    expect(b).toBe(a);
    expect(columnsOf("SELECT 1 AS n, TRUE AS b UNION ALL SELECT * FROM raw.t").t).toBe("n INT64, b BOOL");
  });

  test("the row that ARRAY_AGG keeps is still the table's", () => {
    const latest = "SELECT ARRAY_AGG(t ORDER BY n LIMIT 1)[OFFSET(0)].* FROM raw.t AS t";
    expect(columnsOf(latest, 'SELECT city FROM ${ref("v0")}').t).toBe("n STRING, city STRING");
  });

  test("a table of which no column is named gets one, and a declaration's notes name some", () => {
    expect(columnsOf("SELECT * FROM raw.t")).toEqual({ t: "made_up_t STRING" });
    const declaration = 'config { type: "declaration", schema: "raw", name: "t", columns: { city: "Where." } }';
    expect(columnsOf(declaration, 'SELECT * FROM ${ref("t")}')).toEqual({ t: "city STRING" });
  });

  test("the export of Google Analytics has its documented columns, and any more that the SQL names", () => {
    const [events] = inferenceOf("SELECT brand_new FROM `analytics_123.events_*`").tables;
    const types = Object.fromEntries(events.columns.map(({ name, type }) => [name, formatType(type)]));
    expect(events.basis).toBe("ga4");
    expect(types).toMatchObject({ event_date: "STRING", event_timestamp: "INT64", brand_new: "STRING" });
    expect(types.event_params).toContain("value STRUCT<string_value STRING, int_value INT64");
    expect(inferenceOf("SELECT x FROM `app.events_*`").tables[0].basis).toBe("uses");
  });

  test("SQL that is broken, or contradicts itself, only tells less", () => {
    expect(columnsOf("SELECT UPPER(x), x + 1, y.y = y FROM raw.t", "SELECT FROM WHERE (").t).toMatch(
      /^x STRING, y STRUCT/,
    );
  });
});

describe("a name used once beside a near twin", () => {
  const warningsOf = (...files: string[]): string[] => inferenceOf(...files).diagnostics.map(({ message }) => message);
  const usual = ["SELECT customer_id, line_1 FROM raw.t", "SELECT customer_id, line_1 FROM raw.t"];

  test("gets a warning", () => {
    expect(warningsOf(...usual, "SELECT custoemr_id FROM raw.t")).toEqual([
      "Only this line reads custoemr_id from raw.t, and 2 others read customer_id.",
    ]);
  });

  test("gets none if its file names both, or if only a digit differs", () => {
    expect(warningsOf(...usual, "SELECT customer_ids, customer_id FROM raw.t", "SELECT line_2 FROM raw.t")).toEqual([]);
  });
});

describe("check", () => {
  const checked = (...files: string[]) => {
    const compilation = compileFiles(Object.fromEntries(files.map((sql, index) => [`v${index}.sqlx`, view(sql)])));
    const sources = { loads: new Map(), fixtures: new Map(), diagnostics: [] };
    const check = new Checker(compilation, sources).checkAll({ lineage: true });
    return checkJson(withInference(check, { compilation, sources }, true));
  };

  test("shows inferred columns with their lineage, and marks only those", () => {
    const { actions } = checked("SELECT *, 1 AS one FROM raw.t", 'SELECT cents, one FROM ${ref("v0")} WHERE cents > 0');
    expect(actions[0]).toMatchObject({ status: "partial", hasMoreColumns: true });
    expect(actions[0].columns).toEqual([
      { name: "cents", type: "INT64", sources: [{ table: "p.raw.t", column: "cents" }], inferred: true },
      { name: "one", type: "INT64", sources: [] },
    ]);
  });

  test("reports no error where the uses of a column contradict each other", () => {
    const { diagnostics } = checked("SELECT UPPER(x) AS a FROM raw.t", "SELECT x + 1 AS b, x.y FROM raw.t");
    expect(diagnostics.filter(({ severity }) => severity !== "note")).toEqual([]);
  });
});

test.each([
  String.raw`^\d{3}-[A-Z]+$`,
  "(?i)paid|free",
  String.raw`utm_source=([^&]+)`,
  String.raw`^(a|b)c?\.(?:x|y){2}$`,
])("the example of %s matches it", (pattern) =>
  expect(regexpExample(pattern)).toMatch(new RegExp(pattern.replace("(?i)", ""))),
);

test("the example of a LIKE pattern keeps its escaped characters", () => {
  expect(likeExample(String.raw`%50\%_off%`)).toBe("50%_off");
});
