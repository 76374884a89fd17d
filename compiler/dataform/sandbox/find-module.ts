import { isAbsolute, posix, relative, sep } from "node:path";
import { UserError } from "../../base/diagnostic.js";
import { isRecord } from "../../base/validate.js";
import { parseJson } from "../project/data.js";
import { readSource, type ProjectFiles } from "../project/files.js";

const ENDINGS = ["", ".js", ".ts", ".json", ".sql", ".sqlx", ".yaml", ".yml"];
const EXPORT_CONDITIONS = new Set(["require", "node", "default"]);

/** The path in the project of the file that `require(request)` means in `folder`. */
export function findModule(files: ProjectFiles, request: string, folder: string): string | undefined {
  if (isAbsolute(request)) return findAt(files, relative(files.root, request).replaceAll(sep, "/"));
  if (/^\.\.?(\/|$)/.test(request)) return findAt(files, posix.join(folder, request));
  for (let parent = folder; ; parent = posix.dirname(parent)) {
    const found = findInPackages(files, posix.join(parent, "node_modules"), request);
    if (found) return found;
    if (parent === ".") return findAt(files, request);
  }
}

/** `path` made plain, unless it leads out of the project. */
export function insideProject(path: string): string {
  const plain = posix.normalize(path.replaceAll("\\", "/"));
  if (plain !== ".." && !plain.startsWith("../") && !isAbsolute(plain)) return plain;
  throw new UserError({
    code: "outside-project",
    message: `${plain} lies outside the project.`,
    hint: "Project code can read only the project's own files and its packages.",
  });
}

function findInPackages(files: ProjectFiles, packages: string, request: string): string | undefined {
  const [, name = "", rest = ""] = /^((?:@[^/]+\/)?[^/]*)(.*)$/s.exec(request) ?? [];
  const exported = exportedFile(manifestOf(files, `${packages}/${name}`).exports, `.${rest}`);
  return findAt(files, exported ? `${packages}/${name}/${exported}` : `${packages}/${request}`);
}

function exportedFile(exports: unknown, subpath: string): string | undefined {
  if (isRecord(exports) && subpath in exports) return exportedFile(exports[subpath], ".");
  if (subpath !== ".") return undefined;
  if (typeof exports === "string") return exports;
  if (!isRecord(exports)) return undefined;
  const condition = Object.keys(exports).find((key) => EXPORT_CONDITIONS.has(key));
  return condition && exportedFile(exports[condition], ".");
}

function findAt(files: ProjectFiles, location: string): string | undefined {
  const path = insideProject(location);
  const file = findFile(files, path);
  if (file) return file;
  const { main } = manifestOf(files, path);
  const entries = typeof main === "string" ? [main, `${main}/index`, "index"] : ["index"];
  return entries.map((entry) => findFile(files, insideProject(`${path}/${entry}`))).find(Boolean);
}

function findFile(files: ProjectFiles, path: string): string | undefined {
  // TypeScript imports name the built file.
  const candidates = [...ENDINGS.map((ending) => path + ending), path.replace(/\.js$/, ".ts")];
  return candidates.find((candidate) => files.read(candidate) !== undefined);
}

function manifestOf(files: ProjectFiles, folder: string): Readonly<Record<string, unknown>> {
  const file = readSource(files, insideProject(`${folder}/package.json`));
  const manifest = file && parseJson(file);
  return isRecord(manifest) ? manifest : {};
}
