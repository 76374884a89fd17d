import { relative, sep } from "node:path";
import { watch } from "chokidar";
import type { Diagnostic } from "../../base/diagnostic.js";

/** Lets the steps of one save arrive together. */
const SETTLE_MS = 3;
/** Chokidar drops a change that comes within 50 ms of another, so each changed file gets a second look after that. */
const SECOND_LOOK_MS = 120;

/** The path in the project of a place on disk. */
export const pathIn = (root: string, location: string): string => relative(root, location).replaceAll(sep, "/");

/** Tells `touch` of each path that may have changed, hidden files and packages aside. Resolves once it is watching. */
export async function watchFolder(
  root: string,
  touch: (path: string) => void,
  warn: (problem: Diagnostic) => void,
): Promise<void> {
  const watcher = watch(root, {
    ignored: (location) => /(^|\/)(\.|node_modules(\/|$))/.test(pathIn(root, location)),
    ignoreInitial: true,
    ignorePermissionErrors: true,
    atomic: false,
  });
  watcher.on("all", (_, location) => {
    for (const delay of [SETTLE_MS, SECOND_LOOK_MS]) setTimeout(touch, delay, pathIn(root, location));
  });
  watcher.on("error", (error) => {
    const message = `Some changes may be missed: ${(error as Error).message}`;
    warn({ code: "watch-failed", severity: "warning", message });
  });
  await new Promise<void>((resolve) => watcher.once("ready", resolve));
}
