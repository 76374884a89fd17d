import { afterAll, beforeAll, expect } from "@jest/globals";
import { toPlainValue } from "../../compiler/base/plain-value.js";
import { formatPlace } from "../../compiler/base/source.js";
import { formatType } from "../../compiler/base/types.js";
import { Engine } from "../../compiler/duckdb/index.js";
import { findFiles } from "../../compiler/load/find-files.js";
import { readFiles } from "../../compiler/load/index.js";
import { scratchFolder } from "../support/command.js";

let engine;
beforeAll(async () => void (engine = await Engine.start()));
afterAll(() => engine.close());

export const runDuck = (sql) => engine.using((connection) => connection.run(sql));

/** Loads what a config names, from a folder. `attempts` counts the queries that the reader asked for. */
export function loadFrom(folder, { from = "*", fields = {}, isFixture = false, ...options } = {}) {
  const listed = Object.entries(fields).map(([name, type]) => ({
    name,
    ...(typeof type === "string" ? { type } : type),
  }));
  const source = { from, fields: listed, ...options };
  let attempts = 0;
  return engine.using((connection) =>
    readFiles(
      connection,
      { files: findFiles(source, folder), source, projectFolder: folder, isFixture },
      async ({ columns, query, warnings }) => {
        attempts++;
        const types = columns.map(({ type }) => type);
        const rows = await connection.read(query, types);
        return {
          columns: columns.map(({ name, type }) => `${name} ${formatType(type)}`).join(", "),
          rows: rows.map((row) => row.map((value, index) => toPlainValue(value, types[index]))),
          attempts,
          warnings: warnings.map(({ message }) => message),
          sql: query.sql,
        };
      },
    ),
  );
}

export const load = (files, config) => loadFrom(scratchFolder(files), config);

export async function check(files, config, columns, rows) {
  const loaded = await load(files, config);
  expect([loaded.columns, loaded.rows]).toEqual([columns, rows]);
}

/** The failure of a load, as `place: message hint`. */
export async function failureOf(loading) {
  const { diagnostics: [first] = [], ...rest } = await loading.catch((error) => {
    if (!error.diagnostics) throw error;
    return error;
  });
  if (!first) throw new Error(`Expected a failure, but loaded ${JSON.stringify(rest)}`);
  return `${first.place ? `${formatPlace(first.place)}: ` : ""}${first.message} ${first.hint ?? ""}`.trim();
}
