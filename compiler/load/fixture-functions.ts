// Fixtures for code that lives outside the project: a function's definition, and a JavaScript function's library.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isError, UserError } from "../base/diagnostic.js";
import { sqlFromText } from "../base/sql.js";
import { shortName, type TableName } from "../base/table-name.js";
import { UNSUPPORTED, type Catalog, type CatalogFunction } from "../googlesql/analysis/index.js";
import { tableNameOf } from "../googlesql/statements/names.js";
import { analyseScript } from "../googlesql/statements/script.js";
import { shownPath } from "./find-files.js";
import { fileAt, namesIn } from "./find-fixtures.js";

const EXTENSION = ".sql";

/** What a function's body reads is looked up where it is called. */
const ANY_TABLE: Catalog = { table: (path) => ({ kind: "table", table: tableNameOf(path) }) };

/** Each name must be listed by its folder. So its case counts on every file system, and `..` leads nowhere. */
function fileUnder(folder: string, names: readonly string[]): string | undefined {
  let path = folder;
  for (const name of names) {
    if (!namesIn(path).includes(name)) return undefined;
    path = join(path, name);
  }
  return fileAt(path)?.path;
}

const textOf = (path: string): string => new TextDecoder().decode(readFileSync(path));

/** `<dataset>/<function>.sql`. */
export function findFunctionFile(folder: string, { dataset, name }: TableName): string | undefined {
  return fileUnder(folder, [dataset, name + EXTENSION]);
}

export function listFunctionFixtures(folder: string, dataset: string): TableName[] {
  const files = namesIn(join(folder, dataset)).filter((name) => name.endsWith(EXTENSION));
  return files.map((name) => ({ dataset, name: name.slice(0, -EXTENSION.length) }));
}

/** The function that the fixture's CREATE FUNCTION defines. Throws if the file holds a mistake, or anything else. */
export function readFunctionFixture(folder: string, name: TableName): CatalogFunction | undefined {
  const path = findFunctionFile(folder, name);
  if (!path) return undefined;
  const file = shownPath(path, dirname(folder));
  const { diagnostics, functions, steps } = analyseScript(sqlFromText(textOf(path), file), ANY_TABLE);
  const errors = diagnostics.filter((problem) => isError(problem) && problem.code !== UNSUPPORTED);
  if (errors.length > 0) throw new UserError(errors);
  const [only] = functions;
  if (only && steps.length === 1 && shortName(only.name) === shortName(name)) return only.definition;
  throw new UserError({
    code: "invalid-query",
    message: `This fixture must hold one statement: CREATE FUNCTION ${shortName(name)}(...).`,
    place: { file },
  });
}

/** The code of `gs://<bucket>/<path>`, from `<bucket>/<path>`. */
export function readLibrary(folder: string, address: string): string | undefined {
  const path = fileUnder(folder, address.replace(/^gs:\/\//, "").split("/"));
  return path && textOf(path);
}
