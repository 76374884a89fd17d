// A warehouse is where GoogleSQL runs and tables are kept. There are two engines, `local/` (DuckDB) and `bigquery/`,
// behind the one interface in warehouse.ts, and this file is the only way to open one. Code outside this folder never
// asks which engine it has: every method exists on both, and what differs is declared in `Capabilities`. On either
// engine a table changes through a draft, which nobody else sees until it is published in one step. An engine's code is
// loaded only when it is opened, so commands that open none stay quick.

import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../base/diagnostic.js";
import { shortName, type TableName } from "../base/table-name.js";
import { FIXTURES_FOLDER, syntheticPaths, WORK_FOLDER } from "../base/work-folder.js";
import type { Settings } from "../dataform/project/settings.js";
import type { Deferral } from "../environment/deferral.js";
import type { ScratchDataset } from "../environment/index.js";
import type { Graph } from "../model/graph.js";
import type { RemoteTables } from "./bigquery/remote-tables.js";
import type { Checkup, CheckupOptions } from "./checkup.js";
import {
  CAPABILITIES,
  CREDENTIALS_FILE,
  ENGINES,
  type Capabilities,
  type Engine,
  type EngineOptions,
} from "./engine.js";
import type { LocalWarehouse } from "./local/index.js";
import { askingForTurn, givingWay, waitingForWriters } from "./local/turns.js";
import { historyNameIn } from "./provenance.js";
import type { Warehouse } from "./warehouse.js";

export type { RemoteTable, RemoteTables } from "./bigquery/remote-tables.js";

const LOCAL_FILE = "warehouse.duckdb";

export interface WarehouseRequest extends EngineOptions {
  readonly projectFolder: string;
  readonly settings: Settings;
  /** Holds made-up fixtures, behind the project's own. The synthetic warehouse has its own such folder. */
  readonly madeUpFolder?: string;
  /** Nothing is written to the warehouse, and a local file that doesn't exist is not created. */
  readonly readOnly?: boolean;
  /** For a reader that must not keep a run out of a local file: it fails with `warehouse-in-use` as soon as one comes. */
  readonly givesWay?: boolean;
  /** Interrupts the warehouse, so that no job is left running. */
  readonly signal?: AbortSignal;
  /** First finishes what killed runs left half done. */
  readonly recovers?: boolean;
  /** What is about to be built, so that a new local file can be laid out for it. */
  readonly graph?: Graph;
}

const FEW_ACTIONS = 100;

/** A project that loads data files into a few tables is taken to have large ones. */
const hasLargeTables = ({ actions }: Graph): boolean =>
  actions.length <= FEW_ACTIONS && actions.some(({ kind }) => kind === "load");

/** Opens the warehouse for the length of `work`, so that a local file is free for others in between. */
export async function withWarehouse<T>(
  request: WarehouseRequest,
  work: (warehouse: Warehouse) => Promise<T>,
): Promise<T> {
  if (!request.readOnly) await refuseTwins(request);
  const deferral = await deferralOf(request);
  const file = request.givesWay ? warehouseFileOf(request) : undefined;
  if (file === undefined) return withOpened(request, deferral, work);
  return givingWay([file, ...(deferral?.otherFile ? [deferral.otherFile] : [])], (wanted) => {
    const signal = request.signal ? AbortSignal.any([request.signal, wanted]) : wanted;
    return withOpened({ ...request, signal }, deferral, work);
  });
}

/** For work that only reads. It waits for a short run to end, and starts again if it had to give way to one. */
export function betweenRuns<T>(request: WarehouseRequest, work: (warehouse: Warehouse) => Promise<T>): Promise<T> {
  return waitingForWriters(() => withWarehouse({ ...request, readOnly: true, givesWay: true }, work), request.signal);
}

async function withOpened<T>(
  request: WarehouseRequest,
  deferral: Deferral | undefined,
  work: (warehouse: Warehouse) => Promise<T>,
): Promise<T> {
  const boundary = request.readOnly ? undefined : deferral?.boundary();
  boundary?.requireApart();
  const opened = await open(request, deferral);
  const warehouse = boundary ? (await import("./fence.js")).confined(opened, boundary) : opened;
  const interrupt = (): void => warehouse.interrupt();
  request.signal?.addEventListener("abort", interrupt);
  if (request.givesWay && request.signal?.aborted) interrupt();
  try {
    if (request.recovers) await warehouse.recover();
    return await work(warehouse);
  } finally {
    request.signal?.removeEventListener("abort", interrupt);
    await warehouse.close();
  }
}

/** No environment may write where another builds the same tables, whether sqlxc.yaml or a flag has put it there. */
async function refuseTwins(request: WarehouseRequest): Promise<void> {
  const { settings, projectFolder } = request;
  const { name, twins = [] } = settings.environment ?? {};
  for (const twin of twins) {
    const there = { projectFolder, engine: twin.engine ?? "local", settings: { ...settings, environment: twin } };
    if (locationOf(there) !== locationOf(request)) continue;
    const { Boundary } = await import("../environment/deferral.js");
    // Where vars keep the tables apart, an assertion's view may still have one name in both, which loses nothing.
    const shared = new Boundary(settings, twin).builtInBoth().find(({ kind }) => kind !== "assertion");
    if (!shared) continue;
    throw new UserError({
      code: "environments-overlap",
      message: `Both ${name} and ${twin.name} would build ${shortName(shared.target)} in the same warehouse, and so replace each other's rows.`,
      hint: "In sqlxc.yaml, give the one that is not production a datasetSuffix, a namePrefix or a project of its own.",
    });
  }
}

function locationOf(request: WarehouseRequest): string {
  const file = warehouseFileOf(request);
  return file === undefined ? chooseEngine(request) : identityOf(file);
}

export type ScratchProject = Pick<WarehouseRequest, "projectFolder" | "settings" | "madeUpFolder">;

export interface ScratchRequest extends Omit<WarehouseRequest, "warehouse"> {
  /** An empty folder, which the caller removes afterwards. */
  readonly scratchFolder: string;
}

/** Room to build several versions of a project side by side. Nothing in it outlasts the work or reaches a real table. */
export interface ScratchSpace {
  /** The branch of the request's project. Ask for it again after a fork, which may have closed it. */
  main(): Promise<Branch>;
  /** A branch for another version of the project, which starts with what the main one holds now. */
  fork(project: ScratchProject): Promise<Branch>;
  /** A name for a table of the caller's own, in the main branch. */
  newTableName(): TableName;
}

export interface Branch {
  readonly warehouse: Warehouse;
  /** Where tables must be moved to, since writes elsewhere are refused. Without it, they keep their names. */
  readonly destination?: ScratchDataset;
  /** Given what follows FROM to read some rows here, gives what reads them in the main branch. */
  shareWithMain(from: string): Promise<string>;
}

/** The notices tell of what could not be cleaned up. */
export async function withScratchSpace<T>(
  request: ScratchRequest,
  work: (space: ScratchSpace) => Promise<T>,
): Promise<{ outcome: T; notices: string[] }> {
  switch (chooseEngine(request)) {
    case "local": {
      const { withScratchFiles } = await import("./local/scratch-space.js");
      return { outcome: await withScratchFiles(request, openLocal, work), notices: [] };
    }
    case "bigquery":
      return (await import("./bigquery/scratch-space.js")).withScratchDataset(request, work);
  }
}

/** What the engine offers to `sqlxc doctor`. It connects to nothing until its space is asked for. */
export async function checkupOf(request: WarehouseRequest & CheckupOptions): Promise<Checkup> {
  switch (chooseEngine(request)) {
    case "local":
      return (await import("./local/checkup.js")).LOCAL_CHECKUP;
    case "bigquery":
      return (await import("./bigquery/checkup/index.js")).bigQueryCheckup(request);
  }
}

async function open(request: WarehouseRequest, deferral?: Deferral): Promise<Warehouse> {
  switch (chooseEngine(request)) {
    case "local":
      return openLocal(request, deferral);
    case "bigquery":
      return (await import("./bigquery/index.js")).BigQueryWarehouse.open(request);
  }
}

async function openLocal(request: WarehouseRequest, deferral?: Deferral): Promise<LocalWarehouse> {
  const { projectFolder, settings, readOnly } = request;
  const { Store } = await import("./local/store.js");
  const path = localFileOf(request);
  const file =
    readOnly && !existsSync(path)
      ? { path: ":memory:" }
      : { path, readOnly, hasLargeTables: request.graph && hasLargeTables(request.graph) };
  const fixturesFolder = resolve(projectFolder, FIXTURES_FOLDER);
  const madeUpFolder = request.synthetic ? syntheticPaths(resolve(projectFolder)).fixtures : request.madeUpFolder;
  const workFolder = resolve(projectFolder, WORK_FOLDER);
  const historyName = historyNameIn(settings);
  const openStore = (): ReturnType<typeof Store.open> =>
    Store.open({
      ...file,
      defaultProject: settings.defaultDatabase,
      historyName,
      fixturesFolder,
      madeUpFolder,
      workFolder,
    });
  // DuckDB starts on a thread of its own while the translator loads.
  const [store, { LocalWarehouse }] = await Promise.all([
    readOnly ? openStore() : askingForTurn(path, openStore, request.signal),
    import("./local/index.js"),
  ]);
  try {
    if (deferral) await (await import("./local/borrowed.js")).borrowTables(store, deferral);
  } catch (error) {
    await store.close();
    throw error;
  }
  return new LocalWarehouse(store);
}

/** Opens BigQuery for reading alone, whatever engine the request names, to make fixtures of its tables. */
export async function openRemoteTables(request: WarehouseRequest): Promise<RemoteTables> {
  const { RemoteTables } = await import("./bigquery/remote-tables.js");
  return RemoteTables.open(request);
}

export function capabilitiesOf(request: WarehouseRequest): Capabilities {
  return CAPABILITIES[chooseEngine(request)];
}

/** The file that holds the warehouse, whether or not it exists yet. Undefined for an engine that is a service. */
export function warehouseFileOf(request: WarehouseRequest): string | undefined {
  return chooseEngine(request) === "local" ? localFileOf(request) : undefined;
}

function localFileOf({ warehouse, settings, projectFolder, synthetic }: WarehouseRequest): string {
  if (synthetic) return syntheticPaths(projectFolder).warehouse;
  return warehouse ?? resolve(projectFolder, settings.environment?.warehouse ?? join(WORK_FOLDER, LOCAL_FILE));
}

/** Credentials suggest that BigQuery is meant, and a scheduled job must not go green on a local copy by mistake. */
export function chooseEngine(request: WarehouseRequest): Engine {
  const { engine, settings, credentials, projectFolder, synthetic, warehouse } = request;
  const named = engine ?? settings.environment?.engine ?? process.env.SQLXC_ENGINE;
  if (synthetic && (warehouse !== undefined || (named || "local") !== "local")) {
    throw new UserError({
      code: "no-engine",
      message: "--synthetic makes up rows, and so runs only on the local engine, in a warehouse of its own.",
      hint: warehouse === undefined ? "Pass --engine local, or leave out --synthetic." : "Leave out --warehouse.",
    });
  }
  if (synthetic) return "local";
  const hint = `Pass ${ENGINES.map((name) => `--engine ${name}`).join(" or ")}, or set SQLXC_ENGINE.`;
  if (named) {
    const known = ENGINES.find((name) => name === named);
    if (!known) throw new UserError({ code: "no-engine", message: `There is no engine called "${named}".`, hint });
    return known;
  }
  if (credentials === undefined && !existsSync(join(projectFolder, CREDENTIALS_FILE))) return "local";
  const message = `There are BigQuery credentials (${credentials ?? CREDENTIALS_FILE}), but no engine is named.`;
  throw new UserError({ code: "no-engine", message, hint });
}

/** How the warehouse reaches the environment that it defers to, if it does. Throws a `UserError` if it can't. */
export async function deferralOf(request: WarehouseRequest): Promise<Deferral | undefined> {
  const { environment } = request.settings;
  const other = environment?.deferTo;
  // Made-up rows never meet real ones.
  if (!environment || !other || request.synthetic) return undefined;
  // A flag that moves this environment takes the other along, if sqlxc.yaml has the two in one place.
  const there: WarehouseRequest = {
    ...request,
    settings: { ...request.settings, environment: other },
    engine: !other.engine || other.engine === environment.engine ? request.engine : undefined,
    warehouse: environment.name && other.warehouse === environment.warehouse ? request.warehouse : undefined,
  };
  const [engine, otherEngine] = [chooseEngine(request), chooseEngine(there)];
  if (engine !== otherEngine) {
    throw new UserError({
      code: "cannot-defer",
      message: `A run on the ${engine} engine cannot read ${other.name}, whose engine is ${otherEngine}.`,
      hint: "Give both environments one engine, or take deferTo away. To work locally on BigQuery's sources, see sqlxc pull.",
    });
  }
  const [file, otherFile] = [request, there].map(warehouseFileOf).map((path) => path && identityOf(path));
  const { inOneWarehouse, inAnotherFile } = await import("../environment/deferral.js");
  return otherFile && otherFile !== file ? inAnotherFile(other, otherFile) : inOneWarehouse(other, request.settings);
}

const identityOf = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));
