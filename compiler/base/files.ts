import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/**
 * Writes a file in one step, so that a full disk or a kill leaves what was there before. A link stays a link, and the
 * file keeps its mode. A device or a pipe cannot be replaced, and is written to as it is.
 */
export function writeWhole(path: string, text: string): void {
  const old = existsSync(path) ? statSync(path) : undefined;
  if (old && !old.isFile()) return writeFileSync(path, text);
  const target = old ? realpathSync(path) : path;
  const partial = join(dirname(target), `.sqlxc-${randomUUID()}`);
  try {
    writeFileSync(partial, text);
    if (old) chmodSync(partial, old.mode);
    renameSync(partial, target);
  } finally {
    rmSync(partial, { force: true });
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
