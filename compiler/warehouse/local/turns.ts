// DuckDB lets many processes read a file or one write to it, and fails whoever comes second. So that looking never blocks
// a run, a writer that is kept out says so by touching a file beside the warehouse, and tries again for a while. A reader
// that gives way watches that file, and stops when it is touched. The sign counts only while it is fresh, so one that a
// killed writer left keeps nobody out.

import { existsSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../base/diagnostic.js";

/** Time enough for a reader to stop. Another run, or a tool that has the file open, may take hours. */
const WRITER_PATIENCE_MS = 5000;
const READER_PATIENCE_MS = 30_000;
const PAUSE_MS = 100;
const SIGN_LASTS_MS = 2000;

const signOf = (path: string): string => `${existsSync(path) ? realpathSync(path) : path}.wanted`;

function isWanted(path: string): boolean {
  const sign = statSync(signOf(path), { throwIfNoEntry: false });
  return sign !== undefined && Math.abs(Date.now() - sign.mtimeMs) < SIGN_LASTS_MS;
}

const isInUse = (error: unknown): boolean =>
  error instanceof UserError && error.diagnostics[0]?.code === "warehouse-in-use";

async function retrying<T>(attempt: () => Promise<T>, mayGoOn: () => boolean): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isInUse(error) || !mayGoOn()) throw error;
      await sleep(PAUSE_MS);
    }
  }
}

/** Opens the file for writing, after asking its readers to leave if there are any. */
export async function askingForTurn<T>(path: string, open: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const deadline = Date.now() + WRITER_PATIENCE_MS;
  let hasAsked = false;
  const ask = (): boolean => {
    writeFileSync(signOf(path), String(process.pid));
    hasAsked = true;
    return Date.now() < deadline && !signal?.aborted;
  };
  try {
    return await retrying(open, ask);
  } finally {
    if (hasAsked) rmSync(signOf(path), { force: true });
  }
}

/** Aborts the reading as soon as a writer wants one of the files, and then fails it, whatever it made of that. */
export async function givingWay<T>(paths: readonly string[], read: (wanted: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const look = (): void => {
    const path = paths.find(isWanted);
    if (!path) return;
    const message = `The warehouse ${path} is in use by a run.`;
    controller.abort(new UserError({ code: "warehouse-in-use", message, hint: "Try again when the run has ended." }));
  };
  look();
  controller.signal.throwIfAborted();
  const watching = setInterval(look, PAUSE_MS).unref();
  return read(controller.signal).finally(() => {
    clearInterval(watching);
    controller.signal.throwIfAborted();
  });
}

/** Reads again for as long as a short run may take, each time that the file is in use. */
export function waitingForWriters<T>(read: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const deadline = Date.now() + READER_PATIENCE_MS;
  return retrying(read, () => Date.now() < deadline && !signal?.aborted);
}
