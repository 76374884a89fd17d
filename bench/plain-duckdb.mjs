// Usage: node plain-duckdb.mjs GRAPH.json WAREHOUSE. Builds the generated project in DuckDB alone, from its compiled
// graph. It shows how much of a first run is DuckDB's, so it does the least that it can: no analysis, no guards for
// BigQuery's answers, no drafts and no records. A view is stored as a table, so that it is worked out only once.
import { readFileSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";

const AT_ONCE = 4;

/** All that the generated project's SQL needs to become DuckDB's. */
const REWRITES = [
  [/`[\w-]+\.(\w+\.\w+)`/g, "$1"],
  [/`/g, '"'],
  [/REGEXP_CONTAINS\(([\w.]+), r'/g, "regexp_matches($1, '"],
  [/SAFE_DIVIDE\(([\w.]+), /g, "($1 / "],
  [/\[OFFSET\(/g, "[1 + ("],
  [/DATE_ADD\((DATE '[\d-]+'), INTERVAL n DAY\)/, "$1 + CAST(n AS INTEGER)"],
  [/FLOAT64/g, "DOUBLE"],
  [/UNNEST\(GENERATE_ARRAY\((\d+, \d+)\)\) AS n/, "generate_series($1) AS numbers(n)"],
];

const inDuckDb = (query) => REWRITES.reduce((sql, [pattern, replacement]) => sql.replace(pattern, replacement), query);

const [graphFile, warehouse] = process.argv.slice(2);
const { tables, assertions } = JSON.parse(readFileSync(graphFile, "utf8"));
const instance = await DuckDBInstance.create(warehouse, { default_block_size: "32768" });
const connections = await Promise.all(Array.from({ length: AT_ONCE }, () => instance.connect()));

async function runAll(statements) {
  const pending = statements.values();
  await Promise.all(
    connections.map(async (connection) => {
      for (const statement of pending) await connection.run(statement);
    }),
  );
}

// Each layer has a dataset of its own, and reads only the layer before it.
for (const dataset of new Set(tables.map(({ target }) => target.schema))) {
  await runAll([`CREATE SCHEMA ${dataset}`]);
  const layer = tables.filter(({ target }) => target.schema === dataset);
  await runAll(layer.map(({ target, query }) => `CREATE TABLE ${dataset}.${target.name} AS ${inDuckDb(query)}`));
}
await runAll(assertions.map(({ query }) => `SELECT count(*) FROM (${inDuckDb(query)})`));
for (const connection of connections) connection.closeSync();
instance.closeSync();
