import { randomUUID } from "node:crypto";
import type { Sql } from "../../base/sql.js";
import type { TableName } from "../../base/table-name.js";
import { INT64, sameType, structOf, type Field } from "../../base/types.js";
import { wrap, type Connection } from "../../duckdb/connection.js";
import type { LoadSource } from "../../model/action.js";
import { FAILING_ROWS_SHOWN, type FailingRows, type LoadedFile } from "../warehouse.js";
import { keyOf } from "./catalog.js";
import { physicalSql, STORE_NAME, type PhysicalName, type TableDefinition, type TableEntry } from "./entries.js";
import { atPlaceOf, prepareQuery } from "./prepare-query.js";
import { LocalSession, newEntry } from "./session.js";
import type { Store } from "./store.js";
import { noRows, storedRows } from "./stored-values.js";

/** Makes a table in `store` of what a query gives in `session`, which may be another warehouse's. */
export async function storeQuery(
  store: Store,
  name: TableName,
  from: { session: LocalSession; query: Sql },
): Promise<void> {
  const { session, query } = from;
  const { columns, translation } = await prepareQuery(session, query);
  const count = await atPlaceOf(
    query,
    session.run(wrap(translation, (sql) => `CREATE TEMP TABLE copied_rows AS ${sql}`)),
  );
  await storeRows(
    store,
    { table: store.qualify(name), kind: "table", columns },
    { session, query: "FROM copied_rows", count },
  );
  await session.run("DROP TABLE copied_rows");
}

/** Stores rows that only `from.session` can see, from outside it. */
async function storeRows(
  store: Store,
  definition: TableDefinition,
  from: { session: LocalSession; query: string; count: number },
): Promise<void> {
  const { table, columns } = definition;
  const { query, count: rowCount } = from;
  store.checkNotBorrowed(table);
  const physical = store.names.of(table);
  await store.prepareSchema(physical);
  await store.engine.using(async (connection) => {
    const { state } = new LocalSession(store, connection);
    await state.atomically(async () => {
      await connection.run(`CREATE OR REPLACE TABLE ${physicalSql(physical)} AS ${noRows(columns)}`);
      await copyAcross(from.session.connection, { query, columns, rowCount }, { connection, physical });
      const entry = { ...newEntry(definition, table), physical, rowCount, fixture: store.fixtures.copyOf(table, true) };
      await state.record({ kind: "table", name: table, entry });
    });
  });
}

/** Adds rows that only one connection can see, such as those of its transaction, to a table on another. */
export function copyAcross(
  from: Connection,
  source: { readonly query: string; readonly columns: readonly Field[]; readonly rowCount: number },
  to: { readonly connection: Connection; readonly physical: PhysicalName },
): Promise<void> {
  const types = source.columns.map(({ type }) => type);
  const table = { ...to.physical, catalog: STORE_NAME };
  return from.stream({ ...source, types }, (chunk) => to.connection.append(table, chunk));
}

/** Reads data files into the engine's memory, as a table that sessions find by name and that the file never hears of. */
export async function holdFiles(
  store: Store,
  connection: Connection,
  files: readonly LoadedFile[],
  source: LoadSource,
): Promise<TableEntry> {
  const table = store.qualify({ dataset: "_sqlxc_files", name: randomUUID() });
  const physical = { database: "memory", schema: "main", name: table.name };
  const { readFiles } = await import("../../load/index.js");
  return readFiles(connection, { files, source, projectFolder: store.projectFolder }, async ({ columns, query }) => {
    const create = wrap(
      query,
      (sql) => `CREATE OR REPLACE TABLE ${physicalSql(physical)} AS ${storedRows(sql, columns)}`,
    );
    const entry = {
      ...newEntry({ table, kind: "table", columns }, table),
      physical,
      rowCount: await connection.run(create),
    };
    store.catalog.borrowed.set(keyOf("table", table), { kind: "table", name: table, entry });
    return entry;
  });
}

let assertionsFailed = 0;

/** Runs the query in `session`, and stores its rows from outside it, so that they outlast a discarded draft. */
export async function runAssertion(
  store: Store,
  session: LocalSession,
  name: TableName,
  query: Sql,
): Promise<FailingRows> {
  const { columns, translation, placing } = await prepareQuery(session, query);
  const definition = { table: store.qualify(name), kind: "table" as const, columns };
  // Most assertions pass, and counting is the cheapest way to learn that.
  const counting = wrap(translation, (sql) => `SELECT count(*) FROM (${sql}\n)`);
  const counted = await placing(session.query(counting, [{ name: "count", type: INT64 }]));
  if (counted.rows[0]?.[0] === 0n) {
    await storeNoRows(store, session, definition);
    return { columns, rows: [], count: 0 };
  }
  const found = `failing_rows_${++assertionsFailed}`;
  const count = await placing(session.run(wrap(translation, (sql) => `CREATE TEMP TABLE ${found} AS ${sql}`)));
  const { rows } = await session.query(`FROM ${found} LIMIT ${FAILING_ROWS_SHOWN}`, columns);
  await storeRows(store, definition, { session, query: `FROM ${found}`, count });
  await session.run(`DROP TABLE ${found}`);
  return { columns, rows, count };
}

/** An empty table is only an entry in the catalog, and needs a commit only if there are rows to drop. */
async function storeNoRows(store: Store, session: LocalSession, definition: TableDefinition): Promise<void> {
  store.checkWritable();
  const before = session.find(definition.table);
  const change = { kind: "table" as const, name: definition.table, entry: newEntry(definition, definition.table) };
  if (before?.physical) {
    await store.engine.using(async (connection) => {
      const keeper = new LocalSession(store, connection);
      await keeper.state.atomically(async () => {
        await keeper.drop(definition.table);
        await keeper.state.record(change);
      });
    });
  } else if (before?.kind !== "table" || !sameType(structOf(before.columns), structOf(definition.columns))) {
    store.catalog.applyUnsaved(change);
  }
}
