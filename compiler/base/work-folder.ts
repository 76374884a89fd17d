import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

export const WORK_FOLDER = ".sqlxc";

/** Makes a folder to write in. If it is sqlxc's own, it ignores itself in git. */
export function prepareFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const ignoreFile = join(folder, ".gitignore");
  if (basename(folder) === WORK_FOLDER && !existsSync(ignoreFile)) writeFileSync(ignoreFile, "*\n");
}
