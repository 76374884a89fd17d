import { describe, expect, test } from "@jest/globals";
import { sqlFromText } from "../../../../compiler/base/sql.js";
import { LocalWarehouse } from "../../../../compiler/warehouse/local/index.js";
import { check, freshDataset } from "./support.js";

describe("variables", () => {
  test.each([
    ["DECLARE a, b INT64 DEFAULT 2; DECLARE c DEFAULT a * b; DECLARE e STRING; SELECT A, c, e", ["2,4,null"]],
    ["DECLARE a, b DEFAULT GENERATE_UUID(); SELECT a = b", ["true"]],
    ["DECLARE a, b INT64 DEFAULT 1; SET (a, b) = (SELECT AS STRUCT b + 1, a + 2); SELECT a, b", ["2,3"]],
    ["DECLARE a DATE; DECLARE b FLOAT64; SET (a, b) = ('2024-01-01', 1); SELECT a, b", ["2024-01-01,1"]],
    ["DECLARE a DEFAULT 1; SELECT a FROM (SELECT 2 AS a)", ["2"]],
    ["DECLARE a ARRAY<INT64>; DECLARE b DEFAULT [1, NULL]; SELECT a IS NULL, ARRAY_LENGTH(b)", ["true,2"]],
    ["DECLARE a NUMERIC(3, 1); SET a = 1.25; SELECT a", ["1.3"]],
    ['DECLARE a DEFAULT "\'; --"; SELECT a', ["'; --"]],
    ["DECLARE a INT64;\nSET a = 'x'", /^2: The value of a must be INT64/],
    ["SET a = 1", /a is not declared/],
    ["SET @@row_count = 1", /cannot be set/],
    ["BEGIN DECLARE a INT64; END; SELECT a", /Unrecognized name: a/],
    ["SELECT 1;\nDECLARE a INT64", /^2: DECLARE is allowed only at the start/],
    ["DECLARE a INT64; BEGIN DECLARE A INT64; END", /already declared/],
  ])("%s", (script, expected) => check(script, expected));
});

describe("branches and loops", () => {
  const START = "DECLARE i INT64 DEFAULT 0; DECLARE seen STRING DEFAULT '';";
  test.each([
    ["IF NULL THEN SET seen = 'a'; ELSEIF i = 0 THEN SET seen = 'b'; ELSE SET seen = 'c'; END IF", "b"],
    ["IF TRUE THEN SET seen = 'a'; ELSEIF EXISTS (FROM d.missing) THEN END IF", "a"],
    ["CASE i + 1 WHEN 0 THEN SET seen = 'a'; WHEN 1 THEN SET seen = 'b'; END CASE", "b"],
    ["CASE WHEN i > 0 THEN SET seen = 'a'; ELSE SET seen = 'z'; END CASE", "z"],
    [
      "WHILE i < 3 DO SET i = i + 1; IF i = 2 THEN CONTINUE; END IF; SET seen = seen || CAST(i AS STRING); END WHILE",
      "13",
    ],
    ["REPEAT SET seen = seen || 'r'; UNTIL TRUE END REPEAT", "r"],
    ["LOOP BEGIN DECLARE n DEFAULT 'n'; SET seen = seen || n; IF seen = 'nn' THEN LEAVE; END IF; END; END LOOP", "nn"],
    ["FOR r IN (SELECT x FROM UNNEST(['b', 'a']) AS x ORDER BY x) DO SET seen = seen || r.x; END FOR", "ab"],
    ["o: WHILE i < 2 DO SET i = i + 1; LOOP SET seen = seen || 'x'; CONTINUE o; END LOOP; END WHILE o", "xx"],
    ["o: LOOP LOOP BREAK o; END LOOP; SET seen = 'no'; END LOOP", ""],
    ["b: BEGIN SET seen = 'a'; LEAVE b; SET seen = 'b'; END", "a"],
  ])("%s", (statement, seen) => check(`${START} ${statement}; SELECT seen`, [seen]));

  test.each([
    ["SELECT 1; RETURN; SELECT 2", ["1"]],
    ["BREAK", /only be used in a loop/],
    ["LOOP BREAK nowhere; END LOOP", /has that label/],
    ["IF 1 THEN END IF", /must be BOOL/],
  ])("%s", (script, expected) => check(script, expected));

  test("an endless loop can be interrupted", async () => {
    const warehouse = await LocalWarehouse.open({ path: ":memory:" });
    const running = warehouse.execute(sqlFromText("LOOP BEGIN LOOP END LOOP; EXCEPTION WHEN ERROR THEN END; END LOOP"));
    setTimeout(() => warehouse.interrupt(), 20);
    await expect(running).rejects.toThrow(/interrupted/);
    await warehouse.close();
  });
});

describe("errors", () => {
  const handled = (body, handler) => `BEGIN\n${body};\nEXCEPTION WHEN ERROR THEN\n${handler};\nEND`;
  test.each([
    [handled("SELECT ERROR('no')", "SELECT @@error.message, @@error.statement_text"), ["no,SELECT ERROR('no')"]],
    [handled("RAISE USING MESSAGE = 'a' || 'b'", "SELECT @@error.message, @@error.stack_trace[0].line"), ["ab,2"]],
    [handled("SELECT nothing", "SELECT 'caught'"), ["caught"]],
    [handled("ASSERT FALSE AS 'first'", "RAISE"), /^2: first$/],
    [handled("DECLARE a INT64; RAISE USING MESSAGE = ''", "SELECT a"), /^4: Unrecognized name: a/],
    [handled("SELECT ST_SIMPLIFY(NULL, 1)", "SELECT 'caught'"), /^2: .*not support/],
    ["ASSERT 1 < 2;\nASSERT NULL = 1", /^2: Assertion failed: NULL = 1$/],
    ["SELECT 1;\nSELECT [NULL];\nSELECT 2", /^2: Array cannot have a null element/],
    ["RAISE", /Only an exception handler/],
  ])("%s", (script, expected) => check(script, expected));

  test("a syntax error anywhere stops the script before it starts", async () => {
    const run = freshDataset();
    await check("CREATE TABLE d.t (a INT64);\nSELECT FROM", /^2: Expected an expression/, run);
    await check("FROM d.t", /was not found/, run);
  });
});

describe("transactions", () => {
  const START = "CREATE TABLE d.t AS SELECT 1 AS a; BEGIN TRANSACTION; UPDATE d.t SET a = 2 WHERE TRUE;";
  test.each([
    ["INSERT d.t VALUES (3); UPDATE d.t SET a = a * 10 WHERE TRUE; COMMIT; SELECT SUM(a) FROM d.t", ["50"]],
    ["ROLLBACK TRANSACTION; FROM d.t", ["1"]],
    ["BEGIN SELECT 1 / 0; COMMIT; EXCEPTION WHEN ERROR THEN ROLLBACK; END; FROM d.t", ["1"]],
    ["CREATE TEMP TABLE u AS FROM d.t; COMMIT; FROM u", ["2"]],
    ["CREATE TABLE d.u (a INT64)", /only temporary tables/],
    ["BEGIN SELECT 1 / 0; EXCEPTION WHEN ERROR THEN FROM d.t; END", /after an error is not supported/],
    ["BEGIN", /cannot be nested/],
    ["COMMIT; COMMIT", /no transaction to commit/],
  ])("%s", (rest, expected) => check(START + rest, expected));

  test("one that is left open is rolled back", async () => {
    const run = freshDataset();
    expect((await run(START)).notices).toEqual([expect.stringContaining("rolled back")]);
    await check("FROM d.t", ["1"], run);
  });
});

describe("EXECUTE IMMEDIATE", () => {
  test.each([
    ["EXECUTE IMMEDIATE 'SELECT ? - ?' USING 5, 3", ["2"]],
    ["DECLARE x FLOAT64; EXECUTE IMMEDIATE 'SELECT @a + @B' INTO x USING 1 AS A, 2 AS b; SELECT x / 2", ["1.5"]],
    ["DECLARE x DEFAULT 1; EXECUTE IMMEDIATE 'SELECT 2 LIMIT 0' INTO x; SELECT x", ["null"]],
    ["DECLARE x INT64; EXECUTE IMMEDIATE 'FROM UNNEST([1, 2])' INTO x", /more than one row/],
    ["EXECUTE IMMEDIATE FORMAT('CREATE TEMP TABLE %s AS SELECT 1 AS a', 't'); FROM t", ["1"]],
    ["DECLARE x INT64;\nEXECUTE IMMEDIATE '''\n\nSELECT x'''", /^2: Unrecognized name: x/],
    ["EXECUTE IMMEDIATE 'SELECT CURRENT_DATE > ?' USING '2020-01-01'", ["true"]],
    ["EXECUTE IMMEDIATE NULL", /is NULL/],
  ])("%s", (script, expected) => check(script, expected));
});

describe("procedures", () => {
  const FACTORIAL = `CREATE PROCEDURE d.f(n INT64, OUT result INT64) BEGIN
    IF n <= 1 THEN SET result = 1; RETURN; END IF;
    CALL d.f(n - 1, result); SET result = result * n;
  END;`;
  test.each([
    [`DECLARE r INT64; ${FACTORIAL} CALL d.f(4, r); SELECT r`, ["24"]],
    [`${FACTORIAL} CALL d.f(4, 1)`, /must be a variable/],
    [`${FACTORIAL} CALL d.f(4)`, /takes the arguments \(n, result\)/],
    [
      "DECLARE a, b DEFAULT 1; CREATE PROCEDURE d.f(x INT64, INOUT y INT64) BEGIN SET (x, y) = (5, y + 1); END; CALL d.f(a, b); SELECT a, b",
      ["1,2"],
    ],
    ["CREATE PROCEDURE d.f() BEGIN\nSELECT 1 / 0;\nEND;\nCALL d.f()", /^2: .*zero/i],
    ["CREATE PROCEDURE d.f() BEGIN CALL d.f(); END; CALL d.f()", /more than 50 deep/],
    ["CREATE PROCEDURE d.f() BEGIN END; DROP PROCEDURE d.f; CALL d.f()", /was not found/],
  ])("%s", (script, expected) => check(script, expected));

  test("one that an earlier script made fails at its CALL", async () => {
    const run = freshDataset();
    await run("CREATE PROCEDURE d.f() BEGIN RAISE USING MESSAGE = 'inside'; END");
    await check("SELECT 1;\n\nCALL d.f()", /^3: inside/, run);
  });
});
