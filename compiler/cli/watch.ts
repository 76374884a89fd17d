import { UserError } from "../base/diagnostic.js";
import { compileProject, type Compilation } from "../dataform/compile.js";
import { diskFiles } from "../dataform/project/disk.js";
import { rememberFiles } from "../dataform/project/files.js";
import { isSqlx } from "../dataform/project/layout.js";
import { watchFolder } from "../dataform/project/watch.js";
import { isSameCompilation, patchCompilation } from "../dataform/recompile.js";
import { printDiagnostics } from "../terminal/diagnostics.js";
import { compileOptionsOf, type ProjectFlags } from "./project-flags.js";

export interface Watcher {
  /** Calls never overlap, and a `UserError` from one is printed. */
  readonly onCompile: (compilation: Compilation) => void | Promise<void>;
  /** Hears of an edit to one .sqlx file before the rest is compiled again, and once more if the rest then differs. */
  readonly isEager?: boolean;
  /** Names other changes that count, and gives the way to stop watching for them. */
  readonly watchMore?: (compilation: Compilation, changed: () => void) => () => void;
}

/** Compiles now and after each change to a file that the compile reads, until the process is stopped. */
export async function watchProject(folder: string, flags: ProjectFlags, watcher: Watcher): Promise<never> {
  const files = rememberFiles(diskFiles(folder));
  const options = { ...compileOptionsOf(flags), cache: new Map() };
  const touched = new Set<string>();
  let wake = (): void => undefined;
  const touch = (path: string): void => {
    touched.add(path);
    wake();
  };
  const compileOneFile = (before: Compilation, [path, ...others]: readonly string[]): Compilation | undefined => {
    if (!watcher.isEager || path === undefined || !isSqlx(path) || others.length > 0) return undefined;
    // The project's logs come with the whole compile.
    return patchCompilation(before, { path, files }, (near) => compileProject(near, { ...options, log: undefined }));
  };

  await watchFolder(files.root, touch, (problem) => printDiagnostics([problem]));

  for (let early: Compilation | undefined; ;) {
    const compilation = compileProject(files, options);
    let changedElsewhere = false;
    const stopWatchingMore = watcher.watchMore?.(compilation, () => {
      changedElsewhere = true;
      wake();
    });
    if (!early || !isSameCompilation(early, compilation)) await tell(watcher, compilation);
    let edited: string[] = [];
    while (!changedElsewhere && edited.length === 0) {
      // Waking in a later phase of the event loop gathers all the touches that are due.
      if (touched.size === 0) await new Promise((resolve) => (wake = () => void setImmediate(resolve)));
      edited = [...touched].filter((path) => files.refresh([path]));
      touched.clear();
    }
    stopWatchingMore?.();
    early = compileOneFile(compilation, edited);
    if (early) await tell(watcher, early);
  }
}

async function tell({ onCompile }: Watcher, compilation: Compilation): Promise<void> {
  try {
    await onCompile(compilation);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    printDiagnostics(error.diagnostics);
  }
}
