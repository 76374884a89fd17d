// `--changed-since` selects what `ci` would call changed: it compiles the commit where the branch left a base, and compares.

import { realpathSync } from "node:fs";
import { isError, UserError } from "../base/diagnostic.js";
import { withTemporaryFolder } from "../base/files.js";
import { fullName } from "../base/table-name.js";
import { compileProject, type CompileOptions } from "../dataform/compile.js";
import { diskFiles } from "../dataform/project/disk.js";
import { compileBase, type Version } from "./ci/base.js";
import { checkOutBase } from "./ci/checkout.js";
import { findBaseCommit, findRepository } from "./ci/git.js";
import { changedFixtures, findChanges } from "./ci/scope/changes.js";
import { Links } from "./ci/scope/links.js";

export interface Changed {
  /** The full names of the actions and unit tests that are new or differ, and of those that read a changed fixture. */
  readonly names: readonly string[];
  /** What makes the comparison less exact than it could be. */
  readonly notes: readonly string[];
}

/** Edits count whether or not they are committed. */
export async function changedSince(projectFolder: string, ref: string, options: CompileOptions): Promise<Changed> {
  const compilation = compileProject(diskFiles(projectFolder), { ...options, log: undefined });
  if (compilation.diagnostics.some(isError)) throw new UserError(compilation.diagnostics);
  const head: Version = { ...compilation, folder: realpathSync(projectFolder) };
  const repository = findRepository(projectFolder);
  const { commit, notes } = findBaseCommit(repository, ref);
  return withTemporaryFolder("base", async (scratchFolder) => {
    const checkout = checkOutBase(repository, commit, scratchFolder);
    const { base, note } = compileBase(checkout, head, options);
    const changes = [
      ...(await findChanges({ base, head })),
      ...(await findChanges({ base: testsOf(base), head: testsOf(head) })),
    ];
    const fixtures = note ? [] : await changedFixtures({ base, head });
    const links = fixtures.length > 0 ? new Links(head.graph) : undefined;
    const actions = [
      ...changes.filter(({ cause }) => cause !== "removed").map(({ action }) => action),
      ...fixtures.flatMap((table) => links?.readersOf(table) ?? []),
    ];
    return {
      names: actions.map(({ target }) => fullName(target)),
      notes: [...notes, ...(note ? [note] : checkout.notes)],
    };
  });
}

function testsOf(version: Version): Version {
  return { ...version, graph: { ...version.graph, actions: version.defined.filter(({ kind }) => kind === "test") } };
}
