import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import Handlebars from "handlebars";
import { UserError } from "../../base/diagnostic.js";
import { writeWhole } from "../../base/write-whole.js";

const TEMPLATE = join(__dirname, "../../../templates/pull-request.yml");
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
  const text = Handlebars.compile(readFileSync(TEMPLATE, "utf8"), { noEscape: true })({
    folder,
    package: PACKAGE_FILE,
  });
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
