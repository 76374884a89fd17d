import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { UserError } from "../../base/diagnostic.js";
import { writeWhole } from "../../base/files.js";

export const DEFINITIONS = "definitions";

export interface FileChange {
  /** From the project's folder. */
  readonly path: string;
  readonly text: string;
  /** What the file held when it was opened or last saved. Absent for a new file. */
  readonly was?: string;
}

/** Where the path leads once all links are followed. Undefined for a link that leads nowhere. */
function realPlaceOf(path: string): string | undefined {
  if (existsSync(path)) return realpathSync(path);
  if (lstatSync(path, { throwIfNoEntry: false })) return undefined;
  const folder = realPlaceOf(dirname(path));
  return folder && join(folder, basename(path));
}

function placeFor({ path, was }: FileChange, projectFolder: string): string {
  const place = realPlaceOf(join(projectFolder, path));
  if (!place?.startsWith(join(realpathSync(projectFolder), DEFINITIONS) + sep)) {
    throw new UserError({
      code: "outside-definitions",
      message: `Nothing was saved, as ${path} leads outside the project's own ${DEFINITIONS} folder.`,
      hint: "Copy the recipe's SQL into the file yourself.",
    });
  }
  if ((existsSync(place) ? readFileSync(place, "utf8") : undefined) === was) return place;
  throw new UserError({
    code: "file-changed",
    message: `Nothing was saved, as ${path} ${was === undefined ? "exists already" : "has changed since it was opened"}.`,
    hint: was === undefined ? "Give the table another name." : "Save under another name, or reload to see the file.",
  });
}

/** Writes all of the files or none. It never waits between looking at a file and writing it. */
export function saveFiles(changes: readonly FileChange[], projectFolder: string): void {
  const placed = changes.map((change) => ({ ...change, place: placeFor(change, projectFolder) }));
  const created: string[] = [];
  try {
    for (const { place, text, was } of placed) {
      mkdirSync(dirname(place), { recursive: true });
      if (was === undefined) {
        // This takes the name, and fails if anything else has just done so.
        writeFileSync(place, "", { flag: "wx" });
        created.push(place);
      }
      writeWhole(place, text);
    }
  } catch (error) {
    for (const place of created) rmSync(place, { force: true });
    throw error;
  }
}
