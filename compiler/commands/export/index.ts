// `export` writes the selected tables as files, as they are stored now. It builds nothing, and warns of each table that a
// failed run has left behind.

import { join } from "node:path";
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { suggest } from "../../base/suggest.js";
import { fullName, shortName } from "../../base/table-name.js";
import { buildsTable, type Action } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import { selectActions, type Selection } from "../../model/select.js";
import type { LastRun } from "../../run/last-run.js";
import { findOutdated } from "../../run/outdated.js";
import type { Warehouse } from "../../warehouse/warehouse.js";
import { databaseFileIn, exportDatabase } from "./database.js";

export interface ExportOptions extends Selection {
  readonly out: string;
  readonly format: "csv" | "parquet" | "duckdb";
  readonly lastRun?: LastRun;
}

export interface Exported {
  readonly name: string;
  readonly path: string;
  readonly rows: number;
  /** Set if a failure has left the table behind. */
  readonly warning?: Diagnostic;
}

/** Writes a file for each selected table and view, or one database of them all. If one is not built yet, none is written. */
export async function exportTables(graph: Graph, warehouse: Warehouse, options: ExportOptions): Promise<Exported[]> {
  const { earlier = [], actions = [] } = options.lastRun ?? {};
  // A fixture's rows are no result of the project's.
  const standIns = new Set(
    [...earlier, ...actions].flatMap(({ name, status }) => (status === "substituted" ? name : [])),
  );
  const tables = selectActions(graph, options).filter(
    (action) => buildsTable(action) && !action.disabled && !standIns.has(fullName(action.target)),
  );
  await requireBuilt(tables, warehouse);
  const fileNameOf = fileNamer(graph.actions.filter(buildsTable));
  const outdated = await findOutdated(tables, { graph, warehouse, lastRun: options.lastRun });
  const { out, format } = options;
  if (format === "duckdb") {
    const path = databaseFileIn(out);
    const all = graph.actions.filter(buildsTable).map(({ target }) => target);
    const counts = await exportDatabase(path, { tables: tables.map(({ target }) => target), all }, warehouse);
    return tables.map((table, index) => {
      return { name: shortName(table.target), path, rows: counts[index] ?? 0, warning: outdated.get(table) };
    });
  }
  const exported: Exported[] = [];
  for (const table of tables) {
    const path = join(out, `${fileNameOf(table)}.${format}`);
    exported.push({
      name: shortName(table.target),
      path,
      rows: await warehouse.export(table.target, path, format),
      warning: outdated.get(table),
    });
  }
  return exported;
}

async function requireBuilt(tables: readonly Action[], warehouse: Warehouse): Promise<void> {
  if (tables.length === 0) {
    throw new UserError({ code: "nothing-to-export", message: "The selection holds no table or view." });
  }
  const stored = await Promise.all(tables.map(({ target }) => warehouse.describe(target)));
  const missing = tables.filter((_, index) => !stored[index]).map(({ target }) => shortName(target));
  if (missing.length === 0) return;
  throw new UserError({
    code: "not-built",
    message: `Not built yet: ${missing.join(", ")}.`,
    hint: `Build with ${suggest("run")}, then export.`,
  });
}

/**
 * A file bears its table's name, and its full name where that alone would be another table's file too, on a disk that
 * ignores case. The whole project counts, so that a file's name does not depend on the selection.
 */
function fileNamer(tables: readonly Action[]): (table: Action) => string {
  const uses = new Map<string, number>();
  const use = (name: string): number => {
    const count = (uses.get(name.toLowerCase()) ?? 0) + 1;
    uses.set(name.toLowerCase(), count);
    return count;
  };
  const safe = (name: string): string => name.replace(/[^\p{L}\p{N}_. -]/gu, "_");
  for (const { target } of tables) use(safe(target.name));
  const names = new Map(
    tables.map((table) => {
      const short = safe(table.target.name);
      if (uses.get(short.toLowerCase()) === 1) return [table, short];
      const full = safe(fullName(table.target));
      const count = use(full);
      return [table, count === 1 ? full : `${full}.${count}`];
    }),
  );
  return (table) => names.get(table) ?? "";
}
