// The binding to DuckDB. An `Engine` is one instance with a memory limit, which never downloads an extension. Its
// connections (connection.ts) run DuckDB's own SQL and register the functions that we implement in JavaScript. Values
// cross in BigQuery's types (vectors.ts), and DuckDB's errors are reworded for users (errors.ts). Nothing here knows of
// projects or of the warehouse's tables.

import { randomUUID } from "node:crypto";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import duckdb from "@duckdb/node-bindings";
import { UserError } from "../base/diagnostic.js";
import { Connection, type Shared } from "./connection.js";
import { INTERRUPTED, MEMORY_LIMIT_VARIABLE } from "./errors.js";

const MEMORY_LIMIT = "1GiB";

/** Each thread holds buffers of its own, so more than these would not fit in the default limit. */
const MOST_THREADS = 8;

/** DuckDB's default. */
const VACUUM_TASKS = 100;

const SETTINGS = {
  autoinstall_known_extensions: "false",
  autoload_known_extensions: "false",
  // It would keep a second copy of each data file in memory, and might serve an edited file's old bytes.
  enable_external_file_cache: "false",
  // Merging the row groups of a table that was just written would write it all again.
  max_vacuum_tasks: "0",
  // The first two take time that grows with the square of a query's size; the third crashes on some subqueries.
  disabled_optimizers: "projection_pullup,common_subplan,join_elimination",
  // The parser has its own limit on nesting, but one level of GoogleSQL can become many of DuckDB's.
  max_expression_depth: "10000",
};

/** One DuckDB instance, in memory, to which files can be attached. */
export class Engine {
  private readonly shared: Shared = { registered: new Map(), faults: new Map(), connections: new Set(), aliases: 0 };
  private isInterrupted = false;

  private constructor(private readonly database: duckdb.Database) {}

  /** What does not fit in memory goes to `spillFolder`, which is made when needed and removed on closing. */
  static async start(spillFolder = join(tmpdir(), `sqlxc-${randomUUID()}`)): Promise<Engine> {
    const config = duckdb.create_config();
    const settings = { ...SETTINGS, ...resources(), temp_directory: spillFolder };
    for (const [name, value] of Object.entries(settings)) duckdb.set_config(config, name, value);
    const engine = new Engine(await duckdb.open(":memory:", config));
    await engine.using((connection) =>
      connection.run("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'"),
    );
    return engine;
  }

  async connect(): Promise<Connection> {
    const connection = new Connection(await duckdb.connect(this.database), this.shared);
    if (this.isInterrupted) connection.interrupt(new UserError(INTERRUPTED));
    return connection;
  }

  /** Lends a connection of its own to `work`. */
  async using<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const connection = await this.connect();
    try {
      return await work(connection);
    } finally {
      await connection.close();
    }
  }

  /** From now on, checkpoints win back the room of deleted rows, which takes time. */
  async enableVacuum(): Promise<void> {
    await this.using((connection) => connection.run(`SET GLOBAL max_vacuum_tasks = ${VACUUM_TASKS}`));
  }

  /** Fails the work on every connection, also on those opened from now until `disconnect`. */
  interrupt(): void {
    this.isInterrupted = true;
    for (const connection of this.shared.connections) connection.interrupt(new UserError(INTERRUPTED));
  }

  /** Stops what is still running, and rolls back what was not committed. */
  async disconnect(): Promise<void> {
    this.interrupt();
    await Promise.all([...this.shared.connections].map((connection) => connection.close()));
    this.isInterrupted = false;
  }

  async close(): Promise<void> {
    await this.disconnect();
    duckdb.close_sync(this.database);
  }
}

/** Lends `work` a connection to an engine of its own, which holds nothing and is closed afterwards. */
export async function withConnection<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
  const engine = await Engine.start();
  return engine.using(work).finally(() => engine.close());
}

function resources(): Record<string, string> {
  const asked = process.env[MEMORY_LIMIT_VARIABLE];
  if (!asked) return { memory_limit: MEMORY_LIMIT, threads: String(Math.min(availableParallelism(), MOST_THREADS)) };
  if (/^\d+(\.\d+)? ?[MGT]i?B$/i.test(asked)) return { memory_limit: asked };
  throw new UserError({
    code: "bad-memory-limit",
    message: `${MEMORY_LIMIT_VARIABLE} is "${asked}", which is not a size.`,
    hint: "Write it like 500MB or 4GB.",
  });
}
