import type { ProjectFiles } from "./files.js";

/** Files that are read once and then remembered, until `refresh` hears that they may have changed. */
export interface RememberedFiles extends ProjectFiles {
  /** Looks at these paths again. True if anything that has been read or listed is now different. */
  refresh(paths: Iterable<string>): boolean;
}

/** Stands for a file whose reading throws, and is tried afresh each time. */
const UNREADABLE = Symbol("unreadable");

export function rememberFiles(files: ProjectFiles): RememberedFiles {
  const texts = new Map<string, string | undefined | typeof UNREADABLE>();
  const listings = new Map<string, ReadonlySet<string>>();
  const reread = (path: string): string | undefined | typeof UNREADABLE => {
    try {
      texts.set(path, files.read(path));
    } catch {
      texts.set(path, UNREADABLE);
    }
    return texts.get(path);
  };
  return {
    root: files.root,
    list(folder) {
      const listing = listings.get(folder) ?? new Set(files.list(folder));
      listings.set(folder, listing);
      return [...listing];
    },
    read(path) {
      // Packages are not watched, so an install shows at the next compile.
      if (path.includes("node_modules/")) return files.read(path);
      const text = texts.has(path) ? texts.get(path) : reread(path);
      return text === UNREADABLE ? files.read(path) : text;
    },
    refresh(paths) {
      let changed = false;
      for (const path of paths) {
        const [wasRead, before] = [texts.has(path), texts.get(path)];
        const folder = [...listings.keys()].find((listed) => path.startsWith(`${listed}/`));
        if (!wasRead && folder === undefined) continue;
        const now = reread(path);
        const cameOrWent = folder !== undefined && listings.get(folder)?.has(path) !== (now !== undefined);
        if (cameOrWent) listings.delete(folder);
        changed ||= cameOrWent || (wasRead && now !== before);
      }
      return changed;
    },
  };
}
