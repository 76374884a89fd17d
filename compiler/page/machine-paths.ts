import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute } from "node:path";
import type { Compilation } from "../dataform/compile.js";
import type { PageData } from "./page-data.js";

const HIDDEN = "…";

const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Hides, in all of a page's text, the folders of this machine that the project is known to name. */
export function withoutMachinePaths(page: PageData, { graph, settings }: Compilation, projectFolder: string): PageData {
  const loaded = graph.actions.flatMap((action) =>
    action.kind === "load" ? [action.source.from, action.source.orFrom ?? ""].map((path) => dirname(path)) : [],
  );
  // A var such as "/checkout" may be a web page's path, and is no secret.
  const vars = Object.values(settings.vars).filter((value) => isAbsolute(value) && existsSync(value));
  const paths = [projectFolder, homedir(), ...loaded, ...vars].filter(
    (path) => isAbsolute(path) && dirname(path) !== path,
  );
  // In code, a Windows path has its backslashes doubled.
  const spellings = [...new Set(paths.flatMap((path) => [path, path.replaceAll("\\", "\\\\")]))];
  if (spellings.length === 0) return page;
  const longestFirst = spellings.toSorted((a, b) => b.length - a.length).map(escapeRegExp);
  const pattern = new RegExp(`(?<![\\w.-])(?:${longestFirst.join("|")})(?:(?<=[\\\\/])|(?![\\w-]))`, "g");
  const hide = (_: string, value: unknown): unknown =>
    typeof value === "string" ? value.replace(pattern, HIDDEN) : value;
  return JSON.parse(JSON.stringify(page, hide)) as PageData;
}
