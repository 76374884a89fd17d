import { statSync } from "node:fs";
import { UserError } from "../base/diagnostic.js";
import { hashOf } from "../base/hash.js";
import { fullName } from "../base/table-name.js";
import { findFiles } from "../load/find-files.js";
import type { Action, LoadAction } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import type { Provenance } from "../warehouse/provenance.js";
import type { LoadedFile } from "../warehouse/warehouse.js";

type Origin = Pick<Provenance, "files" | "sample">;

/** The files that the project's loads name. They are looked up once, so that a run has one view of them. */
export class Sources {
  private readonly found = new Map<Action, readonly LoadedFile[] | UserError>();
  private readonly origins = new Map<Action, Origin>();
  private readonly kept = new Set<Action>();

  /** `realRows` tells where the rows of a sample load's table came from, if that was from real files. */
  constructor(graph: Graph, projectFolder: string, realRows: ReadonlyMap<Action, Origin>) {
    for (const action of graph.actions) {
      if (action.disabled) continue;
      const parents = graph.dependenciesOf(action).filter(({ kind }) => kind !== "assertion");
      const origins = parents.map((parent) => this.behind(parent));
      if (action.kind === "load") {
        const found = findOrExplain(action, projectFolder);
        this.found.set(action, found);
        const files = { [fullName(action.target)]: signatureOf(found instanceof UserError ? [] : found) };
        const stored = realRows.get(action);
        // Files that were loaded as real ones may since have been marked as a sample.
        if (stored && !isFrom(files, stored)) this.kept.add(action);
        origins.push(stored && this.kept.has(action) ? stored : { files, sample: action.source.sample });
      }
      const files = Object.fromEntries(origins.flatMap((origin) => Object.entries(origin.files ?? {})));
      this.origins.set(action, { files, sample: origins.some(({ sample }) => sample) || undefined });
    }
  }

  /** True for a load that names sample files while its table holds real rows, and so is not run. */
  keepsRealRows(action: Action): boolean {
    return this.kept.has(action);
  }

  /** Throws if the load names no file. */
  filesOf(load: LoadAction): readonly LoadedFile[] {
    const found = this.found.get(load) ?? [];
    if (found instanceof UserError) throw found;
    return found;
  }

  /** The files of every load that the action's rows would come from, if it and its ancestors were built now. */
  behind(action: Action): Origin {
    return this.origins.get(action) ?? {};
  }

  comesFromOtherFiles(action: Action, builtFrom: Origin): boolean {
    return !isFrom(this.behind(action).files, builtFrom);
  }
}

function isFrom(files: Origin["files"], builtFrom: Origin): boolean {
  return Object.entries(files ?? {}).every(([load, now]) => now === builtFrom.files?.[load]);
}

function findOrExplain({ source }: LoadAction, projectFolder: string): readonly LoadedFile[] | UserError {
  try {
    return findFiles(source, projectFolder).map((file) => ({ ...file, changedMs: statSync(file.path).ctimeMs }));
  } catch (error) {
    // A load that appends has the rows of files that are gone, and may have nothing new.
    if (error instanceof UserError) return source.append ? [] : error;
    throw error;
  }
}

function signatureOf(files: readonly LoadedFile[]): string {
  return hashOf(files.map(({ path, bytes, modifiedMs, changedMs }) => [path, bytes, modifiedMs, changedMs]));
}
