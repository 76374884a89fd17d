import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { unlessThrown, UserError } from "../../../base/diagnostic.js";
import { hashOfFile } from "../../../base/hash.js";
import { fullName, shortName } from "../../../base/table-name.js";
import { FIXTURES_FOLDER } from "../../../base/work-folder.js";
import { findFiles, type DataFile } from "../../../load/find-files.js";
import { fileAt, listFixtures } from "../../../load/find-fixtures.js";
import { findFunctionFile, listFunctionFixtures } from "../../../load/fixture-functions.js";
import type { Action, LoadAction } from "../../../model/action.js";
import { formerTablesOf } from "../../../run/renames.js";
import { fingerprintsOf } from "../../../run/skipping/fingerprint.js";
import type { Version, Versions } from "../base.js";

/** How an action differs from the base's. A change to `notes` is one to descriptions alone. */
export type Cause = "added" | "removed" | "renamed" | "sql" | "config" | "data" | "notes";

export interface Change {
  /** The head's, unless it was removed. */
  readonly action: Action;
  readonly cause: Cause;
  /** For one that was renamed, the base's action that its `renamedFrom` names. */
  readonly former?: Action;
}

/** Comments, layout and the file that an action is in make no difference. */
export async function findChanges(versions: Versions): Promise<Change[]> {
  const [before, after] = [enabledIn(versions.base.graph.actions), enabledIn(versions.head.graph.actions)];
  const changes: Change[] = [];
  for (const [name, action] of after) {
    const old = before.get(name);
    const [former] = old ? [] : formerTablesOf(action).flatMap((table) => before.get(fullName(table)) ?? []);
    const cause = old ? await causeOf(old, action, versions) : former ? "renamed" : "added";
    if (cause) changes.push({ action, cause, former });
  }
  const renamed = new Set(changes.map(({ former }) => former));
  for (const [name, action] of before)
    if (!after.has(name) && !renamed.has(action)) changes.push({ action, cause: "removed" });
  return changes;
}

function enabledIn(actions: readonly Action[]): Map<string, Action> {
  return new Map(actions.filter(({ disabled }) => !disabled).map((action) => [fullName(action.target), action]));
}

async function causeOf(old: Action, action: Action, versions: Versions): Promise<Cause | undefined> {
  const [before, after] = [fingerprintsOf(withoutPath(old)), fingerprintsOf(withoutPath(action))];
  if (before.sql !== after.sql) return "sql";
  if (before.config !== after.config || severityOf(old) !== severityOf(action)) return "config";
  if (old.kind === "load" && action.kind === "load" && !(await loadsSameData(old, action, versions))) return "data";
  return before.notes === after.notes ? undefined : "notes";
}

/** A load is judged by the files that its path finds. */
function withoutPath(action: Action): Action {
  return action.kind === "load" ? { ...action, source: { ...action.source, from: "" } } : action;
}

const severityOf = (action: Action): string | undefined => (action.kind === "assertion" ? action.severity : undefined);

async function loadsSameData(old: LoadAction, load: LoadAction, { base, head }: Versions): Promise<boolean> {
  // What is wrong with the files is for the check and the build to say.
  const before = unlessThrown(UserError, () => findFiles(old.source, base.folder)) ?? [];
  const after = unlessThrown(UserError, () => findFiles(load.source, head.folder)) ?? [];
  // With no files on either side, only a change of the path counts.
  if (before.length + after.length === 0) return basename(old.source.from) === basename(load.source.from);
  return haveSameFiles(before, after);
}

/** The tables and functions, as `dataset.name`, whose fixtures were added, removed or edited. */
export async function changedFixtures({ base, head }: Versions): Promise<string[]> {
  const [before, after] = [fixturesOf(base), fixturesOf(head)];
  const changed: string[] = [];
  for (const name of new Set([...after.keys(), ...before.keys()])) {
    if (!(await haveSameFiles(before.get(name) ?? [], after.get(name) ?? []))) changed.push(name);
  }
  return changed;
}

function fixturesOf(version: Version): Map<string, DataFile[]> {
  const folder = join(version.folder, FIXTURES_FOLDER);
  const datasets = existsSync(folder) ? readdirSync(folder) : [];
  const found = new Map<string, DataFile[]>();
  for (const dataset of datasets) {
    const fixtures = unlessThrown(UserError, () => listFixtures(folder, dataset, () => true)) ?? [];
    for (const { name, rows, family } of fixtures) {
      const files = [rows, family.schema].filter((file) => file !== undefined);
      found.set(shortName({ dataset, name }), files);
    }
  }
  for (const name of datasets.flatMap((dataset) => listFunctionFixtures(folder, dataset))) {
    const path = findFunctionFile(folder, name);
    const file = path === undefined ? undefined : fileAt(path);
    if (file) found.set(shortName(name), [file]);
  }
  return found;
}

async function haveSameFiles(before: readonly DataFile[], after: readonly DataFile[]): Promise<boolean> {
  if (before.length !== after.length) return false;
  for (const [index, old] of before.entries()) {
    const file = after[index] ?? old;
    // A file's name tells its format, and may end up in a column.
    if (basename(old.path) !== basename(file.path) || old.bytes !== file.bytes) return false;
    const isOneFile = realpathSync(old.path) === realpathSync(file.path);
    if (!isOneFile && (await hashOfFile(old.path)) !== (await hashOfFile(file.path))) return false;
  }
  return true;
}
