// Turns what the user names into a recipe to work on: a file that is one already, or a new one that reads a table, or a
// new one together with the load that reads a data file.

import { existsSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { globSync } from "tinyglobby";
import { unlessThrown, UserError } from "../../base/diagnostic.js";
import { fullName, shortName } from "../../base/table-name.js";
import { findTable, namesFile } from "../../commands/profile/subject.js";
import type { Compilation } from "../../dataform/compile.js";
import { readSource, type ProjectFiles } from "../../dataform/project/files.js";
import { isSqlx } from "../../dataform/project/layout.js";
import { findFiles } from "../../load/find-files.js";
import { buildsTable, writtenTarget, type Action, type LoadSource } from "../../model/action.js";
import type { Graph } from "../../model/graph.js";
import type { Choice } from "./api.js";
import { readRecipeFile, type RecipeFile } from "./recipe-file.js";
import { DEFINITIONS } from "./save.js";
import { nameSql } from "./sql-text.js";

const DATA_FILES = "**/*.{csv,tsv,jsonl,ndjson,parquet,xlsx}{,.gz}";
const MOST_FILES = 200;
const DEEPEST_FOLDER = 4;

/** How to read a file that leaves it in doubt. Each goes into the load's config under the same name. */
export type FileOptions = Omit<LoadSource, "from" | "fields">;

export interface NewLoad {
  readonly path: string;
  readonly config: Readonly<Record<string, unknown>>;
}

export interface Subject {
  readonly name: string;
  /** Where the recipe is saved, or would be. */
  readonly path: string;
  /** What the file held when it was opened or last saved. Absent for a new recipe. */
  readonly saved?: string;
  readonly file: RecipeFile;
  readonly source: string;
  /** It is saved along with the recipe. */
  readonly load?: NewLoad;
  readonly prefersFiles: boolean;
}

export interface Project {
  readonly files: ProjectFiles;
  readonly compilation: Compilation;
}

export const pathFor = (name: string): string => `${DEFINITIONS}/${name}.sqlx`;

export const loadText = ({ config }: NewLoad): string =>
  `config {\n${Object.entries(config)
    .flatMap(([key, value]) => (value === undefined ? [] : `  ${key}: ${JSON.stringify(value)},\n`))
    .join("")}}\n`;

const hasRows = (action: Action): boolean => (buildsTable(action) && !action.disabled) || action.kind === "declaration";

/** The steps must be all that decides the table's rows. */
function recipeOf(action: Action, files: ProjectFiles): RecipeFile | undefined {
  const isPlain =
    action.kind === "view" || (action.kind === "table" && !action.errors && !action.errorsOf && !action.partitioning);
  if (!isPlain || action.body.preOperations.length > 0 || !isSqlx(action.place.file)) return undefined;
  const source = readSource(files, action.place.file);
  return source && readRecipeFile(source);
}

export function listChoices({ files, compilation }: Project): Choice[] {
  const tables = compilation.graph.actions.filter(hasRows).map((action): Choice => {
    const kind = recipeOf(action, files) ? "recipe" : "table";
    const detail = kind === "recipe" ? action.place.file : `${action.kind} in ${action.target.dataset}`;
    return { subject: fullName(action.target), name: action.target.name, kind, detail };
  });
  const paths = globSync(DATA_FILES, { cwd: files.root, ignore: "**/node_modules", deep: DEEPEST_FOLDER });
  const dataFiles = paths.toSorted().slice(0, MOST_FILES);
  return [
    ...tables,
    ...dataFiles.map((path): Choice => ({
      subject: join(files.root, path),
      name: basename(path),
      kind: "file",
      detail: path,
    })),
  ];
}

export function findSubject(named: string, project: Project, options: FileOptions): Subject {
  const { graph } = project.compilation;
  const path = relative(project.files.root, resolve(named)).split(sep).join("/");
  const defined = isSqlx(named) && graph.actions.find((action) => action.place.file === path && hasRows(action));
  if (defined) return subjectOfAction(defined, project);
  if (!isSqlx(named) && namesFile(named)) return subjectOfFile(path, project, options);
  const table = isSqlx(named) ? undefined : findTable(graph, named);
  const action = table && graph.find(table);
  if (action && hasRows(action)) return subjectOfAction(action, project);
  if (table && !action) return newRecipe(table.name, nameSql(fullName(table)), shortName(table), project);
  throw new UserError({
    code: "not-a-table",
    message: `${named} makes no table.`,
    hint: "Name a table, a view or a data file.",
  });
}

function subjectOfAction(action: Action, project: Project): Subject {
  const { files, compilation } = project;
  const { name } = writtenTarget(action);
  const file = recipeOf(action, files);
  if (!file) return newRecipe(name, refTo(action, compilation.graph), shortName(action.target), project);
  const [first] = compilation.graph.dependenciesOf(action).filter(hasRows);
  const path = action.place.file;
  return { name, path, saved: files.read(path), file, source: first?.target.name ?? "Source", prefersFiles: false };
}

function subjectOfFile(from: string, project: Project, options: FileOptions): Subject {
  const { files, compilation } = project;
  const filesOf = (source: Pick<LoadSource, "from">): string => JSON.stringify(findFiles(source, files.root));
  const wanted = filesOf({ from });
  const readsSame = (action: Action): boolean =>
    action.kind === "load" && unlessThrown(UserError, () => filesOf(action.source)) === wanted;
  const hasOptions = Object.values(options).some((value) => value !== undefined);
  const existing = hasOptions ? undefined : compilation.graph.actions.filter(hasRows).find(readsSame);
  const [stem = ""] = basename(from).split(".");
  const name = existing ? writtenTarget(existing).name : freeName(stem, project);
  const reference = existing ? refTo(existing, compilation.graph) : `\${ref(${JSON.stringify(name)})}`;
  const load = existing ? undefined : { path: pathFor(name), config: { type: "load", from, ...options } };
  return { ...newRecipe(name, reference, basename(from), project), load, prefersFiles: true };
}

function refTo(action: Action, graph: Graph): string {
  const { project, dataset, name } = writtenTarget(action);
  const namesakes = graph.actions.map(writtenTarget).filter((other) => other.name === name);
  const inDataset = namesakes.filter((other) => other.dataset === dataset);
  const parts = namesakes.length === 1 ? [name] : inDataset.length === 1 ? [dataset, name] : [project, dataset, name];
  return `\${ref(${parts.map((part) => JSON.stringify(part)).join(", ")})}`;
}

function newRecipe(sourceName: string, reference: string, source: string, project: Project): Subject {
  const name = freeName(`${sourceName}_clean`, project);
  const file = { before: `config { type: "table" }\n\nFROM ${reference}`, steps: [], after: "\n" };
  return { name, path: pathFor(name), file, source, prefersFiles: false };
}

/** A plain name like the wanted one, which no action and no file has. */
function freeName(wanted: string, { files, compilation }: Project): string {
  const taken = new Set(compilation.graph.actions.map((action) => writtenTarget(action).name.toLowerCase()));
  const plain =
    wanted
      .replace(/\W+/g, "_")
      .replace(/^_+|_+$/g, "")
      .replace(/^(?=\d)/, "data_") || "data";
  for (let attempt = 1; ; attempt++) {
    const name = attempt === 1 ? plain : `${plain}_${attempt}`;
    if (!taken.has(name.toLowerCase()) && !existsSync(join(files.root, pathFor(name)))) return name;
  }
}
