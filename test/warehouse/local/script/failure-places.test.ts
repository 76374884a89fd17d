import { expect, test } from "@jest/globals";
import { actionIn, project } from "../../../support/project.js";
import { diagnosticOf, open, run } from "../support.js";

const TABLE = `CREATE TABLE shop.t AS SELECT 2 AS n, 9223372036854775807 AS big, NUMERIC '9e28' AS huge, 'x(' AS word,
  DATE '9999-12-31' AS day, 1e300 AS vast`.replace("\n", "");

test.each([
  "1 / (n - 2)",
  "DIV(1, n - 2)",
  "MOD(1, n - 2)",
  "huge / (n - 2)",
  "CAST(n AS BIGNUMERIC) / (n - 2)",
  "big + n",
  "big * n",
  "huge * huge",
  "huge + huge",
  "ABS(-big - 1)",
  "CAST(word AS INT64)",
  "CAST(word AS NUMERIC)",
  "CAST(huge AS INT64)",
  "CAST(vast AS NUMERIC)",
  "CAST(word AS TIMESTAMP)",
  "PARSE_JSON(word)",
  "PARSE_TIMESTAMP('%c', word)",
  "REGEXP_CONTAINS(word, word)",
  "FROM_BASE64(word)",
  "DATE_ADD(day, INTERVAL big DAY)",
  "(SELECT big + m FROM UNNEST([n]) AS m)",
  "SUM(big + n) OVER ()",
])("%s fails on its own line, among others that could", async (expression) => {
  const warehouse = await open();
  await run(warehouse, TABLE);
  const query = `SELECT 10 / (n + 1) AS a, CAST(CAST(n AS STRING) AS INT64) * 2 AS b,\n${expression} AS c,\nn + n AS d FROM shop.t`;
  const { place, message } = await diagnosticOf(run(warehouse, query));
  expect([place.line, message]).toEqual([2, expect.not.stringMatching(/\[at |This call/)]);
});

test.each([
  "INSERT shop.t (n) SELECT 1 + n FROM shop.t WHERE\nbig + n > 0",
  "UPDATE shop.t SET big = n + 1, n =\nbig + n WHERE TRUE",
  "MERGE shop.t USING (SELECT 2 AS k) ON n = k WHEN MATCHED THEN UPDATE SET n =\nbig + k",
  "CREATE TEMP TABLE u AS SELECT n + 1 AS m,\nbig + n AS k FROM shop.t",
  "IF (SELECT n + 1 <\nbig + n FROM shop.t) THEN SELECT 1; END IF",
])("so it does in %j", async (script) => {
  const warehouse = await open();
  await run(warehouse, TABLE);
  expect((await diagnosticOf(run(warehouse, script))).place.line).toBe(2);
});

test("and in a table or an assertion of a project", async () => {
  const result = await project({
    sizes: 'config { type: "table" }\nSELECT 9223372036854775807 AS big, 0 AS zero',
    shares: 'config { type: "table" }\nSELECT 1 / big AS a,\n1 / zero AS b FROM ${ref("sizes")}',
    grows:
      'config { type: "assertion", dependencies: ["other"] }\nSELECT 1 FROM ${ref("sizes")} WHERE zero + 1 > 0\nAND big + 1 < 0',
    other: 'config { type: "view" }\nSELECT 1 AS n',
  }).run();
  expect(["shares", "grows"].map((name) => actionIn(result, name).diagnostics[0].place.line)).toEqual([3, 3]);
});
