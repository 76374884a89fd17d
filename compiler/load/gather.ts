// Makes one query of those for each file. DuckDB holds the buffers of every branch of a UNION until the whole statement
// ends, however few rows each has. So the rows of many files are first gathered in a temporary table, which can spill
// to disk, by statements that each read a few of them.

import { randomUUID } from "node:crypto";
import { wrap } from "../duckdb/connection.js";
import { duckName, joinInHalves, type Translation } from "../translate/translation.js";
import { duckType } from "../translate/types.js";
import type { FileRows, Job } from "./reader.js";

/** Reading a file takes about as much memory as converting so many columns of it. */
const FILE_WEIGHT = 5;
/** In columns, added up over the files. Below this, gathering would only cost a second copy of the rows. */
const MOST_READ_AT_ONCE = 2000;
const BATCH_WEIGHT = 400;

const unionOf = (queries: readonly Translation[]): Translation => ({
  sql: joinInHalves(
    queries.map(({ sql }) => sql),
    " UNION ALL ",
  ),
  routines: queries.flatMap(({ routines }) => routines),
});

/** Lends `consume` a query for the rows of all the files, in their order. */
export async function gathered<T>(
  { connection, wantsOnlyColumns }: Job,
  { columns, queries }: FileRows,
  consume: (query: Translation) => Promise<T>,
): Promise<T> {
  const weight = columns.length + FILE_WEIGHT;
  if (wantsOnlyColumns || queries.length === 1 || queries.length * weight <= MOST_READ_AT_ONCE)
    return consume(unionOf(queries));
  const table = duckName(`gathered ${randomUUID()}`);
  const definitions = columns.map(({ type }, index) => `c${index} ${duckType(type)}`);
  await connection.run(`CREATE TEMP TABLE ${table} (${definitions.join(", ")})`);
  try {
    const batchSize = Math.ceil(BATCH_WEIGHT / weight);
    for (let start = 0; start < queries.length; start += batchSize) {
      const batch = unionOf(queries.slice(start, start + batchSize));
      await connection.run(wrap(batch, (rows) => `INSERT INTO ${table} FROM (${rows})`));
    }
    return await consume({ sql: `SELECT * FROM ${table}`, routines: [] });
  } finally {
    await Promise.allSettled([connection.run(`DROP TABLE ${table}`)]);
  }
}
