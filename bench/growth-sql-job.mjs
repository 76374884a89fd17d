// Usage: node growth-sql-job.mjs NAME SIZE FOLDER. Does one job in a new warehouse, checks its answer, and prints its
// CPU seconds. Without arguments it only exports the jobs.
import { strictEqual } from "node:assert";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const listOf = (size, item) => Array.from({ length: size }, (_, index) => item(index)).join(", ");

/** Each gives the statements to run, of which the last must give `size`. */
export const JOBS = {
  "An IN list": {
    size: 5000,
    statements: (size) => [
      "CREATE TABLE d.t AS SELECT n, CAST(n AS STRING) AS s FROM UNNEST(GENERATE_ARRAY(0, 99999)) AS n",
      `SELECT COUNTIF(s IN (${listOf(size, (n) => `'${n}'`)})) FROM d.t WHERE n IN (${listOf(size, (n) => n)})`,
    ],
  },
  "A chain of views": {
    size: 50,
    statements: (size) => [
      "CREATE VIEW d.v0 AS SELECT 0 AS n",
      ...Array.from({ length: size }, (_, n) => `CREATE VIEW d.v${n + 1} AS SELECT n + 1 AS n FROM d.v${n}`),
      `SELECT n FROM d.v${size}`,
    ],
  },
  "A STRUCT of arrays": {
    size: 40,
    statements: (size) => [
      `CREATE TABLE d.t (s STRUCT<${listOf(size, (n) => `a${n} ARRAY<INT64>`)}>)`,
      `INSERT INTO d.t SELECT STRUCT(${listOf(size, (n) => `[${n + 1}] AS a${n}`)})`,
      `SELECT s.a${size - 1}[0] FROM d.t`,
    ],
  },
  "A merge of columns": {
    size: 500,
    statements: (size) => [
      `CREATE TABLE d.t AS SELECT 1 AS id, ${listOf(size, (n) => `0 AS c${n}`)}`,
      `CREATE TABLE d.s AS SELECT id, ${listOf(size, (n) => `${n + 1} AS c${n}`)} FROM UNNEST([1, 2]) AS id`,
      `MERGE d.t AS t USING d.s AS s ON t.id = s.id
       WHEN MATCHED THEN UPDATE SET ${listOf(size, (n) => `c${n} = s.c${n}`)}
       WHEN NOT MATCHED THEN INSERT ROW`,
      `SELECT MIN(c${size - 1}) FROM d.t`,
    ],
  },
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [name, size, folder] = process.argv.slice(2);
  const { openLocalWarehouse } = createRequire(import.meta.url)("..");
  const warehouse = await openLocalWarehouse(join(folder, "growth.duckdb"), { defaultProject: "bench" });
  const before = process.cpuUsage();
  let result;
  for (const statement of JOBS[name].statements(Number(size))) result = await warehouse.query(statement);
  await warehouse.close();
  const { user, system } = process.cpuUsage(before);
  strictEqual(String(result.rows[0][0]), size);
  console.log((user + system) / 1e6);
}
