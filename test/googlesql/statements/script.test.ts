import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { sqlFromText } from "../../../compiler/base/sql.js";
import { shortName } from "../../../compiler/base/table-name.js";
import { formatType, structOf } from "../../../compiler/base/types.js";
import { typeFromText } from "../../../compiler/googlesql/analysis/index.js";
import { tableNameOf } from "../../../compiler/googlesql/statements/names.js";
import { analyseScript } from "../../../compiler/googlesql/statements/script.js";
import { mutationsOf } from "../syntax/mutations.js";
import { STATEMENTS } from "../syntax/samples.js";

const { fields } = typeFromText("STRUCT<a INT64, b STRING, s STRUCT<c INT64>>");

/** Describes d.t, and takes any other table with a dataset on trust. */
const catalog = {
  table: (path) =>
    path.length > 1
      ? { kind: "table", table: tableNameOf(path), columns: path.join(".") === "d.t" ? fields : undefined }
      : undefined,
};

const analyse = (text) => analyseScript(sqlFromText(text), catalog);

const errorsOf = (text) =>
  analyse(text)
    .diagnostics.filter(({ severity }) => severity === "error")
    .map(({ place, code }) => `${place.line} ${code}`);

test("a script's reads and columns are found through its temporary tables", () => {
  const { reads, tables, diagnostics } = analyse(`
    DECLARE least DEFAULT 1.5;
    CREATE TEMP FUNCTION twice(x ANY TYPE) AS (x * 2);
    CREATE TEMP TABLE work AS SELECT twice(a) AS n, least FROM d.t;
    CREATE TABLE d.out AS FROM work;
    ALTER TABLE d.out ADD COLUMN z DATE;
    INSERT d.log VALUES (1)`);
  expect(diagnostics).toEqual([]);
  expect(reads.map(shortName)).toEqual(["d.t", "d.out"]);
  expect(tables.map(({ columns }) => formatType(structOf(columns)))).toEqual([
    "STRUCT<n INT64, least FLOAT64, z DATE>",
  ]);
});

test.each([
  [
    "IF FALSE THEN\nUPDATE d.t SET z = 1 WHERE TRUE;\nELSE\nINSERT d.t (a) VALUES ('x');\nEND IF",
    ["2 unknown-column", "4 type-mismatch"],
  ],
  ["FOR r IN (FROM d.t) DO\nSELECT r.z;\nEND FOR", ["2 unknown-column"]],
  ["CREATE TEMP TABLE x (a INT64); DROP TABLE x;\nFROM x", ["2 unknown-table"]],
  ["CREATE PROCEDURE d.p(n INT64) BEGIN\nSET n = 'x'; FROM made_by_caller;\nEND", ["2 type-mismatch"]],
  ["SET @@dataset_id = 'd';\nSELECT z FROM t", ["2 unknown-column"]],
  ["INSERT d.unknown\nSELECT z FROM d.t", ["2 unknown-column"]],
  ["SELECT z FROM d.t WHERE", ["1 sql-syntax"]],
])("reports the mistakes of %j", (text, expected) => expect(errorsOf(text)).toEqual(expected));

test.each([
  "MERGE d.x USING d.y ON x.k = y.k WHEN MATCHED THEN UPDATE SET v.w = y.v WHEN NOT MATCHED THEN INSERT ROW",
  "INSERT d.t SELECT * FROM d.unknown",
  "UPDATE d.t SET a = z FROM d.unknown WHERE TRUE",
  "CREATE TABLE d.x PARTITION BY day CLUSTER BY k AS FROM d.unknown; SELECT anything FROM d.x",
  "ALTER TABLE d.unknown DROP COLUMN a, ADD COLUMN b INT64; SELECT c FROM d.unknown",
  "EXECUTE IMMEDIATE 'ALTER TABLE d.t ADD COLUMN z INT64'; SELECT z FROM d.t, made_there",
  "IF TRUE THEN CREATE TEMP TABLE x (a INT64); ELSE CREATE TEMP TABLE x (b INT64); END IF; SELECT a FROM x",
  "IF TRUE THEN DROP TABLE d.t; ELSE SELECT a FROM d.t; END IF",
  "CREATE TABLE IF NOT EXISTS d.t (z INT64); SELECT a FROM d.t",
  "DECLARE a, b INT64; SET (a, b) = (SELECT AS STRUCT * FROM d.unknown)",
])("raises no false alarm on %s", (text) => expect(errorsOf(text)).toEqual([]));

test("a damaged script is analysed without a throw, and each problem has its place", () => {
  const property = fc.property(mutationsOf(STATEMENTS), (text) =>
    analyse(text).diagnostics.every(({ place }) => place),
  );
  fc.assert(property, { numRuns: 1500 });
});
