// Asks git for the repository and for the commit that a branch is compared with. Nothing in the repository is changed.

import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import { UserError } from "../../base/diagnostic.js";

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

interface GitOptions {
  /** A stand-in for the user's index, which some commands would otherwise write to. */
  readonly index?: string;
  readonly input?: string;
}

const DEEPEN = "In GitHub Actions, give actions/checkout fetch-depth: 0.";

function spawnGit(
  folder: string,
  args: readonly string[],
  { index, input }: GitOptions = {},
): { out?: string; why: string } {
  const env = { ...process.env, ...(index && { GIT_INDEX_FILE: index }) };
  const options = { cwd: folder, env, input, encoding: "utf8", maxBuffer: Infinity } as const;
  const { error, status, stdout, stderr } = spawnSync("git", ["-c", "core.splitIndex=false", ...args], options);
  if (error) throw new UserError({ code: "no-git", message: `git could not be run: ${error.message}.` });
  return { out: status === 0 ? stdout : undefined, why: stderr.trim() };
}

export function git({ root }: Repository, args: readonly string[], options?: GitOptions): string {
  const { out, why } = spawnGit(root, args, options);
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
