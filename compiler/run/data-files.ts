// Each table's provenance says which data files its rows come from, however far upstream they were loaded.
//
// One load may name sample files in one run and real ones in the next, by a var that is easy to forget. Sample rows
// never replace real ones, and real rows are never added to sample ones. A table that was rolled back may hold
// the other kind than its loads now name. What reads it alone follows it, and what would mix the two is refused.

import { statSync } from "node:fs";
import { join } from "node:path";
import { footprintOf, reaches } from "../analysis/order/footprint.js";
import { UserError, type Diagnostic } from "../base/diagnostic.js";
import { hashOf } from "../base/hash.js";
import { suggest, suggestFullRefresh } from "../base/suggest.js";
import { fullName, shortName } from "../base/table-name.js";
import { FIXTURES_FOLDER } from "../base/work-folder.js";
import { findFiles } from "../load/find-files.js";
import { listSyntheticFixtures } from "../load/find-fixtures.js";
import { buildsTable, type Action, type LoadAction } from "../model/action.js";
import type { Graph } from "../model/graph.js";
import type { Provenance } from "../warehouse/provenance.js";
import type { LoadedFile, Warehouse } from "../warehouse/warehouse.js";
import { isProtected, keepsEarlierRows } from "./kept-rows.js";
import type { RunPlan } from "./plan.js";
import type { RolledBack } from "./rolled-back.js";

type Origin = Pick<Provenance, "files" | "sample">;

/** The tables whose stored rows stay, whatever files the loads name. */
interface Staying {
  /** Where the rows of a sample load's table came from, if that was from real files. */
  readonly realRows: ReadonlyMap<Action, Origin>;
  readonly rolledBack: RolledBack;
}

/** The files that the project's loads name. They are looked up once, so that a run has one view of them. */
export class DataFiles {
  private readonly found = new Map<Action, readonly LoadedFile[] | UserError>();
  private readonly origins = new Map<Action, Origin>();
  private readonly kept = new Set<Action>();
  private readonly outOfStep = new Map<Action, Action>();
  private readonly mixed = new Set<Action>();

  constructor(graph: Graph, projectFolder: string, { realRows, rolledBack }: Staying, readsFixtures = false) {
    const madeUp = readsFixtures ? listSyntheticFixtures(join(projectFolder, FIXTURES_FOLDER)).map(shortName) : [];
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
      for (const name of madeUp.filter((one) => footprintOf(action).reads.some((table) => reaches(table, one)))) {
        origins.push({ files: { [name]: MADE_UP }, sample: true });
      }
      const sample = action.onMadeUpRows || origins.some((origin) => origin.sample) || undefined;
      // A view that was rolled back has its earlier SQL, but the rows of its parents.
      const restored = rolledBack.get(action);
      if (restored?.kind === "table") {
        const { files = {}, sample: wasSample } = restored.provenance ?? {};
        this.origins.set(action, { files, sample: wasSample });
        if (hasFiles({ files }) && Boolean(wasSample) !== Boolean(sample)) this.outOfStep.set(action, action);
        continue;
      }
      this.origins.set(action, { files: filesOfAll(origins), sample });
      const cause = parents.map((parent) => this.outOfStep.get(parent)).find(Boolean);
      if (!cause) continue;
      this.outOfStep.set(action, cause);
      const joinsBoth = sample && origins.some((origin) => hasFiles(origin) && !origin.sample);
      if (joinsBoth || parents.some((parent) => this.mixed.has(parent))) this.mixed.add(action);
    }
  }

  /** The rolled-back table behind the action that holds sample rows where its loads now give real ones, or the reverse. */
  outOfStepBehind(action: Action): Action | undefined {
    return this.outOfStep.get(action);
  }

  /** Whether the action would read that table's rows together with rows of the other kind. */
  readsBothKinds(action: Action): boolean {
    return this.mixed.has(action);
  }

  /** True for a load that names sample files while its table holds real rows, and so is not run. */
  keepsRealRows(action: Action): boolean {
    return this.kept.has(action);
  }

  /** Throws if the load names no file. */
  filesOf(load: Action): readonly LoadedFile[] {
    const found = this.found.get(load) ?? [];
    if (found instanceof UserError) throw found;
    return found;
  }

  /** The files of every load that the action's rows would come from, if it and its ancestors were built now. */
  behind(action: Action): Origin {
    return this.origins.get(action) ?? {};
  }

  comesFromOtherFiles(action: Action, builtFrom: Origin): boolean {
    const { files = {} } = this.behind(action);
    return !isFrom(files, builtFrom) || madeUpIn(builtFrom).some((name) => !files[name]);
  }
}

/** Stands for the signature of a fixture whose rows are marked as made up. */
const MADE_UP = "made up";

const madeUpIn = ({ files = {} }: Origin): string[] => Object.keys(files).filter((name) => files[name] === MADE_UP);

const hasFiles = ({ files = {} }: Origin): boolean => Object.keys(files).length > 0;

/** Rows may come from two states of one load, if some pass through a table that was rolled back. They match neither. */
function filesOfAll(origins: readonly Origin[]): Record<string, string> {
  const all: Record<string, string> = {};
  for (const [load, signature] of origins.flatMap(({ files = {} }) => Object.entries(files))) {
    all[load] = (all[load] ?? signature) === signature ? signature : hashOf([all[load], signature]);
  }
  return all;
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

/** The sample loads among the actions whose tables hold rows of real files, each with its table's provenance. */
export async function findRealRows(actions: Iterable<Action>, warehouse: Warehouse): Promise<Map<Action, Provenance>> {
  const found = new Map<Action, Provenance>();
  for (const action of actions) {
    if (action.kind !== "load" || action.disabled || !action.source.sample) continue;
    const provenance = (await warehouse.describe(action.target))?.provenance;
    if (provenance?.files?.[fullName(action.target)] && !provenance.sample) found.set(action, provenance);
  }
  return found;
}

export function realRowsNotice({ target }: Action): string {
  return (
    `${shortName(target)} keeps its real rows, as its load now names sample data. ` +
    "To update it, name the real files again; to work on the sample, use another --warehouse."
  );
}

/** An error for each table in which real rows would meet sample or made-up ones. */
export async function mixingProblems(
  actions: readonly Action[],
  { dataFiles, refreshed }: Pick<RunPlan, "dataFiles" | "refreshed">,
  warehouse: Warehouse,
): Promise<Diagnostic[]> {
  const problems: Diagnostic[] = [];
  for (const action of actions) {
    const restored = dataFiles.outOfStepBehind(action);
    if (restored && buildsTable(action) && dataFiles.readsBothKinds(action)) {
      problems.push(mixedByRollback(action, restored));
      continue;
    }
    if (!keepsEarlierRows(action)) continue;
    const origin = dataFiles.behind(action);
    const isAddingMadeUp = madeUpIn(origin).length > 0 || Boolean(restored && origin.sample);
    if ((origin.sample && !isAddingMadeUp) || (refreshed.has(fullName(action.target)) && !isProtected(action)))
      continue;
    const provenance = (await warehouse.describe(action.target))?.provenance;
    if (
      !provenance ||
      isAddingMadeUp === Boolean(provenance.sample) ||
      !dataFiles.comesFromOtherFiles(action, provenance)
    )
      continue;
    const [held, added] = isAddingMadeUp ? ["real rows", "made-up"] : ["rows of sample data", "real"];
    if (restored && isAddingMadeUp) {
      problems.push(mixedByRollback(action, restored));
      continue;
    }
    problems.push({
      code: "sample-data",
      severity: "error",
      message: `${shortName(action.target)} holds ${held}, to which this run would add ${added} ones.`,
      hint: isProtected(action)
        ? "It is protected, so drop the table first, or use another --warehouse."
        : `To build it anew from the ${added} files, use ${suggestFullRefresh(action.target)}.`,
      place: action.place,
    });
  }
  return problems;
}

function mixedByRollback({ target, place }: Action, restored: Action): Diagnostic {
  const name = shortName(restored.target);
  return {
    code: "sample-data",
    severity: "error",
    message: `${shortName(target)} would mix real rows with sample ones, as a rollback has left ${name} with rows of other files.`,
    hint: `Mend what was wrong with ${name}, and build it first: ${suggest("run", "--actions", restored.target.name)}`,
    place,
  };
}
