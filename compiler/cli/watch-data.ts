import { UserError } from "../base/diagnostic.js";
import { FIXTURES_FOLDER } from "../base/work-folder.js";
import { findFiles, type DataFile } from "../load/find-files.js";
import type { Graph } from "../model/graph.js";

/** Data files are polled, since a glob may reach anywhere on the disk. */
const POLL_MS = 400;
const FIXTURES = { from: `${FIXTURES_FOLDER}/**` };

/**
 * Calls `changed` when the loads' files or the fixtures differ from now, and are no longer being written.
 * Returns a function that ends the watch.
 */
export function watchData(graph: Graph, folder: string, changed: () => void): () => void {
  const loads = graph.actions.flatMap((action) => (action.kind === "load" && !action.disabled ? action.source : []));
  const look = (): string => JSON.stringify([...loads, FIXTURES].map((source) => filesOrNone(source, folder)));
  const first = look();
  let previous = first;
  const timer = setInterval(() => {
    const now = look();
    if (now !== first && now === previous) changed();
    previous = now;
  }, POLL_MS);
  return () => clearInterval(timer);
}

function filesOrNone(source: { readonly from: string }, folder: string): DataFile[] {
  try {
    return findFiles(source, folder);
  } catch (error) {
    // A file may also vanish between being listed and being measured.
    if (error instanceof UserError || (error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
}
