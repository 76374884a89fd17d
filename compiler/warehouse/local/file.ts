import { closeSync, existsSync, openSync, readSync, realpathSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../../base/diagnostic.js";
import { INT64, STRING } from "../../base/types.js";
import { prepareFolder } from "../../base/work-folder.js";
import type { Connection } from "../../duckdb/connection.js";
import { EngineError, messageOf, unlessEngineFailed } from "../../duckdb/errors.js";
import { Engine } from "../../duckdb/index.js";
import { duckString } from "../../translate/translation.js";
import { DRAFT_MARK, physicalSql, STORE, STORE_NAME, type PhysicalName } from "./entries.js";

const IN_MEMORY = ":memory:";
export const CATALOG_TABLE = `${STORE}._sqlxc.catalog`;

const FORMAT_TABLE = `${STORE}._sqlxc.format`;
const FORMAT_VERSION = 1n;

/** DuckDB's own format. BI tools' drivers can read this one, and it is as quick to write as the latest. */
const STORAGE_VERSION = "v1.4.0";

/** Every table takes at least one block, so small tables want small ones. Large tables write a quarter faster in large ones. */
const BLOCK_BYTES = { small: 32_768, large: 262_144 };

const MAGIC = { offset: 8, text: "DUCK" };

/** DuckDB's lock is the process's, so it does not stop this process from opening a file twice. */
const openPaths = new Set<string>();

/** An engine with the warehouse attached. */
export interface WarehouseFile {
  readonly engine: Engine;
  /** Reading can start at once, but a new draft must wait until the old ones are gone. Gives the file's tables. */
  readonly swept: Promise<PhysicalName[]>;
  close(): Promise<void>;
}

/** Opens the file, or makes it. One that is only to be read and does not exist is taken as empty. */
export async function openFile(path: string, readOnly: boolean, hasLargeTables = false): Promise<WarehouseFile> {
  const file = path === IN_MEMORY ? undefined : prepareFile(path, readOnly);
  if (file && openPaths.has(file)) throw inUse(path, "this program");
  if (file) openPaths.add(file);
  let engine: Engine | undefined;
  const release = async (): Promise<void> => {
    await engine?.close();
    if (file) openPaths.delete(file);
  };
  try {
    // Readers share the file, so each spills to a folder of its own.
    const started = (engine = await Engine.start(file && !readOnly ? spillFolderOf(file) : undefined));
    await started.using(async (connection) => {
      await attach(connection, path, { file, readOnly, hasLargeTables });
      // Another program may have filled a new file first, so only memory is known to be empty.
      await (file ? checkFormat(connection, path, readOnly) : initialise(connection));
    });
    if (file && !readOnly) rmSync(spillFolderOf(file), { recursive: true, force: true });
    const swept = file && !readOnly ? started.using(sweep).catch(() => []) : Promise.resolve([]);
    return { engine: started, swept, close: () => detach(started).finally(release) };
  } catch (error) {
    await release();
    throw error;
  }
}

const spillFolderOf = (file: string): string => `${file}.tmp`;

/**
 * Detaching writes the log into the file, which closing would do while blocking the event loop. If the disk has no
 * room for that, the log stays beside the file, and the next opening reads it.
 */
async function detach(engine: Engine): Promise<void> {
  await engine.disconnect();
  await engine.using((connection) => connection.run(`DETACH ${STORE}`)).catch(unlessEngineFailed);
}

/** The file's real path, once it is safe to attach. */
function prepareFile(path: string, readOnly: boolean): string | undefined {
  try {
    if (existsSync(path) && statSync(path).size > 0) {
      if (!isDuckDbFile(path)) throw notOurs(path);
      return realpathSync(path);
    }
    if (readOnly) return undefined;
    const folder = dirname(resolve(path));
    prepareFolder(folder);
    // DuckDB refuses an empty file, such as `mktemp` makes.
    if (existsSync(path) && statSync(path).isFile() && statSync(path).size === 0) rmSync(path);
    return join(realpathSync(folder), basename(path));
  } catch (error) {
    throw error instanceof UserError ? error : unreadable(path, messageOf(error));
  }
}

function isDuckDbFile(path: string): boolean {
  if (!statSync(path).isFile()) return false;
  const magic = Buffer.alloc(MAGIC.text.length);
  // Closing a descriptor drops the locks that the process holds on its file.
  if (openPaths.has(realpathSync(path))) return true;
  const descriptor = openSync(path, "r");
  readSync(descriptor, magic, 0, magic.length, MAGIC.offset);
  closeSync(descriptor);
  return magic.toString("latin1") === MAGIC.text;
}

async function attach(
  connection: Connection,
  path: string,
  how: { file?: string; readOnly: boolean; hasLargeTables: boolean },
): Promise<void> {
  const mode = how.readOnly
    ? "READ_ONLY"
    : existsSync(how.file ?? "")
      ? "READ_WRITE"
      : `STORAGE_VERSION '${STORAGE_VERSION}', BLOCK_SIZE ${how.hasLargeTables ? BLOCK_BYTES.large : BLOCK_BYTES.small}`;
  const source = how.file ? `${duckString(how.file)} AS ${STORE} (TYPE duckdb, ${mode})` : `'${IN_MEMORY}' AS ${STORE}`;
  try {
    await connection.run(`ATTACH ${source}`);
  } catch (error) {
    if (!(error instanceof EngineError)) throw error;
    if (/set lock on file|used by another process|already open in/i.test(error.original)) {
      const [, program, id] = /(?:held|open) in\s+(.+?) \(PID (\d+)\)/.exec(error.original) ?? [];
      throw inUse(path, program ? `another program (${basename(program)}, process ${id})` : "another program");
    }
    if (/version number|newer version/i.test(error.original)) throw tooNew(path);
    throw unreadable(path, error.original.replace(/^[\w ]+ Error: /, "").split("\n")[0] ?? "");
  }
}

async function checkFormat(connection: Connection, path: string, readOnly: boolean): Promise<void> {
  const versions = await connection
    .read(`SELECT max(version) FROM ${FORMAT_TABLE}`, [INT64])
    .catch((error: unknown) => {
      if (error instanceof EngineError && /^(?:Catalog|Binder) Error/.test(error.original)) return undefined;
      throw error;
    });
  if (versions) {
    if (versions[0]?.[0] !== FORMAT_VERSION) throw tooNew(path);
  } else if (readOnly || (await tablesIn(connection)).length > 0) throw notOurs(path);
  else await initialise(connection);
}

/** DuckDB's first listing takes as long as a dozen statements. */
async function tablesIn(connection: Connection): Promise<PhysicalName[]> {
  const tables = await connection.read(
    `SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = ${duckString(STORE_NAME)}`,
    [STRING, STRING],
  );
  return tables.map(([schema, name]) => ({ schema: String(schema), name: String(name) }));
}

/** Drops the drafts of a run that was killed. They only take room, so what can't be dropped now waits for next time. */
async function sweep(connection: Connection): Promise<PhysicalName[]> {
  const tables = await tablesIn(connection);
  for (const table of tables) {
    if (table.name.includes(DRAFT_MARK)) await connection.run(`DROP TABLE ${physicalSql(table)}`);
  }
  return tables;
}

async function initialise(connection: Connection): Promise<void> {
  await connection.run(`BEGIN;
    CREATE SCHEMA IF NOT EXISTS ${STORE}._sqlxc;
    CREATE TABLE ${FORMAT_TABLE} AS SELECT ${FORMAT_VERSION} AS version;
    CREATE TABLE ${CATALOG_TABLE} (kind VARCHAR, name VARCHAR, entry VARCHAR);
    COMMIT`);
}

const inUse = (path: string, holder: string): UserError =>
  new UserError({
    code: "warehouse-in-use",
    message: `The warehouse ${path} is in use by ${holder}.`,
    hint: "Wait for the other run to end, or close the tool that has the file open.",
  });

const notOurs = (path: string): UserError =>
  new UserError({
    code: "not-a-warehouse",
    message: `${path} is not a sqlxc warehouse, so it was left as it is.`,
    hint: "Name another file with --warehouse.",
  });

const tooNew = (path: string): UserError =>
  new UserError({
    code: "warehouse-too-new",
    message: `The warehouse ${path} was written by a newer version of sqlxc.`,
    hint: "Upgrade sqlxc, or name another file with --warehouse.",
  });

const unreadable = (path: string, cause: string): UserError =>
  new UserError({
    code: "warehouse-unreadable",
    message: `The warehouse ${path} cannot be opened: ${cause}`,
    hint: "Check its permissions. If the file is damaged, move it away and run again to build a new one.",
  });
