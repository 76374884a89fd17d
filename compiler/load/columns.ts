import { dirname, resolve } from "node:path";
import type { TableName } from "../base/table-name.js";
import type { Field } from "../base/types.js";
import { withConnection } from "../duckdb/index.js";
import type { LoadSource } from "../model/action.js";
import { findFiles } from "./find-files.js";
import { findFixture, fixtureRequest } from "./find-fixtures.js";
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

/** Shards are asked for one after another, and one reading answers for them all. */
let latestFamily: { readonly version: string; readonly columns: Promise<readonly Field[]> } | undefined;

/** The columns of a table's fixture, if it has one. */
export async function fixtureColumns(fixturesFolder: string, table: TableName): Promise<readonly Field[] | undefined> {
  const file = findFixture(fixturesFolder, table);
  if (!file) return undefined;
  const version = JSON.stringify(file.family);
  if (latestFamily?.version !== version) {
    latestFamily = { version, columns: columnsOf(fixtureRequest(file.family, dirname(resolve(fixturesFolder)))) };
  }
  return latestFamily.columns;
}
