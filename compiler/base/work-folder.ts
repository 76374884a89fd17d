import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

export const WORK_FOLDER = ".sqlxc";
export const FIXTURES_FOLDER = "fixtures";

/** Where a project's made-up rows lie, and all that is built from them. */
export function syntheticPaths(projectFolder: string): { folder: string; fixtures: string; warehouse: string } {
  const folder = join(projectFolder, WORK_FOLDER, "synthetic");
  return { folder, fixtures: join(folder, FIXTURES_FOLDER), warehouse: join(folder, "warehouse.duckdb") };
}

/** Makes a folder to write in. If it is sqlxc's own, it ignores itself in git. */
export function prepareFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const ignoreFile = join(folder, ".gitignore");
  if (basename(folder) === WORK_FOLDER && !existsSync(ignoreFile)) writeFileSync(ignoreFile, "*\n");
}
