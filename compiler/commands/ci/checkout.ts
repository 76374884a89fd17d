// Writes the base commit's files to a scratch folder. The user's work tree and index are only read.

import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { git, type Repository } from "./git.js";

/** The repository as it was at the base commit. */
export interface Checkout {
  readonly projectFolder: string;
  readonly notes: readonly string[];
  /** Where the base finds what the work tree has at this absolute path. */
  locate(path: string): string;
}

const LINK_MODE = "120000";
const SUBMODULE_MODE = "160000";
const PACKAGES = /(^|\/)node_modules(\/|$)/;
const PACKAGE_LISTS = ["package.json", "package-lock.json"];

const records = (output: string): string[] => output.split("\0").filter(Boolean);

/**
 * Writes out only the files that differ, and links to the work tree for all the rest. So a large repository costs
 * little, and the base also finds what git does not keep, such as installed packages and ignored data.
 */
export function checkOutBase(repository: Repository, commit: string, scratch: string): Checkout {
  const [top, index] = [join(scratch, "base"), join(scratch, "index")];
  const modes = modesAt(repository, commit);
  const differing = differingPaths(repository, commit, index);
  const submodules = differing.filter((path) => modes.get(path) === SUBMODULE_MODE);
  // Even an unchanged link must be made anew, since what it leads to may have changed.
  const links = [...modes].filter(([, mode]) => mode === LINK_MODE).map(([path]) => path);
  const own = new Set([...differing, ...links].filter((path) => modes.get(path) !== SUBMODULE_MODE));

  // A project that git ignores would otherwise be its own base.
  const { projectPath } = repository;
  if (projectPath && ![...modes.keys()].some((path) => path.startsWith(`${projectPath}/`))) own.add(projectPath);

  const folders = new Set([...own].flatMap(foldersAbove));
  git(repository, ["read-tree", commit], { index });
  const input = [...own].filter((path) => modes.has(path)).join("\0");
  mkdirSync(top);
  git(repository, ["checkout-index", "-z", "--stdin", `--prefix=${top}/`], { index, input });
  for (const folder of new Set([".", ...folders])) {
    const isHidden = [folder, ...foldersAbove(folder)].some((path) => own.has(path));
    if (!isHidden)
      linkEntries(join(repository.root, folder), join(top, folder), (name) => {
        const path = posix.join(folder, name);
        return !own.has(path) && !folders.has(path);
      });
  }
  for (const link of links) repairLink(join(top, link), { top, original: join(repository.root, link) });

  return {
    projectFolder: join(top, repository.projectPath),
    notes: notesOn(repository, submodules, (path) => own.has(path) && modes.has(path)),
    locate: (path) => (isWithin(repository.root, path) ? join(top, relative(repository.root, path)) : path),
  };
}

function modesAt(repository: Repository, commit: string): Map<string, string> {
  const entries = records(git(repository, ["ls-tree", "-r", "-z", commit]));
  return new Map(entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.slice(0, entry.indexOf(" "))]));
}

/** The paths that differ from the commit, whether the difference is committed or not. */
function differingPaths(repository: Repository, commit: string, index: string): string[] {
  const usersIndex = resolve(repository.root, git(repository, ["rev-parse", "--git-path", "index"]).trim());
  // By the index's own time, git knows which of the times in it are too recent to trust.
  if (existsSync(usersIndex)) cpSync(usersIndex, index, { preserveTimestamps: true });
  const tracked = git(repository, ["diff", "--name-only", "--no-renames", "-z", commit, "--"], { index });
  const untracked = git(repository, ["ls-files", "--others", "--exclude-standard", "-z"], { index });
  // A path that ends in a slash is a repository of its own.
  return [...records(tracked), ...records(untracked).filter((path) => !PACKAGES.test(path) && !path.endsWith("/"))];
}

function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? [] : [folder, ...foldersAbove(folder)];
}

function linkEntries(from: string, to: string, isWanted: (name: string) => boolean): void {
  if (!existsSync(from)) return;
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    if (!isWanted(entry.name)) continue;
    const [source, link] = [join(from, entry.name), join(to, entry.name)];
    // On Windows, only a junction needs no privileges, and that is for folders.
    if (statSync(source, { throwIfNoEntry: false })?.isDirectory()) symlinkSync(source, link, "junction");
    else if (process.platform === "win32") cpSync(source, link, { dereference: true, preserveTimestamps: true });
    else symlinkSync(source, link);
  }
}

/** A relative link that leaves the repository must still start from the work tree. */
function repairLink(link: string, { top, original }: { top: string; original: string }): void {
  if (!lstatSync(link).isSymbolicLink()) return;
  const target = readlinkSync(link);
  if (isWithin(top, resolve(dirname(link), target))) return;
  unlinkSync(link);
  symlinkSync(resolve(dirname(original), target), link);
}

function isWithin(folder: string, path: string): boolean {
  const inside = relative(folder, path);
  return inside.split(sep)[0] !== ".." && !isAbsolute(inside);
}

function notesOn(
  { projectPath }: Repository,
  submodules: readonly string[],
  isEdited: (path: string) => boolean,
): string[] {
  const list = PACKAGE_LISTS.map((name) => posix.join(projectPath, name)).find(isEdited);
  const unseen = "so what that changes is not shown";
  return [
    ...(list ? [`${list} has changed, but both sides use the packages that are installed now, ${unseen}.`] : []),
    ...submodules.map((path) => `The submodule ${path} has changed, but both sides use it as it is now, ${unseen}.`),
  ];
}
