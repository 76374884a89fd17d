import { readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { unlessThrown, UserError } from "../base/diagnostic.js";
import type { TableName } from "../base/table-name.js";
import { STRING, type Field } from "../base/types.js";
import { WORK_FOLDER } from "../base/work-folder.js";
import { wrap } from "../duckdb/connection.js";
import { Engine, withConnection } from "../duckdb/index.js";
import type { LoadSource } from "../model/action.js";
import { findFiles } from "./find-files.js";
import { findFixture, fixtureRequest, type FixtureFamily } from "./find-fixtures.js";
import { CacheEntry } from "./fixture-cache.js";
import { readFiles, type ReadRequest } from "./index.js";

function columnsOf(request: ReadRequest): Promise<readonly Field[]> {
  return withConnection((connection) =>
    readFiles(connection, { ...request, wantsOnlyColumns: true }, async ({ columns }) => columns),
  );
}

/** The columns that a load would give. If its fields cover them all, only the start of each CSV file is read. */
export async function loadColumns(source: LoadSource, projectFolder: string): Promise<readonly Field[]> {
  return columnsOf({ files: findFiles(source, projectFolder), source, projectFolder });
}

export interface ValuesRequest {
  /** The names of the columns. */
  readonly keys: readonly string[];
  readonly projectFolder: string;
  readonly limit: number;
}

/** The first distinct values of some columns of a load or a fixture, as text. Files that can't be read give none. */
export async function distinctValues(
  origin: LoadSource | FixtureFamily,
  { keys, projectFolder, limit }: ValuesRequest,
): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  const engine = await Engine.start();
  try {
    const request =
      "from" in origin
        ? { files: findFiles(origin, projectFolder), source: origin, projectFolder }
        : fixtureRequest(origin, projectFolder);
    await engine.using((connection) =>
      readFiles(connection, request, async ({ columns, query }) => {
        const names = columns.map((_, index) => `c${index}`);
        for (const key of keys) {
          const column = names[columns.findIndex(({ name }) => name === key)];
          if (!column) continue;
          const select = (rows: string): string =>
            `SELECT DISTINCT CAST(${column} AS VARCHAR) FROM (${rows}) AS real_rows(${names.join(", ")}) WHERE ${column} IS NOT NULL ORDER BY 1 LIMIT ${limit}`;
          found.set(
            key,
            (await connection.read(wrap(query, select), [STRING])).map(([text]) => text as string),
          );
        }
      }),
    );
  } catch (error) {
    // The run reports it, at the action that reads the files.
    if (!(error instanceof UserError)) throw error;
  } finally {
    await engine.close();
  }
  return found;
}

async function familyColumns(family: FixtureFamily, projectFolder: string): Promise<readonly Field[]> {
  const workFolder = join(projectFolder, WORK_FOLDER);
  const entry = await CacheEntry.for({ family, projectFolder, workFolder, extension: "json" });
  const json = await entry?.read((path) => readFile(path, "utf8"));
  const cached = json && unlessThrown(SyntaxError, () => JSON.parse(json) as Field[]);
  if (cached) return cached;
  const columns = await columnsOf(fixtureRequest(family, projectFolder));
  await entry?.write((path) => writeFile(path, JSON.stringify(columns)));
  return columns;
}

/** Shards are asked for one after another, and one reading answers for them all. */
let latestFamily: { readonly version: string; readonly columns: Promise<readonly Field[]> } | undefined;

/** The columns of a table's fixture, if it has one. */
export async function fixtureColumns(fixturesFolder: string, table: TableName): Promise<readonly Field[] | undefined> {
  const file = findFixture(fixturesFolder, table);
  if (!file) return undefined;
  const version = JSON.stringify(file.family);
  if (latestFamily?.version !== version) {
    latestFamily = { version, columns: familyColumns(file.family, dirname(resolve(fixturesFolder))) };
  }
  return latestFamily.columns;
}
