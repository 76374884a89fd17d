import { join } from "node:path";
import type { Constant, Slot } from "../analysis/infer/facts.js";
import { inferSources, type Inference, type InferredTable } from "../analysis/infer/index.js";
import { metadataOf, type ExternalFunction } from "../analysis/infer/tables.js";
import { describedBy, readSources } from "../analysis/sources.js";
import { getOrAdd } from "../base/maps.js";
import { fullName, shortName, type TableName } from "../base/table-name.js";
import { FIXTURES_FOLDER } from "../base/work-folder.js";
import { displayName } from "../googlesql/statements/names.js";
import { listFixtures, namesIn, type FixtureFile } from "../load/find-fixtures.js";
import { findFunctionFile, readLibrary } from "../load/fixture-functions.js";
import type { Action, LoadAction } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { isStorable } from "./files.js";
import { makeUpTables, type MadeUpTable, type MakeUpOptions } from "./index.js";

/** A compiled project, with the folder that holds its fixtures and data files. */
export interface ProjectVersion {
  readonly graph: Graph;
  readonly folder: string;
}

export interface MadeUpSources {
  readonly inference: Inference;
  /** Those that have no rows from the user. */
  readonly tables: readonly MadeUpTable[];
}

export interface SourceOptions extends Pick<MakeUpOptions, "rowCount"> {
  /** An earlier version of the project, whose SQL the same rows have to get through. */
  readonly alongside?: ProjectVersion;
  readonly now?: Date;
  /** Made-up keys are taken from the user's own rows where the two are joined. So they must not be committed. */
  readonly borrowsKeys?: boolean;
}

/** Only so many of a real column's values are lent to the made-up columns that join it. */
const MOST_BORROWED = 200;

/** Makes up each table that the project reads, and for which its folder has no rows. */
export async function makeUpSources(project: ProjectVersion, options: SourceOptions = {}): Promise<MadeUpSources> {
  const { alongside, now, rowCount } = options;
  const versions = alongside ? [project, alongside] : [project];
  const [own, other] = await Promise.all(
    versions.map(async ({ graph, folder }) => describedBy(graph, await readSources(graph, folder))),
  );
  const inference = inferSources(project.graph, {
    now,
    alongside: alongside?.graph,
    described: (table) => own?.(table) ?? other?.(table),
  });
  const removed = alongside ? removedTables(project.graph, alongside.graph) : new Set<string>();
  const lacking = new Set(
    versions
      .flatMap((version) => lackingRows(inference, version))
      .filter(({ table }) => !removed.has(shortName(table))),
  );
  if (lacking.size === 0) return { inference, tables: [] };
  const lenders = options.borrowsKeys ? inference.tables.filter((source) => !lacking.has(source)) : [];
  const borrowed = await borrowKeys(lenders, inference, project);
  const tables = makeUpTables(inference, { rowCount, borrowed, wanted: (source) => lacking.has(source) });
  return { inference, tables: tables.filter(({ table }) => isStorable(table)) };
}

/** To read a table that the project no longer builds, and does not declare, is a mistake that made-up rows would hide. */
function removedTables(now: Graph, before: Graph): Set<string> {
  const enabledIn = ({ actions }: Graph): Action[] => actions.filter(({ disabled }) => !disabled);
  const kept = new Set(enabledIn(now).map(({ target }) => shortName(target)));
  const built = enabledIn(before).filter(({ kind }) => kind !== "declaration");
  return new Set(built.map(({ target }) => shortName(target)).filter((name) => !kept.has(name)));
}

/** A table's fixture, or those of a wildcard's tables. */
export function fixturesOf({ dataset, name }: TableName, projectFolder: string): FixtureFile[] {
  const isMeant = (other: string): boolean =>
    name.endsWith("*") ? other.startsWith(name.slice(0, -1)) : other === name;
  return listFixtures(join(projectFolder, FIXTURES_FOLDER), dataset, isMeant);
}

function loadsOf({ actions }: Graph): Map<string, LoadAction> {
  const loads = actions.filter((action) => action.kind === "load").filter(({ disabled }) => !disabled);
  return new Map(loads.map((load) => [shortName(load.target), load]));
}

function lackingRows({ tables, namesUsed }: Inference, { graph, folder }: ProjectVersion): InferredTable[] {
  const loads = loadsOf(graph);
  const named = new Set(graph.actions.flatMap((action) => [...(namesUsed.get(action)?.named ?? [])]));
  return tables.filter(
    ({ table }) =>
      named.has(shortName(table)) &&
      isStorable(table) &&
      !loads.has(shortName(table)) &&
      !fixturesOf(table, folder).some(({ rows }) => rows),
  );
}

async function borrowKeys(
  lenders: readonly InferredTable[],
  { facts }: Inference,
  { graph, folder }: ProjectVersion,
): Promise<Map<Slot, readonly Constant[]>> {
  const borrowed = new Map<Slot, readonly Constant[]>();
  const [joined, loads] = [new Set(facts.equal.flat()), loadsOf(graph)];
  for (const { table, columns, row } of lenders) {
    const keys = columns.map(({ name }) => name).filter((name) => joined.has(row.field(name)));
    const origin = loads.get(shortName(table))?.source ?? fixturesOf(table, folder).find(({ rows }) => rows)?.family;
    if (keys.length === 0 || !origin) continue;
    const { distinctValues } = await import("../load/columns.js");
    for (const [name, values] of await distinctValues(origin, { keys, projectFolder: folder, limit: MOST_BORROWED })) {
      borrowed.set(row.field(name), values);
    }
  }
  return borrowed;
}

/** What is made up in one version of a project, and how far that reaches. */
export interface Reach {
  /** `dataset.name` of each table and function whose values are made up, here or in a fixture that is marked so. */
  readonly names: readonly string[];
  /** The full names of the actions that read those, or anything that is built from them. */
  readonly actions: ReadonlySet<string>;
}

export function reachOf({ inference, tables: madeUp }: MadeUpSources, version: ProjectVersion): Reach {
  const { tables, namesUsed } = inference;
  const marked = tables.filter(({ table }) => fixturesOf(table, version.folder).some(({ isSynthetic }) => isSynthetic));
  const withRows = new Set(madeUp.filter(({ rows }) => rows.length > 0).map(({ source }) => source));
  const filled = lackingRows(inference, version).filter((source) => withRows.has(source));
  const sources = [...filled, ...marked].map(({ table }) => shortName(table));
  const names = [...sources, ...lackingCode(inference, version), ...lackingDatasets(inference, version)];

  const readers = new Map<string, Action[]>();
  for (const action of version.graph.actions) {
    for (const name of namesUsed.get(action)?.named ?? []) getOrAdd(readers, name, () => []).push(action);
  }
  const reached = new Set(names);
  const actions = new Set<string>();
  // A set's iterator goes on to what is added meanwhile.
  for (const name of reached) {
    for (const action of readers.get(name) ?? []) {
      actions.add(fullName(action.target));
      for (const changed of namesUsed.get(action)?.changed ?? []) reached.add(changed);
    }
  }
  return { names: names.sort(), actions };
}

/** The functions that can't run here, and of which the fixtures supply neither a definition nor the libraries. */
function lackingCode({ functions, externalFunctions }: Inference, { folder }: ProjectVersion): string[] {
  const fixtures = join(folder, FIXTURES_FOLDER);
  const hasCode = ({ libraries }: ExternalFunction): boolean =>
    libraries.length > 0 && libraries.every((address) => readLibrary(fixtures, address) !== undefined);
  const lacking = [...functions, ...externalFunctions.filter((one) => !hasCode(one))];
  return lacking.filter(({ name }) => !findFunctionFile(fixtures, name)).map(({ name }) => displayName(name));
}

/** The datasets whose INFORMATION_SCHEMA is read, and in which the project builds nothing. */
function lackingDatasets({ datasets }: Inference, { graph, folder }: ProjectVersion): string[] {
  const built = graph.actions.filter(({ kind }) => kind !== "declaration").map(({ target }) => target.dataset);
  const known = new Set([...built, ...namesIn(join(folder, FIXTURES_FOLDER))]);
  return datasets.filter((dataset) => !known.has(dataset)).map(metadataOf);
}

/** An assertion that made-up rows don't reach stays as it is, and fails as it would in any run. */
export function markIfReached(action: Action, { actions }: Reach): Action {
  if (!actions.has(fullName(action.target))) return action;
  return { ...action, onMadeUpRows: true, ...(action.kind === "assertion" && { severity: "warn" }) };
}
