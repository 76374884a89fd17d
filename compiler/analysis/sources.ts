import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError, withPlace, type Diagnostic } from "../base/diagnostic.js";
import { fullName, shortName, type TableName } from "../base/table-name.js";
import { UNKNOWN, type Field } from "../base/types.js";
import { FIXTURES_FOLDER } from "../base/work-folder.js";
import { typeFromText, type CatalogFunction, type CatalogTable } from "../googlesql/analysis/index.js";
import { listFixtures } from "../load/find-fixtures.js";
import { listFunctionFixtures, readFunctionFixture } from "../load/fixture-functions.js";
import type { LoadAction } from "../model/action.js";
import { declaredColumns, fieldProblems, withoutRules } from "../model/contract.js";
import type { Graph } from "../model/graph.js";

export interface LoadedSource {
  readonly table: CatalogTable;
  readonly diagnostics: readonly Diagnostic[];
}

/** The columns of what comes into a project from files. This is all the I/O that a check needs. */
export interface Sources {
  /** By the load's full name. */
  readonly loads: ReadonlyMap<string, LoadedSource>;
  /** By `dataset.table`, in order of name. */
  readonly fixtures: ReadonlyMap<
    string,
    { readonly table: TableName; readonly columns: readonly Field[]; readonly incomplete?: boolean }
  >;
  /** The functions that fixtures define, by `dataset.function`. */
  readonly functions?: ReadonlyMap<string, CatalogFunction>;
  /** About fixtures that could not be read. */
  readonly diagnostics: readonly Diagnostic[];
}

// Imported late, so that a project with no data files never starts DuckDB.
const readers = (): Promise<typeof import("../load/columns.js")> => import("../load/columns.js");

export async function readSources(graph: Graph, projectFolder: string): Promise<Sources> {
  const loads = new Map<string, LoadedSource>();
  for (const action of graph.actions) {
    if (action.kind === "load" && !action.disabled) {
      loads.set(fullName(action.target), await readLoad(action, projectFolder));
    }
  }
  return { loads, ...(await readFixtures(join(projectFolder, FIXTURES_FOLDER))) };
}

/** The columns of each table that a load, its `fields` or a fixture describes. A wildcard has its last table's. */
export function describedBy(
  graph: Graph,
  { loads, fixtures }: Sources,
): (table: TableName) => readonly Field[] | undefined {
  const declared = new Map<string, readonly Field[] | undefined>();
  for (const action of graph.actions) {
    const load = loads.get(fullName(action.target))?.table;
    if (load && !load.incomplete) declared.set(shortName(action.target), load.columns);
    if (action.kind === "source" && fieldProblems(action).length === 0)
      declared.set(shortName(action.target), declaredColumns(action).map(withoutRules));
  }
  return (table) => {
    const name = shortName(table);
    if (!name.endsWith("*")) return declared.get(name) ?? fixtures.get(name)?.columns;
    return [...fixtures].findLast(([other]) => other.startsWith(name.slice(0, -1)))?.[1].columns;
  };
}

/** The data may be on another machine, so where it can't be read the `fields` stand in, and may not be all. */
async function readLoad({ source, target: table, place }: LoadAction, projectFolder: string): Promise<LoadedSource> {
  const diagnostics: Diagnostic[] = [];
  const fields: Field[] = [];
  for (const { name, type } of source.fields) {
    fields.push({ name, type: (await attempt(() => typeFromText(type), diagnostics)) ?? UNKNOWN });
  }
  const problems: Diagnostic[] = [];
  const read = async (): Promise<readonly Field[]> => (await readers()).loadColumns(source, projectFolder);
  const columns = diagnostics.length === 0 ? await attempt(read, problems) : undefined;
  for (const problem of problems) {
    const message = `${problem.message} So only the fields of ${shortName(table)} are known.`;
    diagnostics.push({ ...problem, severity: "note", message });
  }
  return {
    table: { kind: "table", table, columns: columns ?? fields, incomplete: !columns },
    diagnostics: withPlace(diagnostics, place),
  };
}

async function readFixtures(folder: string): Promise<Omit<Sources, "loads">> {
  const fixtures = new Map<string, { table: TableName; columns: readonly Field[] }>();
  const diagnostics: Diagnostic[] = [];
  const datasets = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  const functions = new Map<string, CatalogFunction>();
  for (const dataset of datasets) {
    for (const name of listFunctionFixtures(folder, dataset)) {
      const definition = await attempt(() => readFunctionFixture(folder, name), diagnostics);
      if (definition) functions.set(shortName(name), definition);
    }
    for (const { name } of (await attempt(() => listFixtures(folder, dataset, () => true), diagnostics)) ?? []) {
      const table = { dataset, name };
      const columns = await attempt(async () => (await readers()).fixtureColumns(folder, table), diagnostics);
      if (columns) fixtures.set(shortName(table), { table, columns });
    }
  }
  return { fixtures, functions, diagnostics };
}

/** Undefined where the work fails for a reason of the user's, which is added to `problems`. */
async function attempt<T>(work: () => T | Promise<T>, problems: Diagnostic[]): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    problems.push(...error.diagnostics);
    return undefined;
  }
}
