import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import Handlebars from "handlebars";
import { UserError } from "../../base/diagnostic.js";
import { writeWhole } from "../../base/write-whole.js";
import { SETTINGS_FILES } from "../../dataform/project/settings.js";

const TEMPLATE_FOLDER = join(__dirname, "../../../templates/starter");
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
    text: Handlebars.compile(readFileSync(join(TEMPLATE_FOLDER, template), "utf8"), { noEscape: true })(values),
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
