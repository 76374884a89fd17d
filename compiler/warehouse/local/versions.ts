import { basename } from "node:path";
import { hashOf, hashOfFile } from "../../base/hash.js";
import { excerpt, joinSql, sqlFromText, type Sql } from "../../base/sql.js";
import type { TableName } from "../../base/table-name.js";
import { INT64, STRING, type Field } from "../../base/types.js";
import { wrap } from "../../duckdb/connection.js";
import { parseScript } from "../../googlesql/syntax/index.js";
import type { Digests, GroupHashes, Session } from "../warehouse.js";
import type { FixtureFile } from "./fixtures.js";
import { atPlaceOf, prepareQuery } from "./prepare-query.js";
import { runScript } from "./script/index.js";
import type { LocalSession } from "./session.js";
import type { Store } from "./store.js";

const DIGEST_COLUMNS = [
  { name: "key", type: INT64 },
  { name: "hash", type: STRING },
];

/** Digests use DuckDB's own hash, which is far quicker than GoogleSQL's. `digest` calls `digestRows` in `session`. */
export function digestsIn(session: Pick<Session, "execute">, digest: (script: Sql) => Promise<GroupHashes>): Digests {
  return {
    ofGroups: (select, key) => digest(select(`${key}, *`)),

    async ofColumns(select, lists) {
      const rows = Number((await session.execute(select("COUNT(*)"))).rows[0]?.[0]);
      const hashes: string[] = [];
      for (const list of lists) hashes.push((await digest(select(`0 AS sqlxc_key, ${list}`))).get(0) ?? "");
      return { rows, hashes };
    },
  };
}

/** Hashes the rows of the script's last statement, in groups by their first column. */
export async function digestRows(session: LocalSession, script: Sql): Promise<GroupHashes> {
  const statements = parseScript(script).tree;
  const last = statements.at(-1)?.range;
  if (!last || statements.length === 1) return digestQuery(session, last ? excerpt(script, last) : script);
  // The query may need the script's variables, so it runs as a part of it.
  const before = excerpt(script, { start: 0, end: last.start });
  try {
    await runScript(session, joinSql([before, "CREATE TEMP TABLE sqlxc_digested AS\n", excerpt(script, last)]));
    return await digestQuery(session, sqlFromText("SELECT * FROM sqlxc_digested"));
  } finally {
    await session.dropTemporaryTables().catch(() => {});
  }
}

async function digestQuery(session: LocalSession, query: Sql): Promise<GroupHashes> {
  const { columns, translation } = await prepareQuery(session, query);
  // Each row is hashed twice, or the sum would stay the same when two rows swap a value.
  const hash = `count(*) || ':' || sum(hash(hash(${columns.map(hashable).join(", ")})))`;
  const digest = wrap(translation, (sql) => `SELECT p0, ${hash} FROM (${sql}\n) GROUP BY p0`);
  const { rows } = await atPlaceOf(query, session.query(digest, DIGEST_COLUMNS));
  const shape = hashOf(columns);
  return new Map(rows.map(([key, found]) => [key === null ? null : Number(key), `${shape}:${String(found)}`]));
}

/** DuckDB hashes values alike if they compare equal, as 0.0 and -0.0 or a month and 30 days do. */
function hashable({ type }: Field, position: number): string {
  const column = `p${position}`;
  if (type.kind === "FLOAT64") return `${column}, signbit(${column})`;
  return ["ARRAY", "STRUCT", "RANGE", "INTERVAL"].includes(type.kind) ? `CAST(${column} AS VARCHAR)` : column;
}

/** Versions for fixtures and wildcards. */
export class StandIns {
  private readonly contents = new Map<string, Promise<string>>();

  constructor(private readonly store: Store) {}

  async version(name: TableName): Promise<string | undefined> {
    const { catalog, fixtures } = this.store;
    const isWildcard = name.name.endsWith("*");
    const matches = (other: string): boolean =>
      isWildcard ? other.startsWith(name.name.slice(0, -1)) : other === name.name;
    // A view that is read through from another file has no version that covers its rows.
    if (this.store.borrowedTable(name)?.kind === "view") return undefined;
    const files = await Promise.all(fixtures.list(name.dataset, matches).map((file) => this.contentsOf(file)));
    const tables = (
      isWildcard ? [...catalog.tables(), ...catalog.borrowedTables()] : [this.store.borrowedTable(name) ?? []].flat()
    )
      .filter(({ table }) => table.dataset === name.dataset && matches(table.name))
      .map(({ stamp }) => stamp);
    return files.length + tables.length > 0 ? hashOf([files, tables.sort()]) : undefined;
  }

  /** A shard's types come from its whole family. The hashes are kept as long as the fixture's rows are. */
  private async contentsOf({ name, family }: FixtureFile): Promise<string> {
    const version = JSON.stringify(family);
    const contents = this.contents.get(version) ?? hashOfFamily(family);
    this.contents.set(version, contents);
    return `${name} ${await contents}`;
  }
}

async function hashOfFamily({ files, schema }: FixtureFile["family"]): Promise<string> {
  const hashes: string[] = [];
  for (const { path } of schema ? [...files, schema] : files) hashes.push(basename(path), await hashOfFile(path));
  return hashOf(hashes);
}
