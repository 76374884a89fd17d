// The synthetic warehouse lies in a folder of its own, with the made-up fixtures that it was built from. Nothing in it
// is worth keeping, so when those change it starts afresh, and no incremental table keeps rows of an earlier guess.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hashOf } from "../base/hash.js";
import { prepareFolder, syntheticPaths } from "../base/work-folder.js";
import { isStorable, rowsFile, schemaFile, type FixtureText } from "./files.js";
import type { MadeUpSources } from "./sources.js";
import { madeUpFunction } from "./statements.js";

const DIGEST_FILE = "made-up.digest";

export function fixtureTexts({ tables, inference: { functions, datasets } }: MadeUpSources): FixtureText[] {
  return [
    ...tables.flatMap((made) => [schemaFile(made), ...(made.rows.length > 0 ? [rowsFile(made)] : [])]),
    ...functions
      .filter(({ name }) => isStorable(name))
      .map((call) => ({ path: `${call.name.dataset}/${call.name.name}.sql`, text: madeUpFunction(call) })),
    // A folder is enough to make a dataset exist.
    ...datasets
      .filter((dataset) => isStorable({ dataset, name: "_" }))
      .map((dataset) => ({ path: `${dataset}/.empty`, text: "" })),
  ];
}

export function writeFixtures(folder: string, files: readonly FixtureText[]): void {
  for (const { path, text } of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

export interface Refill {
  readonly files: readonly FixtureText[];
  /** Whatever else is made up. */
  readonly more: unknown;
  /** Called before anything is removed. It throws if another program has the warehouse open. */
  readonly ensureUnused: () => Promise<void>;
}

/** Makes the folder hold these fixtures. */
export async function refillSyntheticFolder(
  projectFolder: string,
  { files, more, ensureUnused }: Refill,
): Promise<void> {
  const { folder, fixtures, warehouse } = syntheticPaths(projectFolder);
  const [digest, digestFile] = [hashOf([files, more]), join(folder, DIGEST_FILE)];
  if (existsSync(digestFile) && readFileSync(digestFile, "utf8") === digest) return;
  if (existsSync(warehouse)) await ensureUnused();
  rmSync(folder, { recursive: true, force: true });
  prepareFolder(dirname(folder));
  mkdirSync(folder);
  writeFixtures(fixtures, files);
  writeFileSync(digestFile, digest);
}
