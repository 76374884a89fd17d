import duckdb from "@duckdb/node-bindings";
import type { SqlType } from "../base/types.js";
import { ValueError, type Value } from "../base/values.js";
import { duckName, type RoutineUse, type Translation } from "../translate/translation.js";
import { duckType } from "../translate/types.js";
import { EngineError, messageOf } from "./errors.js";
import { runInSandbox } from "./javascript/index.js";
import { logicalType, readColumns, readRows, writeVector } from "./vectors.js";

/** A refusal or bug that a routine threw. It is unreported until a statement that calls the routine has ended. */
interface Fault {
  readonly error: unknown;
  isUnreported: boolean;
}

/** What the connections to one engine have in common. */
export interface Shared {
  /** The routines that DuckDB knows, each with the number that it knew before. */
  readonly registered: Map<string, number>;
  /** The latest refusal or bug that each routine threw. */
  readonly faults: Map<string, Fault>;
  readonly connections: Set<Connection>;
  aliases: number;
}

/** DuckDB SQL, which may call routines. */
export type Statement = Translation | string;

export const CHUNK_ROWS = duckdb.vector_size();

export interface AppendTarget {
  readonly catalog: string;
  readonly schema: string;
  readonly name: string;
}

export interface CountedQuery {
  readonly query: Statement;
  readonly types: readonly SqlType[];
  readonly rowCount: number;
}

/** DuckDB forgets an interrupt that comes just before a statement starts, so it is repeated. */
const INTERRUPT_EVERY_MS = 50;

const CLOSED = new Error("The connection is closed.");

/** The changes are in the log. Only moving them from there into the file has failed, which can wait. */
const COMMITTED_ALL_THE_SAME = /^[\w ]+ Error: Transaction COMMIT succeeded and is durable/;

function unlessCommitted(error: unknown): void {
  if (!(error instanceof EngineError && COMMITTED_ALL_THE_SAME.test(error.original))) throw error;
}

const asTranslation = (statement: Statement): Translation =>
  typeof statement === "string" ? { sql: statement, routines: [] } : statement;

/** The statement with other SQL around it. */
export function wrap(statement: Statement, around: (sql: string) => string): Translation {
  const { sql, routines } = asTranslation(statement);
  return { sql: around(sql), routines };
}

/** A query's columns, by position, in exactly the DuckDB types for `types`. Keeps the order of the rows. */
export function typed(query: Statement, types: readonly SqlType[]): Translation {
  const columns = types.map((type, index) => `CAST(#${index + 1} AS ${duckType(type)})`);
  return wrap(query, (sql) => `SELECT ${columns.join(", ")} FROM (${sql}\n)`);
}

/** Runs one statement at a time, and rejects with an `EngineError` when DuckDB does. */
export class Connection {
  /** Set while a transaction is open. It sees only the routines registered before it began, and its own. */
  private transaction?: { readonly routinesBefore: number; readonly ownRoutines: Set<string>; abortedBy?: unknown };
  private readonly stop = new AbortController();
  private running: Promise<unknown> = Promise.resolve();
  private reminder?: NodeJS.Timeout;

  constructor(
    private readonly handle: duckdb.Connection,
    private readonly shared: Shared,
  ) {
    shared.connections.add(this);
  }

  /** Aborted once the connection is interrupted or closed, for long work between statements. */
  get signal(): AbortSignal {
    return this.stop.signal;
  }

  /** Gives the number of rows written. */
  run(statement: Statement): Promise<number> {
    return this.perform(statement, async (sql) => {
      const result = await duckdb.query(this.handle, sql);
      const count = duckdb.rows_changed(result);
      duckdb.destroy_result_sync(result);
      return count;
    });
  }

  read(query: Statement, types: readonly SqlType[]): Promise<Value[][]> {
    return this.perform(typed(query, types), async (sql) => {
      const result = await duckdb.query(this.handle, sql);
      const chunks = Array.from({ length: duckdb.result_chunk_count(result) }, (_, index) =>
        readRows(duckdb.result_get_chunk(result, index), types),
      );
      duckdb.destroy_result_sync(result);
      return chunks.flat();
    });
  }

  /** The names and DuckDB types of a query's columns. */
  describe(query: string): Promise<{ name: string; type: duckdb.LogicalType }[]> {
    return this.perform(`FROM (${query}) LIMIT 0`, async (sql) => {
      const result = await duckdb.query(this.handle, sql);
      return Array.from({ length: duckdb.column_count(result) }, (_, index) => ({
        name: duckdb.column_name(result, index),
        type: duckdb.column_logical_type(result, index),
      }));
    });
  }

  /** Adds at most `CHUNK_ROWS` rows to a table whose columns have these types. */
  appendRows(table: AppendTarget, types: readonly SqlType[], rows: readonly (readonly Value[])[]): Promise<void> {
    const chunk = duckdb.create_data_chunk(types.map(logicalType));
    duckdb.data_chunk_set_size(chunk, rows.length);
    types.forEach((type, index) => {
      const values = rows.map((row) => row[index] ?? null);
      writeVector(duckdb.data_chunk_get_vector(chunk, index), type, values);
    });
    return this.append(table, chunk);
  }

  /** Hands over a result of any size piece by piece. DuckDB just ends one that fails, so its size must be known. */
  stream(source: CountedQuery, take: (chunk: duckdb.DataChunk) => Promise<void> | void): Promise<void> {
    return this.perform(typed(source.query, source.types), async (sql) => {
      const prepared = await duckdb.prepare(this.handle, sql);
      try {
        const result = await duckdb.execute_prepared_streaming(prepared);
        for (let left = source.rowCount; left > 0;) {
          const chunk = await duckdb.fetch_chunk(result);
          const size = chunk ? duckdb.data_chunk_get_size(chunk) : 0;
          if (!chunk || size === 0) throw new Error("IO Error: Some rows could not be read back.");
          await take(chunk);
          left -= size;
        }
        duckdb.destroy_result_sync(result);
      } finally {
        duckdb.destroy_prepare_sync(prepared);
      }
    });
  }

  /** Hands over a query's rows as DuckDB makes them. It can fail after some, and then those are no answer. */
  async readInChunks(query: Statement, types: readonly SqlType[], take: (rows: Value[][]) => void): Promise<void> {
    let refusal: { readonly error: unknown } | undefined;
    await this.perform(typed(query, types), async (sql) => {
      const prepared = await duckdb.prepare(this.handle, sql);
      try {
        const result = await duckdb.execute_prepared_streaming(prepared);
        for (;;) {
          const chunk = await duckdb.fetch_chunk(result);
          if (!chunk || duckdb.data_chunk_get_size(chunk) === 0) break;
          // The query always runs to its end. Disconnecting would block on threads that wait for one of our routines.
          try {
            if (!refusal) take(readRows(chunk, types));
          } catch (error) {
            refusal = { error };
          }
        }
        const isWhole = duckdb.result_return_type(result) === duckdb.ResultType.QUERY_RESULT;
        duckdb.destroy_result_sync(result);
        if (!isWhole) throw new Error("IO Error: Some rows could not be read back.");
      } finally {
        duckdb.destroy_prepare_sync(prepared);
      }
    });
    if (refusal) throw refusal.error;
  }

  /** Adds a chunk that `stream` gave, on any connection, to a table with the same types. */
  append(table: AppendTarget, chunk: duckdb.DataChunk): Promise<void> {
    return this.perform("", async () => {
      const appender = duckdb.appender_create_ext(this.handle, table.catalog, table.schema, table.name);
      duckdb.append_data_chunk(appender, chunk);
      duckdb.appender_close_sync(appender);
    });
  }

  async begin(): Promise<void> {
    const routinesBefore = this.shared.registered.size;
    await this.run("BEGIN");
    this.transaction = { routinesBefore, ownRoutines: new Set() };
  }

  async commit(): Promise<void> {
    // Committing a transaction that an error has aborted would roll it back without a word.
    if (this.transaction?.abortedBy) throw this.transaction.abortedBy;
    await this.run("COMMIT").catch(unlessCommitted);
    this.transaction = undefined;
  }

  /** Runs statements in a transaction of their own, in one call. */
  async runAtomically(sql: string): Promise<void> {
    this.transaction = { routinesBefore: 0, ownRoutines: new Set() };
    try {
      await this.run(`BEGIN; ${sql}; COMMIT`).catch(unlessCommitted);
      this.transaction = undefined;
    } finally {
      await this.rollback();
    }
  }

  /** Never fails: a commit that failed has been rolled back already. */
  async rollback(): Promise<void> {
    if (!this.transaction) return;
    this.transaction = undefined;
    if (this.shared.connections.has(this))
      await this.enqueue(() => duckdb.query(this.handle, "ROLLBACK")).catch(() => {});
  }

  /** Fails the statement under way, and every later one, with `reason`. */
  interrupt(reason: Error): void {
    this.stop.abort(reason);
    duckdb.interrupt(this.handle);
    clearInterval(this.reminder);
    const reminder = setInterval(() => duckdb.interrupt(this.handle), INTERRUPT_EVERY_MS);
    this.reminder = reminder;
    void this.running.then(() => clearInterval(reminder));
  }

  async close(): Promise<void> {
    if (!this.shared.connections.delete(this)) return;
    this.stop.abort(CLOSED);
    await this.running;
    clearInterval(this.reminder);
    duckdb.disconnect_sync(this.handle);
  }

  private enqueue<T>(work: () => Promise<T>): Promise<T> {
    const done = this.running.then(work);
    this.running = done.catch(() => {});
    return done;
  }

  private perform<T>(statement: Statement, work: (sql: string) => Promise<T>): Promise<T> {
    const { sql, routines } = asTranslation(statement);
    return this.enqueue(async () => {
      this.signal.throwIfAborted();
      const faultsNow = (): Fault[] => routines.flatMap(({ name }) => this.shared.faults.get(name) ?? []);
      const earlierFaults = faultsNow().filter(({ isUnreported }) => !isUnreported);
      const [outcome] = await Promise.allSettled([this.provide(routines).then(() => work(sql))]);
      if (outcome.status === "rejected" && this.transaction)
        this.transaction.abortedBy ??= asEngineError(outcome.reason);
      const faults = faultsNow().filter((fault) => !earlierFaults.includes(fault));
      for (const fault of faults) fault.isUnreported = false;
      if (faults[0]) throw faults[0].error;
      if (outcome.status === "fulfilled") return outcome.value;
      this.signal.throwIfAborted();
      throw asEngineError(outcome.reason);
    });
  }

  private async provide(routines: readonly RoutineUse[]): Promise<void> {
    const { transaction, shared } = this;
    for (const use of routines) {
      const position = shared.registered.get(use.name);
      if (!transaction) {
        if (position !== undefined) continue;
        this.register(use, use.name);
        shared.registered.set(use.name, shared.registered.size);
      } else if ((position ?? Infinity) >= transaction.routinesBefore && !transaction.ownRoutines.has(use.name)) {
        // Under its own name it would clash with what other connections register meanwhile.
        const alias = `${use.name}_alias_${shared.aliases++}`;
        this.register(use, alias);
        const parameters = use.argumentTypes.map((_, index) => `p${index}`).join(", ");
        const macro = `${duckName(use.name)}(${parameters}) AS ${duckName(alias)}(${parameters})`;
        await duckdb.query(this.handle, `CREATE OR REPLACE TEMP MACRO ${macro}`);
        transaction.ownRoutines.add(use.name);
      }
    }
  }

  private register(use: RoutineUse, name: string): void {
    const scalar = scalarFunction(use, name, this.shared.faults);
    duckdb.register_scalar_function(this.handle, scalar);
  }
}

/** DuckDB's errors are plain ones that start with their class; any other is ours, and passes through. */
function asEngineError(error: unknown): unknown {
  const message = messageOf(error);
  return (error as Error).name === "Error" && /^[\w ]+ Error: /.test(message) ? new EngineError(message) : error;
}

/** What gives a routine's result for each row, from the values of each argument. */
function batchFunction({ routine, argumentTypes, resultType }: RoutineUse): (columns: readonly Value[][]) => Value[] {
  if ("code" in routine) {
    const definition = { ...routine.code, argumentTypes, resultType };
    return (columns) => runInSandbox(definition, columns);
  }
  const run = routine.prepare(argumentTypes, resultType);
  return (columns) => {
    const results = new Array<Value>(columns[0]?.length ?? 0);
    for (let row = 0; row < results.length; row++) {
      const args = columns.map((values) => values[row] ?? null);
      results[row] = !routine.takesNull && args.includes(null) ? null : run(args);
    }
    return results;
  };
}

/**
 * A DuckDB function that runs a routine on a vector at a time. `faults` gets whatever it throws that is no
 * `ValueError`: a refusal or a bug, which `TRY()` would otherwise turn into a NULL.
 */
function scalarFunction(use: RoutineUse, name: string, faults: Shared["faults"]): duckdb.ScalarFunction {
  const { routine, argumentTypes, resultType } = use;
  const run = batchFunction(use);
  const scalar = duckdb.create_scalar_function();
  duckdb.scalar_function_set_name(scalar, name);
  for (const type of argumentTypes) duckdb.scalar_function_add_parameter(scalar, logicalType(type));
  duckdb.scalar_function_set_return_type(scalar, logicalType(resultType));
  duckdb.scalar_function_set_special_handling(scalar);
  if (routine.volatile) duckdb.scalar_function_set_volatile(scalar);
  duckdb.scalar_function_set_function(scalar, (call, input, output) => {
    // `TRY()` would run the routine again for each row, though the statement has already failed.
    if (faults.get(use.name)?.isUnreported) return duckdb.scalar_function_set_error(call, "An earlier row has failed.");
    try {
      writeVector(output, resultType, run(readColumns(input, argumentTypes)));
    } catch (error) {
      if (!(error instanceof ValueError)) faults.set(use.name, { error, isUnreported: true });
      duckdb.scalar_function_set_error(call, messageOf(error));
    }
  });
  return scalar;
}
