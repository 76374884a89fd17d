// One DuckDB file for notebooks and BI tools. It is made from the tables' Parquet exports, so it has the same types on
// every engine, holds views as tables, and holds nothing of the warehouse's own bookkeeping.

import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UserError } from "../../base/diagnostic.js";
import { withTemporaryFolder, writeThenRename } from "../../base/files.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { STRING } from "../../base/types.js";
import type { Connection } from "../../duckdb/connection.js";
import { EngineError } from "../../duckdb/errors.js";
import { withConnection } from "../../duckdb/index.js";
import { duckName, duckString } from "../../translate/translation.js";
import type { Warehouse } from "../../warehouse/warehouse.js";

/** `out` is the file itself if it is named like one. */
export const databaseFileIn = (out: string): string => (/\.duckdb$/i.test(out) ? out : join(out, "export.duckdb"));

/** Writes the file whole or not at all. Gives each table's number of rows. `all` are those of the whole project. */
export async function exportDatabase(
  path: string,
  { tables, all }: Readonly<Record<"tables" | "all", readonly TableName[]>>,
  warehouse: Warehouse,
): Promise<number[]> {
  if (existsSync(path)) await withConnection((connection) => refuseToReplaceWarehouse(path, connection));
  await mkdir(dirname(path), { recursive: true });
  const names = namesInDatabase(all);
  const counts: number[] = [];
  const fill = async (connection: Connection, file: string, parquet: string): Promise<void> => {
    await connection.run(`ATTACH ${duckString(file)} AS exported (TYPE duckdb)`);
    for (const table of tables) {
      counts.push(await warehouse.export(table, parquet, "parquet"));
      const schema = `exported.${duckName(table.dataset)}`;
      const name = `${schema}.${duckName(names.get(fullName(table)) ?? table.name)}`;
      await connection.run(`CREATE SCHEMA IF NOT EXISTS ${schema}`);
      await connection.run(
        `CREATE TABLE ${name} AS FROM read_parquet(${duckString(parquet)}, hive_partitioning = false)`,
      );
    }
    await connection.run("CHECKPOINT exported; DETACH exported");
  };
  await writeThenRename(path, async (partial) => {
    await withTemporaryFolder("export", (folder) =>
      withConnection((connection) => fill(connection, partial, join(folder, "rows.parquet"))),
    );
    // DuckDB would replay the old file's log on the new one.
    await rm(`${path}.wal`, { force: true });
  });
  return counts;
}

/** DuckDB ignores case and has no projects, so a name that is taken gets a number. */
function namesInDatabase(tables: readonly TableName[]): Map<string, string> {
  const taken = new Set<string>();
  const names = new Map<string, string>();
  for (const table of tables) {
    const keyOf = (name: string): string => shortName({ ...table, name }).toLowerCase();
    let { name } = table;
    for (let count = 2; taken.has(keyOf(name)); count++) name = `${table.name}_${count}`;
    taken.add(keyOf(name));
    names.set(fullName(table), name);
  }
  return names;
}

async function refuseToReplaceWarehouse(path: string, connection: Connection): Promise<void> {
  const refusal = (reason: string, hint: string): UserError =>
    new UserError({ code: "export-failed", message: `${path} was left as it is, as ${reason}.`, hint });
  await connection.run(`ATTACH ${duckString(path)} AS old (TYPE duckdb, READ_ONLY)`).catch((error: unknown) => {
    if (!(error instanceof EngineError)) throw error;
    const hint = "Close the program that has it open, or name another file with --out.";
    throw refusal("it is open for writing, or is no DuckDB file", hint);
  });
  const own = await connection.read("SELECT schema_name FROM duckdb_schemas() WHERE schema_name = '_sqlxc'", [STRING]);
  if (own.length > 0) throw refusal("it is a sqlxc warehouse", "Name another file with --out.");
}
