// Where the workbench's queries run. A recipe that reads only data files which the warehouse lacks runs in memory. Any
// other opens the warehouse for the length of one request, and not at all if the answers are remembered.

import { statSync } from "node:fs";
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { hashOf } from "../../base/hash.js";
import { editSql, type Sql } from "../../base/sql.js";
import { suggest } from "../../base/suggest.js";
import { fullName, shortName, type TableName } from "../../base/table-name.js";
import { loadWithDoubtsAsText } from "../../commands/profile/subject.js";
import type { Compilation } from "../../dataform/compile.js";
import type { Deferral } from "../../environment/deferral.js";
import { redirectNames } from "../../environment/index.js";
import { parseQuery, requireTree } from "../../googlesql/syntax/index.js";
import { findFiles } from "../../load/find-files.js";
import { buildsTable, type Action, type LoadAction } from "../../model/action.js";
import { deferInputs } from "../../run/deferral.js";
import { PREVIEW_BYTES_BILLED } from "../../warehouse/engine.js";
import { deferralOf, warehouseFileOf, withWarehouse, type WarehouseRequest } from "../../warehouse/index.js";
import type { ScriptResult, Session, Warehouse } from "../../warehouse/warehouse.js";

const REMEMBERED_ANSWERS = 400;

export type Queries = Pick<Session, "execute">;

export type ReaderRequest = Omit<WarehouseRequest, "settings" | "signal">;

interface Lease {
  readonly warehouse: Promise<Warehouse>;
  release(): Promise<void>;
}

/** Keeps a warehouse open until it is released. */
function lease(request: WarehouseRequest): Lease {
  let [finish, closed]: [() => void, Promise<unknown>] = [() => {}, Promise.resolve()];
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const warehouse = new Promise<Warehouse>((resolve, reject) => {
    closed = withWarehouse(request, (opened) => (resolve(opened), finished)).catch(reject);
  });
  return { warehouse, release: async () => void (finish(), await closed) };
}

/** A load whose table holds exactly what its files do. */
const isPlainLoad = (action: Action): action is LoadAction =>
  action.kind === "load" && !action.errors && !action.source.append;

/** What a recipe reads. */
export interface Inputs {
  readonly compilation: Compilation;
  readonly action: Action;
  readonly tables: readonly Action[];
  /** The user named a file, and so wants to see it as it is now. */
  readonly prefersFiles: boolean;
}

/** Runs a recipe's queries, and says where their rows come from. */
export interface RowSource extends Queries {
  /** The rows are those of data files, and not of the warehouse. */
  readonly isOfFiles: boolean;
  /** About columns that are text only because their dates or numbers could be read in two ways. */
  readonly doubts: readonly Diagnostic[];
  /** The rows are made up. */
  readonly isSample: boolean;
}

/** Where the tables are that a run of the recipe would read from the environment that it defers to, by their full names. */
async function homesOf(
  { compilation, action }: Inputs,
  warehouse: Warehouse,
  deferral: Deferral,
): Promise<Map<string, TableName>> {
  const { deferred } = await deferInputs({
    graph: compilation.graph,
    selected: new Set([action]),
    warehouse,
    deferral,
  });
  return new Map(deferred.map(({ target, nameThere }) => [fullName(target), deferral.nameHere(nameThere)]));
}

/** Its calls must not overlap. */
export class Reader {
  private readonly answers = new Map<string, Promise<unknown>>();
  private memory?: { readonly key: string; readonly lease: Lease; readonly doubts: readonly Diagnostic[] };
  private refreshes = 0;
  /** That of the warehouse which was last read, if it is a file. */
  private file?: string;

  constructor(private readonly request: ReaderRequest) {}

  /** It is different whenever the warehouse's rows may be. */
  version(): string {
    const { file } = this;
    return hashOf([this.refreshes, file, file && statSync(file, { throwIfNoEntry: false })?.mtimeMs]);
  }

  /** For changes that `version` can't see, such as those on BigQuery. */
  forget(): void {
    this.refreshes++;
  }

  async read<T>(inputs: Inputs, signal: AbortSignal | undefined, work: (rows: RowSource) => Promise<T>): Promise<T> {
    const { compilation, tables, prefersFiles } = inputs;
    const { maxBytesBilled = PREVIEW_BYTES_BILLED } = this.request;
    const request = {
      ...this.request,
      settings: compilation.settings,
      readOnly: true,
      givesWay: true,
      maxBytesBilled,
      signal,
    };
    let opened: Lease | undefined;
    const warehouse = (): Promise<Warehouse> => (opened ??= lease(request)).warehouse;
    this.file = warehouseFileOf(request);
    const version = this.version();
    try {
      const loads = tables.length > 0 && tables.every(isPlainLoad) ? tables : undefined;
      const built = tables.filter(buildsTable);
      const deferral = loads && prefersFiles ? undefined : await deferralOf(request);
      const homes =
        deferral &&
        (await this.remember([version, tables.map(({ target }) => target), "deferred"], async () =>
          homesOf(inputs, await warehouse(), deferral),
        ));
      const homeOf = (name: TableName): TableName | undefined => homes?.get(fullName(name));
      const describe = ({ target }: Action): ReturnType<Warehouse["describe"]> =>
        this.remember([version, target], async () => (await warehouse()).describe(homeOf(target) ?? target));
      const stored = loads && prefersFiles ? [undefined] : await Promise.all(built.map(describe));
      if (loads && stored.includes(undefined)) {
        await opened?.release();
        return await work(await this.inMemory(loads, request));
      }
      const missing = built[stored.indexOf(undefined)];
      if (missing) {
        const { target, kind } = missing;
        const hint =
          prefersFiles && kind === "load"
            ? "Click Run first. A file can be joined to tables once it is loaded."
            : `Build it with ${suggest("run", "--actions", target.name)}.`;
        throw new UserError({ code: "not-built", message: `${shortName(target)} is not built yet.`, hint });
      }
      const isSample = this.request.synthetic === true || stored.some((table) => table?.provenance?.sample);
      const queries = this.queriesOn(version, warehouse);
      const execute = (query: Sql): Promise<ScriptResult> =>
        queries.execute(homes ? editSql(query, redirectNames(query, homeOf)) : query);
      return await work({ execute, isOfFiles: false, doubts: [], isSample });
    } finally {
      await opened?.release();
    }
  }

  async close(): Promise<void> {
    await this.memory?.lease.release();
    this.memory = undefined;
  }

  private async inMemory(
    loads: readonly LoadAction[],
    { settings, projectFolder }: WarehouseRequest,
  ): Promise<RowSource> {
    const key = hashOf(loads.map(({ target, source }) => [target, source, findFiles(source, projectFolder)]));
    if (this.memory?.key !== key) {
      await this.close();
      const held = lease({
        engine: "local",
        warehouse: ":memory:",
        projectFolder,
        settings: { ...settings, environment: undefined },
      });
      const doubts: Diagnostic[] = [];
      try {
        for (const load of loads)
          doubts.push(...(await loadWithDoubtsAsText(await held.warehouse, load, projectFolder)));
      } catch (error) {
        await held.release();
        throw error;
      }
      this.memory = { key, lease: held, doubts };
    }
    const { lease: held, doubts } = this.memory;
    const isSample = loads.some(({ source }) => source.sample);
    return { ...this.queriesOn(key, () => held.warehouse), isOfFiles: true, doubts, isSample };
  }

  private queriesOn(version: string, warehouse: () => Promise<Warehouse>): Queries {
    const execute = async (query: Sql): Promise<ScriptResult> => {
      // Nothing but one query is ever sent, whatever a step or a `${}` in it holds.
      requireTree(parseQuery(query));
      return (await warehouse()).execute(query);
    };
    return { execute: (query) => this.remember([version, query.text], () => execute(query)) };
  }

  private remember<T>(about: readonly unknown[], find: () => Promise<T>): Promise<T> {
    const key = hashOf(about);
    const answer = (this.answers.get(key) as Promise<T> | undefined) ?? find();
    // A map keeps the order of insertion, so its first key is the one that was used longest ago.
    this.answers.delete(key);
    this.answers.set(key, answer);
    const [oldest = key] = this.answers.keys();
    if (this.answers.size > REMEMBERED_ANSWERS) this.answers.delete(oldest);
    answer.catch(() => this.answers.delete(key));
    return answer;
  }
}
