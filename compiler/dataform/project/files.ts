import { UserError } from "../../base/diagnostic.js";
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
  try {
    return readSource(files, path);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
