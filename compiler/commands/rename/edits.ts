import { UserError, type Diagnostic, type Site } from "../../base/diagnostic.js";
import { placeOf, type Place } from "../../base/source.js";
import { overlayFiles, type ProjectFiles } from "../../dataform/project/files.js";
import type { FileEdit } from "../../dataform/sqlx/object-literal.js";

export interface Names {
  readonly from: string;
  readonly to: string;
}

/** All that a rename changes in the project's files. */
export interface FileChanges {
  readonly edits: readonly FileEdit[];
  /** A file that moves, after it is edited. */
  readonly move?: Names;
}

export function refusal(message: string, place: Place | undefined, hint?: string): Diagnostic {
  return { code: "not-renamed", severity: "error", message, hint, place };
}

export function refuse(message: string, place: Place | undefined, hint?: string): never {
  throw new UserError([refusal(message, place, hint)]);
}

export const placeOfSite = ({ file, range }: Site): Place => placeOf(file, range);

/** Finds the name as a whole word, in any letter case, also after the `\n` of a JavaScript string. */
export function wordPattern(name: string): RegExp {
  return new RegExp(String.raw`(?<=^|\W|\\[nt])${name.replace(/\W/g, "\\$&")}(?!\w)`, "gi");
}

/** Each file's edits in order. One text may go into several scripts, which then ask for the same edit. */
export function editsByPath(edits: readonly FileEdit[]): Map<string, FileEdit[]> {
  const byPath = new Map<string, FileEdit[]>();
  for (const edit of edits.toSorted((a, b) => a.range.start - b.range.start || a.range.end - b.range.end)) {
    const own = byPath.get(edit.file.path) ?? [];
    const last = own.at(-1);
    const isRepeated = last?.range.start === edit.range.start && last.text === edit.text;
    if (!isRepeated && last && last.range.end > edit.range.start) {
      refuse("This text is used in two places, which need different edits.", placeOfSite(edit));
    }
    if (!isRepeated) own.push(edit);
    byPath.set(edit.file.path, own);
  }
  return byPath;
}

/** The text as it is saved, with its own line ends and byte-order mark, after edits that are in order. */
export function applyEdits(saved: string, edits: readonly FileEdit[]): string {
  const [lineEnd = "\n"] = /\r\n?|\n/.exec(saved) ?? [];
  let [at, offset] = [Number(saved.startsWith("\uFEFF")), 0];
  const advanceTo = (goal: number): number => {
    for (; offset < goal; offset++) at += saved.startsWith("\r\n", at) ? 2 : 1;
    return at;
  };
  let [edited, copied] = ["", 0];
  for (const { range, text } of edits) {
    edited += saved.slice(copied, advanceTo(range.start)) + text.replaceAll("\n", lineEnd);
    copied = advanceTo(range.end);
  }
  return edited + saved.slice(copied);
}

/** The project's files as they would be after the changes. */
export function withChanges(files: ProjectFiles, { edits, move }: FileChanges): ProjectFiles {
  const texts = [...editsByPath(edits)].map(([path, own]) => [path, applyEdits(files.read(path) ?? "", own)] as const);
  const edited = overlayFiles(files, Object.fromEntries(texts));
  if (!move) return edited;
  return {
    root: files.root,
    list: (folder) => edited.list(folder).map((path) => (path === move.from ? move.to : path)),
    read: (path) => (path === move.from ? undefined : edited.read(path === move.to ? move.from : path)),
  };
}
