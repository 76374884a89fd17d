import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { check, freshDataset } from "./support.js";

const STOCK = "CREATE TABLE d.t AS SELECT 1 AS id, 10 AS n UNION ALL SELECT 2, 20 UNION ALL SELECT 3, NULL;\n";
const ALL = ";\nSELECT * FROM d.t ORDER BY 1, 2";

describe("INSERT", () => {
  test.each([
    ["INSERT d.t VALUES (4, 40), (5, NULL)", ["1,10", "2,20", "3,null", "4,40", "5,null"]],
    ["INSERT INTO d.t (n) SELECT NULL", ["null,null", "1,10", "2,20", "3,null"]],
    ["INSERT d.t (n, id) (SELECT n + 1, id + 3 FROM d.t WHERE id = 1)", ["1,10", "2,20", "3,null", "4,11"]],
    ["INSERT d.t VALUES ((SELECT MAX(id) + 1 FROM d.t), DEFAULT)", ["1,10", "2,20", "3,null", "4,null"]],
    ["INSERT d.t SELECT AS STRUCT 4, 5", ["1,10", "2,20", "3,null", "4,5"]],
    ["INSERT d.t VALUES (1)", /^2: .*it has 1, not 2/],
    ["INSERT d.t SELECT 1, 2, 3", /it has 3, not 2/],
    ["INSERT d.t VALUES (1, 1.5)", /n must be INT64, but is FLOAT64/],
    ["INSERT d.t (id, ID) VALUES (1, 1)", /twice/],
    ["INSERT d.t (idd) VALUES (1)", /no column idd/],
    ["INSERT d.missing VALUES (1)", /was not found/],
  ])("%s", (statement, expected) => check(STOCK + statement + ALL, expected));

  test.each([
    ["a DATE, b NUMERIC", "VALUES ('2024-01-02', 1.25)", ["2024-01-02,1.25"]],
    ["a DATE, b NUMERIC", "SELECT '2024-01-02', 3", ["2024-01-02,3"]],
    ["a INT64, b STRING DEFAULT 'X'", "(a) VALUES (1)", ["1,X"]],
    ["a INT64 NOT NULL, b INT64", "(b) VALUES (1)", /Required field a cannot be null/],
    ["a STRING(2)", "VALUES ('éé')", ["éé"]],
    ["a STRING(2)", "VALUES ('abc')", /too large for a/],
    ["a NUMERIC(4, 2)", "VALUES (99.994), (-1.005)", ["99.99", "-1.01"]],
    ["a NUMERIC(4, 2)", "VALUES (99.995)", /too large for a/],
    ["a STRUCT<b INT64 NOT NULL>", "VALUES (NULL)", ["null"]],
    ["a ARRAY<STRUCT<b INT64 NOT NULL>>", "VALUES ([STRUCT(1), STRUCT(NULL)])", /Required field a.b/],
    ["a ARRAY<NUMERIC(3, 1)>", "VALUES ([NUMERIC '2.26', 1])", ['["2.3","1"]']],
    ["a ARRAY<INT64>", "VALUES ([1, NULL])", /null element/],
  ])("into (%s): %s", (columns, rows, expected) =>
    check(`CREATE TABLE d.t (${columns}); INSERT d.t ${rows}; SELECT * FROM d.t`, expected),
  );

  test("a NULL array is stored as an empty one", () =>
    check("CREATE TABLE d.t (i INT64, a ARRAY<INT64>); INSERT d.t (i) VALUES (1); SELECT ARRAY_LENGTH(a) FROM d.t", [
      "0",
    ]));
});

describe("UPDATE, DELETE and TRUNCATE", () => {
  test.each([
    ["UPDATE d.t SET id = n, n = id WHERE n > 10", ["1,10", "3,null", "20,2"]],
    ["UPDATE d.t x SET x.n = (SELECT SUM(n) FROM d.t WHERE id <= x.id) WHERE TRUE", ["1,10", "2,30", "3,30"]],
    ["UPDATE d.t SET n = m FROM (SELECT 3 AS k, 7 AS m) WHERE id = k", ["1,10", "2,20", "3,7"]],
    ["UPDATE d.t SET n = k FROM UNNEST([1, 1]) AS k WHERE id = k", /at most one source row/],
    ["UPDATE d.t SET n = 1, N = 2 WHERE TRUE", /more than once/],
    ["UPDATE d.t SET n = SUM(n) WHERE TRUE", /not allowed in SET/],
    ["UPDATE d.t SET n = 1", /must have a WHERE/],
    ["DELETE d.t WHERE n != 10", ["1,10", "3,null"]],
    ["DELETE FROM d.t AS a WHERE EXISTS (SELECT 1 FROM d.t AS b WHERE b.id = a.id + 1)", ["3,null"]],
    ["TRUNCATE TABLE d.t", []],
    ["CREATE VIEW d.v AS SELECT * FROM d.t; DELETE d.v WHERE TRUE", /is a view/],
    [
      "CREATE VIEW d.v AS SELECT id FROM d.t WHERE n > 10; DELETE d.t WHERE id IN (SELECT id FROM d.v)",
      ["1,10", "3,null"],
    ],
  ])("%s", (statement, expected) => check(STOCK + statement + ALL, expected));

  test.each([
    ["STRUCT(1 AS a, STRUCT(2 AS c, 3 AS e) AS b)", "s.b.c = s.a, s.a = 9", ['{"a":"9","b":{"c":"1","e":"3"}}']],
    ["CAST(NULL AS STRUCT<a INT64>)", "s.a = 1", /which is NULL/],
    ["STRUCT(1 AS a)", "s.a = 1, s = NULL", /more than once/],
    ["STRUCT(1 AS a)", "s.z = 1", /no field z/],
    ["0.0", "s = -0.0", ["0"]],
  ])("a column of %s: SET %s", (value, items, expected) =>
    check(`CREATE TABLE d.t AS SELECT ${value} AS s; UPDATE d.t SET ${items} WHERE TRUE; SELECT s FROM d.t`, expected),
  );

  test("an interval that equals the old one is still stored", () =>
    check(
      `CREATE TABLE d.t AS SELECT INTERVAL 1 MONTH AS i; UPDATE d.t SET i = INTERVAL 30 DAY WHERE TRUE;
      SELECT EXTRACT(DAY FROM i) FROM d.t`,
      ["30"],
    ));

  test("a column may be called rowid", () =>
    check(
      `CREATE TABLE d.t AS SELECT 1 AS rowId, 'a' AS v UNION ALL SELECT 0, 'b' UNION ALL SELECT 0, 'c';
      UPDATE d.t SET v = 'z' WHERE v = 'a'; DELETE d.t WHERE v = 'b'${ALL}`,
      ["0,c", "1,z"],
    ));

  test("@@row_count counts rows that were updated to what they were", () =>
    check(`${STOCK}UPDATE d.t SET n = 10 WHERE id < 3; SELECT @@row_count`, ["2"]));

  test("a statement that fails half way changes nothing", async () => {
    const run = freshDataset();
    await check(`${STOCK}UPDATE d.t SET n = DIV(1, id - 3) WHERE TRUE`, /^2: .*zero/i, run);
    await check(ALL.slice(1), ["1,10", "2,20", "3,null"], run);
  });
});

describe("MERGE", () => {
  const merge = (source, rest) => `${STOCK}MERGE d.t USING (${source}) AS s ON ${rest}${ALL}`;
  const NEW = "SELECT 2 AS id, 21 AS n UNION ALL SELECT 4, 41";
  const TWICE = "SELECT 2 AS id, 21 AS n UNION ALL SELECT 2, 22";

  test.each([
    [
      NEW,
      "t.id = s.id WHEN MATCHED THEN UPDATE SET n = t.n + s.n WHEN NOT MATCHED THEN INSERT ROW",
      ["1,10", "2,41", "3,null", "4,41"],
    ],
    [
      NEW,
      `t.id = s.id WHEN NOT MATCHED BY SOURCE AND n IS NULL THEN DELETE WHEN NOT MATCHED BY SOURCE THEN UPDATE SET n = 0
      WHEN NOT MATCHED BY TARGET THEN INSERT (n) VALUES (n)`,
      ["null,41", "1,0", "2,20"],
    ],
    [
      NEW,
      "FALSE WHEN NOT MATCHED BY SOURCE AND id > 1 THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (id, n)",
      ["1,10", "2,21", "4,41"],
    ],
    [
      NEW,
      "t.id = s.id WHEN MATCHED AND s.n > 99 THEN DELETE WHEN MATCHED THEN UPDATE SET n = 0",
      ["1,10", "2,0", "3,null"],
    ],
    [TWICE, "t.id = s.id WHEN MATCHED THEN UPDATE SET n = s.n", /^2: UPDATE\/MERGE must match at most one source row/],
    [TWICE, "t.id = s.id WHEN MATCHED THEN DELETE", ["1,10", "3,null"]],
    [TWICE, "t.n = s.n WHEN NOT MATCHED THEN INSERT ROW", ["1,10", "2,20", "2,21", "2,22", "3,null"]],
    [NEW, "t.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (t.id, 1)", /Unrecognized name: t/],
    [NEW, "t.id = s.id WHEN MATCHED THEN UPDATE SET n = n", /ambiguous/],
    [NEW, "TRUE WHEN MATCHED THEN DELETE WHEN MATCHED THEN DELETE", /can never apply/],
  ])("from %s on %s", (source, rest, expected) => check(merge(source, rest), expected));

  test.each([
    ["t.k = s.k OR (t.k IS NULL AND s.k IS NULL)", ["2"]],
    ["t.k IS NOT DISTINCT FROM s.k", ["1"]],
    ["t.k = s.k OR (t.k IS NULL AND s.k IS NOT NULL)", ["1"]],
    ["t.k = s.k", ["3"]],
  ])("NULL and NaN keys on %s", (condition, inserted) => {
    const keys = (last) => `SELECT k FROM UNNEST([NULL, CAST('nan' AS FLOAT64), 1, ${last}]) AS k`;
    const script = `CREATE TABLE d.t AS ${keys(2)};
      MERGE d.t USING (${keys(3)}) AS s ON ${condition} WHEN NOT MATCHED THEN INSERT ROW; SELECT @@row_count`;
    return check(script, inserted);
  });

  test("agrees with a map of keys to values", async () => {
    const entries = fc.uniqueArray(fc.tuple(fc.nat(6), fc.nat(3)), { selector: ([key]) => key });
    const table = (rows) => `SELECT * FROM UNNEST(ARRAY<STRUCT<k INT64, v INT64>>[${rows.map((row) => `(${row})`)}])`;
    const property = fc.asyncProperty(entries, entries, async (stored, fresh) => {
      const model = new Map(stored);
      for (const [key, value] of fresh) {
        if (model.has(key) && value === 0) model.delete(key);
        else model.set(key, value);
      }
      const run = freshDataset();
      const { affectedRows } = await run(`CREATE TABLE d.t AS ${table(stored)};
        MERGE d.t USING (${table(fresh)}) AS s ON t.k = s.k
        WHEN MATCHED AND s.v = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT ROW`);
      expect(affectedRows).toBe(fresh.length);
      await check("SELECT * FROM d.t ORDER BY k", [...model].map(String).sort(), run);
    });
    await fc.assert(property, { numRuns: 12 });
  });
});

test("scripts that write to one table at the same time take turns", async () => {
  const run = freshDataset();
  const log = (n) =>
    `CREATE TABLE IF NOT EXISTS d.log (n INT64); INSERT d.log VALUES (${n}); UPDATE d.log SET n = -n WHERE n = ${n}`;
  await Promise.all([1, 2, 3, 4].map((n) => run(log(n))));
  await check("SELECT SUM(n) FROM d.log", ["-10"], run);
});

test.each([
  "INSERT d.t VALUES (CURRENT_TIMESTAMP())",
  "INSERT d.t VALUES (NULL); UPDATE d.t SET seen = CURRENT_TIMESTAMP() WHERE TRUE",
  "MERGE d.t USING (SELECT 1) ON FALSE WHEN NOT MATCHED THEN INSERT VALUES (CURRENT_TIMESTAMP())",
  "BEGIN TRANSACTION; INSERT d.t VALUES (CURRENT_TIMESTAMP()); COMMIT",
])("DML reads the real clock: %s", (statement) =>
  check(`CREATE TABLE d.t (seen TIMESTAMP); ${statement}; SELECT seen >= @@script.creation_time FROM d.t`, ["true"]),
);
