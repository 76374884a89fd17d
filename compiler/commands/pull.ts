import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError, withPlace, type Diagnostic } from "../base/diagnostic.js";
import { writeThenRename, writeWhole } from "../base/files.js";
import { fullName, shortName, type TableName } from "../base/table-name.js";
import { counted } from "../base/wording.js";
import { FIXTURES_FOLDER } from "../base/work-folder.js";
import { findFixture } from "../load/find-fixtures.js";
import type { Action } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import { isNarrowing, selectActions, type Selection } from "../model/select.js";
import { printable } from "../terminal/text.js";
import { openRemoteTables, type RemoteTable, type RemoteTables, type WarehouseRequest } from "../warehouse/index.js";

/** LIMIT does not make a view cheaper to read, so a sample of one could otherwise cost any amount. */
const DEFAULT_MAX_BYTES_BILLED = 2 ** 30;

export interface PullRequest extends WarehouseRequest, Selection {
  /** How many rows of each table to save. Without it, only the columns are. */
  readonly rows?: number;
}

export interface Pulled {
  /** `dataset.table`. For a wildcard, that of its latest shard. */
  readonly name: string;
  /** `kept` leaves alone a fixture whose rows were not pulled. */
  readonly status: "pulled" | "kept" | "failed";
  readonly columns?: number;
  readonly rows?: number;
  readonly diagnostics: readonly Diagnostic[];
}

/** Saves the project's declared tables as fixtures. One that can't be read fails alone. */
export async function pullFixtures(graph: Graph, request: PullRequest): Promise<Pulled[]> {
  const declared = selectActions(graph, request).filter(({ kind }) => kind === "declaration");
  if (declared.length === 0) {
    const hint = "To pull what some actions read, add --include-deps.";
    const isSelection = isNarrowing(request);
    const message = `The ${isSelection ? "selection" : "project"} has no declaration.`;
    throw new UserError({ code: "nothing-to-pull", message, hint: isSelection ? hint : undefined });
  }
  const maxBytesBilled = request.maxBytesBilled ?? DEFAULT_MAX_BYTES_BILLED;
  const remote = await openRemoteTables({ ...request, maxBytesBilled });
  request.signal?.addEventListener("abort", () => remote.interrupt());
  const pull = { remote, folder: join(request.projectFolder, FIXTURES_FOLDER), limit: request.rows, declared };
  return Promise.all(declared.map((action) => pullOne(action, pull).catch((error: unknown) => failure(action, error))));
}

interface Pull {
  readonly remote: RemoteTables;
  readonly folder: string;
  readonly limit?: number;
  readonly declared: readonly Action[];
}

async function pullOne(action: Action, pull: Pull): Promise<Pulled> {
  const { remote, folder, limit } = pull;
  const { table, schema } = await find(action, pull);
  const pulled = { name: shortName(table), diagnostics: [] };
  const path = join(folder, table.dataset, table.name);
  const existing = findFixture(folder, table)?.rows;
  if (existing && (existing.path !== `${path}.jsonl` || !isIgnored(folder, table)))
    return { ...pulled, status: "kept" };
  mkdirSync(dirname(path), { recursive: true });
  writeWhole(`${path}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
  if (limit === undefined) return { ...pulled, status: "pulled", columns: schema.length };
  if (!isIgnored(folder, table)) appendFileSync(join(folder, ".gitignore"), `\n${ignoreLine(table)}\n`);
  const save = (partial: string): Promise<number> => remote.saveRows(table, { path: partial, limit });
  const rows = await writeThenRename(`${path}.jsonl`, save, { partial: `${path}.jsonl.partial` });
  return { ...pulled, status: "pulled", columns: schema.length, rows };
}

async function find({ target }: Action, { remote, declared }: Pull): Promise<RemoteTable> {
  const first = declared.find((other) => shortName(other.target) === shortName(target))?.target ?? target;
  if (first !== target) {
    const message = `${fullName(target)} would have the same fixture as ${fullName(first)}.`;
    throw new UserError({ code: "ambiguous-fixture", message });
  }
  const found = await remote.find(target);
  if (found?.schema.length) return found;
  throw new UserError({ code: "unknown-table", message: `BigQuery has no table ${fullName(target)} with columns.` });
}

/** The line also covers a file that is half written, and marks the rows as pulled. */
function ignoreLine({ dataset, name }: TableName): string {
  return `/${dataset}/${name}.jsonl*`;
}

function isIgnored(folder: string, table: TableName): boolean {
  const path = join(folder, ".gitignore");
  return existsSync(path) && readFileSync(path, "utf8").split(/\r?\n/).includes(ignoreLine(table));
}

/** What would fail every table alike is said once. */
function failure({ target, place }: Action, error: unknown): Pulled {
  const shared = ["credentials-refused", "bigquery-unreachable", "interrupted"];
  if (!(error instanceof UserError) || error.diagnostics.some(({ code }) => shared.includes(code))) throw error;
  return { name: shortName(target), status: "failed", diagnostics: withPlace(error.diagnostics, place) };
}

export function formatPulled({ name, status, columns = 0, rows }: Pulled): string {
  const details = {
    pulled: `: ${counted(columns, "column")}${rows === undefined ? "" : `, ${counted(rows, "row")}`}`,
    kept: ": it has a fixture of your own",
    failed: "",
  };
  return `${status.padEnd("pulled".length)} ${printable(name)}${details[status]}`;
}
