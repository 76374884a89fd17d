// Finds the commit that a branch is compared with, writes its files to a scratch folder, and compiles them there. The
// user's working tree is only read.

import { spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { isError, UserError } from "../../base/diagnostic.js";
import { formatPlace } from "../../base/source.js";
import { compileProject, type Compilation, type CompileOptions } from "../../dataform/compile.js";
import { diskFiles } from "../../dataform/project/disk.js";
import { overlayFiles } from "../../dataform/project/files.js";
import { SQLXC_SETTINGS_FILE } from "../../dataform/project/sqlxc-settings.js";
import { shownPath } from "../../load/find-files.js";
import type { Action } from "../../model/action.js";
import { buildGraph } from "../../model/graph.js";

/** The project as the base commit or the work tree has it. */
export interface Version extends Compilation {
  readonly folder: string;
}

export interface Versions {
  readonly base: Version;
  readonly head: Version;
}

/** A base that is of no use has no actions, and `note` says why. */
export function compileBase(
  checkout: Checkout,
  head: Version,
  options: CompileOptions,
): { base: Version; note?: string } {
  const folder = checkout.projectFolder;
  const inEnvironment = { ...options, env: head.settings.environment?.name, log: undefined };
  let compilation = compileProject(diskFiles(folder), inEnvironment);
  // A base from before the environment was defined is compiled as the work tree defines it.
  if (compilation.diagnostics.some(({ code }) => code === "unknown-environment")) {
    const texts = { [SQLXC_SETTINGS_FILE]: diskFiles(head.folder).read(SQLXC_SETTINGS_FILE) ?? "" };
    compilation = compileProject(overlayFiles(diskFiles(folder), texts), inEnvironment);
  }
  const withActions = (actions: readonly Action[]): Version => ({
    ...compilation,
    folder,
    graph: buildGraph(actions).graph,
  });
  const error = compilation.diagnostics.find(isError);
  if (error) {
    const cause =
      error.code === "no-project"
        ? "The base has no project in this folder"
        : `The base does not compile (${error.place ? `${formatPlace(error.place)}: ` : ""}${error.message})`;
    return { base: withActions([]), note: `${cause}, so every action counts as new.` };
  }
  // A load's path may be absolute, or lead out of the repository.
  const withBaseFiles = (action: Action): Action => {
    if (action.kind !== "load") return action;
    const from = shownPath(checkout.locate(resolve(head.folder, action.source.from)), folder);
    return { ...action, source: { ...action.source, from } };
  };
  return { base: withActions(compilation.graph.actions.map(withBaseFiles)) };
}

export interface Repository {
  /** The top of the work tree, as a real path. */
  readonly root: string;
  /** The project's folder from there, with `/`; empty at the top. */
  readonly projectPath: string;
}

export interface BaseCommit {
  readonly ref: string;
  readonly commit: string;
  readonly notes: readonly string[];
}

interface Call {
  /** A stand-in for the user's index, which some commands would otherwise write to. */
  readonly index?: string;
  readonly input?: string;
}

const DEEPEN = "In GitHub Actions, give actions/checkout fetch-depth: 0.";

function spawnGit(folder: string, args: readonly string[], { index, input }: Call = {}): { out?: string; why: string } {
  const env = { ...process.env, ...(index && { GIT_INDEX_FILE: index }) };
  const options = { cwd: folder, env, input, encoding: "utf8", maxBuffer: Infinity } as const;
  const { error, status, stdout, stderr } = spawnSync("git", ["-c", "core.splitIndex=false", ...args], options);
  if (error) throw new UserError({ code: "no-git", message: `git could not be run: ${error.message}.` });
  return { out: status === 0 ? stdout : undefined, why: stderr.trim() };
}

export function git({ root }: Repository, args: readonly string[], call?: Call): string {
  const { out, why } = spawnGit(root, args, call);
  if (out === undefined) throw new UserError({ code: "git-failed", message: `git ${args[0]} failed: ${why}` });
  return out;
}

export function findRepository(projectFolder: string): Repository {
  const folder = realpathSync(projectFolder);
  const { out, why } = spawnGit(folder, ["rev-parse", "--show-toplevel"]);
  if (out === undefined) {
    const message = `${folder} is not in a git repository that can be read, so there is no base to compare with.`;
    throw new UserError({ code: "no-repository", message, hint: `git says: ${why}` });
  }
  const root = realpathSync(out.replace(/\n$/, ""));
  return { root, projectPath: relative(root, folder).split(sep).join("/") };
}

/** The commit where the branch left `ref`, so that what others have merged since is not taken for its own work. */
export function findBaseCommit({ root }: Repository, ref: string): BaseCommit {
  const ask = (...args: string[]): string | undefined => spawnGit(root, args).out?.trim();
  const commitOf = (name: string): string | undefined =>
    ask("rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`);
  const isShallow = ask("rev-parse", "--is-shallow-repository") === "true";
  // A CI checkout knows other branches only as the remote's.
  const tip = commitOf(ref) ?? commitOf(`origin/${ref}`);
  if (!tip) {
    throw new UserError({
      code: "unknown-base",
      message: `There is no commit called "${ref}" in this ${isShallow ? "shallow clone" : "repository"}.`,
      hint: isShallow
        ? `Fetch it, as in: git fetch --unshallow origin "+refs/heads/*:refs/remotes/origin/*". ${DEEPEN}`
        : "Name a branch, a tag or a commit. It may need a git fetch first.",
    });
  }
  const fork = ask("merge-base", tip, "HEAD");
  if (fork) return { ref, commit: fork, notes: [] };
  const cause = isShallow
    ? `This shallow clone does not show where the branch left ${ref}`
    : `The branch shares no history with ${ref}`;
  const note = `${cause}, so it is compared with the latest commit there, and others' changes may show as its own.`;
  return { ref, commit: tip, notes: [isShallow ? `${note} ${DEEPEN}` : note] };
}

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
