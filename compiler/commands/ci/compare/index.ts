// Compares each table that the two sides wrote: its columns (columns.ts), its totals (totals.ts), and its rows
// (rows.ts), which are matched by a key if one is unique on both sides (keys.ts). The comparing is done in GoogleSQL,
// in the warehouse, so it is the same on either engine and only counts, totals and a few examples come back.

import { footprintOf } from "../../../analysis/order/footprint.js";
import { UserError } from "../../../base/diagnostic.js";
import { fullName, isSameTable, shortName, withDefaultProject, type TableName } from "../../../base/table-name.js";
import type { Field } from "../../../base/types.js";
import { dueRenames, renamedColumns, renamedRows, type DueRename } from "../../../lower/rename.js";
import { buildsTable, columnRenamesOf, isErrorTable, type Action } from "../../../model/action.js";
import { writerOf } from "../../../model/audits.js";
import { CAUGHT_COLUMN } from "../../../model/quarantine.js";
import { formerTablesOf } from "../../../run/renames.js";
import { isFailure, type ActionResult } from "../../../run/result.js";
import type { BuiltTable, CiEnvironment, SideEnvironment } from "../environment.js";
import { messageOf } from "../privacy.js";
import type { Side } from "../scope/index.js";
import { compareColumns, type ColumnChange, type ColumnFacts } from "./columns.js";
import { compareData, type Comparison, type DataChange } from "./data.js";
import { candidateKeys } from "./keys.js";

export interface TableChange {
  readonly table: TableName;
  /** The action that makes or changes it: the head's, if there is one. */
  readonly action: Action;
  /** The base's table that it is compared with, if `renamedFrom` names one. */
  readonly formerName?: TableName;
  readonly presence: "added" | "removed" | "kept";
  readonly columns: readonly ColumnChange[];
  readonly data?: DataChange;
  /** For an incremental table that has changed: what each side's later run makes of the same earlier rows. */
  readonly increment?: DataChange;
  /** Why its rows were not compared, as a clause. */
  readonly obstacle?: string;
}

export interface Builds {
  readonly environment: CiEnvironment;
  readonly head: BuiltSide;
  readonly base: BuiltSide;
  readonly rerun?: BuiltSide;
  /** What each side's SQL says of its columns. The base is analysed only if needed. */
  readonly facts: { readonly head: ColumnFacts; readonly base: () => Promise<ColumnFacts> };
  readonly showRows: boolean;
  readonly signal?: AbortSignal;
}

type Writes = Readonly<Record<"before" | "after" | "again", Written | undefined>>;

/** Every table that an affected action writes on either side: the head's in run order, then those that are gone. */
export async function compareTables(builds: Builds): Promise<TableChange[]> {
  const [after, before, again] = [
    writtenBy(builds.head),
    writtenBy(builds.base),
    builds.rerun && writtenBy(builds.rerun),
  ];
  const namesInBase = new Map([...after].map(([name, { table }]) => [name, fullName(nameInBase(table, builds))]));
  const kept = new Set(namesInBase.values());
  const changes: TableChange[] = [];
  for (const [name, subject] of [...after, ...[...before].filter(([old]) => !kept.has(old) && !after.has(old))]) {
    if (builds.signal?.aborted) break;
    const old = namesInBase.get(name) ?? name;
    const change = await compareTable(
      subject,
      { after: after.get(name), before: before.get(old), again: again?.get(old) },
      builds,
    );
    if (change) changes.push(change);
  }
  return changes;
}

/** A table that takes over the rows of one of the base's, by `renamedFrom`, counts as that table. */
export function nameInBase(table: TableName, { head, base }: Builds): TableName {
  const action = head.side.version.graph.find(table);
  if (!action || base.side.version.graph.find(table)) return table;
  return (
    formerTablesOf(action).find((former) => base.side.actions.some(({ target }) => isSameTable(target, former))) ??
    table
  );
}

function presenceOf({ before, after }: Writes): TableChange["presence"] {
  // One side's operation may change a table that the other side has too, but leaves alone.
  if (!before && !after?.isOlder) return "added";
  return !after && !before?.isOlder ? "removed" : "kept";
}

async function compareTable(
  { table, action }: Written,
  writes: Writes,
  builds: Builds,
): Promise<TableChange | undefined> {
  const { head, base, rerun, showRows } = builds;
  const presence = presenceOf(writes);
  const obstacle = writes.after?.obstacle ?? writes.before?.obstacle;
  const old = writes.before?.table ?? table;
  const formerName = isSameTable(old, table) ? undefined : old;
  const change = { table, action, formerName, presence, columns: [], obstacle };
  try {
    const before = presence === "added" || writes.before?.obstacle ? undefined : await read(old, base);
    const after = presence === "removed" || writes.after?.obstacle ? undefined : await read(table, head);
    // A routine, a table that its script drops again, or one that is left to production.
    if (!before && !after && !obstacle) return undefined;
    const again = rerun && writes.again && !writes.again.obstacle && !obstacle ? await read(old, rerun) : undefined;
    const columns = presence === "kept" ? await columnChangesOf({ table, old }, { before, after }, builds) : [];
    const comparison = {
      before: underNewNames(before, table, builds),
      after,
      again: underNewNames(again, table, builds),
      candidateKeys: keysOf(table, [head, base]),
      showRows,
    };
    return { ...change, columns, data: await compareData(comparison, builds.environment) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...change, obstacle: `reading them failed (${messageOf(error, showRows).replace(/\.$/, "")})` };
  }
}

async function read(table: TableName, builtSide: BuiltSide): Promise<BuiltTable | undefined> {
  const owner = builtSide.side.version.graph.find(table);
  const built = await builtSide.read(table, owner && "storage" in owner ? owner.storage : {});
  if (!built || !owner || !isErrorTable(owner)) return built;
  // The run itself stamps an error table's rows, by the real clock.
  return { ...built, columns: built.columns.filter(({ name }) => name !== CAUGHT_COLUMN) };
}

/** What the head's `renamedFrom` would do to these columns of the base's table. */
function renamesIn(columns: readonly Field[], table: TableName, { head }: Builds): DueRename[] {
  const { graph } = head.side.version;
  const action = graph.find(table);
  return action ? dueRenames(columns, columnRenamesOf(writerOf(action, graph) ?? action)) : [];
}

/** A table of the base's, with the names that the head's `table` gives its columns. */
export function underNewNames(built: BuiltTable | undefined, table: TableName, builds: Builds): BuiltTable | undefined {
  if (!built) return undefined;
  const renames = renamesIn(built.columns, table, builds);
  return { from: renamedRows(built.from, built.columns, renames), columns: renamedColumns(built.columns, renames) };
}

export function keysOf(table: TableName, sides: readonly BuiltSide[]): string[][] {
  const keys = sides.flatMap(({ side: { version } }) => {
    const owner = version.graph.find(table);
    return owner ? candidateKeys(owner, version.graph) : [];
  });
  return [...new Map(keys.map((key) => [key.join(), key])).values()];
}

/** Where a side has no table, its SQL may still tell the columns. */
async function columnChangesOf(
  { table, old }: { table: TableName; old: TableName },
  { before, after }: Pick<Comparison, "before" | "after">,
  builds: Builds,
): Promise<ColumnChange[]> {
  const { facts } = builds;
  const later = after?.columns ?? facts.head.columnsOf(table);
  const earlier = before?.columns ?? (await facts.base()).columnsOf(old);
  const changes: ColumnChange[] = [];
  for (const found of earlier && later ? compareColumns(earlier, later, renamesIn(earlier, table, builds)) : []) {
    const [side, name] = found.change === "removed" ? [await facts.base(), old] : [facts.head, table];
    changes.push({ ...found, readers: side.readersOf(name, found.column) });
  }
  return changes;
}

export interface BuiltSide extends SideEnvironment {
  readonly results: readonly ActionResult[];
}

/** A table that some of a side's actions write, and how that went. */
export interface Written {
  readonly table: TableName;
  /** The first action that writes the table. */
  readonly action: Action;
  /** The table was there before any of those actions ran. */
  readonly isOlder: boolean;
  /** Why the table is not as those actions would leave it, as a clause. */
  readonly obstacle?: string;
}

/** By full name, in run order. */
function writtenBy({ side, results }: BuiltSide): Map<string, Written> {
  const written = new Map<string, Written>();
  const resultsByAction = new Map(results.map((result) => [result.action, result]));
  for (const action of side.actions) {
    const { creates, changes } = footprintOf(action);
    const made = buildsTable(action) ? [action.target, ...creates] : creates;
    for (const name of [...made, ...changes]) {
      const table = withDefaultProject(name, side.version.settings.defaultDatabase);
      const first = written.get(fullName(table)) ?? { table, action, isOlder: !made.includes(name) };
      const obstacle = first.obstacle ?? obstacleIn(action, resultsByAction.get(action), side);
      written.set(fullName(table), { ...first, obstacle });
    }
  }
  return written;
}

function obstacleIn(action: Action, result: ActionResult | undefined, side: Side): string | undefined {
  if (!result) return `${shortName(action.target)} was left out`;
  if (!isFailure(result)) return undefined;
  if (side.name === "head") return "it was not built";
  const cause = result.blockedBy ? `${shortName(result.blockedBy.target)} failed` : result.diagnostics[0]?.message;
  return `the base could not build it (${cause?.replace(/\.$/, "")})`;
}
