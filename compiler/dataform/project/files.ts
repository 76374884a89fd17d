import { unlessThrown, UserError } from "../../base/diagnostic.js";
import { getOrAdd } from "../../base/maps.js";
import type { SourceFile } from "../../base/source.js";

/** A project's files, wherever they are kept. Paths start at the project's folder and use `/`. */
export interface ProjectFiles {
  /** The project's folder, as an absolute path. */
  readonly root: string;
  /** Every file below `folder`, in any order, leaving out hidden files and folders. */
  list(folder: string): readonly string[];
  /** The file's text, or undefined if there is no such file. Throws a `UserError` if it cannot be read. */
  read(path: string): string | undefined;
}

type Texts = Readonly<Record<string, string>>;

export function memoryFiles(texts: Texts, root = "/project"): ProjectFiles {
  return {
    root,
    list: (folder) => Object.keys(texts).filter((path) => path.startsWith(`${folder}/`) && !path.includes("/.")),
    read: (path) => (Object.hasOwn(texts, path) ? texts[path] : undefined),
  };
}

/** `base`, with some files replaced or added, such as an editor's unsaved ones. */
export function overlayFiles(base: ProjectFiles, texts: Texts): ProjectFiles {
  const overlay = memoryFiles(texts);
  return {
    root: base.root,
    list: (folder) => [...new Set([...base.list(folder), ...overlay.list(folder)])],
    read: (path) => overlay.read(path) ?? base.read(path),
  };
}

const BYTE_ORDER_MARK = "\uFEFF";

/** The file with LF line ends and no byte-order mark, which moves nothing to another line or column. */
export function readSource(files: ProjectFiles, path: string): SourceFile | undefined {
  const saved = files.read(path);
  if (saved === undefined) return undefined;
  const text = saved.startsWith(BYTE_ORDER_MARK) ? saved.slice(1) : saved;
  return { path, text: text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text };
}

/** Undefined too for a file that cannot be read, which the compile reports. */
export function sourceIn(files: ProjectFiles, path: string): SourceFile | undefined {
  return unlessThrown(UserError, () => readSource(files, path));
}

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
    list: (folder) => [...getOrAdd(listings, folder, () => new Set(files.list(folder)))],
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
