import { accessSync, constants, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeWhole } from "../../base/files.js";
import { placeOf } from "../../base/source.js";
import { shortName } from "../../base/table-name.js";
import { counted } from "../../base/wording.js";
import type { ProjectFiles } from "../../dataform/project/files.js";
import type { FileEdit } from "../../dataform/sqlx/object-literal.js";
import { printable } from "../../terminal/text.js";
import { applyEdits, editsByPath, refuse } from "./edits.js";
import type { Rename } from "./index.js";

/** Writes no file unless all can be written. */
export function writeRename(files: ProjectFiles, { edits, move }: Rename): void {
  const texts = [...editsByPath(edits)].map(([path, own]) => ({ path, text: applyEdits(files.read(path) ?? "", own) }));
  for (const path of [...texts.map((edited) => edited.path), ...(move ? [move.from] : [])]) {
    try {
      for (const needed of [path, dirname(path)]) accessSync(join(files.root, needed), constants.W_OK);
    } catch (error) {
      refuse(`The file cannot be written (${(error as NodeJS.ErrnoException).code}), so nothing was renamed.`, {
        file: path,
      });
    }
  }
  for (const { path, text } of texts) writeWhole(join(files.root, path), text);
  if (move) renameSync(join(files.root, move.from), join(files.root, move.to));
}

/** Each changed line as it will be, and then a summary. */
export function describeRename({ edits, move, tables = [] }: Rename, isDryRun: boolean): string[] {
  const byPath = editsByPath(edits);
  const lines = [...byPath.keys()]
    .sort()
    .flatMap((path) => [
      path,
      ...changedLines(byPath.get(path) ?? []).map(({ line, text }) => `${String(line).padStart(5)}  ${text}`),
    ]);
  if (move) lines.push(`${move.from} ${isDryRun ? "would move" : "moved"} to ${move.to}`);
  const count = counted(new Set([...byPath.keys(), ...(move ? [move.from] : [])]).size, "file");
  const names = tables.map(shortName).join(", ");
  const reach = names && ` The column ${isDryRun ? "would get" : "has"} its new name in ${names}.`;
  return [...lines, "", `${count} ${isDryRun ? "would change" : "changed"}.${reach}`].map(printable);
}

/** What `rename --json` prints. */
export function renameReport({ edits, move, tables = [] }: Rename, isDryRun: boolean): object {
  const byPath = editsByPath(edits);
  const files = [...byPath.keys()].sort().map((file) => ({ file, lines: changedLines(byPath.get(file) ?? []) }));
  return { ok: true, dryRun: isDryRun, files, moved: move, tables: tables.map(shortName) };
}

function changedLines(edits: readonly FileEdit[]): { line: number; text: string }[] {
  const path = edits[0]?.file.path ?? "";
  const edited = { path, text: applyEdits(edits[0]?.file.text ?? "", edits) };
  const lines = new Map<number, string>();
  let growth = 0;
  for (const { range, text } of edits) {
    growth += text.length - (range.end - range.start);
    const { line, lineText } = placeOf(edited, { start: range.end + growth, end: range.end + growth });
    lines.set(line, lineText.trim());
  }
  return [...lines].map(([line, text]) => ({ line, text }));
}
