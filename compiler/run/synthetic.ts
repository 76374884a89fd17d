// A run on made-up rows is an ordinary local run, with three differences: it has a warehouse of its own, made-up
// fixtures lie behind the user's, and a check that fails on made-up rows only warns.

import { existsSync } from "node:fs";
import { unlessUserError } from "../base/diagnostic.js";
import { sqlFromText } from "../base/sql.js";
import { syntheticPaths } from "../base/work-folder.js";
import { buildGraph, type Graph } from "../model/graph.js";
import { fixtureTexts, refillSyntheticFolder } from "../synthetic/folder.js";
import { makeUpSources, markIfReached, reachOf } from "../synthetic/sources.js";
import { setUpStatements } from "../synthetic/statements.js";
import { chooseEngine, withWarehouse, type WarehouseRequest } from "../warehouse/index.js";
import type { Warehouse } from "../warehouse/warehouse.js";

export interface GraphToRun {
  readonly graph: Graph;
  /** In the synthetic warehouse: the tables and functions that are made up, as `dataset.name`. */
  readonly madeUp?: readonly string[];
}

/** Makes up what the project lacks, and readies the synthetic warehouse for it. */
export async function prepareSynthetic(graph: Graph, request: WarehouseRequest): Promise<GraphToRun> {
  chooseEngine(request);
  const project = { graph, folder: request.projectFolder };
  const sources = await makeUpSources(project, { borrowsKeys: true });
  const statements = setUpStatements(sources);
  const writable = { ...request, readOnly: false };
  const ensureUnused = (): Promise<void> => withWarehouse(writable, async () => {});
  await refillSyntheticFolder(project.folder, { files: fixtureTexts(sources), more: statements, ensureUnused });
  if (statements.length > 0 && !existsSync(syntheticPaths(project.folder).warehouse)) {
    await withWarehouse(writable, (warehouse) => setUp(warehouse, statements));
  }
  const reach = reachOf(sources, project);
  const marked = graph.actions.map((action) => markIfReached(action, reach));
  return { graph: buildGraph([...marked, ...graph.tests]).graph, madeUp: reach.names };
}

/** For a command that reads what the last run built. It makes up the sources only if no run has. */
export async function ensureSynthetic(compile: () => Graph, request: WarehouseRequest): Promise<void> {
  chooseEngine(request);
  if (!existsSync(syntheticPaths(request.projectFolder).folder)) await prepareSynthetic(compile(), request);
}

/** A statement that fails is left out, and the action that needed it then says what is missing. */
export async function setUp(warehouse: Warehouse, statements: readonly string[]): Promise<void> {
  for (const statement of statements) await unlessUserError(warehouse.execute(sqlFromText(statement)));
}
