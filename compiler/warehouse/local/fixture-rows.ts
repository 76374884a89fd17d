// Makes the rows of a fixture's files readable on an engine. They are in a database of their own, since a transaction
// under way would not see a new table in one that it has read. For large files that is a file of the cache, which any
// number of processes can have open for reading; otherwise it is in memory.

import { hashOf } from "../../base/hash.js";
import { INT64, STRING, type Field } from "../../base/types.js";
import { wrap, type Connection } from "../../duckdb/connection.js";
import { unlessEngineFailed } from "../../duckdb/errors.js";
import { withConnection } from "../../duckdb/index.js";
import { fixtureRequest, type FixtureFamily } from "../../load/find-fixtures.js";
import { CacheEntry } from "../../load/fixture-cache.js";
import { duckName, duckString } from "../../translate/translation.js";
import { storedRows } from "./stored-values.js";

export interface FixtureTable {
  readonly columns: readonly Field[];
  /** What follows FROM to read it. */
  readonly sql: string;
  readonly rowCount: number;
}

/** Tells the rows of one shard from those of the rest of its family. */
export const FILE_COLUMN = "_sqlxc_fixture_file";

export interface FixtureSource {
  readonly family: FixtureFamily;
  readonly projectFolder: string;
  /** Without it, nothing is cached. */
  readonly workFolder?: string;
}

let databases = 0;

/** The rows of all the family's files, with `FILE_COLUMN` after the columns. */
export async function openFixture(connection: Connection, source: FixtureSource): Promise<FixtureTable> {
  const { workFolder } = source;
  const entry = workFolder ? await CacheEntry.for({ ...source, workFolder, extension: "duckdb" }) : undefined;
  const attachEntry = async (): Promise<FixtureTable | undefined> =>
    entry?.read((path) => attach(connection, path)).catch((error: unknown) => void unlessEngineFailed(error));
  const cached = await attachEntry();
  if (cached) return cached;
  await entry?.write((path) => writeDatabase(path, source, connection.signal)).catch(unlessEngineFailed);
  const written = await attachEntry();
  if (written) return written;
  const database = `fixture_${++databases}`;
  await connection.run(`ATTACH ':memory:' AS ${database}`);
  return parseInto(connection, database, source);
}

async function parseInto(
  connection: Connection,
  database: string,
  { family, projectFolder }: FixtureSource,
): Promise<FixtureTable> {
  const sql = `${database}.main.fixture`;
  const request = fixtureRequest(family, projectFolder);
  const source = { ...request.source, sourceFileColumn: FILE_COLUMN };
  const { readFiles } = await import("../../load/index.js");
  return readFiles(connection, { ...request, source }, async ({ columns, query }) => {
    const rowCount = await connection.run(wrap(query, (rows) => `CREATE TABLE ${sql} AS ${storedRows(rows, columns)}`));
    return { columns: columns.filter(({ name }) => name !== FILE_COLUMN), sql, rowCount };
  });
}

/** On an engine of its own, since a failure to write a database can leave its whole engine unusable. */
function writeDatabase(path: string, source: FixtureSource, signal: AbortSignal): Promise<void> {
  return withConnection(async (connection) => {
    const interrupt = (): void => connection.interrupt(signal.reason as Error);
    signal.throwIfAborted();
    signal.addEventListener("abort", interrupt);
    try {
      await connection.run(`ATTACH ${duckString(path)} AS cached (TYPE duckdb)`);
      const { columns } = await parseInto(connection, "cached", source);
      await connection.run(`CREATE TABLE cached.main.columns AS SELECT ${duckString(JSON.stringify(columns))} AS json`);
      await connection.run("CHECKPOINT cached");
    } finally {
      signal.removeEventListener("abort", interrupt);
    }
  });
}

async function attach(connection: Connection, path: string): Promise<FixtureTable> {
  // Files that were only touched, or whose edit was undone, have an entry that is attached already.
  const database = duckName(`fixture ${hashOf(path)}`);
  await connection.run(`ATTACH IF NOT EXISTS ${duckString(path)} AS ${database} (TYPE duckdb, READ_ONLY)`);
  const sql = `${database}.main.fixture`;
  const description = `SELECT json, (SELECT count(*) FROM ${sql}) FROM ${database}.main.columns`;
  const [[json, rowCount] = []] = await connection.read(description, [STRING, INT64]);
  return { columns: JSON.parse(json as string) as Field[], sql, rowCount: Number(rowCount) };
}
