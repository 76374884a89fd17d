import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { reviewProject } from "../../../compiler/commands/ci/index.js";
import { reviewReport } from "../../../compiler/commands/ci/report/json.js";
import { writeFiles } from "../../support/command.js";
import { project } from "../../support/project.js";

const SETTINGS = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((one) => [
  "-c",
  one,
]);

export const git = (folder, ...args) =>
  execFileSync("git", [...SETTINGS, ...args], { cwd: folder, encoding: "utf8", stdio: "pipe" });

export function commit(folder) {
  git(folder, "add", "--all");
  git(folder, "commit", "--quiet", "--allow-empty", "--message", "Change");
}

/** Commits what is in the folder as main, and starts a branch. */
export function startBranch(folder) {
  git(folder, "init", "--quiet", "--initial-branch", "main");
  commit(folder);
  git(folder, "checkout", "--quiet", "-b", "branch");
  return folder;
}

/** A project on a branch, with `changes` left uncommitted. A bare name stands for a .sqlx file, and null removes it. */
export function branch(files, changes = {}) {
  const folder = startBranch(project(files).folder);
  for (const [name, text] of Object.entries(changes)) {
    const path = name.includes(".") ? name : `definitions/${name}.sqlx`;
    if (text === null) rmSync(join(folder, path));
    else writeFiles(folder, { [path]: text });
  }
  return folder;
}

export const reviewOf = (folder, options?) => reviewProject(folder, { base: "main", ...options });

/** What `ci --json` would print. */
export const reportOf = async (folder, options?) =>
  JSON.parse(JSON.stringify(reviewReport(await reviewOf(folder, options))));

export const table = (sql, config = "") => `config { type: "table", ${config} }\n${sql}`;

const bare = (name) => name.split(".")[1];
export const namesOf = (items) => items.map(({ name }) => bare(name)).sort();
export const byName = (items, pick = (item) => item) =>
  Object.fromEntries(items.map((item) => [bare(item.name), pick(item)]));
export const changesOf = ({ changed }) => byName(changed, ({ change }) => change);
export const countsOf = ({ rows: { added, removed, changed } }) => ({ added, removed, changed });
