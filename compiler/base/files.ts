import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { mkdtemp, realpath, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const hiddenNameBeside = (path: string): string => join(dirname(path), `.sqlxc-${randomUUID()}`);

/**
 * Writes a file in one step, so that a full disk or a kill leaves what was there before. A link stays a link, and the
 * file keeps its mode. A device or a pipe cannot be replaced, and is written to as it is.
 */
export function writeWhole(path: string, text: string): void {
  const old = existsSync(path) ? statSync(path) : undefined;
  if (old && !old.isFile()) return writeFileSync(path, text);
  const target = old ? realpathSync(path) : path;
  const partial = hiddenNameBeside(target);
  try {
    writeFileSync(partial, text);
    if (old) chmodSync(partial, old.mode);
    renameSync(partial, target);
  } finally {
    rmSync(partial, { force: true });
  }
}

interface Renaming {
  /** Where the file is written. It must be on the same disk as its final place. */
  readonly partial?: string;
  /** Asked once the file is written. If the answer is no, the file is thrown away. */
  readonly isStillWanted?: () => Promise<boolean>;
}

/** Lets `write` make a file under another name and then renames it to `path`, so that no reader meets half of it. */
export async function writeThenRename<T>(
  path: string,
  write: (partial: string) => Promise<T>,
  { partial = hiddenNameBeside(path), isStillWanted }: Renaming = {},
): Promise<T> {
  try {
    const result = await write(partial);
    if (!isStillWanted || (await isStillWanted())) await rename(partial, path);
    return result;
  } finally {
    // A DuckDB file that was not closed leaves its log beside it.
    await Promise.allSettled([rm(partial), rm(`${partial}.wal`)]);
  }
}

/** Lends `work` a folder that only this user can read, and removes it afterwards. */
export async function withTemporaryFolder<T>(purpose: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), `sqlxc-${purpose}-`)));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
