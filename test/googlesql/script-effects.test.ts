import { sqlFromText } from "../../compiler/base/sql.js";
import { displayName } from "../../compiler/googlesql/statements/names.js";
import { effectsOf, runsHiddenSql, type ScriptEffects } from "../../compiler/googlesql/statements/script-effects.js";

const effects = (script: string): ScriptEffects => effectsOf(sqlFromText(script));

test.each([
  ["CREATE TEMP TABLE t AS SELECT 1 AS n; DELETE t WHERE TRUE; DROP TABLE _SESSION.t", []],
  ["MERGE d.a USING d.b ON TRUE WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT ROW", ["write TABLE d.a"]],
  ["FROM d.a |> SET n = 1 |> DROP m", []],
  ["DROP SCHEMA d CASCADE", ["drop SCHEMA d"]],
  [
    "BEGIN LOOP TRUNCATE TABLE d.a; END LOOP; EXCEPTION WHEN ERROR THEN IF TRUE THEN DROP VIEW d.v; END IF; END",
    ["write TABLE d.a", "drop VIEW d.v"],
  ],
  ["CREATE PROCEDURE d.p() BEGIN INSERT d.a VALUES (1); END", ["create PROCEDURE d.p", "write TABLE d.a"]],
])("%s changes %j", (script, expected) => {
  const { changes, syntaxErrors, opaque } = effects(script);
  expect([...syntaxErrors, ...opaque]).toEqual([]);
  expect(changes.map(({ verb, object, table }) => `${verb} ${object} ${displayName(table)}`)).toEqual(expected);
});

test("stored routines are told from built-in and temporary ones", () => {
  const { routines, unknownInput } = effects("CREATE TEMP FUNCTION f() AS (1); SELECT f(), NET.HOST('a'), d.g()");
  expect(routines.map(({ table }) => displayName(table))).toEqual(["d.g"]);
  expect(unknownInput).toBeUndefined();
  expect(effects("SELECT f()").unknownInput).toBe("it calls F");
});

test.each([
  ["SELECT RAND()", "it calls RAND"],
  ["SELECT CURRENT_DATE", "it calls CURRENT_DATE"],
  ["SELECT rand FROM d.a", undefined],
])("%s varies: %s", (script, expected) => expect(effects(script).variation).toBe(expected));

test.each([
  ["CALL d.p()", true],
  ["IF TRUE THEN EXECUTE IMMEDIATE 'SELECT 1'; END IF", true],
  ["SELECT FROM", true],
  ["FROM d.a |> CALL d.f()", false],
])("%s runs hidden SQL: %s", (script, expected) => expect(runsHiddenSql(effects(script))).toBe(expected));
