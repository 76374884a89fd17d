import type { Diagnostic } from "../../base/diagnostic.js";
import type { ProjectFiles } from "./files.js";

export const SETTINGS_FILE = "workflow_settings.yaml";
export const OLD_SETTINGS_FILE = "dataform.json";
export const SETTINGS_FILES: readonly string[] = [SETTINGS_FILE, OLD_SETTINGS_FILE];

const INCLUDES_FOLDER = "includes";
const DEFINITION_FOLDERS = ["definitions", "assertions"];
export const SOURCE_FOLDERS = [...DEFINITION_FOLDERS, INCLUDES_FOLDER];

/** The files that a compile starts from, each list in the order of loading. */
export interface Layout {
  /** Each becomes a global. */
  readonly includes: readonly string[];
  /** The actions.yaml files. */
  readonly actionLists: readonly string[];
  readonly definitions: readonly string[];
  /** About files that are left out, though their author can hardly mean them to be. */
  readonly warnings: readonly Diagnostic[];
}

export function findLayout(files: ProjectFiles): Layout {
  const includes = files.list(INCLUDES_FOLDER).filter((path) => path.lastIndexOf("/") === INCLUDES_FOLDER.length);
  const definitions = DEFINITION_FOLDERS.flatMap((folder) => files.list(folder).toSorted());
  return {
    includes: withoutBuiltTypeScript(includes.filter(isScript).sort()),
    actionLists: definitions.filter((path) => path.endsWith("/actions.yaml")),
    definitions: withoutBuiltTypeScript(definitions.filter((path) => path.endsWith(".sqlx") || isScript(path))),
    warnings: [...includes, ...definitions].flatMap(warningOfCase),
  };
}

/** Dataform passes over `orders.SQLX`, so the compiled graph must too. */
function warningOfCase(path: string): Diagnostic[] {
  const [ending = ""] = /(\.sqlx|\.[jt]s|(?<=\/)actions\.yaml)$/i.exec(path) ?? [];
  if (ending === ending.toLowerCase()) return [];
  return [
    {
      code: "ignored-file",
      severity: "warning",
      message: `The file is left out of the project, as in Dataform, because "${ending}" is not in lower case.`,
      hint: `Rename it to ${path.slice(0, -ending.length)}${ending.toLowerCase()}.`,
      place: { file: path },
    },
  ];
}

const isScript = (path: string): boolean => /\.[jt]s$/.test(path) && !path.endsWith(".d.ts");

/** A project that builds its own TypeScript for Dataform has each file twice, and the built one counts. */
function withoutBuiltTypeScript(paths: readonly string[]): string[] {
  const built = new Set(paths.filter((path) => path.endsWith(".js")));
  return paths.filter((path) => !path.endsWith(".ts") || !built.has(path.replace(/ts$/, "js")));
}

/** The file's name, without its folder and its last extension. */
export function stemOf(path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return name.includes(".") ? name.slice(0, name.lastIndexOf(".")) : name;
}

export const isSqlx = (path: string): boolean => path.endsWith(".sqlx");
