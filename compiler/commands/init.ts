import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import Handlebars from "handlebars";
import { UserError } from "../base/diagnostic.js";
import { writeWhole } from "../base/files.js";
import { packagePath } from "../base/package.js";
import { SETTINGS_FILES } from "../dataform/project/layout.js";

const TEMPLATE_FOLDER = packagePath("templates/starter");
const IGNORE_FILE = ".gitignore";

export interface Starter {
  readonly project: string;
  readonly location: string;
}

/** Writes a small project that runs, and gives its files' paths. It adds to a .gitignore, and overwrites nothing. */
export function writeStarter(folder: string, { project, location }: Starter): string[] {
  // As JSON, any text is one YAML string.
  const values = { project: JSON.stringify(project), location: JSON.stringify(location) };
  const files = templatePaths().map((template) => ({
    // npm leaves files called .gitignore out of a package.
    path: template === "gitignore" ? IGNORE_FILE : template,
    text: filled(join(TEMPLATE_FOLDER, template), values),
  }));
  const paths = files.map(({ path }) => path);
  refuseToOverwrite(folder, [...SETTINGS_FILES, ...paths.filter((path) => path !== IGNORE_FILE)]);
  for (const { path, text } of files) {
    const target = join(folder, path);
    mkdirSync(dirname(target), { recursive: true });
    writeWhole(target, existsSync(target) ? `${readFileSync(target, "utf8")}\n${text}` : text);
  }
  return paths;
}

const filled = (template: string, values: object): string =>
  Handlebars.compile(readFileSync(template, "utf8"), { noEscape: true })(values);

export const hasProject = (folder: string): boolean => SETTINGS_FILES.some((file) => existsSync(join(folder, file)));

function templatePaths(): string[] {
  return readdirSync(TEMPLATE_FOLDER, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(TEMPLATE_FOLDER, path)).isFile())
    .sort();
}

function refuseToOverwrite(folder: string, paths: readonly string[]): void {
  const taken = paths.find((path) => existsSync(join(folder, path)));
  if (taken === undefined) return;
  throw new UserError({
    code: "project-exists",
    message: `${join(folder, taken)} already exists, so nothing was written.`,
    hint: "Name a new folder: sqlxc init my-project",
  });
}

const TEMPLATE = packagePath("templates/pull-request.yml");
const WORKFLOW_FILE = ".github/workflows/sqlxc.yml";
const PACKAGE_FILE = ".github/sqlxc.tgz";

/** A GitHub workflow that is yet to be written. The paths are absolute. */
export interface Workflow {
  readonly path: string;
  readonly text: string;
  /** Where it expects sqlxc's package. */
  readonly packagePath: string;
}

/** GitHub looks for workflows only at the top of the repository. Throws a `UserError` if this one is there already. */
export function workflowFor(projectFolder: string): Workflow {
  const project = resolve(projectFolder);
  const top = repositoryAbove(project) ?? project;
  const path = join(top, WORKFLOW_FILE);
  if (existsSync(path)) {
    const hint = "Edit that one, or remove it first.";
    throw new UserError({ code: "workflow-exists", message: `${path} already exists, so nothing was written.`, hint });
  }
  // As JSON, any text is one YAML string.
  const folder = JSON.stringify(relative(top, project).split(sep).join("/") || ".");
  const text = filled(TEMPLATE, { folder, package: PACKAGE_FILE });
  return { path, text, packagePath: join(top, PACKAGE_FILE) };
}

export function writeWorkflow({ path, text }: Workflow): void {
  mkdirSync(dirname(path), { recursive: true });
  writeWhole(path, text);
}

function repositoryAbove(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAbove(dirname(folder));
}
