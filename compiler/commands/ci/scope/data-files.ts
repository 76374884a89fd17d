import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { FIXTURES_FOLDER } from "../../../analysis/index.js";
import { UserError } from "../../../base/diagnostic.js";
import { hashOfFile } from "../../../base/hash.js";
import { shortName } from "../../../base/table-name.js";
import { findFiles, type DataFile } from "../../../load/find-files.js";
import { listFixtures } from "../../../load/find-fixtures.js";
import type { LoadAction } from "../../../model/action.js";
import type { Version, Versions } from "../version.js";

export async function loadsSameData(old: LoadAction, load: LoadAction, { base, head }: Versions): Promise<boolean> {
  const before = orNone(() => findFiles(old.source, base.folder));
  const after = orNone(() => findFiles(load.source, head.folder));
  // With no files on either side, only a new path is news.
  if (before.length + after.length === 0) return basename(old.source.from) === basename(load.source.from);
  return haveSameFiles(before, after);
}

/** The tables, as `dataset.table`, whose fixtures were added, removed or edited. */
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
  const entries = datasets.flatMap((dataset) =>
    orNone(() => listFixtures(folder, dataset, () => true)).map(({ name, rows, family }): [string, DataFile[]] => [
      shortName({ dataset, name }),
      [rows, family.schema].filter((file) => file !== undefined),
    ]),
  );
  return new Map(entries);
}

/** What is wrong with the files is for the check and the build to say. */
function orNone<T>(find: () => T[]): T[] {
  try {
    return find();
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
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
