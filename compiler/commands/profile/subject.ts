import { statSync } from "node:fs";
import { UserError, type Diagnostic } from "../../base/diagnostic.js";
import { suggest } from "../../base/suggest.js";
import { quoteTable, shortName, type TableName } from "../../base/table-name.js";
import { isDoubt } from "../../load/csv/survey.js";
import { findFiles } from "../../load/find-files.js";
import { wholeTableIn } from "../../lower/script.js";
import { buildsTable, isRoutine, type LoadAction, type LoadSource } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import { selectOne } from "../../model/select.js";
import { withWarehouse } from "../../warehouse/index.js";
import { usingDraft, type Warehouse } from "../../warehouse/warehouse.js";
import { profileTable, type Profile } from "./index.js";

export interface FileProfile extends Profile {
  /** About the columns that are text only because their dates or numbers could be read in two ways. */
  readonly doubts: readonly Diagnostic[];
}

const FILE_TABLE: TableName = { project: "local", dataset: "profiled", name: "file" };

const LOOKS_LIKE_FILE = /[\\/*]|\.(csv|tsv|txt|jsonl?|ndjson|parquet|pq|xls[xm]|gz)$/i;

/** Whether the user means a data file by this, and not a table. */
export const namesFile = (subject: string): boolean =>
  LOOKS_LIKE_FILE.test(subject) || statSync(subject, { throwIfNoEntry: false })?.isFile() === true;

/** Reads the files as a load would, on this machine and into memory, and profiles their rows. */
export function profileFiles(source: LoadSource, folder: string): Promise<FileProfile> {
  const request = { engine: "local", warehouse: ":memory:", projectFolder: folder, settings: { vars: {} } } as const;
  return withWarehouse(request, async (warehouse) => {
    const doubts = await loadWithDoubtsAsText(warehouse, { target: FILE_TABLE, source }, folder);
    return { ...(await profileTable(warehouse, quoteTable(FILE_TABLE))), doubts };
  });
}

/** Makes a table of the files, in which a column whose dates or numbers are in doubt is text. Gives those doubts. */
export async function loadWithDoubtsAsText(
  warehouse: Warehouse,
  { target, source }: Pick<LoadAction, "target" | "source">,
  folder: string,
): Promise<Diagnostic[]> {
  const files = findFiles(source, folder);
  return usingDraft(warehouse.draft(target), async (draft) => {
    const warnings = await draft.load(files, { ...source, keepsDoubtsAsText: true });
    await draft.publish({ provenance: {}, columns: [] });
    return warnings.filter(isDoubt);
  });
}

/** The table of the action that bears this name; or any other table, if the name has its dataset. */
export function findTable(graph: Graph, name: string): TableName {
  try {
    return selectOne(graph, name).target;
  } catch (error) {
    const [table, dataset, project] = name.split(".").toReversed();
    const isUnknown = error instanceof UserError && error.diagnostics[0]?.code === "unknown-action";
    if (!isUnknown || !table || !dataset) throw error;
    return { project, dataset, name: table };
  }
}

export async function profileStored(warehouse: Warehouse, graph: Graph, table: TableName): Promise<Profile> {
  const action = graph.find(table);
  if (action && isRoutine(action)) {
    const message = `${shortName(table)} is a ${action.routine}, so it has no rows to profile.`;
    throw new UserError({ code: "not-a-table", message, hint: "Name a table or a view." });
  }
  if (action && buildsTable(action) && !(await warehouse.describe(table))) {
    const message = `${shortName(table)} is not built yet.`;
    throw new UserError({
      code: "not-built",
      message,
      hint: `Build it with ${suggest("run", "--actions", table.name)}, or profile a file.`,
    });
  }
  return profileTable(warehouse, wholeTableIn(graph, table));
}
