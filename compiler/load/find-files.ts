import { statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { globSync } from "tinyglobby";
import { UserError } from "../base/diagnostic.js";
import type { LoadSource } from "../model/action.js";

/** A data file, as it was when it was found. */
export interface DataFile {
  /** Absolute. */
  readonly path: string;
  readonly bytes: number;
  readonly modifiedMs: number;
  /** Of its contents. A load that appends stores it with each row. */
  readonly digest?: string;
}

const GZIP_SUFFIX = ".gz";

const statOf = (path: string): ReturnType<typeof statSync> => {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
};

/** The files that a load names, in order of path. Of a file that is there both plain and gzipped, the plain one. */
export function findFiles(source: Pick<LoadSource, "from" | "orFrom">, projectFolder: string): DataFile[] {
  const found = matches(resolve(projectFolder, source.from));
  const paths = new Set(found.length > 0 || !source.orFrom ? found : matches(resolve(projectFolder, source.orFrom)));
  if (paths.size === 0) {
    const isFolder = statOf(resolve(projectFolder, source.from))?.isDirectory();
    throw new UserError({
      code: "no-files",
      message: isFolder
        ? `${source.from} is a folder, not a file.`
        : `No file matches ${source.from}${source.orFrom ? ` or ${source.orFrom}` : ""}.`,
      hint: isFolder
        ? `Name the files in it, as in "${source.from.replace(/[\\/]$/, "")}/*.csv".`
        : `Check the load's "from". It is absolute, or starts at the project's folder, ${resolve(projectFolder)}.`,
    });
  }
  return [...paths]
    .filter((path) => !(path.endsWith(GZIP_SUFFIX) && paths.has(path.slice(0, -GZIP_SUFFIX.length))))
    .toSorted()
    .map((path) => {
      const { size, mtimeMs } = statSync(path);
      return { path, bytes: size, modifiedMs: mtimeMs };
    });
}

/** As much of the pattern as names something on disk is taken literally, whatever characters it holds. */
function matches(pattern: string): string[] {
  const found = statOf(pattern);
  if (found) return found.isFile() ? [pattern] : [];
  const parts = pattern.split(sep);
  const folderOf = (length: number): string => parts.slice(0, length).join(sep) + sep;
  let literal = parts.length - 1;
  while (literal > 1 && !statOf(folderOf(literal))?.isDirectory()) literal--;
  const cwd = folderOf(literal);
  // Excel keeps a lock file, named `~$` and the file's own name, beside each file that it has open.
  const options = { cwd, expandDirectories: false, ignore: "**/~$*" };
  return globSync(parts.slice(literal).join("/"), options).map((path) => resolve(cwd, path));
}

/** A file's name for messages: from the project's folder if it lies there. */
export function shownPath(path: string, projectFolder: string): string {
  const inside = relative(projectFolder, path);
  return inside.startsWith(`..${sep}`) || isAbsolute(inside) ? path : inside.split(sep).join("/");
}
